//! The perceptual error: NVIDIA's FLIP, at its default of 67 pixels a degree.

use std::ops::Range;

use flip_rs::{DEFAULT_PPD, ErrorMap, FlipError, HdrOptions, RgbImage, hdr_flip, ldr_flip};
use ground_gate_reports::Format;

use crate::load::Buffer;

/// The side of the squares that are evaluated one at a time, since FLIP takes about 90 bytes a pixel.
const TILE: usize = 512;
/// How far FLIP's filters reach. With this margin a tile has the errors that it has in the whole picture.
const REACH: usize = 10;
/// More light than this would overflow in the tone curve.
const MOST_LIGHT: f64 = 1e9;
/// The light that FLIP's ACES curve maps to 0.85. Its exposures bring the peak, and then the median, to this.
const NEAR_WHITE: f32 = 2.118_872_4;

/// The mean perceptual error, from 0 to 1: LDR for 8-bit and 16-bit buffers, which are taken as sRGB, and HDR for
/// floats. `None` for 32-bit integers, for an empty buffer, and for two sizes or formats.
///
/// FLIP defines neither alpha nor values that are not finite, and must not hide them. So a pixel's error is at
/// least its change in alpha, and is 1 where a NaN or an infinity comes or goes.
///
/// It takes 25 MB at any size. For floats it first takes 4 bytes a pixel, to choose the exposures.
pub fn perceptual_mean(base: &Buffer, cand: &Buffer) -> Option<f64> {
    if !base.is_like(cand) || base.format() == Format::U32 || base.pixels() == 0 {
        return None;
    }
    // A black base says nothing of which exposures matter.
    let exposures = base.is_float().then(|| exposures(base).or_else(|| exposures(cand)).unwrap_or([0.0; 2]));
    let (width, height) = (base.width as usize, base.height as usize);
    let spans = |length: usize| (0..length).step_by(TILE).map(move |start| start..length.min(start + TILE));
    let mut sum = 0.0;
    for rows in spans(height) {
        for columns in spans(width) {
            sum += tile_sum([base, cand], &Tile { columns, rows: rows.clone() }, exposures).ok()?;
        }
    }
    Some(sum / base.pixels() as f64)
}

struct Tile {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Tile {
    fn with_margin(&self, buffer: &Buffer) -> Self {
        let widen = |span: &Range<usize>, length: u32| {
            span.start.saturating_sub(REACH)..(span.end + REACH).min(length as usize)
        };
        Self { columns: widen(&self.columns, buffer.width), rows: widen(&self.rows, buffer.height) }
    }

    /// The indices of its pixels in `buffer`, a range for each row.
    fn lines(&self, buffer: &Buffer) -> impl Iterator<Item = Range<usize>> {
        let (width, Range { start, end }) = (buffer.width as usize, self.columns.clone());
        self.rows.clone().map(move |y| y * width + start..y * width + end)
    }

    /// The part of it that a difference reaches. The rest has no error.
    fn reached(&self, [base, cand]: [&Buffer; 2]) -> Option<Self> {
        let (outer, size) = (self.with_margin(base), base.bytes().len() / base.pixels());
        let differing = outer.lines(base).zip(outer.rows.clone()).filter_map(|(line, y)| {
            let [old, new] = [base, cand].map(|side| &side.bytes()[line.start * size..line.end * size]);
            let differs = |(old, new)| old != new;
            let first = (old != new).then(|| old.iter().zip(new).position(differs))??;
            let last = old.iter().zip(new).rposition(differs)?;
            let [left, right] = [first, last].map(|byte| outer.columns.start + byte / size);
            Some(Self { columns: left..right + 1, rows: y..y + 1 })
        });
        let around = differing.reduce(|above, Self { columns, rows }| Self {
            columns: above.columns.start.min(columns.start)..above.columns.end.max(columns.end),
            rows: above.rows.start..rows.end,
        });
        let Self { columns, rows } = around?.with_margin(base);
        let within = |a: Range<usize>, b: &Range<usize>| a.start.max(b.start)..a.end.min(b.end);
        Some(Self { columns: within(columns, &self.columns), rows: within(rows, &self.rows) })
    }

    fn image(&self, buffer: &Buffer) -> Result<RgbImage<f32>, FlipError> {
        let mut samples = Vec::with_capacity(3 * self.columns.len() * self.rows.len());
        self.lines(buffer).flatten().for_each(|index| samples.extend_from_slice(&colour(buffer, index)));
        RgbImage::new(self.columns.len(), self.rows.len(), samples)
    }
}

fn tile_sum(sides: [&Buffer; 2], tile: &Tile, exposures: Option<[f32; 2]>) -> Result<f64, FlipError> {
    let [base, cand] = sides;
    let Some(tile) = tile.reached(sides) else { return Ok(0.0) };
    let outer = tile.with_margin(base);
    let errors = evaluate(&outer.image(base)?, &outer.image(cand)?, exposures)?;
    let (left, top) = (tile.columns.start - outer.columns.start, tile.rows.start - outer.rows.start);
    let mut sum = 0.0;
    for (line, errors) in tile.lines(base).zip(errors.pixels().chunks(errors.width()).skip(top)) {
        for (index, &error) in line.zip(&errors[left..]) {
            sum += f64::from(error).max(least_error(base.at(index), cand.at(index), white(base)));
        }
    }
    Ok(sum)
}

fn evaluate(
    base: &RgbImage<f32>,
    cand: &RgbImage<f32>,
    exposures: Option<[f32; 2]>,
) -> Result<ErrorMap, FlipError> {
    let Some([start, stop]) = exposures else { return ldr_flip(base, cand, DEFAULT_PPD) };
    let mut options = HdrOptions::default();
    (options.start_exposure, options.stop_exposure) = (Some(start), Some(stop));
    options.return_exposure_map = false;
    Ok(hdr_flip(base, cand, options)?.error_map)
}

/// The first and last exposure in stops, as HDR-FLIP takes them from the whole picture. `None` if it is black.
fn exposures(buffer: &Buffer) -> Option<[f32; 2]> {
    let luminance = |[r, g, b]: [f32; 3]| 0.2126 * r + 0.7152 * g + 0.0722 * b;
    let mut all: Vec<_> = (0..buffer.pixels()).map(|index| luminance(colour(buffer, index))).collect();
    let peak = all.iter().copied().fold(0.0, f32::max);
    let median = *all.select_nth_unstable_by(buffer.pixels() / 2, f32::total_cmp).1;
    (peak > 0.0).then(|| [peak, median].map(|light| (NEAR_WHITE / light.max(f32::EPSILON)).log2()))
}

fn white(buffer: &Buffer) -> f64 {
    match buffer.format() {
        Format::U8 => 255.0,
        Format::U16 => 65535.0,
        Format::F16 | Format::F32 | Format::U32 => 1.0,
    }
}

/// R, G and B, where 1 is white. What is not finite is black.
fn colour(buffer: &Buffer, index: usize) -> [f32; 3] {
    let ([r, g, b, _], white) = (buffer.at(index), white(buffer));
    let tame =
        |value: f64| if value.is_finite() { (value / white).clamp(-MOST_LIGHT, MOST_LIGHT) } else { 0.0 };
    [tame(r) as f32, tame(g) as f32, tame(b) as f32]
}

/// The error of what FLIP does not look at.
fn least_error(base: [f64; 4], cand: [f64; 4], white: f64) -> f64 {
    let broke =
        |(a, b): (&f64, &f64)| a != b && !(a.is_finite() && b.is_finite() || a.is_nan() && b.is_nan());
    if base.iter().zip(&cand).any(broke) {
        return 1.0;
    }
    let opacity = |pixel: [f64; 4]| if pixel[3].is_nan() { 0.0 } else { (pixel[3] / white).clamp(0.0, 1.0) };
    (opacity(base) - opacity(cand)).abs()
}

#[test]
fn small_changes_have_the_error_that_they_have_in_the_whole_picture() {
    let (width, height) = (540, 70);
    let picture = |spots: &[usize]| {
        let level = |at: usize| if spots.contains(&at) { 255 } else { (at * 7 % 200) as u8 };
        let samples = (0..width * height).flat_map(|at| [level(at), 90, level(at), 255]).collect();
        Buffer { width: width as u32, height: height as u32, samples: crate::load::Samples::U8(samples) }
    };
    let (base, whole) = (picture(&[]), Tile { columns: 0..width, rows: 0..height });
    let places: [&[[usize; 2]]; 4] = [&[[0, 0]], &[[200, 35]], &[[505, 20], [470, 40]], &[[521, 69]]];
    for spots in places {
        let cand = picture(&Vec::from_iter(spots.iter().map(|[x, y]| y * width + x)));
        let errors = evaluate(&whole.image(&base).unwrap(), &whole.image(&cand).unwrap(), None).unwrap();
        let wanted = errors.pixels().iter().copied().map(f64::from).sum::<f64>() / base.pixels() as f64;
        assert!((perceptual_mean(&base, &cand).unwrap() / wanted - 1.0).abs() < 1e-6, "{spots:?}");
    }
}
