//! Which loads one view takes: as few as it needs to know what the base draws.

use anyhow::Result;
use ground_gate_reports::{Build, Reason, Seen, Verdict, ViewRow};
use ground_gate_scenes::View;

use super::loads::{Builds, Sides, Subject};
use super::rows::{IfDiffers, Judged};
use super::{Baseline, committed, rows, seeds};
use crate::judge;
use crate::load::{LoadRecord, Random, Side, TabUse};
use crate::pages::Standing;

fn remember(builds: Builds, build: Build, view: &View, digest: Option<blake3::Hash>) {
    if let Some((memories, digest)) = builds.memories.zip(digest) {
        memories[usize::from(build == Build::Candidate)].note(view, digest);
    }
}

/// The one row of a page that is not loaded.
fn unloaded(it: Subject<'_>, fill: impl FnOnce(&mut ViewRow)) -> Judged {
    let mut row = judge::view::unjudged(it.view, 0);
    fill(&mut row);
    row.seen = Some(Seen::default());
    row.verdict_apart_from_class = Some(judge::view::worst(&row.because));
    it.settle(&mut row, 0);
    Judged { rows: vec![row], ..Judged::default() }
}

pub(super) async fn judge_view(it: Subject<'_>, builds: Builds<'_>) -> Result<Judged> {
    if it.view.is_added() {
        return in_both(it, Builds { committed: None, memories: None, ..builds }).await;
    }
    let mut judged = match it.view.case.page() {
        Some(url) => judge_page(it, builds, url).await?,
        None => in_both(it, builds).await?,
    };
    if let Some(committed) = builds.committed {
        committed::hold_to_committed(it, committed, builds.pages, &mut judged).await?;
    }
    if let Some(row) = judged.rows.first_mut() {
        row.broken_links = builds.pages.broken_links(&it.view.path);
    }
    Ok(judged)
}

async fn judge_page(it: Subject<'_>, builds: Builds<'_>, url: &str) -> Result<Judged> {
    let mut only_in = builds.pages.is_new(url).then_some(Build::Candidate);
    let mut leaves_for = None;
    let mut judged = match builds.pages.standing(url) {
        Standing::Compared => in_both(it, builds).await?,
        Standing::Alone => {
            only_in = Some(Build::Candidate);
            alone(it, builds).await?
        }
        Standing::Removed => {
            only_in = Some(Build::Base);
            unloaded(it, |_| {})
        }
        Standing::Leaves(base, candidate) => {
            leaves_for = Some((base, candidate));
            unloaded(it, |row| row.page.iter_mut().for_each(|page| page.leaves_for = leaves_for.clone()))
        }
    };
    let from = builds.pages.linked_from(url);
    if let Some(row) = judged.rows.first_mut().filter(|_| !from.is_empty()) {
        row.because.push(match only_in {
            Some(Build::Base) => Reason::StillLinked { from },
            _ => Reason::LinkedAsItWas { from },
        });
        row.verdict_apart_from_class = row.verdict_apart_from_class.and(Some(Verdict::Fail));
        judge::view::settle(row, it.policy.allowance());
    }
    for page in judged.rows.iter_mut().filter_map(|row| row.page.as_mut()) {
        (page.only_in, page.leaves_for) = (only_in, leaves_for.clone());
    }
    Ok(judged)
}

/// `earlier`, if that had a tab of its own.
async fn in_new_tab(it: Subject<'_>, side: &Side, earlier: Option<LoadRecord>) -> Result<LoadRecord> {
    match earlier.filter(|load| !load.in_used_tab) {
        Some(load) => Ok(load),
        None => it.first_load(side, TabUse::New).await,
    }
}

/// A candidate that repeats the base has done what the control is for, so only a difference needs one.
async fn in_both(it: Subject<'_>, builds: Builds<'_>) -> Result<Judged> {
    let (view, sides @ Sides { base: old, cand }) = (it.view, builds.sides);
    if view.case.stochastic {
        return seeds::over_seeds(it, builds).await;
    }
    let memory = builds.memories.map(|[base, _]| base).filter(|memory| memory.has(view));
    let tab = if view.case.page().is_some() && !view.is_added() { TabUse::Shared } else { TabUse::New };
    let base = async { if memory.is_some() { Ok(None) } else { it.first_load(old, tab).await.map(Some) } };
    let (load, base) = tokio::try_join!(it.first_load(cand, tab), base)?;
    let repeated = load.digest().filter(|&digest| match &base {
        Some(base) => base.digest() == Some(digest),
        None => memory.is_some_and(|memory| memory.recalls(view, digest)),
    });
    let known = async |load: &LoadRecord| committed::known_if_shared(it, builds, load).await;
    if repeated.is_some() {
        let itself = Baseline::new(load.clone(), None, known(&load).await?.as_deref());
        let mut judged = rows::judge_once(it, sides, &itself, load.clone(), IfDiffers::Trust).await?;
        let is_fresh = !load.in_used_tab && base.as_ref().is_some_and(|base| !base.in_used_tab);
        if is_fresh || judged.rows.iter().all(|row| row.verdict == Verdict::Pass) {
            let seen = judged.rows.iter_mut().filter_map(|row| row.seen.as_mut());
            seen.for_each(|seen| seen.base_remembered = base.is_none());
            remember(builds, Build::Base, view, repeated.filter(|_| base.is_some()));
            remember(builds, Build::Candidate, view, repeated);
            return Ok(judged);
        }
    }
    if builds.is_wanted.zip(base.as_ref()).is_some_and(|(is_wanted, base)| !is_wanted(view, [base, &load])) {
        return Ok(Judged::default());
    }

    let (load, base, control) = tokio::try_join!(
        in_new_tab(it, cand, Some(load)),
        in_new_tab(it, old, base),
        it.second_load(old, Random::default())
    )?;
    let digest = load.digest();
    remember(builds, Build::Base, view, base.digest().filter(|&own| control.digest() == Some(own)));
    let baseline = Baseline::new(base, Some(control), known(&load).await?.as_deref());
    let judged = rows::judge(it, sides, &baseline, load, IfDiffers::LoadAgain).await?;
    remember(builds, Build::Candidate, view, digest.filter(|&own| judged.repeated == Some(own)));
    Ok(judged)
}

/// A page that the base lacks must load, repeat itself, and have no problem that the base's nearest pages have not.
async fn alone(it: Subject<'_>, builds: Builds<'_>) -> Result<Judged> {
    let (view, Sides { base, cand }) = (it.view, builds.sides);
    let (load, again) =
        tokio::try_join!(it.first_load(cand, TabUse::New), it.second_load(cand, Random::default()))?;
    let known = committed::known_problems(it, builds.committed.unwrap_or(base), builds.pages, &load).await?;
    remember(builds, Build::Candidate, view, load.digest().filter(|&own| again.digest() == Some(own)));
    // A stochastic page may have noise that no seed governs.
    let again = Some(again).filter(|again| !view.case.stochastic || again.stopped.is_some());
    let itself = Baseline::new(load.clone(), again, Some(&known));
    let mut judged =
        rows::judge_once(it, Sides { base: cand, cand }, &itself, load, IfDiffers::Trust).await?;
    for row in &mut judged.rows {
        judge::view::without_base(row, view.case.allow_blank, it.policy.allowance());
    }
    Ok(judged)
}
