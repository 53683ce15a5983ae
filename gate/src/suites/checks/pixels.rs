//! Measures of captured buffers: a statistic of one, and the disagreement of two.

use ground_gate_reports::{Format, rounded};
use ground_gate_scenes::{BufferStat, Stat};

use crate::judge::check::{Measured, Unmeasured};
use crate::judge::distance;
use crate::load::Buffer;

/// WCAG's relative luminance.
fn luminance(pixel: [f64; 4], encoded: bool) -> f64 {
    let linear = |value: f64| match encoded {
        false => value,
        true if value <= 0.04045 => value / 12.92,
        true => ((value + 0.055) / 1.055).powf(2.4),
    };
    0.2126 * linear(pixel[0]) + 0.7152 * linear(pixel[1]) + 0.0722 * linear(pixel[2])
}

/// `f64::max` would pass over a NaN.
fn extreme(values: impl Iterator<Item = f64>, pick: fn(f64, f64) -> f64) -> f64 {
    values.reduce(|a, b| if a.is_nan() || b.is_nan() { f64::NAN } else { pick(a, b) }).unwrap_or(f64::NAN)
}

pub fn statistic(buffer: &Buffer, wanted: &BufferStat) -> Measured {
    let (encoded, white) = match buffer.format() {
        Format::U8 => (true, 255.0),
        Format::U16 => (true, 65535.0),
        _ => (false, 1.0),
    };
    let channels: Vec<usize> =
        wanted.channels.as_deref().unwrap_or("rgb").chars().filter_map(|c| "rgba".find(c)).collect();
    let count = buffer.pixels() as f64;
    let pixels = (0..buffer.pixels()).map(|at| buffer.at(at).map(|value| value / white));
    let values = pixels.clone().flat_map(|pixel| channels.iter().map(move |&channel| pixel[channel]));
    let luminances = pixels.clone().map(|pixel| luminance(pixel, encoded));
    let value = match wanted.stat {
        Stat::Min => extreme(values, f64::min),
        Stat::Max => extreme(values, f64::max),
        Stat::Mean => values.sum::<f64>() / (count * channels.len() as f64),
        Stat::Nonzero => {
            pixels.filter(|pixel| channels.iter().any(|&at| pixel[at].abs() > 0.0)).count() as f64 / count
        }
        Stat::MaxLuminance => extreme(luminances, f64::max),
        Stat::MeanLuminance => luminances.sum::<f64>() / count,
    };
    Measured::number(value, "")
}

/// The largest distance between two buffers: at `points`, or with none, anywhere.
pub fn disagreement(own: &Buffer, other: &Buffer, points: &[[f64; 2]]) -> Result<Measured, Unmeasured> {
    let format = own.format();
    if format != other.format() || points.is_empty() && !own.is_like(other) {
        let [a, b] =
            [own, other].map(|buffer| format!("{}x{} {:?}", buffer.width, buffer.height, buffer.format()));
        return Err(Unmeasured::Broken(format!("a buffer of {a} cannot agree with one of {b}")));
    }
    if own.is_zero() && other.is_zero() {
        return Err(Unmeasured::Nothing("both buffers are empty".into()));
    }
    let unit = if own.is_float() { "ULP16" } else { "levels" };
    if points.is_empty() {
        let distances = (0..own.pixels()).map(|at| distance(own.at(at), other.at(at), format));
        return Ok(Measured::number(extreme(distances, f64::max), unit));
    }
    let sample = |buffer: &Buffer, [x, y]: [f64; 2]| {
        let along = |share: f64, side: u32| ((share * f64::from(side)) as u32).min(side - 1);
        buffer.pixel(along(x, buffer.width), along(y, buffer.height))
    };
    let at_point = |&point: &[f64; 2]| (point, distance(sample(own, point), sample(other, point), format));
    let distances: Vec<_> = points.iter().map(at_point).collect();
    let details =
        distances.iter().map(|([x, y], far)| format!("at {x}, {y}: {} {unit}", rounded(*far))).collect();
    Ok(Measured {
        details,
        ..Measured::number(extreme(distances.iter().map(|point| point.1), f64::max), unit)
    })
}
