//! A clause for each way in which a buffer breaks a class, with the value and the limit.

use std::fmt::{Display, Formatter, Result};

use crate::outline::figures::counted;
use crate::{Breach, Format, Measure};

/// Some buffers are kept only when there is something to see in them. This says what a build that has one does.
pub(super) fn what_has(buffer: &str) -> Option<&'static str> {
    const MEANINGS: [(&str, &str); 12] = [
        ("before its canvas", "draws its canvas after a wait"),
        ("outline", "paints outside the element's box"),
        ("match", "has this match of the element"),
        ("over its own bar", "scrolls its content over a fixed or sticky bar"),
        ("screen ", "shows something fixed or sticky there"),
        ("at its end", "shows something fixed or sticky there"),
        ("uncovered", "has something fixed over its first screen"),
        ("first appears", "changes in its first second"),
        ("s later", "changes at this time"),
        ("s into the wait", "changes at this time"),
        ("scrollbar", "has a scrollbar"),
        ("icon", "has an icon"),
    ];
    let is_ours = buffer.starts_with("page ") || buffer == "icon" || buffer == "icon at rest";
    MEANINGS.iter().find(|(part, _)| is_ours && buffer.contains(part)).map(|(_, meaning)| *meaning)
}

impl Display for Breach {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let differ = |count: u64| if count == 1 { "differs" } else { "differ" };
        match *self {
            Self::OnlyIn { build } => write!(f, "only the {build} has this buffer"),
            Self::Shape { base, candidate } => {
                write!(f, "it is {} in the base and {} in the candidate", shape(base), shape(candidate))
            }
            Self::Contents => f.write_str("its contents differ"),
            Self::Counts { base, candidate, behind } => {
                let kinds = [
                    ("points", base.points, candidate.points),
                    ("lines", base.lines, candidate.lines),
                    ("triangles", base.triangles, candidate.triangles),
                ];
                let changed = kinds.into_iter().filter(|(_, base, candidate)| base != candidate);
                let changes: Vec<_> =
                    changed.map(|(kind, from, to)| format!("{from} {kind} became {to}")).collect();
                let place = if behind { " in the passes that feed it" } else { "" };
                write!(f, "the drawn elements differ{place} ({})", changes.join(", "))
            }
            Self::NotIdentical { pixels, differing, drift, flips } => write!(
                f,
                "{differing} of {pixels} pixels {} ({drift} drift, {}); IDENTICAL allows none",
                differ(differing),
                counted(flips as usize, "flip")
            ),
            Self::Integers { pixels, differing } => {
                write!(
                    f,
                    "{differing} of {pixels} pixels {}; a buffer of integers admits no drift",
                    differ(differing)
                )
            }
            Self::NonFinite { pixels } => {
                write!(
                    f,
                    "a NaN or an infinity differs at {}; ULP allows none",
                    counted(pixels as usize, "pixel")
                )
            }
            Self::Picks { hit, node_mismatches, limit } => {
                let share = node_mismatches as f64 / hit.max(1) as f64;
                let digits = digits(share, limit);
                write!(
                    f,
                    "the node changed at {node_mismatches} of {hit} picked pixels, a share of {share:.digits$e}"
                )?;
                past(f, limit)
            }
            Self::Limit { measure, value: Some(value), limit } => {
                let (name, digits) = (name(measure), digits(value, limit));
                match measure {
                    Measure::Energy | Measure::ColourEnergy | Measure::AlphaSum => {
                        write!(f, "{name} changed by {value:+.digits$e}")
                    }
                    Measure::Tile | Measure::AlphaTile | Measure::LargeFlips => {
                        write!(f, "{name} is {value:.digits$e}")
                    }
                    Measure::MeanLevel => write!(f, "{name} changed by {value:+.*} levels", digits + 2),
                    Measure::DriftLevel => write!(f, "{name} is {value:+.digits$e} levels"),
                    Measure::TileLevel => write!(f, "{name} is {value:.digits$} levels"),
                    Measure::Patch => write!(f, "{name} has {value} pixels"),
                }?;
                past(f, limit)
            }
            Self::Limit { measure: measure @ (Measure::Tile | Measure::AlphaTile), .. } => {
                write!(f, "{} is unbounded, since no tile of the base has any light", name(measure))
            }
            Self::Limit { measure, .. } => {
                write!(f, "{} changed from a base that has none; ULP allows no light on black", name(measure))
            }
            Self::OutsideCanvases { pixels } => write!(
                f,
                "{} {} in what no canvas drew, where there is no rounding to excuse",
                counted(pixels as usize, "pixel"),
                differ(pixels)
            ),
        }
    }
}

fn name(measure: Measure) -> &'static str {
    match measure {
        Measure::Energy => "energy",
        Measure::Tile => "the tile p99.9",
        Measure::ColourEnergy => "the energy of one colour channel",
        Measure::AlphaSum => "the sum of alpha",
        Measure::AlphaTile => "the tile p99.9 of alpha",
        Measure::MeanLevel => "a channel's mean",
        Measure::TileLevel => "the tile-mean p99.9",
        Measure::DriftLevel => "the mean drift of a channel",
        Measure::Patch => "the largest patch of flips",
        Measure::LargeFlips => "the share of large flips",
    }
}

fn shape((width, height, format): (u32, u32, Format)) -> String {
    format!("{width}x{height} {format:?}").to_lowercase()
}

/// A value gets more digits the nearer it is to its limit.
fn digits(value: f64, limit: f64) -> usize {
    (-(value.abs() / limit - 1.0).log10()).ceil().clamp(1.0, 6.0) as usize
}

fn past(f: &mut Formatter<'_>, limit: f64) -> Result {
    match limit > 0.0 && limit < 0.01 {
        true => write!(f, ", past the limit of {limit:e}"),
        false => write!(f, ", past the limit of {limit}"),
    }
}
