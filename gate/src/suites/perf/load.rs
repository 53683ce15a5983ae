//! The rounds of the load suite: cold loads in real time, and a long run on the virtual clock.

use std::time::Duration;

use anyhow::Result;
use ground_gate_reports::{Counter, LoadFacts, Metric, PerfRow};
use ground_gate_scenes::{LOAD_COUNTERS, Network, Suite, View};

use super::rounds::{Measuring, add, certified};
use crate::load::{Awaited, LoadRecord, Loader, LongRun, Side, Task, Visit};

/// Three frames. A browser reports no task that is shorter, and a paint is only timed to the next frame.
const RESOLUTION_MS: f64 = 50.0;
/// How many of the counters are of cold loads.
const OF_COLD_LOADS: usize = 5;

pub struct Loading<'a> {
    pub loader: &'a Loader<'a>,
    pub arms: [&'a Side; 3],
    /// The same builds over the network.
    pub far: &'a [Side],
    pub network: Network,
    pub fresh: bool,
}

impl Measuring for Loading<'_> {
    const SUITE: Suite = Suite::Load;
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
        let load = LoadFacts {
            network: format!("{name}: {megabits} Mbit/s, {ms} ms for each request, gzip"),
            same_bytes: !self.fresh,
            ..LoadFacts::default()
        };
        PerfRow {
            metrics: Visit::empty(&view.case).metrics().into_iter().map(metric).collect(),
            counters: LOAD_COUNTERS.into_iter().enumerate().map(counter).collect(),
            load: Some(load),
            ..PerfRow::default()
        }
    }

    /// One cold load of each arm is thrown away, so that its server has compressed its files.
    async fn prepare(&self, view: &View, row: &mut PerfRow, awaited: &mut Self::Kept) -> Result<()> {
        let (draws, delay) = tokio::try_join!(self.long_runs(view, row), self.delay(view))?;
        if row.fault.is_none() {
            *awaited = draws.map(|gpu_frame| Awaited { gpu_frame, delay });
            let visits = [0, 1, 2].map(|arm| self.visit(arm, view, awaited[arm]));
            for (awaited, load) in awaited.iter_mut().zip(futures::future::try_join_all(visits).await?) {
                awaited.gpu_frame &= load.visit.is_some_and(|visit| visit.has_drawn());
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
        let mut taken: [LoadRecord; 3] = Default::default();
        for arm in (0..3).map(|turn| (round + turn) % 3) {
            taken[arm] = self.visit(arm, view, awaited[arm]).await?;
        }
        self.note_bytes(row, &taken);
        // It is the long run that looks at the canvases.
        let seen = row.seen.take();
        let visits = certified(row, view, taken, |load| load.visit);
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
        row.load.get_or_insert_default().waterfalls = [visits[0].waterfall(), visits[1].waterfall()];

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
    fn note_bytes(&self, row: &mut PerfRow, [base, cand, _]: &[LoadRecord; 3]) {
        let is_same = self.arms[0].answers_as_in(&cand.answers) && self.arms[1].answers_as_in(&base.answers);
        row.load.get_or_insert_default().same_bytes &= is_same;
    }

    /// The longer of the two builds', so that no arm sees more of a page that goes on changing. A load that goes wrong
    /// has no delay. The long run, or the visit itself, says what went wrong.
    async fn delay(&self, view: &View) -> Result<Duration> {
        let find = |arm: usize| self.loader.load(self.arms[arm], view, Task::FindLargestPaint.into());
        let LoadRecord { largest_paint_delay, answers, .. } = find(1).await?;
        if !self.fresh && self.arms[0].answers_as_in(&answers) {
            return Ok(largest_paint_delay);
        }
        Ok(largest_paint_delay.max(find(0).await?.largest_paint_delay))
    }

    async fn visit(&self, arm: usize, view: &View, awaited: Awaited) -> Result<LoadRecord> {
        self.loader.load(&self.far[arm], view, Task::Visit(awaited).into()).await
    }

    /// Takes one of each arm, all at once, since they count and do not time.
    async fn long_runs(&self, view: &View, row: &mut PerfRow) -> Result<[bool; 3]> {
        let run = |arm: usize| self.loader.load(self.arms[arm], view, Task::LongRun.into());
        let runs = tokio::try_join!(run(0), run(1), run(2))?.into();
        self.note_bytes(row, &runs);
        let Some(runs) = certified(row, view, runs, |load| load.long_run) else { return Ok([false; 3]) };
        for (arm, LongRun { counts, .. }) in runs.iter().enumerate() {
            let counters = row.counters[OF_COLD_LOADS..].iter_mut();
            counters.zip(counts).for_each(|(counter, count)| add(&mut counter.samples, arm, Some(*count)));
        }
        Ok(runs.map(|run| run.draws_at_start))
    }
}
