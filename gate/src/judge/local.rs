//! The local measures of two buffers: a small defect that the sums and percentiles of a whole frame would hide.

use ground_gate_reports::{Format, Local, Region, Score};

use super::tile::{distance, level};
use crate::load::Buffer;

/// A flip of more levels than this is large.
const LARGE_LEVELS: f64 = 8.0;

/// `None` for identifiers, and where nothing differs. `drift_sum` is measured only `with_drift`.
pub fn local(base: &Buffer, cand: &Buffer, score: &Score, with_drift: bool) -> Option<Local> {
    let format = base.format();
    let region = score.region.filter(|_| score.picks.is_none() && format != Format::U32)?;
    let Region { x: left, y: top, width, height } = region;
    let pixel_bytes = base.bytes().len() / base.pixels();
    let white = if base.is_float() { white_of(base) } else { 255.0 * level(format) };
    let mut local = Local::default();
    let mut flipped = vec![false; width as usize * height as usize];
    let mut drift = [0.0; 4];
    for (y, row) in flipped.chunks_mut(width as usize).enumerate() {
        let start = (top as usize + y) * base.width as usize + left as usize;
        let [old, new] =
            [base, cand].map(|buffer| &buffer.bytes()[start * pixel_bytes..][..row.len() * pixel_bytes]);
        if old == new {
            continue;
        }
        let pairs = old.chunks(pixel_bytes).zip(new.chunks(pixel_bytes)).enumerate();
        for (x, _) in pairs.filter(|(_, (old, new))| old != new) {
            let (a, b) = (base.at(start + x), cand.at(start + x));
            // Above white, a level grows with the light.
            let in_levels =
                |at: usize| 255.0 * (b[at] - a[at]).abs() / white.max(a[at].abs()).max(b[at].abs());
            let levels = (0..4).map(in_levels).fold(0.0, f64::max);
            if levels > 1.0 + 1e-9 && (!base.is_float() || distance(a, b, format) > 2.0) {
                row[x] = true;
                local.large_flips += u64::from(levels > LARGE_LEVELS + 1e-9);
            } else {
                (0..4).for_each(|at| drift[at] += b[at] - a[at]);
            }
        }
    }
    local.patch = largest_patch(&mut flipped, width as usize);
    local.drift_sum = drift.into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).filter(|_| with_drift);
    Some(local)
}

/// What stands for 255 levels in a float buffer: 1, or its peak if it is darker, since it will be exposed up.
fn white_of(buffer: &Buffer) -> f64 {
    let mut peak = f64::MIN_POSITIVE;
    for at in 0..buffer.pixels() {
        peak = buffer.at(at)[..3].iter().fold(peak, |peak, value| peak.max(value.abs()));
        if peak >= 1.0 {
            return 1.0;
        }
    }
    peak
}

/// The size of the largest group of marks that touch, by a side or a corner. It clears them all.
fn largest_patch(marks: &mut [bool], width: usize) -> u64 {
    let height = marks.len() / width;
    let (mut largest, mut open) = (0, Vec::new());
    for start in 0..marks.len() {
        let mut size = 0;
        open.extend(std::mem::take(&mut marks[start]).then_some(start));
        while let Some(at) = open.pop() {
            size += 1;
            let around = |middle: usize, end: usize| middle.saturating_sub(1)..end.min(middle + 2);
            for y in around(at / width, height) {
                open.extend(
                    around(at % width, width)
                        .map(|x| y * width + x)
                        .filter(|&at| std::mem::take(&mut marks[at])),
                );
            }
        }
        largest = largest.max(size);
    }
    largest
}
