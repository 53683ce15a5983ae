//! What `report.json` holds. A field added later needs `#[serde(default)]`, so that stored reports still open.

mod cause;
mod check;
mod distribution;
mod edit;
mod exact;
mod perf;
mod reason;
mod run;
mod seen;

pub use cause::*;
pub use check::*;
pub use distribution::*;
pub use edit::*;
pub use exact::*;
pub use perf::*;
pub use reason::*;
pub use run::*;
pub use seen::*;

use serde::{Deserialize, Serialize};

/// The version of `report.json` that this release writes.
pub const SCHEMA: u32 = 1;

/// The answer of a run, or of one row of it. The worse verdict is the greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Pass,
    #[default]
    Incomplete,
    Fail,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Pass => "PASS",
            Self::Incomplete => "INCOMPLETE",
            Self::Fail => "FAIL",
        })
    }
}

/// One run of the gate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    pub verdict: Verdict,
    pub gate_version: String,
    pub label: String,
    /// Seconds since the Unix epoch.
    pub started: u64,
    pub seconds: f64,
    pub base: Side,
    pub candidate: Side,
    /// Both sides have one source and one recipe, or built the same files: no change was judged.
    #[serde(default)]
    pub same_builds: bool,
    pub machine: Machine,
    pub options: Options,
    /// Those of the base's config, if it judged what the candidate's would not have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_options: Option<Options>,
    pub views: Vec<ViewRow>,
    /// What differs between the two builds' files, and what became of each difference.
    #[serde(default)]
    pub edits: Vec<Edit>,
    pub sweeps: Vec<Sweep>,
    pub checks: Vec<CheckRow>,
    pub perf: Vec<PerfRow>,
    /// Reasons that keep the whole run from a PASS, such as a missing shard.
    pub gaps: Vec<String>,
    /// What a reader should know before trusting the rows: a busy host, configs that differ.
    pub warnings: Vec<String>,
    /// What this run did not look at: suites not run, cases left out, masked areas.
    pub not_verified: Vec<String>,
    /// URLs outside the builds that pages asked for and did not get.
    pub blocked: Vec<String>,
    /// What the config leaves to a person. The gate never ticks these.
    pub manual: Vec<String>,
}

impl Report {
    /// The worst verdict of any row. A run that judged nothing, or has a gap, is never a PASS.
    pub fn overall(&self) -> Verdict {
        let views = self.views.iter().map(|view| view.verdict);
        let checks = self.checks.iter().filter_map(|check| check.verdict);
        let perf = self.perf.iter().map(|row| row.verdict);
        let gaps = self.gaps.iter().map(|_| Verdict::Incomplete);
        let edits = self.open_edits().map(|_| Verdict::Incomplete);
        views.chain(checks).chain(perf).chain(gaps).chain(edits).max().unwrap_or(Verdict::Incomplete)
    }

    /// Those that keep it from a PASS. What one shard has not seen, another may have.
    pub fn open_edits(&self) -> impl Iterator<Item = &Edit> {
        self.edits.iter().filter(|edit| edit.is_open() && self.options.shard.is_none())
    }
}
