//! Settings of the perf suite.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The counters that the perf suite compares.
pub const PERF_COUNTERS: [&str; 7] = [
    "rendersPerFrame",
    "drawCalls",
    "vertices",
    "uploadedBytes",
    "shaderCompiles",
    "syncReadbacks",
    "bytesFetched",
];

/// What the perf suite counts once, before the frames that it measures, each with the counter of those frames.
#[doc(hidden)]
pub const START_COUNTERS: [(&str, &str); 5] = [
    ("startDrawCalls", "drawCalls"),
    ("startVertices", "vertices"),
    ("startUploadedBytes", "uploadedBytes"),
    ("startShaderCompiles", "shaderCompiles"),
    ("startSyncReadbacks", "syncReadbacks"),
];

/// The counters of the load suite: five of each cold load, and four of a long run.
#[doc(hidden)]
pub const LOAD_COUNTERS: [&str; 9] = [
    "requests",
    "bytes",
    "chainDepth",
    "allBytes",
    "layoutShift",
    "idleRenders",
    "gpuMemory",
    "gpuMemoryGrowth",
    "heapGrowth",
];

/// How the builds take turns while they are timed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Turns {
    /// All three loads of a round are open, and step a frame each.
    #[default]
    Frames,
    /// One load is open at a time, which takes less memory and more rounds.
    Loads,
}

/// The network that the load suite serves over.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Network {
    /// 50 Mbit/s, and 10 ms for each request.
    #[serde(rename = "broadband")]
    Broadband,
    /// 9 Mbit/s and 60 ms.
    #[default]
    #[serde(rename = "4g")]
    Mobile,
    /// 1.6 Mbit/s and 150 ms.
    #[serde(rename = "slow-4g")]
    SlowMobile,
}

impl Network {
    /// Its name, its megabits a second, and its milliseconds for each request.
    pub fn figures(self) -> (&'static str, f64, u64) {
        match self {
            Self::Broadband => ("broadband", 50.0, 10),
            Self::Mobile => ("4g", 9.0, 60),
            Self::SlowMobile => ("slow-4g", 1.6, 150),
        }
    }
}

/// How speed is judged.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Perf {
    /// `confirmed` (the default) or `bootstrap`.
    pub rule: Option<String>,
    /// The slowdown that a PASS rules out. Default 0.1; it may only be lowered.
    pub certify: Option<f64>,
    /// Seconds for each of the perf and load suites. What is undecided by then is INCOMPLETE. Default 600.
    pub time_allowance_s: Option<f64>,
    /// How far each counter may rise: a count, or a share such as `"5%"`.
    pub tolerance: BTreeMap<String, Tolerance>,
    pub turns: Turns,
    pub network: Network,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a count, or a share such as \"5%\"")]
pub enum Tolerance {
    Count(f64),
    Share(String),
}

impl Tolerance {
    /// The rise allowed over `base`, or `None` if the tolerance is malformed.
    pub fn over(&self, base: f64) -> Option<f64> {
        match self {
            Self::Count(count) => Some(*count),
            Self::Share(share) => Some(share.strip_suffix('%')?.trim().parse::<f64>().ok()? / 100.0 * base),
        }
        .filter(|rise| rise.is_finite() && *rise >= 0.0)
    }
}

/// How a case is measured. The perf suite takes its first viewport, after its frames and steps.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct CasePerf {
    /// Frames of motion. Default 180.
    pub frames: u32,
    /// With `turns = "loads"`, renders in each of the five repetitions of `gpuMs`. Default 20.
    pub renders: u32,
    /// JavaScript run before each measured frame, with `frame` and `frames` in scope.
    pub each_frame: Option<String>,
    /// Drag the pointer from one `[x, y]` to another over the frames of motion.
    pub drag: Option<[[f64; 2]; 2]>,
    /// The most that `gpuMs` may be. Judged on hardware only.
    pub budget_ms: Option<f64>,
}

impl Default for CasePerf {
    fn default() -> Self {
        Self { frames: 180, renders: 20, each_frame: None, drag: None, budget_ms: None }
    }
}
