//! Trials of the gate itself: deliberate changes to one built site, judged against that site.

pub mod audit;
pub mod calibrate;
pub mod generated;
mod mutant;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use futures::{StreamExt, TryStreamExt, stream};
use ground_gate_reports::{Class, Machine, Side, Verdict, ViewRow, markdown_text};
use ground_gate_scenes::{Config, Plan, Selection, Suite, View};
use serde::Serialize;

use crate::browser::Served;
use crate::events::{Event, Listener};
use crate::judge::Allowance;
use crate::pages::Pages;
use crate::run::{self, Browsing, Origin, Project, Site};
use crate::suites::Stage;
use crate::suites::exact::{Candidate, Reference, Rules, Terms, stochastic_rows};

/// A built site, a browser, and what the site draws before anything is done to it.
pub struct Rig<'a> {
    project: &'a Project,
    /// The project's, with the site's pages.
    config: Config,
    site: Site,
    served: Served,
    stage: Stage<'a>,
    selection: Selection,
    references: BTreeMap<String, Reference>,
}

/// What a trial was run on.
#[derive(Debug, Clone, Serialize)]
pub struct Setting {
    pub site: Side,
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
        let selection = Selection { suites: vec![Suite::Exact, Suite::Checks], ..selection };
        let mut plan = run::early_plan(config, &selection)?;
        let source = project.resolve(origin)?;
        let order = run::Order { origin, source: source.as_ref(), recipe: &config.build.for_candidate() };
        let builder =
            run::Builder { project, batch: run::batch_for(project, &[order], true)?, report_dir, events };
        let (site, stage) = tokio::try_join!(
            builder.build("site", order),
            browsing.stage_in(project.root(), config, &mut plan, events),
        )?;
        let served = project.serve(&site.built.site).await?;
        let config = config.with_pages(&Pages::find(config, [site.built.site.as_path(); 3])?.urls())?;
        Ok(Self { project, config, site, served, stage, selection, references: BTreeMap::new() })
    }

    pub fn setting(&self) -> Setting {
        Setting { site: self.site.side.clone(), machine: run::machine(Some(&self.stage)) }
    }

    /// The views and checks with these names, or with none, all of them.
    fn plan(&self, only: &[String]) -> Result<Plan> {
        let config = &self.config;
        let mut plan = Plan::new(config, &Selection { only: only.to_vec(), ..self.selection.clone() })?;
        if self.stage.fleet.graphics.is_software() {
            plan.shrink(&config.software);
        }
        Ok(plan)
    }

    /// Takes the reference of each view that has none. A view that does not pass against itself would "catch"
    /// every change, or none, so it is an error.
    async fn prepare(&mut self, views: &[View]) -> Result<()> {
        let new: Vec<_> = views.iter().filter(|view| !self.references.contains_key(&view.name)).collect();
        (self.stage.events)(Event::Began { stage: "unchanged views", items: new.len() });
        let take = async |view: &View| {
            let reference = self.stage.reference(&self.served, view).await?;
            let unchanged = Candidate { served: &self.served, scaling: None };
            let rows = self.stage.compare(&reference, unchanged, view, &Rules::default()).await?;
            if let Some(row) = rows.iter().find(|row| row.verdict != Verdict::Pass) {
                bail!(unsound(&row.name, row.verdict, &row.reasons.join(" ")));
            }
            (self.stage.events)(Event::Done { item: &view.name, verdict: Some(Verdict::Pass) });
            Ok((view.name.clone(), reference))
        };
        let taken = stream::iter(new).map(take).buffered(self.stage.jobs());
        let taken: Vec<_> = taken.try_collect().await?;
        self.references.extend(taken);
        Ok(())
    }

    /// Judges a changed site in a view that was prepared.
    async fn compare(&self, changed: Candidate<'_>, view: &View, class: Class) -> Result<Vec<ViewRow>> {
        let allowance = Allowance {
            class,
            limits: run::limits(&self.config),
            any_counts: self.project.config.any_counts,
            intended_within: None,
        };
        let terms = Terms {
            stage: "exact",
            allowance,
            intended: Vec::new(),
            stochastic_rows: stochastic_rows(&self.config),
        };
        self.stage.compare_under(&self.references[&view.name], changed, view, &terms).await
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
