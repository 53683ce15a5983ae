//! Running totals over the tiles of a strip of rows.

use std::ops::Range;

use ground_gate_reports::Region;

use super::lanes::Lanes;
use super::tile::{self, LanePeaks, Peaks, SIDE, Sample, Tile};
use crate::load::Buffer;

/// Two buffers of one size and format, with their samples.
pub(super) struct Pair<'a, T> {
    pub base: &'a Buffer,
    pub cand: &'a Buffer,
    pub samples: [&'a [T]; 2],
}

#[derive(Clone)]
pub(super) struct Tally {
    pub differing: u64,
    pub flips: u64,
    pub base: [f64; 4],
    pub change: [f64; 4],
    pub peaks: Peaks,
    pub bounds: Bounds,
    /// Tile sums of R, G and B.
    pub light: Tiles,
    /// Tile sums of alpha, in float buffers.
    pub alpha: Tiles,
    /// The change of a tile's mean in its worst channel, in integer buffers.
    pub means: Tail,
}

impl Tally {
    pub fn new(buffer: &Buffer) -> Self {
        let count = (buffer.width as usize).div_ceil(SIDE) * (buffer.height as usize).div_ceil(SIDE);
        let tail = Tail::new(count);
        let tiles = Tiles { highest: 0.0, lowest: 0.0, changes: tail.clone() };
        Self {
            differing: 0,
            flips: 0,
            base: [0.0; 4],
            change: [0.0; 4],
            peaks: Peaks::default(),
            bounds: Bounds::EMPTY,
            light: tiles.clone(),
            alpha: tiles,
            means: tail,
        }
    }

    /// Tallies `rows`, which start at a tile's edge, and marks their pixels unless `marks` is empty.
    #[inline(always)]
    pub fn of<T: Sample, L: Lanes>(pair: &Pair<T>, rows: Range<usize>, marks: &mut [Mark]) -> Self {
        let width = pair.base.width as usize;
        let mut tally = Self::new(pair.base);
        let (mut lane_peaks, mut peaks) = (LanePeaks::<L>::new(), Peaks::default());
        for top in rows.clone().step_by(SIDE) {
            let whole = if top + SIDE <= rows.end { width / SIDE } else { 0 };
            let row = |side: usize, y: usize| {
                let start = (top + y).min(rows.end - 1) * width * 4;
                &pair.samples[side][start..].as_chunks::<8>().0.as_chunks::<2>().0[..whole]
            };
            let a = [row(0, 0), row(0, 1), row(0, 2), row(0, 3)];
            let b = [row(1, 0), row(1, 1), row(1, 2), row(1, 3)];
            let (mut first, mut last, mut any) = (None, (0, 0), 0);
            for x in 0..width.div_ceil(SIDE) {
                let mut tile = None;
                if x < whole {
                    let base = [&a[0][x], &a[1][x], &a[2][x], &a[3][x]];
                    tile = tile::by_vectors(base, [&b[0][x], &b[1][x], &b[2][x], &b[3][x]], &mut lane_peaks);
                }
                let left = x * SIDE;
                let tile = match tile {
                    Some(tile) => tile,
                    None => tile::by_pixels(pair.base, pair.cand, left, top, &mut peaks),
                };
                tally.add::<T>(&tile);
                if tile.differing != 0 {
                    last = (left, tile.differing);
                    first = first.or(Some(last));
                    any |= tile.differing;
                    if !marks.is_empty() {
                        mark(
                            &mut marks[(top - rows.start) * width + left..],
                            width,
                            tile.differing,
                            tile.flips,
                        );
                    }
                }
            }
            if let Some(first) = first {
                let columns = |mask: u64| (mask | mask >> 16 | mask >> 32 | mask >> 48) as u16;
                let left = first.0 as u32 + columns(first.1).trailing_zeros() / 4;
                tally.bounds.include(left, top as u32 + any.trailing_zeros() / 16);
                tally
                    .bounds
                    .include(last.0 as u32 + columns(last.1).ilog2() / 4, top as u32 + any.ilog2() / 16);
            }
        }
        peaks.merge(lane_peaks.reduce(T::FORMAT));
        Self { peaks, ..tally }
    }

    #[inline(always)]
    fn add<T: Sample>(&mut self, tile: &Tile) {
        let (base, change) = (tile.base, tile.change);
        self.add_sums(tile.differing.count_ones().into(), tile.flips.count_ones().into(), base, change);
        self.light.add(base[0] + base[1] + base[2], change[0] + change[1] + change[2]);
        if T::FLOAT {
            self.alpha.add(base[3], change[3]);
        } else if tile.differing != 0 {
            let worst = change[0].abs().max(change[1].abs()).max(change[2].abs().max(change[3].abs()));
            self.means.add(worst / tile.pixels as f64);
        }
    }

    #[inline(always)]
    fn add_sums(&mut self, differing: u64, flips: u64, base: [f64; 4], change: [f64; 4]) {
        self.differing += differing;
        self.flips += flips;
        for i in 0..4 {
            self.base[i] += base[i];
            self.change[i] += change[i];
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.add_sums(other.differing, other.flips, other.base, other.change);
        self.peaks.merge(other.peaks);
        self.bounds.merge(other.bounds);
        self.light.merge(other.light);
        self.alpha.merge(other.alpha);
        self.means.merge(other.means);
        self
    }
}

/// Marks a tile whose top left pixel is the first of `marks`.
#[inline(never)]
fn mark(marks: &mut [Mark], width: usize, mut differing: u64, flips: u64) {
    while differing != 0 {
        let bit = differing.trailing_zeros() as usize;
        marks[bit / 16 * width + bit % 16 / 4] = if flips >> bit & 1 == 1 { Mark::Flip } else { Mark::Drift };
        differing &= differing - 1;
    }
}

/// The extremes of the base's tile sums, and the largest changes of those sums.
#[derive(Clone)]
pub(super) struct Tiles {
    highest: f64,
    lowest: f64,
    pub changes: Tail,
}

impl Tiles {
    #[inline(always)]
    fn add(&mut self, base: f64, change: f64) {
        self.highest = self.highest.max(base);
        self.lowest = self.lowest.min(base);
        self.changes.add(change.abs());
    }

    fn merge(&mut self, other: Self) {
        self.highest = self.highest.max(other.highest);
        self.lowest = self.lowest.min(other.lowest);
        self.changes.merge(other.changes);
    }

    /// The base's brightest tile. Where none is positive, as can be in a velocity buffer, the largest in size.
    pub fn brightest(&self) -> f64 {
        if self.highest > 0.0 { self.highest } else { self.lowest.abs() }
    }
}

/// The largest thousandth of a known number of values, none of them negative.
#[derive(Clone)]
pub(super) struct Tail {
    /// The place of the p99.9, counted from the largest value.
    keep: usize,
    /// At least `keep` values reach this.
    floor: f64,
    values: Vec<f64>,
}

impl Tail {
    fn new(count: usize) -> Self {
        Self { keep: count + 1 - (count * 999).div_ceil(1000), floor: 0.0, values: Vec::new() }
    }

    #[inline(always)]
    fn add(&mut self, value: f64) {
        if value > self.floor {
            self.push(value);
        }
    }

    #[cold]
    fn push(&mut self, value: f64) {
        self.values.push(value);
        if self.values.len() > 2 * self.keep {
            self.floor = self.p999();
            self.values.truncate(self.keep);
        }
    }

    fn merge(&mut self, other: Self) {
        other.values.into_iter().for_each(|value| self.add(value));
    }

    pub fn is_zero(&self) -> bool {
        self.values.is_empty()
    }

    /// By nearest rank.
    pub fn p999(&mut self) -> f64 {
        if self.values.len() < self.keep {
            return 0.0;
        }
        *self.values.select_nth_unstable_by(self.keep - 1, |a, b| b.total_cmp(a)).1
    }
}

/// The box around some pixels.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    first: [u32; 2],
    last: [u32; 2],
}

impl Bounds {
    pub const EMPTY: Self = Self { first: [u32::MAX; 2], last: [0; 2] };

    pub fn include(&mut self, x: u32, y: u32) {
        self.merge(Self { first: [x, y], last: [x, y] });
    }

    fn merge(&mut self, other: Self) {
        self.first = [0, 1].map(|i| self.first[i].min(other.first[i]));
        self.last = [0, 1].map(|i| self.last[i].max(other.last[i]));
    }

    pub fn region(self) -> Option<Region> {
        let ([x, y], [right, bottom]) = (self.first, self.last);
        (x <= right).then(|| Region { x, y, width: right - x + 1, height: bottom - y + 1 })
    }
}

/// What became of one pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Same,
    Drift,
    Flip,
}
