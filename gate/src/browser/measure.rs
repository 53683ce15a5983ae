//! Times frames in real time, while the page stays on its virtual clock.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::clock::unless_navigated;
use super::driver::Mouse;
use super::protocol::Mark;
use super::steps::along;
use super::watch::Watch;
use super::{Fault, Knob, Tab};

/// A page that draws nothing in this many frames is taken to be at rest.
const REST_FRAMES: u32 = 12;

/// One frame, which waited for the GPU.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct FrameTiming {
    /// From its first callback until it was rendered and the GPU was done.
    pub frame_ms: f64,
    /// In the page's callbacks and their microtasks.
    pub script_ms: f64,
    /// From its first draw until the GPU was done. `None` if it drew nothing.
    pub gpu_ms: Option<f64>,
    /// In the style and layout that its callbacks left to do.
    pub(crate) layout_ms: f64,
    /// In drawing what its visible 2D canvases were told to, if it drew on any.
    pub(crate) canvas_ms: Option<f64>,
    /// In the script of its workers and its frames of other origins, if it has any.
    pub(crate) worker_ms: Option<f64>,
    /// From when the page was done with it until it was on the screen, if it was filmed.
    pub(crate) paint_ms: Option<f64>,
    pub(super) mark: Option<Mark>,
    /// The page had a callback, an animation or other work in it.
    pub(crate) busy: bool,
    passes: Vec<(String, f64)>,
}

impl Tab<'_> {
    /// Steps frame `moving` of the case's motion, or with none, a frame at rest.
    pub(crate) async fn measure_frame(
        &self,
        moving: Option<u32>,
        by_pass: bool,
    ) -> Result<FrameTiming, Fault> {
        self.drag_to(moving).await?;
        self.measure_dragged(moving, by_pass).await
    }

    /// Moves the pointer to where that frame has it, if the case drags the page.
    pub(super) async fn drag_to(&self, moving: Option<u32>) -> Result<(), Fault> {
        let perf = &self.view.case.perf;
        let (Some(frame), Some(line)) = (moving, perf.drag) else { return Ok(()) };
        self.pointer(Mouse::Drag, along(line, frame + 1, perf.frames)).await
    }

    /// The rest of `measure_frame`.
    pub(super) async fn measure_dragged(
        &self,
        moving: Option<u32>,
        by_pass: bool,
    ) -> Result<FrameTiming, Fault> {
        let perf = &self.view.case.perf;
        let mut before = String::new();
        if let (Some(frame), Some(script)) = (moving, &perf.each_frame) {
            before = format!("() => ((frame, frames) => {{\n{script}\n}})({frame}, {})", perf.frames);
        }
        let starts = self.watch.borrow().starts;
        self.watch.send_modify(Watch::begin_frame);
        let timing = unless_navigated(self.probe().measure_frame(by_pass, &before).await)?;
        let (mut timing, page) =
            timing.ok_or_else(|| Fault::Page("the page navigated while it was measured".into()))?;
        self.follow_page(starts, 1, None, Some(page)).await?;
        for (_, spent) in self.in_others(async |probe| probe.take_spent().await).await? {
            *timing.worker_ms.get_or_insert_default() += spent.script_ms;
            spent.gpu_ms.inspect(|ms| *timing.gpu_ms.get_or_insert_default() += ms);
            spent.canvas_ms.inspect(|ms| *timing.canvas_ms.get_or_insert_default() += ms);
        }
        Ok(timing)
    }

    /// Forgets what was spent so far, and takes hold of the page if the case drags it.
    pub(crate) async fn begin_motion(&self) -> Result<(), Fault> {
        if let Some([from, _]) = self.view.case.perf.drag {
            self.pointer(Mouse::Move, from).await?;
            self.pointer(Mouse::Press, from).await?;
        }
        self.in_all(async |probe| probe.take_spent().await).await.map(drop)
    }

    /// Lets go of the page, if the case drags it, where that frame of the motion has the pointer.
    pub(crate) async fn end_motion(&self, frame: u32) -> Result<(), Fault> {
        let perf = &self.view.case.perf;
        let Some(line) = perf.drag else { return Ok(()) };
        self.pointer(Mouse::Release, along(line, frame + 1, perf.frames)).await
    }

    /// Every frame of the case's motion.
    pub async fn measure_motion(&self) -> Result<Vec<FrameTiming>, Fault> {
        let perf = &self.view.case.perf;
        self.begin_motion().await?;
        let mut timings = Vec::new();
        for frame in 0..perf.frames {
            timings.push(self.measure_frame(Some(frame), false).await?);
        }
        self.end_motion(perf.frames - 1).await.map(|()| timings)
    }

    /// The next `count` frames that draw. A page that draws only when moved is moved to and fro by one frame of
    /// its motion. There are fewer if it stops drawing.
    pub async fn measure_renders(&self, count: u32, by_pass: bool) -> Result<Vec<FrameTiming>, Fault> {
        let mut renders = Vec::new();
        let (mut rested, mut nudged) = (0, false);
        self.in_all(async |probe| probe.take_spent().await).await?;
        while renders.len() < count as usize && rested < 2 * REST_FRAMES {
            if rested >= REST_FRAMES && !std::mem::replace(&mut nudged, true) {
                self.begin_motion().await?;
            }
            let timing = self.measure_frame(nudged.then_some(renders.len() as u32 % 2), by_pass).await?;
            rested = if timing.gpu_ms.is_some() { 0 } else { rested + 1 };
            renders.extend(Some(timing).filter(|timing| timing.gpu_ms.is_some()));
        }
        if nudged {
            self.end_motion((renders.len() as u32 + 1) % 2).await?;
        }
        Ok(renders)
    }

    /// Mean GPU milliseconds in each pass of the next `count` renders, in the order drawn.
    pub async fn measure_passes(&self, count: u32) -> Result<Vec<(String, f64)>, Fault> {
        let renders = self.measure_renders(count, true).await?;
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
    pub async fn script_ms(&self) -> Result<f64, Fault> {
        Ok(self.guarded(self.page.script_seconds()).await? * 1000.0)
    }

    /// The probe's counters, from the load of this document, with those of its other scopes.
    pub async fn counters(&self) -> Result<BTreeMap<String, f64>, Fault> {
        let mut counters = self.probe().counters().await?;
        for (_, more) in self.in_others(async |probe| probe.counters().await).await? {
            // Every scope has the same frames.
            for (name, count) in more.into_iter().filter(|(name, _)| name != "frames") {
                let total = counters.entry(name.clone()).or_default();
                *total = if name == "drawingFrames" { total.max(count) } else { *total + count };
            }
        }
        Ok(counters)
    }

    /// The numbers that the shaders of every scope use.
    pub(crate) async fn knobs(&self) -> Result<Vec<Knob>, Fault> {
        Ok(self.in_all(async |probe| probe.knobs().await).await?.concat())
    }

    /// The bytes that the page and its workers hold, once the garbage is collected.
    pub(crate) async fn heap_bytes(&self) -> Result<f64, Fault> {
        let mut bytes = self.guarded(self.page.scope().heap_bytes()).await?;
        for worker in self.awake_scopes().iter().filter(|scope| !scope.is_frame()) {
            bytes += self
                .in_scope(worker, async |_| self.guarded(worker.heap_bytes()).await)
                .await?
                .unwrap_or(0.0);
        }
        Ok(bytes)
    }

    /// Whether any scope has drawn with a GPU.
    pub(crate) async fn has_drawn(&self) -> Result<bool, Fault> {
        self.counters().await.map(|counters| counters["drawingFrames"] + counters["drawCalls"] > 0.0)
    }

    /// The value of a check's expression. Numbers that JSON lacks come as text.
    pub async fn check_value(&self, expression: &str) -> Result<serde_json::Value, Fault> {
        self.probe().value_for(expression).await
    }
}
