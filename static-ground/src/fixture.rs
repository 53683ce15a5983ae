//! Makes `glsl-parity.json`: the Rust twin's results, as bit patterns that a device must reproduce.

use serde_json::{Value, json};

use crate::maths::{iv_add, iv_scale, iv_snoise_ball, snoise};

const SEED: u32 = 289;
const POINTS: usize = 64;

/// One function's entry. `reach` is the size that each argument may have.
fn function<const N: usize>(
    glsl: &str,
    tolerance: &str,
    reach: [f32; N],
    evaluate: impl Fn(&mut [f32; N]) -> Vec<f32>,
) -> Value {
    let hex =
        |values: &[f32]| values.iter().map(|v| format!("{:08x}", v.to_bits())).collect::<Vec<_>>().join(" ");
    let mut state = SEED;
    let mut case = || {
        let mut arguments = reach.map(|reach| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            ((state >> 8) as f32 / 8_388_608.0 - 1.0) * reach
        });
        let results = evaluate(&mut arguments);
        format!("{} -> {}", hex(&arguments), hex(&results))
    };
    json!({ "glsl": glsl, "tolerance": tolerance, "cases": (0..POINTS).map(|_| case()).collect::<Vec<_>>() })
}

/// Puts an interval's ends in order.
fn ordered(ends: &mut [f32]) -> [f32; 2] {
    ends.sort_by(f32::total_cmp);
    [ends[0], ends[1]]
}

/// The fixture's text.
pub fn generate() -> String {
    let functions = [
        function("float cultmath_snoise(vec3)", "ulp-bounded", [50.0; 3], |p| vec![snoise(*p)]),
        function("vec2 cultmath_iv_snoise_ball(vec3, float)", "ulp-bounded", [50.0, 50.0, 50.0, 0.1], |a| {
            a[3] = a[3].abs();
            iv_snoise_ball([a[0], a[1], a[2]], a[3]).into()
        }),
        function("vec2 cultmath_iv_add(vec2, vec2)", "exact", [3.0; 4], |a| {
            iv_add(ordered(&mut a[..2]), ordered(&mut a[2..])).into()
        }),
        function("vec2 cultmath_iv_scale(vec2, float)", "exact", [3.0; 3], |a| {
            iv_scale(ordered(&mut a[..2]), a[2]).into()
        }),
    ];
    format!("{:#}\n", json!({ "seed": SEED, "points": POINTS, "functions": functions }))
}
