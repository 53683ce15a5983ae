//! Each limit of each class: a change that holds, and one that breaks it.

use ground_gate::internals::{Buffer, breaches, score};
use ground_gate_reports::{Class, Format, Limits};

use crate::fixtures::{buffer, edited, with_pixel};

fn found(base: &Buffer, cand: &Buffer, class: Class, node: Option<[bool; 4]>) -> Vec<String> {
    breaches(&score(base, cand, node).unwrap(), base.format(), class, &Limits::default())
}

fn ulp(base: &Buffer, edit: impl Fn(u32, u32, [f64; 4]) -> [f64; 4]) -> Vec<String> {
    found(base, &edited(base, edit), Class::Ulp, None)
}

fn flat(format: Format, value: f64) -> Buffer {
    buffer(format, 16, 16, |_, _| [value; 4])
}

/// Up in the left half and down in the right, so that the sum stays.
fn seesaw(x: u32) -> f64 {
    if x < 8 { 1.0 } else { -1.0 }
}

const HOLDS: [&str; 0] = [];

#[test]
fn identical_allows_no_pixel() {
    let base = flat(Format::F16, 1.0);
    assert_eq!(found(&base, &base, Class::Identical, None), HOLDS);
    let cand = with_pixel(&with_pixel(&base, (0, 0), [1.001; 4]), (1, 0), [2.0; 4]);
    let expected = "2 of 256 pixels differ (1 drift, 1 flip); IDENTICAL allows none";
    assert_eq!(found(&base, &cand, Class::Identical, None), [expected]);
}

#[test]
fn ulp_limits_energy() {
    let scaled = |by: f64| ulp(&flat(Format::F32, 1.0), |_, _, _| [by, by, by, 1.0]);
    assert_eq!(scaled(1.000_009), HOLDS);
    assert_eq!(scaled(1.0001), ["energy changed by +1.0e-4, past the limit of 1e-5"]);
    assert_eq!(scaled(0.999_989_7), ["energy changed by -1.03e-5, past the limit of 1e-5"]);
}

#[test]
fn ulp_limits_light_moved_between_tiles_but_not_inside_one() {
    let base = flat(Format::F32, 1.0);
    assert_eq!(ulp(&base, |x, _, _| [f64::from(x % 2 * 2), 1.0, 1.0, 1.0]), HOLDS);
    let moved = |by: f64| ulp(&base, |x, _, _| [1.0 + 3.0 * by * seesaw(x), 1.0, 1.0, 1.0]);
    assert_eq!(moved(1.2e-4), HOLDS);
    assert_eq!(moved(2e-4), ["the tile p99.9 is 2.0e-4, past the limit of 1.3e-4"]);
}

#[test]
fn ulp_sees_alpha_and_hue_in_floats() {
    let base = flat(Format::F32, 1.0);
    let alpha = |of: &dyn Fn(u32) -> f64| ulp(&base, |x, _, _| [1.0, 1.0, 1.0, of(x)]);
    assert_eq!(alpha(&|_| 1.000_001), HOLDS);
    assert_eq!(alpha(&|_| 1.0001), ["the sum of alpha changed by +1.0e-4, past the limit of 1e-5"]);
    assert_eq!(
        alpha(&|x| 1.0 + 0.5 * seesaw(x)),
        ["the tile p99.9 of alpha is 5.0e-1, past the limit of 1.3e-4"]
    );
    let expected = "the energy of one colour channel changed by -1.7e-1, past the limit of 1e-5";
    assert_eq!(ulp(&base, |_, _, _| [1.25, 1.25, 0.5, 1.0]), [expected]);
}

#[test]
fn ulp_allows_no_new_nan_and_no_light_on_black() {
    let lit = with_pixel(&flat(Format::F16, 1.0), (3, 3), [0.0; 4]);
    let nan = with_pixel(&lit, (3, 3), [f64::NAN, 0.0, 0.0, 0.0]);
    assert_eq!(
        found(&lit, &nan, Class::Ulp, None),
        ["a NaN or an infinity differs at 1 pixel; ULP allows none"]
    );
    assert_eq!(found(&nan, &nan, Class::Ulp, None), HOLDS);

    let black = buffer(Format::F16, 160, 160, |_, _| [0.0; 4]);
    let speck = with_pixel(&black, (0, 0), [6e-8, 0.0, 0.0, 0.0]);
    let balanced = with_pixel(&speck, (9, 9), [-6e-8, 0.0, 0.0, 0.0]);
    for cand in [speck, balanced] {
        assert!(found(&black, &cand, Class::Ulp, None)[0].ends_with("no light on black"));
    }
}

#[test]
fn ulp_limits_levels_in_every_channel() {
    for (format, level) in [(Format::U8, 1.0), (Format::U16, 257.0)] {
        for channel in 0..4 {
            let shifted = |by: &dyn Fn(u32, u32) -> f64| {
                ulp(&flat(format, 100.0 * level), |x, y, mut pixel| {
                    pixel[channel] += by(x, y) * level;
                    pixel
                })
            };
            assert_eq!(shifted(&|x, y| f64::from(x < 5 && y == 0)), HOLDS);
            assert_eq!(shifted(&|x, _| seesaw(x)), HOLDS);
            let expected = "a channel's mean changed by -1.000 levels, past the limit of 0.02";
            assert_eq!(shifted(&|_, _| -1.0), [expected]);
            assert_eq!(
                shifted(&|x, _| 2.0 * seesaw(x)),
                ["the tile-mean p99.9 is 2.0 levels, past the limit of 1"]
            );
        }
    }
}

#[test]
fn ulp_judges_picks_on_their_node_and_other_integers_exactly() {
    let base = buffer(Format::U32, 40, 40, |_, y| if y < 25 { [1.0, 1.0, 0.0, 0.0] } else { [0.0; 4] });
    let node = Some([true, false, false, false]);
    let moved = |nodes| {
        edited(&base, |x, y, [node, element, ..]| {
            [node + f64::from(y == 0 && x < nodes), element * 2.0, 0.0, 0.0]
        })
    };
    assert_eq!(found(&base, &moved(3), Class::Ulp, node), HOLDS);
    let expected = "the node changed at 4 of 1000 picked pixels, a share of 4.0e-3, past the limit of 3e-3";
    assert_eq!(found(&base, &moved(4), Class::Ulp, node), [expected]);
    assert_eq!(found(&base, &moved(0), Class::Identical, node).len(), 1);
    let cand = with_pixel(&base, (0, 0), [2.0, 1.0, 0.0, 0.0]);
    assert_eq!(
        found(&base, &cand, Class::Ulp, None),
        ["1 of 1600 pixels differs; a buffer of integers admits no drift"]
    );
}
