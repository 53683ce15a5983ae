//! The rows of the perf suite.

use serde::{Deserialize, Serialize};

use super::{Reason, Seen, Verdict};

/// One measured view.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PerfRow {
    pub name: String,
    pub case: String,
    /// The place of its view in the unsharded run. Merging sorts by it, stably.
    pub order: usize,
    pub verdict: Verdict,
    /// Why it failed or is incomplete, a sentence each.
    pub reasons: Vec<String>,
    /// The reasons as data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<Reason>,
    /// What the gate saw of the candidate. `None` if it did not get to look.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<Seen>,
    pub notes: Vec<String>,
    /// It was judged under the report's `base_options`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_base_config: bool,
    /// What stopped the measurement, if anything did.
    pub fault: Option<Fault>,
    pub metrics: Vec<Metric>,
    pub counters: Vec<Counter>,
    pub passes: Vec<PassTime>,
    /// The case's absolute limit on `gpuMs`, judged on hardware only.
    pub budget_ms: Option<f64>,
    /// How many timing metrics the whole run has. They share its allowance of false FAILs.
    pub metrics_in_run: usize,
    pub rerun: String,
    /// Present in a row of the load suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load: Option<LoadFacts>,
    /// Those of the run's claims that name this row and one of its metrics or counters.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
}

impl PerfRow {
    /// The same bytes load as fast, so a round has shown all that more could. A claim is still put to the test.
    pub fn needs_no_timing(&self) -> bool {
        let is_same = |load: &LoadFacts| load.same_bytes && !load.waterfalls[1].is_empty();
        self.load.as_ref().is_some_and(is_same) && self.claims.is_empty() && self.fault.is_none()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LoadFacts {
    /// In words.
    pub network: String,
    /// Both builds answered every request of its loads with the same bytes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub same_bytes: bool,
    /// The requests of the base and of the candidate before any step, in the last round.
    pub waterfalls: [Vec<Fetched>; 2],
}

/// One request. Times are milliseconds from the start of the navigation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fetched {
    pub url: String,
    pub began: f64,
    pub answered: f64,
    pub ended: f64,
    /// Of its body, as sent.
    pub bytes: f64,
    pub before_first_frame: bool,
}

/// What a flag or a commit says of one metric or counter.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// A case, view or page, or a glob of them.
    pub view: String,
    pub metric: String,
    pub kind: ClaimKind,
    /// Where it was declared, in words.
    pub from: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClaimKind {
    Win,
    #[default]
    Same,
    Zero,
    /// It may rise by any amount.
    AnyCost,
    /// It may rise by this much, in its own unit.
    Cost(f64),
    /// It may rise by this share of the base: 0.1 is 10%.
    CostShare(f64),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub verdict: Verdict,
    pub message: String,
    /// The message as data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
}

/// One value a round from each arm. An arm that does not report the value is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    pub base: Vec<f64>,
    pub candidate: Vec<f64>,
    pub control: Vec<f64>,
}

/// A timing, in milliseconds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    pub name: String,
    pub samples: Samples,
    /// A difference below this many milliseconds is not judged.
    pub resolution: f64,
    /// Both are `None`, shown as `n/a`, when a build does not report the metric.
    pub bootstrap: Option<Bootstrap>,
    pub confirmed: Option<Confirmed>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    Pass,
    Win,
    Fail,
    BelowResolution,
    #[default]
    Undecided,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bootstrap {
    pub finding: Finding,
    /// The candidate's median over the base's.
    pub ratio: f64,
    /// The 95% interval of that ratio.
    pub interval: [f64; 2],
    pub floor: f64,
    pub rounds: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Confirmed {
    pub finding: Finding,
    /// The candidate's median over the base's, in the rounds used.
    pub ratio: f64,
    pub rounds: usize,
    /// The smallest slowdown that these rounds rule out: 0.04 is 4%.
    pub rules_out: Option<f64>,
}

/// A count that needs no statistics.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Counter {
    pub name: String,
    pub samples: Samples,
    /// How far above the base the candidate may be, in the counter's own unit.
    pub tolerance: f64,
    /// It was counted in real time, so the candidate's median is judged, and not its worst round.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub varies: bool,
    pub finding: Finding,
}

/// GPU milliseconds a frame in one pass. Pass times explain and never decide.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PassTime {
    pub name: String,
    pub samples: Samples,
    /// The 95% interval of the candidate's median over the base's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
}
