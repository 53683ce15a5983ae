//! Holds the buffers of a view to a class.

use ground_gate_reports::{
    Breach, BufferFacts, BufferRow, Build, Class, Format, Limits, Measure, Options, Score,
};

/// So many pixels may drift one way, or flip, whatever share of a small buffer they are.
const FEW_PIXELS: f64 = 8.0;

/// How much a view may differ.
#[derive(Debug, Clone, Copy, Default)]
pub struct Allowance {
    pub class: Class,
    pub limits: Limits,
    pub any_counts: bool,
    /// The most perceptual error in an INTENDED view.
    pub intended_within: Option<f64>,
}

impl Allowance {
    pub fn of(options: &Options) -> Self {
        Self {
            class: options.class,
            limits: options.limits,
            any_counts: options.any_counts.is_some(),
            intended_within: options.intended_within.as_ref().map(|(limit, _)| *limit),
        }
    }

    /// Each way in which a buffer goes past it.
    pub fn breaches(&self, row: &BufferRow) -> Vec<Breach> {
        let (base, candidate) = match (&row.base, &row.candidate) {
            _ if !row.differs() => return Vec::new(),
            (Some(base), Some(candidate)) => (base, candidate),
            (Some(_), None) => return vec![Breach::OnlyIn { build: Build::Base }],
            (None, _) => return vec![Breach::OnlyIn { build: Build::Candidate }],
        };
        let shape = |facts: &BufferFacts| (facts.width, facts.height, facts.format);
        let pixels = match &row.score {
            Some(score) => of_score(score, base.format, self.class, &self.limits),
            None if shape(base) != shape(candidate) => {
                vec![Breach::Shape { base: shape(base), candidate: shape(candidate) }]
            }
            None => Vec::from_iter((base.checksum != candidate.checksum).then_some(Breach::Contents)),
        };
        let counts =
            [(Some((base.elements, candidate.elements)), false), (base.behind.zip(candidate.behind), true)];
        let counts = counts.into_iter().filter(|_| !self.any_counts).find_map(|(counts, behind)| {
            let (base, candidate) = counts.filter(|(base, candidate)| base != candidate)?;
            Some(Breach::Counts { base, candidate, behind })
        });
        counts.into_iter().chain(pixels).collect()
    }

    pub fn holds(&self, rows: &[BufferRow]) -> bool {
        rows.iter().all(|row| self.breaches(row).is_empty())
    }
}

/// A clause for each limit of `class` that `score` breaks, with the value and the limit. Empty if the class holds.
pub fn breaches(score: &Score, format: Format, class: Class, limits: &Limits) -> Vec<String> {
    of_score(score, format, class, limits).iter().map(Breach::to_string).collect()
}

fn of_score(score: &Score, format: Format, class: Class, limits: &Limits) -> Vec<Breach> {
    let Score { pixels, differing, drift, flips, .. } = *score;
    if differing == 0 {
        return Vec::new();
    }
    if class == Class::Identical {
        return vec![Breach::NotIdentical { pixels, differing, drift, flips }];
    }
    if let Some(picks) = score.picks {
        let (hit, node_mismatches, limit) = (picks.hit, picks.node_mismatches, limits.pick_nodes);
        let too_many = node_mismatches as f64 / hit.max(1) as f64 > limit;
        return Vec::from_iter(too_many.then_some(Breach::Picks { hit, node_mismatches, limit }));
    }
    let whole_frame = match (format, score.levels) {
        (Format::F16 | Format::F32, _) => light(score, limits),
        (_, Some(levels)) => vec![
            past(Measure::MeanLevel, Some(levels.mean_change), limits.mean_level),
            past(Measure::TileLevel, Some(levels.tile_p999), limits.tile_level),
        ],
        (_, None) => vec![Some(Breach::Integers { pixels, differing })],
    };
    let whole_frame: Vec<_> = whole_frame.into_iter().flatten().collect();
    // What breaks a limit on the whole frame breaks the local ones too, and saying so adds nothing.
    if whole_frame.is_empty() { locally(score, limits) } else { whole_frame }
}

fn light(score: &Score, limits: &Limits) -> Vec<Option<Breach>> {
    let non_finite = (score.non_finite > 0).then_some(Breach::NonFinite { pixels: score.non_finite });
    let energy = past(Measure::Energy, score.energy_change, limits.energy);
    let mut found = vec![non_finite, energy.clone(), past(Measure::Tile, score.tile_p999, limits.tile_p999)];
    if let Some(channels) = score.channels {
        found.extend([
            past(Measure::ColourEnergy, channels.colour_shift, limits.energy).filter(|_| energy.is_none()),
            past(Measure::AlphaSum, channels.alpha_change, limits.energy),
            past(Measure::AlphaTile, channels.alpha_tile_p999, limits.tile_p999),
        ]);
    }
    found
}

fn locally(score: &Score, limits: &Limits) -> Vec<Breach> {
    let Some(local) = score.local else { return Vec::new() };
    let share = |measure, count: f64, limit| {
        past(measure, Some(count / score.pixels as f64), limit).filter(|_| count.abs() > FEW_PIXELS)
    };
    let found = [
        local.outside_canvases.filter(|&pixels| pixels > 0).map(|pixels| Breach::OutsideCanvases { pixels }),
        past(Measure::Patch, Some(local.patch as f64), limits.patch),
        share(Measure::LargeFlips, local.large_flips as f64, limits.large_flips),
        share(Measure::DriftLevel, local.drift_sum.unwrap_or(0.0), limits.drift_level),
    ];
    found.into_iter().flatten().collect()
}

/// A change with no finite size is past any limit.
fn past(measure: Measure, value: Option<f64>, limit: f64) -> Option<Breach> {
    value.is_none_or(|value| value.abs() > limit).then_some(Breach::Limit { measure, value, limit })
}
