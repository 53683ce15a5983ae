//! The time that the gate itself lets pass: after each of its scrolls, and to bring a page to rest. It is the same
//! whatever the page has to do, so that two builds are always looked at at one time.

use ground_gate_reports::Wait;

use super::clock;
use super::idle::settle;
use super::probe::probe;
use super::scopes::{in_all, unless_navigated};
use super::tab::Tab;
use crate::load::Fault;

/// A run of long frames, and the seconds, rounded, that have passed at its end.
pub(super) struct Stretch {
    pub seconds: u32,
    pub frames_ms: &'static [f64],
}

/// These bring a page to rest. Most frames are under half a second, which animation libraries take for a stall.
pub(super) const TO_REST: [Stretch; 3] = [
    Stretch { seconds: 1, frames_ms: &[100.0, 150.0, 250.0, 400.0] },
    Stretch { seconds: 3, frames_ms: &[450.0; 4] },
    Stretch { seconds: 5, frames_ms: &[1150.0; 2] },
];
/// These follow, for what a page puts off for longer.
pub(super) const LATER: [Stretch; 2] =
    [Stretch { seconds: 10, frames_ms: &[2500.0; 2] }, Stretch { seconds: 15, frames_ms: &[2500.0; 2] }];
pub(super) const SCROLL_FRAME_MS: f64 = 450.0;
/// After a scroll, frames of a second follow while an animation that has an end is short of it.
const MOST_FRAMES_TO_END: usize = 4;
/// And ordinary frames, while a script eases the page to its place.
const MOST_FRAMES_TO_ARRIVE: usize = 600;

pub(super) fn length_ms(stretches: &[Stretch]) -> f64 {
    stretches.iter().flat_map(|stretch| stretch.frames_ms).sum()
}

/// Whether anything moves, or a timer is due, within so many milliseconds.
pub(super) async fn is_due_within(tab: &Tab<'_>, ms: f64) -> Result<bool, Fault> {
    let states = unless_navigated(in_all(tab, async |probe| probe.idle().await).await)?.unwrap_or_default();
    Ok(states.iter().any(|idle| idle.held || idle.due_ms().is_some_and(|due| due <= ms)))
}

/// Steps frames of these lengths that are the gate's own doing, and so no part of `every_frame`.
pub(super) async fn frames_unrecorded(tab: &Tab<'_>, lengths_ms: &[Option<f64>]) -> Result<(), Fault> {
    tab.watch.send_modify(|watch| watch.resting = true);
    for alike in lengths_ms.chunk_by(|a, b| a == b) {
        clock::frames(tab, alike.len() as u32, alike[0]).await?;
    }
    tab.watch.send_modify(|watch| watch.resting = false);
    Ok(())
}

/// Waits for what a scroll has begun to load, and steps these frames.
pub(super) async fn frames_after_scroll(tab: &Tab<'_>, lengths_ms: &[Option<f64>]) -> Result<(), Fault> {
    settle(tab).await?;
    if is_due_within(tab, length_ms(&TO_REST)).await? {
        tab.watch.send_modify(|watch| watch.moved_while_scrolled = true);
    }
    frames_unrecorded(tab, lengths_ms).await
}

/// Lets the page load and fade in what a scroll has brought into view.
pub(super) async fn answer_scroll(tab: &Tab<'_>) -> Result<(), Fault> {
    frames_after_scroll(tab, &[None, Some(SCROLL_FRAME_MS), Some(SCROLL_FRAME_MS)]).await?;
    let_arrive(tab).await?;
    for _ in 0..MOST_FRAMES_TO_END {
        if !probe(tab).is_animating().await? {
            break;
        }
        frames_unrecorded(tab, &[Some(1000.0)]).await?;
    }
    Ok(())
}

async fn let_arrive(tab: &Tab<'_>) -> Result<(), Fault> {
    for _ in 0..MOST_FRAMES_TO_ARRIVE {
        if unless_navigated(probe(tab).is_easing().await)? != Some(true) {
            break;
        }
        frames_unrecorded(tab, &[None]).await?;
    }
    Ok(())
}

/// Says whether the page had anything to do in it.
pub(super) async fn pass(tab: &Tab<'_>, stretch: &Stretch) -> Result<bool, Fault> {
    let is_due = is_due_within(tab, stretch.frames_ms.iter().sum()).await?;
    let frames = Vec::from_iter(stretch.frames_ms.iter().copied().map(Some));
    frames_unrecorded(tab, &frames).await?;
    let_arrive(tab).await.map(|()| is_due)
}

pub(super) async fn note_if_restless(tab: &Tab<'_>) -> Result<(), Fault> {
    if is_due_within(tab, 0.0).await? {
        tab.watch.send_modify(|watch| watch.give_up(Wait::Rest));
    }
    Ok(())
}

pub async fn come_to_rest(tab: &Tab<'_>) -> Result<(), Fault> {
    for stretch in &TO_REST {
        pass(tab, stretch).await?;
    }
    note_if_restless(tab).await
}
