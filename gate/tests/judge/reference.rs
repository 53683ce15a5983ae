//! The definitions of a score, written to be read and not to be fast.

use ground_gate::internals::Buffer;
use ground_gate_reports::{Channels, Format, Levels, Region, Score};

fn is_float(format: Format) -> bool {
    matches!(format, Format::F16 | Format::F32)
}

fn step(size: f64) -> f64 {
    if size < 2_f64.powi(-14) { 2_f64.powi(-24) } else { 2_f64.powi(size.log2().floor() as i32 - 10) }
}

fn channel_distance(a: f64, b: f64, format: Format) -> f64 {
    if a == b || (a.is_nan() && b.is_nan()) {
        0.0
    } else if !a.is_finite() || !b.is_finite() {
        f64::INFINITY
    } else if is_float(format) {
        (a - b).abs() / step(a.abs().max(b.abs()))
    } else {
        (a - b).abs() / level(format)
    }
}

pub fn distance(a: [f64; 4], b: [f64; 4], format: Format) -> f64 {
    highest((0..4).map(|channel| channel_distance(a[channel], b[channel], format)))
}

fn level(format: Format) -> f64 {
    if format == Format::U16 { 257.0 } else { 1.0 }
}

fn highest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    match (part, whole) {
        (0.0, _) => Some(0.0),
        (_, 0.0) => None,
        _ => Some(part / whole),
    }
}

fn p999(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let rank = (1..=values.len()).find(|rank| rank * 1000 >= values.len() * 999).unwrap();
    values[rank - 1]
}

struct Pixel {
    x: u32,
    y: u32,
    base: [f64; 4],
    cand: [f64; 4],
    distance: f64,
}

/// The base's sum over some pixels and channels, and the candidate's less the base's.
fn sums(pixels: &[&Pixel], channels: &[usize]) -> (f64, f64) {
    let (mut base, mut change) = (0.0, 0.0);
    for pixel in pixels {
        for &channel in channels {
            base += finite(pixel.base[channel]);
            change += finite(pixel.cand[channel]) - finite(pixel.base[channel]);
        }
    }
    (base, change)
}

pub fn score(base: &Buffer, cand: &Buffer) -> Score {
    const RGB: &[usize] = &[0, 1, 2];
    let format = base.format();
    let mut pixels = Vec::new();
    for y in 0..base.height {
        for x in 0..base.width {
            let (base, cand) = (base.pixel(x, y), cand.pixel(x, y));
            pixels.push(Pixel { x, y, base, cand, distance: distance(base, cand, format) });
        }
    }
    let all: Vec<_> = pixels.iter().collect();
    let mut tiles = std::collections::BTreeMap::<_, Vec<_>>::new();
    all.iter().for_each(|&pixel| tiles.entry((pixel.x / 4, pixel.y / 4)).or_default().push(pixel));

    let drift_limit = if is_float(format) { 2.0 } else { 1.0 };
    let count = |test: &dyn Fn(f64) -> bool| all.iter().filter(|pixel| test(pixel.distance)).count() as u64;
    let energy = |channels: &[usize]| ratio(sums(&all, channels).1, sums(&all, channels).0);
    let tile_p999 = |channels: &[usize]| {
        let sums: Vec<_> = tiles.values().map(|tile| sums(tile, channels)).collect();
        let brightest = match highest(sums.iter().map(|sum| sum.0)) {
            0.0 => highest(sums.iter().map(|sum| -sum.0)),
            brightest => brightest,
        };
        ratio(p999(sums.iter().map(|sum| sum.1.abs())), brightest)
    };
    let worst_channel = |pixels: &[&Pixel], channels: usize| {
        let changes = (0..channels).map(|channel| sums(pixels, &[channel]).1);
        changes.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap()
    };
    let mean_level = |pixels: &[&Pixel]| worst_channel(pixels, 4) / pixels.len() as f64 / level(format);
    let colours =
        || all.iter().flat_map(|pixel| (0..3).map(|channel| (pixel.base[channel], pixel.cand[channel])));
    let flipped = colours().filter(|&(a, b)| channel_distance(a, b, format) > drift_limit);
    let peak = highest(colours().map(|(a, _)| finite(a).abs()));
    let differing = || all.iter().filter(|pixel| pixel.distance > 0.0);
    let span = |axis: fn(&&Pixel) -> u32| Some((differing().map(axis).min()?, differing().map(axis).max()?));
    let non_finite = count(&f64::is_infinite);

    Score {
        perceptual_mean: None,
        pixels: all.len() as u64,
        differing: count(&|distance| distance > 0.0),
        drift: count(&|distance| distance > 0.0 && distance <= drift_limit),
        flips: count(&|distance| distance > drift_limit),
        max_distance: (non_finite == 0).then(|| highest(all.iter().map(|pixel| pixel.distance))),
        energy_change: energy(RGB),
        tile_p999: tile_p999(RGB),
        channels: is_float(format).then(|| Channels {
            colour_shift: ratio(worst_channel(&all, 3), sums(&all, RGB).0),
            alpha_change: energy(&[3]),
            alpha_tile_p999: tile_p999(&[3]),
        }),
        largest_flip: ratio(highest(flipped.map(|(a, b)| (a - b).abs())), peak).filter(|_| non_finite == 0),
        non_finite,
        region: span(|pixel| pixel.x).zip(span(|pixel| pixel.y)).map(|((x, right), (y, bottom))| Region {
            x,
            y,
            width: right - x + 1,
            height: bottom - y + 1,
        }),
        levels: (!is_float(format)).then(|| Levels {
            mean_change: mean_level(&all),
            tile_p999: p999(tiles.values().map(|tile| mean_level(tile).abs())),
        }),
        local: None,
        picks: None,
    }
}
