//! The rounds of the load suite: cold loads in real time, and a long run on the virtual clock.

use std::time::Duration;

use anyhow::Result;
use ground_gate_reports::{Counter, Fetched, LoadFacts, Metric, PerfRow};
use ground_gate_scenes::{LOAD_COUNTERS, Network, View};

use super::{Measuring, add, certified};
use crate::browser::{Awaited, Fault, Keep, Manner, Purpose, Served, Tab};
use crate::judge::Coverage;
use crate::judge::perf::sights::Visit;
use crate::suites::Stage;

/// Three frames. A browser reports no task that is shorter, and a paint is only timed to the next frame.
const RESOLUTION_MS: f64 = 50.0;
const IDLE_FRAMES: u32 = 30;
/// How many of the counters are of cold loads.
const OF_COLD_LOADS: usize = 5;

pub struct Loading<'a> {
    pub stage: &'a Stage<'a>,
    pub arms: [&'a Served; 3],
    /// The same builds over the network.
    pub far: &'a [Served],
    pub network: Network,
}

impl Measuring for Loading<'_> {
    const NAME: &'static str = "load";
    /// For each arm.
    type Kept = [Awaited; 3];

    fn new_row(&self, view: &View) -> PerfRow {
        let metric = |(name, _)| Metric { name, resolution: RESOLUTION_MS, ..Metric::default() };
        let counter = |(at, name): (usize, &str)| Counter {
            name: name.into(),
            varies: at < OF_COLD_LOADS || name == "heapGrowth",
            ..Counter::default()
        };
        let (name, megabits, ms) = self.network.figures();
        let mut load = LoadFacts::default();
        load.network = format!("{name}: {megabits} Mbit/s, {ms} ms for each request, gzip");
        PerfRow {
            metrics: Visit::empty(&view.case).metrics().into_iter().map(metric).collect(),
            counters: LOAD_COUNTERS.into_iter().enumerate().map(counter).collect(),
            load: Some(load),
            ..PerfRow::default()
        }
    }

    /// One cold load of each arm is thrown away, so that its server has compressed its files.
    async fn prepare(&self, view: &View, row: &mut PerfRow, awaited: &mut Self::Kept) -> Result<()> {
        let draws = self.long_runs(view, row).await?;
        if row.fault.is_none() {
            // Every arm waits as long, so that none sees more of a page that goes on changing.
            let (base, candidate) = tokio::try_join!(self.delay(0, view), self.delay(1, view))?;
            *awaited = draws.map(|gpu_frame| Awaited { gpu_frame, delay: base.max(candidate) });
            let visits = [0, 1, 2].map(|arm| self.visit(arm, view, awaited[arm]));
            for (awaited, (visit, _)) in awaited.iter_mut().zip(futures::future::try_join_all(visits).await?)
            {
                awaited.gpu_frame &= visit.is_some_and(|visit| visit.has_drawn());
            }
        }
        Ok(())
    }

    async fn round(
        &self,
        round: usize,
        view: &View,
        row: &mut PerfRow,
        awaited: &mut Self::Kept,
    ) -> Result<()> {
        let mut taken: [(Option<Visit>, Coverage); 3] = Default::default();
        for arm in (0..3).map(|turn| (round + turn) % 3) {
            taken[arm] = self.visit(arm, view, awaited[arm]).await?;
        }
        // It is the long run that looks at the canvases.
        let seen = row.seen.take();
        let visits = certified(row, view, taken);
        row.seen = seen;
        let Some(visits) = visits else { return Ok(()) };
        for (arm, visit) in visits.iter().enumerate() {
            row.metrics
                .iter_mut()
                .zip(visit.metrics())
                .for_each(|(it, (_, ms))| add(&mut it.samples, arm, ms));
            row.counters
                .iter_mut()
                .zip(visit.counters())
                .for_each(|(it, count)| add(&mut it.samples, arm, Some(count)));
        }
        let waterfalls = [visits[0].waterfall(), visits[1].waterfall()];
        row.notes = Vec::from_iter(most_grown(&waterfalls));
        row.load.get_or_insert_default().waterfalls = waterfalls;

        // A long run gives the same counts each time, as a rule, so it is repeated only while they differ.
        let differs = |Counter { samples, tolerance, .. }: &Counter| {
            let all = || samples.base.iter().chain(&samples.control).chain(&samples.candidate).copied();
            all().fold(0.0, f64::max) - all().fold(f64::MAX, f64::min) > *tolerance
        };
        let long = &row.counters[OF_COLD_LOADS..];
        if long[0].samples.base.len() <= round && long.iter().any(differs) {
            self.long_runs(view, row).await?;
        }
        Ok(())
    }
}

impl Loading<'_> {
    /// A load that goes wrong has no delay. The long run, or the visit itself, says what went wrong.
    async fn delay(&self, arm: usize, view: &View) -> Result<Duration> {
        let purpose = Purpose { real_spin: true, ..Purpose::default() };
        let find = async |tab: &mut Tab| tab.delay_of_largest_paint().await;
        Ok(self.stage.look(self.arms[arm], view, &purpose, find).await?.0.unwrap_or_default())
    }

    async fn visit(&self, arm: usize, view: &View, awaited: Awaited) -> Result<(Option<Visit>, Coverage)> {
        let manner = Manner { live: true, ..Manner::default() };
        let visit = async |tab: &mut Tab| tab.visit(awaited).await;
        let (visit, coverage) =
            self.stage.look_as(&self.far[arm], view, (&Purpose::default(), manner), visit).await?;
        Ok((visit.ok(), coverage))
    }

    /// Takes one of each arm, all at once, since they count and do not time.
    async fn long_runs(&self, view: &View, row: &mut PerfRow) -> Result<[bool; 3]> {
        let purpose = Purpose { real_spin: true, ..Purpose::default() };
        let manner = Manner { weighs: true, ..Manner::default() };
        let run = async |arm: usize| {
            let looked =
                self.stage.look_as(self.arms[arm], view, (&purpose, manner), async |tab| long_run(tab).await);
            looked.await.map(|(outcome, coverage)| (outcome.ok(), coverage))
        };
        let Some(runs) = certified(row, view, tokio::try_join!(run(0), run(1), run(2))?.into()) else {
            return Ok([false; 3]);
        };
        for (arm, (_, counts)) in runs.iter().enumerate() {
            let counters = row.counters[OF_COLD_LOADS..].iter_mut();
            counters.zip(counts).for_each(|(counter, count)| add(&mut counter.samples, arm, Some(*count)));
        }
        Ok(runs.map(|(draws, _)| draws))
    }
}

/// The case's motion, and then a rest. Gives whether the page draws as it starts, and the last four counters.
async fn long_run(tab: &mut Tab<'_>) -> Result<(bool, [f64; 4]), Fault> {
    let draws = tab.draws_at_start().await?;
    tab.finish_steps().await?;
    let (memory, heap) = (tab.counters().await?["gpuMemory"], tab.heap_bytes().await?);
    tab.measure_motion().await?;
    tab.come_to_rest().await?;
    let rested = tab.counters().await?;
    tab.frames(IDLE_FRAMES, None).await?;
    let last = tab.counters().await?;
    let growth = [last["gpuMemory"] - memory, tab.heap_bytes().await? - heap].map(|bytes| bytes.max(0.0));
    tab.record(Keep::NOTHING, false).await?;
    Ok((draws, [last["drawingFrames"] - rested["drawingFrames"], memory, growth[0], growth[1]]))
}

/// The request that the candidate has added or enlarged most, in words.
fn most_grown([base, candidate]: &[Vec<Fetched>; 2]) -> Option<String> {
    // A file that only changed its name is no bigger.
    let was = |new: &Fetched| {
        base.iter().find(|old| old.url == new.url || old.bytes == new.bytes).map(|old| old.bytes)
    };
    let rise = |request: &Fetched| request.bytes - was(request).unwrap_or(-1.0);
    let request =
        candidate.iter().filter(|request| rise(request) > 0.0).max_by(|a, b| rise(a).total_cmp(&rise(b)))?;
    let before = was(request).map_or("is new".into(), |bytes| format!("was {bytes}"));
    Some(format!(
        "The request that grew most is {}: it has {} bytes, and {before}.",
        request.url, request.bytes
    ))
}
