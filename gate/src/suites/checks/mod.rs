//! The checks suite: measures the candidate, applies each check's bounds, and shows the base's value beside it.

pub mod files;
mod observe;
pub mod oracle;
mod pixels;
pub mod remembered;
mod vectors;

use std::path::Path;

use anyhow::{Result, bail};
use files::Tree;
use ground_gate_reports::CheckRow;
use ground_gate_scenes::{Measure, PageMeasure, PlannedCheck, Suite};
use observe::buffer_of;
pub use observe::{Observations, observe};

use crate::browser::{Fleets, Graphics};
use crate::judge::check::{self, Measured, Unmeasured};
use crate::judge::{Certificate, Loads, certify};

/// One build, as the checks see it.
pub struct Subject<'a> {
    pub tree: Tree<'a>,
    pub seen: &'a Observations,
}

/// A row for each check. Without a browser, only checks on files can be judged. `root` is where the references of oracles are taken from.
pub fn judge(
    root: &Path,
    planned: &[PlannedCheck],
    [base, cand]: [&Subject; 2],
    fleets: Option<&Fleets>,
) -> Result<Vec<CheckRow>> {
    let row = |planned: &PlannedCheck| {
        let check = &planned.check;
        let graphics = planned.view.as_ref().and_then(|view| Some(&fleets?.of(view)?.graphics));
        let mut row = match (check.measure(), graphics) {
            (Some(Measure::Files(_)), _) => files::run(check, &base.tree, &cand.tree)?,
            (Some(Measure::Page(measure)), Some(graphics)) if planned.judged => {
                on_page(planned, measure, [base, cand], graphics, root)
            }
            (Some(_), _) => CheckRow { limit: check::limit(check), ..CheckRow::default() },
            (None, _) => bail!("the check `{}` needs exactly one measure", check.name),
        };
        if !planned.judged {
            (row.verdict, row.because) = (None, Vec::new());
            row.reason = Some("it is opt-in: name it in enable or in --only".into());
        }
        let (name, about) = (planned.name.clone(), check.about.clone());
        let browser = planned.view.iter().map(|view| view.browser.title()).collect();
        Ok(CheckRow { name, check: check.name.clone(), order: planned.order, browser, about, ..row })
    };
    planned.iter().map(row).collect()
}

fn on_page(
    planned: &PlannedCheck,
    measure: PageMeasure,
    [base, cand]: [&Subject; 2],
    graphics: &Graphics,
    root: &Path,
) -> CheckRow {
    let check = &planned.check;
    // Of the check's own view, and of the one that it must agree with.
    let certificates = |subject: &Subject| -> Vec<Certificate> {
        let other_pose = if let PageMeasure::Agree(agree) = measure { agree.at.as_deref() } else { None };
        let poses = [(&planned.view, check.at.as_deref()), (&planned.other, other_pose)];
        let certified = poses.into_iter().filter_map(|(view, pose)| {
            let view = view.as_ref()?;
            let (base, candidate) = (base.seen.record(view)?, subject.seen.record(view)?);
            let loads = Loads { base, control: None, candidate, again: None };
            Some(certify(loads, view, view.case.pose_index(pose), Suite::Checks))
        });
        certified.collect()
    };
    let base_is_sound = certificates(base).iter().all(|certificate| certificate.reasons.is_empty());
    let in_base = take(planned, measure, base, root).ok().filter(|_| base_is_sound);

    let certificates = certificates(cand);
    let seen = certificates.first().and_then(|own| own.seen.clone());
    let mut against: Vec<_> = certificates.into_iter().flat_map(|certificate| certificate.reasons).collect();
    against.dedup();
    let mut row =
        check::row(check, in_base, take(planned, measure, cand, root), against, graphics.is_software());
    if let (PageMeasure::Vectors(_), Some(value)) = (measure, &mut row.value) {
        *value += &format!(" on {}", graphics.renderer);
    }
    CheckRow { seen, ..row }
}

fn take(
    planned: &PlannedCheck,
    measure: PageMeasure,
    subject: &Subject,
    root: &Path,
) -> Result<Measured, Unmeasured> {
    let (check, view) = (&planned.check, planned.view.as_ref());
    let pose = subject.seen.pose(view, check.at.as_deref())?;
    let answer = || pose.answers[&check.name].clone().map_err(Unmeasured::Nothing);
    match measure {
        PageMeasure::Buffer(stat) => Ok(pixels::statistic(buffer_of(pose, &stat.name)?, stat)),
        PageMeasure::Agree(agree) => {
            let other = subject.seen.pose(planned.other.as_ref(), agree.at.as_deref())?;
            let other = buffer_of(other, agree.other_buffer.as_ref().unwrap_or(&agree.buffer))?;
            pixels::disagreement(buffer_of(pose, &agree.buffer)?, other, &agree.points)
        }
        PageMeasure::Counter { name, since } => {
            let earlier = since.map(|since| subject.seen.pose(view, Some(since))).transpose()?;
            Measured::of((pose.counters[name] - earlier.map_or(0.0, |pose| pose.counters[name])).into())
        }
        PageMeasure::Vectors(vectors) => vectors::measure(vectors, subject.tree.site, answer()?),
        PageMeasure::Oracle(reference) => oracle::measure(planned, reference, subject.seen, root),
        _ => Measured::of(answer()?),
    }
}
