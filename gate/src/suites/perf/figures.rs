//! The names of what each suite measures and counts.

use ground_gate_reports::Claim;
use ground_gate_scenes::{Case, LOAD_COUNTERS, PERF_COUNTERS, START_COUNTERS, Suite, View, ViewName};

use crate::load::Visit;

pub const METRICS: [&str; 9] =
    [GPU, "frameMs", "frameP95Ms", "cpuMs", "stutterMs", "layoutMs", "canvas2dMs", "workerMs", PAINT];

pub const GPU: &str = "gpuMs";

pub const PAINT: &str = "paintMs";

/// The names of all that a suite measures and counts in a case.
pub fn figures(suite: Suite, case: &Case) -> Vec<String> {
    let perf = METRICS.into_iter().chain(PERF_COUNTERS).chain(START_COUNTERS.map(|(name, _)| name));
    let load = Visit::empty(case).metrics().into_iter().map(|(name, _)| name);
    match suite {
        Suite::Load => load.chain(LOAD_COUNTERS.map(Into::into)).collect(),
        _ => perf.map(Into::into).collect(),
    }
}

/// Whether a claim is about this view in this suite.
pub fn is_about(claim: &Claim, suite: Suite, view: &View) -> bool {
    ViewName::new(&claim.view).names(view) && figures(suite, &view.case).contains(&claim.metric)
}
