//! Everything that moves runs on the clock: workers, frames of other origins, video, SVG, cookies and randomness.

use std::collections::BTreeSet;

use ground_gate_reports::Verdict::{Fail, Incomplete, Pass};
use ground_gate_reports::{Api, Wait};

use crate::support::Sandbox;
use crate::{case, fixtures, verdicts, verdicts_under};

/// What a page saw of each name. It must be the same in both builds, and their pictures too.
fn saw(page: &str, frames: u32, names: &[&str]) -> Vec<String> {
    let check = |name: &&str| {
        format!("[[check]]\nname = '{name}'\ncase = '{page}'\nvalue = 'saw.{name}'\nmatches = '.'\n")
    };
    let checks: String = names.iter().map(check).collect();
    let run = fixtures(&(case(page, &format!("frames = {frames}")) + &checks)).run_dists(&[]);
    let rows = run.exits(0).report().checks;
    assert!(rows.iter().all(|row| row.value == row.base_value), "{rows:#?}");
    rows.into_iter().filter_map(|row| row.value).collect()
}

#[test]
fn every_kind_of_scope_has_the_pages_clock_and_seeded_numbers() {
    let kinds = ["dedicated", "module", "nested", "shared", "frame", "service"];
    let seen = saw("other-clocks scopes", 4, &[&kinds[..], &["clocks", "name", "frames", "order"]].concat());
    let (reports, others) = seen.split_at(kinds.len());
    for report in reports {
        assert!(
            report.starts_with("50 2026-01-01T12:00:00.050Z 0.") && report.ends_with("in frame 3"),
            "{reports:#?}"
        );
    }
    let ids: BTreeSet<_> = reports.iter().map(|report| report.split(' ').nth(3)).collect();
    assert_eq!(ids.len(), kinds.len());
    let clocks = "8,33,2026-01-01T12:00:00.04Z 40 in frame 2";
    assert_eq!(others, [clocks, "given in frame 0", "3 in frame 3", "slow1,slow2,quick1,quick2 in frame 2"]);
}

#[test]
fn video_svg_and_cookies_follow_the_clock_and_a_progress_bar_and_a_caret_hold_still() {
    let expected = [
        "frame 5 at 0.55 s, rate 1; frame 9 at 0.95 s, rate 1; frame 0 at 0.05 s, rate 1 in frame 63",
        "playing 0,pause 15,ended 15, ended true in frame 30",
        "25 in frame 3",
        "day=1; second=1, then day=1 in frame 63",
    ];
    assert_eq!(saw("sources", 64, &["video", "ending", "svg", "cookies"]), expected);
}

#[test]
fn a_canvas_in_a_worker_or_a_foreign_frame_is_judged_like_any_other() {
    let pages = "worker-float foreign-canvas";
    let check = format!("[[check]]\nname = 'draws'\ncase = '{pages}'\ncounter = 'drawCalls'\nequals = 9");
    let run = fixtures(&(case(pages, "frames = 3") + &check)).run_dists(&[]);
    let view = run.exits(1).view(pages);
    let differing: Vec<_> =
        view.reasons.iter().filter_map(|reason| reason.split_once(": 1 of ")).map(|(name, _)| name).collect();
    assert_eq!(
        (differing, view.reasons.len()),
        (vec!["page", "canvas", "canvas2/float"], 3),
        "{:?}",
        view.reasons
    );
    assert_eq!((view.seen.unwrap().apis, run.check("draws").verdict), (vec![Api::Webgl2], Some(Pass)));
}

#[test]
fn a_workers_error_and_its_missing_script_count_as_the_pages_do() {
    verdicts("", &[("worker-faults", Fail, "absent is not defined")]).reports("/gone.js answered 404");
}

#[test]
#[ignore = "make soak"]
fn a_canvas_whose_worker_has_ended_is_incomplete() {
    verdicts("", &[("worker-ended", Incomplete, "a canvas went to a worker that has ended")]);
}

#[test]
fn a_page_that_is_never_idle_gets_a_verdict() {
    let expected =
        [("never-idle", Pass, ""), ("polls-by-xhr", Incomplete, "never idle: it asks for /level.js")];
    verdicts("frames = 2", &expected);
}

#[test]
#[ignore = "make soak"]
fn what_cannot_be_waited_for_is_named_and_is_not_the_candidates_fault() {
    let looping = verdicts("", &[("message-loop", Pass, "")]);
    assert_eq!(
        looping.reports("to stop answering each other").view("message-loop").seen.unwrap().given_up,
        [Wait::MessageLoop]
    );
    let stuck = fixtures(&format!("timeout_s = 12\n{}", case("worker-stuck", ""))).run_dists(&[]);
    stuck.exits(3).says("the worker blob:").says("was still busy");
}

#[test]
fn a_case_with_no_frames_is_also_judged_at_rest() {
    let unset = |page| format!("[[case]]\nname = '{page}'\npath = '/?page={page}'\nviewports = ['128x96']\n");
    let set = |name, more| case("fades-in", more).replace("name = 'fades-in'", &format!("name = '{name}'"));
    let cases = [
        unset("fades-in"),
        unset("spins-for-ever"),
        set("early", ""),
        set("asked", "steps = [{ rest = true }]"),
    ];
    let run = fixtures(&cases.concat()).run_dists(&[]);
    let [faded, endless, early, asked] =
        ["fades-in", "spins-for-ever", "early", "asked"].map(|name| run.view(name));
    assert_eq!([&faded, &endless, &early, &asked].map(|view| view.verdict), [Fail, Pass, Pass, Fail]);
    assert!(faded.reasons[0].starts_with("page at rest: "), "{:?}", faded.reasons);
    assert_eq!(endless.seen.unwrap().given_up, [Wait::Rest]);
    assert_eq!(
        [early, asked].map(|view| view.notes.concat().contains("An animation had not ended")),
        [true, false]
    );
}

#[test]
fn a_checksum_of_every_frame_names_a_flash() {
    let run =
        verdicts_under(&[], "every_frame = true", &[("flashes", Fail, "Frame 3 is the first that differs")]);
    assert!(run.view("flashes").buffers.iter().all(|buffer| !buffer.differs()));
}

#[test]
#[ignore = "make soak"]
fn a_flash_is_incomplete_under_ulp() {
    let expected = [("flashes", Incomplete, "ULP cannot judge a checksum")];
    verdicts_under(&["--class", "ULP"], "every_frame = true", &expected);
}

#[test]
fn a_stream_for_each_call_site_decides_where_only_a_call_was_added() {
    verdicts("", &[("stars-after-an-id", Pass, "a stream for each call site, decided this view")]);
}

#[test]
fn a_transition_that_a_loading_script_sets_off_always_runs() {
    let dim = "document.querySelector('p').className = 'dim'";
    let pages = [
        ("inline", format!("<p>a</p><script>{dim}</script>"), 1),
        ("deferred", "<script defer src=dim.js></script><p>a</p>".into(), 1),
        ("parsed", "<p>a</p>".into(), 1),
        (
            "made",
            "<body><script>p = document.body.appendChild(new Image())</script><script>p.className = 'dim'</script>"
                .into(),
            1,
        ),
        ("made-so", "<body><script>document.body.appendChild(new Image()).className = 'dim'</script>".into(), 0),
        (
            "kept",
            "<body><script type=module>const { body } = document; await 0; await 0; const p = body.appendChild(new Image());\
             await 0; await 0; p.className = 'dim'</script>"
                .into(),
            1,
        ),
        ("image", "<img src='data:,' onerror=\"this.className = 'dim'\">".into(), 1),
        ("in-the-head", "<script>document.documentElement.className = 'dim'</script><p>a</p>".into(), 0),
    ];
    let (sandbox, mut config) = (Sandbox::new(), "version = 1\nsoftware.allow = true\n".to_owned());
    sandbox
        .write("site/dim.js", dim)
        .write("site/a.css", "* { transition: opacity 9s } .dim { opacity: 0.5 }");
    let sheets = "<link rel=stylesheet href=a.css><link rel=stylesheet href=https://fonts.invalid/a.css>";
    for (name, markup, running) in &pages {
        let early =
            format!("if (location.pathname == '/parsed') addEventListener('DOMContentLoaded', () => {dim})");
        let head = format!("<!doctype html><script>{early}</script>{sheets}");
        sandbox.write(&format!("site/{name}.html"), format!("{head}{markup}"));
        config += &format!(
            "[[scenario]]\nname = '{name}'\npath = '/{name}'\n[[check]]\nname = '{name}-runs'\ncase = '{name}'\n\
             value = 'document.getAnimations().length'\nequals = {running}\n"
        );
    }
    let run = sandbox.write("ground-gate.toml", config).run(&["--base-dist", "site", "--cand-dist", "site"]);
    assert_eq!(run.exits(0).report().checks.len(), pages.len());
}
