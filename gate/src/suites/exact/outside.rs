//! Tells what a canvas changed in a screenshot from what changed over, under or beside it.

use anyhow::Result;
use ground_gate_reports::{Build, Class, Local, Reason, Verdict, ViewRow};
use ground_gate_scenes::View;

use super::{Baseline, Candidate};
use crate::browser::{Fault, Keep, Manner, Served};
use crate::judge::{self, Allowance, Shot};
use crate::suites::Stage;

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

impl Stage<'_> {
    /// Loads both builds again with their canvases emptied. That is done only for a view that ULP could otherwise
    /// pass, so neither a view that is identical nor one that is plainly broken pays for it.
    pub(super) async fn measure_outside_canvases(
        &self,
        rows: &mut [ViewRow],
        (baseline, cand): (&Baseline, Candidate<'_>),
        view: &View,
        allowance: Allowance,
    ) -> Result<()> {
        let loosest = Allowance { class: Class::Ulp, any_counts: true, ..allowance };
        let could_pass = |row: &ViewRow| {
            row.verdict_apart_from_class == Some(Verdict::Pass) && loosest.holds(&row.buffers)
        };
        let rows = rows.iter_mut().enumerate().filter(|(_, row)| could_pass(row));
        let open: Vec<_> =
            rows.filter_map(|(at, row)| (unmeasured(row).count() > 0).then_some((at, row))).collect();
        if open.is_empty() {
            return Ok(());
        }
        let served = Served::of(baseline.site.clone()).await?;
        let base = Candidate { served: &served, scaling: None };
        let shots = tokio::try_join!(
            self.without_canvases(base, view, baseline.manner),
            self.without_canvases(cand, view, baseline.manner)
        )?;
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

    /// The screenshots of each pose, and of the page at rest.
    async fn without_canvases(
        &self,
        from: Candidate<'_>,
        view: &View,
        manner: Manner,
    ) -> Result<Result<Vec<Vec<Shot>>, Fault>> {
        let manner = Manner { empties_canvases: true, ..manner };
        let load = self.capture_poses(from, view, (Keep::Everything, false), manner).await?;
        let shots = load.poses.into_iter().chain(load.rest).map(|pose| pose.shots);
        Ok(load.stopped.map_or_else(|| Ok(shots.collect()), Err))
    }
}
