//! The exact suite: loads each view in the base and the candidate, and compares what they drew.

mod close_ups;
mod committed;
mod explain;
mod follow;
mod illustrate;
mod leads;
mod loads;
mod remembered;
mod rows;
mod seeds;
mod varying;
mod view;
mod without_canvases;

use std::path::Path;

use anyhow::Result;
pub use follow::{Follow, Followed};
use futures::{StreamExt, TryStreamExt, stream};
use ground_gate_reports::{Build, Sweep, Verdict, ViewRow};
use ground_gate_scenes::View;
pub use leads::Leads;
pub use loads::{Baseline, Builds, Sides, Subject};
use rows::{IfDiffers, Judged};
use tokio::sync::Semaphore;

use crate::events::Event;
use crate::judge;
use crate::judge::Policy;
use crate::load::{Loader, Refused};
use crate::pages::Pages;

/// Rows are taken in order. For each job, so many views may end while an earlier one is still open.
const AHEAD: usize = 16;

#[derive(Debug, Default)]
pub struct Outcome {
    pub rows: Vec<ViewRow>,
    pub sweeps: Vec<Sweep>,
    /// Cases that had a timer still to fire when they were captured.
    pub unfinished: Vec<String>,
    /// The requests that only one build made in a view, and that nothing answered.
    pub refused: Vec<(String, Build, Refused)>,
}

/// Loads the candidate once, and judges it against a baseline that was taken earlier.
pub async fn compare(it: Subject<'_>, baseline: &Baseline, sides: Sides<'_>) -> Result<Vec<ViewRow>> {
    if it.view.case.stochastic {
        return Ok(seeds::over_seeds(it, Builds::plain(sides, &Pages::default())).await?.rows);
    }
    let load = it.only_load(sides.cand, baseline.random).await?;
    Ok(rows::judge(it, sides, baseline, load, IfDiffers::Trust).await?.rows)
}

/// Runs the suite, writing the pictures of what differs under `report_dir`.
pub async fn run(
    loader: &Loader<'_>,
    policy: &Policy,
    views: &[View],
    builds: Builds<'_>,
    report_dir: &Path,
) -> Result<Outcome> {
    let open = Semaphore::new(loader.jobs);
    let one = async |view: &View| {
        let _open = open.acquire().await?;
        let _occupant = loader.budget.enter(&view.name);
        let it = Subject { loader, policy, view };
        let mut judged = view::judge_view(it, builds).await?;
        let follows =
            |judged: &mut Judged| builds.leads.is_some_and(|leads| leads.follow(it, &mut judged.rows));
        if !follows(&mut judged) {
            explain::explain(it, builds.sides, &mut judged).await?;
            // Another view may have become the lead meanwhile.
            if let Some(leads) = builds.leads.filter(|_| !follows(&mut judged)) {
                leads.offer(it, &judged.rows);
            }
        }
        let is_edited =
            !view.is_added() && view.case.page().is_some_and(|url| builds.pages.take_if_edited(url));
        let is_same = judged.rows.iter().all(|row| row.verdict == Verdict::Pass && !row.differs());
        if let Some(committed) = builds.committed.filter(|_| is_edited && is_same) {
            explain::show_content(it, [committed, builds.sides.base], &mut judged).await?;
        }
        let (dir, unfinished, refused) =
            (report_dir.to_owned(), judged.unfinished, std::mem::take(&mut judged.refused));
        let draw = move || {
            let cells = illustrate::illustrate(&mut judged, &dir)?;
            illustrate::show_means(&mut judged.rows, &judged.means, &dir).map(|()| (judged.rows, cells))
        };
        let (mut rows, cells) = tokio::task::spawn_blocking(draw).await??;
        for row in &mut rows {
            row.buffers.shrink_to_fit();
            // The perceptual error has only now been measured.
            judge::view::settle(row, policy.allowance());
            (loader.events)(Event::Done { item: &row.name, verdict: Some(row.verdict) });
        }
        anyhow::Ok((rows, cells, unfinished, refused))
    };

    let mut outcome = Outcome::default();
    let mut sweep = illustrate::SweepSheet::default();
    let mut done = stream::iter(views).map(one).buffered(AHEAD * loader.jobs);
    let mut upcoming = views.iter().peekable();
    while let (Some((rows, cells, unfinished, refused)), Some(view)) =
        (done.try_next().await?, upcoming.next())
    {
        sweep.add(&rows, cells);
        if upcoming.peek().is_none_or(|next| next.case.name != view.case.name) {
            outcome.sweeps.extend(std::mem::take(&mut sweep).write(view, report_dir)?);
        }
        if unfinished && !outcome.unfinished.contains(&view.case.name) {
            outcome.unfinished.push(view.case.name.clone());
        }
        outcome.refused.extend(refused.into_iter().map(|(build, it)| (view.name.clone(), build, it)));
        outcome.rows.extend(rows);
    }
    Ok(outcome)
}
