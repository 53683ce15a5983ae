//! The kinds of load that the exact suite takes of one view.

use std::sync::Arc;

use anyhow::Result;
use ground_gate_reports::{Problem, ViewRow};
use ground_gate_scenes::View;

use super::leads::Leads;
use crate::judge;
use crate::judge::Policy;
use crate::load::{Capture, Extra, Keep, LoadRecord, LoadSpec, Loader, Random, Reads, Side, TabUse, Task};
use crate::pages::Pages;
use crate::suites::memory::Memory;

/// One view, and all that its loads and rows need.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub loader: &'a Loader<'a>,
    pub policy: &'a Policy,
    pub view: &'a View,
}

#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub base: &'a Side,
    pub cand: &'a Side,
}

/// The builds of a run.
#[derive(Clone, Copy)]
pub struct Builds<'a> {
    pub sides: Sides<'a>,
    /// The base with its own content, where the one that is compared has the candidate's.
    pub committed: Option<&'a Side>,
    pub pages: &'a Pages,
    pub memory: Option<&'a Memory<'a>>,
    /// What the pages that have differed so far showed.
    pub leads: Option<&'a Leads<'a>>,
    /// The candidate's controls are needed, so it is loaded whatever is remembered.
    pub needs_survey: bool,
    /// For a view whose first loads of the base and the candidate differ: whether to go on, and give it a row.
    pub is_wanted: Option<IsWanted<'a>>,
}

type IsWanted<'a> = &'a dyn Fn(&View, [&LoadRecord; 2]) -> bool;

impl<'a> Builds<'a> {
    pub fn plain(sides: Sides<'a>, pages: &'a Pages) -> Self {
        Self {
            sides,
            committed: None,
            pages,
            memory: None,
            leads: None,
            needs_survey: false,
            is_wanted: None,
        }
    }
}

/// What a candidate is compared with.
#[derive(Debug, Clone)]
pub struct Baseline {
    pub(super) base: Arc<LoadRecord>,
    pub(super) control: Option<Arc<LoadRecord>>,
    pub(super) random: Random,
}

impl Baseline {
    /// With `known`, only those of its problems excuse the candidate's.
    pub(super) fn new(
        base: LoadRecord,
        control: Option<LoadRecord>,
        known: Option<&[(Problem, String)]>,
    ) -> Self {
        let excusing = |mut load: LoadRecord| {
            if let Some(known) = known {
                load.problems.retain(|(problem, _)| *problem == Problem::Error);
                load.problems.extend(known.iter().filter(|(problem, _)| *problem != Problem::Error).cloned());
            }
            Arc::new(load)
        };
        Self { base: excusing(base), control: control.map(excusing), random: Random::default() }
    }
}

pub(super) fn capture(keep: Keep<'static>, reads: Reads, extra: Option<Extra>) -> LoadSpec<'static> {
    Task::Capture(Capture { keep, reads, extra }).into()
}

impl Subject<'_> {
    pub(super) async fn load(self, side: &Side, spec: LoadSpec<'_>) -> Result<LoadRecord> {
        self.loader.load(side, self.view, spec).await
    }

    /// On some GPUs a scene's first load differs from every later one.
    pub(super) async fn warm_up(self, side: &Side) -> Result<()> {
        if !self.loader.backend.is_software() {
            self.load(side, Task::WarmUp.into()).await?;
        }
        Ok(())
    }

    pub(super) async fn first_load(self, side: &Side, tab: TabUse) -> Result<LoadRecord> {
        self.warm_up(side).await?;
        self.load(side, LoadSpec { tab, ..capture(Keep::Everything, Reads::Once, None) }).await
    }

    /// Shows whether a build repeats itself and holds still. For the base, this is the control.
    pub(super) async fn second_load(self, side: &Side, random: Random, tab: TabUse) -> Result<LoadRecord> {
        self.load(side, LoadSpec { random, tab, ..capture(Keep::Checksums, Reads::Twice, None) }).await
    }

    /// For a side that gets no second load.
    pub(super) async fn only_load(self, side: &Side, random: Random) -> Result<LoadRecord> {
        self.warm_up(side).await?;
        self.load(side, LoadSpec { random, ..capture(Keep::Everything, Reads::Twice, None) }).await
    }

    pub async fn baseline(self, base: &Side, random: Random) -> Result<Baseline> {
        self.warm_up(base).await?;
        let load = |keep, reads| self.load(base, LoadSpec { random, ..capture(keep, reads, None) });
        let (first, control) =
            tokio::try_join!(load(Keep::Everything, Reads::Twice), load(Keep::Checksums, Reads::Once))?;
        Ok(Baseline { random, ..Baseline::new(first, Some(control), None) })
    }

    /// Gives the row of a pose its verdict.
    pub(super) fn settle(self, row: &mut ViewRow, pose: usize) {
        row.intended = self.policy.intends(self.view, pose);
        judge::view::settle(row, self.policy.allowance());
    }
}
