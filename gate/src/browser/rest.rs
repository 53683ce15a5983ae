//! The time that the gate itself lets pass: after each of its scrolls, and to bring a page to rest. It is the same
//! whatever the page has to do, so that two builds are always looked at at one time.

use ground_gate_reports::Wait;

use super::clock::unless_navigated;
use super::{Fault, Tab};

/// A run of long frames, and the seconds, rounded, that have passed at its end.
pub(super) struct Stretch {
    pub seconds: u32,
    frames_ms: &'static [f64],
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

impl Tab<'_> {
    async fn set_resting(&self, resting: bool) -> Result<(), Fault> {
        self.watch.send_modify(|watch| watch.resting = resting);
        unless_navigated(self.in_all(async |probe| probe.set_resting(resting).await).await).map(drop)
    }

    /// Whether anything moves, or a timer is due, within so many milliseconds.
    pub(super) async fn is_due_within(&self, ms: f64) -> Result<bool, Fault> {
        let states =
            unless_navigated(self.in_all(async |probe| probe.idle().await).await)?.unwrap_or_default();
        Ok(states.iter().any(|idle| idle.held || idle.due_ms().is_some_and(|due| due <= ms)))
    }

    /// Steps frames of these lengths that are the gate's own doing, and so no part of `every_frame`.
    pub(super) async fn frames_unrecorded(&self, lengths_ms: &[Option<f64>]) -> Result<(), Fault> {
        self.set_resting(true).await?;
        for &frame_ms in lengths_ms {
            self.frames(1, frame_ms).await?;
        }
        self.set_resting(false).await
    }

    /// Waits for what a scroll has begun to load, and steps these frames.
    pub(super) async fn frames_after_scroll(&self, lengths_ms: &[Option<f64>]) -> Result<(), Fault> {
        self.settle().await?;
        if self.is_due_within(length_ms(&TO_REST)).await? {
            self.watch.send_modify(|watch| watch.moved_while_scrolled = true);
        }
        self.frames_unrecorded(lengths_ms).await
    }

    /// Lets the page load and fade in what a scroll has brought into view.
    pub(super) async fn answer_scroll(&self) -> Result<(), Fault> {
        self.frames_after_scroll(&[None, Some(SCROLL_FRAME_MS), Some(SCROLL_FRAME_MS)]).await?;
        self.let_arrive().await?;
        for _ in 0..MOST_FRAMES_TO_END {
            if !self.probe().is_animating().await? {
                break;
            }
            self.frames_unrecorded(&[Some(1000.0)]).await?;
        }
        Ok(())
    }

    async fn let_arrive(&self) -> Result<(), Fault> {
        for _ in 0..MOST_FRAMES_TO_ARRIVE {
            if unless_navigated(self.probe().is_easing().await)? != Some(true) {
                break;
            }
            self.frames_unrecorded(&[None]).await?;
        }
        Ok(())
    }

    /// Says whether the page had anything to do in it.
    pub(super) async fn pass(&self, stretch: &Stretch) -> Result<bool, Fault> {
        let is_due = self.is_due_within(stretch.frames_ms.iter().sum()).await?;
        let frames = Vec::from_iter(stretch.frames_ms.iter().copied().map(Some));
        self.frames_unrecorded(&frames).await?;
        self.let_arrive().await.map(|()| is_due)
    }

    pub(super) async fn note_if_restless(&self) -> Result<(), Fault> {
        if self.is_due_within(0.0).await? {
            self.watch.send_modify(|watch| watch.give_up(Wait::Rest));
        }
        Ok(())
    }

    pub(crate) async fn come_to_rest(&self) -> Result<(), Fault> {
        for stretch in &TO_REST {
            self.pass(stretch).await?;
        }
        self.note_if_restless().await
    }
}
