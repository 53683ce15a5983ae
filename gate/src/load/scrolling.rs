//! Changes in how a page scrolls, which a screenshot of its viewport cannot show.

use ground_gate_reports::ScrollChange;
use serde::Deserialize;

/// A page that scrolls no further than this only has a margin too many.
const SLACK: u32 = 32;

/// How far a visitor can scroll, in CSS pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Scrolling {
    pub sideways: u32,
    /// In the document, or in its main inner scroller.
    pub down: u32,
}

impl Scrolling {
    /// Less what cannot matter, so that pages that only differ in length are equal.
    pub fn coarse(self) -> Self {
        Self { down: self.down.min(4 * SLACK + 1), ..self }
    }

    pub fn changes(self, candidate: Self) -> Vec<ScrollChange> {
        let (base, now) = (self.sideways, candidate.sideways);
        let stopped = self.down > SLACK && candidate.down <= SLACK && 4 * candidate.down < self.down;
        let sideways = (now > base + 1).then_some(ScrollChange::Sideways { base, candidate: now });
        sideways.into_iter().chain(stopped.then_some(ScrollChange::Stopped)).collect()
    }
}
