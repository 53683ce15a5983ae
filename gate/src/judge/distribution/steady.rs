//! The pixels that no seed changes in one build, and that the other never has. Means over cells would miss a changed
//! word, or a label drawn over the noise.

use crate::load::{Buffer, Samples};

/// A pixel, and what became of the value that each build gave it under the first seed. That is `None` unless exactly
/// one build had it under every seed, and else whether it ever changed sides.
pub(super) struct Steady(Vec<(u32, [Option<bool>; 2])>);

fn pixel(buffer: &Buffer, at: u32) -> &[u8] {
    let size = buffer.bytes().len() / buffer.pixels();
    &buffer.bytes()[at as usize * size..][..size]
}

impl Steady {
    /// `first` are the base's and the candidate's buffers under the first seed.
    pub fn new(first: [&Buffer; 2]) -> Self {
        let differing =
            (0..first[0].pixels() as u32).filter(|&at| pixel(first[0], at) != pixel(first[1], at));
        Self(differing.map(|at| (at, [Some(false); 2])).collect())
    }

    pub fn add(&mut self, first: [&Buffer; 2], later: [&Buffer; 2]) {
        self.0.retain_mut(|(at, values)| {
            for (side, value) in values.iter_mut().enumerate() {
                let has = later.map(|buffer| pixel(buffer, *at) == pixel(first[side], *at));
                *value = value.filter(|_| has[0] != has[1]).map(|swapped| swapped || has[1 - side]);
            }
            *values != [None; 2]
        });
        self.0.shrink_to_fit();
    }

    fn pixels(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter(|(_, values)| values.contains(&Some(false))).map(|(at, _)| *at as usize)
    }

    pub fn count(&self) -> usize {
        self.pixels().count()
    }

    /// The most that the chance of so many can be, by Markov's inequality: a pixel that is a coin toss in both builds
    /// may fall the same way each time.
    pub fn chance(&self, seeds: u32) -> f64 {
        self.0.len() as f64 * 0.5_f64.powi(seeds as i32 - 1) / self.count().max(1) as f64
    }

    /// The base's first buffer, with these pixels from the candidate's.
    pub fn applied(&self, [base, candidate]: [&Buffer; 2]) -> Buffer {
        let mut changed = base.clone();
        let bytes: &mut [u8] = match &mut changed.samples {
            Samples::U8(samples) => samples,
            Samples::U16(samples) => bytemuck::cast_slice_mut(samples),
            Samples::F16(samples) => bytemuck::cast_slice_mut(samples),
            Samples::F32(samples) => bytemuck::cast_slice_mut(samples),
            Samples::U32(samples) => bytemuck::cast_slice_mut(samples),
        };
        for at in self.pixels() {
            let new = pixel(candidate, at as u32);
            bytes[at * new.len()..][..new.len()].copy_from_slice(new);
        }
        changed
    }
}
