//! The load suite.

use crate::{failed, fails_on, site};

#[test]
fn a_blocking_script_a_larger_texture_and_leaks_fail_by_name() {
    let run = site("wasteful", "").run_dists(&["--suite", "load", "--rounds", "3"]);
    let row = run
        .exits(1)
        .reports("Look first at /blocking.js: it is new")
        .reports("Candidate's request")
        .report()
        .perf
        .remove(0);
    let names = ["requests", "chainDepth", "idleRenders", "gpuMemory", "gpuMemoryGrowth", "heapGrowth"];
    assert!(names.iter().all(|name| failed(&row).contains(name)), "{:?} {:#?}", row.fault, row.reasons);
    let urls = row.load.unwrap().waterfalls.map(|all| all.len());
    assert!(urls == [4, 5] && row.rerun.contains("--suite load"), "{urls:?}");
}

#[test]
#[ignore = "make soak"]
fn main_content_that_a_timer_puts_off_fails() {
    fails_on("load", "lateContent", "", &["largestPaintMs"]);
}

#[test]
#[ignore = "make soak"]
fn a_long_loop_at_the_start_in_a_click_or_in_a_worker_fails() {
    fails_on("load", "slowStart", "", &["firstFrameMs", "blockingMs"]);
    fails_on("load", "slowClick", "steps = [{ frames = 1 }, { click = 'button' }]", &["step2Ms"]);
    fails_on("load", "slowWorker", "", &["workerBusyMs"]);
}

#[test]
#[ignore = "make soak"]
fn a_layout_shift_and_a_leak_in_webgpu_fail() {
    fails_on("load", "shifting", "steps = [{ frames = 30 }]", &["layoutShift"]);
    fails_on("load", "webgpuLeak", "", &["gpuMemoryGrowth"]);
}

#[test]
#[ignore = "make soak"]
fn a_page_that_deletes_what_it_makes_does_not_fail_and_an_error_does() {
    let sandbox = site("steady", "[perf]\ntime_allowance_s = 60\nnetwork = 'broadband'");
    let run = sandbox.run_dists(&["--suite", "load"]);
    let row = run.reports("broadband").report().perf.remove(0);
    let growth = row.counters.iter().find(|counter| counter.name == "gpuMemoryGrowth").unwrap();
    assert!(run.code != 1 && growth.samples.candidate[0] == 0.0 && row.fault.is_none(), "{row:#?}");
    sandbox
        .write("cand/level.js", "throw new Error('planted')")
        .run_dists(&["--suite", "load"])
        .exits(1)
        .says("planted");
}

#[test]
fn a_page_that_gets_the_same_bytes_is_timed_once() {
    let sandbox = site("steady", "[perf]\nnetwork = 'broadband'");
    sandbox.write("cand/level.js", sandbox.read("base/level.js")).write("cand/other.txt", "Not asked for");
    let row =
        sandbox.run_dists(&["--suite", "load"]).exits(0).reports("timed only once").report().perf.remove(0);
    assert_eq!(row.counters[0].samples.candidate.len(), 1);
}
