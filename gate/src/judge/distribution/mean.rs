//! The mean picture of one buffer in one build, in memory that does not grow with the seeds.

use super::{Density, Light};
use crate::load::Buffer;

/// A larger buffer is reduced by a whole factor.
const MOST_PIXELS: usize = 1 << 20;

pub(super) struct Mean {
    sum: Light,
    /// The density of every other seed, from the first.
    half: Vec<f32>,
    down: usize,
    seeds: usize,
}

impl Mean {
    pub fn like(first: &Buffer) -> Self {
        let down = (first.pixels() as f64 / MOST_PIXELS as f64).sqrt().ceil() as usize;
        let [width, height] = [first.width, first.height].map(|length| (length as usize).div_ceil(down));
        let sum = Light { width, height, pixels: vec![[0.0; 4]; width * height], non_finite: 0 };
        Self { sum, half: vec![0.0; width * height], down, seeds: 0 }
    }

    pub fn add(&mut self, light: &Light) {
        let (down, is_in_half) = (self.down, self.seeds.is_multiple_of(2));
        let covered = |at: usize, length: usize| down.min(length - at / down * down);
        for (y, row) in light.pixels.chunks_exact(light.width).enumerate() {
            for (x, &[r, g, b, a]) in row.iter().enumerate() {
                let at = y / down * self.sum.width + x / down;
                let share = 1.0 / (covered(x, light.width) * covered(y, light.height)) as f32;
                let sum = &mut self.sum.pixels[at];
                *sum = [sum[0] + r * share, sum[1] + g * share, sum[2] + b * share, sum[3] + a * share];
                if is_in_half {
                    self.half[at] += (r + g + b) * share;
                }
            }
        }
        self.seeds += 1;
    }

    pub fn picture(&self) -> Light {
        let pixels = self.sum.pixels.iter().map(|sum| sum.map(|sum| sum / self.seeds as f32)).collect();
        Light { pixels, ..self.sum }
    }

    /// Two densities that share no seed.
    pub fn halves(&self) -> [Density; 2] {
        let rest = |([r, g, b, _], half): (&[f32; 4], &f32)| {
            // What rounding leaves of the first half is no light.
            Some((r + g + b - half).abs()).filter(|rest| *rest > 1e-4 * half.abs()).unwrap_or(0.0)
        };
        [
            self.half.iter().map(|half| half.abs()).collect(),
            self.sum.pixels.iter().zip(&self.half).map(rest).collect(),
        ]
        .map(|bins| Density { width: self.sum.width, height: self.sum.height, bins })
    }
}
