//! Loads a view, and again where the first try says nothing about the page.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use async_trait::async_trait;
use ground_gate_scenes::View;

use super::fault::Fault;
use super::lack::Lack;
use super::memory_budget::MemoryBudget;
use super::record::LoadRecord;
use super::side::Side;
use super::spec::{LoadSpec, Svg};
use super::survey::Survey;
use crate::events::{Event, Listener};

/// What takes one try at a load: real browsers, or a fake in tests.
#[async_trait(?Send)]
pub trait Backend {
    /// An error means that the gate itself cannot go on. What the page did wrong is in the record.
    async fn attempt(
        &self,
        side: &Side,
        view: &View,
        spec: LoadSpec<'_>,
        budget: &MemoryBudget,
    ) -> Result<LoadRecord>;
    /// What keeps its browser from taking the view at all.
    fn lack(&self, _view: &View) -> Option<Lack> {
        None
    }
    fn is_software(&self) -> bool;
    /// The share of the processors' time that goes to other programs.
    async fn busy_share(&self) -> f64;
}

pub struct Loader<'a, B: ?Sized = dyn Backend> {
    pub events: Listener<'a>,
    /// How many views to have open at once, outside the perf suite.
    pub jobs: usize,
    pub budget: MemoryBudget,
    /// URLs outside the builds that any page asked for.
    pub blocked: RefCell<BTreeSet<String>>,
    /// By the name of a view, what its first load on a side with a lookout found.
    pub surveys: RefCell<BTreeMap<String, Survey>>,
    pub backend: B,
}

impl<'a, B> Loader<'a, B> {
    pub fn new(backend: B, jobs: usize, megabytes: u64, events: Listener<'a>) -> Self {
        Self {
            events,
            jobs,
            budget: MemoryBudget::new(megabytes, jobs),
            blocked: RefCell::default(),
            surveys: RefCell::default(),
            backend,
        }
    }
}

impl<B: Backend + ?Sized> Loader<'_, B> {
    pub async fn load(&self, side: &Side, view: &View, mut spec: LoadSpec<'_>) -> Result<LoadRecord> {
        let (mut retried, mut stuck) = (false, None);
        loop {
            let mut record = self.backend.attempt(side, view, spec, &self.budget).await?;
            self.blocked.borrow_mut().extend(record.blocked.iter().cloned());
            record.refused_assets.iter().for_each(|host| (self.events)(Event::Refused(host)));
            match (stuck.take(), &record.stopped) {
                // This load was only to find where the first was stuck.
                (Some(first), stopped) => {
                    let found_it = stopped.is_some() && record.stuck_in.is_some();
                    return Ok(LoadRecord { retried, ..if found_it { record } else { first } });
                }
                (None, Some(Fault::Died(how))) if !retried => {
                    (self.events)(Event::Note(&format!("{}: {how}; trying it again", view.name)));
                    retried = true;
                }
                _ if record.needs_svg => spec.svg = Svg::Animated,
                _ if record.stuck_at.is_some() => (spec.stuck_at, stuck) = (record.stuck_at, Some(record)),
                _ => {
                    if let Some(survey) = record.survey.take().filter(|_| record.stopped.is_none()) {
                        self.surveys.borrow_mut().entry(view.name.clone()).or_insert(survey);
                    }
                    return Ok(LoadRecord { retried, ..record });
                }
            }
        }
    }
}
