//! From frames that the arms stepped in turns to one sample for each arm and round.

use ground_gate_reports::Samples;

/// The time of each frame of one round: the base's, the candidate's and the control's.
pub type Round = [Vec<f64>; 3];

/// A frame stutters if it takes this many times as long as in both other arms, and a millisecond more.
const STUTTER: f64 = 1.5;

fn samples(rounds: &[Round], value: impl Fn(&Round, usize) -> f64) -> Samples {
    let [base, candidate, control] =
        [0, 1, 2].map(|arm| rounds.iter().map(|round| value(round, arm)).collect());
    Samples { base, candidate, control }
}

pub fn means(rounds: &[Round]) -> Samples {
    samples(rounds, |round, arm| round[arm].iter().sum::<f64>() / round[arm].len() as f64)
}

/// The mean of the frames that stutter in the candidate in two rounds of three, and in three at least.
/// It has no samples if none does.
pub fn stutters(rounds: &[Round]) -> Samples {
    let stutters = |[base, candidate, control]: &Round, at: usize| {
        candidate[at] > STUTTER * base[at].max(control[at]) + 1.0
    };
    // One frame of many is slow twice by chance, and to pick it for that would fail it.
    let needed = (2 * rounds.len()).div_ceil(3).max(3);
    let is_slow = |at: &usize| rounds.iter().filter(|round| stutters(round, *at)).count() >= needed;
    let slow = Vec::from_iter((0..rounds.first().map_or(0, |round| round[0].len())).filter(is_slow));
    if slow.is_empty() {
        return Samples::default();
    }
    samples(rounds, |round, arm| slow.iter().map(|&at| round[arm][at]).sum::<f64>() / slow.len() as f64)
}

#[test]
fn a_frame_stutters_only_if_it_is_slow_in_most_rounds() {
    let round = |slow: usize| {
        [0, 1, 2].map(|arm| (0..4).map(|at| if (arm, at) == (1, slow) { 30.0 } else { 6.0 }).collect())
    };
    assert_eq!(stutters(&[0, 1, 2].map(round)), Samples::default());
    assert_eq!(stutters(&[3, 1, 3].map(round)), Samples::default());
    let found = stutters(&[3, 1, 3, 3].map(round));
    assert_eq!((found.base, found.candidate), (vec![6.0; 4], vec![30.0, 6.0, 30.0, 30.0]));
    assert_eq!(means(&[round(0)]).candidate, [12.0]);
}
