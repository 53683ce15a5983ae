//! The suites, and the stage that they load pages on.

pub mod checks;
pub mod exact;
pub mod perf;
mod released;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::bail;
use ground_gate_scenes::View;

use crate::browser::{Fault, Fleet, Manner, Purpose, Served, Tab};
use crate::events::{Event, Listener};
use crate::judge::Coverage;
pub use released::Visit;

pub struct Stage<'a> {
    pub fleet: Fleet,
    /// Real time for a load, a frame or a capture.
    pub patience: Duration,
    pub events: Listener<'a>,
    /// URLs outside the builds that any page asked for.
    pub blocked: RefCell<BTreeSet<String>>,
}

impl Stage<'_> {
    /// Opens the view and does `work` with it, a second time if the browser dies. An error means that the gate
    /// itself cannot go on.
    pub(crate) async fn look<T>(
        &self,
        served: &Served,
        view: &View,
        purpose: &Purpose,
        work: impl AsyncFn(&mut Tab) -> Result<T, Fault>,
    ) -> anyhow::Result<(Result<T, Fault>, Coverage)> {
        self.look_as(served, view, (purpose, Manner::default()), work).await
    }

    pub(crate) async fn look_as<T>(
        &self,
        served: &Served,
        view: &View,
        (purpose, mut manner): (&Purpose, Manner),
        work: impl AsyncFn(&mut Tab) -> Result<T, Fault>,
    ) -> anyhow::Result<(Result<T, Fault>, Coverage)> {
        let mut retried = false;
        let mut stuck = None;
        loop {
            let chrome = self.fleet.browser_for(view.viewport.scale, manner).await?;
            let (outcome, coverage) =
                match Tab::open_as(&chrome, served, view, (purpose.clone(), manner), self.patience).await {
                    Ok(mut tab) => {
                        tab.room = Some(self.fleet.room.clone());
                        let seen = (work(&mut tab).await, tab.coverage());
                        if manner.in_spare && seen.0.is_ok() {
                            tab.keep_as_spare(&chrome).await;
                        }
                        seen
                    }
                    Err(Fault::Refused { method, message }) if method.starts_with("Emulation.") => {
                        bail!(
                            "case `{}`: the browser cannot emulate it ({message}): see its `emulate`",
                            view.case.name
                        )
                    }
                    Err(fault) => (Err(fault), Coverage::default()),
                };
            self.blocked.borrow_mut().extend(coverage.blocked.iter().cloned());
            let (outcome, coverage) = match (stuck.take(), outcome) {
                // This load was only to find where the first was stuck.
                (Some(first), outcome) if outcome.is_ok() || coverage.stuck_in.is_none() => first,
                (Some(_), outcome) => (outcome, coverage),
                (None, Err(Fault::Died(how))) if !retried => {
                    (self.events)(Event::Note(&format!("{}: {how}; trying it again", view.name)));
                    self.fleet.retire_if_deaf(&chrome).await;
                    retried = true;
                    continue;
                }
                (None, _) if coverage.needs_svg => {
                    manner.runs_svg = true;
                    continue;
                }
                (None, outcome) if coverage.stuck_at.is_some() => {
                    manner.stuck_at = coverage.stuck_at;
                    stuck = Some((outcome, coverage));
                    continue;
                }
                (None, outcome) => (outcome, coverage),
            };
            let stopped = outcome.as_ref().err().cloned();
            return Ok((outcome, Coverage { stopped, retried, ..coverage }));
        }
    }

    /// How many views to have open at once, outside the perf suite.
    pub fn jobs(&self) -> usize {
        self.fleet.jobs
    }
}
