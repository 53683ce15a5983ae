//! The exact suite: loads each view in the base and the candidate, and compares what they drew.

mod committed;
mod evidence;
mod explain;
pub(crate) mod memory;
mod outside;
mod rows;
mod seeds;
mod view;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use ground_gate_reports::{Class, Limits, Problem, Sweep, ViewRow};
use ground_gate_scenes::{View, ViewName};
use ground_gate_server::Site;

use super::Stage;
use super::released::as_load;
pub use super::released::{Load, Pose, class_reasons};
use crate::browser::{Keep, Manner, Purpose, Scaling, Served, Tab};
use crate::events::Event;
use crate::judge::{self, Allowance, Coverage};
use crate::pages::Pages;
use rows::Judged;
pub(crate) use seeds::stochastic_rows;
pub(crate) use view::Builds;

/// The base of one view, and its control.
#[derive(Debug, Clone)]
pub struct Reference {
    pub base: Arc<Load>,
    baseline: Baseline,
}

/// What a candidate is compared with.
#[derive(Debug, Clone)]
struct Baseline {
    base: Arc<Coverage>,
    control: Option<Arc<Coverage>>,
    site: Site,
    manner: Manner,
}

impl Baseline {
    /// With `known`, only those of its problems excuse the candidate's.
    fn new(
        base: Coverage,
        control: Option<Coverage>,
        site: &Site,
        known: Option<&[(Problem, String)]>,
    ) -> Self {
        let excusing = |mut load: Coverage| {
            if let Some(known) = known {
                load.problems.retain(|(problem, _)| *problem == Problem::Error);
                load.problems.extend(known.iter().filter(|(problem, _)| *problem != Problem::Error).cloned());
            }
            Arc::new(load)
        };
        Self {
            base: excusing(base),
            control: control.map(excusing),
            site: site.clone(),
            manner: Manner::default(),
        }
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

/// `Rules`, with what has been added since its fields were released.
#[derive(Default)]
pub(crate) struct Terms {
    /// What the progress lines call it.
    pub stage: &'static str,
    pub allowance: Allowance,
    pub intended: Vec<ViewName>,
    /// In the whole config.
    pub stochastic_rows: usize,
}

impl Terms {
    fn intends(&self, view: &View, pose: usize) -> bool {
        self.intended.iter().any(|name| name.names_pose(view, view.case.poses()[pose]))
    }
}

impl From<&Rules> for Terms {
    fn from(Rules { class, limits, intended }: &Rules) -> Self {
        Self {
            stage: "exact",
            allowance: Allowance { class: *class, limits: *limits, ..Allowance::default() },
            intended: intended.iter().map(|name| ViewName::new(name)).collect(),
            stochastic_rows: 0,
        }
    }
}

/// The candidate of a view: a build, and any number that the probe scales in it.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub served: &'a Served,
    pub scaling: Option<&'a Scaling>,
}

impl Candidate<'_> {
    fn purpose(&self) -> Purpose {
        Purpose { pictures: true, scaling: self.scaling.cloned(), ..Purpose::default() }
    }
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub rows: Vec<ViewRow>,
    pub sweeps: Vec<Sweep>,
    /// Cases that had a timer still to fire when they were captured.
    pub unfinished: Vec<String>,
}

impl Stage<'_> {
    /// With `twice`, each pose is read again to see that it holds still.
    pub(super) async fn capture_poses(
        &self,
        from: Candidate<'_>,
        view: &View,
        (keep, twice): (Keep<'_>, bool),
        manner: Manner,
    ) -> Result<Coverage> {
        let work = async |tab: &mut Tab| tab.capture_case((keep, twice), async |_| Ok(())).await;
        Ok(self.look_as(from.served, view, (&from.purpose(), manner), work).await?.1)
    }

    pub async fn reference(&self, served: &Served, view: &View) -> Result<Reference> {
        let baseline = self.baseline(served, view, Manner::default()).await?;
        Ok(Reference { base: Arc::new(as_load(&baseline.base)), baseline })
    }

    async fn baseline(&self, served: &Served, view: &View, manner: Manner) -> Result<Baseline> {
        self.warm_up(served, view).await?;
        let base = Candidate { served, scaling: None };
        let (base, control) = tokio::try_join!(
            self.capture_poses(base, view, (Keep::Everything, true), manner),
            self.capture_poses(base, view, (Keep::Checksums, false), manner)
        )?;
        Ok(Baseline { manner, ..Baseline::new(base, Some(control), &served.site, None) })
    }

    /// On some GPUs a scene's first load differs from every later one.
    async fn warm_up(&self, served: &Served, view: &View) -> Result<()> {
        if !self.fleet.graphics.is_software() {
            let _ =
                self.look(served, view, &Purpose::default(), async |tab| tab.finish_steps().await).await?;
        }
        Ok(())
    }

    async fn candidate(&self, cand: Candidate<'_>, view: &View, manner: Manner) -> Result<Coverage> {
        self.warm_up(cand.served, view).await?;
        self.capture_poses(cand, view, (Keep::Everything, true), manner).await
    }

    /// Loads the candidate once, and judges it against a reference taken earlier.
    pub async fn compare(
        &self,
        reference: &Reference,
        cand: Candidate<'_>,
        view: &View,
        rules: &Rules,
    ) -> Result<Vec<ViewRow>> {
        self.compare_under(reference, cand, view, &rules.into()).await
    }

    pub(crate) async fn compare_under(
        &self,
        reference: &Reference,
        cand: Candidate<'_>,
        view: &View,
        terms: &Terms,
    ) -> Result<Vec<ViewRow>> {
        if view.case.stochastic {
            let base = Served::of(reference.baseline.site.clone()).await?;
            return Ok(self.over_seeds((&base, None), cand, view, terms).await?.rows);
        }
        let load = self.candidate(cand, view, reference.baseline.manner).await?;
        Ok(self.judge(&reference.baseline, (cand, load, false), view, terms).await?.rows)
    }

    /// Runs the suite, writing the pictures of what differs under `report_dir`.
    pub async fn exact(
        &self,
        views: &[View],
        builds: [&Served; 2],
        rules: &Rules,
        report_dir: PathBuf,
    ) -> Result<Outcome> {
        let [base, cand] = builds;
        let builds = Builds { base, cand, committed: None, pages: &Pages::default(), memories: None };
        self.exact_under(views, builds, &rules.into(), report_dir).await
    }

    pub(crate) async fn exact_under(
        &self,
        views: &[View],
        builds: Builds<'_>,
        terms: &Terms,
        report_dir: PathBuf,
    ) -> Result<Outcome> {
        (self.events)(Event::Began {
            stage: terms.stage,
            items: views.iter().map(|view| view.case.poses().len()).sum(),
        });
        let one = async |view: &View| {
            let _occupant = self.fleet.room.enter(&view.name);
            let mut judged = self.judge_view(builds, view, terms).await?;
            self.explain(builds, view, &mut judged).await?;
            let Judged { mut rows, poses, unfinished, means, .. } = judged;
            let dir = report_dir.clone();
            let illustrate = move || {
                let cells = evidence::illustrate(&mut rows, &poses, &dir)?;
                evidence::show_means(&mut rows, &means, &dir).map(|()| (rows, cells))
            };
            let (mut rows, cells) = tokio::task::spawn_blocking(illustrate).await??;
            for row in &mut rows {
                // The perceptual error has only now been measured.
                judge::view::settle(row, terms.allowance);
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
        builds.base.spares.close();
        builds.cand.spares.close();
        Ok(outcome)
    }
}
