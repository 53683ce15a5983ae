//! The scorer against the reference, and against itself on other instructions and thread counts.

use ground_gate::internals::{Buffer, Mark, Samples, distance, marks, score, score_portably};
use ground_gate_reports::{Format, Picks, Region, Score};
use half::f16;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::fixtures::{Random, buffer, edited, with_pixel};
use crate::reference;

const LIGHT: [Format; 4] = [Format::U8, Format::U16, Format::F16, Format::F32];
const ODD: [f64; 9] = [0.0, -0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 6e-8, -1.2e-7, 6.1e-5, 1e-41];

/// A base of values up to `scale`, and a candidate in which a share of them `changed`. A share of both is `odd`.
fn pair(
    format: Format,
    (width, height): (u32, u32),
    scale: f64,
    changed: f64,
    odd: f64,
    seed: u64,
) -> [Buffer; 2] {
    let mut random = Random::new(seed);
    let (top, step) = match format {
        Format::U8 => (255.0, 1.0),
        Format::U16 => (65535.0, 257.0),
        _ => (1.0, 0.0),
    };
    let draw = |random: &mut Random| match random.unit() / odd {
        place @ ..1.0 => ODD[(place * ODD.len() as f64) as usize],
        _ => random.unit() * scale * top,
    };
    let base = buffer(format, width, height, |_, _| [(); 4].map(|()| draw(&mut random)));
    let cand = edited(&base, |_, _, pixel| {
        pixel.map(|value| match random.unit() / changed {
            // Up to three steps, on both sides of the line between drift and a flip.
            ..0.8 => value + (random.unit() * 7.0 - 3.5).round() * (step + value / 1024.0),
            ..1.0 => draw(&mut random),
            _ => value,
        })
    });
    [base, cand]
}

fn measures(score: &Score) -> [Option<f64>; 9] {
    let (channels, levels) = (score.channels.unwrap_or_default(), score.levels);
    [
        score.max_distance,
        score.energy_change,
        score.tile_p999,
        score.largest_flip,
        channels.colour_shift.map(f64::abs),
        channels.alpha_change,
        channels.alpha_tile_p999,
        levels.map(|levels| levels.mean_change),
        levels.map(|levels| levels.tile_p999),
    ]
}

/// Counts agree exactly, and measures to single precision: far inside the tightest limit, 1e-5.
fn assert_agrees(base: &Buffer, cand: &Buffer) {
    let (got, want) = (score(base, cand, None).unwrap(), reference::score(base, cand));
    let counts = |score: &Score| {
        (score.pixels, score.differing, score.drift, score.flips, score.non_finite, score.region)
    };
    assert_eq!(counts(&got), counts(&want));
    for (a, b) in measures(&got).into_iter().zip(measures(&want)) {
        let close = a.zip(b).is_some_and(|(a, b)| (a - b).abs() <= 1e-5 * b.abs() + 1e-8);
        assert!(a == b || close, "{a:?} is not {b:?}:\n{got:?}\n{want:?}");
    }
    assert_eq!(score_portably(base, cand), Some(got));
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_scorer_agrees_with_the_reference(
        format in prop::sample::select(&LIGHT),
        size in (1_u32..20, 1_u32..14),
        // A black base, half-float subnormals, ordinary light, bright light and a signed buffer.
        scale in prop::sample::select(&[0.0, 3e-5, 1.0, 1.0, 5e4, -1.0]),
        changed in prop::sample::select(&[0.0, 0.01, 0.3, 1.0]),
        odd in prop::sample::select(&[0.0, 0.0, 0.01, 0.3]),
        seed: u64,
    ) {
        let [base, cand] = pair(format, size, scale, changed, odd, seed);
        assert_agrees(&base, &cand);
        let drift = if matches!(format, Format::F16 | Format::F32) { 2.0 } else { 1.0 };
        for (index, mark) in marks(&base, &cand, false).unwrap().into_iter().enumerate() {
            let [a, b] = [&base, &cand].map(|side| side.pixel(index as u32 % size.0, index as u32 / size.0));
            let apart = reference::distance(a, b, format);
            assert_eq!(distance(a, b, format), apart);
            assert_eq!((mark != Mark::Same, mark == Mark::Flip), (apart > 0.0, apart > drift));
        }
    }
}

#[test]
fn frames_of_many_strips_agree_with_the_reference_on_any_number_of_threads() {
    for (seed, format) in (0..).zip(LIGHT) {
        let [base, cand] = pair(format, (203, 198), 1.0, 0.3, 0.0, seed);
        assert_agrees(&base, &cand);
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| (score(&base, &cand, None), marks(&base, &cand, false)))
        };
        assert!([2, 5].map(on) == [on(1), on(1)], "{format:?}");
    }
}

#[test]
fn every_half_float_drifts_by_two_steps_and_flips_by_five() {
    let ramp = |from: u16| {
        let samples = (0..0x7b00).flat_map(|bits| [bits + from, 0, 0, 0].map(f16::from_bits));
        Buffer { width: 0x7b00 / 4, height: 4, samples: Samples::F16(samples.collect()) }
    };
    let (near, far) = (score(&ramp(0), &ramp(2), None).unwrap(), score(&ramp(0), &ramp(5), None).unwrap());
    assert_eq!((near.drift, near.flips, near.max_distance), (0x7b00, 0, Some(2.0)));
    assert_eq!((far.drift, far.flips, far.max_distance), (0, 0x7b00, Some(5.0)));
}

#[test]
fn floats_differ_in_their_last_bit_but_not_by_a_zeros_sign_or_a_nans_payload() {
    let of =
        |bits: u32| Buffer { width: 4, height: 4, samples: Samples::F32(vec![f32::from_bits(bits); 64]) };
    let differing = |a, b| score(&of(a), &of(b), None).map(|score| (score.drift, score.flips));
    assert_eq!(differing(0x3f80_0000, 0x3f80_0001), Some((16, 0)));
    assert_eq!(differing(0, 1), Some((16, 0)));
    assert_eq!(differing(0, 0x8000_0000), Some((0, 0)));
    assert_eq!(differing(0x7fc0_0000, 0xffc0_0123), Some((0, 0)));
    assert_eq!(differing(0x7f80_0000, 0xff80_0000), Some((0, 16)));
    // Their sums and differences overflow a float.
    assert_agrees(&of(f32::MAX.to_bits()), &of(f32::MIN.to_bits()));
}

#[test]
fn one_pixel_is_found_anywhere() {
    let base = buffer(Format::U8, 9, 70, |_, _| [9.0; 4]);
    for (x, y) in [(0, 0), (3, 3), (5, 62), (8, 1), (2, 64), (8, 69)] {
        let score = score(&base, &with_pixel(&base, (x, y), [9.0, 9.0, 9.0, 10.0]), None).unwrap();
        assert_eq!((score.drift, score.region), (1, Some(Region { x, y, width: 1, height: 1 })));
    }
}

#[test]
fn another_size_or_format_has_no_score() {
    let of = |format, width, height| buffer(format, width, height, |_, _| [0.0; 4]);
    assert_eq!(score(&of(Format::U8, 2, 3), &of(Format::U8, 3, 2), None), None);
    assert_eq!(score(&of(Format::U16, 2, 3), &of(Format::F16, 2, 3), None), None);
    assert_eq!(score(&of(Format::U8, 0, 0), &of(Format::U8, 0, 0), None).unwrap().pixels, 0);
}

#[test]
fn picks_count_hits_and_changed_nodes_in_any_format() {
    let base = [[0.0, 0.0], [1.0, 5.0], [1.0, 5.0], [1.0, 5.0], [0.0, 7.0], [0.0, 0.0]];
    let cand = [[0.0, 0.0], [1.0, 5.0], [1.0, 6.0], [2.0, 5.0], [0.0, 0.0], [3.0, 1.0]];
    for format in LIGHT.into_iter().chain([Format::U32]) {
        let [base, cand] = [base, cand]
            .map(|ids| buffer(format, 6, 1, |x, _| [ids[x as usize][0], ids[x as usize][1], 0.0, 0.0]));
        let score = score(&base, &cand, Some([true, false, false, false])).unwrap();
        assert_eq!(
            (score.drift, score.flips, score.picks),
            (0, 4, Some(Picks { hit: 5, node_mismatches: 3 }))
        );
        assert_eq!(marks(&base, &cand, true).unwrap()[1..3], [Mark::Same, Mark::Flip]);
    }
}

#[test]
fn a_buffer_knows_whether_it_is_flat_or_zero() {
    for format in LIGHT.into_iter().chain([Format::U32]) {
        let (zero, grey) =
            (buffer(format, 3, 2, |_, _| [0.0; 4]), buffer(format, 3, 2, |_, _| [1.0, 2.0, 3.0, 4.0]));
        let (dot, signed) =
            (with_pixel(&zero, (2, 1), [0.0, 0.0, 0.0, 1.0]), with_pixel(&zero, (1, 0), [-0.0; 4]));
        let facts = [&zero, &signed, &grey, &dot].map(|buffer| (buffer.is_flat(), buffer.is_zero()));
        assert_eq!(facts, [(true, true), (true, true), (true, false), (false, false)]);
        assert_ne!(zero.checksum(), dot.checksum());
    }
}
