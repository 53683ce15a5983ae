//! Follows the change: adds views until each edit has been seen, or nothing is left to try.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use ground_gate_reports::{Build, Edit, Reason, Verdict, ViewRow, merge_edits};
use ground_gate_scenes::View;

use super::loads::Builds;
use super::{Outcome, run};
use crate::edits::Edits;
use crate::events::Event;
use crate::explore::{self, Exploration, Looked};
use crate::judge::{self, Policy};
use crate::load::{LoadRecord, Loader, Survey};
use crate::pages::{LinkTest, Pages};
use crate::secrets::Secrets;

/// All that following a change needs, beyond the outcome of the config's views.
pub struct Follow<'a> {
    pub loader: &'a Loader<'a>,
    pub policy: &'a Policy,
    /// As the config's views had them. The candidate has the lookout of `edits`.
    pub builds: Builds<'a>,
    pub edits: &'a Edits,
    pub links: &'a LinkTest,
    pub secrets: &'a Secrets,
    /// That of the first added view.
    pub first_order: usize,
    pub report_dir: &'a Path,
}

pub struct Followed {
    /// Those that have a row.
    pub views: Vec<View>,
    pub edits: Vec<Edit>,
    /// The names of the views that the budget had no room for.
    pub untried: Vec<String>,
    /// And of those that their browser cannot take.
    pub beyond: Vec<String>,
}

/// A view that cannot repeat itself, or be certified, says nothing against the candidate.
fn is_telling(row: &ViewRow) -> bool {
    row.verdict != Verdict::Incomplete && !row.because.iter().any(|it| matches!(it, Reason::Unsteady { .. }))
}

impl Follow<'_> {
    /// `rows` are the view's own. `known` are broken links that other rows have.
    fn looked(&self, view: &View, survey: Survey, rows: &mut [ViewRow], known: &BTreeSet<String>) -> Looked {
        let (site, routes) = (&self.builds.sides.cand.site, self.builds.sides.cand.server.routes());
        let (links, in_site) =
            (&survey.scene.links, |link: &String| Some(link.strip_prefix(&site.base_path)?.to_owned()));
        // The files' own links were judged already. One that a script makes is new if only the candidate's scripts name it.
        let is_new = |link: &&String| {
            let name = link.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            self.edits.script_words.has(name) && !self.edits.old_words.has(name)
        };
        let broken =
            links.iter().filter(|link| !link.contains('#') && self.links.is_broken(link)).filter(is_new);
        if let Some(row) = rows.first_mut().filter(|row| row.broken_links.is_empty()) {
            row.broken_links.extend(broken.filter_map(in_site).filter(|link| !known.contains(link)));
            judge::view::settle(row, self.policy.allowance());
        }
        let is_alone =
            |row: &ViewRow| row.page.as_ref().is_some_and(|page| page.only_in == Some(Build::Candidate));
        Looked {
            view: view.clone(),
            differs: rows.iter().any(|row| {
                row.is_drawn_otherwise()
                    || row.verdict_apart_from_class.unwrap_or(row.verdict) == Verdict::Fail
            }),
            // What goes wrong in a view would in each that was added to it.
            is_comparable: rows
                .iter()
                .all(|row| row.verdict_apart_from_class == Some(Verdict::Pass) && !is_alone(row)),
            routes: links
                .iter()
                .filter(|link| link.contains('#') || routes.is_app_route(link))
                .filter_map(in_site)
                .collect(),
            survey,
        }
    }

    /// A page that was not loaded has no survey, so nothing could be tried on it.
    async fn load_skipped(&self, views: &[View], outcome: &mut Outcome) -> Result<()> {
        let is_skipped = |row: &&ViewRow| row.seen.as_ref().is_some_and(|seen| seen.not_loaded);
        let orders = BTreeSet::from_iter(outcome.rows.iter().filter(is_skipped).map(|row| row.order));
        if orders.is_empty() || !explore::needs_every_page(self.edits, self.loader.surveys.borrow().values())
        {
            return Ok(());
        }
        let skipped = Vec::from_iter(views.iter().filter(|view| orders.contains(&view.order)).cloned());
        (self.loader.events)(Event::Began {
            stage: "pages that an edit may yet reach",
            items: skipped.len(),
        });
        let builds = Builds { needs_survey: true, ..self.builds };
        let mut loaded = run(self.loader, self.policy, &skipped, builds, self.report_dir).await?;
        outcome.rows.retain(|row| !orders.contains(&row.order));
        outcome.rows.append(&mut loaded.rows);
        outcome.rows.sort_by_key(|row| row.order);
        outcome.refused.append(&mut loaded.refused);
        Ok(())
    }

    /// Adds its rows to `outcome`, which is that of `views`.
    pub async fn run(self, views: &[View], outcome: &mut Outcome) -> Result<Followed> {
        self.load_skipped(views, outcome).await?;
        let mut surveys = self.loader.surveys.take();
        let by_order = BTreeMap::from_iter(views.iter().map(|view| (view.order, view)));
        let configured = outcome.rows.chunk_by_mut(|a, b| a.order == b.order).filter_map(|rows| {
            let view = by_order.get(&rows[0].order)?;
            Some(self.looked(view, surveys.remove(&view.name)?, rows, &BTreeSet::new()))
        });
        let configured = configured.collect();
        let mut exploration = Exploration::new(self.edits, self.secrets, configured);

        let (mut added, mut beyond, mut orders) = (Vec::new(), Vec::new(), self.first_order..);
        loop {
            let next = exploration.next_views().into_iter().zip(&mut orders);
            let mut next = Vec::from_iter(next.map(|(view, order)| View { order, ..view }));
            if next.is_empty() {
                break;
            }
            for view in std::mem::take(&mut next) {
                match self.loader.backend.lack(&view) {
                    Some(lack) => {
                        exploration.add(&view.name, explore::Outcome::Beyond(lack.in_words(view.browser)));
                        beyond.push(view.name);
                    }
                    None => next.push(view),
                }
            }
            let (mut more, impossible) = self.take(&next, &exploration).await?;
            outcome.refused.append(&mut more.refused);
            let mut surveys = self.loader.surveys.take();
            let known = BTreeSet::from_iter(outcome.rows.iter().flat_map(|row| row.broken_links.clone()));
            for view in next {
                let mut rows = Vec::from_iter(more.rows.extract_if(.., |row| row.order == view.order));
                let looked =
                    surveys.remove(&view.name).map(|survey| self.looked(&view, survey, &mut rows, &known));
                let is_told = !rows.is_empty() && rows.iter().all(is_telling);
                exploration.add(
                    &view.name,
                    match (looked, impossible.get(&view.name)) {
                        (_, Some(true)) => explore::Outcome::Impossible,
                        (Some(looked), None) if rows.is_empty() => explore::Outcome::Needless(looked),
                        (Some(looked), None) if is_told => explore::Outcome::Compared(looked),
                        _ => explore::Outcome::Uncomparable,
                    },
                );
                if is_told {
                    outcome.rows.extend(rows);
                    added.push(view);
                }
            }
        }
        let mut edits = Vec::new();
        let requests =
            outcome.refused.iter().map(|(view, build, it)| explore::refused_request(view, *build, it));
        merge_edits(&mut edits, exploration.fates().into_iter().chain(requests).collect());
        Ok(Followed { views: added, edits, untried: exploration.untried(), beyond })
    }

    /// Also gives each view whose steps the base could not take, and whether the candidate could not either.
    async fn take(
        &self,
        views: &[View],
        so_far: &Exploration<'_>,
    ) -> Result<(Outcome, BTreeMap<String, bool>)> {
        (self.loader.events)(Event::Began { stage: "added views", items: views.len() });
        let impossible = std::cell::RefCell::new(BTreeMap::new());
        let is_wanted = |view: &View, [base, cand]: [&LoadRecord; 2]| {
            if base.stopped.is_some() {
                impossible.borrow_mut().insert(view.name.clone(), cand.stopped.is_some());
                return false;
            }
            let surveys = self.loader.surveys.borrow();
            judge::has_gone_wrong(cand, base)
                || !surveys
                    .get(&view.name)
                    .is_some_and(|it| so_far.is_needless(view, it, base.effects == cand.effects))
        };
        let pages = Pages::default();
        let builds = Builds {
            is_wanted: Some(&is_wanted),
            leads: self.builds.leads,
            ..Builds::plain(self.builds.sides, &pages)
        };
        let outcome = run(self.loader, self.policy, views, builds, self.report_dir).await?;
        Ok((outcome, impossible.take()))
    }
}
