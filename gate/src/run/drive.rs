//! Takes the builds through the suites, under one config.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use ground_gate_reports::Report;
use ground_gate_scenes::{Suite, View};

use super::builder::Builder;
use super::configs::Configs;
use super::part::Part;
use super::renderer::loader;
use super::request::Flags;
use super::sites::{Reference, Sites};
use super::{Request, machine};
use crate::browser::Fleet;
use crate::build::Trailers;
use crate::edits::Edits;
use crate::events::Event;
use crate::judge::Policy;
use crate::load::{Loader, Lookout, Side, hosted};
use crate::pages::Pages;
use crate::suites::checks::{self, Observations, Subject};
use crate::suites::exact::memory::{self, Memory, Setting};
use crate::suites::exact::{self, Builds, Outcome, Sides};
use crate::suites::perf;

pub(super) struct Drive<'a> {
    pub request: &'a Request,
    pub builder: &'a Builder<'a>,
    pub configs: &'a Configs<'a>,
    pub trailers: &'a Trailers,
    pub sites: &'a Sites,
}

/// What the exact suite compares the candidate with.
pub(super) struct Against<'a> {
    pub reference: &'a Reference,
    pub pages: &'a Pages,
    pub policy: &'a Policy,
    /// What the candidate's loads look out for.
    pub lookout: Option<Arc<Lookout>>,
    /// For the progress lines.
    pub name: &'a str,
}

impl Drive<'_> {
    /// The rows of one part. `fleet` is `None` if it needs no browser.
    pub async fn judge(&self, part: &mut Part, fleet: Option<Fleet>) -> Result<Report> {
        let Builder { project, report_dir, events, .. } = *self.builder;
        if fleet.as_ref().is_some_and(|fleet| fleet.graphics.is_software()) {
            part.plan.shrink(&part.config.software);
        }
        let Flags { jobs, memory, .. } = self.request.flags;
        let loader = fleet.map(|fleet| loader(fleet, &part.plan, jobs, memory, events));
        let fleet = loader.as_ref().map(|loader| &loader.backend);
        let mut report =
            Report { machine: machine(fleet), options: part.policy.options.clone(), ..Report::default() };
        let seen = match &loader {
            Some(loader) => self.in_browser(part, loader, &mut report).await?,
            None => vec![Observations::default(), Observations::default()],
        };
        let sides = [(&self.sites.base.site, &seen[0]), (&self.sites.cand, &seen[1])];
        let [old, new] = sides.map(|(site, seen)| Subject { tree: project.tree(site), seen });
        let (planned, graphics) = (&part.plan.checks, fleet.map(|fleet| &fleet.graphics));
        report.checks = checks::judge(project.root(), planned, [&old, &new], graphics)?;
        checks::oracle::illustrate(planned, &mut report.checks, new.seen, [project.root(), report_dir])?;
        events(Event::Began { stage: "checks", items: report.checks.len() });
        report.checks.iter().for_each(|row| events(Event::Done { item: &row.name, verdict: row.verdict }));
        self.request.browsing.note_software_webgpu(&part.config, &mut report);
        Ok(report)
    }

    pub async fn serve(&self, part: &Part, site: &Path) -> Result<Side> {
        Side::serve(hosted(site, &part.config.serve, self.builder.project.root())).await
    }

    /// Fills in the report's views and perf rows, and gives what the checks need of the base and the candidate.
    async fn in_browser(
        &self,
        part: &Part,
        loader: &Loader<'_, Fleet>,
        report: &mut Report,
    ) -> Result<Vec<Observations>> {
        let (Sites { base, cand, .. }, plan) = (self.sites, &part.plan);
        let edits = self.find_edits(part).await?;
        let lookout = edits.as_ref().and_then(Edits::lookout);
        let against =
            Against { reference: base, pages: &part.pages, policy: &part.policy, lookout, name: "exact" };
        let (mut exact, mut views) =
            (self.exact(part, loader, against, &plan.exact).await?, plan.exact.clone());
        if let Some(edits) = &edits {
            views.extend(self.follow((part, loader), edits, &mut exact, report).await?);
        }
        (report.views, report.sweeps) = (exact.rows, exact.sweeps);
        let unfinished = |case| {
            format!("{case} had a timer still to fire when it was captured: what follows was not seen.")
        };
        report.not_verified.extend(exact.unfinished.iter().map(unfinished));
        if self.request.flags.intended.is_none() {
            self.hold_to_declarations(part, loader, &views, &mut report.views).await?;
        }
        self.excuse_edits(part, report)?;

        let (old, new) =
            (self.serve(part, base.compared()).await?, self.serve(part, &cand.built.site).await?);
        let seen =
            checks::observe(loader, &plan.checks, &[("base", &old), ("candidate", &new)], loader.events)
                .await?;
        let control = self.serve(part, base.compared()).await?;
        for suite in
            [Suite::Perf, Suite::Load].into_iter().filter(|&suite| self.request.selection.runs(suite))
        {
            let outcome = perf::run(loader, &part.policy, suite, &plan.perf, [&old, &new, &control]).await?;
            report.perf.extend(outcome.rows);
            report.warnings.extend(outcome.warnings);
        }
        report.blocked = loader.blocked.take().into_iter().collect();
        Ok(seen)
    }

    /// Compares `views` of the candidate.
    pub async fn exact(
        &self,
        part: &Part,
        loader: &Loader<'_, Fleet>,
        against: Against<'_>,
        views: &[View],
    ) -> Result<Outcome> {
        let Against { reference, pages, policy, lookout, name } = against;
        (loader.events)(Event::Began {
            stage: name,
            items: views.iter().map(|view| view.case.poses().len()).sum(),
        });
        let base = &self.serve(part, reference.compared()).await?;
        let cand = &Side { lookout, ..self.serve(part, &self.sites.cand.built.site).await? };
        let committed = match reference.committed() {
            Some(site) => Some(self.serve(part, site).await?),
            None => None,
        };
        let open = || {
            let setting = Setting::here(loader.backend.identity())?;
            let open = |served: &Side| Memory::open(memory::folder()?, &served.site, &setting);
            anyhow::Ok([open(base)?, open(cand)?])
        };
        // The run is the same without them, only slower.
        let forgo =
            |error: anyhow::Error| (loader.events)(Event::Note(&format!("Nothing is remembered: {error:#}")));
        let memories =
            (!self.request.flags.fresh && !views.is_empty()).then(|| open().map_err(forgo).ok()).flatten();

        let builds = Builds {
            sides: Sides { base, cand },
            committed: committed.as_ref(),
            pages,
            memories: memories.as_ref(),
            is_wanted: None,
        };
        let outcome = exact::run(loader, policy, views, builds, self.builder.report_dir).await?;
        memories.iter().flatten().try_for_each(Memory::save).unwrap_or_else(forgo);
        Ok(outcome)
    }
}
