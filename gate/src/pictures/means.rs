//! The mean pictures of a stochastic view, with a map of where their difference is significant.

use std::path::Path;

use anyhow::Result;
use ground_gate_reports::{Pictures, Shift, Statistic};

use super::canvas::{Canvas, Scale};
use super::label::labelled;
use super::sheet::SHEET_PANEL;
use super::signed::{BRIGHTER, DARKER};
use super::tone::Tone;
use crate::load::Buffer;

/// A cell of a grid: its side, column and row.
type Cell = [usize; 3];

/// The cells that moved and hold no finer one that did, the finest first.
fn finest(moved: &[Shift]) -> Vec<(Cell, f64)> {
    let cells = Vec::from_iter(moved.iter().rev().filter_map(|shift| match shift.statistic {
        Statistic::Light { side, column, row, .. } => Some(([side, column, row], shift.change)),
        _ => None,
    }));
    let holds = |[side, column, row]: Cell, [finer, x, y]: Cell| {
        finer > side && x * side / finer == column && y * side / finer == row
    };
    cells.iter().copied().filter(|(cell, _)| !cells.iter().any(|(other, _)| holds(*cell, *other))).collect()
}

/// The base in grey, with those cells tinted: the finer the cell, the stronger.
fn map(base: &Buffer, tone: Tone, moved: &[Shift], scale: Scale) -> Canvas {
    let (mut canvas, cells) = (Canvas::of(base, tone, scale), finest(moved));
    let (width, height) = (canvas.width, canvas.height);
    for (at, pixel) in canvas.pixels.iter_mut().enumerate() {
        let grey = pixel.iter().map(|&level| f64::from(level)).sum::<f64>() / 6.0;
        let is_here = |([side, column, row], _): &&(Cell, f64)| {
            at % width * side / width == *column && at / width * side / height == *row
        };
        let (tint, share) = cells.iter().find(is_here).map_or((DARKER, 0.0), |([side, ..], change)| {
            (if *change > 0.0 { BRIGHTER } else { DARKER }, 0.2 + 0.05 * *side as f64)
        });
        *pixel = tint.map(|level| (grey * (1.0 - share / 2.0) + f64::from(level) * share) as u8);
    }
    canvas
}

/// As `write_difference`, with the map in the heatmap's place.
pub fn write_means(dir: &Path, stem: &str, [base, cand]: [&Buffer; 2], moved: &[Shift]) -> Result<Pictures> {
    let tone = Tone::new(&[Some(base), Some(cand)], false);
    let scale = Scale::to_fit([base.width as usize, base.height as usize], SHEET_PANEL);
    let key = if finest(moved).is_empty() {
        "No cell differs significantly"
    } else {
        "Significant: orange more, blue less"
    };
    let panels = [
        labelled(&Canvas::of(base, tone, scale), &format!("Base, mean{}", tone.caveat())),
        labelled(&Canvas::of(cand, tone, scale), &format!("Candidate, mean{}", tone.caveat())),
        labelled(&map(base, tone, moved, scale), key),
    ];
    let own = [map(base, tone, moved, Scale::ONE), Canvas::grid(&panels.each_ref(), 3)];
    let pictures = super::write_files(dir, stem, [Some(base), Some(cand)], super::Kind::Means(&own))?;
    Ok(Pictures { of_means: true, ..pictures })
}
