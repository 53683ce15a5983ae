//! The confirmed rule: a signed-rank test of the three arms, taken again at each look until it decides.

use ground_gate_reports::{Confirmed, Finding};
use statrs::distribution::{ContinuousCDF, Normal};

use super::samples::LOOKS;
use super::timing::{Timing, median};

/// The share of unchanged runs that may fail, split over the run's metrics and the looks.
const RUN_ALPHA: f64 = 0.01;
/// A FAIL needs evidence of a slowdown beyond this.
pub(super) const FLOOR: f64 = 0.01;
/// An estimated slowdown above this keeps a metric open until the last look.
const SUSPECT: f64 = 0.015;
/// The evidence that a PASS needs: one-sided 1%.
pub(super) const Z_PASS: f64 = 2.326;

/// The evidence that a change needs, at each look, as one of so many that are tested.
pub(super) fn z_among(tests: usize) -> f64 {
    -Normal::standard().inverse_cdf(RUN_ALPHA / (LOOKS.len() * tests) as f64)
}

/// Replays the looks that the samples reach, and stops at the first finding.
pub(super) fn judge(
    timing: &Timing,
    looks: &[usize],
    screen_failed: bool,
    certify: f64,
    metrics: usize,
) -> Confirmed {
    let z_fail = z_among(metrics);
    let (mut seen, mut finding) = (timing.first(looks[0]), Finding::Undecided);
    for (index, &look) in looks.iter().enumerate().take_while(|(_, look)| **look <= timing.rounds()) {
        seen = timing.first(look);
        let last = index + 1 == looks.len();
        finding = match decide(&seen, z_fail, certify, last) {
            // A metric that the bootstrap screen failed cannot pass at the first look.
            Finding::Pass if index == 0 && screen_failed && !last => Finding::Undecided,
            finding => finding,
        };
        if finding != Finding::Undecided {
            break;
        }
    }
    let rules_out = (seen.rounds() >= looks[0]).then(|| rules_out(&seen, certify)).flatten();
    Confirmed { finding, ratio: seen.ratio(), rounds: seen.rounds(), rules_out }
}

fn decide(timing: &Timing, z_fail: f64, certify: f64, last: bool) -> Finding {
    let z = |slowdown: f64| z_score(timing, 1.0 + slowdown, 0.0);
    let too_coarse = timing.resolution > certify * median(&timing.base);
    if timing.is_resolved() && z(FLOOR) > z_fail {
        Finding::Fail
    } else if timing.is_resolved() && z_score(timing, 1.0 / (1.0 + FLOOR), 0.0) < -z_fail {
        Finding::Win
    } else if !too_coarse && z(certify) < -Z_PASS && (last || z(SUSPECT) < 0.0) {
        Finding::Pass
    } else if timing.resolution > 0.0 && z_score(timing, 1.0, timing.resolution) < -Z_PASS {
        // Medians can lie close by chance, so "below the resolution" must pass a test too.
        if too_coarse || !timing.is_resolved() { Finding::BelowResolution } else { Finding::Undecided }
    } else {
        Finding::Undecided
    }
}

/// The smallest slowdown, to a thousandth, that there is a PASS's evidence against. Never less than a tick.
fn rules_out(timing: &Timing, certify: f64) -> Option<f64> {
    let excluded = |slowdown: f64| z_score(timing, 1.0 + slowdown, 0.0) < -Z_PASS;
    let (mut low, mut high) = (0.0, [certify, 1.0, 100.0].into_iter().find(|&slowdown| excluded(slowdown))?);
    while high - low > 0.001 {
        let middle = high.midpoint(low);
        *if excluded(middle) { &mut high } else { &mut low } = middle;
    }
    Some(high.max(timing.resolution / median(&timing.base)))
}

/// Evidence that the candidate is slower (+) or faster (-) than `base * factor + offset`.
///
/// The three differences in each round get signed ranks, taken over all rounds, and an arm scores the sum of its
/// two. If the arms are interchangeable, the candidate's score is a random one of the three: hence the variance.
pub(super) fn z_score(timing: &Timing, factor: f64, offset: f64) -> f64 {
    let mut differences = Vec::with_capacity(3 * timing.rounds());
    for round in 0..timing.rounds() {
        let (base, control) = ((timing.base[round] + offset).ln(), (timing.control[round] + offset).ln());
        let cand = timing.cand[round].ln() - factor.ln();
        differences.extend([cand - base, cand - control, base - control]);
    }
    let (mut score, mut variance) = (0.0, 0.0);
    for &[u, v, w] in signed_ranks(&differences).as_chunks().0 {
        score += u + v;
        variance += ((u + v) * (u + v) + (w - u) * (w - u) + (v + w) * (v + w)) / 3.0;
    }
    if variance > 0.0 { score / variance.sqrt() } else { 0.0 }
}

/// The rank of each value's size, with its sign. Ties share their mean rank, and zero has no sign.
fn signed_ranks(values: &[f64]) -> Vec<f64> {
    // The bits of floats that are not negative sort as the floats do.
    let mut sizes: Vec<_> = values.iter().map(|value| value.abs().to_bits()).zip(0..).collect();
    sizes.sort_unstable_by_key(|size: &(u64, usize)| size.0);
    let (mut ranks, mut before) = (vec![0.0; values.len()], 0);
    for tied in sizes.chunk_by(|a, b| a.0 == b.0) {
        for &(size, index) in tied {
            let rank = before as f64 + (tied.len() + 1) as f64 / 2.0;
            ranks[index] = if size == 0 { 0.0 } else { rank.copysign(values[index]) };
        }
        before += tied.len();
    }
    ranks
}
