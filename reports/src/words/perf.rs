//! A sentence for each reason that a measured view did not pass.

use std::fmt::{Display, Formatter, Result};

use crate::{Build, Claim, ClaimKind, PerfReason};

impl Display for PerfReason {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let change = |ratio: &f64| 100.0 * (ratio - 1.0);
        match self {
            Self::Slower { metric, ratio, medians, rounds, floor, pass } => {
                let (change, times, floor) = (change(ratio), times(*medians), 100.0 * floor);
                // A base that took no time at all has no meaningful ratio.
                let change = if change < 1000.0 { format!("{change:.1}%") } else { "many times".into() };
                write!(
                    f,
                    "{metric} is {change} slower ({times}) after {rounds} rounds, past the floor of {floor:.1}%"
                )?;
                if let Some((name, medians)) = pass {
                    write!(f, "; the pass that slowed most is {name} ({})", self::times(*medians))?;
                }
                f.write_str(".")
            }
            Self::TooFewRounds { metric, rounds, needed } => {
                write!(f, "{metric} has only {rounds} of the {needed} rounds that a verdict needs.")
            }
            Self::Undecided { metric, ratio, rounds, .. } if change(ratio) >= 1000.0 => write!(
                f,
                "{metric} is up from next to nothing, and undecided after {rounds} rounds. \
                 Run it again on a quieter machine, or allow more time."
            ),
            Self::Undecided { metric, ratio, rounds, could_hide } => write!(
                f,
                "{metric} is undecided at {:+.1}% after {rounds} rounds: {}. \
                 Run it again on a quieter machine, or allow more time.",
                change(ratio),
                match could_hide {
                    Some(size) => format!("noise could hide a slowdown of {:.1}%", 100.0 * size),
                    None => "a small slowdown is neither shown nor ruled out".into(),
                }
            ),
            Self::Unreported { metric, only_in } => {
                let who = match only_in {
                    Some(Build::Candidate) => "the candidate reports it and the base does not",
                    Some(Build::Base) => "the base reports it and the candidate does not",
                    None => "no round has a value from all three loads",
                };
                write!(f, "{metric} could not be compared: {who}.")
            }
            Self::Rose { counter, base, candidate, tolerance } => write!(
                f,
                "{counter} rose from {} to {}, past the tolerance of {}. \
                 Raise `tolerance.{counter}` under [perf], or name it in --accept.",
                range(*base),
                count(*candidate),
                count(*tolerance)
            ),
            Self::VariesInBase { counter, base, rounds, needed } => write!(
                f,
                "{counter} varies in the base ({}), and has only {rounds} of the {needed} rounds that then takes.",
                range(*base)
            ),
            Self::PastBudget { time, budget } => {
                write!(f, "gpuMs is {time:.3} ms, past the budget of {budget} ms.")
            }
            Self::BudgetUnjudged { budget, needed } => {
                write!(f, "The budget of {budget} ms was not judged: it needs {needed} rounds of gpuMs.")
            }
            Self::ClaimBroken { claim, medians: [base, candidate] } => {
                write!(
                    f,
                    "It is not so that {claim}: it went from {} to {}.",
                    count(*base),
                    count(*candidate)
                )
            }
            Self::ClaimUndecided { claim, medians: Some([base, candidate]) } => write!(
                f,
                "It is undecided whether {claim}: it went from {} to {}. Allow more time.",
                count(*base),
                count(*candidate)
            ),
            Self::ClaimUndecided { claim, medians: None } => {
                write!(f, "It is undecided whether {claim}: the page gave no such figure.")
            }
            Self::NothingReported => f.write_str("Neither build reported anything to measure."),
            Self::PaintUnseen => f.write_str(
                "Painting could not be timed: the gate's mark on a frame was not seen on the screen in 10 s, \
                 or the page has no HTML root to hold it, or a view transition covered it throughout. \
                 To judge all else, pass --accept '*:paintMs'.",
            ),
            Self::NothingDrawn => f.write_str(
                "The page drew nothing while it was measured: move it with perf.each_frame or perf.drag.",
            ),
        }
    }
}

impl Display for Claim {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let said = match self.kind {
            ClaimKind::Win => "is lower".into(),
            ClaimKind::Same => "is the same".into(),
            ClaimKind::Zero => "is zero".into(),
            ClaimKind::AnyCost => "may rise".into(),
            ClaimKind::Cost(rise) => format!("rises by at most {}", count(rise)),
            ClaimKind::CostShare(share) => format!("rises by at most {}%", count(100.0 * share)),
        };
        write!(f, "{} {said} (from {})", self.metric, self.from)
    }
}

fn times([base, candidate]: [f64; 2]) -> String {
    format!("{base:.3} ms to {candidate:.3} ms")
}

/// Counts a frame need not be whole.
fn count(value: f64) -> String {
    ((value * 1e4).round() / 1e4).to_string()
}

fn range([low, high]: [f64; 2]) -> String {
    if low == high { count(low) } else { format!("between {} and {}", count(low), count(high)) }
}
