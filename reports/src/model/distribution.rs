//! What many seeds showed of a view that is random by design.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Distribution {
    pub first_seed: u32,
    /// How many each build was loaded under.
    pub seeds: u32,
    /// Both builds drew the same under each, so nothing was tested.
    pub identical: bool,
    /// The changes that a PASS rules out, as shares.
    pub certify_light: f64,
    pub certify_region: f64,
    /// How often builds of one distribution would differ as clearly as these.
    pub chance: f64,
    /// The chance at or below which the view fails.
    pub level: f64,
    /// The buffers that differed under any seed.
    pub buffers: Vec<Spread>,
    /// What keeps the view from a PASS, unless it is INTENDED.
    pub findings: Vec<DistributionReason>,
}

impl Distribution {
    pub fn has_moved(&self) -> bool {
        self.buffers.iter().any(|buffer| !buffer.moved.is_empty())
    }

    /// The largest change that is not ruled out: in the light of a whole buffer, and in any region or grain.
    pub fn bounds(&self) -> [f64; 2] {
        let each = self.buffers.iter().map(Spread::bounds);
        each.fold([0.0; 2], |all, own| [all[0].max(own[0]), all[1].max(own[1])])
    }
}

/// One buffer, over all the seeds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spread {
    pub name: String,
    /// Of the whole buffer's channels, the one whose interval reaches furthest from zero.
    pub light: Shift,
    /// The same, of its quarters and sixteenths.
    pub region: Shift,
    pub grain: Shift,
    /// The significant changes, with one channel for each cell.
    pub moved: Vec<Shift>,
    /// One less half the L1 distance between two normalised mean pictures, each of half the seeds: of the
    /// candidate and the base, then of the base and itself.
    pub parity: [f64; 2],
    /// Of the pixels that the base fills in those pictures, the share that the other leaves empty.
    pub starved: [f64; 2],
    /// For a screenshot or a canvas that moved: the perceptual error between the mean pictures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub perceptual_mean: Option<f64>,
}

impl Spread {
    pub fn bounds(&self) -> [f64; 2] {
        [self.light.bound(), self.region.bound().max(self.grain.bound())]
    }
}

/// The candidate's mean less the base's, as a share of the base's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shift {
    pub statistic: Statistic,
    pub change: f64,
    /// Half the width of its 99% interval.
    pub margin: f64,
}

impl Shift {
    pub fn bound(&self) -> f64 {
        self.change.abs() + self.margin
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Statistic {
    /// The mean of a channel (0 is red, 3 alpha) in one cell of a grid of `side` by `side`, counted from 0.
    Light { channel: usize, side: usize, column: usize, row: usize },
    /// The root mean square of the difference between neighbouring pixels.
    #[default]
    Grain,
    /// The same between pixels so far apart, which tells the direction of streaks and the size of clumps.
    Texture { across: isize, down: usize },
    /// The same for the differences between a pixel's colours, which tells grey noise from coloured.
    ColourGrain,
    /// The share of pixels with a NaN or an infinity.
    NonFinite,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum DistributionReason {
    /// `shifts` are the most telling: of the whole buffer, of one cell, and of the rest.
    Moved { buffer: String, shifts: Vec<Shift>, seeds: u32 },
    /// `bounds` are those reached, and `needed` about the seeds that would reach the case's.
    Undecided { buffer: String, seeds: u32, bounds: [f64; 2], needed: u32 },
    /// No seed changes what the base draws.
    Unseeded,
    /// Under some seed the buffer has another size, or is not there.
    Reshaped { buffer: String },
    /// Only the candidate has a NaN or an infinity, under too few seeds to be sure of.
    NonFinite { buffer: String },
    /// Pixels that no seed changed differ, and the seeds are too few to rule out chance.
    SteadyPixels { buffer: String, pixels: u64 },
}
