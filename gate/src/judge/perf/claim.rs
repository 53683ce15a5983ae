//! Whether what a flag or a commit says of a metric or a counter is so.

use ground_gate_reports::{Claim, ClaimKind, Counter, Finding, Metric, PerfReason, PerfRow};

use super::confirmed::{FLOOR, Z_PASS, z_among, z_score};
use super::samples::whole_rounds;
use super::timing::{Timing, median};

/// A claimed win is given up once a gain of this size is ruled out.
const LEAST_WIN: f64 = 0.02;

/// Whether a claim takes the place of the usual limit on this metric or counter.
pub(super) fn accepts(claims: &[Claim], name: &str) -> bool {
    let is_cost = |kind| matches!(kind, ClaimKind::AnyCost | ClaimKind::Cost(_) | ClaimKind::CostShare(_));
    claims.iter().any(|claim| claim.metric == name && is_cost(claim.kind))
}

/// The reason, unless the claim holds. The row's metrics and counters have their findings.
pub(super) fn judge(claim: &Claim, row: &PerfRow, looks: &[usize], certify: f64) -> Option<PerfReason> {
    let metric = row.metrics.iter().find(|metric| metric.name == claim.metric);
    let counter = row.counters.iter().find(|counter| counter.name == claim.metric);
    let samples = metric.map(|it| &it.samples).or(counter.map(|it| &it.samples))?;
    let claim = claim.clone();
    if whole_rounds(samples) == 0 {
        let has_no_cost = samples.candidate.is_empty() && samples.base.is_empty();
        let is_moot = claim.kind == ClaimKind::AnyCost
            || has_no_cost && accepts(std::slice::from_ref(&claim), &claim.metric);
        return (!is_moot).then_some(PerfReason::ClaimUndecided { claim, medians: None });
    }
    let medians = [median(&samples.base), median(&samples.candidate)];
    let holds = match metric {
        Some(metric) => of_timing(claim.kind, metric, looks, certify),
        None => counter.and_then(|counter| of_counter(claim.kind, counter, medians)),
    };
    match holds {
        Some(true) => None,
        Some(false) => Some(PerfReason::ClaimBroken { claim, medians }),
        None => Some(PerfReason::ClaimUndecided { claim, medians: Some(medians) }),
    }
}

fn of_counter(kind: ClaimKind, counter: &Counter, [base, candidate]: [f64; 2]) -> Option<bool> {
    let samples = &counter.samples;
    let [low, high] = [f64::min, f64::max]
        .map(|pick| samples.base.iter().chain(&samples.control).copied().fold(base, pick));
    // A tolerance says how far a counter may rise unremarked, and is no part of a claim.
    (counter.finding != Finding::Undecided).then(|| match kind {
        ClaimKind::Win => candidate < low,
        ClaimKind::Same => (low..=high).contains(&candidate),
        ClaimKind::Zero => samples.candidate.iter().all(|&count| count == 0.0),
        ClaimKind::Cost(rise) => candidate <= high + rise,
        ClaimKind::CostShare(share) => candidate <= high * (1.0 + share),
        _ => true,
    })
}

/// Replays the looks that the samples reach, and stops at the first that decides.
fn of_timing(kind: ClaimKind, metric: &Metric, looks: &[usize], certify: f64) -> Option<bool> {
    let (all, z_change) = (Timing::new(metric)?, z_among(1));
    let decide = |&look: &usize| {
        let timing = all.first(look);
        let z = |factor, offset| z_score(&timing, factor, offset);
        let has_won = timing.is_resolved() && z(1.0 / (1.0 + FLOOR), 0.0) < -z_change;
        let (holds, is_broken) = match kind {
            ClaimKind::Win => {
                (has_won, z(1.0 / (1.0 + LEAST_WIN), 0.0) > z_change || Some(&look) == looks.last())
            }
            // That it is no slower is the row's own verdict.
            ClaimKind::Same => {
                (!has_won && (!timing.is_resolved() || z(1.0 / (1.0 + certify), 0.0) > Z_PASS), has_won)
            }
            ClaimKind::Zero => (median(&timing.cand) < timing.resolution, true),
            ClaimKind::Cost(ms) => (z(1.0, ms) < -Z_PASS, z(1.0, ms) > z_change),
            ClaimKind::CostShare(share) => (z(1.0 + share, 0.0) < -Z_PASS, z(1.0 + share, 0.0) > z_change),
            _ => (true, false),
        };
        (holds || is_broken).then_some(holds)
    };
    looks.iter().take_while(|look| **look <= all.rounds()).find_map(decide)
}
