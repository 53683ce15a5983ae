//! Takes the builds through the suites that need a browser.

use std::path::Path;

use anyhow::Result;
use ground_gate_reports::Report;
use ground_gate_scenes::{Plan, Selection, Suite, ViewName};

use super::Project;
use super::sites::Sites;
use crate::browser::Served;
use crate::events::Event;
use crate::judge::Allowance;
use crate::pages::Pages;
use crate::suites::checks::Observations;
use crate::suites::exact::memory::{self, Memory, Setting};
use crate::suites::exact::{Builds, Terms};
use crate::suites::{Stage, perf};

pub(super) struct Drive<'a> {
    pub project: &'a Project,
    pub stage: &'a Stage<'a>,
    pub sites: &'a Sites,
    pub pages: &'a Pages,
    pub plan: &'a Plan,
    /// Load the base whatever earlier runs saw of it.
    pub fresh: bool,
    /// Of the whole run, before sharding.
    pub perf_views: usize,
    /// Of the whole config.
    pub stochastic_rows: usize,
    pub selection: &'a Selection,
}

impl Drive<'_> {
    /// Fills in the report's views and perf rows, and gives what the checks need of the base and the candidate.
    pub async fn all_suites(&self, report: &mut Report, report_dir: &Path) -> Result<Vec<Observations>> {
        let Self { project, stage, sites, plan, .. } = self;
        let (old, new) =
            (project.serve(sites.compared()).await?, project.serve(&sites.cand.built.site).await?);
        self.exact([&old, &new], report, report_dir).await?;
        let seen = stage.observe(&plan.checks, &[("base", &old), ("candidate", &new)]).await?;

        let control = project.serve(sites.compared()).await?;
        let settings = perf::Settings {
            config: &project.config.perf,
            options: &report.options,
            views_in_run: self.perf_views,
        };
        for suite in
            [Suite::Perf, Suite::Load].into_iter().filter(|&suite| super::runs(self.selection, suite))
        {
            let outcome = match suite {
                Suite::Load => stage.cold_loads(&plan.perf, [&old, &new, &control], &settings).await?,
                _ => stage.perf(&plan.perf, [&old, &new, &control], &settings).await?,
            };
            report.perf.extend(outcome.rows);
            report.warnings.extend(outcome.warnings);
        }
        report.blocked = stage.blocked.take().into_iter().collect();
        Ok(seen)
    }

    async fn exact(&self, [base, cand]: [&Served; 2], report: &mut Report, report_dir: &Path) -> Result<()> {
        let committed = match self.sites.committed() {
            Some(site) => Some(self.project.serve(site).await?),
            None => None,
        };
        let open = || {
            let setting = Setting::here(self.stage.fleet.identity())?;
            let open = |served: &Served| Memory::open(memory::folder()?, &served.site, &setting);
            anyhow::Ok([open(base)?, open(cand)?])
        };
        // The run is the same without them, only slower.
        let forgo = |error: anyhow::Error| {
            (self.stage.events)(Event::Note(&format!("Nothing is remembered: {error:#}")))
        };
        let memories =
            (!self.fresh && !self.plan.exact.is_empty()).then(|| open().map_err(forgo).ok()).flatten();

        let builds = Builds {
            base,
            cand,
            committed: committed.as_ref(),
            pages: self.pages,
            memories: memories.as_ref(),
        };
        let intended = report.options.intended.iter().map(|each| ViewName::new(&each.name)).collect();
        let terms = Terms {
            allowance: Allowance::of(&report.options),
            intended,
            stochastic_rows: self.stochastic_rows,
        };
        let exact = self.stage.exact_under(&self.plan.exact, builds, &terms, report_dir.into()).await?;
        memories.iter().flatten().try_for_each(Memory::save).unwrap_or_else(forgo);

        (report.views, report.sweeps) = (exact.rows, exact.sweeps);
        let unfinished = |case| {
            format!("{case} had a timer still to fire when it was captured: what follows was not seen.")
        };
        report.not_verified.extend(exact.unfinished.iter().map(unfinished));
        Ok(())
    }
}
