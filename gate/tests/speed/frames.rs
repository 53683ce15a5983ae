//! What the perf suite times and counts, and the claims about it.

use ground_gate_reports::{Finding, PerfRow};

use crate::{QUICK, failed, fails_on, site};

fn counts(row: &PerfRow, name: &str) -> (f64, f64, Finding) {
    let counter = row.counters.iter().find(|counter| counter.name == name).unwrap();
    (counter.samples.base[0], counter.samples.candidate[0], counter.finding)
}

#[test]
fn instancing_is_a_win_whose_costs_at_the_start_pass_and_a_false_claim_fails() {
    let claims = ["--expect", "home:drawCalls=win, home:vertices=win,home:syncReadbacks=zero"];
    let run = site("instanced", "").run_dists(&[&QUICK[..], &claims].concat());
    run.exits(1).says("drawCalls from 33 to 11").reports("**Wins:**");
    let row = run.report().perf.remove(0);
    assert_eq!(row.reasons, ["It is not so that vertices is lower (from --expect): it went from 99 to 99."]);
    let tested = row.metrics.iter().filter(|metric| metric.confirmed.is_some()).count();
    assert!(row.metrics_in_run == tested && tested < row.metrics.len(), "{row:?}");
    assert_eq!(counts(&row, "startUploadedBytes"), (0.0, 768.0, Finding::Pass));
    assert_eq!(counts(&row, "startShaderCompiles"), (2.0, 4.0, Finding::Pass));
    assert!(row.passes[0].interval.is_some() && row.rerun.contains("--expect=home:vertices=win"), "{row:?}");
}

#[test]
fn a_slowed_shader_fails_and_is_timed_more_finely_than_the_timer_ticks() {
    let row = fails_on("perf", "slowShader", "", &["gpuMs"]);
    assert!(row.metrics[0].resolution <= 0.1 / 8f64.sqrt(), "{:?}", row.metrics[0]);
}

#[test]
fn a_gl_error_in_a_timed_frame_fails() {
    site("glError", "").run_dists(&QUICK).exits(1).says("INVALID_ENUM");
}

#[test]
fn a_claim_that_cannot_be_judged_is_refused() {
    let sandbox = site("steady", "");
    sandbox.run_dists(&["--expect", "home:gpuMs=win"]).exits(2).says("--suite perf");
    sandbox.run_dists(&["--suite", "perf", "--accept", "home:gpuMS"]).exits(2).says("gpuMs");
    sandbox.run_dists(&["--suite", "perf", "--expect", "hom:gpuMs=win"]).exits(2).says("home");
    sandbox.run_dists(&["--expect", "home:gpuMs=fast"]).exits(2).says("win, same or zero");
}

#[test]
#[ignore = "make soak"]
fn a_commit_accepts_a_named_cost_and_no_other() {
    let repo = site(
        "instanced",
        "[perf]\ntolerance = { uploadedBytes = 0, shaderCompiles = 0 }\n[build]\noutput = 'base'",
    );
    repo.commit("Add the site");
    let message =
        "Use instancing\n\nGate-Accept: home:startUploadedBytes=768\nGate-Expect: home:drawCalls=win";
    repo.edit("base/level.js", "0", "1").commit(message);
    let run = repo.run(&[&QUICK[..], &["--base", "HEAD~1"]].concat());
    let row = run.exits(1).says("tolerance.startShaderCompiles").report().perf.remove(0);
    assert_eq!((failed(&row), row.claims.len()), (vec!["startShaderCompiles"], 2));
    repo.run(&["--base", "HEAD~1", "--any-counts"]).exits(0).reports("drawCalls is lower");
}

#[test]
#[ignore = "make soak"]
fn workers_2d_canvases_layout_and_one_slow_frame_are_timed() {
    let row = fails_on("perf", "drawnInWorker", "", &["workerMs"]);
    assert_eq!(row.metrics[0].samples.base.len(), row.counters[0].samples.base.len(), "gpuMs in each round");
    fails_on("perf", "messagedWorker", "", &["workerMs"]);
    fails_on("perf", "plainCanvas", "", &["canvas2dMs"]);
    fails_on("perf", "layout", "", &["layoutMs"]);
    fails_on("perf", "stutter", "", &["stutterMs"]);
}

#[test]
#[ignore = "make soak"]
fn a_drag_moves_a_page_that_draws_on_demand_whichever_way_the_arms_take_turns() {
    for (turns, has_p95) in [("frames", false), ("loads", true)] {
        let more = format!("perf.drag = [[40, 30], [90, 50]]\n[perf]\nturns = '{turns}'\nrule = 'bootstrap'");
        let row = site("dragged", &more).run_dists(&QUICK).report().perf.remove(0);
        let rounds =
            |name| row.metrics.iter().find(|metric| metric.name == name).unwrap().samples.candidate.len();
        assert_eq!((&row.fault, rounds("gpuMs"), rounds("frameP95Ms") > 0), (&None, 3, has_p95), "{turns}");
    }
}
