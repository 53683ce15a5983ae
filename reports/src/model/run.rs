//! What was compared, where, and under which options.

use serde::{Deserialize, Serialize};

/// One of the two builds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Side {
    /// What the user asked for: a ref, `WORKTREE` or a folder.
    pub name: String,
    /// The commit; for `WORKTREE`, the commit under it. A ready folder has none.
    pub commit: Option<String>,
    pub subject: Option<String>,
    /// Equal for equal sources: the commit, or a checksum of the working tree or the folder.
    pub content: String,
    /// The id of its files in git.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
    /// The build's log, from the report's folder.
    pub log: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// Empty when the run needed no browser.
    pub browser: String,
    pub renderer: String,
    /// Each further browser of the run, with its renderer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<[String; 2]>,
    /// Any of the renderers is software.
    pub software: bool,
    /// The WebGPU adapter, if the gate drew with one to choose the renderer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub webgpu: Option<String>,
    pub os: String,
    pub cores: usize,
}

/// How much a candidate may differ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Class {
    #[default]
    Identical,
    Ulp,
}

impl std::fmt::Display for Class {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Identical => "IDENTICAL",
            Self::Ulp => "ULP",
        })
    }
}

impl std::str::FromStr for Class {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_uppercase().as_str() {
            "IDENTICAL" => Ok(Self::Identical),
            "ULP" => Ok(Self::Ulp),
            _ => Err(format!("`{text}` is not a class: use IDENTICAL or ULP, and name INTENDED cases apart")),
        }
    }
}

/// What the ULP class allows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Limits {
    /// Float buffers: size of the relative energy change.
    pub energy: f64,
    /// Float buffers: p99.9 of the tile change, over the base's brightest tile.
    pub tile_p999: f64,
    /// Pick buffers: pixels whose node changed, as a share of those that either build hit.
    pub pick_nodes: f64,
    /// 8-bit buffers: size of the mean signed change, in levels.
    pub mean_level: f64,
    /// 8-bit buffers: p99.9 of the change of a tile's mean, in levels.
    pub tile_level: f64,
    /// 8-bit canvases with no float target: size of the mean signed drift, in levels.
    pub drift_level: f64,
    /// Pixels in one connected patch of flips.
    pub patch: f64,
    /// Large flips, as a share of a buffer's pixels.
    pub large_flips: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            energy: 1e-5,
            tile_p999: 1.3e-4,
            pick_nodes: 3e-3,
            mean_level: 0.02,
            tile_level: 1.0,
            drift_level: 2e-3,
            patch: 8.0,
            large_flips: 3e-3,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// Of `exact`, `checks`, `perf` and `load`.
    pub suites: Vec<String>,
    pub class: Class,
    /// Where the class came from, in words: `the default`, `--class`, `the trailer of 1a2b3c4`.
    pub class_from: String,
    pub intended: Vec<Intended>,
    /// The most perceptual error that an INTENDED view may have, and where that was declared, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intended_within: Option<(f64, String)>,
    /// Present if element counts may differ: where that was declared, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub any_counts: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<super::Claim>,
    pub only: Vec<String>,
    pub backends: Vec<String>,
    pub dsf: Vec<f64>,
    /// As `--browser` gave them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub browsers: Vec<String>,
    pub limits: Limits,
    pub perf_rule: PerfRule,
    /// The slowdown that a PASS of the confirmed rule rules out: 0.1 is 10%.
    pub certify: f64,
    /// The rounds before the first look at the samples.
    pub rounds: usize,
    /// Fewer rounds, after which a view passes if it rules out half of `certify`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub early_rounds: Option<usize>,
    pub shard: Option<Shard>,
    /// A checksum of the config. Shards must agree on it.
    pub config: String,
}

impl Options {
    pub fn is_whole_run(&self) -> bool {
        self.only.is_empty() && self.backends.is_empty() && self.dsf.is_empty() && self.shard.is_none()
    }
}

/// A case declared to change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Intended {
    pub name: String,
    /// Where the declaration came from, in words.
    pub from: String,
}

/// Part `index` (from 1) of `count`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PerfRule {
    #[default]
    Confirmed,
    Bootstrap,
}

impl std::str::FromStr for PerfRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        serde_json::from_value(text.to_lowercase().into()).map_err(|_| "use confirmed or bootstrap".into())
    }
}
