//! The types of `ground-gate.toml`. Their comments are the descriptions in its JSON Schema.

mod case;
mod check;
mod mutation;
mod perf;
mod serve;
mod site;
mod step;
mod viewport;

pub use case::*;
pub use check::*;
pub use mutation::*;
pub use perf::*;
pub use serve::*;
pub use site::*;
pub use step::*;
pub use viewport::*;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// The config of ground-gate.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The version of this format: 1.
    pub version: u32,
    /// A built-in set of cases, checks and mutations. An entry here replaces the preset's of the same name.
    pub preset: Option<String>,
    /// Where this site keeps what the preset looks at.
    #[serde(default)]
    pub paths: BTreeMap<String, String>,
    /// `IDENTICAL` (the default) or `ULP`, in any case. A commit's trailer and `--class` override it.
    pub class: Option<String>,
    /// Let the counts of drawn points, lines and triangles differ, as `--any-counts` does. Pixels are still judged.
    #[serde(default)]
    pub any_counts: bool,
    /// The browsers of the exact suite and the checks. Default `["chrome"]`. `--browser` overrides it.
    #[serde(default)]
    pub browsers: Vec<Browser>,
    /// Opt-in checks to run.
    #[serde(default)]
    pub enable: Vec<String>,
    /// What a person must verify. The report ends with these, unticked.
    #[serde(default)]
    pub manual: Vec<String>,
    /// Real seconds that a page gets for its load, and for each frame or capture. Default 60.
    pub timeout_s: Option<u64>,
    #[serde(default)]
    pub build: Build,
    #[serde(default)]
    pub serve: Serve,
    #[serde(default)]
    pub software: Software,
    #[serde(default)]
    pub limits: LimitOverrides,
    #[serde(default)]
    pub perf: Perf,
    /// Pages that are compared and measured.
    #[serde(default, rename = "case")]
    pub cases: Vec<Case>,
    /// Cases that run only for the checks that name them.
    #[serde(default, rename = "scenario")]
    pub scenarios: Vec<Case>,
    #[serde(default, rename = "check")]
    pub checks: Vec<Check>,
    /// Faults that `ground-gate audit` plants.
    #[serde(default, rename = "mutation")]
    pub mutations: Vec<Mutation>,
    /// What `ground-gate calibrate` can scale.
    #[serde(default, rename = "quantity")]
    pub quantities: Vec<Quantity>,
}

/// Limits of the ULP class. The report shows any that is not the default.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LimitOverrides {
    /// Float buffers: size of the relative energy change. Default 1e-5.
    pub energy: Option<f64>,
    /// Float buffers: p99.9 of the 4x4 tile change, over the brightest tile. Default 1.3e-4.
    pub tile_p999: Option<f64>,
    /// Pick buffers: share of hit pixels whose node changed. Default 3e-3.
    pub pick_nodes: Option<f64>,
    /// 8-bit buffers: size of the mean signed change, in levels. Default 0.02.
    pub mean_level: Option<f64>,
    /// 8-bit buffers: p99.9 of the change of a tile's mean, in levels. Default 1.
    pub tile_level: Option<f64>,
    /// 8-bit canvases with no float target: size of the mean signed drift, in levels. Default 2e-3, or
    /// `mean_level` if that is set.
    pub drift_level: Option<f64>,
    /// Pixels in one connected patch of flips. Default 8.
    pub patch: Option<f64>,
    /// Flips of more than 8 levels, as a share of a buffer's pixels. Default 3e-3.
    pub large_flips: Option<f64>,
}
