//! Takes the builds through the suites, under one config.

use anyhow::Result;
use ground_gate_reports::Report;
use ground_gate_scenes::{Suite, View};

use super::builder::Builder;
use super::configs::Configs;
use super::part::Part;
use super::renderer::loader;
use super::request::Flags;
use super::sites::{Reference, Sites};
use super::{Request, machine, scrub};
use crate::browser::Fleets;
use crate::build::{Built, Trailers};
use crate::edits::Edits;
use crate::events::Event;
use crate::judge::Policy;
use crate::judge::view::note_unaffected;
use crate::load::{Backend, Loader, Side};
use crate::pages::Pages;
use crate::suites::exact::{self, Builds, Leads, Outcome, Sides};
use crate::suites::memory::{self, Memory, Setting};
use crate::suites::perf;

pub(super) struct Drive<'a> {
    pub request: &'a Request,
    pub builder: &'a Builder<'a>,
    pub configs: &'a Configs<'a>,
    pub trailers: &'a Trailers,
    pub sites: &'a Sites,
    pub has_same_builds: bool,
}

/// What takes loads, and what may stand in for them.
pub(super) type Loading<'a> = (&'a Loader<'a, Fleets>, Option<&'a Memory<'a>>);

/// What the exact suite compares the candidate with.
pub(super) struct Against<'a> {
    pub reference: &'a Reference,
    pub pages: &'a Pages,
    /// What the candidate's loads look out for.
    pub edits: Option<&'a Edits>,
}

impl Drive<'_> {
    /// The rows of one part. `fleet` is `None` if it needs no browser.
    pub async fn judge(&self, part: &mut Part, fleet: Option<Fleets>) -> Result<Report> {
        let Builder { project, events, .. } = *self.builder;
        if fleet.as_ref().is_some_and(Fleets::is_software) {
            part.plan.shrink(&part.config.software);
        }
        for fleet in fleet.iter().flat_map(|all| &all.0) {
            let site = self.sites.cand.built.hosted(&part.serve, project.root());
            fleet
                .serve_from_builds(
                    site.origins.iter().map(|origin| format!("{origin}{}/", site.base_path)).collect(),
                )
                .await;
        }
        let Flags { jobs, memory, .. } = self.request.flags;
        let loader = fleet.map(|fleet| loader(fleet, &part.plan, jobs, memory, events));
        let fleet = loader.as_ref().map(|loader| &loader.backend);
        let mut report =
            Report { machine: machine(fleet), options: part.policy.options.clone(), ..Report::default() };
        let secrets = project.secrets();
        let is_public = |text: &str| scrub::is_public(text, &secrets);
        // The run is the same without it, only slower.
        let forgo = |error: anyhow::Error| events(Event::Note(&format!("Nothing is remembered: {error:#}")));
        let open = |fleet: &Fleets| {
            let mut memory =
                Memory::new(memory::folder()?, &part.serve, &Setting::here(fleet.identity())?, &is_public);
            memory.has_same_builds = self.has_same_builds;
            anyhow::Ok(memory)
        };
        let memory =
            fleet.filter(|_| !self.request.flags.fresh).and_then(|fleet| open(fleet).map_err(forgo).ok());
        if let Some(loader) = &loader {
            self.compare(part, (loader, memory.as_ref()), &mut report).await?;
        }
        report.checks = self.check(part, loader.as_ref(), memory.as_ref()).await?;
        if let Some(loader) = &loader {
            self.time(part, loader, &mut report).await?;
            report.blocked = loader.blocked.take().into_iter().collect();
        }
        memory.and_then(|memory| memory.error.take()).into_iter().for_each(forgo);
        self.request.browsing.note_software_webgpu(&part.config, &mut report);
        self.request
            .kept
            .as_ref()
            .zip(loader)
            .into_iter()
            .for_each(|(kept, loader)| kept.keep(loader.backend));
        Ok(report)
    }

    pub async fn serve(&self, part: &Part, built: &Built) -> Result<Side> {
        Side::serve(built.hosted(&part.serve, self.builder.project.root())).await
    }

    /// Fills in the report's views and edits.
    async fn compare(&self, part: &Part, (loader, memory): Loading<'_>, report: &mut Report) -> Result<()> {
        let (Sites { base, .. }, plan) = (self.sites, &part.plan);
        let (edits, mut views) = (self.find_edits(part).await?, plan.exact.clone());
        let against = Against { reference: base, pages: &part.pages, edits: edits.as_ref() };
        let take = async |builds: Builds<'_>| {
            let mut outcome = self.exact("exact", (loader, &part.policy), builds, &plan.exact).await?;
            if let Some(edits) = &edits {
                views.extend(self.follow((part, loader), (builds, edits), &mut outcome, report).await?);
            }
            Ok(outcome)
        };
        let exact = self.with_builds(part, memory, against, take).await?;
        (report.views, report.sweeps) = (exact.rows, exact.sweeps);
        let unfinished = |case| {
            format!("{case} had a timer still to fire when it was captured: what follows was not seen.")
        };
        report.not_verified.extend(exact.unfinished.iter().map(unfinished));
        if self.request.flags.intended.is_none() {
            self.hold_to_declarations(part, (loader, memory), &views, &mut report.views).await?;
        }
        note_unaffected(&views, &mut report.views);
        self.excuse_edits(part, report)
    }

    /// Fills in the report's perf rows.
    async fn time(&self, part: &Part, loader: &Loader<'_, Fleets>, report: &mut Report) -> Result<()> {
        let [base, cand] = [self.sites.base.compared(), &self.sites.cand.built];
        let arms =
            [self.serve(part, base).await?, self.serve(part, cand).await?, self.serve(part, base).await?];
        for suite in
            [Suite::Perf, Suite::Load].into_iter().filter(|&suite| self.request.selection.runs(suite))
        {
            let how = (suite, self.request.flags.fresh);
            let outcome = perf::run(loader, &part.policy, how, &part.plan.perf, arms.each_ref()).await?;
            report.perf.extend(outcome.rows);
            report.warnings.extend(outcome.warnings);
        }
        Ok(())
    }

    /// Compares `views` of the candidate. `stage` is for the progress lines.
    pub async fn exact(
        &self,
        stage: &str,
        (loader, policy): (&Loader<'_, Fleets>, &Policy),
        builds: Builds<'_>,
        views: &[View],
    ) -> Result<Outcome> {
        (loader.events)(Event::Began {
            stage,
            items: views.iter().map(|view| view.case.poses().len()).sum(),
        });
        exact::run(loader, policy, views, builds, self.builder.report_dir).await
    }

    /// Serves the builds for as long as `work` takes.
    pub async fn with_builds<T>(
        &self,
        part: &Part,
        memory: Option<&Memory<'_>>,
        Against { reference, pages, edits }: Against<'_>,
        work: impl AsyncFnOnce(Builds<'_>) -> Result<T>,
    ) -> Result<T> {
        let base = &self.serve(part, reference.compared()).await?;
        let cand = &Side {
            lookout: edits.and_then(Edits::lookout),
            ..self.serve(part, &self.sites.cand.built).await?
        };
        let committed = match reference.committed() {
            Some(site) => Some(self.serve(part, site).await?),
            None => None,
        };
        let (leads, plain) = (edits.map(Leads::new), Builds::plain(Sides { base, cand }, pages));
        work(Builds { committed: committed.as_ref(), memory, leads: leads.as_ref(), ..plain }).await
    }
}
