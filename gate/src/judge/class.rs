//! Holds a score against a class, and words each limit that it breaks.

use ground_gate_reports::{Class, Format, Limits, Score};

/// A clause for each limit of `class` that `score` breaks, with the value and the limit. Empty if the class holds.
pub fn breaches(score: &Score, format: Format, class: Class, limits: &Limits) -> Vec<String> {
    let Score { pixels, differing, drift, flips, .. } = *score;
    let verb = if differing == 1 { "differs" } else { "differ" };
    let changed = format!("{differing} of {pixels} pixels {verb}");
    if differing == 0 {
        Vec::new()
    } else if class == Class::Identical {
        vec![format!("{changed} ({drift} drift, {}); IDENTICAL allows none", counted(flips, "flip"))]
    } else if let Some(picks) = score.picks {
        let share = picks.node_mismatches as f64 / picks.hit.max(1) as f64;
        let what = format!(
            "the node changed at {} of {} picked pixels, a share of",
            picks.node_mismatches, picks.hit
        );
        Vec::from_iter(past(&what, share, limits.pick_nodes, |share, digits| format!("{share:.digits$e}")))
    } else {
        match (format, score.levels) {
            (Format::F16 | Format::F32, _) => light(score, limits),
            (_, Some(levels)) => {
                let (mean, tile) = (levels.mean_change, levels.tile_p999);
                let signed = |value: f64, digits: usize| format!("{value:+.*} levels", digits + 2);
                let plain = |value: f64, digits: usize| format!("{value:.digits$} levels");
                let mean = past("a channel's mean changed by", mean, limits.mean_level, signed);
                mean.into_iter()
                    .chain(past("the tile-mean p99.9 is", tile, limits.tile_level, plain))
                    .collect()
            }
            (_, None) => vec![format!("{changed}; a buffer of integers admits no drift")],
        }
    }
}

fn light(score: &Score, limits: &Limits) -> Vec<String> {
    let sum = |name: &str, value: Option<f64>| match value {
        Some(value) => past(&format!("{name} changed by"), value, limits.energy, |value, digits| {
            format!("{value:+.digits$e}")
        }),
        None => Some(format!("{name} changed from a base that has none; ULP allows no light on black")),
    };
    let tiles = |name: &str, value: Option<f64>| match value {
        Some(value) => {
            past(&format!("{name} is"), value, limits.tile_p999, |value, digits| format!("{value:.digits$e}"))
        }
        None => Some(format!("{name} is unbounded, since no tile of the base has any light")),
    };
    let non_finite = (score.non_finite > 0).then(|| {
        format!("a NaN or an infinity differs at {}; ULP allows none", counted(score.non_finite, "pixel"))
    });
    let energy = sum("energy", score.energy_change);
    let mut found = vec![non_finite, energy.clone(), tiles("the tile p99.9", score.tile_p999)];
    if let Some(channels) = score.channels {
        found.extend([
            sum("the energy of one colour channel", channels.colour_shift).filter(|_| energy.is_none()),
            sum("the sum of alpha", channels.alpha_change),
            tiles("the tile p99.9 of alpha", channels.alpha_tile_p999),
        ]);
    }
    found.into_iter().flatten().collect()
}

/// Words a value whose size is past `limit`, with more digits the nearer it is.
fn past(what: &str, value: f64, limit: f64, show: impl Fn(f64, usize) -> String) -> Option<String> {
    let excess = value.abs() / limit - 1.0;
    let digits = (-excess.log10()).ceil().clamp(1.0, 6.0) as usize;
    let written = if limit > 0.0 && limit < 0.01 { format!("{limit:e}") } else { limit.to_string() };
    (value.abs() > limit).then(|| format!("{what} {}, past the limit of {written}", show(value, digits)))
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
