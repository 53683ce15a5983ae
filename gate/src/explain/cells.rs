//! Where two pictures differ, coarsely.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::load::Buffer;

/// The side of a cell, in pixels. Differences nearer than this are one region, as the letters of a line are.
const SIDE: usize = 16;

/// The cells that have a pixel that differs, as row and column.
#[derive(Debug, Default)]
pub struct Cells(BTreeSet<(usize, usize)>);

impl Cells {
    /// Adds two buffers of one size and format, which begin `top` rows down the picture.
    pub fn add(&mut self, [base, cand]: [&Buffer; 2], top: usize) {
        let row = base.bytes().len() / base.height.max(1) as usize;
        let cell = SIDE * row / base.width.max(1) as usize;
        let rows = base.bytes().chunks(row.max(1)).zip(cand.bytes().chunks(row.max(1)));
        for (y, (old, new)) in rows.enumerate().filter(|(_, (old, new))| old != new) {
            let differing = old.chunks(cell).zip(new.chunks(cell)).enumerate().filter(|(_, (a, b))| a != b);
            self.0.extend(differing.map(|(column, _)| ((top + y) / SIDE, column)));
        }
    }

    /// In pixels.
    pub fn area(&self) -> usize {
        self.0.len() * SIDE * SIDE
    }

    /// Whether any is in these rows and columns of pixels.
    pub fn any_in(&self, rows: RangeInclusive<usize>, columns: RangeInclusive<usize>) -> bool {
        let mut within = self.0.range((rows.start() / SIDE, 0)..=(rows.end() / SIDE, usize::MAX));
        within.any(|(_, column)| (columns.start() / SIDE..=columns.end() / SIDE).contains(column))
    }

    /// How many groups of cells that touch.
    pub fn regions(mut self) -> usize {
        let mut regions = 0;
        while let Some(first) = self.0.pop_first() {
            regions += 1;
            let mut edge = vec![first];
            while let Some((row, column)) = edge.pop() {
                let around = |at: usize| at.saturating_sub(1)..=at + 1;
                let neighbours = around(row).flat_map(|row| around(column).map(move |column| (row, column)));
                edge.extend(neighbours.filter(|cell| self.0.remove(cell)));
            }
        }
        regions
    }
}
