//! Which frames of a round have their painting timed. To wait for every frame makes a round half as long again.

use crate::judge::perf::median;

/// The frames of a round, while the builds seem to paint alike.
const SPOT_CHECKS: u32 = 4;
/// How far the candidate may lie outside both other arms and seem alike, as a share and in milliseconds.
const ALIKE_IN_A_ROUND: (f64, f64) = (0.5, 2.0);
const ALIKE_IN_THE_MEDIAN: (f64, f64) = (0.1, 0.5);
/// A median of fewer rounds is mostly noise.
const FEWEST_FOR_MEDIAN: usize = 3;

/// Frames for round `round` of a motion, given the mean paint of each arm in each round so far.
///
/// A frame that is not waited for is painted in the next arm's turn. That slows all arms alike only if all paint alike.
pub fn frames_to_film(frames: u32, round: usize, paints: &[[f64; 3]]) -> Vec<u32> {
    let medians = [0, 1, 2].map(|arm| median(&Vec::from_iter(paints.iter().map(|round| round[arm]))));
    let differs = |[base, candidate, control]: [f64; 3], (share, ms): (f64, f64)| {
        let is_past = |low: f64, high: f64| high - low > ms.max(share * low);
        is_past(base.max(control), candidate) || is_past(candidate, base.min(control))
    };
    if paints.last().is_some_and(|&last| differs(last, ALIKE_IN_A_ROUND))
        || paints.len() >= FEWEST_FOR_MEDIAN && differs(medians, ALIKE_IN_THE_MEDIAN)
    {
        return (0..frames).collect();
    }
    // Steps of the golden ratio spread the checks of any number of rounds evenly over the motion.
    let (checks, offset) = (SPOT_CHECKS.min(frames), (0.5 + 0.618 * round as f64).fract());
    (0..checks)
        .map(|check| ((f64::from(check) + offset) * f64::from(frames) / f64::from(checks)) as u32)
        .collect()
}

#[test]
fn other_frames_are_checked_in_each_round_and_all_once_a_build_paints_differently() {
    let alike = [9.0, 9.4, 9.1];
    assert_eq!(frames_to_film(180, 0, &[]), [22, 67, 112, 157]);
    assert_eq!(frames_to_film(180, 1, &[alike]), [5, 50, 95, 140]);
    assert_eq!(frames_to_film(2, 1, &[alike]), [0, 1]);
    let filmed = |paints: &[[f64; 3]]| frames_to_film(180, paints.len(), paints).len();
    assert_eq!(
        [[9.0, 11.0, 9.1], [11.0, 9.0, 11.1], [9.0, 11.0, 11.5]].map(|it| filmed(&[it; 3])),
        [180, 180, 4]
    );
    let slow_for_a_while = [9.0, 30.0, 9.0];
    assert_eq!(filmed(&[alike, alike, slow_for_a_while]), 180);
    assert_eq!(filmed(&[alike, slow_for_a_while, alike]), 4);
}
