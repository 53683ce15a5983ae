//! Which loads one view takes: as few as it needs to know what the base draws.

use anyhow::Result;
use ground_gate_reports::{Build, Reason, Seen, Verdict, ViewRow};

use super::loads::{Builds, Sides, Subject};
use super::rows::{IfDiffers, Judged};
use super::{Baseline, committed, remembered, rows, seeds, varying};
use crate::judge;
use crate::load::{LoadRecord, Random, Side, TabUse};
use crate::pages::Standing;
use crate::suites::memory::of_view;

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
        return in_both(it, Builds { committed: None, memory: None, ..builds }).await;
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
    if let Some(judged) = remembered::instead_of_loads(it, builds) {
        return Ok(judged);
    }
    let recalled = builds.memory.and_then(|memory| memory.recall(of_view(view), &[old]));
    let tab = if view.case.page().is_some() && !view.is_added() { TabUse::Shared } else { TabUse::New };
    let may_be_same = remembered::may_have_same_bytes(builds, view);
    let waits = recalled.is_some() || may_be_same;
    let base = async { if waits { Ok(None) } else { it.first_load(old, tab).await.map(Some) } };
    let (load, mut base) = tokio::try_join!(it.first_load(cand, tab), base)?;
    let same_bytes =
        may_be_same && recalled.is_none() && load.digest().is_some() && old.answers_as_in(&load.answers);
    if may_be_same && recalled.is_none() && !same_bytes {
        base = Some(it.first_load(old, tab).await?);
    }
    let of_base = base.as_ref().map_or(recalled.as_ref().map(|it| it.digest()), LoadRecord::digest);
    let known = async |load: &LoadRecord| committed::known_if_shared(it, builds, load).await;
    if same_bytes || of_base.is_some() && load.digest() == of_base {
        let itself = Baseline::new(load.clone(), None, known(&load).await?.as_deref());
        let mut judged = rows::judge_once(it, sides, &itself, load.clone(), IfDiffers::Trust).await?;
        let is_fresh = !load.in_used_tab && base.as_ref().is_some_and(|base| !base.in_used_tab);
        if is_fresh || judged.rows.iter().all(|row| row.verdict == Verdict::Pass) {
            base.iter()
                .chain([&load])
                .for_each(|load| remembered::note(it, builds, load, Some(&judged), !same_bytes));
            for seen in judged.rows.iter_mut().filter_map(|row| row.seen.as_mut()) {
                (seen.base_remembered, seen.same_bytes) = (recalled.is_some(), same_bytes);
            }
            return Ok(judged);
        }
    }
    if builds.is_wanted.zip(base.as_ref()).is_some_and(|(is_wanted, base)| !is_wanted(view, [base, &load])) {
        return Ok(Judged::default());
    }

    if let Some((leads, needs)) = builds.leads.and_then(|leads| Some((leads, leads.needs(it, tab)?))) {
        let first = match base {
            Some(base) => base,
            None => it.first_load(old, tab).await?,
        };
        let baseline = Baseline::new(first.clone(), None, known(&load).await?.as_deref());
        let mut judged = rows::judge(it, sides, &baseline, load.clone(), needs).await?;
        if leads.follow(it, &mut judged.rows) {
            remembered::note(it, builds, &first, None, false);
            remembered::note(it, builds, &load, None, load.digest() == judged.repeated);
            return Ok(judged);
        }
        base = Some(first);
    }

    let second = async |side| it.second_load(side, Random::default(), TabUse::New).await;
    // A candidate that is known to differ need not wait for the base to be loaded again.
    let differs =
        !load.in_used_tab && load.digest().zip(of_base).is_some_and(|(own, of_base)| own != of_base);
    let again = async {
        match differs {
            true => second(cand).await.map(|again| IfDiffers::Use(again.into())),
            false => Ok(IfDiffers::LoadAgain(TabUse::New)),
        }
    };
    let (load, base, control, again) =
        tokio::try_join!(in_new_tab(it, cand, Some(load)), in_new_tab(it, old, base), second(old), again)?;
    if base.digest() == control.digest() {
        remembered::note(it, builds, &base, None, true);
    }
    let baseline = Baseline::new(base, Some(control), known(&load).await?.as_deref());
    let mut judged = rows::judge(it, sides, &baseline, load.clone(), again).await?;
    varying::excuse(it, old, &baseline, &mut judged.rows).await?;
    if load.digest() == judged.repeated {
        remembered::note(it, builds, &load, None, true);
    }
    Ok(judged)
}

/// A page that the base lacks must load, repeat itself, and have no problem that the base's nearest pages have not.
async fn alone(it: Subject<'_>, builds: Builds<'_>) -> Result<Judged> {
    let (view, Sides { base, cand }) = (it.view, builds.sides);
    let (load, again) = tokio::try_join!(
        it.first_load(cand, TabUse::New),
        it.second_load(cand, Random::default(), TabUse::New)
    )?;
    let known = committed::known_problems(it, builds.committed.unwrap_or(base), builds.pages, &load).await?;
    if load.digest() == again.digest() {
        remembered::note(it, builds, &load, None, true);
    }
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
