//! Runs each scenario once, and keeps what its checks will ask about.

use std::collections::BTreeMap;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use ground_gate_scenes::{Check, Measure, PageMeasure, PlannedCheck, View};
use serde_json::{Value, json};

use crate::browser::{Fault, Keep, Purpose, Served, Tab};
use crate::events::Event;
use crate::judge::check::Unmeasured;
use crate::judge::{Buffer, Coverage, Pose};
use crate::suites::Stage;

#[derive(Debug, Default)]
pub struct Observed {
    pose: Pose,
    pub counters: BTreeMap<String, f64>,
    /// By check: what the page answered, or what it threw.
    pub answers: BTreeMap<String, Result<Value, String>>,
}

/// The poses of each view of one build, by the view's name.
#[derive(Debug, Default)]
pub struct Observations(BTreeMap<String, (Vec<Observed>, Coverage)>);

impl Observed {
    pub fn buffer(&self, name: &str) -> Result<&Buffer, Unmeasured> {
        let pixels = self.pose.get(name).and_then(|buffer| buffer.pixels.as_deref());
        pixels.ok_or_else(|| Unmeasured::Nothing(format!("the page has no buffer {name}")))
    }
}

impl Observations {
    pub(super) fn pose(&self, view: Option<&View>, pose: Option<&str>) -> Result<&Observed, Unmeasured> {
        let never = || Unmeasured::Nothing("its scenario was not run".into());
        let view = view.ok_or_else(never)?;
        self.0.get(&view.name).and_then(|(poses, _)| poses.get(view.case.pose_index(pose))).ok_or_else(never)
    }

    pub(super) fn coverage(&self, view: &View) -> Option<&Coverage> {
        self.0.get(&view.name).map(|(_, coverage)| coverage)
    }
}

/// What the checks want of one pose.
#[derive(Default, Clone)]
struct Wants<'a> {
    buffers: Vec<&'a str>,
    questions: Vec<&'a Check>,
}

/// Each view that the checks need, once.
fn views(planned: &[PlannedCheck]) -> Vec<&View> {
    let mut views: Vec<&View> = Vec::new();
    for view in planned.iter().filter(|row| row.judged).flat_map(|row| row.view.iter().chain(&row.other)) {
        if views.iter().all(|known| known.name != view.name) {
            views.push(view);
        }
    }
    views
}

fn wants<'a>(planned: &'a [PlannedCheck], view: &View) -> Vec<Wants<'a>> {
    let mut poses = vec![Wants::default(); view.case.poses().len()];
    let is_this = |own: &Option<View>| own.as_ref().is_some_and(|own| own.name == view.name);
    for row in planned.iter().filter(|row| row.judged) {
        let (check, Some(Measure::Page(measure))) = (&row.check, row.check.measure()) else { continue };
        if is_this(&row.view) {
            let pose = &mut poses[view.case.pose_index(check.at.as_deref())];
            match measure {
                PageMeasure::Buffer(stat) => pose.buffers.push(&stat.name),
                PageMeasure::Agree(agree) => pose.buffers.push(&agree.buffer),
                PageMeasure::Oracle(oracle) => pose.buffers.push(&oracle.buffer),
                _ => pose.questions.push(check),
            }
        }
        if let (PageMeasure::Agree(agree), true) = (measure, is_this(&row.other)) {
            let name = agree.other_buffer.as_ref().unwrap_or(&agree.buffer);
            poses[view.case.pose_index(agree.at.as_deref())].buffers.push(name);
        }
    }
    poses
}

fn timed<'a>(poses: &'a [Wants]) -> impl Iterator<Item = (usize, &'a Check, u32)> {
    let checks =
        poses.iter().enumerate().flat_map(|(at, pose)| pose.questions.iter().map(move |check| (at, *check)));
    checks.filter_map(|(at, check)| match check.measure()? {
        Measure::Page(PageMeasure::PassMs { renders }) => Some((at, check, renders)),
        _ => None,
    })
}

impl Stage<'_> {
    /// Observes each named build. Scenarios that are timed run last, one at a time.
    pub async fn observe(
        &self,
        planned: &[PlannedCheck],
        builds: &[(&str, &Served)],
    ) -> Result<Vec<Observations>> {
        let loads =
            views(planned).into_iter().flat_map(|view| (0..builds.len()).map(move |build| (view, build)));
        let (alone, together): (Vec<_>, Vec<_>) =
            loads.partition(|(view, _)| timed(&wants(planned, view)).next().is_some());
        (self.events)(Event::Began { stage: "scenarios", items: alone.len() + together.len() });
        let one = async |(view, build): (&View, usize)| {
            let (name, served) = builds[build];
            let visit = self.scenario(served, view, &wants(planned, view)).await?;
            (self.events)(Event::Done { item: &format!("{} ({name})", view.name), verdict: None });
            anyhow::Ok((build, view.name.clone(), visit))
        };
        let mut seen: Vec<Observations> = builds.iter().map(|_| Observations::default()).collect();
        for (loads, jobs) in [(together, 2 * self.jobs()), (alone, 1)] {
            let mut visits = stream::iter(loads).map(&one).buffer_unordered(jobs);
            while let Some((build, name, visit)) = visits.try_next().await? {
                seen[build].0.insert(name, visit);
            }
        }
        Ok(seen)
    }

    /// Observes one build, a scenario at a time, with no events.
    pub async fn observe_quietly(&self, planned: &[PlannedCheck], served: &Served) -> Result<Observations> {
        let mut seen = Observations::default();
        for view in views(planned) {
            seen.0.insert(view.name.clone(), self.scenario(served, view, &wants(planned, view)).await?);
        }
        Ok(seen)
    }

    async fn scenario(
        &self,
        served: &Served,
        view: &View,
        poses: &[Wants<'_>],
    ) -> Result<(Vec<Observed>, Coverage)> {
        let pictures = poses.iter().any(|pose| !pose.buffers.is_empty());
        let purpose = Purpose { pictures, time_passes: timed(poses).next().is_some(), ..Purpose::default() };
        let work = async |tab: &mut Tab| {
            let mut seen = Vec::new();
            for pose in poses {
                tab.next_pose().await?;
                seen.push(observe_pose(tab, pose).await?);
            }
            tab.finish_steps().await?;
            for (at, check, renders) in timed(poses) {
                let passes = tab.measure_passes(renders).await?;
                seen[at].answers.insert(check.name.clone(), Ok(passes.into_iter().collect()));
            }
            Ok(seen)
        };
        let (seen, coverage) = self.look(served, view, &purpose, work).await?;
        let seen = seen.into_iter().flatten().zip(coverage.poses.clone());
        Ok((seen.map(|(observed, pose)| Observed { pose, ..observed }).collect(), coverage))
    }
}

async fn observe_pose(tab: &Tab<'_>, wants: &Wants<'_>) -> Result<Observed, Fault> {
    let mut observed = Observed { counters: tab.counters().await?, ..Observed::default() };
    tab.record(Keep::Named(&wants.buffers), false).await?;
    for check in &wants.questions {
        let expression = match check.measure() {
            Some(Measure::Page(PageMeasure::Value(expression))) => expression.to_owned(),
            Some(Measure::Page(PageMeasure::Vectors(vectors))) => {
                format!("gate.records({})", json!(vectors.record))
            }
            _ => continue,
        };
        let answer = match tab.check_value(&expression).await {
            Err(Fault::Threw(thrown)) => Err(format!("its expression threw: {thrown}")),
            answer => Ok(answer?),
        };
        observed.answers.insert(check.name.clone(), answer);
    }
    Ok(observed)
}
