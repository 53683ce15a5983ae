//! Whether two builds of a scene that is random by design draw from one distribution.

mod density;
mod light;
mod mean;
mod rule;
mod series;
mod signs;
mod statistics;
mod steady;

pub use density::{Agreement, Density};
use ground_gate_reports::{Distribution, DistributionReason, Spread};
use ground_gate_scenes::{Case, Seeds};
pub use light::Light;
pub use rule::{level, looks};
use series::Series;

use super::Paired;
use super::view::AT_REST;
use crate::load::{BARE_PAGE, Buffer, Role};

/// All that is kept of one row, as seeds are added.
#[derive(Default)]
pub struct Tally {
    series: Vec<Series>,
    seeds: u32,
    /// Either build went on changing after the pose, so its buffers at rest count too.
    pub moved_on: bool,
}

/// The mean pictures of a buffer, in the base and in the candidate.
pub struct Means {
    pub name: String,
    pub role: Role,
    pub pictures: [Buffer; 2],
}

impl Tally {
    /// Adds one seed's buffers.
    pub fn add(&mut self, pairs: &[Paired]) {
        for pair in pairs.iter().filter(|pair| pair.row.judged) {
            if self.series.iter().all(|series| series.first.row.name != pair.row.name) {
                let mut series = Series::new(pair);
                series.reshaped = self.seeds > 0;
                self.series.push(series);
            }
        }
        for series in &mut self.series {
            series.add(
                pairs.iter().find(|pair| pair.role != Role::Pass && pair.row.name == series.first.row.name),
            );
        }
        self.seeds += 1;
    }

    pub fn is_identical(&self) -> bool {
        self.differing().next().is_none()
    }

    /// A page that was at rest already has each buffer once.
    fn shown(&self) -> impl Iterator<Item = &Series> {
        self.series.iter().filter(|series| self.moved_on || !series.first.row.name.ends_with(AT_REST))
    }

    fn differing(&self) -> impl Iterator<Item = &Series> {
        self.shown().filter(|series| series.differs)
    }

    /// What the seeds so far show, and the buffers with only what differs whatever the seed. That is for the class to judge.
    pub fn conclude(&self, case: &Case, level: f64) -> (Distribution, Vec<Paired>) {
        let Seeds { first: first_seed, certify_light, certify_region, .. } = case.seeds;
        let (seeds, identical, rest) = (self.seeds, self.is_identical(), Distribution::default());
        let mut found = Distribution {
            first_seed,
            seeds,
            identical,
            certify_light,
            certify_region,
            chance: 1.0,
            level,
            ..rest
        };
        if !found.identical && !self.series.iter().any(|series| series.base_varies) {
            found.findings.push(DistributionReason::Unseeded);
            return (found, self.shown().map(Series::unchanged).collect());
        }

        let tested = Vec::from_iter(self.differing().filter_map(|it| Some((it, &it.sums.as_ref()?.record))));
        (found.chance, found.buffers) = rule::judge(&Vec::from_iter(tested.iter().map(|it| it.1)), level);
        for ((series, record), spread) in tested.iter().zip(&mut found.buffers) {
            series.describe(spread);
            found.findings.extend(finding(spread, &case.seeds, self.seeds));
            let buffer = spread.name.clone();
            found
                .findings
                .extend(record.has_new_non_finite().then_some(DistributionReason::NonFinite { buffer }));
        }
        let reshaped = self.differing().filter(|series| series.reshaped);
        found
            .findings
            .extend(reshaped.map(|it| DistributionReason::Reshaped { buffer: it.first.row.name.clone() }));

        let (mut pairs, doubts): (Vec<_>, Vec<_>) =
            self.shown().map(|it| it.steady(case, self.seeds, level)).unzip();
        found.findings.extend(doubts.into_iter().flatten());
        mark_outside_canvases(&mut pairs);
        // What a failure leaves open is no reason.
        if found.has_moved() {
            found.findings.retain(|finding| matches!(finding, DistributionReason::Moved { .. }));
        }
        (found, pairs)
    }

    pub fn means(&self) -> Vec<Means> {
        let means = |series: &Series| {
            let Paired { row, role, .. } = &series.first;
            Some(Means { name: row.name.clone(), role: *role, pictures: series.mean_pictures()? })
        };
        self.differing().filter_map(means).collect()
    }
}

fn finding(spread: &Spread, settings: &Seeds, seeds: u32) -> Option<DistributionReason> {
    let (buffer, bounds) = (spread.name.clone(), spread.bounds());
    if !spread.moved.is_empty() {
        return Some(DistributionReason::Moved { buffer, shifts: rule::most_telling(&spread.moved), seeds });
    }
    let excess = (bounds[0] / settings.certify_light).max(bounds[1] / settings.certify_region);
    // A bound shrinks with the root of the seeds.
    let needed = (f64::from(seeds) * excess * excess / 12.0).ceil() * 12.0;
    (excess >= 1.0).then_some(DistributionReason::Undecided { buffer, seeds, bounds, needed: needed as u32 })
}

/// Text and boxes have no rounding for ULP to excuse.
fn mark_outside_canvases(pairs: &mut [Paired]) {
    let has_bare = pairs.iter().any(|pair| pair.row.name.starts_with(BARE_PAGE));
    let bare = pairs
        .iter_mut()
        .filter(|it| it.role == Role::Page && (!has_bare || it.row.name.starts_with(BARE_PAGE)));
    for score in bare.filter_map(|pair| pair.row.score.as_mut()) {
        score.local.get_or_insert_default().outside_canvases = Some(score.differing);
    }
}

/// Whether more seeds could change what was found.
pub fn wants_more(found: &Distribution) -> bool {
    use DistributionReason::{NonFinite, SteadyPixels, Undecided};
    let is_open = |finding: &_| matches!(finding, Undecided { .. } | NonFinite { .. } | SteadyPixels { .. });
    !found.has_moved() && (found.chance < rule::SUSPECT || found.findings.iter().any(is_open))
}
