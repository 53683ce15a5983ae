//! Runs each scenario once, and asks it what its checks want to know.

use std::collections::BTreeMap;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use ground_gate_scenes::{Measure, PageMeasure, PlannedCheck, View};
use serde_json::json;

use crate::events::{Event, Listener};
use crate::judge::check::Unmeasured;
use crate::load::{Buffer, LoadRecord, Loader, Pose, Questions, Side, Task};

/// The load of each view of one build, by the view's name.
#[derive(Debug, Default)]
pub struct Observations(BTreeMap<String, LoadRecord>);

pub(super) fn buffer_of<'a>(pose: &'a Pose, name: &str) -> Result<&'a Buffer, Unmeasured> {
    let pixels = pose.get(name).and_then(|buffer| buffer.pixels.as_deref());
    pixels.ok_or_else(|| Unmeasured::Nothing(format!("the page has no buffer {name}")))
}

impl Observations {
    pub(super) fn pose(&self, view: Option<&View>, pose: Option<&str>) -> Result<&Pose, Unmeasured> {
        let found = view.and_then(|view| self.record(view)?.pose(view.case.pose_index(pose)));
        found.ok_or_else(|| Unmeasured::Nothing("its scenario was not run".into()))
    }

    pub(super) fn record(&self, view: &View) -> Option<&LoadRecord> {
        self.0.get(&view.name)
    }
}

/// Each view that the checks need, once. Those with most frames are first, as they mostly wait while others can work.
fn views(planned: &[PlannedCheck]) -> Vec<&View> {
    let mut views: Vec<&View> = Vec::new();
    for view in planned.iter().filter(|row| row.judged).flat_map(|row| row.view.iter().chain(&row.other)) {
        if views.iter().all(|known| known.name != view.name) {
            views.push(view);
        }
    }
    views.sort_by_key(|view| std::cmp::Reverse(view.case.all_frames()));
    views
}

fn questions<'a>(planned: &'a [PlannedCheck], view: &View) -> Vec<Questions<'a>> {
    let mut poses = vec![Questions::default(); view.case.poses().len()];
    let is_this = |own: &Option<View>| own.as_ref().is_some_and(|own| own.name == view.name);
    for row in planned.iter().filter(|row| row.judged) {
        let (check, Some(Measure::Page(measure))) = (&row.check, row.check.measure()) else { continue };
        if is_this(&row.view) {
            let pose = &mut poses[view.case.pose_index(check.at.as_deref())];
            match measure {
                PageMeasure::Buffer(stat) => pose.buffers.push(&stat.name),
                PageMeasure::Agree(agree) => pose.buffers.push(&agree.buffer),
                PageMeasure::Oracle(oracle) => pose.buffers.push(&oracle.buffer),
                PageMeasure::Value(expression) => pose.values.push((&check.name, expression.into())),
                PageMeasure::Vectors(it) => {
                    pose.values.push((&check.name, format!("gate.records({})", json!(it.record))))
                }
                PageMeasure::PassMs { renders } => pose.pass_times.push((&check.name, renders)),
                PageMeasure::Counter { .. } => {}
            }
        }
        if let (PageMeasure::Agree(agree), true) = (measure, is_this(&row.other)) {
            let name = agree.other_buffer.as_ref().unwrap_or(&agree.buffer);
            poses[view.case.pose_index(agree.at.as_deref())].buffers.push(name);
        }
    }
    poses
}

/// Observes `side`, and tells `events`. With a `base`, that comes second. It is not loaded where it gives the same bytes,
/// unless `fresh`. Scenarios that are timed run last, one at a time.
pub async fn observe(
    loader: &Loader<'_>,
    planned: &[PlannedCheck],
    (side, base): (&Side, Option<&Side>),
    (events, fresh): (Listener<'_>, bool),
) -> Result<[Observations; 2]> {
    let is_timed = |view: &&View| questions(planned, view).iter().any(|pose| !pose.pass_times.is_empty());
    let (alone, together): (Vec<_>, Vec<_>) = views(planned).into_iter().partition(is_timed);
    events(Event::Began { stage: "scenarios", items: alone.len() + together.len() });
    let one = async |view: &View| {
        let questions = questions(planned, view);
        let load = async |side| loader.load(side, view, Task::Answer(&questions).into()).await;
        let own = load(side).await?;
        let of_base = match base {
            Some(base) if fresh || own.stopped.is_some() || !base.answers_as_in(&own.answers) => {
                Some(load(base).await?)
            }
            _ => base.map(|_| own.clone()),
        };
        events(Event::Done { item: &view.name, verdict: None });
        anyhow::Ok((view.name.clone(), [Some(own), of_base]))
    };
    let mut seen: [Observations; 2] = Default::default();
    for (views, jobs) in [(together, 2 * loader.jobs), (alone, 1)] {
        let mut loaded = stream::iter(views).map(&one).buffer_unordered(jobs);
        while let Some((name, records)) = loaded.try_next().await? {
            seen.iter_mut()
                .zip(records)
                .for_each(|(all, record)| all.0.extend(record.map(|it| (name.clone(), it))));
        }
    }
    Ok(seen)
}
