//! The contact sheet of an oracle: for each view its reference, the candidate, and where they part.

use std::path::Path;

use anyhow::Result;

use super::canvas::{Canvas, Scale};
use super::files::save;
use super::label::labelled;
use super::signed::{BRIGHTER, DARKER};
use crate::judge::distribution::Density;

const PANEL: [usize; 2] = [400, 400];
const STARVED: [u8; 3] = [255, 0, 0];
/// The range of light between black and white.
const RANGE: f64 = 1000.0;

/// One row of the sheet.
pub struct Strip([Canvas; 3]);

impl Strip {
    /// For two densities of one size. Both are shown by the logarithm of their share of the light.
    pub fn new(name: &str, [reference, candidate]: [&Density; 2]) -> Self {
        let size = [reference.width, reference.height];
        let totals = [reference, candidate].map(|it| it.total().max(f64::MIN_POSITIVE));
        let peak = f64::from(reference.bins.iter().copied().fold(0.0, f32::max)) / totals[0];
        let shown = |share: f64| (RANGE * share / peak).ln_1p() / RANGE.ln_1p();
        let panel = |label: &str, colour: &(dyn Fn(f64, f64) -> [u8; 3] + Sync)| {
            let canvas = Canvas::scaled(size, Scale::to_fit(size, PANEL), |columns, rows| {
                let covered = rows.flat_map(|y| columns.clone().map(move |x| y * size[0] + x));
                let count = covered.clone().count() as f64;
                let mean =
                    |it: &Density| covered.clone().map(|at| f64::from(it.bins[at])).sum::<f64>() / count;
                colour(shown(mean(reference) / totals[0]), shown(mean(candidate) / totals[1]))
            });
            labelled(&canvas, label)
        };
        let difference = |wanted: f64, own: f64| {
            let tint = match own - wanted {
                _ if own == 0.0 => STARVED,
                0.0.. => BRIGHTER,
                _ => DARKER,
            };
            tint.map(|it| (f64::from(it) * (4.0 * (own - wanted).abs()).min(1.0)) as u8)
        };
        Self([
            panel("Oracle", &|wanted, _| [(255.0 * wanted) as u8; 3]),
            panel(name, &|_, own| [(255.0 * own) as u8; 3]),
            panel("Orange more, blue less, red none", &difference),
        ])
    }
}

pub fn write_sheet(path: &Path, strips: &[Strip]) -> Result<()> {
    save(path, &Canvas::grid(&Vec::from_iter(strips.iter().flat_map(|strip| &strip.0)), 3).encode()?)
}
