//! A declaration covers its own commit. A view that needs one passes only if the candidate draws what that commit drew.

use std::collections::BTreeMap;

use anyhow::Result;
use ground_gate_reports::{Verdict, ViewRow};
use ground_gate_scenes::{View, ViewName};

use super::drive::{Against, Drive, Loading};
use super::part::{ORDERS_APART, Part};
use super::sites::Reference;
use crate::build::{BuildFailed, Key, Source};
use crate::judge::view;
use crate::suites::exact::Builds;

pub fn is_named(row: &ViewRow, name: &ViewName) -> bool {
    name.is_any_of(&[&row.case, &row.name], row.page.as_ref().map(|page| page.url.as_str()))
}

/// A row that passes only by a declaration, until a declaring commit is seen to draw it.
struct Unproven<'a> {
    row: &'a mut ViewRow,
    view: &'a View,
    /// Its comparison with the latest of those commits.
    since: Option<ViewRow>,
}

impl Drive<'_> {
    pub(super) async fn hold_to_declarations(
        &self,
        part: &Part,
        loading: Loading<'_>,
        views: &[View],
        rows: &mut [ViewRow],
    ) -> Result<()> {
        let Some((base, cand)) = self.sites.base.site.source.as_ref().zip(self.sites.cand.source.as_ref())
        else {
            return Ok(());
        };
        let (allowance, trailers) =
            (part.policy.allowance(), Vec::from_iter(self.trailers.with(Key::Intended)));
        let names = Vec::from_iter(trailers.iter().map(|it| ViewName::new(&it.value)));
        // By the first trailer of each commit that declares them.
        let first_of = |at: usize| {
            let own = trailers[at];
            trailers
                .iter()
                .position(|it| (&it.commit, &it.original) == (&own.commit, &own.original))
                .unwrap_or(at)
        };
        let mut groups: BTreeMap<Vec<usize>, Vec<Unproven>> = BTreeMap::new();
        for row in rows
            .iter_mut()
            .filter(|row| row.intended && row.verdict < view::verdict_if(row, false, allowance))
        {
            let view = views.iter().find(|view| view.order == row.order).expect("a row has a view");
            let mut declaring = Vec::from_iter(
                (0..names.len())
                    .filter(|&at| is_named(row, &names[at]) || names[at].is_any_of(&[&view.name], None))
                    .map(first_of),
            );
            declaring.sort();
            declaring.dedup();
            groups.entry(declaring).or_default().push(Unproven { row, view, since: None });
        }

        let mut first_order = part.first_order();
        for (declaring, mut unproven) in groups {
            let declaring = Vec::from_iter(declaring.into_iter().map(|at| trailers[at]));
            let (mut tried, mut failure) = (Vec::<Source>::new(), None);
            // All of them together, which the candidate most likely draws, and then each earlier state.
            for count in (1..=declaring.len()).rev() {
                let source = self
                    .builder
                    .project
                    .repo()?
                    .as_declared([base, self.request.range_end(cand)], &declaring[..count])?;
                if source.has_files_of(cand) {
                    unproven.clear();
                } else if tried.iter().all(|earlier| !earlier.has_files_of(&source)) {
                    first_order += 2 * ORDERS_APART;
                    match self.prove(part, loading, [&source, cand], first_order, &mut unproven).await {
                        Err(error) if error.is::<BuildFailed>() => failure = Some(error),
                        outcome => outcome?,
                    }
                    tried.push(source);
                }
                if unproven.is_empty() {
                    break;
                }
            }
            for Unproven { row, since, .. } in unproven {
                let why = failure.as_ref().map_or("it has no such page".into(), ToString::to_string);
                *row = since.map(|since| ViewRow { order: row.order, ..since }).unwrap_or_else(|| {
                    let note =
                        format!("The commit that declared this view could not be compared with: {why}.");
                    ViewRow { intended: false, notes: [&row.notes[..], &[note]].concat(), ..row.clone() }
                });
                view::settle(row, allowance);
            }
        }
        Ok(())
    }

    /// Takes out of `unproven` the rows that `source` draws as the candidate does.
    async fn prove(
        &self,
        part: &Part,
        (loader, memory): Loading<'_>,
        [source, cand]: [&Source; 2],
        first_order: usize,
        unproven: &mut Vec<Unproven<'_>>,
    ) -> Result<()> {
        let reference = Reference::declared(self.builder, self.configs, [source, cand]).await?;
        if reference.site.is_same_as(&self.sites.cand, false) {
            unproven.clear();
            return Ok(());
        }
        let mut pages = reference
            .pages(&self.sites.cand, (&part.config, &part.serve), self.builder.project.root())
            .await?;
        pages.name_as_in(&part.pages);
        let is_comparable = |view: &&View| view.case.page().is_none_or(|url| pages.is_in_both(url));
        let views = unproven.iter().map(|it| it.view).filter(is_comparable);
        let mut views = Vec::from_iter(
            views.map(|view| View { order: first_order + view.order % ORDERS_APART, ..view.clone() }),
        );
        views.dedup_by_key(|view| view.order);
        let policy = &part.policy.with_nothing_intended();
        let against = Against { reference: &reference, pages: &pages, edits: None };
        let take =
            async |builds: Builds<'_>| self.exact("since declared", (loader, policy), builds, &views).await;
        let outcome = self.with_builds(part, memory, against, take).await?;
        reference.ensure_sound(&self.sites.cand)?;
        let mut rows = BTreeMap::from_iter(outcome.rows.into_iter().map(|row| (row.name.clone(), row)));
        unproven.retain_mut(|it| {
            let Some(row) = rows.remove(&it.row.name) else { return true };
            let passes = row.verdict == Verdict::Pass;
            it.since.get_or_insert(ViewRow { declared_in: Some(source.side().name), ..row });
            !passes
        });
        Ok(())
    }
}
