//! Times frames in real time, while the page stays on its virtual clock.

use std::collections::BTreeMap;

use super::driver::Mouse;
use super::probe::probe;
use super::scopes::{in_all, in_others, in_scope, unless_navigated};
use super::steps::along;
use super::tab::Tab;
use super::watch::Watch;
use super::{clock, steps};
use crate::load::{Fault, FrameTiming};

/// A page that draws nothing in this many frames is taken to be at rest.
const REST_FRAMES: u32 = 12;

/// Steps frame `moving` of the case's motion, or with none, a frame at rest.
pub async fn measure_frame(tab: &Tab<'_>, moving: Option<u32>, by_pass: bool) -> Result<FrameTiming, Fault> {
    drag_to(tab, moving).await?;
    measure_dragged(tab, moving, by_pass).await
}

/// Moves the pointer to where that frame has it, if the case drags the page.
pub(super) async fn drag_to(tab: &Tab<'_>, moving: Option<u32>) -> Result<(), Fault> {
    let perf = &tab.view.case.perf;
    let (Some(frame), Some(line)) = (moving, perf.drag) else { return Ok(()) };
    steps::pointer(tab, Mouse::Drag, along(line, frame + 1, perf.frames)).await
}

/// The rest of `measure_frame`.
pub(super) async fn measure_dragged(
    tab: &Tab<'_>,
    moving: Option<u32>,
    by_pass: bool,
) -> Result<FrameTiming, Fault> {
    let perf = &tab.view.case.perf;
    let mut before = String::new();
    if let (Some(frame), Some(script)) = (moving, &perf.each_frame) {
        before = format!("() => ((frame, frames) => {{\n{script}\n}})({frame}, {})", perf.frames);
    }
    let starts = tab.watch.borrow().starts;
    tab.watch.send_modify(Watch::begin_frame);
    let timing = unless_navigated(probe(tab).measure_frame(by_pass, &before).await)?;
    let (mut timing, page) =
        timing.ok_or_else(|| Fault::Page("the page navigated while it was measured".into()))?;
    clock::follow_page(tab, starts, 1, None, Some(page)).await?;
    for (_, work) in in_others(tab, async |probe| probe.take_work_time().await).await? {
        *timing.worker_ms.get_or_insert_default() += work.script_ms;
        work.gpu_ms.inspect(|ms| *timing.gpu_ms.get_or_insert_default() += ms);
        work.canvas_ms.inspect(|ms| *timing.canvas_ms.get_or_insert_default() += ms);
    }
    Ok(timing)
}

/// Forgets what was spent so far, and takes hold of the page if the case drags it.
pub async fn begin_motion(tab: &Tab<'_>) -> Result<(), Fault> {
    if let Some([from, _]) = tab.view.case.perf.drag {
        steps::pointer(tab, Mouse::Move, from).await?;
        steps::pointer(tab, Mouse::Press, from).await?;
    }
    in_all(tab, async |probe| probe.take_work_time().await).await.map(drop)
}

/// Lets go of the page, if the case drags it, where that frame of the motion has the pointer.
pub async fn end_motion(tab: &Tab<'_>, frame: u32) -> Result<(), Fault> {
    let perf = &tab.view.case.perf;
    let Some(line) = perf.drag else { return Ok(()) };
    steps::pointer(tab, Mouse::Release, along(line, frame + 1, perf.frames)).await
}

/// Every frame of the case's motion.
pub async fn measure_motion(tab: &Tab<'_>) -> Result<Vec<FrameTiming>, Fault> {
    let perf = &tab.view.case.perf;
    begin_motion(tab).await?;
    let mut timings = Vec::new();
    for frame in 0..perf.frames {
        timings.push(measure_frame(tab, Some(frame), false).await?);
    }
    end_motion(tab, perf.frames - 1).await.map(|()| timings)
}

/// The next `count` frames that draw. A page that draws only when moved is moved to and fro by one frame of
/// its motion. There are fewer if it stops drawing.
pub async fn measure_renders(tab: &Tab<'_>, count: u32, by_pass: bool) -> Result<Vec<FrameTiming>, Fault> {
    let mut renders = Vec::new();
    let (mut rested, mut nudged) = (0, false);
    in_all(tab, async |probe| probe.take_work_time().await).await?;
    while renders.len() < count as usize && rested < 2 * REST_FRAMES {
        if rested >= REST_FRAMES && !std::mem::replace(&mut nudged, true) {
            begin_motion(tab).await?;
        }
        let timing = measure_frame(tab, nudged.then_some(renders.len() as u32 % 2), by_pass).await?;
        rested = if timing.gpu_ms.is_some() { 0 } else { rested + 1 };
        renders.extend(Some(timing).filter(|timing| timing.gpu_ms.is_some()));
    }
    if nudged {
        end_motion(tab, (renders.len() as u32 + 1) % 2).await?;
    }
    Ok(renders)
}

/// Mean GPU milliseconds in each pass of the next `count` renders, in the order drawn.
pub async fn measure_passes(tab: &Tab<'_>, count: u32) -> Result<Vec<(String, f64)>, Fault> {
    let renders = measure_renders(tab, count, true).await?;
    let mut means: Vec<(String, f64)> = Vec::new();
    for (pass, ms) in renders.iter().flat_map(|render| &render.passes) {
        let share = ms / renders.len() as f64;
        match means.iter_mut().find(|(known, _)| known == pass) {
            Some((_, mean)) => *mean += share,
            None => means.push((pass.clone(), share)),
        }
    }
    Ok(means)
}

/// Chrome's own count of milliseconds in script, which includes messages but not promise continuations.
pub async fn script_ms(tab: &Tab<'_>) -> Result<f64, Fault> {
    Ok(tab.guarded(tab.page.script_seconds()).await? * 1000.0)
}

/// The probe's counters, from the load of this document, with those of its other scopes.
pub async fn counters(tab: &Tab<'_>) -> Result<BTreeMap<String, f64>, Fault> {
    let mut counters = probe(tab).counters().await?;
    for (_, more) in in_others(tab, async |probe| probe.counters().await).await? {
        // Every scope has the same frames.
        for (name, count) in more.into_iter().filter(|(name, _)| name != "frames") {
            let total = counters.entry(name.clone()).or_default();
            *total = if name == "drawingFrames" { total.max(count) } else { *total + count };
        }
    }
    Ok(counters)
}

/// The bytes that the page and its workers hold, once the garbage is collected.
pub async fn heap_bytes(tab: &Tab<'_>) -> Result<f64, Fault> {
    let mut bytes = tab.guarded(tab.page.scope().heap_bytes()).await?;
    for worker in tab.awake_scopes().iter().filter(|scope| !scope.is_frame()) {
        bytes +=
            in_scope(tab, worker, async |_| tab.guarded(worker.heap_bytes()).await).await?.unwrap_or(0.0);
    }
    Ok(bytes)
}

/// Whether any scope has drawn with a GPU.
pub async fn has_drawn(tab: &Tab<'_>) -> Result<bool, Fault> {
    counters(tab).await.map(|counters| counters["drawingFrames"] + counters["drawCalls"] > 0.0)
}
