//! What the rule for random scenes must see, though light and grain may stay.

use ground_gate_reports::DistributionReason;
use ground_gate_scenes::{Case, Config};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::scene::{DENSE, SIDE};
use crate::judge::distribution::{Tally, wants_more};
use crate::judge::pair_unscored;
use crate::load::{Buffer, Pose, Role, Samples, Shot};

fn pose(samples: Vec<f32>) -> Pose {
    let buffer = Buffer { width: SIDE, height: SIDE, samples: Samples::F32(samples) };
    Pose { shots: vec![Shot::new("light", Role::Named, buffer)], ..Pose::default() }
}

fn stochastic_case() -> Case {
    Config::parse("version = 1\n[[case]]\nname = 'scene'\nstochastic = true").unwrap().cases.remove(0)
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
