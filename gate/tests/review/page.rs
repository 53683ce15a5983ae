//! `report.html` as a reviewer uses it, on a report of many rows that is made without a run.

use std::fs;

use ground_gate::internals::write_difference;
use ground_gate::internals::{Buffer, Samples, score};
use ground_gate_reports::{BufferFacts, BufferRow, Report, Verdict, ViewRow, html};
use serde_json::{Value, json};

use crate::reviewer::{ALT, Reviewer};
use crate::support::Sandbox;

const LONG: &str = "the-catalogue-of-every-product 1280x720@2 webgpu material=glass roughness=0.35";
const HOSTILE: &str = "it's $(touch ran) `touch ran` <b>[a]*{x}, 1\u{1b}";
pub const LOADED: &str = "one('.viewer').ariaBusy === 'false'";
pub const PANE: &str = ".panes canvas";

/// 64x36, of which the candidate's (40, 9) differs most.
fn pictures(name: &str) -> [Buffer; 2] {
    [0_u8, 1].map(|changed| {
        let change = |at: usize| changed * if at / 4 == 9 * 64 + 40 { 9 } else { u8::from(at % 256 >= 128) };
        let each = 0..64 * 36 * 4;
        let samples = match name {
            "canvas/float" => {
                Samples::F32(each.map(|at| 1.234_567_8e-5 * (1.0 + f32::from(change(at)) / 7e3)).collect())
            }
            "pick" => Samples::U32(
                each.map(|at| if at % 4 == 0 { 7 + 500 * u32::from(change(at)) } else { 0 }).collect(),
            ),
            _ => Samples::U8(
                each.map(|at| if at % 4 == 3 { 255 } else { 150 + (at / 256) as u8 + change(at) }).collect(),
            ),
        };
        Buffer { width: 64, height: 36, samples }
    })
}

pub fn failed(sandbox: &Sandbox, name: &str, buffers: &[&str]) -> ViewRow {
    let buffer = |&name: &&str| {
        let ([base, cand], pick) = (pictures(name), name == "pick");
        let facts = |it: &Buffer| {
            Some(BufferFacts {
                width: 64,
                height: 36,
                format: it.format(),
                checksum: it.checksum(),
                ..Default::default()
            })
        };
        let stem = format!("images/{}", name.replace('/', "-"));
        BufferRow {
            name: name.into(),
            judged: true,
            base: facts(&base),
            candidate: facts(&cand),
            score: score(&base, &cand, pick.then_some([true; 4])),
            pictures: Some(write_difference(&sandbox.out(), &stem, Some(&base), Some(&cand), pick).unwrap()),
        }
    };
    ViewRow {
        name: name.into(),
        verdict: Verdict::Fail,
        verdict_apart_from_class: Some(Verdict::Pass),
        reasons: vec![format!("The pictures differ, by {}.", ["1.25e-5"; 24].join(" or "))],
        buffers: buffers.iter().map(buffer).collect(),
        rerun: format!("ground-gate run --only {}", shell_words::quote(name)),
        ..ViewRow::default()
    }
}

/// A report in `sandbox.out()`, with the checks and perf views of the stored one.
fn report() -> Sandbox {
    report_with(|_, _| {})
}

pub fn report_with(change: impl FnOnce(&Sandbox, &mut Report)) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut report: Report =
        serde_json::from_str(include_str!("../../../reports/tests/reports/schema-1.json")).unwrap();
    let both = ["page", "canvas/float"];
    let failures = [("home", &both[..]), ("about", &both), ("atlas", &["pick"]), (LONG, &[]), (HOSTILE, &[])];
    report.views = failures.map(|(name, buffers)| failed(&sandbox, name, buffers)).into();
    let passes = (0..80).map(|at| format!("post-{at}")).chain([HOSTILE.replace(',', ";")]);
    report.views.extend(passes.map(|name| ViewRow { name, verdict: Verdict::Pass, ..ViewRow::default() }));
    report.sweeps.clear();
    report.perf[0].notes.push("The time allowance of 600 s ran out.".into());
    change(&sandbox, &mut report);
    fs::write(sandbox.out().join("report.html"), html(&report)).unwrap();
    sandbox
}

/// Rows that changed as `about` did.
fn report_with_alike(names: &[&str]) -> Sandbox {
    report_with(|_, report| {
        let alike = |&name: &&str| ViewRow {
            name: name.into(),
            same_as: Some("about".into()),
            ..report.views[1].clone()
        };
        let alike = Vec::from_iter(names.iter().map(alike));
        report.views.extend(alike);
    })
}

/// Changes the entry of this name in the outline that the page holds.
fn edit_entry(sandbox: &Sandbox, name: &str, edit: impl FnOnce(&mut Value)) {
    let path = sandbox.out().join("report.html");
    let page = fs::read_to_string(&path).unwrap();
    let old = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let mut outline: Value = serde_json::from_str(old).unwrap();
    edit(outline["entries"].as_array_mut().unwrap().iter_mut().find(|entry| entry["name"] == name).unwrap());
    fs::write(path, page.replace(old, &outline.to_string().replace('<', "\\u003c"))).unwrap();
}

fn pixel(x: u32, y: u32) -> String {
    format!("text('.inspector').includes('Pixel ({x}, {y})')")
}

#[test]
fn on_a_phone_numbers_stay_whole_pictures_are_wide_and_a_swipe_scrolls() {
    let sandbox = report();
    let phone = Reviewer::open(&sandbox.out(), 390);
    phone
        .clicks("#show-rows")
        .clicks("#rows a[href$=home]")
        .sees(LOADED)
        .sees("shows('h2', one('h2').getBoundingClientRect())");
    phone.presses("b").sees("text('.inspector').includes('0.000012345678')");
    phone.sees(r"boxesOf('main', /\d[\d.]*(e-\d+)?/g).every((lines) => lines.length <= 1)");
    phone.sees("all('.panes canvas').every((it) => it.clientWidth > 350)");
    phone.sees("document.documentElement.scrollWidth === 390 && count('.inspector .wide') === 0");

    assert!(phone.swipes(PANE) > 50.0);
    phone.sees(&pixel(40, 9)).presses("+");
    assert_eq!(phone.swipes(PANE), 0.0, "a zoomed picture pans");

    phone.follows("#perf/home 640x360@1").sees("text('main').includes('Scroll sideways')");
    let hides = "it.nextSibling.scrollWidth > it.nextSibling.clientWidth";
    phone.sees(&format!("all('.cue').every((it) => it.checkVisibility() === {hides})"));
}

#[test]
fn the_viewer_keeps_the_pixel_the_buffer_and_the_exposure() {
    let sandbox = report();
    let desk = Reviewer::open(&sandbox.out(), 1280);
    let (left, lower) = ([10.5 / 64.0, 0.5], [20.5 / 64.0, 0.5]);
    let column = |x: u32| format!("text('.inspector').includes('Pixel ({x}, ')");
    desk.presses("j").sees(LOADED).sees(&pixel(40, 9));
    desk.points(PANE, left).sees(&column(10)).points(".inspector", [0.5; 2]).sees(&pixel(40, 9));
    desk.clicks_at(PANE, left).points(PANE, lower).points(".inspector", [0.5; 2]).sees(&column(10));
    desk.points(PANE, lower).sees(&column(10)).sees("text('[data-key=p]') === 'Pinned'");
    desk.clicks_at(PANE, left).points(PANE, lower).sees(&column(20));
    desk.presses("w").points(PANE, left).sees(&pixel(40, 9)).presses("0");
    assert!(desk.copies(".pixel-tools .copy").contains("Levels: flip\nR\t159\t168\t9\n"));

    desk.value("addEventListener('keydown', (event) => { window.swallowed = event.defaultPrevented; })");
    desk.presses("ArrowLeft").sees("swallowed").sees(&pixel(39, 9));
    desk.presses_with(ALT, "ArrowLeft").sees("!swallowed").sees(&pixel(39, 9));

    desk.presses("5");
    assert_eq!([0.4, 0.6].map(|across| desk.colour(PANE, [across, 0.8])), [[0; 3], [255, 160, 32]]);
    desk.presses("1 b").sees(LOADED).sees("text('output') === '+16 EV'").presses("[ [ j").sees(LOADED);
    desk.sees("text('h2').includes('about') && text('.buffers [aria-pressed=true]') === 'canvas/float'");
    desk.sees("text('output') === '+14 EV'").presses("a").sees("text('output') === '+16 EV'");
    desk.sees("['Drift', 'Flip', 'ULP16'].every((term) => text('.terms').split('\\n').includes(term))");

    desk.presses("j")
        .sees(LOADED)
        .sees(r"/Another identifier\s+Id part 1\s+7\s+507\s+changed/.test(text('.inspector'))");
    desk.sees("text('.viewer').includes('holds identifiers') && !one('.exposure').checkVisibility()");
}

#[test]
fn rows_are_found_by_keyboard_by_what_the_list_shows_and_by_link() {
    let sandbox = report_with_alike(&["team/<b>ann", "team/bo"]);
    edit_entry(&sandbox, "post-1", |entry| entry["status"] = json!("added"));
    edit_entry(&sandbox, "post-2", |entry| entry["status"] = json!("removed"));
    edit_entry(&sandbox, "atlas", |entry| entry["buffers"][0]["pictures"] = Value::Null);
    for lost in ["page-sheet.png", "page-raw.js"] {
        fs::remove_file(sandbox.out().join("images").join(lost)).unwrap();
    }
    let desk = Reviewer::open(&sandbox.out(), 1280);
    desk.sees("text('.card').includes('Missing or damaged: images/page-sheet.png')");
    desk.sees(r"shows('#rows', boxesOf('#rows', /=0\.35/g)[0].at(-1))");

    desk.presses("Tab Enter").sees("document.activeElement === one('main')");
    desk.value("one('#tick-all').focus()");
    desk.presses("Tab Tab").sees("one('main').contains(document.activeElement)");
    desk.value("one('#tick-all').focus()");
    desk.presses("Tab ArrowDown Enter")
        .sees("text('h2').includes('home') && document.activeElement === one('main')");
    desk.sees("text('.lost').includes('images/page-raw.js') && text('.lost').includes('beside report.html')");

    for (words, rows) in [("PASS exact no difference", 79), ("fail perf", 1), ("added", 1), ("team/bo", 1)] {
        desk.filters(words).sees(&format!("count('#rows a') === {rows} + 1"));
    }
    desk.follows("#exact/about").sees("text('.alike').includes('team/<b>ann')");
    desk.clicks(".alike a[href$=bo]").sees("text('h2').includes('team/bo')");
    desk.follows("#exact/post-2").sees("text('h2 .badge') === 'Removed' && count('main input') === 0");
    desk.follows("#exact/atlas").sees("text('main').includes('No pictures were kept of: pick')");
    desk.follows("#exact/gone%2").sees("text('[role=alert]').includes('no row “gone%2”')");

    desk.follows("#perf/home 640x360@1").sees("shows('main .callout', boxesOf('main', /ran out/g)[0][0])");
    desk.sees("['Control', 'Floor'].every((term) => text('.terms').split('\\n').includes(term))");
}

#[test]
fn the_command_for_the_ticked_views_declares_them_and_nothing_else() {
    let sandbox = report_with_alike(&["team"]);
    let desk = Reviewer::open(&sandbox.out(), 1280);
    desk.sees("one('#accept').hidden && count('#rows input') === 5");
    desk.clicks("#tick-all").sees("text('#accept b') === '6 views to accept'");
    desk.clicks("#untick").sees("one('#accept').hidden && count(':checked') === 0");
    desk.clicks("#rows a[href$=about] + label").presses("j j j j j x").sees("count(':checked') === 3");
    desk.sees("text('#accept .callout').includes('also declares: it') && count('#accept b, h2 b') === 1");
    let command = desk.copies("#accept .copy");

    sandbox.commit("Begin");
    sandbox.write("staged", "").git(&["add", "staged"]);
    sandbox.git(&["config", "user.name", "Test"]);
    sandbox.git(&["config", "user.email", "test@example.invalid"]);
    assert!(sandbox.isolated("sh").args(["-c", &command]).output().unwrap().status.success(), "{command}");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "A  staged");
    let trailers = sandbox.git(&["log", "-1", "--format=%(trailers:key=Gate-Intended,valueonly)"]);
    let ["about", "team", glob] = Vec::from_iter(trailers.lines())[..] else { panic!("{trailers}") };
    let matcher = globset::Glob::new(glob).unwrap().compile_matcher();
    assert!(!glob.contains([',', '\u{1b}']) && matcher.is_match(HOSTILE));
    assert!(!matcher.is_match(HOSTILE.replace('*', "any")));

    desk.follows("#exact/home");
    assert_eq!(desk.copies(".command .copy"), "ground-gate run --only home");
    assert!(desk.copies("main > .actions .copy").ends_with("/report.html#exact/home"));
    // As on a page that is served over plain HTTP.
    desk.value("delete Navigator.prototype.clipboard");
    assert!(desk.copies("main > .actions .copy + .copy").starts_with("FAIL home\nThe pictures differ"));
}
