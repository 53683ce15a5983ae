//! What `report.md`, JUnit and the terminal say.

use std::path::Path;

use ground_gate_reports::{Report, Verdict, ViewRow, junit, markdown, summary};

use crate::{passing, sample};

const MANUAL: &str = "not verified by the gate\n\n- [ ] Look at it on a phone\n- [ ] Read an essay over it\n";

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place:\n{text}")).1;
    }
}

fn with_500_views(like: &ViewRow) -> Report {
    let view = |n| ViewRow { name: format!("gallery-page-{n:03} 1277x719@1.5 webgl"), ..like.clone() };
    Report { views: (0..500).map(view).collect(), ..sample() }
}

#[test]
fn the_first_screen_has_each_failure_and_the_facts_of_the_run_follow() {
    let page = markdown(&sample());
    assert_in_order(
        &page.lines().take(20).collect::<Vec<_>>().join("\n"),
        &[
            "# ground-gate: FAIL",
            "+1.0e-3, past the limit of 2e-5",
            "too bright: 0.041 (limit: at most 0.035)",
            "gpuMs is 20% slower",
            "**INCOMPLETE**",
            "**INTENDED**",
            "No declaration excuses this",
            "(images/home-sheet.png)",
        ],
    );
    assert_in_order(
        &page,
        &[
            "main at 1a2b3c41a2b3: Add the ground",
            "HEAD at 5d6e7f85d6e7: Thicken the clouds",
            "SwiftShader",
            "ULP (from the trailer of 5d6e7f8)",
            "glass (from --intended)",
            "energy 2e-5 (not the default 1e-5)\n",
            "Software renderer",
            "Declared INTENDED, but did not change: atlas\n",
        ],
    );
}

#[test]
fn failures_come_first_passes_are_folded_and_the_manual_list_ends_it() {
    let page = markdown(&sample());
    assert_in_order(
        &page,
        &[
            "## FAIL: canvas/float",
            "(images/home-sheet.png)",
            "| Where | 300x200 at (10, 20) |",
            "| Largest flip | 0.42% of the peak |",
            "| Energy change | 1.02e-3 |  |  | 2e-5 |",
            "| Picks of another node |  | 2e-3 (3 of 1500) |  | 3e-3 |",
            "First pass that diverged: march",
            "--only home\n```",
            "## INTENDED",
            "(images/glass-sheet.png)",
            "| gpuMs | 2.5 | 3 | FAIL: ratio 1.200, 12 rounds |",
            "FAIL: ratio 1.200, interval 1.180 to 1.220, floor 1.5%, 7 rounds |",
            "pass: ratio 1.000, 7 rounds, rules out 4% slower",
            "| drawCalls | 3 | 3 | 0 | pass |",
            "| march | 2 | 2.5 | 1.250 |",
            "4 ms, not judged on a software renderer",
            "Neither build reported frameMs.",
            "## Incomplete",
            "the time allowed ran out",
            "(images/glass-sweep.png)",
            "| 640x360@1 gloss=0: identical | 640x360@1 gloss=0.3: INTENDED |",
            "| FAIL | luminance | 0.041 | 0.029 | at most 0.035 | Body text keeps 7:1 |",
            "| n/a | pin |",
            "<details>",
            "| PASS | parity | 1.5 units | 1.25 units | at most 4 units |",
            "snoise3: 1.5",
            "<summary>1 view within ULP",
            "<summary>3 identical views",
            "about 640x360@1",
            "https://fonts.example/css?family=Inter",
            "The masked areas of about.",
            "Check pin is not applicable: the file names no commit",
        ],
    );
    assert!(page.ends_with(MANUAL), "{page}");
}

#[test]
fn a_buffer_that_cannot_be_scored_says_how_it_differs() {
    let mut report = sample();
    let buffers = &mut report.views[1].buffers;
    buffers[0].candidate = None;
    buffers[1].candidate.as_mut().unwrap().elements.points = 7;
    buffers[2].candidate.as_mut().unwrap().width = 64;
    let page = markdown(&report);
    for words in
        ["page is only in the base", "in the base, 7 points", "in the base, 64x360 U8 in the candidate"]
    {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn five_hundred_views_fit_a_comment_and_are_all_named() {
    for like in &sample().views {
        let report = with_500_views(like);
        let page = markdown(&report);
        assert!(page.len() <= 65_536, "{} bytes like {}", page.len(), like.name);
        assert!(report.views.iter().all(|view| page.contains(&view.name)), "like {}", like.name);
        assert!(page.contains("![") && page.ends_with(MANUAL));
    }
}

#[test]
fn a_flood_of_text_still_fits_and_says_what_was_left_out() {
    let flood = vec!["<\u{1b}|".repeat(400); 12];
    let mut report = sample();
    let view = ViewRow { name: flood[0].clone(), reasons: flood.clone(), ..report.views[1].clone() };
    report.views = vec![view; 12];
    (report.warnings, report.gaps, report.not_verified) = (flood.clone(), flood.clone(), flood);
    let page = markdown(&report);
    assert!(page.len() <= 65_536, "{} bytes", page.len());
    assert!(page.contains("more in `report.html`") && page.ends_with(MANUAL));
}

/// The name of each test case that is not a success, with its kind.
fn not_green(report: &Report) -> Vec<String> {
    let xml = junit(report);
    let document = roxmltree::Document::parse(&xml).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let named = |case: roxmltree::Node| {
        Some(format!("{} {}", case.first_element_child()?.tag_name().name(), case.attribute("name")?))
    };
    cases.filter_map(named).collect()
}

#[test]
fn junit_never_shows_incomplete_as_a_pass() {
    let (home, clock) = ("failure home 640x360@1", "error clock 640x360@1");
    assert_eq!(not_green(&sample()), [home, clock, "failure luminance", "skipped pin", home, clock]);
    assert!(not_green(&passing()).is_empty());
    let gap =
        Report { gaps: vec!["Shard 2/3 is missing.".into()], verdict: Verdict::Incomplete, ..passing() };
    assert_eq!(not_green(&gap), ["error verdict"]);
    assert_eq!(not_green(&Report::default()), ["error verdict"]);
}

#[test]
fn the_summary_names_what_did_not_pass_and_ends_with_the_verdict() {
    let report = Report { gaps: vec!["Shard 2/3 is missing.".into()], ..sample() };
    let text = summary(&report, Path::new("out/report.md"));
    assert_in_order(
        &text,
        &[
            "FAIL view home 640x360@1\n    canvas/float: energy",
            "FAIL check luminance\n    too bright: 0.041",
            "INCOMPLETE view clock",
            "Shard 2/3 is missing.",
        ],
    );
    assert_eq!(text.lines().last(), Some("FAIL out/report.md"));
    assert!(!text.contains("about 640x360"));
}
