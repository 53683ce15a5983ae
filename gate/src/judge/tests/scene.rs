//! A random scene whose truth is known.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

pub const SIDE: u32 = 16;

/// Red points, thrown at a square.
#[derive(Clone, Copy)]
pub struct Scene {
    /// How many land in a pixel, on average.
    pub rate: f64,
    pub light: f64,
    /// A factor on the rate in the first 2x2 pixels.
    pub corner: f64,
}

impl Scene {
    pub fn draw(self, random: &mut Pcg32) -> Vec<f32> {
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

pub const DENSE: Scene = Scene { rate: 100.0, light: 1.0, corner: 1.0 };

pub const fn stars(count: f64, light: f64) -> Scene {
    Scene { rate: count / (SIDE * SIDE) as f64, light, corner: 1.0 }
}
