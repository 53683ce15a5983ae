//! Scores buffers that hold names, not light: pick buffers and 32-bit integers. Any change is a flip.

use ground_gate_reports::{Picks, Score};

use super::tally::{Bounds, Mark};
use crate::load::{Buffer, same, same_pixel};

pub(super) fn score(base: &Buffer, cand: &Buffer, node: Option<[bool; 4]>, marks: &mut [Mark]) -> Score {
    let (mut flips, mut picks, mut bounds) = (0, Picks::default(), Bounds::EMPTY);
    let width = base.width as usize;
    for index in 0..base.pixels() {
        let (a, b) = (base.at(index), cand.at(index));
        let hits = (a != [0.0; 4], b != [0.0; 4]);
        picks.hit += u64::from(hits.0 || hits.1);
        if same_pixel(a, b) {
            continue;
        }
        flips += 1;
        bounds.include((index % width) as u32, (index / width) as u32);
        if let Some(mark) = marks.get_mut(index) {
            *mark = Mark::Flip;
        }
        // Node 0 against no pick at all is another node too.
        let other_node = node.is_some_and(|node| (0..4).any(|i| node[i] && !same(a[i], b[i])));
        picks.node_mismatches += u64::from(other_node || hits.0 != hits.1);
    }
    Score {
        pixels: base.pixels() as u64,
        differing: flips,
        flips,
        region: bounds.region(),
        picks: node.map(|_| picks),
        ..Score::default()
    }
}
