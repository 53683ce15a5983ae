//! The rounds of the perf suite: what each loads, and how its frames become a row's samples.

use std::cell::RefCell;
use std::collections::BTreeSet;

use anyhow::Result;
use ground_gate_reports::{ClaimKind, Counter, Metric, PassTime, PerfReason, PerfRow, Reason, Samples};
use ground_gate_scenes::{PERF_COUNTERS, START_COUNTERS, Suite, Turns as By, View};

use super::figures::{GPU, METRICS, PAINT};
use super::filming::frames_to_film;
use super::rounds::{Measuring, add, certified, fault};
use crate::judge::perf::frames::{Round, means, stutters};
use crate::judge::perf::median;
use crate::load::{
    FrameRate, FrameTiming, LoadRecord, LoadSpec, Loader, Sample, Schedule, Side, Task, Timed, Turns, mean,
};

/// A page's clock ticks in tenths of a millisecond.
const RESOLUTION_MS: f64 = 0.1;
/// The browser jitters its ticks, so the mean of `n` frames resolves a tick over the root of `n`. Enough frames are timed
/// for that to be this share of `gpuMs`, up to a limit.
const GPU_RESOLUTION_SHARE: f64 = 0.05;
const MOST_RENDERS: f64 = 400.0;
/// A frame's way to the screen crosses three processes, whose scheduling moves it by about this much.
const PAINT_RESOLUTION_MS: f64 = 2.0;

pub struct Frames<'a> {
    pub loader: &'a Loader<'a>,
    pub arms: [&'a Side; 3],
    pub by: By,
    /// The views that need a limit on the frame rate. All arms of a round must share one browser.
    pub paced: RefCell<BTreeSet<String>>,
}

impl Measuring for Frames<'_> {
    const SUITE: Suite = Suite::Perf;
    type Kept = Vec<[Sample; 3]>;

    fn new_row(&self, view: &View) -> PerfRow {
        let counters = PERF_COUNTERS.into_iter().chain(START_COUNTERS.map(|(name, _)| name));
        let metric = |name: &str| {
            let resolution = if name == PAINT { PAINT_RESOLUTION_MS } else { RESOLUTION_MS };
            Metric { name: name.into(), resolution, ..Metric::default() }
        };
        PerfRow {
            metrics: METRICS.map(metric).into(),
            counters: counters.map(|name| Counter { name: name.into(), ..Counter::default() }).collect(),
            budget_ms: view.case.perf.budget_ms,
            ..PerfRow::default()
        }
    }

    /// One load of each build is thrown away, to fill a GPU's shader caches.
    async fn prepare(&self, view: &View, _: &mut PerfRow, _: &mut Self::Kept) -> Result<()> {
        if self.by == By::Frames && self.loader.backend.is_software() {
            return Ok(());
        }
        let load = |arm| self.load(arm, view, Schedule::WarmUp);
        tokio::try_join!(load(0), load(1)).map(drop)
    }

    async fn round(&self, round: usize, view: &View, row: &mut PerfRow, kept: &mut Self::Kept) -> Result<()> {
        let order = [0, 1, 2].map(|turn| (round + turn) % 3);
        let mut taken: [LoadRecord; 3] = Default::default();
        let is_over = kept.iter().flatten().any(|it| it.paint_unseen) || round > 0 && !moves(view, kept);
        let filmed =
            &if is_over { Vec::new() } else { frames_to_film(view.case.perf.frames, round, &paints(kept)) };
        let timed = Timed { filmed, fewest_renders: renders_needed(kept) };
        if self.by == By::Loads {
            for arm in order {
                taken[arm] = self.load(arm, view, Schedule::Alone(timed)).await?;
            }
        } else {
            let turns = &Turns::new(round);
            let loads = order.map(async |arm| {
                let taken = self.load(arm, view, Schedule::InTurns { timed, turns, arm }).await;
                turns.leave(arm);
                taken
            });
            for (arm, load) in order.into_iter().zip(futures::future::try_join_all(loads).await?) {
                taken[arm] = load;
            }
        }
        if taken.iter().any(|load| load.needs_pacing) && self.paced.borrow_mut().insert(view.name.clone()) {
            return Box::pin(self.round(round, view, row, kept)).await;
        }
        let Some(samples) = certified(row, view, taken, |load| load.sample) else { return Ok(()) };
        samples.iter().enumerate().for_each(|(arm, sample)| record(row, arm, sample));
        if samples.iter().all(|sample| sample.idle_canvas) {
            row.fault = Some(fault(Reason::Perf { perf: PerfReason::NothingDrawn }));
        }
        let is_unseen = samples.iter().any(|sample| sample.paint_unseen);
        kept.push(samples);
        let is_waived = row.claims.iter().any(|it| it.metric == PAINT && it.kind == ClaimKind::AnyCost);
        if is_unseen && moves(view, kept) && !is_waived {
            row.fault = Some(fault(Reason::Perf { perf: PerfReason::PaintUnseen }));
        }
        row.metrics.iter_mut().for_each(|metric| metric.samples = self.samples(&metric.name, view, kept));
        let renders = median(&Vec::from_iter(kept.iter().map(|[base, ..]| base.renders.max(1) as f64)));
        row.metrics[0].resolution = RESOLUTION_MS / renders.sqrt();
        Ok(())
    }
}

impl Frames<'_> {
    async fn load(&self, arm: usize, view: &View, schedule: Schedule<'_>) -> Result<LoadRecord> {
        // A software compositor spins on the cores that draw. Turns by frames share that noise among the arms.
        let unpaced = self.by == By::Frames || !self.loader.backend.is_software();
        let frame_rate = match unpaced && !self.paced.borrow().contains(&view.name) {
            true => FrameRate::Unlimited,
            false => FrameRate::Limited,
        };
        self.loader.load(self.arms[arm], view, LoadSpec { frame_rate, ..Task::Time(schedule).into() }).await
    }

    fn samples(&self, metric: &str, view: &View, rounds: &[[Sample; 3]]) -> Samples {
        let each = |value: &dyn Fn(&Sample) -> Option<f64>| {
            let mut samples = Samples::default();
            for (arm, sample) in rounds.iter().flat_map(|round| round.iter().enumerate()) {
                add(&mut samples, arm, value(sample));
            }
            samples
        };
        let mean_of = |part: fn(&FrameTiming) -> Option<f64>| {
            each(&|sample| mean(sample.frames.iter().filter_map(part)))
        };
        // A build with no worker, or no 2D canvas, spends no time there.
        let where_any = |part: fn(&FrameTiming) -> Option<f64>| {
            let any = mean_of(part) != Samples::default();
            each(&|sample| mean(sample.frames.iter().map(|frame| part(frame).unwrap_or(0.0))).filter(|_| any))
        };
        let frames = |part: fn(&FrameTiming) -> f64| -> Vec<Round> {
            let of_arm = |sample: &Sample| sample.frames.iter().map(part).collect();
            rounds.iter().map(|round| round.each_ref().map(of_arm)).collect()
        };
        match (metric, self.by) {
            (GPU, _) => each(&|sample| sample.gpu_ms),
            ("frameMs", _) => means(&frames(|frame| frame.frame_ms)),
            ("frameP95Ms", By::Loads) => each(&|sample| Some(p95(&sample.frames))),
            ("stutterMs", By::Frames) => stutters(&frames(|frame| frame.frame_ms)),
            ("cpuMs", _) => {
                each(&|it| Some(mean(it.frames.iter().map(|frame| frame.script_ms))?.max(it.script_ms)))
            }
            ("layoutMs", _) => mean_of(|frame| Some(frame.layout_ms)),
            ("canvas2dMs", _) => where_any(|frame| frame.canvas_ms),
            ("workerMs", _) => where_any(|frame| frame.worker_ms),
            (PAINT, _) if moves(view, rounds) => each(&Sample::paint_ms),
            _ => Samples::default(),
        }
    }
}

/// How many frames `gpuMs` needs, by what the base has shown so far.
fn renders_needed(rounds: &[[Sample; 3]]) -> u32 {
    let times = Vec::from_iter(rounds.iter().filter_map(|[base, ..]| base.gpu_ms));
    if times.is_empty() { 0 } else { renders_to_resolve(median(&times)) }
}

fn renders_to_resolve(gpu_ms: f64) -> u32 {
    (RESOLUTION_MS / (GPU_RESOLUTION_SHARE * gpu_ms)).powi(2).min(MOST_RENDERS).ceil() as u32
}

/// Whether either build does anything in the case's motion. If not, only the gate's own mark is painted.
fn moves(view: &View, rounds: &[[Sample; 3]]) -> bool {
    let mut frames = rounds.iter().flatten().flat_map(|sample| &sample.frames);
    view.case.perf.drag.is_some() || frames.any(|it| it.busy || it.worker_ms.is_some_and(|ms| ms > 0.0))
}

fn paints(rounds: &[[Sample; 3]]) -> Vec<[f64; 3]> {
    let whole = |[base, candidate, control]: &[Sample; 3]| {
        Some([base.paint_ms()?, candidate.paint_ms()?, control.paint_ms()?])
    };
    rounds.iter().filter_map(whole).collect()
}

/// The nearest-rank 95th percentile.
fn p95(frames: &[FrameTiming]) -> f64 {
    let mut times: Vec<f64> = frames.iter().map(|frame| frame.frame_ms).collect();
    times.sort_by(f64::total_cmp);
    times[(times.len() * 95).div_ceil(100) - 1]
}

fn record(row: &mut PerfRow, arm: usize, sample: &Sample) {
    for counter in &mut row.counters {
        add(&mut counter.samples, arm, sample.counters.get(&counter.name).copied());
    }
    for (name, ms) in &sample.passes {
        let at = row.passes.iter().position(|pass| pass.name == *name).unwrap_or(row.passes.len());
        if at == row.passes.len() {
            row.passes.push(PassTime { name: name.clone(), ..PassTime::default() });
        }
        add(&mut row.passes[at].samples, arm, Some(*ms));
    }
}

#[test]
fn a_quick_frame_is_timed_often_enough_to_resolve_a_twentieth_of_it() {
    assert_eq!([4.0, 0.5, 0.25, 0.1, 0.0].map(renders_to_resolve), [1, 16, 64, 400, 400]);
}
