//! The exact suite: loads each view in the base, the base again and the candidate, and compares what they drew.

mod buffers;
mod evidence;
mod verdict;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use ground_gate_reports::{Class, Limits, Sweep, ViewRow};
use ground_gate_scenes::View;

pub use buffers::class_reasons;

use super::{Stage, Visit};
use crate::browser::{Capture, Keep, Purpose, Scaling, Served, Tab};
use crate::events::Event;

/// One pose of one load.
#[derive(Debug)]
pub struct Pose {
    pub capture: Capture,
    /// A buffer that was not the same when it was read again.
    pub flickered: Option<String>,
}

pub type Load = Visit<Vec<Pose>>;

/// The base of one view, and its control.
#[derive(Debug, Clone)]
pub struct Reference {
    pub base: Arc<Load>,
    control: Arc<Load>,
}

impl Reference {
    fn differs_from(&self, load: &Load) -> bool {
        let (Ok(base), Ok(cand)) = (&self.base.outcome, &load.outcome) else { return false };
        base.iter().zip(cand).any(|(a, b)| a.capture.first_difference(&b.capture).is_some())
    }

    async fn judge(
        &self,
        load: &Arc<Load>,
        again: Option<Load>,
        view: &View,
        rules: &Rules,
    ) -> Result<Vec<ViewRow>> {
        let (Self { base, control }, cand, view, rules) =
            (self.clone(), load.clone(), view.clone(), rules.clone());
        let rows = move || {
            verdict::Arms { base: &base, control: &control, cand: &cand, again: again.as_ref() }
                .rows(&view, &rules)
        };
        Ok(tokio::task::spawn_blocking(rows).await?)
    }
}

/// What a view is held to.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub class: Class,
    pub limits: Limits,
    /// Names of cases and views.
    pub intended: Vec<String>,
}

/// The candidate of a view: a build, and any number that the probe scales in it.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub served: &'a Served,
    pub scaling: Option<&'a Scaling>,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub rows: Vec<ViewRow>,
    pub sweeps: Vec<Sweep>,
    /// Cases that had a timer still to fire when they were captured.
    pub unfinished: Vec<String>,
}

impl Stage<'_> {
    /// Loads a view and captures each pose. A load that keeps its pixels reads each pose twice.
    pub async fn load(&self, from: Candidate<'_>, view: &View, keep: Keep<'_>) -> Result<Load> {
        let purpose = Purpose { pictures: true, scaling: from.scaling.cloned(), ..Purpose::default() };
        let work = async |tab: &mut Tab| {
            let mut poses = Vec::new();
            for _ in view.case.poses() {
                tab.next_pose().await?;
                let capture = tab.capture(keep).await?;
                let again =
                    if keep == Keep::Everything { Some(tab.capture(Keep::Checksums).await?) } else { None };
                let flickered = again.and_then(|again| capture.first_difference(&again).map(str::to_owned));
                poses.push(Pose { capture, flickered });
            }
            tab.finish_steps().await.map(|()| poses)
        };
        self.visit(from.served, view, &purpose, work).await
    }

    pub async fn reference(&self, served: &Served, view: &View) -> Result<Reference> {
        self.warm_up(served, view).await?;
        let base = Candidate { served, scaling: None };
        let (base, control) = tokio::try_join!(
            self.load(base, view, Keep::Everything),
            self.load(base, view, Keep::Checksums)
        )?;
        Ok(Reference { base: Arc::new(base), control: Arc::new(control) })
    }

    /// On some GPUs a scene's first load differs from every later one.
    async fn warm_up(&self, served: &Served, view: &View) -> Result<()> {
        if !self.fleet.graphics.is_software() {
            self.visit(served, view, &Purpose::default(), async |tab| tab.finish_steps().await).await?;
        }
        Ok(())
    }

    async fn candidate(&self, cand: Candidate<'_>, view: &View) -> Result<Arc<Load>> {
        self.warm_up(cand.served, view).await?;
        Ok(Arc::new(self.load(cand, view, Keep::Everything).await?))
    }

    /// Loads the candidate once, and judges it against a reference taken earlier.
    pub async fn compare(
        &self,
        reference: &Reference,
        cand: Candidate<'_>,
        view: &View,
        rules: &Rules,
    ) -> Result<Vec<ViewRow>> {
        let load = self.candidate(cand, view).await?;
        reference.judge(&load, None, view, rules).await
    }

    /// Runs the suite, writing the pictures of what differs under `report_dir`.
    pub async fn exact(
        &self,
        views: &[View],
        builds: [&Served; 2],
        rules: &Rules,
        report_dir: PathBuf,
    ) -> Result<Outcome> {
        (self.events)(Event::Began {
            stage: "exact",
            items: views.iter().map(|view| view.case.poses().len()).sum(),
        });
        let cand = Candidate { served: builds[1], scaling: None };
        let one = async |view: &View| {
            let (reference, load) =
                tokio::try_join!(self.reference(builds[0], view), self.candidate(cand, view))?;
            // A second load tells a candidate that changed from one that became unstable.
            let differs = reference.differs_from(&load);
            let again = if differs { Some(self.load(cand, view, Keep::Checksums).await?) } else { None };
            let mut rows = reference.judge(&load, again, view, rules).await?;
            let unfinished =
                load.outcome.iter().flatten().last().is_some_and(|pose| pose.capture.timers_pending);
            let dir = report_dir.clone();
            let illustrate = move || {
                evidence::illustrate(&mut rows, &reference.base, &load, &dir).map(|cells| (rows, cells))
            };
            let (rows, cells) = tokio::task::spawn_blocking(illustrate).await??;
            for row in &rows {
                (self.events)(Event::Done { item: &row.name, verdict: Some(row.verdict) });
            }
            anyhow::Ok((rows, cells, unfinished))
        };

        let mut outcome = Outcome::default();
        let mut sweep = evidence::SweepSheet::default();
        let mut done = stream::iter(views).map(one).buffered(self.jobs());
        let mut upcoming = views.iter().peekable();
        while let (Some((rows, cells, unfinished)), Some(view)) = (done.try_next().await?, upcoming.next()) {
            sweep.add(&rows, cells);
            if upcoming.peek().is_none_or(|next| next.case.name != view.case.name) {
                outcome.sweeps.extend(std::mem::take(&mut sweep).write(view, &report_dir)?);
            }
            if unfinished && !outcome.unfinished.contains(&view.case.name) {
                outcome.unfinished.push(view.case.name.clone());
            }
            outcome.rows.extend(rows);
        }
        Ok(outcome)
    }
}
