//! Takes a page through its case in real time, and gathers what the probe saw of each part.

use std::time::{Duration, Instant};

use super::{Fault, Tab};
use crate::judge::Pose;
use crate::judge::perf::sights::{Sight, Visit, is_answered};

/// A part is over when no request has begun for this long.
const QUIET: Duration = Duration::from_millis(120);
/// A page that polls is not waited for longer.
const MOST_TO_QUIET: Duration = Duration::from_secs(3);
const MOST_TO_DRAW: Duration = Duration::from_secs(10);
/// A page's main content is looked for in so many frames of this length: 10 virtual seconds.
const LATE_FRAMES: u32 = 40;
const LATE_FRAME: Duration = Duration::from_millis(250);

/// What a load on the virtual clock has shown that a visit must wait for.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Awaited {
    /// A GPU draws the page.
    pub gpu_frame: bool,
    /// How long the page puts off its largest paint, once its requests have ended.
    pub delay: Duration,
}

impl Tab<'_> {
    pub(crate) async fn visit(&mut self, awaited: Awaited) -> Result<Visit, Fault> {
        self.start().await?;
        let began = Instant::now();
        let has_drawn = || self.watch.borrow().sights.iter().any(|it| matches!(it, Sight::FirstFrame { .. }));
        while awaited.gpu_frame && !has_drawn() && began.elapsed() < MOST_TO_DRAW {
            self.settle().await?;
        }
        tokio::time::sleep(awaited.delay).await;
        let mut visit = Visit { load: self.sights().await?, steps: Vec::new() };
        for (number, step) in (1..).zip(&self.view.case.steps) {
            self.take_step(number, step).await?;
            let sights = self.sights().await?;
            match visit.steps.last_mut() {
                _ if is_answered(step) => visit.steps.push((number, sights)),
                // What a step waits for belongs to what came before it.
                Some((_, earlier)) => earlier.extend(sights),
                None => visit.load.extend(sights),
            }
        }
        // It read no picture, but it came to the end.
        self.watch.send_modify(|watch| watch.coverage.poses.push(Pose::default()));
        Ok(visit)
    }

    /// On the virtual clock: loads the page, and says whether a GPU has drawn its picture before any step.
    pub(crate) async fn draws_at_start(&mut self) -> Result<bool, Fault> {
        self.start().await?;
        Ok(self.start_up().await?.drawn > 0 && self.counters().await?["drawCalls"] > 0.0)
    }

    /// On the virtual clock, where requests take no time: how long after its load the page has its last largest paint.
    pub(crate) async fn delay_of_largest_paint(&mut self) -> Result<Duration, Fault> {
        let count = async |tab: &Self| {
            // A paint is reported once its frame has been shown.
            tab.guarded(tab.page.screenshot(None)).await?;
            tab.settle().await?;
            tab.probe().count_largest_paints().await
        };
        self.load().await?;
        let (mut paints, mut delay) = (count(self).await?, Duration::ZERO);
        let frame_ms = LATE_FRAME.as_millis() as f64;
        for frame in 1..=LATE_FRAMES {
            let is_due = self.is_due_within(frame_ms).await?;
            self.frames_unrecorded(&[Some(frame_ms)]).await?;
            if is_due
                && let now = count(self).await?
                && std::mem::replace(&mut paints, now) != now
            {
                delay = frame * LATE_FRAME;
            }
        }
        Ok(delay)
    }

    /// Waits until the page is quiet, and takes what was seen up to then.
    async fn sights(&self) -> Result<Vec<Sight>, Fault> {
        let began = Instant::now();
        loop {
            let starts = self.watch.borrow().starts;
            tokio::time::sleep(QUIET).await;
            self.settle().await?;
            if self.watch.borrow().starts == starts || began.elapsed() > MOST_TO_QUIET {
                break;
            }
        }
        let mut sights = Vec::new();
        self.watch.send_modify(|watch| sights = std::mem::take(&mut watch.sights));
        Ok(sights)
    }
}
