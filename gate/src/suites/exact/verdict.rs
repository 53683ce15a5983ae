//! The verdict of each pose of a view, from its loads.

use ground_gate_reports::{Verdict, ViewRow};
use ground_gate_scenes::{Case, View};

use super::buffers::{self, class_reasons};
use super::{Load, Pose, Rules};
use crate::browser::{Capture, Fault, Role};

pub struct Arms<'a> {
    pub base: &'a Load,
    pub control: &'a Load,
    pub cand: &'a Load,
    /// The candidate once more, if it differed.
    pub again: Option<&'a Load>,
}

type Reason = (Verdict, String);

fn pose(load: &Load, index: usize) -> Option<&Pose> {
    load.outcome.as_ref().ok()?.get(index)
}

impl Arms<'_> {
    pub fn rows(&self, view: &View, rules: &Rules) -> Vec<ViewRow> {
        let row = |(index, name): (usize, &str)| {
            let name = view.row_name(name);
            let mut row = ViewRow {
                intended: [&view.case.name, &view.name, &name].iter().any(|own| rules.intended.contains(own)),
                name,
                case: view.case.name.clone(),
                order: view.order,
                path: view.path.clone(),
                viewport: view.viewport.to_string(),
                matrix: view.matrix.clone(),
                notes: self.notes(),
                ..ViewRow::default()
            };
            let mut reasons = self.troubles();
            let (troubles, mut comparable) = (reasons.len(), false);
            if let (Some(base), Some(cand)) = (pose(self.base, index), pose(self.cand, index)) {
                describe(&mut row, &base.capture, &cand.capture, &view.case);
                let excluded = self.exclusions(index, base);
                comparable = excluded.is_empty() && self.control.outcome.is_ok();
                reasons.extend(excluded.into_iter().map(|why| (Verdict::Incomplete, why)));
                if comparable {
                    reasons.extend(self.doubts(&mut row, index, [base, cand], &view.case));
                }
            }
            let worst =
                |reasons: &[Reason]| reasons.iter().map(|reason| reason.0).max().unwrap_or(Verdict::Pass);
            row.verdict_apart_from_class = comparable.then(|| worst(&reasons));
            if comparable && !row.intended {
                let breaches = class_reasons(&row.buffers, rules.class, &rules.limits);
                reasons.splice(troubles..troubles, breaches.into_iter().map(|why| (Verdict::Fail, why)));
            }
            row.verdict = worst(&reasons);
            reasons.sort_by_key(|reason| std::cmp::Reverse(reason.0));
            row.reasons = reasons.into_iter().map(|reason| reason.1).collect();
            row
        };
        view.case.poses().into_iter().enumerate().map(row).collect()
    }

    /// What went wrong in the loads, whatever they drew.
    fn troubles(&self) -> Vec<Reason> {
        let mut reasons = self.cand.troubles();
        if let (Err(Fault::Died(_)), Ok(_), Some(died)) =
            (&self.cand.outcome, &self.base.outcome, reasons.last_mut())
        {
            // Twice in the candidate and never in the base is the candidate's doing.
            if !self.base.retried && !self.control.retried {
                died.0 = Verdict::Fail;
            }
        }
        if reasons.is_empty() {
            reasons = self.again.map(Load::troubles).unwrap_or_default();
        }
        let new = self.cand.signs.mishaps.iter().filter(|mishap| !self.base.signs.mishaps.contains(mishap));
        reasons.extend(
            new.map(|mishap| (Verdict::Fail, format!("In the candidate, and not the base: {mishap}"))),
        );
        if let Some(fault) = [self.base, self.control].iter().find_map(|load| load.outcome.as_ref().err()) {
            reasons.push((Verdict::Incomplete, format!("The base was not seen: {fault}")));
        }
        reasons
    }

    fn notes(&self) -> Vec<String> {
        let (base, cand) = (&self.base.signs, &self.cand.signs);
        let mut notes = Vec::new();
        for error in &base.errors {
            notes.push(match cand.errors.contains(error) {
                true => {
                    "The base has the same error. If it is expected, list it in the case's ignore_errors."
                        .into()
                }
                false => format!("In the base, {error}"),
            });
        }
        notes.dedup();
        let shared = cand.mishaps.iter().filter(|mishap| base.mishaps.contains(mishap));
        notes.extend(shared.map(|mishap| format!("In both builds: {mishap}")));
        notes.extend(cand.complaints.iter().map(|complaint| match base.complaints.contains(complaint) {
            true => format!("In both builds: {complaint}"),
            false => format!("In the candidate, and not the base: {complaint}"),
        }));
        if [self.base, self.control, self.cand].iter().any(|load| load.retried) {
            notes.push("The browser died once, and was restarted to retry this view.".into());
        }
        notes
    }

    /// With no steady base to compare with, a difference says nothing about the candidate.
    fn exclusions(&self, index: usize, base: &Pose) -> Vec<String> {
        let mut excluded = unseen(self.base, &base.capture);
        if excluded.is_empty() {
            let restless = unsteady(base, pose(self.control, index));
            excluded.extend(restless.map(|how| {
                format!("The base cannot repeat itself: {how}. Mask what varies, or take its source of noise away.")
            }));
        }
        excluded
    }

    /// What keeps the candidate from a PASS under any class.
    fn doubts(&self, row: &mut ViewRow, index: usize, [base, cand]: [&Pose; 2], case: &Case) -> Vec<Reason> {
        let mut doubts = unseen(self.cand, &cand.capture);
        let mut reasons = Vec::new();
        match unsteady(cand, self.again.and_then(|again| pose(again, index))) {
            Some(how) if doubts.is_empty() => {
                reasons.push((Verdict::Fail, format!("The candidate became unstable: {how}.")))
            }
            None if row.differs() && self.again.is_some() => {
                row.notes.push("The candidate changed, and drew the same on a second load.".into())
            }
            _ => {}
        }
        doubts.extend(emptiness(&base.capture, &cand.capture, case));
        reasons.extend(doubts.into_iter().map(|why| (Verdict::Incomplete, why)));
        reasons
    }
}

/// Gives a row its buffers, and notes on how the two builds came to them.
fn describe(row: &mut ViewRow, old: &Capture, new: &Capture, case: &Case) {
    row.buffers = buffers::pair(old, new, case);
    if row.differs() {
        row.first_diverged = buffers::first_diverged(old, new);
    }
    if old.passes != new.passes {
        let harmless =
            if buffers::only_passes_changed(old, new) { ", with the same final picture" } else { "" };
        row.notes.push(format!(
            "The base draws {} render targets and the candidate {}{harmless}.",
            old.passes, new.passes
        ));
    }
    if old.random_calls != new.random_calls {
        row.notes.push(format!(
            "Math.random was called {} times by the base and {} by the candidate, so later values differ.",
            old.random_calls, new.random_calls
        ));
    }
}

/// What the probe could not govern or read.
fn unseen(load: &Load, capture: &Capture) -> Vec<String> {
    let foreign = load.signs.foreign_canvas.iter().filter(|_| capture.foreign_frames);
    load.signs.unseen.iter().chain(foreign).map(|why| format!("Not certified: {why}.")).collect()
}

/// How a build disagrees with itself, if it does.
fn unsteady(first: &Pose, second: Option<&Pose>) -> Option<String> {
    let between_loads = second.and_then(|second| first.capture.first_difference(&second.capture));
    let between_reads =
        first.flickered.as_ref().map(|buffer| format!("{buffer} differs between two reads of one load"));
    between_loads.map(|buffer| format!("{buffer} differs between two loads")).or(between_reads)
}

/// Ways in which there was nothing to look at.
fn emptiness(base: &Capture, cand: &Capture, case: &Case) -> Vec<String> {
    let absent =
        case.buffers.iter().filter(|named| base.get(&named.name).or(cand.get(&named.name)).is_none());
    let mut reasons: Vec<String> = absent
        .map(|named| {
            let passes =
                cand.buffers.iter().filter(|buffer| buffer.role == Role::Pass).map(|pass| pass.name.as_str());
            let passes = Some(passes.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty());
            let passes = passes.unwrap_or("none".into());
            format!(
                "{}: neither build draws a pass named {}. The passes are: {passes}.",
                named.name, named.pass
            )
        })
        .collect();
    if case.allow_blank {
        return reasons;
    }
    let empty_picks = cand.judged().filter(|buffer| buffer.role == Role::Pick && buffer.flat);
    reasons.extend(
        empty_picks.map(|pick| format!("{}: the pick buffer is empty, and certifies nothing.", pick.name)),
    );
    let advice = "Give the case more frames, or set allow_blank if that is meant.";
    if cand.judged().all(|buffer| buffer.flat) {
        reasons.push(format!("The view is blank: every judged buffer is one flat colour. {advice}"));
    } else if cand.undrawn && case.emulate.without.is_empty() && !case.emulate.hidden {
        reasons.push(format!("The page has a canvas that is blank: nothing was drawn into it. {advice}"));
    }
    reasons
}
