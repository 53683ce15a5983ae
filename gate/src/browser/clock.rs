//! Steps one clock across a page and its other scopes.

use super::probe::probe;
use super::protocol::Idle;
use super::scopes::{in_others, unless_navigated};
use super::tab::Tab;
use super::watch::Watch;
use super::{animations, buffers, idle, screenshot};
use crate::load::{Fault, Keep, Role, Task};

const FRAME_MS: f64 = 1000.0 / 60.0;
/// Steps one frame, or up to `most` if they have nothing to do, and says how many went by.
pub(super) async fn advance(tab: &Tab<'_>, most: u32, frame_ms: Option<f64>) -> Result<u32, Fault> {
    let (starts, due_ms) = (tab.watch.borrow().starts, tab.watch.borrow().others_due_ms);
    let until_due = due_ms.map_or(most, |ms| (ms / frame_ms.unwrap_or(FRAME_MS)) as u32);
    let reads_pictures = matches!(tab.spec.task, Task::Capture(_));
    let resting = tab.watch.borrow().resting;
    let traced = reads_pictures && tab.view.case.every_frame && !resting;
    let most = if traced { 1 } else { most.min(until_due).max(1) };
    tab.watch.send_modify(Watch::begin_frame);
    let stepped = unless_navigated(probe(tab).advance(most, frame_ms, resting).await)?;
    let frames = stepped.as_ref().map_or(1, |stepped| stepped.frames);
    follow_page(tab, starts, frames, frame_ms, stepped.map(|stepped| stepped.idle)).await?;
    if traced {
        record_frame(tab).await?;
    }
    Ok(frames)
}

/// Steps the other scopes by the frames that the page has just had, and settles all if anything passed between them.
pub(super) async fn follow_page(
    tab: &Tab<'_>,
    starts: u64,
    frames: u32,
    frame_ms: Option<f64>,
    page: Option<Idle>,
) -> Result<(), Fault> {
    let resting = tab.watch.borrow().resting;
    let others = in_others(tab, async |probe| probe.catch_up(frames, frame_ms, resting).await).await?;
    tab.watch.send_modify(|watch| watch.end_frames(frames, frame_ms.unwrap_or(FRAME_MS)));
    // What a frame of another origin posts to its parent is not seen to leave.
    let has_frames = others.iter().any(|(scope, _)| scope.is_frame());
    let is_still = page.map(|page| idle::in_order(tab, page, others)).is_some_and(|states| {
        idle::traffic_of(&states) == tab.watch.borrow().traffic && states.iter().all(|(_, idle)| !idle.held)
    });
    if has_frames || !is_still || idle::has_stirred(tab, starts) {
        idle::until_idle(tab).await?;
    }
    animations::adopt_animations(tab).await
}

pub async fn frames(tab: &Tab<'_>, mut count: u32, frame_ms: Option<f64>) -> Result<(), Fault> {
    while count > 0 {
        count = count.saturating_sub(advance(tab, count, frame_ms).await?);
    }
    Ok(())
}

/// Keeps a checksum of what a visitor sees in this frame.
async fn record_frame(tab: &Tab<'_>) -> Result<(), Fault> {
    let (pose, page) = (buffers::read_canvases(tab, Keep::Checksums).await?, screenshot::glance(tab).await?);
    let canvases = pose.shots.iter().filter(|shot| shot.role == Role::Canvas);
    let seen = canvases.chain(&page).filter(|shot| !shot.clear);
    let mut checksums: Vec<&str> = seen.map(|shot| &*shot.facts.checksum).collect();
    checksums.sort_unstable();
    tab.note(|record| record.frames.push(blake3::hash(checksums.concat().as_bytes())));
    Ok(())
}
