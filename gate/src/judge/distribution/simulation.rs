//! The rule's error rates, on seeded scenes whose truth is known. `--nocapture` prints them.

use ground_gate_reports::{DistributionReason, Verdict};
use ground_gate_scenes::{Case, Config};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use rayon::prelude::*;

use super::{Tally, level, looks, wants_more};
use crate::judge::pairing::pair_unscored;
use crate::judge::{Buffer, Pose, Role, Samples, Shot};

const SIDE: u32 = 16;

/// Red points, thrown at a square.
#[derive(Clone, Copy)]
struct Scene {
    /// How many land in a pixel, on average.
    rate: f64,
    light: f64,
    /// A factor on the rate in the first 2x2 pixels.
    corner: f64,
}

const DENSE: Scene = Scene { rate: 100.0, light: 1.0, corner: 1.0 };
const fn stars(count: f64, light: f64) -> Scene {
    Scene { rate: count / (SIDE * SIDE) as f64, light, corner: 1.0 }
}

impl Scene {
    fn draw(self, random: &mut Pcg32) -> Vec<f32> {
        let mut unit = || (f64::from(random.next_u32()) + 0.5) / 2.0_f64.powi(32);
        let mut samples = vec![0.0; (4 * SIDE * SIDE) as usize];
        for at in 0..SIDE * SIDE {
            let rate = self.rate * if at % SIDE < 2 && at / SIDE < 2 { self.corner } else { 1.0 };
            let mut count = 0.0;
            if rate > 20.0 {
                count = (rate + (-2.0 * rate * unit().ln()).sqrt() * (std::f64::consts::TAU * unit()).cos())
                    .round();
            } else {
                let mut left = rate + unit().ln();
                while left > 0.0 {
                    (count, left) = (count + 1.0, left + unit().ln());
                }
            }
            samples[4 * at as usize] = (count * self.light) as f32;
        }
        samples
    }
}

fn pose(samples: Vec<f32>) -> Pose {
    let buffer = Buffer { width: SIDE, height: SIDE, samples: Samples::F32(samples) };
    Pose { shots: vec![Shot::new("light", Role::Named, buffer)], ..Pose::default() }
}

fn stochastic_case() -> Case {
    Config::parse("version = 1\n[[case]]\nname = 'scene'\nstochastic = true").unwrap().cases.remove(0)
}

/// The shares of `runs` that pass, are incomplete and fail.
fn rates(name: &str, [base, candidate]: [Scene; 2], runs: u64) -> [f64; 3] {
    let case = &stochastic_case();
    let run = |run: u64| {
        let (mut random, mut tally) = (Pcg32::new(run, 7), Tally::default());
        for look in looks(case.seeds.most) {
            while tally.seeds < look {
                tally.add(&pair_unscored(&pose(base.draw(&mut random)), &pose(candidate.draw(&mut random))));
            }
            let (found, steady) = tally.conclude(case, level(case.seeds.most, 1));
            let has_moved = matches!(found.findings.first(), Some(DistributionReason::Moved { .. }));
            if has_moved || steady[0].row.differs() {
                return Verdict::Fail;
            } else if found.findings.is_empty() && (!wants_more(&found) || look == case.seeds.most) {
                return Verdict::Pass;
            }
        }
        Verdict::Incomplete
    };
    let verdicts: Vec<_> = (0..runs).into_par_iter().map(run).collect();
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

#[test]
fn a_nan_under_one_seed_is_no_pass() {
    let case = &stochastic_case();
    let (mut random, mut tally) = (Pcg32::new(1, 7), Tally::default());
    for seed in 0..24 {
        let [base, mut candidate] = [(); 2].map(|()| DENSE.draw(&mut random));
        if seed == 5 {
            candidate[9] = f32::NAN;
        }
        tally.add(&pair_unscored(&pose(base), &pose(candidate)));
    }
    assert_eq!(
        tally.conclude(case, 0.01).0.findings,
        [DistributionReason::NonFinite { buffer: "light".into() }]
    );
}

#[test]
fn one_steady_pixel_over_the_noise_of_either_build_is_seen() {
    let case = &stochastic_case();
    for side in 0..2 {
        let (mut random, mut tally) = (Pcg32::new(1, 7), Tally::default());
        for _ in 0..12 {
            let mut sides = [(); 2].map(|()| DENSE.draw(&mut random));
            sides[side][8] = 100.5;
            let [base, candidate] = sides.map(pose);
            tally.add(&pair_unscored(&base, &candidate));
        }
        assert_eq!(tally.conclude(case, 0.01).1[0].row.score.as_ref().map(|score| score.differing), Some(1));
        // At a level that twelve seeds cannot reach, it is a doubt and no difference.
        let (found, steady) = tally.conclude(case, 1e-4);
        let doubt = DistributionReason::SteadyPixels { buffer: "light".into(), pixels: 1 };
        assert!(found.findings.contains(&doubt) && wants_more(&found) && !steady[0].row.differs());
    }
}

#[test]
fn streaks_that_turn_and_grain_that_takes_colour_fail_though_light_and_grain_stay() {
    let case = &stochastic_case();
    // Each sample is the sum of the noise at its pixel and at one `step` on. A channel starts `apart` from the last.
    let draw = |(step, apart): (usize, usize), random: &mut Pcg32| {
        let noise = Vec::from_iter((0..1000).map(|_| (random.next_u32() >> 24) as f32));
        let sample = |at: usize| [0, step].map(|step| noise[at / 4 + at % 4 % 3 * apart + step]).iter().sum();
        pose((0..(4 * SIDE * SIDE) as usize).map(sample).collect())
    };
    let changes = [
        ([(1, 0), (16, 0)], "between pixels"),
        ([(15, 0), (17, 0)], "1 across and 1 down"),
        ([(1, 0), (1, 300)], "the colour in its grain"),
    ];
    for (sides, words) in changes {
        let (mut random, mut tally) = (Pcg32::new(1, 7), Tally::default());
        for _ in 0..24 {
            let [base, candidate] = sides.map(|side| draw(side, &mut random));
            tally.add(&pair_unscored(&base, &candidate));
        }
        let found = tally.conclude(case, 0.001).0;
        assert!(found.has_moved() && found.findings[0].to_string().contains(words), "{:?}", found.findings);
    }
}
