//! Pages that go wrong, and what the gate says of each.

use ground_gate_reports::Verdict::{Fail, Incomplete, Pass};

use crate::{case, fixtures, verdicts};

#[test]
fn two_builds_that_show_nothing_never_pass() {
    let expected = [
        ("throws", Fail, "before drawing"),
        ("blank", Incomplete, "blank"),
        ("undrawn-canvas", Incomplete, "blank"),
    ];
    verdicts("", &expected).exits(1);
    verdicts("allow_blank = true", &[("blank", Pass, "")]).exits(0);
}

#[test]
fn two_builds_that_answer_404_never_pass_unless_the_case_expects_it() {
    let cases =
        "case = [{ name = 'gone', path = '/gone' }, { name = 'meant', path = '/gone', status = 404 }]";
    let sandbox = fixtures(cases);
    sandbox.write("base/404.html", "Not found").write("cand/404.html", "Not found");
    let run = sandbox.run_dists(&[]);
    run.exits(1).reports("/gone answered 404");
    assert_eq!([run.view("gone").verdict, run.view("meant").verdict], [Fail, Pass]);
}

#[test]
#[ignore = "make soak"]
fn what_the_clock_cannot_govern_is_incomplete_until_it_is_masked() {
    let expected = [
        ("worker", Incomplete, "worker"),
        ("video", Incomplete, "video"),
        ("restless-base", Incomplete, "cannot repeat"),
    ];
    verdicts("", &expected).exits(3);
    verdicts("masks = ['canvas', 'video', '#noise']", &expected.map(|(page, ..)| (page, Pass, "")))
        .reports("masks");
}

#[test]
fn each_mishap_of_the_candidate_is_named() {
    verdicts(
        "",
        &[
            ("lost-context", Fail, "context was lost"),
            ("gl-error", Fail, "INVALID_ENUM"),
            ("dialog", Fail, "a dialog opened (alert): Hello"),
            ("more-random", Fail, "Math.random was called 8 times by the base and 9"),
            ("restless-candidate", Fail, "became unstable"),
            ("extra-draw", Fail, "1 triangles became 2"),
            ("floods-console", Incomplete, "limit"),
        ],
    );
}

#[test]
fn an_error_fails_an_intended_case_unless_the_case_expects_it() {
    let sandbox = fixtures(&case("late-error", ""));
    sandbox.run_dists(&["--intended", "late-error"]).exits(1).reports("TypeError");
    fixtures(&case("late-error", "ignore_errors = ['reading .field']")).run_dists(&[]).exits(0);
}

#[test]
#[ignore = "make soak"]
fn a_pass_added_or_removed_is_no_failure_while_the_picture_holds() {
    let same = "with the same final picture";
    verdicts(
        "",
        &[("pass-added", Pass, same), ("pass-removed", Pass, same), ("pass-alters", Fail, "canvas")],
    );
}

#[test]
#[ignore = "make soak"]
fn a_page_that_spins_times_out_by_name_and_the_others_are_reported() {
    let run =
        fixtures(&format!("timeout_s = 12\n{}{}", case("spins", ""), case("steady", ""))).run_dists(&[]);
    run.exits(1)
        .says("spins")
        .says("timed out at frame 3")
        .says("a script never returned: it is in (/faults.js:");
    assert_eq!(run.view("steady").verdict, Pass);
}

#[test]
fn work_that_never_ends_is_no_fault_of_a_page_that_still_answers() {
    let page = "Page<script>WebAssembly.compileStreaming(new Promise(() => {}))</script>";
    let sandbox = crate::site_map::site("", &[("index.html", page, page)]);
    sandbox.edit("ground-gate.toml", "version = 1", "version = 1\ntimeout_s = 5");
    sandbox.run_dists(&[]).exits(3).says("still had work under way");
}

#[test]
fn another_host_is_blocked_and_listed() {
    let run = verdicts("", &[("other-host", Pass, "")]);
    assert_eq!(run.says("other hosts").report().blocked, ["http://images.example.invalid/a.png"]);
}

#[test]
fn a_page_whose_own_script_never_ran_is_incomplete_unless_the_case_expects_it() {
    let expected = [
        ("import-from-other-host", Incomplete, "allow_hosts"),
        ("missing-script", Incomplete, "/insights.js"),
    ];
    verdicts("", &expected).exits(3);
    verdicts("ignore_errors = ['insights']", &[("missing-script", Pass, "")]).exits(0);
}

#[test]
#[ignore = "make soak"]
fn a_content_security_policy_does_not_hide_a_canvas() {
    verdicts("", &[("strict-policy", Fail, "canvas: 1 of 1024 pixels")]);
}

#[test]
fn the_debug_switch_logs_the_protocol() {
    let sandbox = fixtures(&case("throws", "frames = 0"));
    let flags = ["run", "--base-dist", "base", "--cand-dist", "base"];
    let run =
        sandbox.outcome(sandbox.command().args(flags).env("GROUND_GATE_DEBUG", "protocol").output().unwrap());
    run.says("-> Page.navigate").says("<- Page.navigate").says("<* Runtime.exceptionThrown");
}
