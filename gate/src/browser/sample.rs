//! Measures one load: its frames for the perf suite, or what it leaks for the load suite.

use std::collections::BTreeMap;

use ground_gate_scenes::START_COUNTERS;

use super::film::Film;
use super::steps::{Steps, play};
use super::tab::Tab;
use super::{clock, measure, pose, rest, steps};
use crate::load::{Fault, FrameTiming, LongRun, Sample, Timed, Turns, mean};

const IDLE_FRAMES: u32 = 30;
const REPETITIONS: u32 = 5;
/// Frames that are thrown away first, and renders that are timed pass by pass, where the arms take turns by frames.
const FEW: u32 = 3;
/// Of the frames that are timed after the motion, for a GPU that is too quick for the timer.
const RENDERS_IN_A_TURN: u32 = 20;

/// The counters and Chrome's count of script, as they stand.
struct Reading(BTreeMap<String, f64>, f64);

impl Reading {
    async fn of(tab: &Tab<'_>) -> Result<Self, Fault> {
        Ok(Self(measure::counters(tab).await?, measure::script_ms(tab).await?))
    }
}

/// With no other load open.
pub async fn alone(
    tab: &Tab<'_>,
    Timed { filmed, fewest_renders: fewest }: Timed<'_>,
) -> Result<Sample, Fault> {
    play(tab).await?;
    let mut film = Film::of(filmed);
    let (perf, start) = (&tab.view.case.perf, Reading::of(tab).await?);

    // The fastest repetition is the one least disturbed. These renders also warm the page up.
    let each = perf.renders.max(fewest);
    let renders = measure::measure_renders(tab, REPETITIONS * each, false).await?;
    let repetitions = renders.chunks(each as usize);
    let gpu_ms =
        repetitions.filter_map(|renders| mean(renders.iter().filter_map(|it| it.gpu_ms))).reduce(f64::min);

    let before = Reading::of(tab).await?;
    measure::begin_motion(tab).await?;
    let mut frames = Vec::new();
    for frame in 0..perf.frames {
        frames.push(film.measure(tab, frame).await?);
    }
    measure::end_motion(tab, perf.frames - 1).await?;
    let sample = after_motion(tab, frames, &film, [&start, &before]).await?;
    finish(tab, Sample { gpu_ms, renders: renders.len().min(each as usize), ..sample }, perf.renders).await
}

/// As arm `arm` of a round whose loads are all open.
pub async fn in_turns(
    tab: &Tab<'_>,
    Timed { filmed, fewest_renders: fewest }: Timed<'_>,
    turns: &Turns,
    arm: usize,
) -> Result<Sample, Fault> {
    play(tab).await?;
    let mut film = Film::of(filmed);
    let (perf, start) = (&tab.view.case.perf, Reading::of(tab).await?);
    turns.meet(arm).await;
    for _ in 0..FEW {
        turns.take(arm, measure::measure_frame(tab, None, false)).await?;
    }
    let before =
        turns.take(arm, async { measure::begin_motion(tab).await.and(Reading::of(tab).await) }).await?;
    let mut frames = Vec::new();
    for frame in 0..perf.frames {
        frames.push(turns.take(arm, film.measure(tab, frame)).await?);
    }
    let last = async {
        measure::end_motion(tab, perf.frames - 1).await?;
        after_motion(tab, frames, &film, [&start, &before]).await
    };
    let mut sample = turns.take(arm, last).await?;
    let mut times = Vec::from_iter(sample.frames.iter().filter_map(|frame| frame.gpu_ms));
    for _ in 0..fewest.div_ceil(RENDERS_IN_A_TURN) {
        let lacking = if times.is_empty() { 0 } else { fewest.saturating_sub(times.len() as u32) };
        let more =
            turns.take(arm, measure::measure_renders(tab, lacking.min(RENDERS_IN_A_TURN), false)).await?;
        times.extend(more.iter().filter_map(|frame| frame.gpu_ms));
    }
    (sample.renders, sample.gpu_ms) = (times.len(), mean(times.into_iter()));
    let sample = turns.take(arm, finish(tab, sample, perf.renders.min(FEW))).await?;
    // Closing a page takes the processor too.
    turns.meet(arm).await;
    Ok(sample)
}

async fn after_motion(
    tab: &Tab<'_>,
    frames: Vec<FrameTiming>,
    film: &Film,
    [start, before]: [&Reading; 2],
) -> Result<Sample, Fault> {
    let (Reading(mut counters, script_ms), count) = (Reading::of(tab).await?, frames.len() as f64);
    counters.insert("rendersPerFrame".into(), (counters["renders"] - before.0["renders"]) / count);
    counters.insert("bytesFetched".into(), tab.watch.borrow().record.bytes_fetched as f64);
    for (once, each_frame) in START_COUNTERS {
        counters.insert(once.into(), start.0[each_frame]);
        counters.insert(each_frame.into(), counters[each_frame] - start.0[each_frame]);
    }
    let script_ms = (script_ms - before.1) / count;
    Ok(Sample { frames, script_ms, counters, paint_unseen: film.has_failed(), ..Sample::default() })
}

async fn finish(tab: &Tab<'_>, mut sample: Sample, renders: u32) -> Result<Sample, Fault> {
    if sample.gpu_ms.is_some() || sample.frames.iter().any(|frame| frame.gpu_ms.is_some()) {
        sample.passes = measure::measure_passes(tab, renders).await?;
    } else {
        sample.idle_canvas = measure::has_drawn(tab).await?;
    }
    pose::record_named(tab, &[]).await.map(|()| sample)
}

/// The case's motion, and then a rest.
pub async fn long_run(tab: &Tab<'_>) -> Result<LongRun, Fault> {
    let steps = Steps::begin_with_canvas(tab).await?;
    let draws_at_start =
        steps::start_up(tab).await?.drawn > 0 && measure::counters(tab).await?["drawCalls"] > 0.0;
    steps.finish().await?;
    let (memory, heap) = (measure::counters(tab).await?["gpuMemory"], measure::heap_bytes(tab).await?);
    measure::measure_motion(tab).await?;
    rest::come_to_rest(tab).await?;
    let rested = measure::counters(tab).await?;
    clock::frames(tab, IDLE_FRAMES, None).await?;
    let last = measure::counters(tab).await?;
    let growth =
        [last["gpuMemory"] - memory, measure::heap_bytes(tab).await? - heap].map(|bytes| bytes.max(0.0));
    pose::record_named(tab, &[]).await?;
    Ok(LongRun {
        draws_at_start,
        counts: [last["drawingFrames"] - rested["drawingFrames"], memory, growth[0], growth[1]],
    })
}
