//! An 8-bit RGB picture under construction, and scaling by whole factors.

use std::ops::Range;

use anyhow::Result;
use png::Compression;
use rayon::prelude::*;

use super::tone::Tone;
use crate::load::Buffer;

const BACKGROUND: [u8; 3] = [200; 3];
/// The pixels between and around the cells of a grid.
const GAP: usize = 4;

/// Reduces by `down`, or enlarges by `up`.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub down: usize,
    pub up: usize,
}

impl Scale {
    pub const ONE: Self = Self { down: 1, up: 1 };

    /// The largest scale at which `size` fits in `room`.
    pub fn to_fit(size: [usize; 2], room: [usize; 2]) -> Self {
        let down = size[0].div_ceil(room[0]).max(size[1].div_ceil(room[1]));
        Self { down, up: (room[0] / size[0]).min(room[1] / size[1]).max(1) }
    }

    pub fn apply(self, length: usize) -> usize {
        length.div_ceil(self.down) * self.up
    }

    /// The source pixels behind a scaled one, along a side of `length`.
    fn source(self, at: usize, length: usize) -> Range<usize> {
        let start = at / self.up * self.down;
        start..length.min(start + self.down)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Canvas {
    pub fn blank(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![BACKGROUND; width * height] }
    }

    /// A picture of `size` at `scale`, coloured from the columns and rows that each pixel covers.
    pub fn scaled(
        size: [usize; 2],
        scale: Scale,
        colour: impl Fn(Range<usize>, Range<usize>) -> [u8; 3] + Sync,
    ) -> Self {
        let mut canvas = Self::blank(scale.apply(size[0]), scale.apply(size[1]));
        let width = canvas.width;
        canvas.pixels.par_chunks_mut(width * scale.up).enumerate().for_each(|(y, rows)| {
            for (x, run) in rows[..width].chunks_mut(scale.up).enumerate() {
                run.fill(colour(scale.source(x * scale.up, size[0]), scale.source(y * scale.up, size[1])));
            }
            (1..scale.up).for_each(|row| rows.copy_within(..width, row * width));
        });
        canvas
    }

    pub fn of(buffer: &Buffer, tone: Tone, scale: Scale) -> Self {
        let (width, stride) = (buffer.width as usize, scale.down.div_ceil(3));
        Self::scaled([width, buffer.height as usize], scale, |columns, rows| {
            if scale.down == 1 {
                return tone.colour(buffer, rows.start * width + columns.start);
            }
            let (mut sum, mut count) = ([0; 3], 0);
            for y in rows.step_by(stride) {
                for x in columns.clone().step_by(stride) {
                    let [r, g, b] = tone.colour(buffer, y * width + x);
                    sum = [sum[0] + u32::from(r), sum[1] + u32::from(g), sum[2] + u32::from(b)];
                    count += 1;
                }
            }
            sum.map(|total| (total / count) as u8)
        })
    }

    /// The cells row by row, each in a box as large as the largest.
    pub fn grid(cells: &[&Self], columns: usize) -> Self {
        let columns = columns.min(cells.len()).max(1);
        let across = GAP + cells.iter().map(|cell| cell.width).max().unwrap_or(0);
        let down = GAP + cells.iter().map(|cell| cell.height).max().unwrap_or(0);
        let mut grid = Self::blank(GAP + columns * across, GAP + cells.len().div_ceil(columns) * down);
        for (index, cell) in cells.iter().enumerate() {
            grid.paste(cell, GAP + index % columns * across, GAP + index / columns * down);
        }
        grid
    }

    pub fn paste(&mut self, other: &Self, left: usize, top: usize) {
        for (y, row) in other.pixels.chunks(other.width).enumerate() {
            self.pixels[(top + y) * self.width + left..][..other.width].copy_from_slice(row);
        }
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        super::png::encode_rgb(self.width as u32, self.height as u32, &self.pixels, Compression::Fast)
    }

    /// Slower, and a third of the size for a screenshot.
    pub fn encode_small(&self) -> Result<Vec<u8>> {
        super::png::encode_rgb(self.width as u32, self.height as u32, &self.pixels, Compression::Balanced)
    }
}
