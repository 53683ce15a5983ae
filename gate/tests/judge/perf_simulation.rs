//! The error rates of both perf rules, on seeded noise whose truth is known. `--nocapture` prints them.

use ground_gate::judge::perf::{judge_row, looks, wants_more};
use ground_gate_reports::{Finding, Metric, Options, PerfRow, Verdict};
use rayon::prelude::*;

use crate::fixtures::{Random, options};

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

/// Measures one metric for as long as the rule asks.
fn measure(noise: Noise, slowdown: f64, seed: usize) -> PerfRow {
    let (mut random, options) = (Random::new(seed as u64), Options { early_rounds: Some(5), ..options() });
    let mut load = || {
        let outlier = if random.unit() < noise.share { noise.factor } else { 1.0 };
        10.0 * outlier * (noise.spread * random.normal()).exp()
    };
    let mut row =
        PerfRow { metrics: vec![Metric::default()], metrics_in_run: METRICS_IN_RUN, ..PerfRow::default() };
    for look in options.early_rounds.into_iter().chain(looks(options.rounds)) {
        let samples = &mut row.metrics[0].samples;
        while samples.base.len() < look {
            samples.base.push(load());
            samples.candidate.push(load() * (1.0 + slowdown));
            samples.control.push(load());
        }
        judge_row(&mut row, &options, false);
        if !wants_more(&row, &options) {
            break;
        }
    }
    row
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
    let rows: Vec<_> =
        (0..count * metrics).into_par_iter().map(|seed| measure(noise, slowdown, seed)).collect();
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
