//! What a run is judged under.

use ground_gate_reports::Options;
use ground_gate_scenes::{Config, Perf, Suite, View, ViewName};

use super::class::Allowance;

#[derive(Clone)]
pub struct Policy {
    /// As the report stores them.
    pub options: Options,
    pub perf: Perf,
    /// The rows that share a run's false FAILs. They are the config's, so a view has one verdict alone, in a shard or
    /// with all.
    pub stochastic_rows: usize,
    /// The timed views of the whole run, in every shard.
    pub perf_views: usize,
    intended: Vec<ViewName>,
}

impl Policy {
    pub fn new(options: Options, config: &Config) -> Self {
        let random =
            config.cases.iter().filter(|case| case.stochastic && case.suites.contains(&Suite::Exact));
        Self {
            perf: config.perf.clone(),
            stochastic_rows: random
                .map(|case| {
                    case.views().len()
                        * case.browsers.len().max(config.browsers.len()).max(options.browsers.len()).max(1)
                        * case.poses().len()
                })
                .sum(),
            perf_views: 1,
            intended: options.intended.iter().map(|each| ViewName::new(&each.name)).collect(),
            options,
        }
    }

    pub fn with_nothing_intended(&self) -> Self {
        Self { intended: Vec::new(), ..self.clone() }
    }

    pub fn allowance(&self) -> Allowance {
        Allowance::of(&self.options)
    }

    pub fn intends(&self, view: &View, pose: usize) -> bool {
        self.intended.iter().any(|name| name.names_pose(view, view.case.poses()[pose]))
    }
}
