//! Holds a buffer's density to a picture from another renderer.

use std::path::Path;

use anyhow::Result;
use ground_gate_reports::{CheckRow, rounded};
use ground_gate_scenes::{Oracle, PlannedCheck};
use serde_json::json;

use super::Observations;
use super::observe::buffer_of;
use crate::judge::check::{Measured, Unmeasured};
use crate::judge::distribution::{Agreement, Density, Light};
use crate::pictures;
use crate::pictures::oracle::Strip;

/// How far two shapes may differ, beyond the rounding of a pixel, and still be one view.
const ASPECT: f64 = 0.01;
/// A sheet with more rows would not be readable.
const MOST_STRIPS: usize = 24;

/// The reference and the buffer, in the bins of the smaller.
fn densities(
    planned: &PlannedCheck,
    oracle: &Oracle,
    seen: &Observations,
    root: &Path,
) -> Result<[Density; 2], Unmeasured> {
    let view = planned.view.as_ref();
    let buffer = Light::of(buffer_of(seen.pose(view, planned.check.at.as_deref())?, &oracle.buffer)?);
    if buffer.non_finite > 0 {
        return Err(Unmeasured::Broken(format!("{} has a NaN or an infinity", oracle.buffer)));
    }
    let name = oracle.reference_for(view.map_or(&[], |view| &view.matrix));
    let unusable = |why: String| Unmeasured::Nothing(format!("the reference {name} is of no use: {why}"));
    let file = pictures::read(&root.join(&name)).map_err(|error| unusable(error.root_cause().to_string()))?;
    let file = if oracle.linear { Light::as_stored(&file) } else { Light::of(&file) };
    let reference = Density::of(&file, &[0, 1, 2]);
    if reference.total() == 0.0 || file.non_finite > 0 {
        return Err(unusable("it is black, or has a NaN or an infinity".into()));
    }
    let (width, height) = (file.width.min(buffer.width), file.height.min(buffer.height));
    let aspect = (file.width * buffer.height) as f64 / (file.height * buffer.width) as f64;
    if (aspect - 1.0).abs() > ASPECT + 0.5 / width.min(height) as f64 {
        let [own, other] = [&file, &buffer].map(|it| format!("{}x{}", it.width, it.height));
        return Err(unusable(format!(
            "it is {own}, and {} is {other}. Render it in that shape",
            oracle.buffer
        )));
    }
    let channels =
        Vec::from_iter(oracle.channels.as_deref().unwrap_or("rgb").chars().filter_map(|c| "rgba".find(c)));
    Ok([reference, Density::of(&buffer, &channels)].map(|density| density.reduced(width, height)))
}

pub fn measure(
    planned: &PlannedCheck,
    oracle: &Oracle,
    seen: &Observations,
    root: &Path,
) -> Result<Measured, Unmeasured> {
    let [reference, own] = densities(planned, oracle, seen, root)?;
    let Agreement { parity, starved, missing } = own.against(&reference);
    let above = |name, value: f64, limit: Option<f64>| {
        limit
            .filter(|&limit| value > limit)
            .map(|limit| format!("{name} {} is past the limit of {limit}", rounded(value)))
    };
    let below = oracle.min_parity.filter(|&limit| parity < limit);
    let breaches = [
        below.map(|limit| format!("parity {} is below the limit of {limit}", rounded(parity))),
        above("starved", starved, oracle.max_starved),
        above("missing", missing, oracle.max_missing),
    ];
    Ok(Measured {
        value: json!({ "parity": parity, "starved": starved, "missing": missing }),
        fault: breaches.into_iter().flatten().reduce(|all, next| format!("{all}; {next}")),
        details: vec![format!("In {}x{} bins.", own.width, own.height)],
        ..Measured::default()
    })
}

/// Writes one sheet for the views of each oracle, and names it in the first one's row.
pub fn illustrate(
    planned: &[PlannedCheck],
    rows: &mut [CheckRow],
    seen: &Observations,
    [root, report_dir]: [&Path; 2],
) -> Result<()> {
    let mut rows = Vec::from_iter(planned.iter().zip(rows));
    for check in rows.chunk_by_mut(|a, b| a.0.check.name == b.0.check.name) {
        for part in check.chunks_mut(MOST_STRIPS) {
            let strips = Vec::from_iter(part.iter().filter_map(|(planned, _)| {
                let densities = densities(planned, planned.check.oracle.as_ref()?, seen, root).ok()?;
                Some(Strip::new(&planned.view.as_ref()?.name, densities.each_ref()))
            }));
            if !strips.is_empty() {
                let sheet = format!("images/oracle-{}.png", part[0].0.order);
                pictures::oracle::write_sheet(&report_dir.join(&sheet), &strips)?;
                part[0].1.sheet = Some(sheet);
            }
        }
    }
    Ok(())
}
