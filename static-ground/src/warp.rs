//! The Rust twin of the warped coverage, and of the bound on it with which `tiles.frag.glsl` culls.

use std::array::from_fn;

use crate::maths::{Interval, iv_add, iv_scale, iv_snoise_ball, snoise};

/// The field at one moment.
#[derive(Debug, Clone, Copy)]
pub struct Field {
    pub frequency: f32,
    pub origin: [f32; 3],
    pub mid_plane: f32,
    pub period: f32,
    /// Of the first of the two phases, from 0 to 1.
    pub phase: f32,
}

/// A place on a ray, and the flow at that ray's pixel.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub slope: [f32; 2],
    pub z: f32,
    pub flow: [f32; 2],
}

impl Field {
    /// Each phase's shift and weight.
    fn phases(&self) -> [(f32, f32); 2] {
        [self.phase, (self.phase + 0.5).fract()]
            .map(|phase| ((phase - 0.5) * self.period, 1.0 - (2.0 * phase - 1.0).abs()))
    }

    fn warped(&self, Sample { slope, z, flow }: Sample, shift: f32) -> [f32; 3] {
        let point = [slope[0] * z + flow[0] * shift, slope[1] * z + flow[1] * shift, z - self.mid_plane];
        from_fn(|i| self.frequency * point[i] + self.origin[i])
    }

    pub fn coverage(&self, sample: Sample) -> f32 {
        self.phases().iter().map(|&(shift, weight)| weight * snoise(self.warped(sample, shift))).sum()
    }

    /// Encloses the coverage of every sample that is within `spread` of `centre` in each of its numbers.
    pub fn bound(&self, centre: Sample, spread: Sample) -> Interval {
        self.phases().iter().fold([0.0; 2], |sum, &(shift, weight)| {
            let [x, y] = from_fn(|i| {
                let across = spread.slope[i] * (centre.z + spread.z) + centre.slope[i].abs() * spread.z;
                across + spread.flow[i] * shift.abs()
            });
            let radius = self.frequency * x.hypot(y).hypot(spread.z);
            iv_add(sum, iv_scale(iv_snoise_ball(self.warped(centre, shift), radius), weight))
        })
    }
}
