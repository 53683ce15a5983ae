//! How many rounds a timed view takes, and the error rates of both rules on seeded noise. `--nocapture` prints those.

use std::cell::RefCell;

use anyhow::Result;
use ground_gate_reports::{Finding, Metric, Options, PerfRow, Verdict};
use ground_gate_scenes::{Config, Suite, View};
use rand_pcg::Pcg64;
use rand_pcg::rand_core::{Rng, SeedableRng};
use rayon::prelude::*;

use super::{config, fake, page, side};
use crate::judge::Policy;
use crate::load::{Fault, FrameRate, FrameTiming, LoadRecord, Loader, Sample};
use crate::suites::perf::{self, rounds};

fn policy(config: &Config) -> Policy {
    Policy::new(Options { certify: 0.1, rounds: 7, early_rounds: Some(5), ..Options::default() }, config)
}

fn timed(frame_ms: f64) -> LoadRecord {
    let frames = vec![FrameTiming { frame_ms, ..FrameTiming::default() }; 4];
    LoadRecord { sample: Some(Sample { frames, ..Sample::default() }), ..page(9) }
}

async fn perf_row(loader: &Loader<'_>, config: &Config) -> PerfRow {
    let arms = [&side("base").await, &side("cand").await, &side("control").await];
    perf::run(loader, &policy(config), (Suite::Perf, true), &config.cases[0].views(), arms)
        .await
        .unwrap()
        .rows
        .remove(0)
}

#[tokio::test]
async fn a_clear_pass_takes_five_rounds_in_rotating_order() {
    let loader = fake(|_, _, earlier| timed(10.0 + 0.001 * earlier as f64));
    assert_eq!(perf_row(&loader, &config("")).await.verdict, Verdict::Pass);
    let sides = loader.backend.sides.take();
    assert_eq!(sides[..9].join(" "), "base cand control cand control base control base cand");
    assert_eq!(sides.len(), 15);
}

#[tokio::test]
async fn a_slowdown_is_not_failed_at_the_early_look_but_at_the_next() {
    let loader =
        fake(|side, _, earlier| timed(if side == "cand" { 13.0 } else { 10.0 } + 0.001 * earlier as f64));
    assert_eq!(perf_row(&loader, &config("")).await.verdict, Verdict::Fail);
    assert_eq!(loader.backend.loads(), [7, 7]);
}

#[tokio::test]
async fn a_load_that_stops_ends_the_rounds() {
    let loader = fake(|side, _, earlier| LoadRecord {
        stopped: (side == "cand" && earlier == 1).then(|| Fault::Page("it hung".into())),
        ..timed(10.0)
    });
    assert_eq!(perf_row(&loader, &config("")).await.verdict, Verdict::Fail);
    assert_eq!(loader.backend.loads(), [2, 2]);
}

#[tokio::test]
async fn one_arm_with_a_view_transition_has_all_timed_again_at_a_limited_frame_rate() {
    let loader = fake(|side, spec, earlier| {
        assert_eq!(spec.frame_rate == FrameRate::Unlimited, earlier == 0);
        LoadRecord { needs_pacing: side == "cand" && earlier == 0, ..timed(10.0) }
    });
    assert_eq!(perf_row(&loader, &config("")).await.verdict, Verdict::Pass);
    assert_eq!(loader.backend.loads(), [6, 6]);
}

const METRICS_IN_RUN: usize = 24;
const RUNS: usize = 200;
const SLOWED: usize = 500;

/// Lognormal noise, in which a share of the loads takes longer by a factor.
#[derive(Clone, Copy)]
struct Noise {
    spread: f64,
    share: f64,
    factor: f64,
}

fn lognormal(spread: f64) -> Noise {
    Noise { spread, share: 0.0, factor: 1.0 }
}

/// One metric, whose samples are that noise.
struct Simulated(Noise, f64, RefCell<Pcg64>);

impl rounds::Measuring for Simulated {
    const SUITE: Suite = Suite::Perf;
    type Kept = ();

    fn new_row(&self, _: &View) -> PerfRow {
        PerfRow { metrics: vec![Metric::default()], ..PerfRow::default() }
    }

    async fn prepare(&self, _: &View, _: &mut PerfRow, (): &mut ()) -> Result<()> {
        Ok(())
    }

    async fn round(&self, _: usize, _: &View, row: &mut PerfRow, (): &mut ()) -> Result<()> {
        let Self(noise, slowdown, random) = self;
        let unit = || (f64::from(random.borrow_mut().next_u32()) + 0.5) / 4_294_967_296.0;
        for (arm, scale) in [1.0, 1.0 + slowdown, 1.0].into_iter().enumerate() {
            let outlier = if unit() < noise.share { noise.factor } else { 1.0 };
            let normal = (-2.0 * unit().ln()).sqrt() * (std::f64::consts::TAU * unit()).cos();
            rounds::add(
                &mut row.metrics[0].samples,
                arm,
                Some(10.0 * outlier * (noise.spread * normal).exp() * scale),
            );
        }
        Ok(())
    }
}

fn measure(config: &Config, noise: Noise, slowdown: f64, seed: usize) -> PerfRow {
    let (mut policy, suite) =
        (policy(config), Simulated(noise, slowdown, Pcg64::seed_from_u64(seed as u64).into()));
    policy.perf_views = METRICS_IN_RUN;
    let (loader, views) = (fake(|_, _, _| unreachable!("it loads no page")), config.cases[0].views());
    futures::executor::block_on(rounds::take_rounds(&loader, &policy, &views, &suite)).unwrap().rows.remove(0)
}

/// In percent.
#[derive(Debug)]
struct Rates {
    bootstrap_fails: f64,
    fails: f64,
    incomplete: f64,
    passes: f64,
}

/// The outcomes of `count` runs of `metrics` metrics each.
fn rates(name: &str, noise: Noise, slowdown: f64, count: usize, metrics: usize) -> Rates {
    let config = config("");
    let rows: Vec<_> =
        (0..count * metrics).into_par_iter().map(|seed| measure(&config, noise, slowdown, seed)).collect();
    let percent = |test: &dyn Fn(&[PerfRow]) -> bool| {
        100.0 * rows.chunks(metrics).filter(|run| test(run)).count() as f64 / count as f64
    };
    let ends = |verdict| percent(&|run| run.iter().map(|row| row.verdict).max() == Some(verdict));
    let screened = |row: &PerfRow| row.metrics[0].bootstrap.as_ref().unwrap().finding == Finding::Fail;
    let rates = Rates {
        bootstrap_fails: percent(&|run| run.iter().any(screened)),
        fails: ends(Verdict::Fail),
        incomplete: ends(Verdict::Incomplete),
        passes: ends(Verdict::Pass),
    };
    let rounds =
        rows.iter().map(|row| row.metrics[0].samples.base.len()).sum::<usize>() as f64 / rows.len() as f64;
    println!("{name}, slowdown {slowdown}, {count} x {metrics}: {rates:.1?}, {rounds:.1} rounds a metric");
    rates
}

const OUTLIERS: Noise = Noise { spread: 0.02, share: 0.1, factor: 1.3 };
const BIMODAL: Noise = Noise { spread: 0.02, share: 0.5, factor: 1.1 };

#[test]
#[ignore = "make soak"]
fn at_most_one_unchanged_run_in_a_hundred_fails() {
    for (name, noise) in
        [("2%", lognormal(0.02)), ("5%", lognormal(0.05)), ("outliers", OUTLIERS), ("bimodal", BIMODAL)]
    {
        let rates = rates(name, noise, 0.0, RUNS, METRICS_IN_RUN);
        assert!(rates.fails <= 1.0 && rates.passes >= 90.0, "{name}: {rates:?}");
        assert!(rates.bootstrap_fails >= 10.0, "the bootstrap rule alone is known to be worse: {rates:?}");
    }
}

#[test]
fn a_slowdown_of_5_percent_is_caught_at_2_percent_of_noise() {
    assert!(rates("2%", lognormal(0.02), 0.05, SLOWED, 1).fails >= 95.0);
}

#[test]
fn a_slowdown_of_20_percent_never_passes() {
    for (name, noise) in [("5%", lognormal(0.05)), ("outliers", OUTLIERS), ("bimodal", BIMODAL)] {
        assert_eq!(rates(name, noise, 0.2, SLOWED, 1).passes, 0.0);
    }
}

/// The rule gives a slowdown of exactly the certified size one chance in a hundred at each of seven looks.
#[test]
fn noise_that_hides_a_slowdown_of_10_percent_is_incomplete() {
    let rates = rates("20%", lognormal(0.2), 0.1, SLOWED, 1);
    assert!(rates.incomplete >= 85.0 && rates.passes <= 7.0, "{rates:?}");
}
