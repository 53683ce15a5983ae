//! The three suites, and the stage that they load pages on.

pub mod checks;
pub mod exact;
pub mod perf;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::bail;
use ground_gate_reports::Verdict;
use ground_gate_scenes::View;

use crate::browser::{Fault, Fleet, Purpose, Served, Signs, Tab};
use crate::events::{Event, Listener};

pub struct Stage<'a> {
    pub fleet: Fleet,
    /// Real time for a load, a frame or a capture.
    pub patience: Duration,
    pub events: Listener<'a>,
    /// URLs outside the builds that any page asked for.
    pub blocked: RefCell<BTreeSet<String>>,
}

/// What came of one load.
#[derive(Debug, Clone)]
pub struct Visit<T> {
    pub outcome: Result<T, Fault>,
    pub signs: Signs,
    /// The browser died under the first try.
    pub retried: bool,
}

impl Stage<'_> {
    /// Opens the view and does `work` with it, a second time if the browser dies. An error means that the gate
    /// itself cannot go on.
    pub async fn visit<T>(
        &self,
        served: &Served,
        view: &View,
        purpose: &Purpose,
        work: impl AsyncFn(&mut Tab) -> Result<T, Fault>,
    ) -> anyhow::Result<Visit<T>> {
        let mut retried = false;
        loop {
            let chrome = self.fleet.browser(view.viewport.scale).await?;
            let (outcome, signs) =
                match Tab::open(&chrome, served, view, purpose.clone(), self.patience).await {
                    Ok(mut tab) => (work(&mut tab).await, tab.signs()),
                    Err(Fault::Refused { method, message }) if method.starts_with("Emulation.") => {
                        bail!(
                            "case `{}`: the browser cannot emulate it ({message}): see its `emulate`",
                            view.case.name
                        )
                    }
                    Err(fault) => (Err(fault), Signs::default()),
                };
            self.blocked.borrow_mut().extend(signs.blocked.iter().cloned());
            match &outcome {
                Err(Fault::Died(how)) if !retried => {
                    (self.events)(Event::Note(&format!("{}: {how}; trying it again", view.name)));
                    self.fleet.retire_if_deaf(&chrome).await;
                    retried = true;
                }
                _ => return Ok(Visit { outcome, signs, retried }),
            }
        }
    }

    /// How many views to have open at once, outside the perf suite.
    pub fn jobs(&self) -> usize {
        (std::thread::available_parallelism().map_or(1, usize::from) / 2).clamp(2, 4)
    }
}

impl<T> Visit<T> {
    /// Why the candidate fails, or cannot be judged, whatever it drew.
    pub fn troubles(&self) -> Vec<(Verdict, String)> {
        let errors =
            self.signs.errors.iter().map(|error| (Verdict::Fail, format!("In the candidate, {error}")));
        let fault = self.outcome.as_ref().err().map(|fault| match fault {
            Fault::Page(why) | Fault::Threw(why) => (Verdict::Fail, format!("In the candidate, {why}")),
            Fault::Died(how) => (Verdict::Incomplete, format!("The candidate was not seen: twice, {how}")),
            other => (Verdict::Incomplete, format!("The candidate was not seen: {other}")),
        });
        errors.chain(fault).collect()
    }
}
