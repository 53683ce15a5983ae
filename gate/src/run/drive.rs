//! Takes the builds through the suites, under one config.

use std::path::Path;

use anyhow::Result;
use ground_gate_reports::Report;
use ground_gate_scenes::{Suite, View, ViewName};

use super::builder::Builder;
use super::configs::Configs;
use super::part::Part;
use super::sites::{Reference, Sites};
use super::{MoreFlags, Request, machine};
use crate::browser::Served;
use crate::build::Trailers;
use crate::events::Event;
use crate::judge::Allowance;
use crate::pages::Pages;
use crate::suites::checks::{self, Observations, Subject};
use crate::suites::exact::memory::{self, Memory, Setting};
use crate::suites::exact::{self, Builds, Outcome, Terms};
use crate::suites::{Stage, perf};

pub(super) struct Drive<'a> {
    pub request: &'a Request,
    pub more: &'a MoreFlags,
    pub builder: &'a Builder<'a>,
    pub configs: &'a Configs<'a>,
    pub trailers: &'a Trailers,
    pub sites: &'a Sites,
}

impl Drive<'_> {
    /// The rows of one part. `stage` is `None` if it needs no browser.
    pub async fn judge(&self, part: &mut Part, mut stage: Option<Stage<'_>>) -> Result<Report> {
        let Builder { project, report_dir, events, .. } = *self.builder;
        if let Some(stage) = &mut stage {
            if stage.fleet.graphics.is_software() {
                part.plan.shrink(&part.config.software);
            }
            let (jobs, room) = self.more.jobs_for(&part.plan, events);
            (stage.fleet.jobs, stage.fleet.room) = (jobs, room.into());
        }
        let mut report =
            Report { machine: machine(stage.as_ref()), options: part.options.clone(), ..Report::default() };
        let seen = match &stage {
            Some(stage) => self.in_browser(part, stage, &mut report).await?,
            None => vec![Observations::default(), Observations::default()],
        };
        let sides = [(&self.sites.base.site, &seen[0]), (&self.sites.cand, &seen[1])];
        let [old, new] = sides.map(|(site, seen)| Subject { tree: project.tree(site), seen });
        let (planned, graphics) = (&part.plan.checks, stage.as_ref().map(|stage| &stage.fleet.graphics));
        report.checks = checks::judge_in(project.root(), planned, [&old, &new], graphics)?;
        checks::oracle::illustrate(planned, &mut report.checks, new.seen, [project.root(), report_dir])?;
        events(Event::Began { stage: "checks", items: report.checks.len() });
        report.checks.iter().for_each(|row| events(Event::Done { item: &row.name, verdict: row.verdict }));
        self.request.browsing.note_software_webgpu(&part.config, &mut report);
        Ok(report)
    }

    async fn serve(&self, part: &Part, site: &Path) -> Result<Served> {
        Served::start(site, &part.config.serve, self.builder.project.root()).await
    }

    /// Fills in the report's views and perf rows, and gives what the checks need of the base and the candidate.
    async fn in_browser(
        &self,
        part: &Part,
        stage: &Stage<'_>,
        report: &mut Report,
    ) -> Result<Vec<Observations>> {
        let (Sites { base, cand, .. }, plan) = (self.sites, &part.plan);
        let intended = part.options.intended.iter().map(|each| ViewName::new(&each.name)).collect();
        let exact = self.exact((part, stage), (base, &part.pages), &plan.exact, ("exact", intended)).await?;
        (report.views, report.sweeps) = (exact.rows, exact.sweeps);
        let unfinished = |case| {
            format!("{case} had a timer still to fire when it was captured: what follows was not seen.")
        };
        report.not_verified.extend(exact.unfinished.iter().map(unfinished));
        if self.request.intended.is_none() {
            self.hold_to_declarations((part, stage), &mut report.views).await?;
        }

        let (old, new) =
            (self.serve(part, base.compared()).await?, self.serve(part, &cand.built.site).await?);
        let seen = stage.observe(&plan.checks, &[("base", &old), ("candidate", &new)]).await?;
        let control = self.serve(part, base.compared()).await?;
        let settings = perf::Settings {
            config: &part.config.perf,
            options: &part.options,
            views_in_run: part.perf_views,
        };
        for suite in [Suite::Perf, Suite::Load]
            .into_iter()
            .filter(|&suite| super::runs(&self.request.selection, suite))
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

    /// Compares `views` of the candidate with those of `reference`. `name` is for the progress lines.
    pub async fn exact(
        &self,
        (part, stage): (&Part, &Stage<'_>),
        (reference, pages): (&Reference, &Pages),
        views: &[View],
        (name, intended): (&'static str, Vec<ViewName>),
    ) -> Result<Outcome> {
        let base = &self.serve(part, reference.compared()).await?;
        let cand = &self.serve(part, &self.sites.cand.built.site).await?;
        let committed = match reference.committed() {
            Some(site) => Some(self.serve(part, site).await?),
            None => None,
        };
        let open = || {
            let setting = Setting::here(stage.fleet.identity())?;
            let open = |served: &Served| Memory::open(memory::folder()?, &served.site, &setting);
            anyhow::Ok([open(base)?, open(cand)?])
        };
        // The run is the same without them, only slower.
        let forgo =
            |error: anyhow::Error| (stage.events)(Event::Note(&format!("Nothing is remembered: {error:#}")));
        let memories = (!self.more.fresh && !views.is_empty()).then(|| open().map_err(forgo).ok()).flatten();

        let builds = Builds { base, cand, committed: committed.as_ref(), pages, memories: memories.as_ref() };
        let (allowance, stochastic_rows) =
            (Allowance::of(&part.options), exact::stochastic_rows(&part.config));
        let terms = Terms { stage: name, allowance, intended, stochastic_rows };
        let outcome = stage.exact_under(views, builds, &terms, self.builder.report_dir.into()).await?;
        memories.iter().flatten().try_for_each(Memory::save).unwrap_or_else(forgo);
        Ok(outcome)
    }
}
