//! Counters: compared exactly where the base repeats them, and against the base's own range where it does not.

use ground_gate_reports::{Counter, Finding, PerfReason};

use super::samples::{unreported, whole_rounds};
use super::timing::{median, sorted};

/// Fills in the finding, and gives the reason if that keeps the row from a PASS.
pub(super) fn judge(counter: &mut Counter, first_look: usize) -> Option<PerfReason> {
    let Counter { name, samples, tolerance, varies, finding } = counter;
    let rounds = whole_rounds(samples);
    *finding = Finding::Undecided;
    if rounds == 0 {
        return unreported(name, samples);
    }
    let base = sorted(&[&samples.base[..rounds], &samples.control[..rounds]].concat());
    let (cand, low, high) = (sorted(&samples.candidate[..rounds]), base[0], base[base.len() - 1]);
    let steady = high - low <= *tolerance;
    // With few rounds, an unchanged candidate is often above the base's range by chance: after one, one time in three.
    if !steady && rounds < first_look {
        return Some(PerfReason::VariesInBase {
            counter: name.clone(),
            base: [low, high],
            rounds,
            needed: first_look,
        });
    }
    let value = if steady && !*varies { cand[rounds - 1] } else { median(&cand) };
    if value > high + *tolerance {
        *finding = Finding::Fail;
        return Some(PerfReason::Rose {
            counter: name.clone(),
            base: [low, high],
            candidate: value,
            tolerance: *tolerance,
        });
    }
    *finding = if value < low - *tolerance { Finding::Win } else { Finding::Pass };
    None
}
