//! A run's part in following the change: which views are explored, and which unseen edits are declared.

use std::collections::BTreeSet;

use anyhow::Result;
use ground_gate_reports::{Edit, Fate, Report, Why};
use ground_gate_scenes::{Browser, View, ViewName};

use super::declared::is_named;
use super::drive::Drive;
use super::part::{ORDERS_APART, Part};
use crate::browser::Fleets;
use crate::build::Key;
use crate::edits::{self, Edits};
use crate::explore::MOST_VIEWS;
use crate::load::Loader;
use crate::pages::LinkTest;
use crate::suites::exact::{Builds, Follow, Followed, Outcome};

/// Whether `name` is that of a view, of one of its poses, or of a view that was added to it.
fn is_of(name: &str, view: &str) -> bool {
    name.strip_prefix(view).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// Whether a declaration names an edit, or a view that has it.
pub fn is_edit_named(edit: &Edit, name: &ViewName, report: &Report) -> bool {
    name.is_any_of(&[&edit.name], None)
        || report
            .views
            .iter()
            .any(|row| is_named(row, name) && edit.views.iter().any(|view| is_of(&row.name, view)))
}

/// Views that are selected by their own names are run alone.
fn is_explored(part: &Part) -> bool {
    let is_of_a_view = |name: &String| part.plan.exact.iter().any(|view| is_of(name, &view.name));
    !part.plan.exact.is_empty() && !part.policy.options.only.iter().any(is_of_a_view)
}

impl Drive<'_> {
    /// `None` if the part's views are not explored.
    pub(super) async fn find_edits(&self, part: &Part) -> Result<Option<Edits>> {
        if !is_explored(part) {
            return Ok(None);
        }
        let sites = [self.sites.base.compared(), &self.sites.cand.built];
        let sites = sites.map(|built| built.hosted(&part.serve, self.builder.project.root()));
        let edits = tokio::task::spawn_blocking(move || edits::find(sites.each_ref())).await??;
        crate::memory::return_freed_blocks();
        Ok(Some(edits))
    }

    /// Gives the report its edits, and `outcome` the rows of the views that were added. Returns those.
    pub(super) async fn follow(
        &self,
        (part, loader): (&Part, &Loader<'_, Fleets>),
        (builds, edits): (Builds<'_>, &Edits),
        outcome: &mut Outcome,
        report: &mut Report,
    ) -> Result<Vec<View>> {
        let (options, views) = (&part.policy.options, &part.plan.exact);
        // No two shards give their pictures one name.
        let first_order = part.first_order()
            + ORDERS_APART / 2
            + options.shard.map_or(0, |it| it.index * MOST_VIEWS * Browser::ALL.len());
        let follow = Follow {
            loader,
            policy: &part.policy,
            builds,
            edits,
            links: &LinkTest::new(&builds.sides.cand.site, &part.config.serve.routes)?,
            secrets: &self.builder.project.secrets(),
            first_order,
            report_dir: self.builder.report_dir,
        };
        let Followed { views: added, edits, untried, beyond } = follow.run(views, outcome).await?;
        report.edits = edits;
        // What the selected views do not have, the others may.
        report.edits.retain(|edit| {
            options.only.is_empty() || edit.fate < Fate::Unrun && edit.why != Some(Why::LeftOut)
        });

        if let [first, ..] = &untried[..] {
            let count = untried.len();
            report
                .not_verified
                .push(format!("The gate had no room for {count} more of its own views, such as {first}."));
        }
        report.not_verified.extend(beyond.iter().map(|view| format!("{view}: its browser cannot take it.")));
        let unexplored =
            BTreeSet::from_iter(views.iter().filter(|view| !view.case.explore).map(|view| &view.case.name));
        let line =
            |case| format!("The gate adds no views of its own to {case}, which has `explore = false`.");
        report.not_verified.extend(unexplored.into_iter().map(line));
        Ok(added)
    }

    /// An edit's own name stands for that edit alone. A view's covers only what the declaring commit had.
    pub(super) fn excuse_edits(&self, part: &Part, report: &mut Report) -> Result<()> {
        let mut names = Vec::from_iter(part.policy.options.intended.iter().map(|it| it.name.as_str()));
        let sources = self.sites.base.site.source.as_ref().zip(self.sites.cand.source.as_ref());
        if let Some((base, cand)) = sources.filter(|_| self.request.flags.intended.is_none())
            && report.edits.iter().any(Edit::is_open)
        {
            let (repo, declaring) =
                (self.builder.project.repo()?, Vec::from_iter(self.trailers.with(Key::Intended)));
            let declared = || repo.as_declared([base, self.request.range_end(cand)], &declaring);
            let is_current = !declaring.is_empty() && declared()?.has_files_of(cand);
            names.retain(|name| is_current || name.starts_with("edit:") && !name.contains(['*', '?']));
        }
        declare_edits(report, &names);
        Ok(())
    }
}

pub fn declare_edits(report: &mut Report, names: &[&str]) {
    let names = Vec::from_iter(names.iter().map(|name| ViewName::new(name)));
    let is_declared =
        |edit: &Edit| edit.fate == Fate::Unseen && names.iter().any(|name| is_edit_named(edit, name, report));
    let declared = Vec::from_iter(report.edits.iter().map(is_declared));
    report.edits.iter_mut().zip(declared).for_each(|(edit, is)| edit.intended = is);
}
