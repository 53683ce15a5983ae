//! Trials of the gate itself: deliberate changes to one built site, judged against that site.

pub mod audit;
pub mod calibrate;
pub mod generated;
mod mutant;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use futures::{StreamExt, TryStreamExt, stream};
use ground_gate_reports::{Class, Machine, Options, Verdict, ViewRow, markdown_text};
use ground_gate_scenes::{Config, Plan, Selection, Suite, View};
use serde::Serialize;

use crate::browser::Fleets;
use crate::events::{Event, Listener};
use crate::judge::Policy;
use crate::load::{Backend, Loader, Random, Side};
use crate::pages::Pages;
use crate::run::{self, Browsing, Origin, Project, Site};
use crate::suites::exact::{self, Baseline, Sides, Subject};

/// A built site, a browser, and what the site draws before anything is done to it.
pub struct Rig<'a> {
    project: &'a Project,
    /// The project's, with the site's pages.
    config: Config,
    site: Site,
    served: Side,
    loader: Loader<'a, Fleets>,
    selection: Selection,
    references: BTreeMap<String, Baseline>,
}

/// What a trial was run on.
#[derive(Debug, Clone, Serialize)]
pub struct Setting {
    pub site: ground_gate_reports::Side,
    pub machine: Machine,
}

impl Setting {
    fn markdown(&self) -> String {
        let commit = self.site.commit.as_ref().map(|commit| format!(" ({commit:.7})")).unwrap_or_default();
        let Machine { browser, renderer, .. } = &self.machine;
        markdown_text(&format!("Site: {}{commit}. {browser} on {renderer}.", self.site.name))
    }
}

impl<'a> Rig<'a> {
    /// `selection` narrows every trial by backend and scale factor.
    pub async fn start(
        project: &'a Project,
        origin: &Origin,
        (selection, browsing): (Selection, &Browsing),
        report_dir: &Path,
        events: Listener<'a>,
    ) -> Result<Self> {
        let config = &project.config;
        anyhow::ensure!(
            config.serve.command.is_none(),
            "this command changes built files, and a site with `command` in [serve] has none"
        );
        let selection = Selection { suites: vec![Suite::Exact, Suite::Checks], ..selection };
        let plan = run::early_plan(config, &selection)?;
        let source = project.resolve(origin)?;
        let order = run::Order { origin, source: source.as_ref(), recipe: &config.build.for_candidate() };
        let builder =
            run::Builder { project, batch: run::batch_for(project, &[order], true)?, report_dir, events };
        let (site, fleet) = tokio::try_join!(
            builder.build("site", order),
            browsing.start(project.root(), config, &plan, events),
        )?;
        let served = project.serve(&site.built.site).await?;
        let config = config.with_pages(&Pages::find(config, [&served.site; 3])?.urls())?;
        Ok(Self {
            project,
            config,
            site,
            served,
            loader: run::loader(fleet, &plan, None, None, events),
            selection,
            references: BTreeMap::new(),
        })
    }

    pub fn setting(&self) -> Setting {
        Setting { site: self.site.side.clone(), machine: run::machine(Some(&self.loader.backend)) }
    }

    /// The views and checks with these names, or with none, all of them.
    fn plan(&self, only: &[String]) -> Result<Plan> {
        let config = &self.config;
        let mut plan = Plan::new(config, &Selection { only: only.to_vec(), ..self.selection.clone() })?;
        if self.loader.backend.is_software() {
            plan.shrink(&config.software);
        }
        Ok(plan)
    }

    /// Takes the reference of each view that has none. A view that does not pass against itself would "catch"
    /// every change, or none, so it is an error.
    async fn prepare(&mut self, views: &[View]) -> Result<()> {
        let new: Vec<_> = views.iter().filter(|view| !self.references.contains_key(&view.name)).collect();
        (self.loader.events)(Event::Began { stage: "unchanged views", items: new.len() });
        let take = async |view: &View| {
            let it = Subject { loader: &self.loader, policy: &self.policy(Class::Identical), view };
            let reference = it.baseline(&self.served, Random::default()).await?;
            let rows =
                exact::compare(it, &reference, Sides { base: &self.served, cand: &self.served }).await?;
            if let Some(row) = rows.iter().find(|row| row.verdict != Verdict::Pass) {
                bail!(unsound(&row.name, row.verdict, &row.reasons.join(" ")));
            }
            (self.loader.events)(Event::Done { item: &view.name, verdict: Some(Verdict::Pass) });
            Ok((view.name.clone(), reference))
        };
        let taken = stream::iter(new).map(take).buffered(self.loader.jobs);
        let taken: Vec<_> = taken.try_collect().await?;
        self.references.extend(taken);
        Ok(())
    }

    /// Judges a changed site in a view that was prepared.
    async fn compare(&self, changed: &Side, view: &View, class: Class) -> Result<Vec<ViewRow>> {
        let it = Subject { loader: &self.loader, policy: &self.policy(class), view };
        exact::compare(it, &self.references[&view.name], Sides { base: &self.served, cand: changed }).await
    }

    fn policy(&self, class: Class) -> Policy {
        let any_counts = self.config.any_counts.then(|| "the config".into());
        Policy::new(
            Options { class, limits: run::limits(&self.config), any_counts, ..Options::default() },
            &self.config,
        )
    }
}

fn unsound(name: &str, verdict: Verdict, why: &str) -> String {
    let text = format!("{name} is {verdict} before anything is changed, so it can prove nothing: {why}");
    format!(
        "{}\nMake `ground-gate run` pass against the same commit first.",
        ground_gate_reports::plain(&text)
    )
}

/// A Markdown table whose cells stay text, and whose columns line up in a terminal.
fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = rows.into_iter().map(|row| row.map(|cell| markdown_text(&cell)));
    let mut rows: Vec<_> = std::iter::once(head.map(str::to_owned)).chain(rows).collect();
    let widest = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0).clamp(3, 40);
    let widths: [usize; N] = std::array::from_fn(widest);
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    let line = |row: &[String; N]| {
        let cells: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    rows.iter().map(line).collect()
}
