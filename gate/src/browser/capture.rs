//! Captures a case: each of its poses, the page at rest, and what shows only for a while on the way there.

use std::sync::Arc;

use super::looks::{look_through, passing};
use super::probe::probe;
use super::rest::{LATER, TO_REST, length_ms};
use super::scopes::in_all;
use super::steps::Steps;
use super::tab::Tab;
use super::{pose, rest, steps, survey};
use crate::load::{BARE_PAGE, Capture, Evidence, Extra, Fault, Pose, Role, Shot};

/// Takes the page through its case, and adds each pose to the load's record, with the page at rest if the case is judged so.
pub(super) async fn capture_case(tab: &Tab<'_>, capture: Capture) -> Result<(), Fault> {
    let (case, mut capture_ms) = (&tab.view.case, 0.0);
    let mut steps = Steps::begin(tab).await?;
    for _ in case.poses() {
        steps.next_pose().await?;
        let began = tab.watch.borrow().elapsed_ms;
        let mut pose = take_pose(tab, capture).await?;
        tab.watch.send_modify(|watch| {
            pose.shots.append(&mut watch.watched);
            watch.record.poses.push(pose);
        });
        capture_ms = tab.watch.borrow().elapsed_ms - began;
        if !case.steps.is_empty() {
            survey::look_around(tab).await?;
        }
    }
    steps.finish().await?;
    if case.is_judged_at_rest() {
        record_at_rest(tab, capture, capture_ms).await?;
    } else if steps::await_canvas(tab).await? {
        let late = take_pose(tab, capture).await?;
        tab.note(|record| record.poses.iter_mut().for_each(|pose| *pose = late.clone().after(pose)));
    }
    survey::finish(tab).await
}

async fn take_pose(tab: &Tab<'_>, Capture { keep, reads, extra }: Capture) -> Result<Pose, Fault> {
    let mut pose = pose::read_pose(tab, keep, reads).await?;
    match extra {
        Some(Extra::Evidence) => {
            let draws = in_all(tab, async |probe| probe.gpu_trace().await).await?;
            pose.evidence = Some(Arc::new(Evidence { draws, snapshot: probe(tab).snapshot().await? }));
        }
        Some(Extra::BarePage) if pose.canvases.iter().any(|canvas| canvas.visible) => {
            let renamed = |shot: Shot| Shot { name: shot.name.replacen("page", BARE_PAGE, 1), ..shot };
            pose.shots.extend(pose::without_canvases(tab).await?.into_iter().map(renamed));
        }
        _ => {}
    }
    Ok(pose)
}

/// A page that has nothing to do in all the time that this would take is at rest as its last pose was captured.
/// `capture_ms` is how much virtual time that capture took.
async fn record_at_rest(tab: &Tab<'_>, capture: Capture, capture_ms: f64) -> Result<(), Fault> {
    let all_ms = length_ms(&TO_REST) + capture_ms.max(0.0) + length_ms(&LATER);
    if !tab.watch.borrow().moved_while_scrolled && !rest::is_due_within(tab, all_ms).await? {
        tab.note(|record| record.rest = record.poses.last().cloned());
        return Ok(());
    }
    let looks = look_through(tab, &TO_REST).await?;
    let mut shots = Vec::from_iter(passing(&looks, looks.last(), "later"));
    rest::note_if_restless(tab).await?;
    let mut rest = take_pose(tab, capture).await?;
    // Long frames cost a scene that simulates too much.
    if rest.drawn().all(|canvas| !canvas.is_gpu()) {
        shots.extend(passing(&look_through(tab, &LATER).await?, None, "later"));
        if steps::start_up(tab).await?.drawn > rest.drawn().count() {
            rest = take_pose(tab, capture).await?.after(&rest);
        }
    }
    shots.iter_mut().for_each(|shot| drop(shot.packed.take_if(|_| !capture.keep.keeps(Role::Page))));
    tab.watch.send_modify(|watch| {
        watch.record.poses.last_mut().into_iter().for_each(|last| last.shots.append(&mut shots));
        watch.record.rest = Some(rest);
    });
    Ok(())
}
