//! Does what a `LoadSpec` asks, and puts what it finds into the load's record.

use super::probe::probe;
use super::scopes::in_all;
use super::steps::{Steps, play};
use super::tab::Tab;
use super::{capture, live, measure, pose, sample};
use crate::load::{Fault, Questions, Schedule, Task};

pub(super) async fn perform(tab: &Tab<'_>) -> Result<(), Fault> {
    let sampled = |sample| tab.note(|record| record.sample = Some(sample));
    match tab.spec.task {
        Task::WarmUp | Task::Time(Schedule::WarmUp) => play(tab).await,
        Task::Capture(capture) => capture::capture_case(tab, capture).await,
        Task::Answer(poses) => answer(tab, poses).await,
        Task::ListShaderValues => list_shader_values(tab).await,
        Task::Time(Schedule::Alone(timed)) => sample::alone(tab, timed).await.map(sampled),
        Task::Time(Schedule::InTurns { timed, turns, arm }) => {
            sample::in_turns(tab, timed, turns, arm).await.map(sampled).inspect_err(|_| turns.leave(arm))
        }
        Task::FindLargestPaint => {
            live::delay_of_largest_paint(tab).await.map(|delay| tab.note(|it| it.largest_paint_delay = delay))
        }
        Task::Visit(awaited) => {
            live::visit(tab, awaited).await.map(|visit| tab.note(|it| it.visit = Some(visit)))
        }
        Task::LongRun => sample::long_run(tab).await.map(|run| tab.note(|it| it.long_run = Some(run))),
    }
}

async fn answer(tab: &Tab<'_>, poses: &[Questions<'_>]) -> Result<(), Fault> {
    let keep = |at: usize, check: &str, answer| {
        tab.note(|it| drop(it.poses[at].answers.insert(check.into(), answer)))
    };
    let mut steps = Steps::begin_with_canvas(tab).await?;
    for (at, questions) in poses.iter().enumerate() {
        steps.next_pose().await?;
        let counters = measure::counters(tab).await?;
        pose::record_named(tab, &questions.buffers).await?;
        tab.note(|record| record.poses[at].counters = counters);
        for (check, expression) in &questions.values {
            match probe(tab).value_for(expression).await {
                Err(Fault::Threw(thrown)) => keep(at, check, Err(format!("its expression threw: {thrown}"))),
                answer => keep(at, check, Ok(answer?)),
            }
        }
    }
    steps.finish().await?;
    for (at, questions) in poses.iter().enumerate() {
        for &(check, renders) in &questions.pass_times {
            keep(at, check, Ok(measure::measure_passes(tab, renders).await?.into_iter().collect()));
        }
    }
    Ok(())
}

/// Those that the view runs in any of its poses.
async fn list_shader_values(tab: &Tab<'_>) -> Result<(), Fault> {
    let mut steps = Steps::begin_with_canvas(tab).await?;
    for _ in tab.view.case.poses() {
        steps.next_pose().await?;
        let mut seen = in_all(tab, async |probe| probe.shader_values().await).await?.concat();
        seen.retain(|value| !tab.watch.borrow().record.shader_values.contains(value));
        tab.note(|record| record.shader_values.append(&mut seen));
    }
    Ok(())
}
