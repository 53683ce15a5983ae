//! The Rust twin of `CultMath.glsl`: simplex noise and intervals, in the same float32 operations.

use std::array::from_fn;

/// `[lo, hi]`.
pub type Interval = [f32; 2];

/// A bound on the noise's slope, as CultLib measured it.
pub const LIPSCHITZ: f32 = 7.964;

fn wrap(x: f32, m: f32) -> f32 {
    x - m * ((x + 0.5) * (1.0 / m)).floor()
}

fn permute(v: f32) -> f32 {
    let v = v - 289.0;
    wrap((34.0 * v + 10.0) * v, 289.0)
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The gradient at a lattice point, in fourteenths.
fn gradient([x, y, z]: [f32; 3]) -> [f32; 3] {
    let j = wrap(permute(permute(permute(z) + y) + x), 49.0);
    let row = ((j + 0.5) * (1.0 / 7.0)).floor();
    let (x, y) = (4.0 * row - 13.0, 4.0 * (j - 7.0 * row) - 13.0);
    let z = 14.0 - x.abs() - y.abs();
    let fold = if z <= 0.5 * x.signum() { 14.0 } else { 0.0 };
    [x - fold * x.signum(), y - fold * y.signum(), z]
}

/// 3D simplex noise, from -1 to 1.
pub fn snoise(p: [f32; 3]) -> f32 {
    let cell = p.map(|axis| (axis + (p[0] + p[1] + p[2]) * (1.0 / 3.0)).floor());
    let d: [f32; 3] = from_fn(|i| p[i] - cell[i] + (cell[0] + cell[1] + cell[2]) * (1.0 / 6.0));

    let ahead = [d[0] >= d[1], d[1] >= d[2], d[2] > d[0]];
    let second = from_fn(|i| ahead[i] && !ahead[(i + 2) % 3]);
    let third = from_fn(|i| ahead[i] || !ahead[(i + 2) % 3]);
    let corners = [([false; 3], 0.0), (second, 1.0 / 6.0), (third, 1.0 / 3.0), ([true; 3], 0.5)];

    let [a, b, c, e] = corners.map(|(step, unskew)| {
        let offset = from_fn(|i| d[i] - f32::from(step[i]) + unskew);
        let g = gradient(from_fn(|i| wrap(cell[i], 289.0) + f32::from(step[i])));
        let scale = 1.792_842_9 - (0.853_734_73 / 196.0) * dot(g, g);
        let falloff = (0.5 - dot(offset, offset)).max(0.0);
        let squared = falloff * falloff;
        squared * squared * scale * dot(g, offset)
    });
    (105.0 / 14.0) * (a + b + c + e)
}

pub fn iv_add(a: Interval, b: Interval) -> Interval {
    [a[0] + b[0], a[1] + b[1]]
}

pub fn iv_scale(a: Interval, s: f32) -> Interval {
    let [x, y] = a.map(|end| end * s);
    [x.min(y), x.max(y)]
}

/// Encloses the noise within `radius` of `centre`.
pub fn iv_snoise_ball(centre: [f32; 3], radius: f32) -> Interval {
    let (noise, reach) = (snoise(centre), LIPSCHITZ * radius);
    [noise - reach, noise + reach].map(|end| end.clamp(-1.0, 1.0))
}
