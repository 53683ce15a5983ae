//! The checks suite: measures the candidate, applies each check's bounds, and shows the base's value beside it.

mod bounds;
pub mod files;
mod observe;
mod pixels;
mod vectors;

use anyhow::Result;
use ground_gate_reports::{CheckRow, Verdict};
use ground_gate_scenes::PlannedCheck;

use bounds::{Measured, Unmeasured};
use files::Tree;
pub use observe::Observations;

use crate::browser::Graphics;

/// One build, as the checks see it.
pub struct Subject<'a> {
    pub tree: Tree<'a>,
    pub seen: &'a Observations,
}

/// A row for each check. Without a browser, only checks on files can be judged.
pub fn judge(
    planned: &[PlannedCheck],
    base: &Subject,
    cand: &Subject,
    graphics: Option<&Graphics>,
) -> Result<Vec<CheckRow>> {
    let row = |planned: &PlannedCheck| {
        let check = &planned.check;
        let mut row = match (&planned.view, graphics) {
            (None, _) => files::run(check, &base.tree, &cand.tree)?,
            (Some(_), Some(graphics)) if planned.judged => on_page(planned, base, cand, graphics),
            (Some(_), _) => CheckRow { limit: bounds::limit(check), ..CheckRow::default() },
        };
        if !planned.judged {
            row.verdict = None;
            row.reason = Some("it is opt-in: name it in enable or in --only".into());
        }
        let (name, about) = (planned.name.clone(), check.about.clone());
        Ok(CheckRow { name, check: check.name.clone(), order: planned.order, about, ..row })
    };
    planned.iter().map(row).collect()
}

fn on_page(planned: &PlannedCheck, base: &Subject, cand: &Subject, graphics: &Graphics) -> CheckRow {
    let check = &planned.check;
    let in_base = measure(planned, base).ok();
    let mut row = CheckRow {
        limit: bounds::limit(check),
        base_value: in_base.as_ref().map(|measured| measured.shown(check)),
        ..CheckRow::default()
    };
    let (verdict, reason) = match measure(planned, cand) {
        Ok(measured) => {
            let untimed = check.pass_ms.is_some() && graphics.is_software();
            if untimed {
                row.limit += ", on hardware only";
            }
            let shown = measured.shown(check);
            row.value = Some(if check.vectors.is_some() {
                format!("{shown} on {}", graphics.renderer)
            } else {
                shown
            });
            let breach = bounds::breach(check, &measured, untimed);
            row.details = measured.details;
            match (breach, measured.doubt) {
                (Some(breach), _) => (Verdict::Fail, Some(breach)),
                (None, Some(doubt)) => (Verdict::Incomplete, Some(doubt)),
                (None, None) => (Verdict::Pass, None),
            }
        }
        Err(Unmeasured::Trouble(verdict, why)) => (verdict, Some(why)),
        Err(Unmeasured::Nothing(why)) if in_base.is_some() => {
            (Verdict::Fail, Some(format!("the base has a value, but in the candidate {why}")))
        }
        Err(Unmeasured::Nothing(why)) => (Verdict::Incomplete, Some(format!("nothing to look at: {why}"))),
    };
    CheckRow { verdict: Some(verdict), reason, ..row }
}

fn measure(planned: &PlannedCheck, subject: &Subject) -> Result<Measured, Unmeasured> {
    let check = &planned.check;
    let view = planned.view.as_ref();
    let pose = subject.seen.pose(view, check.at.as_deref())?;
    let answer = || pose.answers[&check.name].clone().map_err(Unmeasured::Nothing);
    if let Some(stat) = &check.buffer {
        Ok(pixels::statistic(pose.buffer(&stat.name)?, stat))
    } else if let Some(agree) = &check.agree {
        let other = subject.seen.pose(planned.other.as_ref(), agree.at.as_deref())?;
        let other = other.buffer(agree.other_buffer.as_ref().unwrap_or(&agree.buffer))?;
        pixels::disagreement(pose.buffer(&agree.buffer)?, other, &agree.points)
    } else if let Some(counter) = &check.counter {
        let earlier = check.since.as_deref().map(|since| subject.seen.pose(view, Some(since))).transpose()?;
        Measured::of((pose.counters[counter] - earlier.map_or(0.0, |pose| pose.counters[counter])).into())
    } else if let Some(vectors) = &check.vectors {
        vectors::measure(vectors, subject.tree.site, answer()?)
    } else {
        Measured::of(answer()?)
    }
}
