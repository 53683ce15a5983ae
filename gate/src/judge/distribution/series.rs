//! One buffer of a view, in both builds, as seeds are added.

use std::sync::Arc;

use ground_gate_reports::{BufferFacts, BufferRow, DistributionReason, Spread};
use ground_gate_scenes::Case;

use super::Light;
use super::mean::Mean;
use super::rule::Record;
use super::statistics::measure;
use super::steady::Steady;
use crate::judge::Paired;
use crate::judge::pairing::scored;
use crate::load::{Buffer, Shot};

pub(super) struct Series {
    pub first: Paired,
    /// `None` unless the builds have it at one size and format.
    pub sums: Option<Sums>,
    /// Under any seed.
    pub differs: bool,
    pub base_varies: bool,
    pub reshaped: bool,
    counts_vary: bool,
}

pub(super) struct Sums {
    first: [Arc<Buffer>; 2],
    pub record: Record,
    means: [Mean; 2],
    steady: Steady,
}

fn buffers(pair: &Paired) -> Option<[Arc<Buffer>; 2]> {
    let [old, new] = pair.shots.each_ref().map(|shot| shot.as_ref()?.buffer());
    Some([old?, new?]).filter(|[old, new]| old.is_like(new))
}

fn both(buffers: &[Arc<Buffer>; 2]) -> [&Buffer; 2] {
    buffers.each_ref().map(|buffer| &**buffer)
}

/// A part of the facts of the base, and of the candidate.
fn facts<T>(row: &BufferRow, part: impl Fn(&BufferFacts) -> T) -> [Option<T>; 2] {
    [&row.base, &row.candidate].map(|facts| facts.as_ref().map(&part))
}

impl Series {
    /// The first seed is still to be added.
    pub fn new(first: &Paired) -> Self {
        let sums = buffers(first).map(|first| Sums {
            record: Record::default(),
            means: both(&first).map(Mean::like),
            steady: Steady::new(both(&first)),
            first,
        });
        Self {
            first: first.clone(),
            sums,
            differs: false,
            base_varies: false,
            reshaped: false,
            counts_vary: false,
        }
    }

    pub fn add(&mut self, pair: Option<&Paired>) {
        let first = &self.first.row;
        let shapes = |row| facts(row, |it| (it.width, it.height, it.format));
        self.differs |= pair.is_some_and(|pair| pair.row.differs());
        self.reshaped |= pair.is_none_or(|pair| shapes(&pair.row) != shapes(first));
        self.base_varies |= pair.and_then(|pair| pair.row.base.as_ref()) != first.base.as_ref();
        let Some(pair) = pair.filter(|_| !self.reshaped) else { return self.sums = None };
        let counts = |row| facts(row, |it| (it.elements, it.behind));
        self.counts_vary |= counts(&pair.row) != counts(first);
        if let (Some(sums), Some(later)) = (&mut self.sums, buffers(pair)) {
            sums.steady.add(both(&sums.first), both(&later));
            sums.record.add(&[0, 1].map(|side| {
                let light = Light::of(&later[side]);
                sums.means[side].add(&light);
                measure(&light)
            }));
        }
    }

    /// Fills in what comes from the mean pictures.
    pub fn describe(&self, spread: &mut Spread) {
        spread.name.clone_from(&self.first.row.name);
        let Some(Sums { means: [base, candidate], .. }) = &self.sums else { return };
        let ([reference, itself], [_, other]) = (base.halves(), candidate.halves());
        let agreements = [other, itself].map(|half| half.against(&reference));
        (spread.parity, spread.starved) = (agreements.map(|it| it.parity), agreements.map(|it| it.starved));
    }

    pub fn mean_pictures(&self) -> Option<[Buffer; 2]> {
        let Sums { first, means, .. } = self.sums.as_ref()?;
        Some(means.each_ref().map(|mean| mean.picture().into_buffer(first[0].format())))
    }

    /// The first seed's base, on both sides.
    pub fn unchanged(&self) -> Paired {
        let Paired { row, role, shots: [old, new] } = &self.first;
        let shot = old.as_ref().or(new.as_ref());
        let facts = shot.map(|shot| shot.facts.clone());
        let row = BufferRow { base: facts.clone(), candidate: facts, ..row.clone() };
        Paired { row, role: *role, shots: [shot.cloned(), shot.cloned()] }
    }

    /// The first seed's base, and that again with what differs whatever the seed: its size, its counts and its steady
    /// pixels. If those pixels may yet be chance, they are left out, and the reason says so.
    pub fn steady(&self, case: &Case, seeds: u32, level: f64) -> (Paired, Option<DistributionReason>) {
        let (Some(Sums { first, steady, .. }), [Some(old), Some(new)]) = (&self.sums, &self.first.shots)
        else {
            return (if self.reshaped { self.unchanged() } else { self.first.clone() }, None);
        };
        let (pixels, mut pair) = (steady.count() as u64, self.unchanged());
        let is_sure = pixels > 0 && steady.chance(seeds) <= level;
        let mut changed =
            if is_sure { Shot::new(&new.name, new.role, steady.applied(both(first))) } else { old.clone() };
        let counted = if self.counts_vary { &old.facts } else { &new.facts };
        (changed.facts.elements, changed.facts.behind) = (counted.elements, counted.behind);
        (pair.row.score, pair.row.candidate) =
            (scored(old, &changed, case, false), Some(changed.facts.clone()));
        pair.shots[1] = Some(changed);
        let doubt = DistributionReason::SteadyPixels { buffer: pair.row.name.clone(), pixels };
        (pair, (pixels > 0 && !is_sure).then_some(doubt))
    }
}
