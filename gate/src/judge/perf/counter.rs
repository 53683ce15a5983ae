//! Counters: compared exactly where the base repeats them, and against the base's own range where it does not.

use ground_gate_reports::{Counter, Finding, Verdict};

use super::timing::{median, sorted};

/// Fills in the finding, and gives the reason if that keeps the row from a PASS.
pub(super) fn judge(counter: &mut Counter, first_look: usize) -> Option<(Verdict, String)> {
    let Counter { name, samples, tolerance, finding } = counter;
    let rounds = super::whole_rounds(samples);
    *finding = Finding::Undecided;
    if rounds == 0 {
        return super::unreported(name, samples);
    }
    let base = sorted(&[&samples.base[..rounds], &samples.control[..rounds]].concat());
    let (cand, low, high) = (sorted(&samples.candidate[..rounds]), base[0], base[base.len() - 1]);
    let from =
        if low == high { number(low) } else { format!("between {} and {}", number(low), number(high)) };
    let steady = high - low <= *tolerance;
    // The range of two loads leaves a third above it one time in three.
    if !steady && rounds < first_look {
        let reason = format!(
            "{name} varies in the base ({from}), and has only {rounds} of the {first_look} rounds that then takes."
        );
        return Some((Verdict::Incomplete, reason));
    }
    let value = if steady { cand[rounds - 1] } else { median(&cand) };
    if value > high + *tolerance {
        *finding = Finding::Fail;
        let reason = format!(
            "{name} rose from {from} to {}, past the tolerance of {}.",
            number(value),
            number(*tolerance)
        );
        return Some((Verdict::Fail, reason));
    }
    *finding = if value < low - *tolerance { Finding::Win } else { Finding::Pass };
    None
}

/// Counts a frame need not be whole.
fn number(value: f64) -> String {
    ((value * 1e4).round() / 1e4).to_string()
}
