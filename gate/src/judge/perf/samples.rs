//! The rounds of a row, and when they are looked at.

use ground_gate_reports::{Build, PerfReason, Samples};

/// The rounds after which the confirmed rule looks at the samples: the screen, then whole rotations of the arms.
pub const LOOKS: [usize; 7] = [7, 9, 12, 15, 21, 30, 42];

/// Fewer rounds than this cannot give the evidence that a PASS needs.
pub const FEWEST_ROUNDS: usize = 3;

/// The rounds after which samples are looked at, when the first look is after `first`.
pub fn looks(first: usize) -> Vec<usize> {
    let first = first.max(FEWEST_ROUNDS);
    std::iter::once(first).chain(LOOKS[1..].iter().copied().filter(|&look| look > first)).collect()
}

pub fn arms(samples: &Samples) -> [&[f64]; 3] {
    [&samples.base, &samples.candidate, &samples.control]
}

/// The rounds that all three arms have a usable value for.
pub fn whole_rounds(samples: &Samples) -> usize {
    let usable = |arm: &[f64]| arm.iter().take_while(|value| value.is_finite() && **value >= 0.0).count();
    arms(samples).into_iter().map(usable).min().unwrap_or(0)
}

/// Why samples with no whole round keep a row from a PASS. They do not, if no arm has any.
pub fn unreported(name: &str, samples: &Samples) -> Option<PerfReason> {
    let only_in = match arms(samples).map(<[f64]>::is_empty) {
        [true, true, true] => return None,
        [true, false, _] => Some(Build::Candidate),
        [false, true, _] => Some(Build::Base),
        _ => None,
    };
    Some(PerfReason::Unreported { metric: name.into(), only_in })
}
