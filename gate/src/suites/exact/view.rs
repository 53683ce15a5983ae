//! Which loads one view takes: as few as it needs to know what the base draws.

use anyhow::Result;
use ground_gate_reports::{Build, Reason, Seen, Verdict, ViewRow};
use ground_gate_scenes::View;

use super::memory::Memory;
use super::rows::Judged;
use super::{Baseline, Candidate, Terms};
use crate::browser::{Keep, Manner, Served};
use crate::judge::{self, Coverage};
use crate::pages::{Pages, Standing};
use crate::suites::Stage;

/// The builds of a run.
#[derive(Clone, Copy)]
pub(crate) struct Builds<'a> {
    pub base: &'a Served,
    pub cand: &'a Served,
    /// The base with its own content, where `base` has the candidate's.
    pub committed: Option<&'a Served>,
    pub pages: &'a Pages,
    /// Of the base, and of the candidate.
    pub memories: Option<&'a [Memory; 2]>,
}

impl Builds<'_> {
    fn note(&self, build: Build, view: &View, digest: Option<blake3::Hash>) {
        if let Some((memories, digest)) = self.memories.zip(digest) {
            memories[usize::from(build == Build::Candidate)].note(view, digest);
        }
    }
}

fn plain(served: &Served) -> Candidate<'_> {
    Candidate { served, scaling: None }
}

/// The one row of a page that is not loaded.
fn unloaded(view: &View, terms: &Terms, fill: impl FnOnce(&mut ViewRow)) -> Judged {
    let mut row = judge::view::unjudged(view, 0);
    fill(&mut row);
    row.seen = Some(Seen::default());
    row.verdict_apart_from_class = Some(judge::view::worst(&row.because));
    row.intended = terms.intends(view, 0);
    judge::view::settle(&mut row, terms.allowance);
    Judged { rows: vec![row], ..Judged::default() }
}

impl Stage<'_> {
    pub(super) async fn judge_view(&self, builds: Builds<'_>, view: &View, terms: &Terms) -> Result<Judged> {
        let mut judged = match view.case.page() {
            Some(url) => self.judge_page(builds, (view, url), terms).await?,
            None => self.in_both(builds, view, terms).await?,
        };
        if let Some(committed) = builds.committed {
            self.hold_to_committed((committed, builds.pages), view, &mut judged).await?;
        }
        if let Some(row) = judged.rows.first_mut() {
            row.broken_links = builds.pages.broken_links(&view.path);
        }
        Ok(judged)
    }

    async fn judge_page(
        &self,
        builds: Builds<'_>,
        (view, url): (&View, &str),
        terms: &Terms,
    ) -> Result<Judged> {
        let mut only_in = builds.pages.is_new(url).then_some(Build::Candidate);
        let mut leaves_for = None;
        let mut judged = match builds.pages.standing(url) {
            Standing::Compared => self.in_both(builds, view, terms).await?,
            Standing::Alone => {
                only_in = Some(Build::Candidate);
                self.alone(builds, view, terms).await?
            }
            Standing::Removed => {
                only_in = Some(Build::Base);
                unloaded(view, terms, |_| {})
            }
            Standing::Leaves(base, candidate) => {
                leaves_for = Some((base, candidate));
                unloaded(view, terms, |row| {
                    row.page.iter_mut().for_each(|page| page.leaves_for = leaves_for.clone())
                })
            }
        };
        let from = builds.pages.linked_from(url);
        if let Some(row) = judged.rows.first_mut().filter(|_| !from.is_empty()) {
            row.because.push(match only_in {
                Some(Build::Base) => Reason::StillLinked { from },
                _ => Reason::LinkedAsItWas { from },
            });
            row.verdict_apart_from_class = row.verdict_apart_from_class.and(Some(Verdict::Fail));
            judge::view::settle(row, terms.allowance);
        }
        for page in judged.rows.iter_mut().filter_map(|row| row.page.as_mut()) {
            (page.only_in, page.leaves_for) = (only_in, leaves_for.clone());
        }
        Ok(judged)
    }

    async fn first_load(&self, served: &Served, view: &View, in_spare: bool) -> Result<Coverage> {
        self.warm_up(served, view).await?;
        self.capture_poses(
            plain(served),
            view,
            (Keep::Everything, false),
            Manner { in_spare, ..Manner::default() },
        )
        .await
    }

    /// `earlier`, if that had a tab of its own.
    async fn in_new_tab(&self, served: &Served, view: &View, earlier: Option<Coverage>) -> Result<Coverage> {
        match earlier.filter(|load| !load.in_used_tab) {
            Some(load) => Ok(load),
            None => self.first_load(served, view, false).await,
        }
    }

    /// A candidate that repeats the base has done what the control is for, so only a difference needs one.
    async fn in_both(&self, builds: Builds<'_>, view: &View, terms: &Terms) -> Result<Judged> {
        if view.case.stochastic {
            let committed = builds.committed.map(|committed| (committed, builds.pages));
            return self.over_seeds((builds.base, committed), plain(builds.cand), view, terms).await;
        }
        let memory = builds.memories.map(|[base, _]| base).filter(|memory| memory.has(view));
        let in_spare = view.case.page().is_some();
        let base = async {
            if memory.is_some() {
                Ok(None)
            } else {
                self.first_load(builds.base, view, in_spare).await.map(Some)
            }
        };
        let (load, base) = tokio::try_join!(self.first_load(builds.cand, view, in_spare), base)?;
        let repeated = load.digest().filter(|&digest| match &base {
            Some(base) => base.digest() == Some(digest),
            None => memory.is_some_and(|memory| memory.recalls(view, digest)),
        });
        let known = async |load: &Coverage| match builds.committed {
            Some(committed) => self.known_problems(committed, builds.pages, view, load).await.map(Some),
            None => Ok(None),
        };
        if repeated.is_some() {
            let itself = Baseline::new(load.clone(), None, &builds.base.site, known(&load).await?.as_deref());
            let mut judged =
                self.judge_once(&itself, (plain(builds.cand), load.clone(), false), view, terms).await?;
            let is_fresh = !load.in_used_tab && base.as_ref().is_some_and(|base| !base.in_used_tab);
            if is_fresh || judged.rows.iter().all(|row| row.verdict == Verdict::Pass) {
                let seen = judged.rows.iter_mut().filter_map(|row| row.seen.as_mut());
                seen.for_each(|seen| seen.base_remembered = base.is_none());
                builds.note(Build::Base, view, repeated.filter(|_| base.is_some()));
                builds.note(Build::Candidate, view, repeated);
                return Ok(judged);
            }
        }

        let (load, base, control) = tokio::try_join!(
            self.in_new_tab(builds.cand, view, Some(load)),
            self.in_new_tab(builds.base, view, base),
            self.capture_poses(plain(builds.base), view, (Keep::Checksums, true), Manner::default())
        )?;
        let digest = load.digest();
        builds.note(Build::Base, view, base.digest().filter(|&own| control.digest() == Some(own)));
        let baseline = Baseline::new(base, Some(control), &builds.base.site, known(&load).await?.as_deref());
        let judged = self.judge(&baseline, (plain(builds.cand), load, true), view, terms).await?;
        builds.note(Build::Candidate, view, digest.filter(|&own| judged.repeated == Some(own)));
        Ok(judged)
    }

    /// A page that the base lacks must load, repeat itself, and have no problem that the base's nearest pages have not.
    async fn alone(&self, builds: Builds<'_>, view: &View, terms: &Terms) -> Result<Judged> {
        let cand = plain(builds.cand);
        let again = self.capture_poses(cand, view, (Keep::Checksums, true), Manner::default());
        let (load, again) = tokio::try_join!(self.first_load(builds.cand, view, false), again)?;
        let known =
            self.known_problems(builds.committed.unwrap_or(builds.base), builds.pages, view, &load).await?;
        builds.note(Build::Candidate, view, load.digest().filter(|&own| again.digest() == Some(own)));
        // A stochastic page may have noise that no seed governs.
        let again = Some(again).filter(|again| !view.case.stochastic || again.stopped.is_some());
        let itself = Baseline::new(load.clone(), again, &builds.cand.site, Some(&known));
        let mut judged = self.judge_once(&itself, (cand, load, false), view, terms).await?;
        for row in &mut judged.rows {
            judge::view::without_base(row, view.case.allow_blank, terms.allowance);
        }
        Ok(judged)
    }
}
