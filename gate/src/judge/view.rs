//! The verdict of a view. A run and `ground-gate report` both come to it through `settle`.

use std::collections::{HashMap, HashSet};

use ground_gate_reports::{BufferRow, Build, Class, Page, Problem, Reason, Remedy, Seen, Verdict, ViewRow};
use ground_gate_scenes::{Browser, Suite, View};

use super::certify::{Certificate, Loads, certify};
use super::class::Allowance;
use super::{pairing, problems};
use crate::load::{LoadRecord, Pose};

/// The most problems that become notes.
const MOST_NOTED: usize = 20;
/// What ends the name of a buffer that was read at rest.
pub const AT_REST: &str = " at rest";
const SAME_ERROR: &str =
    "The base has the same error. If it is expected, list it in the case's ignore_errors.";

/// The worst verdict among `reasons`. With none, there is nothing against a PASS.
pub fn worst(reasons: &[Reason]) -> Verdict {
    reasons.iter().map(Reason::verdict).max().unwrap_or(Verdict::Pass)
}

/// The row of the pose at `index`, with nothing but what names it.
pub fn unjudged(view: &View, index: usize) -> ViewRow {
    ViewRow {
        name: view.row_name(view.case.poses().get(index).copied().unwrap_or_default()),
        case: view.case.name.clone(),
        order: view.order,
        path: view.path.clone(),
        browser: view.browser.title().into(),
        viewport: view.viewport.to_string(),
        drawn_smaller: !view.name.split(' ').any(|word| word == view.viewport.to_string()),
        matrix: view.matrix.clone(),
        page: view.case.page().map(Page::new),
        added: view.is_added().then(|| view.as_case()),
        ..ViewRow::default()
    }
}

/// Gives each row that did not pass or has changed a browser in which the same pose of the same view is as it was.
pub fn note_unaffected(views: &[View], rows: &mut [ViewRow]) {
    let is_calm = |row: &ViewRow| row.verdict == Verdict::Pass && !row.is_drawn_otherwise();
    let calm = HashSet::<_>::from_iter(rows.iter().filter(|row| is_calm(row)).map(|row| row.name.clone()));
    let views = HashMap::<_, _>::from_iter(views.iter().map(|view| (view.order, view)));
    // A broken link is told once, and is broken in any browser.
    for row in rows
        .iter_mut()
        .filter(|row| !is_calm(row) && row.verdict != Verdict::Incomplete && row.broken_links.is_empty())
    {
        let Some((view, pose)) =
            views.get(&row.order).and_then(|view| Some((view, row.name.strip_prefix(&view.name)?)))
        else {
            continue;
        };
        let spared = Browser::ALL.into_iter().find(|&other| calm.contains(&(view.name_in(other) + pose)));
        row.unaffected = spared.map(|browser| browser.title().into());
    }
}

/// The row of the pose at `index`, certified, and still to be settled.
pub fn row(loads: Loads, view: &View, index: usize, buffers: Vec<BufferRow>) -> ViewRow {
    let Certificate { reasons, comparable, seen } = certify(loads, view, index, Suite::Exact);
    let mut row = ViewRow {
        verdict_apart_from_class: comparable.then(|| worst(&reasons)),
        because: reasons,
        seen,
        notes: notes_on_loads(loads),
        buffers,
        ..unjudged(view, index)
    };
    let Some((base, candidate)) = loads.base.pose(index).zip(loads.candidate.pose(index)) else { return row };
    if let (Some(old), Some(new), None) = (base.scrolling, candidate.scrolling, &view.case.element) {
        row.scrolling = old.changes(new);
    }
    row.title = (base.title != candidate.title).then(|| [base.title.clone(), candidate.title.clone()]);
    let spaces = [base, candidate].map(Pose::colour_spaces);
    row.colour_spaces = (spaces[0] != spaces[1]).then_some(spaces);
    if row.differs() && !view.case.stochastic {
        row.first_diverged = pairing::first_diverged(base, candidate);
        let again = loads.again.and_then(|again| again.pose(index)).filter(|_| comparable);
        if again
            .is_some_and(|again| candidate.flickered.is_none() && candidate.first_difference(again).is_none())
        {
            row.notes.push("The candidate changed, and drew the same on a second load.".into());
        }
    }
    if candidate.animating && loads.candidate.rest.is_none() {
        row.notes.push(
            "An animation had not ended when this was captured. To see its end, add a `rest` step.".into(),
        );
    }
    if base.passes != candidate.passes {
        let harmless = if row.differs() { "" } else { ", with the same final picture" };
        let (old, new) = (base.passes, candidate.passes);
        row.notes.push(format!("The base draws {old} render targets and the candidate {new}{harmless}."));
    }
    if base.random_calls != candidate.random_calls && !view.case.stochastic {
        row.notes.push(format!(
            "Math.random was called {} times by the base and {} by the candidate, so later values differ.",
            base.random_calls, candidate.random_calls
        ));
    }
    row
}

/// Makes the page at rest a part of its last pose's row. Its buffers are added only if either build `moved` on.
pub fn add_rest(row: &mut ViewRow, rest: ViewRow, moved: bool) {
    let is_blank = |reason: &Reason| match reason {
        Reason::WrongApi { drew, .. } => drew.is_empty(),
        _ => matches!(reason, Reason::BlankView | Reason::BlankCanvas { .. } | Reason::MissingPass { .. }),
    };
    // A page that is blank only before it fades in, or only after it fades out, has been seen.
    if rest.verdict_apart_from_class.is_some() && !rest.because.iter().any(is_blank) {
        row.because.retain(|reason| !is_blank(reason));
    }
    let new: Vec<_> = rest
        .because
        .into_iter()
        .filter(|reason| !is_blank(reason) && !row.because.contains(reason))
        .collect();
    row.because.extend(new);
    row.verdict_apart_from_class =
        row.verdict_apart_from_class.and(rest.verdict_apart_from_class).map(|_| worst(&row.because));
    if row.scrolling.is_empty() {
        row.scrolling = rest.scrolling;
    }
    row.title = row.title.take().or(rest.title);
    row.colour_spaces = row.colour_spaces.take().or(rest.colour_spaces);
    if !moved {
        return;
    }
    let at_rest = |name: &str| format!("{name}{AT_REST}");
    row.first_diverged = row.first_diverged.take().or(rest.first_diverged);
    row.buffers
        .extend(rest.buffers.into_iter().map(|buffer| BufferRow { name: at_rest(&buffer.name), ..buffer }));
    if let (Some(seen), Some(mut more)) = (&mut row.seen, rest.seen) {
        more.buffers.iter_mut().for_each(|buffer| buffer.name = at_rest(&buffer.name));
        seen.buffers.append(&mut more.buffers);
        seen.blank &= more.blank;
        let drawn = |seen: &Seen| seen.canvases.iter().filter(|canvas| canvas.drawn).count();
        if drawn(&more) > drawn(seen) {
            (seen.apis, seen.adapters, seen.canvases) = (more.apis, more.adapters, more.canvases);
            seen.elements = more.elements;
        }
    }
}

/// Adds what the checksums of every frame show to the row of a view's last pose.
pub fn add_frames(row: &mut ViewRow, loads: Loads) {
    let first_difference = |a: &LoadRecord, b: &LoadRecord| {
        a.frames.iter().zip(&b.frames).position(|(a, b)| a != b).map(|at| at + 1)
    };
    if row.verdict_apart_from_class.is_none() {
        return;
    }
    match loads.control.and_then(|control| first_difference(loads.base, control)) {
        Some(frame) => {
            row.because.push(Reason::Unsteady {
                build: Build::Base,
                buffer: format!("frame {frame}"),
                between_loads: true,
            });
            row.verdict_apart_from_class = None;
        }
        None => row.first_differing_frame = first_difference(loads.base, loads.candidate),
    }
}

/// For a page that stood in for a base that lacks it: what is said of the base is the candidate's.
pub fn without_base(row: &mut ViewRow, allows_blank: bool, allowance: Allowance) {
    let has_own =
        row.because.iter().any(|reason| !matches!(reason, Reason::NotSeen { build: Build::Base, .. }));
    row.because.retain(|reason| !has_own || !matches!(reason, Reason::NotSeen { build: Build::Base, .. }));
    for reason in &mut row.because {
        if let Reason::NotSeen { build, .. } | Reason::Unsteady { build, .. } = reason {
            *build = Build::Candidate;
        }
    }
    if row.seen.as_ref().is_some_and(|seen| seen.blank) && row.because.is_empty() && !allows_blank {
        row.because.push(Reason::BlankView);
        row.verdict_apart_from_class = Some(Verdict::Incomplete);
    }
    row.notes.retain(|note| note != SAME_ERROR);
    settle(row, allowance);
}

fn notes_on_loads(loads: Loads) -> Vec<String> {
    let Loads { base, candidate, .. } = loads;
    let mended = problems::new(base, std::iter::once(candidate));
    let errors = base.problems.iter().filter(|(problem, _)| *problem == Problem::Error);
    let mut notes: Vec<String> = errors
        .map(|error| match mended.contains(&error) {
            true => format!("In the base, {}", error.1),
            false => SAME_ERROR.into(),
        })
        .collect();
    notes.dedup();
    let new = problems::new(candidate, [Some(base), loads.control].into_iter().flatten());
    let shared = candidate.problems.iter().filter(|noted| noted.0 != Problem::Error && !new.contains(noted));
    notes.extend(shared.map(|(_, text)| format!("In both builds: {text}")));
    notes.truncate(MOST_NOTED);
    if [Some(base), loads.control, Some(candidate)].into_iter().flatten().any(|load| load.retried) {
        notes.push("The browser died once, and was restarted to retry this view.".into());
    }
    notes
}

/// Holds the row's buffers to `allowance`, and gives it its verdict and its sentences. Settling it again under
/// another allowance gives what a run under that one would have.
pub fn settle(row: &mut ViewRow, allowance: Allowance) {
    row.because.retain(|reason| {
        !matches!(
            reason,
            Reason::Differs { .. }
                | Reason::FrameDiffers { .. }
                | Reason::Scrolls { .. }
                | Reason::Title { .. }
                | Reason::ColourSpaces { .. }
                | Reason::BrokenLinks { .. }
                | Reason::Leaves { .. }
                | Reason::PastIntended { .. }
                | Reason::Distribution { .. }
        )
    });
    if row.verdict_apart_from_class.is_some() && !row.intended {
        let findings = row.distribution.iter().flat_map(|found| found.findings.clone());
        row.because.extend(findings.map(|distribution| Reason::Distribution { distribution }));
        let mut remedy = row.because.is_empty().then(|| remedy(row, allowance));
        let breaks = |buffer: &&BufferRow| !allowance.breaches(buffer).is_empty();
        let screenshots = row.buffers.iter().filter(|buffer| buffer.is_screenshot()).filter(breaks);
        let first_screenshot = screenshots.min_by_key(|buffer| buffer.is_extra_screen());
        // One change shows in many screens of a page.
        let is_told = |buffer: &&BufferRow| !buffer.is_extra_screen() || Some(*buffer) == first_screenshot;
        let differs = row.buffers.iter().filter(breaks).filter(is_told).map(|buffer| Reason::Differs {
            buffer: buffer.name.clone(),
            breaches: allowance.breaches(buffer),
            remedy: remedy.take(),
        });
        // After what went wrong in the page, which is the likely cause, and before what follows from a difference.
        let unstable = row
            .because
            .iter()
            .position(|reason| matches!(reason, Reason::Unsteady { .. } | Reason::Stored { .. }));
        let at = unstable.unwrap_or(row.because.len());
        row.because.splice(at..at, differs);
        let leaves = row.page.as_ref().and_then(Page::changed_target);
        row.because.extend(
            leaves.map(|(base, candidate)| Reason::Leaves {
                base: base.cloned(),
                candidate: candidate.clone(),
            }),
        );
        row.because.extend(row.title.clone().map(|[base, candidate]| Reason::Title { base, candidate }));
        let spaces = row.colour_spaces.clone();
        row.because.extend(spaces.map(|[base, candidate]| Reason::ColourSpaces { base, candidate }));
        let to = row.broken_links.clone();
        row.because.extend((!to.is_empty()).then_some(Reason::BrokenLinks { to }));
        row.because.extend(row.scrolling.iter().map(|&change| Reason::Scrolls { change }));
        row.because.extend(
            row.first_differing_frame.map(|frame| Reason::FrameDiffers { frame, class: allowance.class }),
        );
    }
    if let Some(limit) =
        allowance.intended_within.filter(|_| row.intended && row.verdict_apart_from_class.is_some())
    {
        row.because.extend(past_intended(&row.buffers, limit));
        let spreads = row.distribution.iter().flat_map(|found| &found.buffers);
        row.because.extend(
            spreads
                .filter(|it| it.perceptual_mean.is_some_and(|error| error > limit))
                .map(|it| Reason::PastIntended { buffer: it.name.clone(), error: it.perceptual_mean, limit }),
        );
    }
    row.because.sort_by_key(|reason| std::cmp::Reverse(reason.verdict()));
    row.verdict = worst(&row.because);
    row.reasons = row.because.iter().map(Reason::to_string).collect();
}

/// The verdict that the row would have if it were declared INTENDED, or if it were not.
pub fn verdict_if(row: &ViewRow, intended: bool, allowance: Allowance) -> Verdict {
    let mut row = ViewRow { intended, ..row.clone() };
    settle(&mut row, allowance);
    row.verdict
}

/// The worst of the screenshots and canvases, if that is past `limit`. One with no measure, as after a change of size, is.
fn past_intended(buffers: &[BufferRow], limit: f64) -> Option<Reason> {
    let is_shown = |buffer: &&BufferRow| {
        let name = buffer.name.split(' ').next().unwrap_or_default();
        name == "page" || name.starts_with("canvas") && !name.contains('/')
    };
    let repainted = |buffer: &&BufferRow| match &buffer.score {
        Some(score) => score.differing > 0,
        None => {
            buffer.base.as_ref().map(|it| &it.checksum) != buffer.candidate.as_ref().map(|it| &it.checksum)
        }
    };
    let errors = buffers.iter().filter(|buffer| buffer.judged).filter(is_shown).filter(repainted);
    let errors = errors.map(|buffer| (buffer, buffer.score.as_ref().and_then(|score| score.perceptual_mean)));
    let size = |error: Option<f64>| error.unwrap_or(f64::INFINITY);
    let (buffer, error) =
        errors.max_by(|a, b| size(a.1).total_cmp(&size(b.1))).filter(|(_, error)| size(*error) > limit)?;
    Some(Reason::PastIntended { buffer: buffer.name.clone(), error, limit })
}

fn remedy(row: &ViewRow, allowance: Allowance) -> Remedy {
    let looser = [
        (Remedy::AnyCounts, Allowance { any_counts: true, ..allowance }),
        (Remedy::Ulp, Allowance { class: Class::Ulp, ..allowance }),
        (Remedy::UlpAndAnyCounts, Allowance { class: Class::Ulp, any_counts: true, ..allowance }),
    ];
    let least = looser.into_iter().find(|(_, looser)| {
        looser.holds(&row.buffers)
            && row.first_differing_frame.is_none()
            && row.scrolling.is_empty()
            && row.title.is_none()
            && row.colour_spaces.is_none()
            && row.broken_links.is_empty()
    });
    let name = row.page.as_ref().map_or(&row.case, |page| &page.url);
    least.map_or_else(|| Remedy::Intended { case: name.clone() }, |(remedy, _)| remedy)
}

/// The first release stored only sentences. Those of the class begin with a differing buffer's name, and are
/// worked out again; the others stand, under the verdict that was stored for them.
pub fn read_stored_reasons(row: &mut ViewRow) {
    let verdict = row.verdict_apart_from_class.unwrap_or(row.verdict);
    if verdict == Verdict::Pass || !row.because.is_empty() {
        return;
    }
    let mut texts = row.reasons.clone();
    let compared = row.verdict_apart_from_class.is_some() && !row.intended;
    for buffer in row.buffers.iter().filter(|buffer| compared && buffer.differs()) {
        let of_class = |text: &String| {
            text.starts_with(&format!("{}: ", buffer.name)) && !text.ends_with("certifies nothing.")
        };
        texts.retain(|text| !of_class(text));
    }
    if texts.is_empty() {
        texts.push(format!("The stored report gives {verdict} and no reason."));
    }
    row.because = texts.into_iter().map(|text| Reason::Stored { verdict, text }).collect();
}
