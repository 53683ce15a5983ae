//! What one load of a view gives the perf suite.

use std::collections::BTreeMap;

use ground_gate_scenes::START_COUNTERS;

use super::turns::Turns;
use crate::browser::{Fault, Film, FrameTiming, Keep, Tab};

const REPETITIONS: u32 = 5;
/// Frames that are thrown away first, and renders that are timed pass by pass, where the arms take turns by frames.
const FEW: u32 = 3;
/// Of the frames that are timed after the motion, for a GPU that is too quick for the timer.
const RENDERS_IN_A_TURN: u32 = 20;

#[derive(Debug)]
pub struct Sample {
    /// Those of the case's motion.
    pub frames: Vec<FrameTiming>,
    /// Chrome's count of the script in each, which has the messages that the probe's misses and lacks continuations.
    pub script_ms: f64,
    /// The mean of frames that drew. Where the arms take turns by loads, it is the least of several such means.
    pub gpu_ms: Option<f64>,
    /// How many frames that is the mean of.
    pub renders: usize,
    pub counters: BTreeMap<String, f64>,
    pub passes: Vec<(String, f64)>,
    /// The page has used the GPU, but not while it was measured.
    pub idle_canvas: bool,
    /// Its frames were to be filmed, and could not be.
    pub paint_unseen: bool,
}

pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The counters and Chrome's count of script, as they stand.
struct Reading(BTreeMap<String, f64>, f64);

impl Reading {
    async fn of(tab: &Tab<'_>) -> Result<Self, Fault> {
        Ok(Self(tab.counters().await?, tab.script_ms().await?))
    }
}

impl Sample {
    pub fn paint_ms(&self) -> Option<f64> {
        mean(self.frames.iter().filter_map(|frame| frame.paint_ms))
    }

    /// With no other load open. `gpu_ms` is of at least `fewest` frames, if the page draws so many.
    pub async fn alone(tab: &mut Tab<'_>, mut film: Film, fewest: u32) -> Result<Self, Fault> {
        tab.finish_steps().await?;
        let (perf, start) = (&tab.view.case.perf, Reading::of(tab).await?);

        // The fastest repetition is the one least disturbed. These renders also warm the page up.
        let each = perf.renders.max(fewest);
        let renders = tab.measure_renders(REPETITIONS * each, false).await?;
        let repetitions = renders.chunks(each as usize);
        let gpu_ms = repetitions
            .filter_map(|renders| mean(renders.iter().filter_map(|it| it.gpu_ms)))
            .reduce(f64::min);

        let before = Reading::of(tab).await?;
        tab.begin_motion().await?;
        let mut frames = Vec::new();
        for frame in 0..perf.frames {
            frames.push(film.measure(tab, frame).await?);
        }
        tab.end_motion(perf.frames - 1).await?;
        let sample = Self::of(tab, (frames, &film), [&start, &before]).await?;
        Self { gpu_ms, renders: renders.len().min(each as usize), ..sample }.finish(tab, perf.renders).await
    }

    /// As arm `arm` of a round whose loads are all open.
    pub async fn in_turns(
        tab: &mut Tab<'_>,
        (mut film, fewest): (Film, u32),
        turns: &Turns,
        arm: usize,
    ) -> Result<Self, Fault> {
        tab.finish_steps().await?;
        let (perf, start) = (&tab.view.case.perf, Reading::of(tab).await?);
        turns.meet(arm).await;
        for _ in 0..FEW {
            turns.take(arm, tab.measure_frame(None, false)).await?;
        }
        let before = turns.take(arm, async { tab.begin_motion().await.and(Reading::of(tab).await) }).await?;
        let mut frames = Vec::new();
        for frame in 0..perf.frames {
            frames.push(turns.take(arm, film.measure(tab, frame)).await?);
        }
        let last = async {
            tab.end_motion(perf.frames - 1).await?;
            Self::of(tab, (frames, &film), [&start, &before]).await
        };
        let mut sample = turns.take(arm, last).await?;
        let mut times = Vec::from_iter(sample.frames.iter().filter_map(|frame| frame.gpu_ms));
        for _ in 0..fewest.div_ceil(RENDERS_IN_A_TURN) {
            let lacking = if times.is_empty() { 0 } else { fewest.saturating_sub(times.len() as u32) };
            let more = turns.take(arm, tab.measure_renders(lacking.min(RENDERS_IN_A_TURN), false)).await?;
            times.extend(more.iter().filter_map(|frame| frame.gpu_ms));
        }
        (sample.renders, sample.gpu_ms) = (times.len(), mean(times.into_iter()));
        let sample = turns.take(arm, sample.finish(tab, perf.renders.min(FEW))).await?;
        // Closing a page takes the processor too.
        turns.meet(arm).await;
        Ok(sample)
    }

    async fn of(
        tab: &Tab<'_>,
        (frames, film): (Vec<FrameTiming>, &Film),
        [start, before]: [&Reading; 2],
    ) -> Result<Self, Fault> {
        let (Reading(mut counters, script_ms), count) = (Reading::of(tab).await?, frames.len() as f64);
        counters.insert("rendersPerFrame".into(), (counters["renders"] - before.0["renders"]) / count);
        counters.insert("bytesFetched".into(), tab.coverage().bytes_fetched as f64);
        for (once, each_frame) in START_COUNTERS {
            counters.insert(once.into(), start.0[each_frame]);
            counters.insert(each_frame.into(), counters[each_frame] - start.0[each_frame]);
        }
        let script_ms = (script_ms - before.1) / count;
        Ok(Self {
            frames,
            script_ms,
            gpu_ms: None,
            renders: 0,
            counters,
            passes: Vec::new(),
            idle_canvas: false,
            paint_unseen: film.has_failed(),
        })
    }

    async fn finish(mut self, tab: &Tab<'_>, renders: u32) -> Result<Self, Fault> {
        if self.gpu_ms.is_some() || self.frames.iter().any(|frame| frame.gpu_ms.is_some()) {
            self.passes = tab.measure_passes(renders).await?;
        } else {
            self.idle_canvas = tab.has_drawn().await?;
        }
        tab.record(Keep::NOTHING, false).await.map(|_| self)
    }
}
