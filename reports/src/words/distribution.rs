//! Sentences about a view that is random by design.

use std::fmt::{Display, Formatter, Result};

use crate::outline::figures::percent;
use crate::{DistributionReason, Shift, Statistic};

impl Shift {
    /// The change, with its interval.
    pub(crate) fn size(&self) -> String {
        format!("{:+.2}% ± {:.2}%", 100.0 * self.change, 100.0 * self.margin)
    }
}

impl Display for Statistic {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let name = |channel: usize| ["red", "green", "blue"].get(channel).unwrap_or(&"alpha");
        match *self {
            Self::Light { channel, side: 1, .. } => write!(f, "its {}", name(channel)),
            Self::Light { channel, side, column, row } => {
                let [column, row] = [column, row].map(|at| at.saturating_add(1));
                write!(f, "the {} in column {column}, row {row} of {side}x{side}", name(channel))
            }
            Self::Grain => f.write_str("its grain"),
            Self::Texture { across, down } => {
                write!(f, "its grain between pixels {across} across and {down} down")
            }
            Self::ColourGrain => f.write_str("the colour in its grain"),
            Self::NonFinite => f.write_str("its NaNs and infinities"),
        }
    }
}

/// A setting that a bound is within: the next whole percent.
fn setting(bound: f64) -> f64 {
    (100.0 * bound + 1.0).floor() / 100.0
}

impl Display for DistributionReason {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Moved { buffer, shifts, seeds } => {
                let clauses = shifts.iter().map(|shift| format!("{} by {}", shift.statistic, shift.size()));
                write!(
                    f,
                    "{buffer}: the distribution has changed, over {seeds} seeds: {}. \
                     If that is meant, name the case in --intended.",
                    Vec::from_iter(clauses).join("; ")
                )
            }
            Self::Undecided { buffer, seeds, bounds: [light, region], needed } => write!(
                f,
                "{buffer}: {seeds} seeds show no change, and could hide one of {} in its light or {} in a region or \
                 its grain. About seeds.most = {needed} would decide, or seeds.certify_light = {} with \
                 seeds.certify_region = {}.",
                percent(*light),
                percent(*region),
                setting(*light),
                setting(*region)
            ),
            Self::Unseeded => f.write_str(
                "The builds differ, and no seed changes what the base draws, so its distribution was not seen. \
                 If the page seeds itself, name its query parameter in seeds.query. If it is not random, take \
                 `stochastic` off it.",
            ),
            Self::Reshaped { buffer } => write!(
                f,
                "{buffer} changes size, or comes and goes, from seed to seed, so it has no mean. Capture an element \
                 of one size, or hide what varies."
            ),
            Self::NonFinite { buffer } => write!(
                f,
                "{buffer}: only the candidate has a NaN or an infinity, under a few seeds. Mend it, or raise seeds.most \
                 to see whether the base has them too."
            ),
            Self::SteadyPixels { buffer, pixels } => write!(
                f,
                "{buffer}: the builds differ in {pixels} pixels that no seed changed, which could still be chance. \
                 Raise seeds.most."
            ),
        }
    }
}
