//! The samples of one timing metric, made safe for ratios and logarithms.

use ground_gate_reports::Metric;

use super::samples::{arms, whole_rounds};

/// Stands in for a time of zero where the timer's resolution is not known.
const SHORTEST_MS: f64 = 1e-6;

/// The middle value, the mean of the middle two, or 0 of nothing.
pub fn median(values: &[f64]) -> f64 {
    let sorted = sorted(values);
    if sorted.is_empty() { 0.0 } else { sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2]) }
}

pub(super) fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

/// Three arms of one length, at least 1, and all above zero.
pub(super) struct Timing {
    pub base: Vec<f64>,
    pub cand: Vec<f64>,
    pub control: Vec<f64>,
    pub resolution: f64,
}

impl Timing {
    /// `None` if no round has a value from every arm.
    pub fn new(metric: &Metric) -> Option<Self> {
        let rounds = whole_rounds(&metric.samples);
        // A timer that reads zero means "less than a tick".
        let zero = (metric.resolution / 100.0).max(SHORTEST_MS);
        let [base, cand, control] =
            arms(&metric.samples).map(|arm| arm[..rounds].iter().map(|time| time.max(zero)).collect());
        // The margin keeps a difference of exactly one tick from being judged by its rounding.
        (rounds > 0).then_some(Self { base, cand, control, resolution: metric.resolution * (1.0 + 1e-6) })
    }

    /// The first `rounds` rounds, or as many as there are.
    pub fn first(&self, rounds: usize) -> Self {
        let [base, cand, control] =
            [&self.base, &self.cand, &self.control].map(|arm| arm[..rounds.min(arm.len())].to_vec());
        Self { base, cand, control, resolution: self.resolution }
    }

    pub fn rounds(&self) -> usize {
        self.base.len()
    }

    pub fn ratio(&self) -> f64 {
        median(&self.cand) / median(&self.base)
    }

    /// Whether the timer can tell the candidate's median from the base's.
    pub fn is_resolved(&self) -> bool {
        (median(&self.cand) - median(&self.base)).abs() >= self.resolution
    }
}
