use ground_gate_reports::{Class, Limits};

use super::*;
use crate::judge::{breaches, local, score};
use crate::load::{Buffer, Samples};

const SIDE: u32 = 256;

fn ulp(base: &Buffer, candidate: &Buffer, unbacked: bool) -> Vec<String> {
    let mut score = score(base, candidate, None).unwrap();
    score.local = local(base, candidate, &score, unbacked);
    breaches(&score, base.format(), Class::Ulp, &Limits::default())
}

fn changed_by(levels: impl Fn(u32, u32) -> i8, unbacked: bool) -> Vec<String> {
    ulp(&picture(SIDE, |_, _| 100), &picture(SIDE, |x, y| 100u8.wrapping_add_signed(levels(x, y))), unbacked)
}

/// Up and down by turns, so that no sum over a tile or the frame moves.
fn alternating(x: u32, size: i8) -> i8 {
    if x.is_multiple_of(2) { size } else { -size }
}

#[test]
fn a_solid_patch_or_a_line_is_no_rounding() {
    let block = |width, height| changed_by(|x, y| if x < width && y < height { 3 } else { 0 }, false);
    assert_eq!(block(4, 2), [""; 0]);
    assert_eq!(block(3, 3), ["the largest patch of flips has 9 pixels, past the limit of 8"]);
    assert!(changed_by(|x, y| if x == y && x < 12 { 2 } else { 0 }, false)[0].contains("has 12 pixels"));
}

#[test]
fn scattered_flips_are_bounded_only_if_they_are_large() {
    let pairs = |every: u32, size| {
        changed_by(|x, y| if x % every < 2 && y % every == 0 { alternating(x, size) } else { 0 }, false)
    };
    assert_eq!(pairs(32, 90), [""; 0]);
    assert_eq!(pairs(4, 8), [""; 0]);
    assert_eq!(pairs(16, 9), ["the share of large flips is 7.8e-3, past the limit of 3e-3"]);
}

#[test]
fn a_canvas_with_no_float_target_may_drift_less_one_way() {
    let drifting = |count: u32, unbacked| changed_by(|x, y| i8::from(y * SIDE + x < count), unbacked);
    assert_eq!(drifting(130, true), [""; 0]);
    assert_eq!(
        drifting(655, true),
        ["the mean drift of a channel is +1.0e-2 levels, past the limit of 2e-3"]
    );
    assert_eq!(drifting(655, false), [""; 0]);
    assert_eq!(changed_by(|x, _| alternating(x, 1), true), [""; 0]);
    assert_eq!(
        ulp(&picture(32, |_, _| 9), &picture(32, |x, y| 9 + u8::from(x < 8 && y == 0)), true),
        [""; 0]
    );
}

#[test]
fn a_float_patch_counts_by_the_buffers_own_white() {
    let floats = |white: f32, change: f32| {
        let pixels = (0..SIDE * SIDE).flat_map(|at| {
            let moved =
                if at % SIDE < 4 && at / SIDE < 4 { change * f32::from(alternating(at, 1)) } else { 0.0 };
            [white * (0.1 + moved), white, 0.0, 1.0]
        });
        Buffer { width: SIDE, height: SIDE, samples: Samples::F32(pixels.collect()) }
    };
    for white in [1e-3, 1.0] {
        assert_eq!(ulp(&floats(white, 0.0), &floats(white, 0.001), false), [""; 0]);
        assert!(ulp(&floats(white, 0.0), &floats(white, 0.01), false)[0].contains("has 16 pixels"));
    }
}
