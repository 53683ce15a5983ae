//! `compare --perceptual`, against NVIDIA's own evaluator and on values that it does not define.

use ground_gate::internals::Buffer;
use ground_gate::internals::write_difference;
use ground_gate_reports::Format;
use serde_json::Value;

use super::compare;
use crate::fixtures::{Random, buffer, edited, gate, with_pixel};

/// `perceptual_mean` of the two, once they are files.
fn measured(base: &Buffer, cand: &Buffer) -> Value {
    let dir = tempfile::tempdir().unwrap();
    let files = write_difference(dir.path(), "a", Some(base), Some(cand), false).unwrap();
    let [base, cand] = [files.base_exr.or(files.base), files.candidate_exr.or(files.candidate)];
    let (_, mut json) = compare(dir.path(), &["--perceptual", &base.unwrap(), &cand.unwrap()]);
    json.get_mut("perceptual_mean").unwrap().take()
}

fn mean(base: &Buffer, cand: &Buffer) -> f64 {
    measured(base, cand).as_f64().unwrap()
}

/// Ramps and a chequerboard, from 0 to 1.
fn pattern(x: u32, y: u32) -> [f64; 3] {
    [f64::from(x % 64) / 63.0, f64::from(y % 32) / 31.0, f64::from((x / 8 + y / 8) % 2)]
}

fn ldr(width: u32, height: u32, shift: u32) -> Buffer {
    buffer(Format::U8, width, height, |x, y| {
        let [r, g, b] = pattern(x + shift, y).map(|value| 255.0 * value);
        [r, g, b, 255.0]
    })
}

/// Twelve stops.
fn hdr(format: Format, width: u32, height: u32, shift: u32) -> Buffer {
    buffer(format, width, height, |x, y| {
        let [r, g, b] = pattern(x + shift, y).map(|value| (12.0 * value - 6.0).exp2());
        [r, g, b, 1.0]
    })
}

fn scaled(base: &Buffer, mut factor: impl FnMut(u32, u32) -> f64) -> Buffer {
    edited(base, |x, y, [r, g, b, a]| {
        let factor = factor(x, y);
        [r * factor, g * factor, b * factor, a]
    })
}

/// The figures are the means that `flip_evaluator.evaluate` of flip-evaluator 1.7 gives for these files.
#[test]
fn it_agrees_with_the_reference_evaluator() {
    let mut random = Random::new(1);
    let (small, wide, tall) = (ldr(96, 64, 0), ldr(560, 24, 0), hdr(Format::F32, 24, 560, 0));
    let half = hdr(Format::F16, 96, 64, 0);
    let sparse = scaled(&half, |x, _| f64::from(x < 30));
    // These changes end just short of where the gate cuts a picture into tiles.
    let seam = |at: u32| if (500..512).contains(&at) { 0.2 } else { 1.0 };
    let pairs = [
        ("dimmer", &small, scaled(&small, |_, _| 0.95), 0.226146),
        ("moved", &small, ldr(96, 64, 1), 0.194158),
        ("noisy", &small, scaled(&small, |_, _| 1.0 - 0.4 * random.unit()), 0.539621),
        ("seam", &wide, scaled(&wide, |x, _| seam(x)), 0.026514),
        ("HDR brighter", &half, scaled(&half, |_, _| 1.1), 0.137991),
        ("HDR moved", &half, hdr(Format::F16, 96, 64, 1), 0.210415),
        ("HDR mostly black", &sparse, scaled(&sparse, |_, _| 0.7), 0.145159),
        ("HDR seam", &tall, scaled(&tall, |_, y| seam(y)), 0.027081),
    ];
    for (name, base, cand, reference) in pairs {
        let mean = mean(base, &cand);
        assert!((mean - reference).abs() < 1e-5, "{name}: {mean}, not {reference}");
    }
}

#[test]
fn what_the_reference_leaves_undefined_is_measured_and_never_hidden() {
    let flat = |value: f64| buffer(Format::F32, 4, 4, |_, _| [value, value, value, 1.0]);
    let (black, grey) = (flat(0.0), flat(0.5));
    assert_eq!(mean(&black, &black), 0.0);
    for (base, cand) in [(&black, &grey), (&grey, &black), (&flat(-1.0), &black), (&flat(3e38), &grey)] {
        assert!((0.5..=1.0).contains(&mean(base, cand)), "{:?}", [base.pixel(0, 0), cand.pixel(0, 0)]);
    }
    assert!(mean(&flat(1e-30), &flat(3e38)) > 0.9);
    for broken in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let spoilt = with_pixel(&black, (1, 1), [broken, 0.0, 0.0, 1.0]);
        assert_eq!(
            [mean(&black, &spoilt), mean(&spoilt, &black), mean(&spoilt, &spoilt)],
            [0.0625, 0.0625, 0.0]
        );
    }
    let dot = |alpha: f64| buffer(Format::U8, 1, 1, |_, _| [9.0, 9.0, 9.0, alpha]);
    assert!((mean(&dot(255.0), &dot(204.0)) - 0.2).abs() < 1e-9);
    assert_eq!(measured(&ldr(2, 1, 0), &ldr(1, 2, 0)), Value::Null);
}

#[test]
fn it_is_measured_only_when_asked_for_and_decides_nothing() {
    let dir = tempfile::tempdir().unwrap();
    write_difference(dir.path(), "a", Some(&ldr(8, 8, 0)), Some(&ldr(8, 8, 1)), false).unwrap();
    let files = ["a-base.png", "a-candidate.png"];
    assert_eq!(compare(dir.path(), &files).1.get("perceptual_mean"), None);
    let told = gate(dir.path(), &["compare", "--perceptual", files[0], files[1]]);
    assert!(told.code == 1 && told.stdout.contains("\nperceptual error 0."), "{}", told.stdout);
}
