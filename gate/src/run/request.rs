//! What the user asks of a run.

use std::path::PathBuf;
use std::rc::Rc;

use ground_gate_reports::{Class, PerfRule, Shard};
use ground_gate_scenes::Selection;

use super::Kept;
use super::project::Origin;
use super::renderer::Browsing;
use crate::build::{Batch, Source};

#[derive(Debug, Clone)]
pub struct Request {
    pub base: Origin,
    pub cand: Origin,
    pub selection: Selection,
    pub flags: Flags,
    pub label: String,
    pub browsing: Browsing,
    /// Flags that a command to rerun one view must repeat.
    pub rerun_flags: Vec<String>,
    pub search: Option<Search>,
    pub kept: Option<Rc<Kept>>,
}

// Where one is `None`, the commits' trailers and then the config decide.
#[derive(Debug, Clone, clap::Args)]
pub struct Flags {
    /// How much may differ: IDENTICAL or ULP [default: the commits' Gate-Class, else IDENTICAL]
    #[arg(long)]
    pub class: Option<Class>,
    /// Cases, views and pages that are meant to change, by name or glob [default: the commits' Gate-Intended]
    #[arg(long, value_delimiter = ',', value_name = "CASES")]
    pub intended: Option<Vec<String>>,
    /// Fail an INTENDED view whose mean perceptual error is past this, such as 0.02 [default: the commits' Gate-Intended-Within]
    #[arg(long, value_name = "ERROR", value_parser = crate::build::perceptual_limit)]
    pub intended_within: Option<f64>,
    /// Let the counts of drawn elements differ; pixels are still judged [default: the commits' Gate-Any-Counts]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    pub any_counts: Option<bool>,
    /// Let the config judge less than the base's did [default: the commits' Gate-Config-Change]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    pub config_change: Option<bool>,
    /// Claims that must hold, such as home:gpuMs=win; or =same, or =zero [default: the commits' Gate-Expect]
    #[arg(long, value_delimiter = ',', value_name = "CLAIMS")]
    pub expect: Option<Vec<String>>,
    /// Costs that are meant, such as home:uploadedBytes, or with a bound, home:gpuMs=15% [default: the commits' Gate-Accept]
    #[arg(long, value_delimiter = ',', value_name = "COSTS")]
    pub accept: Option<Vec<String>>,
    /// Perf rounds before the first verdict [default: 7, or 5 for a clear PASS]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(3..=1000))]
    pub rounds: Option<u16>,
    /// The rule that judges timings: confirmed or bootstrap [default: confirmed]
    #[arg(long, value_name = "RULE")]
    pub perf_rule: Option<PerfRule>,
    /// Seconds for each of the perf and load suites, after which what is undecided is INCOMPLETE [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub time_allowance: Option<u32>,
    /// Views to have open at once, outside the perf suite [default: by the cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// Open fewer views at once if they would take more megabytes than this [default: half of the memory]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u64).range(1..))]
    pub memory: Option<u64>,
    /// Build and load both sides, whatever earlier runs made and saw, and remember no picture
    #[arg(long)]
    pub fresh: bool,
    /// Run only part I of N; `merge` joins the reports
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// On a PASS, copy the candidate's built files to this new folder, to be deployed
    #[arg(long, value_name = "DIR", conflicts_with = "shard")]
    pub save_site: Option<PathBuf>,
}

/// What the runs of one bisection share.
#[derive(Debug, Clone)]
pub struct Search {
    pub batch: Batch,
    /// The declarations up to this commit hold for each that is tried.
    pub last: Source,
}

pub fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    let shard = numbers.map(|(index, count)| Shard { index, count });
    shard
        .filter(|shard| (1..=shard.count).contains(&shard.index))
        .ok_or("write it as 2/3, counting from 1".into())
}

impl Request {
    pub(super) fn range_end<'a>(&'a self, cand: &'a Source) -> &'a Source {
        self.search.as_ref().map_or(cand, |search| &search.last)
    }
}
