//! How much of a picture changed, in the terms that a visitor would use.

use ground_gate_reports::{Extent, Format};

use super::Cells;
use crate::load::Buffer;

/// A change is a brightening or a darkening if this share of it goes one way.
const ONE_WAY: f64 = 0.9;

/// The red, green and blue that a screen shows, in 8-bit levels. A float is light, and is shown through a gamma.
fn shown(buffer: &Buffer, index: usize) -> [f64; 3] {
    let [r, g, b, _] = buffer.at(index);
    [r, g, b].map(|value| match buffer.format() {
        Format::U16 => value / 257.0,
        Format::F16 | Format::F32 if value.is_nan() => 0.0,
        Format::F16 | Format::F32 => 255.0 * value.clamp(0.0, 1.0).powf(1.0 / 2.2),
        Format::U8 | Format::U32 => value,
    })
}

fn brightness(buffer: &Buffer, index: usize) -> f64 {
    let [r, g, b, _] = buffer.at(index);
    Some(0.2126 * r + 0.7152 * g + 0.0722 * b).filter(|light| light.is_finite()).unwrap_or(0.0)
}

/// For two buffers of one size and format.
pub fn extent(name: &str, [base, cand]: [&Buffer; 2]) -> Extent {
    let size = base.bytes().len() / base.pixels().max(1);
    let row = size * base.width as usize;
    let rows =
        base.bytes().chunks(row).zip(cand.bytes().chunks(row)).enumerate().filter(|(_, (a, b))| a != b);
    let changed = rows.flat_map(|(y, (old, new))| {
        let pixels = old.chunks(size).zip(new.chunks(size)).enumerate();
        pixels.filter(|(_, (a, b))| a != b).map(move |(x, _)| y * base.width as usize + x)
    });
    let (mut before, mut gained, mut moved) = (0.0, 0.0, 0.0);
    let mut extent = Extent::default();
    for index in changed {
        let (old, new) = (brightness(base, index), brightness(cand, index));
        (before, gained, moved) = (before + old, gained + new - old, moved + (new - old).abs());
        let steps = shown(base, index).into_iter().zip(shown(cand, index)).map(|(a, b)| (a - b).abs());
        extent.most_levels = steps.fold(extent.most_levels, f64::max);
    }
    let mut cells = Cells::default();
    cells.add([base, cand], 0);
    extent.buffer = name.into();
    extent.brightness = (before > 0.0).then(|| gained / before);
    extent.one_way = gained.abs() >= ONE_WAY * moved;
    extent.share = (cells.area() as f64 / base.pixels() as f64).min(1.0);
    extent.regions = cells.regions();
    extent
}
