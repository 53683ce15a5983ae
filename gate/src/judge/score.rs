//! Scores two buffers: strips of rows on all threads, merged in a fixed order.

use std::ops::Range;

use ground_gate_reports::{Channels, Levels, Score};
use rayon::prelude::*;

use super::ids;
use super::lanes::Portable;
use super::tally::{Mark, Pair, Tally};
use super::tile::{Sample, level};
use crate::load::{Buffer, Samples};

/// The rows that one task takes. Sums are rounded strip by strip, so this must not depend on the threads.
const STRIP: usize = 64;
/// The bytes that one task compares when looking for any difference.
const BLOCK: usize = 1 << 19;

/// How `cand` differs from `base`, or `None` if their sizes or formats differ.
///
/// With `pick_node` they are pick buffers, whose flagged channels name the node.
pub fn score(base: &Buffer, cand: &Buffer, pick_node: Option<[bool; 4]>) -> Option<Score> {
    measure(base, cand, pick_node, false, &mut [])
}

/// [`score`] as a processor without AVX2 or NEON computes it, which must give the same.
pub fn score_portably(base: &Buffer, cand: &Buffer) -> Option<Score> {
    measure(base, cand, None, true, &mut [])
}

/// A mark for each pixel, or `None` if the sizes or formats differ.
pub fn marks(base: &Buffer, cand: &Buffer, pick: bool) -> Option<Vec<Mark>> {
    let mut marks = vec![Mark::Same; base.pixels()];
    measure(base, cand, pick.then_some([true; 4]), false, &mut marks).map(|_| marks)
}

fn measure(
    base: &Buffer,
    cand: &Buffer,
    pick_node: Option<[bool; 4]>,
    portable: bool,
    marks: &mut [Mark],
) -> Option<Score> {
    if !base.is_like(cand) {
        return None;
    }
    let equal = || base.bytes().par_chunks(BLOCK).zip(cand.bytes().par_chunks(BLOCK)).all(|(a, b)| a == b);
    let tally = match (&base.samples, &cand.samples, pick_node) {
        (Samples::U32(_), _, _) | (_, _, Some(_)) => return Some(ids::score(base, cand, pick_node, marks)),
        _ if equal() => Tally::new(base),
        (Samples::U8(a), Samples::U8(b), _) => tally(&Pair { base, cand, samples: [a, b] }, portable, marks),
        (Samples::U16(a), Samples::U16(b), _) => {
            tally(&Pair { base, cand, samples: [a, b] }, portable, marks)
        }
        (Samples::F16(a), Samples::F16(b), _) => {
            tally(&Pair { base, cand, samples: [a, b] }, portable, marks)
        }
        (Samples::F32(a), Samples::F32(b), _) => {
            tally(&Pair { base, cand, samples: [a, b] }, portable, marks)
        }
        _ => return None,
    };
    Some(summarise(tally, base))
}

fn tally<T: Sample>(pair: &Pair<T>, portable: bool, marks: &mut [Mark]) -> Tally {
    let (width, height) = (pair.base.width as usize, pair.base.height as usize);
    let mut marks = marks.chunks_mut(STRIP * width);
    let strips: Vec<_> = (0..height)
        .step_by(STRIP)
        .map(|top| (top..height.min(top + STRIP), marks.next().unwrap_or_default()))
        .collect();
    let tallies: Vec<_> =
        strips.into_par_iter().map(|(rows, marks)| strip(pair, rows, portable, marks)).collect();
    tallies.into_iter().fold(Tally::new(pair.base), Tally::merge)
}

fn strip<T: Sample>(pair: &Pair<T>, rows: Range<usize>, portable: bool, marks: &mut [Mark]) -> Tally {
    #[cfg(target_arch = "x86_64")]
    {
        use super::lanes::x86;

        #[target_feature(enable = "avx2,f16c,popcnt")]
        fn with_avx2<T: Sample>(pair: &Pair<T>, rows: Range<usize>, marks: &mut [Mark]) -> Tally {
            Tally::of::<T, x86::Avx2>(pair, rows, marks)
        }
        if !portable && x86::detected() {
            // SAFETY: the processor has just been found to have these instructions.
            return unsafe { with_avx2(pair, rows, marks) };
        }
    }
    #[cfg(target_arch = "aarch64")]
    if !portable {
        return Tally::of::<T, super::lanes::arm::Neon>(pair, rows, marks);
    }
    Tally::of::<T, Portable>(pair, rows, marks)
}

/// `part / whole`, where no change is none even of nothing.
fn share(part: f64, whole: f64) -> Option<f64> {
    Some(if part == 0.0 { 0.0 } else { part / whole }).filter(|share| share.is_finite())
}

fn summarise(mut tally: Tally, buffer: &Buffer) -> Score {
    let (peaks, change) = (tally.peaks, tally.change);
    let energy: f64 = tally.base[..3].iter().sum();
    let largest =
        |changes: &[f64]| changes.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
    // Signed light on a black base can sum to nothing, and is still a change.
    let lit = peaks.value == 0.0 && !tally.light.changes.is_zero();
    let level = level(buffer.format());
    Score {
        perceptual_mean: None,
        pixels: buffer.pixels() as u64,
        differing: tally.differing,
        drift: tally.differing - tally.flips,
        flips: tally.flips,
        max_distance: Some(peaks.distance).filter(|distance| distance.is_finite()),
        energy_change: share(change[..3].iter().sum(), energy).filter(|_| !lit),
        tile_p999: share(tally.light.changes.p999(), tally.light.brightest()),
        channels: buffer.is_float().then(|| Channels {
            colour_shift: share(largest(&change[..3]), energy),
            alpha_change: share(change[3], tally.base[3]),
            alpha_tile_p999: share(tally.alpha.changes.p999(), tally.alpha.brightest()),
        }),
        largest_flip: share(peaks.flip, peaks.value).filter(|_| peaks.non_finite == 0),
        non_finite: peaks.non_finite,
        region: tally.bounds.region(),
        levels: (!buffer.is_float()).then(|| Levels {
            mean_change: largest(&change) / level / buffer.pixels().max(1) as f64,
            tile_p999: tally.means.p999() / level,
        }),
        picks: None,
        local: None,
    }
}
