use ground_gate_reports::{Build, Gap, Problem, Reason, Verdict, Wait};
use ground_gate_scenes::Suite;

use super::*;
use crate::judge::certify;
use crate::judge::view::worst;
use crate::load::{Canvas, Fault, LoadRecord, Role, Shot};

fn sound() -> LoadRecord {
    load(&[(0.0, ramp())])
}

fn edited(edit: impl Fn(&mut LoadRecord)) -> LoadRecord {
    let mut record = sound();
    edit(&mut record);
    record
}

/// In the exact suite, the checks and the perf suite.
fn verdicts(base: &LoadRecord, candidate: &LoadRecord, keys: &str) -> [Verdict; 3] {
    Suite::ALL.map(|suite| worst(&certify(loads(base, candidate), &view(keys), 0, suite).reasons))
}

const PASS: [Verdict; 3] = [Verdict::Pass; 3];
const INCOMPLETE: [Verdict; 3] = [Verdict::Incomplete; 3];
const FAIL: [Verdict; 3] = [Verdict::Fail; 3];

#[test]
fn a_sound_load_is_certified_with_what_was_seen() {
    let candidate = edited(|load| load.given_up = [Wait::NeverIdle].into());
    assert_eq!(verdicts(&sound(), &candidate, ""), PASS);
    let seen = certify(loads(&sound(), &candidate), &view(""), 0, Suite::Exact).seen.unwrap();
    assert_eq!((seen.apis, seen.buffers.len(), seen.elements.triangles), (vec![Api::Webgl2], 2, 2));
    assert_eq!((seen.canvases[0].flat, seen.given_up), (Some(false), vec![Wait::NeverIdle]));
}

#[test]
fn an_empty_record_certifies_nothing() {
    assert_eq!(verdicts(&sound(), &LoadRecord::default(), ""), INCOMPLETE);
}

#[test]
fn an_error_always_fails_and_another_problem_only_where_it_is_new() {
    for problem in
        [Problem::Error, Problem::GpuError, Problem::Dialog, Problem::ConsoleError, Problem::FailedRequest]
    {
        let with = edited(|load| load.problems.push((problem, "it broke".into())));
        assert_eq!(verdicts(&sound(), &with, ""), FAIL);
        assert_eq!(verdicts(&with, &sound(), ""), PASS);
        assert_eq!(verdicts(&with, &with, ""), if problem == Problem::Error { FAIL } else { PASS });
    }
}

#[test]
fn a_load_that_stopped_short_is_the_candidates_fault_only_if_its_page_did_it() {
    let stopped = |fault: &Fault| edited(|load| load.stopped = Some(fault.clone()));
    let [hung, unread, died] =
        [Fault::Page, Fault::Unseen, Fault::Died].map(|fault| stopped(&fault("why".into())));
    assert_eq!(verdicts(&sound(), &hung, ""), FAIL);
    assert_eq!(verdicts(&sound(), &unread, ""), INCOMPLETE);
    assert_eq!(verdicts(&sound(), &died, ""), FAIL);
    assert_eq!(verdicts(&edited(|load| load.retried = true), &died, ""), INCOMPLETE);
    assert_eq!(verdicts(&hung, &sound(), ""), [Verdict::Incomplete, Verdict::Pass, Verdict::Incomplete]);
}

#[test]
fn a_gap_is_incomplete_and_one_in_the_picture_only_where_a_picture_was_read() {
    let unrun = edited(|load| load.gaps.push(Gap::ScriptNeverRan { script: None }));
    assert_eq!(verdicts(&sound(), &unrun, ""), INCOMPLETE);
    let mut live = edited(|load| load.poses[0].ungoverned.push(Gap::Video));
    assert_eq!(verdicts(&sound(), &live, ""), INCOMPLETE);
    live.poses[0].shots.clear();
    assert_eq!(verdicts(&sound(), &live, "")[1..], PASS[1..]);
}

#[test]
fn a_build_that_disagrees_with_itself_is_named() {
    let (steady, other) = (sound(), load(&[(0.0, picture(8, |x, _| x as u8))]));
    let reasons = |loads| certify(loads, &view(""), 0, Suite::Exact).reasons;
    let unsteady = |build| [Reason::Unsteady { build, buffer: "canvas".into(), between_loads: true }];
    assert_eq!(reasons(Loads { control: Some(&other), ..loads(&steady, &steady) }), unsteady(Build::Base));
    assert_eq!(reasons(Loads { again: Some(&other), ..loads(&steady, &steady) }), unsteady(Build::Candidate));
}

#[test]
fn a_flat_canvas_is_blank_if_a_visitor_sees_it_and_a_gpu_drew_it() {
    let flat = load(&[(0.0, picture(8, |_, _| 0))]);
    assert_eq!(verdicts(&sound(), &flat, ""), INCOMPLETE);
    assert_eq!(verdicts(&flat, &flat, ""), [Verdict::Incomplete, Verdict::Pass, Verdict::Pass]);
    assert_eq!(verdicts(&sound(), &flat, "allow_blank = true"), PASS);
    for edit in
        [|canvas: &mut Canvas| canvas.visible = false, |canvas: &mut Canvas| canvas.api = Some(Api::Canvas2d)]
    {
        let mut excused = flat.clone();
        edit(&mut excused.poses[0].canvases[0]);
        assert_eq!(verdicts(&excused, &excused, ""), PASS);
    }
}

#[test]
fn a_view_of_one_backend_must_draw_with_it() {
    let webgpu = edited(|load| load.poses[0].canvases[0].api = Some(Api::Webgpu));
    assert_eq!(verdicts(&webgpu, &webgpu, "backends.webgpu = ''"), PASS);
    assert_eq!(verdicts(&webgpu, &sound(), "backends.webgpu = ''"), FAIL);
    assert_eq!(verdicts(&sound(), &sound(), "backends.webgpu = ''"), INCOMPLETE);
    assert_eq!(verdicts(&webgpu, &webgpu, "backends.webgl = ''"), INCOMPLETE);
    assert_eq!(verdicts(&load(&[]), &load(&[]), "backends.webgpu = ''"), INCOMPLETE);
    assert_eq!(verdicts(&sound(), &sound(), "backends.webgpu = ''\nemulate.without = ['webgpu']"), PASS);
}

#[test]
fn a_named_buffer_that_neither_build_draws_is_incomplete() {
    let keys = "buffers = [{ name = 'glow', pass = 'bloom' }]";
    assert_eq!(verdicts(&sound(), &sound(), keys)[0], Verdict::Incomplete);
    let drawn = edited(|load| load.poses[0].shots.push(Shot::new("glow", Role::Named, ramp())));
    assert_eq!(verdicts(&drawn, &drawn, keys), PASS);
}
