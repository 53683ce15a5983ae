//! The signed difference: where the candidate is brighter or darker than the base, and by how much.

use anyhow::Result;
use rayon::prelude::*;

use super::canvas::Canvas;
use crate::judge::Mark;
use crate::load::Buffer;

pub(super) const BRIGHTER: [u8; 3] = [255, 160, 32];
pub(super) const DARKER: [u8; 3] = [48, 160, 255];
const NOT_FINITE: [u8; 3] = [255, 0, 255];
/// The shades of each colour. The palette is black, those of `BRIGHTER`, those of `DARKER`, and `NOT_FINITE`.
const SHADES: u8 = 127;
/// How bright the least difference is, so that it can be told from none.
const FAINTEST: f64 = 0.15;
/// The differing pixels that the scale is chosen from.
const PROBES: usize = 1 << 14;

/// A PNG with a pixel for each of the buffers'.
pub(super) fn encode(base: &Buffer, cand: &Buffer, marks: Vec<Mark>) -> Result<Vec<u8>> {
    let (indices, palette) = shaded(base, cand, marks);
    super::png::encode_indexed(base.width, base.height, indices, &palette)
}

pub(super) fn canvas(base: &Buffer, cand: &Buffer, marks: Vec<Mark>) -> Canvas {
    let (indices, palette) = shaded(base, cand, marks);
    let pixels = indices.into_iter().map(|index| palette[usize::from(index)]).collect();
    Canvas { width: base.width as usize, height: base.height as usize, pixels }
}

/// Indices and their palette. The colour is full from the 99th percentile of the differences, so that neither a tiny
/// change nor a few huge ones leave it black. It is drawn in the memory of `marks`.
fn shaded(base: &Buffer, cand: &Buffer, marks: Vec<Mark>) -> (Vec<u8>, Vec<[u8; 3]>) {
    let full = full_scale(base, cand, &marks);
    let mut indices: Vec<u8> = marks.into_iter().map(|mark| u8::from(mark != Mark::Same)).collect();
    indices.par_iter_mut().enumerate().filter(|(_, differs)| **differs == 1).for_each(|(at, index)| {
        let change = change(base, cand, at);
        let shade = 1 + ((change.abs() / full).min(1.0) * f64::from(SHADES - 1)).round() as u8;
        *index = match change {
            _ if !change.is_finite() => u8::MAX,
            ..0.0 => SHADES + shade,
            _ => shade,
        };
    });
    let shades = |colour: [u8; 3]| {
        let strength = |shade| FAINTEST + (1.0 - FAINTEST) * f64::from(shade) / f64::from(SHADES - 1);
        (0..SHADES).map(move |shade| colour.map(|full| (f64::from(full) * strength(shade)).round() as u8))
    };
    let palette = [[0; 3]].into_iter().chain(shades(BRIGHTER)).chain(shades(DARKER)).chain([NOT_FINITE]);
    (indices, palette.collect())
}

fn full_scale(base: &Buffer, cand: &Buffer, marks: &[Mark]) -> f64 {
    let differing = || marks.iter().enumerate().filter(|(_, mark)| **mark != Mark::Same);
    let probes = differing().step_by((differing().count() / PROBES) | 1);
    let sizes = probes.map(|(at, _)| change(base, cand, at).abs());
    let mut sizes: Vec<_> = sizes.filter(|size| size.is_normal()).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    sizes.get(sizes.len() * 99 / 100).copied().unwrap_or(1.0)
}

/// The largest change in any channel, with the sign of the change in luminance, or else of that in alpha.
fn change(base: &Buffer, cand: &Buffer, at: usize) -> f64 {
    let (old, new) = (base.at(at), cand.at(at));
    let less =
        |i: usize| if new[i] == old[i] || new[i].is_nan() && old[i].is_nan() { 0.0 } else { new[i] - old[i] };
    let [r, g, b, a] = [less(0), less(1), less(2), less(3)];
    if !(r + g + b + a).is_finite() {
        return f64::NAN;
    }
    let luminance = 0.2126 * r + 0.7152 * g + 0.0722 * b;
    r.abs().max(g.abs()).max(b.abs()).max(a.abs()).copysign(if luminance == 0.0 { a } else { luminance })
}
