//! The Rust twin: its intervals enclose, and the shipped fixture is its own.

use std::array::from_fn;

use proptest::array::{uniform2, uniform3, uniform5};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use static_ground::maths::{iv_add, iv_scale, iv_snoise_ball, snoise};
use static_ground::warp::{Field, Sample};
use static_ground::{QUARTZ, fixture};

/// Where in a range to look: its ends matter most.
fn side() -> impl Strategy<Value = f32> {
    prop_oneof![Just(-1.0), Just(1.0), -1.0..1.0f32]
}

fn holds([lo, hi]: [f32; 2], value: f32) -> bool {
    lo <= value && value <= hi
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_ball_encloses_the_noise(
        centre in uniform3(-300.0..300.0f32),
        radius in 0.001..0.3f32,
        towards in uniform3(side()),
    ) {
        let length = towards.iter().map(|part| part * part).sum::<f32>().sqrt().max(1.0);
        let point = from_fn(|i| centre[i] + radius * towards[i] / length);
        prop_assert!(holds(iv_snoise_ball(centre, radius), snoise(point)));
    }

    #[test]
    fn sums_and_multiples_enclose(a in uniform3(-9.0..9.0f32), b in uniform3(-9.0..9.0f32), s in -9.0..9.0f32) {
        let [[a_lo, a, a_hi], [b_lo, b, b_hi]] = [a, b].map(|mut three| {
            three.sort_by(f32::total_cmp);
            three
        });
        prop_assert!(holds(iv_add([a_lo, a_hi], [b_lo, b_hi]), a + b));
        prop_assert!(holds(iv_scale([a_lo, a_hi], s), a * s));
    }

    #[test]
    fn a_cell_of_a_tile_encloses_its_warped_coverage(
        origin in uniform3(-50.0..50.0f32),
        (frequency, period, phase) in (0.3..2.0f32, 5.0..90.0f32, 0.0..1.0f32),
        (slope, z, flow) in (uniform2(-0.6..0.6f32), 3.5..4.5f32, uniform2(-0.05..0.05f32)),
        spread in uniform3(0.01..1.0f32),
        at in uniform5(side()),
    ) {
        let field = Field { frequency, origin, mid_plane: 4.0, period, phase };
        let spread = Sample { slope: [0.005 * spread[0]; 2], z: 0.02 * spread[1], flow: [0.003 * spread[2]; 2] };
        let sample = Sample {
            slope: from_fn(|i| slope[i] + at[i] * spread.slope[i]),
            z: z + at[2] * spread.z,
            flow: from_fn(|i| flow[i] + at[3 + i] * spread.flow[i]),
        };
        let bound = field.bound(Sample { slope, z, flow }, spread);
        prop_assert!(holds(bound, field.coverage(sample)));
    }
}

#[test]
fn the_bound_on_a_single_sample_is_its_coverage() {
    let field = Field { frequency: 1.0, origin: [3.0, 7.0, 2.0], mid_plane: 4.0, period: 40.0, phase: 0.3 };
    let sample = Sample { slope: [0.1, -0.2], z: 4.05, flow: [0.01, 0.02] };
    let none = Sample { slope: [0.0; 2], z: 0.0, flow: [0.0; 2] };
    assert_ne!(field.coverage(sample), 0.0);
    assert_eq!(field.bound(sample, none), [field.coverage(sample); 2]);
}

#[test]
fn the_shipped_fixture_is_current() {
    let shipped = QUARTZ.get_file("static/ground/glsl-parity.json").unwrap().contents();
    assert!(
        serde_json::from_slice::<Value>(shipped).ok() == serde_json::from_str(&fixture::generate()).ok(),
        "write it again: cargo run -p static-ground --example parity > static-ground/quartz/static/ground/glsl-parity.json"
    );
}
