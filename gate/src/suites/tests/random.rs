//! How many seeds a stochastic view takes, and the error rates of its verdict. `--nocapture` prints those.

use ground_gate_reports::Verdict;
use rand_pcg::Pcg32;
use rayon::prelude::*;

use super::{config, exact_row, fake, page, record_of};
use crate::judge::tests::scene::{DENSE, SIDE, Scene, stars};
use crate::load::{Buffer, Fault, LoadRecord, LoadSpec, Random, Role, Samples};

const STOCHASTIC: &str = "stochastic = true";

fn seed_of(spec: LoadSpec) -> u32 {
    if let Random::Seed(seed) = spec.random { seed } else { 0 }
}

#[tokio::test]
async fn builds_that_draw_alike_under_each_seed_take_three() {
    let loader = fake(|_, spec, _| page(9 + seed_of(spec) as u8));
    assert_eq!(exact_row(&loader, &config(STOCHASTIC)).await.verdict, Verdict::Pass);
    assert_eq!(loader.backend.loads(), [3, 3]);
}

#[tokio::test]
async fn a_candidate_that_stops_under_one_seed_fails_and_takes_no_more() {
    let loader = fake(|side, spec, earlier| {
        let stopped = (side == "cand" && earlier == 1).then(|| Fault::Page("it hung".into()));
        LoadRecord { stopped, ..page(9 + seed_of(spec) as u8) }
    });
    assert_eq!(exact_row(&loader, &config(STOCHASTIC)).await.verdict, Verdict::Fail);
    assert_eq!(loader.backend.loads(), [2, 2]);
}

/// The shares of `runs` that pass, are incomplete and fail.
fn rates(name: &str, scenes: [Scene; 2], runs: u64) -> [f64; 3] {
    let (config, runtime) = (config(STOCHASTIC), tokio::runtime::Runtime::new().unwrap());
    let run = |run: u64| {
        let streams = std::cell::RefCell::new([7, 8].map(|stream| Pcg32::new(run, stream)));
        let loader = fake(move |side, _, _| {
            let at = usize::from(side == "cand");
            let samples = Samples::F32(scenes[at].draw(&mut streams.borrow_mut()[at]));
            let mut load = record_of("light", Role::Named, Buffer { width: SIDE, height: SIDE, samples });
            load.poses[0].shots.append(&mut page(9).poses[0].shots);
            load
        });
        runtime.block_on(exact_row(&loader, &config)).verdict
    };
    // The suite draws its pictures on rayon's threads, so these runs need others.
    let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
    let verdicts: Vec<_> = pool.install(|| (0..runs).into_par_iter().map(run).collect());
    let share = |verdict| verdicts.iter().filter(|&&own| own == verdict).count() as f64 / runs as f64;
    let rates = [Verdict::Pass, Verdict::Incomplete, Verdict::Fail].map(share);
    println!("{name}, {runs} runs: pass, incomplete, fail {:.1?}%", rates.map(|rate| 100.0 * rate));
    rates
}

fn false_fails(runs: u64) {
    let [passes, _, fails] = rates("dense", [DENSE; 2], runs);
    assert!(passes >= 0.98 && fails <= 0.01);
    for count in [1000.0, 60.0, 3.0] {
        assert!(rates(&format!("{count} stars"), [stars(count, 1.0); 2], runs)[2] <= 0.01);
    }
}

fn faults(runs: u64) {
    let scenes = [
        ("dense, 2% brighter", [DENSE, Scene { light: 1.02, ..DENSE }]),
        ("dense, a quarter of the points", [DENSE, Scene { rate: 25.0, light: 4.0, ..DENSE }]),
        ("dense, 20% more in one cell of 64", [DENSE, Scene { corner: 1.2, ..DENSE }]),
        ("1000 stars, half as many, twice as bright", [stars(1000.0, 1.0), stars(500.0, 2.0)]),
        ("60 stars, 30% more", [stars(60.0, 1.0), stars(78.0, 1.0)]),
    ];
    for (name, scenes) in scenes {
        assert!(rates(name, scenes, runs)[2] >= 0.9, "{name}");
    }
}

#[test]
fn unchanged_scenes_do_not_fail_and_faults_do() {
    false_fails(10);
    faults(2);
}

#[test]
#[ignore = "make soak"]
fn at_most_one_unchanged_run_in_a_hundred_fails_whether_dense_or_sparse() {
    false_fails(2000);
    faults(200);
}
