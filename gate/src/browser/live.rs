//! Takes a page through its case in real time, and gathers what the probe saw of each part.

use std::time::{Duration, Instant};

use super::idle::settle;
use super::probe::probe;
use super::steps::Steps;
use super::tab::Tab;
use super::{navigate, rest, steps};
use crate::load::{Awaited, Fault, Milestone, Pose, Visit, is_answered};

/// A part is over when no request has begun for this long.
const QUIET: Duration = Duration::from_millis(120);
/// A page that polls is not waited for longer.
const MOST_TO_QUIET: Duration = Duration::from_secs(3);
const MOST_TO_DRAW: Duration = Duration::from_secs(10);
/// A page's main content is looked for in so many frames of this length: 10 virtual seconds.
const LATE_FRAMES: u32 = 40;
const LATE_FRAME: Duration = Duration::from_millis(250);

pub async fn visit(tab: &Tab<'_>, awaited: Awaited) -> Result<Visit, Fault> {
    Steps::begin_with_canvas(tab).await?;
    let began = Instant::now();
    let has_drawn =
        || tab.watch.borrow().milestones.iter().any(|it| matches!(it, Milestone::FirstFrame { .. }));
    while awaited.gpu_frame && !has_drawn() && began.elapsed() < MOST_TO_DRAW {
        settle(tab).await?;
    }
    tokio::time::sleep(awaited.delay).await;
    let mut visit = Visit { load: milestones(tab).await?, steps: Vec::new() };
    for (number, step) in (1..).zip(&tab.view.case.steps) {
        steps::take_step(tab, number, step).await?;
        let milestones = milestones(tab).await?;
        match visit.steps.last_mut() {
            _ if is_answered(step) => visit.steps.push((number, milestones)),
            // What a step waits for belongs to what came before it.
            Some((_, earlier)) => earlier.extend(milestones),
            None => visit.load.extend(milestones),
        }
    }
    // It read no picture, but it came to the end.
    tab.note(|record| record.poses.push(Pose::default()));
    Ok(visit)
}

/// On the virtual clock, where requests take no time: how long after its load the page has its last largest paint.
pub async fn delay_of_largest_paint(tab: &Tab<'_>) -> Result<Duration, Fault> {
    let count = async || {
        // A paint is reported once its frame has been shown.
        tab.guarded(tab.page.screenshot(None)).await?;
        settle(tab).await?;
        probe(tab).count_largest_paints().await
    };
    navigate::load(tab).await?;
    let (mut paints, mut delay) = (count().await?, Duration::ZERO);
    let frame_ms = LATE_FRAME.as_millis() as f64;
    for frame in 1..=LATE_FRAMES {
        let is_due = rest::is_due_within(tab, frame_ms).await?;
        rest::frames_unrecorded(tab, &[Some(frame_ms)]).await?;
        if is_due
            && let now = count().await?
            && std::mem::replace(&mut paints, now) != now
        {
            delay = frame * LATE_FRAME;
        }
    }
    Ok(delay)
}

/// Waits until the page is quiet, and takes what was seen up to then.
async fn milestones(tab: &Tab<'_>) -> Result<Vec<Milestone>, Fault> {
    let began = Instant::now();
    loop {
        let starts = tab.watch.borrow().starts;
        tokio::time::sleep(QUIET).await;
        settle(tab).await?;
        if tab.watch.borrow().starts == starts || began.elapsed() > MOST_TO_QUIET {
            break;
        }
    }
    let mut milestones = Vec::new();
    tab.watch.send_modify(|watch| milestones = std::mem::take(&mut watch.milestones));
    Ok(milestones)
}
