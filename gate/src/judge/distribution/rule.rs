//! The rule: from the statistics of every seed to what has moved, and what is ruled out.

use ground_gate_reports::{Shift, Spread, Statistic};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::signs::{self, Differences};
use super::statistics::{Measured, scales, statistics};

/// The share of unchanged runs that this test may fail, split over the looks and the rows. A sparse scene takes every
/// look, and so all of it. It is under 1% to leave room for the test of steady pixels.
const RUN_LEVEL: f64 = 0.007;
const FIRST_LOOK: u32 = 12;
/// A smaller change is no failure, however certain.
const LEAST_CHANGE: f64 = 1e-3;
/// A difference that chance gives so seldom gets more seeds before it may pass.
pub(super) const SUSPECT: f64 = 0.05;
/// Finer cells can fail a view, and are too noisy to hold up its PASS.
const FINEST_CERTIFIED: usize = 4;

/// The numbers of seeds after which the rule is applied.
pub fn looks(most: u32) -> Vec<u32> {
    let doubling = std::iter::successors(Some(FIRST_LOOK), |seeds| seeds.checked_mul(2));
    doubling.take_while(|&seeds| seeds < most).chain([most]).collect()
}

pub fn level(most: u32, rows: usize) -> f64 {
    RUN_LEVEL / (looks(most).len() * rows) as f64
}

/// What is kept of one buffer: a few kilobytes a seed.
#[derive(Default)]
pub(super) struct Record {
    /// For each statistic, the candidate less the base under each seed.
    differences: Vec<Vec<f64>>,
    /// The sums of its sizes, in the base and in the candidate.
    sizes: [Vec<f64>; 2],
}

impl Record {
    pub fn add(&mut self, sides: &[Measured; 2]) {
        self.differences.resize(sides[0].len(), Vec::new());
        for (differences, (old, new)) in self.differences.iter_mut().zip(sides[0].iter().zip(&sides[1])) {
            differences.push(new[0] - old[0]);
        }
        for (sizes, side) in self.sizes.iter_mut().zip(sides) {
            sizes.resize(side.len(), 0.0);
            sizes.iter_mut().zip(side).for_each(|(sum, [_, size])| *sum += size);
        }
    }

    /// Whether only the candidate has had a NaN or an infinity.
    pub fn has_new_non_finite(&self) -> bool {
        matches!(self.sizes.each_ref().map(|sizes| sizes.last()), [Some(0.0), Some(&new)] if new > 0.0)
    }

    fn shifts(&self) -> Vec<(Shift, Differences)> {
        let seeds = self.differences[0].len() as f64;
        let t = StudentsT::new(0.0, 1.0, seeds - 1.0).expect("two seeds or more").inverse_cdf(0.995);
        let [old, new] = self.sizes.each_ref().map(|sizes| scales(sizes));
        let shift = |(at, statistic): (usize, Statistic)| {
            let (differences, mut shift) = (&self.differences[at], Shift::default());
            shift.statistic = statistic;
            // Light that only the candidate has is a change of all that there is.
            if let Some(sum) = [old[at], new[at]].into_iter().find(|&sum| sum > 0.0) {
                let mean = differences.iter().sum::<f64>() / seeds;
                let variance =
                    differences.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / (seeds - 1.0);
                (shift.change, shift.margin) = (mean * seeds / sum, t * (variance * seeds).sqrt() / sum);
            }
            (shift, Differences::new(differences))
        };
        statistics().enumerate().map(shift).collect()
    }
}

/// The chance of so clear a difference between builds of one distribution, and the figures of each buffer.
pub(super) fn judge(records: &[&Record], level: f64) -> (f64, Vec<Spread>) {
    let buffers = Vec::from_iter(records.iter().map(|record| record.shifts()));
    let strength = |(shift, differences): &(Shift, Differences)| {
        if shift.change.abs() > LEAST_CHANGE { differences.strength() } else { 0.0 }
    };
    let seen = buffers.iter().flatten().map(strength).fold(0.0, f32::max);
    let outcome = signs::test(buffers.iter().flatten().map(|(_, differences)| differences), seen, level);
    let spread = |shifts: &Vec<(Shift, Differences)>| {
        let widest = |is_wanted: fn(Statistic) -> bool| {
            let wanted = shifts.iter().map(|(shift, _)| *shift).filter(|shift| is_wanted(shift.statistic));
            wanted.max_by(|a, b| a.bound().total_cmp(&b.bound())).unwrap_or_default()
        };
        let mut spread = Spread {
            light: widest(|it| matches!(it, Statistic::Light { side: 1, .. })),
            region: widest(|it| matches!(it, Statistic::Light { side: 2..=FINEST_CERTIFIED, .. })),
            grain: widest(|it| it == Statistic::Grain),
            ..Spread::default()
        };
        for cell in
            shifts.chunk_by(|_, (next, _)| matches!(next.statistic, Statistic::Light { channel: 1.., .. }))
        {
            let moved = cell.iter().filter(|it| strength(it) > outcome.threshold).map(|(shift, _)| *shift);
            spread.moved.extend(largest(moved));
        }
        spread
    };
    (outcome.chance, buffers.iter().map(spread).collect())
}

fn largest(shifts: impl Iterator<Item = Shift>) -> Option<Shift> {
    shifts.max_by(|a, b| a.change.abs().total_cmp(&b.change.abs()))
}

/// Of what has moved: the whole buffer's light and grain, and the cell or the texture that moved most.
pub(super) fn most_telling(moved: &[Shift]) -> Vec<Shift> {
    let (cells, others): (Vec<Shift>, Vec<Shift>) =
        moved.iter().partition(|shift| matches!(shift.statistic, Statistic::Light { side: 2.., .. }));
    let (textures, mut telling): (Vec<Shift>, Vec<Shift>) =
        others.iter().partition(|shift| matches!(shift.statistic, Statistic::Texture { .. }));
    telling.extend(largest(cells.into_iter()));
    // Textures move with the light and the grain, so they are named only when nothing else is.
    if telling.is_empty() {
        telling.extend(largest(textures.into_iter()));
    }
    telling
}
