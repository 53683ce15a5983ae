//! What new content did to a page. It is in both of the builds that are compared, so they share what it breaks, and only
//! the base as it was committed can tell.

use anyhow::Result;
use ground_gate_reports::{Problem, Reason, Verdict};
use ground_gate_scenes::View;

use super::loads::{Builds, Subject, capture};
use super::rows::Judged;
use crate::judge;
use crate::load::{Keep, LoadRecord, Reads, Scrolling, Side};
use crate::pages::Pages;

/// Loads the committed base's version of the view, or else its nearest pages, until one is `enough`.
async fn ask_committed(
    it: Subject<'_>,
    committed: &Side,
    pages: &Pages,
    mut enough: impl FnMut(LoadRecord) -> bool,
) -> Result<()> {
    let view = it.view;
    let paths = match view.case.page() {
        Some(url) => {
            Vec::from_iter(pages.forerunners(url).into_iter().map(|own| view.path.replacen(url, own, 1)))
        }
        None => vec![view.path.clone()],
    };
    for path in paths {
        let there = View { path, ..view.clone() };
        if enough(it.loader.load(committed, &there, capture(Keep::Checksums, Reads::Once, None)).await?) {
            break;
        }
    }
    Ok(())
}

/// The problems that the committed base has where `load` is.
pub(super) async fn known_problems(
    it: Subject<'_>,
    committed: &Side,
    pages: &Pages,
    load: &LoadRecord,
) -> Result<Vec<(Problem, String)>> {
    let mut known = LoadRecord::default();
    if judge::has_new_problems(load, &known) {
        let explains = |seen: LoadRecord| {
            known.problems.extend(seen.problems);
            !judge::has_new_problems(load, &known)
        };
        ask_committed(it, committed, pages, explains).await?;
    }
    Ok(known.problems)
}

/// The same, if the builds that are compared share the candidate's content.
pub(super) async fn known_if_shared(
    it: Subject<'_>,
    builds: Builds<'_>,
    load: &LoadRecord,
) -> Result<Option<Vec<(Problem, String)>>> {
    let Some(committed) = builds.committed else { return Ok(None) };
    known_problems(it, committed, builds.pages, load).await.map(Some)
}

/// Marks the view's last row if the page has become wider than its screen, or blank.
pub(super) async fn hold_to_committed(
    it: Subject<'_>,
    committed: &Side,
    pages: &Pages,
    judged: &mut Judged,
) -> Result<()> {
    let Some(row) = judged.rows.last_mut().filter(|row| row.verdict_apart_from_class.is_some()) else {
        return Ok(());
    };
    let scrolling = |sideways| Scrolling { sideways, down: 0 };
    let is_judged = it.view.case.element.is_none() && row.scrolling.is_empty();
    let (now, mut widest) = (scrolling(if is_judged { judged.sideways } else { 0 }), 0);
    let mut blanked = !it.view.case.allow_blank
        && row.because.is_empty()
        && row.seen.as_ref().is_some_and(|seen| seen.blank);
    if now.sideways == 0 && !blanked {
        return Ok(());
    }
    let explains = |seen: LoadRecord| {
        (widest, blanked) = (widest.max(seen.sideways()), blanked && !seen.is_blank());
        widest >= now.sideways && !blanked
    };
    ask_committed(it, committed, pages, explains).await?;
    row.scrolling.extend(scrolling(widest).changes(now));
    if blanked {
        row.because.push(Reason::BlankView);
        row.verdict_apart_from_class = Some(Verdict::Incomplete);
    }
    Ok(())
}
