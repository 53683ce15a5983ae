//! Tells what a canvas changed in a screenshot from what changed over, under or beside it.

use anyhow::Result;
use ground_gate_reports::{Build, Class, Local, Reason, Verdict, ViewRow};

use super::loads::{Sides, Subject, capture};
use crate::judge::{self, Allowance};
use crate::load::{Extra, Keep, LoadSpec, Random, Reads, Shot};

/// The measures of each screenshot that differs, if they do not yet say how much of that is outside canvases.
fn unmeasured(row: &mut ViewRow) -> impl Iterator<Item = (&str, &mut Local)> {
    let pages = row.buffers.iter_mut().filter(|buffer| buffer.name.split(' ').next() == Some("page"));
    let locals = pages.filter_map(|page| Some((page.name.as_str(), page.score.as_mut()?.local.as_mut()?)));
    locals.filter(|(_, local)| local.outside_canvases.is_none())
}

/// How many pixels differ in the screenshots of this name. One that only one build has differs in all.
fn differing(name: &str, shots: [&[Shot]; 2]) -> u64 {
    match shots.map(|shots| shots.iter().find(|shot| shot.name == name).and_then(Shot::buffer)) {
        [Some(old), Some(new)] => {
            judge::score(&old, &new, None).map_or(new.pixels() as u64, |score| score.differing)
        }
        [old, new] => old.or(new).map_or(0, |only| only.pixels() as u64),
    }
}

/// Loads both builds again with their canvases emptied. That is done only for a view that ULP could otherwise
/// pass, so neither a view that is identical nor one that is plainly broken pays for it.
pub(super) async fn measure(
    it: Subject<'_>,
    sides: Sides<'_>,
    random: Random,
    rows: &mut [ViewRow],
) -> Result<()> {
    let loosest = Allowance { class: Class::Ulp, any_counts: true, ..it.policy.allowance() };
    let could_pass =
        |row: &ViewRow| row.verdict_apart_from_class == Some(Verdict::Pass) && loosest.holds(&row.buffers);
    let rows = rows.iter_mut().enumerate().filter(|(_, row)| could_pass(row));
    let open: Vec<_> =
        rows.filter_map(|(at, row)| (unmeasured(row).count() > 0).then_some((at, row))).collect();
    if open.is_empty() {
        return Ok(());
    }
    let screenshots = async |side| {
        let spec = LoadSpec { random, ..capture(Keep::Everything, Reads::Once, Some(Extra::EmptyCanvases)) };
        let load = it.load(side, spec).await?;
        let shots = load.poses.into_iter().chain(load.rest).map(|pose| pose.shots);
        anyhow::Ok(load.stopped.map_or_else(|| Ok(Vec::from_iter(shots)), Err))
    };
    let shots = tokio::try_join!(screenshots(sides.base), screenshots(sides.cand))?;
    for (at, row) in open {
        match &shots {
            (Ok(old), Ok(new)) => {
                for (name, local) in unmeasured(row) {
                    local.outside_canvases = Some(differing(name, [&old[at], &new[at]]));
                }
            }
            (Err(fault), _) | (_, Err(fault)) => {
                let build = if shots.0.is_err() { Build::Base } else { Build::Candidate };
                row.because.push(Reason::NotSeen { build, text: fault.to_string() });
                row.verdict_apart_from_class = Some(Verdict::Incomplete);
            }
        }
    }
    Ok(())
}
