//! Whether the loads of a view saw enough for a PASS. Every suite asks this before it compares anything.

use ground_gate_reports::{Api, Build, Gap, Problem, Reason, Seen, SeenBuffer, SeenCanvas};
use ground_gate_scenes::{Backend, Case, Feature, Suite, View};

use super::problems;
use crate::load::{Canvas, Fault, LoadRecord, Pose, Role};

/// The most problems of one load that become reasons.
const MOST_PROBLEMS_SHOWN: usize = 20;

/// The loads of one view.
#[derive(Clone, Copy)]
pub struct Loads<'a> {
    pub base: &'a LoadRecord,
    /// The base once more, unless the candidate has repeated it.
    pub control: Option<&'a LoadRecord>,
    pub candidate: &'a LoadRecord,
    /// The candidate once more, if it differed.
    pub again: Option<&'a LoadRecord>,
}

pub struct Certificate {
    /// What keeps the row from a PASS, whatever a comparison finds.
    pub reasons: Vec<Reason>,
    /// Whether a difference from the base would say anything about the candidate.
    pub comparable: bool,
    pub seen: Option<Seen>,
}

/// Certifies the pose at `index`. A check bounds the candidate alone, so it does not need the base to have been seen.
pub fn certify(loads: Loads, view: &View, index: usize, suite: Suite) -> Certificate {
    let (base, candidate) = (loads.base.pose(index), loads.candidate.pose(index));
    let mut reasons = went_wrong(loads, loads.candidate, view);
    if let Some(again) = loads.again.filter(|_| reasons.is_empty()) {
        reasons = went_wrong(loads, again, view);
    }
    let of_base =
        if suite == Suite::Checks { Vec::new() } else { unsound_base(loads, index, candidate.is_some()) };
    let comparable = of_base.is_empty() && candidate.is_some();
    reasons.extend(of_base);

    if let Some(pose) = candidate.filter(|_| comparable) {
        let gaps = gaps(loads.candidate, pose);
        if gaps.is_empty() {
            reasons.extend(unsteady(Build::Candidate, pose, loads.again.and_then(|again| again.pose(index))));
        }
        reasons.extend(gaps);
        reasons.extend(wrong_api(view, base, pose));
        match suite {
            Suite::Exact => {
                reasons.extend(unstyled(loads));
                reasons.extend(nothing_to_see(&view.case, loads.candidate, base, pose));
            }
            // A check may be there to prove that a canvas is flat, so only one that has turned flat is suspect.
            _ if view.case.allow_blank || base.is_none_or(|base| flat_canvases(base).next().is_some()) => {}
            _ => reasons.extend(flat_canvases(pose)),
        }
    }
    if candidate.is_none() && reasons.is_empty() {
        reasons.push(Reason::NotSeen { build: Build::Candidate, text: "its pose was never captured".into() });
    }
    Certificate { reasons, comparable, seen: candidate.map(|pose| seen(loads.candidate, pose)) }
}

/// What went wrong in a load of the candidate, whatever it drew.
fn went_wrong(loads: Loads, candidate: &LoadRecord, view: &View) -> Vec<Reason> {
    let bases = || [Some(loads.base), loads.control].into_iter().flatten();
    let errors = candidate.problems.iter().filter(|(problem, _)| *problem == Problem::Error);
    let new = problems::new(candidate, bases());
    // What an added view finds wrong in the base too is not the candidate's doing.
    let errors = errors.filter(|noted| !view.is_added() || new.contains(noted));
    let (hosts, old_hosts) = (candidate.refused_hosts(), loads.base.refused_hosts());
    let errors = errors.map(|noted @ (_, text)| {
        // An error that is new, where the same hosts were refused before, is the candidate's own.
        let suspects = if new.contains(&noted) { &hosts - &old_hosts } else { hosts.clone() };
        match text.starts_with("uncaught") && !suspects.is_empty() {
            true => {
                let hosts = suspects.into_iter().cloned().collect();
                Reason::Unseen { gap: Gap::RefusedHost { error: text.clone(), hosts } }
            }
            false => Reason::PageError { text: text.clone() },
        }
    });
    let new = new.iter().filter(|(problem, _)| *problem != Problem::Error);
    let new = new.map(|(problem, text)| Reason::NewProblem { problem: *problem, text: text.clone() });
    let base_lived = loads.base.stopped.is_none() && bases().all(|base| !base.retried);
    let stopped = candidate.stopped.as_ref().map(|fault| fault.in_candidate(base_lived));
    errors.take(MOST_PROBLEMS_SHOWN).chain(stopped).chain(new.take(MOST_PROBLEMS_SHOWN)).collect()
}

/// Why there is no steady base to compare with.
fn unsound_base(loads: Loads, index: usize, candidate_seen: bool) -> Vec<Reason> {
    let stopped = loads.base.stopped.as_ref().or(loads.control.and_then(|control| control.stopped.as_ref()));
    let Some(pose) = loads.base.pose(index).filter(|_| stopped.is_none()) else {
        let text = stopped.map_or("its pose was never captured".into(), Fault::to_string);
        return vec![Reason::NotSeen { build: Build::Base, text }];
    };
    match gaps(loads.base, pose) {
        _ if !candidate_seen => Vec::new(),
        gaps if gaps.is_empty() => {
            Vec::from_iter(unsteady(Build::Base, pose, loads.control.and_then(|control| control.pose(index))))
        }
        gaps => gaps,
    }
}

/// What moves outside the clock matters only where a picture was read.
fn gaps(load: &LoadRecord, pose: &Pose) -> Vec<Reason> {
    let of_pose = pose.ungoverned.iter().filter(|_| !pose.shots.is_empty());
    load.gaps.iter().chain(of_pose).map(|gap| Reason::Unseen { gap: gap.clone() }).collect()
}

/// Where only one build lacks its stylesheets, the comparison shows it.
fn unstyled(loads: Loads) -> Option<Reason> {
    let path = loads.base.missing_styles().and(loads.candidate.missing_styles())?;
    Some(Reason::Unseen { gap: Gap::Unstyled { stylesheet: path.clone() } })
}

fn unsteady(build: Build, first: &Pose, second: Option<&Pose>) -> Option<Reason> {
    let between_loads = second.and_then(|second| first.first_difference(second));
    let buffer = between_loads
        .or([Some(first), second].into_iter().flatten().find_map(|pose| pose.flickered.as_deref()))?
        .into();
    Some(Reason::Unsteady { build, buffer, between_loads: between_loads.is_some() })
}

fn apis(pose: &Pose) -> Vec<Api> {
    let mut apis: Vec<_> = pose.drawn().filter_map(|canvas| canvas.api).collect();
    apis.sort();
    apis.dedup();
    apis
}

/// A page that falls back to another API draws the same picture, and tests nothing of the one that was asked for.
fn wrong_api(view: &View, base: Option<&Pose>, candidate: &Pose) -> Option<Reason> {
    let (wanted, feature) = match view.backend? {
        Backend::Webgl => (&[Api::Webgl, Api::Webgl2][..], Feature::Webgl2),
        Backend::Webgpu => (&[Api::Webgpu][..], Feature::Webgpu),
    };
    let count = |pose: &Pose, right: bool| {
        pose.drawn().filter(|canvas| canvas.api.is_some_and(|api| wanted.contains(&api) == right)).count()
    };
    let (right, wrong) = (count(candidate, true), count(candidate, false));
    let fell_back = base.is_some_and(|base| right < count(base, true) && wrong > count(base, false));
    // With no canvas at all it may not have started, which only a pose that was judged by its picture must have.
    let missing = right == 0 && (wrong > 0 || candidate.area.is_some() && !view.case.allow_blank);
    ((fell_back || missing) && !view.case.emulate.without.contains(&feature)).then(|| Reason::WrongApi {
        wanted: wanted[0],
        drew: apis(candidate).into_iter().filter(|api| !wanted.contains(api)).collect(),
        only_candidate: fell_back,
    })
}

fn blank(canvas: &Canvas) -> Reason {
    let name =
        if canvas.id.is_empty() { canvas.name.clone() } else { format!("{} (#{})", canvas.name, canvas.id) };
    Reason::BlankCanvas { canvas: name, drawn: canvas.drawn }
}

fn flat_canvases(pose: &Pose) -> impl Iterator<Item = Reason> {
    let flat = pose.shots.iter().filter(|shot| shot.role == Role::Canvas && shot.flat);
    let canvases = flat.filter_map(|shot| pose.canvases.get(shot.canvas?));
    canvases.filter(|canvas| canvas.visible && canvas.drawn && canvas.is_gpu()).map(blank)
}

/// One of a site's pages that is there for a script or a machine, as for a sign-in: blank in both builds, with nothing
/// gone wrong and nothing still to come. A site's first page is never that.
fn is_helper_page(case: &Case, load: &LoadRecord, base: Option<&Pose>, candidate: &Pose) -> bool {
    let is_sound = load.problems.is_empty() && load.refused_hosts().is_empty() && load.given_up.is_empty();
    let has_canvas = candidate.canvases.iter().any(|canvas| canvas.visible);
    case.page().is_some_and(|url| url != "/") && base.is_some_and(Pose::is_blank) && is_sound && !has_canvas
}

fn nothing_to_see(case: &Case, load: &LoadRecord, base: Option<&Pose>, candidate: &Pose) -> Vec<Reason> {
    let in_neither = |name: &str| base.and_then(|base| base.get(name)).or(candidate.get(name)).is_none();
    let passes = candidate.shots.iter().filter(|shot| shot.role == Role::Pass).map(|pass| pass.name.clone());
    let missing =
        case.buffers.iter().filter(|named| in_neither(&named.name)).map(|named| Reason::MissingPass {
            buffer: named.name.clone(),
            pass: named.pass.clone(),
            passes: passes.clone().collect(),
        });
    let mut reasons: Vec<_> = missing.collect();
    if case.allow_blank {
        return reasons;
    }
    let empty_picks = candidate.judged().filter(|shot| shot.role == Role::Pick && shot.flat);
    reasons.extend(empty_picks.map(|pick| Reason::EmptyPick { buffer: pick.name.clone() }));
    if candidate.is_blank() {
        reasons.extend((!is_helper_page(case, load, base, candidate)).then_some(Reason::BlankView));
        return reasons;
    }
    reasons.extend(flat_canvases(candidate));
    // A case that takes the GPU or its frames away expects nothing to be drawn.
    if case.emulate.without.is_empty() && !case.emulate.hidden {
        let is_excused = |canvas: &Canvas| canvas.awaits_visitor && load.refused_data.is_empty();
        reasons.extend(candidate.undrawn().filter(|canvas| !is_excused(canvas)).map(blank));
    }
    reasons
}

fn seen(load: &LoadRecord, pose: &Pose) -> Seen {
    let canvas = |(at, canvas): (usize, &Canvas)| {
        let mut seen = SeenCanvas::default();
        (seen.name, seen.api, seen.visible, seen.drawn) =
            (canvas.name.clone(), canvas.api, canvas.visible, canvas.drawn);
        seen.flat = pose.of_canvas(at, Role::Canvas).next().map(|shot| shot.flat);
        seen
    };
    let buffers = pose.judged().map(|shot| {
        let mut seen = SeenBuffer::default();
        (seen.name, seen.width, seen.height) = (shot.name.clone(), shot.facts.width, shot.facts.height);
        (seen.layers, seen.precision, seen.elements) = (shot.layers, shot.facts.format, shot.facts.elements);
        seen
    });
    let mut adapters = Vec::from_iter(pose.drawn().filter_map(|canvas| canvas.adapter.clone()));
    adapters.dedup();
    Seen {
        adapters,
        apis: apis(pose),
        canvases: pose.canvases.iter().enumerate().map(canvas).collect(),
        buffers: buffers.collect(),
        elements: pose.drawn().map(|canvas| canvas.behind.unwrap_or(canvas.elements)).sum(),
        area: pose.area,
        blank: pose.area.is_some() && pose.is_blank(),
        given_up: load.given_up.iter().copied().collect(),
        ..Seen::default()
    }
}
