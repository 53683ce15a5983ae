//! The distance between two pixels, and the measures of one 4x4 tile: by vectors, or pixel by pixel.

use ground_gate_reports::Format;
use half::f16;

use super::lanes::Lanes;
use crate::load::{Buffer, same};

/// The side of a tile, in pixels.
pub(super) const SIDE: usize = 4;
/// The lowest of each pixel's four bits in a tile's mask.
const PIXEL_BITS: u64 = 0x1111_1111_1111_1111;

/// How far apart two pixels are in their worst channel: in ULP16 for floats, else in 8-bit levels.
pub fn distance(a: [f64; 4], b: [f64; 4], format: Format) -> f64 {
    (0..4).map(|i| channel_distance(a[i], b[i], format)).fold(0.0, f64::max)
}

fn channel_distance(a: f64, b: f64, format: Format) -> f64 {
    match format {
        _ if same(a, b) => 0.0,
        _ if !(a.is_finite() && b.is_finite()) => f64::INFINITY,
        Format::F16 | Format::F32 => {
            let larger = a.abs().max(b.abs()).max(f16::MIN_POSITIVE.to_f64_const());
            let power_of_two = f64::from_bits(larger.to_bits() & f64::INFINITY.to_bits());
            (a - b).abs() * 1024.0 / power_of_two
        }
        _ => (a - b).abs() / level(format),
    }
}

/// One 8-bit level, in the format's own values.
pub(super) const fn level(format: Format) -> f64 {
    if matches!(format, Format::U16) { 257.0 } else { 1.0 }
}

/// A type of sample that holds light.
pub(super) trait Sample: Copy + Sync {
    const FORMAT: Format;
    const FLOAT: bool = matches!(Self::FORMAT, Format::F16 | Format::F32);
    fn load<L: Lanes>(samples: &[Self; 8]) -> L;
}

macro_rules! samples {
    ($($sample:ty, $format:ident, $load:ident;)*) => {$(
        impl Sample for $sample {
            const FORMAT: Format = Format::$format;
            #[inline(always)]
            fn load<L: Lanes>(samples: &[Self; 8]) -> L {
                L::$load(samples)
            }
        }
    )*};
}

samples! { u8, U8, from_u8; u16, U16, from_u16; f16, F16, from_f16; f32, F32, from_f32; }

/// In a mask, the pixel at column `x` and row `y` has bit `16 y + 4 x`.
#[derive(Default)]
pub(super) struct Tile {
    pub pixels: usize,
    pub differing: u64,
    pub flips: u64,
    /// For each channel, the sum of the base's finite values.
    pub base: [f64; 4],
    /// The candidate's sums less the base's.
    pub change: [f64; 4],
}

/// The largest values met so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Peaks {
    pub distance: f64,
    /// The change of R, G or B in a flip.
    pub flip: f64,
    /// The base's finite R, G or B.
    pub value: f64,
    /// How many pixels are infinitely far apart.
    pub non_finite: u64,
}

impl Peaks {
    pub fn merge(&mut self, other: Self) {
        self.distance = self.distance.max(other.distance);
        self.flip = self.flip.max(other.flip);
        self.value = self.value.max(other.value);
        self.non_finite += other.non_finite;
    }
}

/// [`Peaks`] for each lane. Distances between integers are in the format's own values.
#[derive(Clone, Copy)]
pub(super) struct LanePeaks<L> {
    distance: L,
    flip: L,
    value: L,
}

impl<L: Lanes> LanePeaks<L> {
    #[inline(always)]
    pub fn new() -> Self {
        let zero = L::splat(0.0);
        Self { distance: zero, flip: zero, value: zero }
    }

    #[inline(always)]
    pub fn reduce(self, format: Format) -> Peaks {
        let largest = |lanes: [f32; 8], channels: usize| {
            f64::from((0..channels).map(|i| lanes[i].max(lanes[i + 4])).fold(0.0, f32::max))
        };
        Peaks {
            distance: largest(self.distance.to_array(), 4) / level(format),
            flip: largest(self.flip.to_array(), 3),
            value: largest(self.value.to_array(), 3),
            non_finite: 0,
        }
    }
}

/// Measures a whole tile from its four rows. `None`, with `peaks` untouched, if anything in it is not finite.
///
/// Changes are summed, not the candidate's values, so that single precision loses nothing of a small change.
#[inline(always)]
pub(super) fn by_vectors<T: Sample, L: Lanes>(
    base: [&[[T; 8]; 2]; SIDE],
    cand: [&[[T; 8]; 2]; SIDE],
    peaks: &mut LanePeaks<L>,
) -> Option<Tile> {
    let zero = L::splat(0.0);
    let drift = L::splat(if T::FLOAT { 2.0 } else { level(T::FORMAT) as f32 });
    let (mut sum, mut change, mut differing, mut flips, mut next) = (zero, zero, 0, 0, *peaks);
    for pair in 0..2 * SIDE {
        let a: L = T::load(&base[pair / 2][pair % 2]);
        let b: L = T::load(&cand[pair / 2][pair % 2]);
        let (signed, value) = (b.sub(a), a.abs());
        let gap = signed.abs();
        let distance = if T::FLOAT { gap.mul(value.max(b.abs()).inverse_step()) } else { gap };
        sum = sum.add(a);
        change = change.add(signed);
        differing |= gap.above(zero) << (8 * pair);
        flips |= distance.above(drift) << (8 * pair);
        next.distance = next.distance.max(distance);
        next.flip = next.flip.max(distance.where_above(drift, gap));
        next.value = next.value.max(value);
    }
    if T::FLOAT && L::splat(f32::MAX).above(sum.abs().add(change.abs())) != 0xff {
        return None;
    }
    *peaks = next;
    Some(Tile {
        pixels: SIDE * SIDE,
        differing: any_channel(differing),
        flips: any_channel(flips),
        base: channels(sum.to_array()),
        change: channels(change.to_array()),
    })
}

#[inline(always)]
fn any_channel(bits: u64) -> u64 {
    let bits = bits | bits >> 2;
    (bits | bits >> 1) & PIXEL_BITS
}

#[inline(always)]
fn channels(lanes: [f32; 8]) -> [f64; 4] {
    let both = |i: usize| f64::from(lanes[i]) + f64::from(lanes[i + 4]);
    [both(0), both(1), both(2), both(3)]
}

/// Measures any tile, such as one at the edge or one that holds a NaN, from its top left pixel.
#[cold]
pub(super) fn by_pixels(base: &Buffer, cand: &Buffer, left: usize, top: usize, peaks: &mut Peaks) -> Tile {
    let (width, format) = (base.width as usize, base.format());
    let drift = if base.is_float() { 2.0 } else { 1.0 };
    let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
    let mut tile = Tile::default();
    for y in top..(top + SIDE).min(base.height as usize) {
        for x in left..(left + SIDE).min(width) {
            let (a, b) = (base.at(y * width + x), cand.at(y * width + x));
            let mut worst = 0.0_f64;
            for i in 0..4 {
                let (distance, change) = (channel_distance(a[i], b[i], format), finite(b[i]) - finite(a[i]));
                worst = worst.max(distance);
                tile.base[i] += finite(a[i]);
                tile.change[i] += change;
                if i < 3 {
                    peaks.value = peaks.value.max(finite(a[i]).abs());
                    peaks.flip = peaks.flip.max(if distance > drift { change.abs() } else { 0.0 });
                }
            }
            let bit = 16 * (y - top) + 4 * (x - left);
            tile.pixels += 1;
            tile.differing |= u64::from(worst > 0.0) << bit;
            tile.flips |= u64::from(worst > drift) << bit;
            peaks.distance = peaks.distance.max(worst);
            peaks.non_finite += u64::from(worst.is_infinite());
        }
    }
    tile
}
