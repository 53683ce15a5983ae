//! What becomes of edits that fail no view.

use ground_gate_reports::{Fate, Report, Verdict, Why};
use image::codecs::gif::GifEncoder;
use image::{Frame, Rgba, RgbaImage};

use super::{both, site};

/// Of the edits in files whose names begin so.
fn fates(report: &Report, source: &str) -> Vec<(Fate, Option<Why>)> {
    let own = report.edits.iter().filter(|edit| edit.source.starts_with(source));
    own.map(|edit| (edit.fate, edit.why.clone())).collect()
}

fn gif(last: u8) -> Vec<u8> {
    let mut file = Vec::new();
    let frames = [0, last].map(|red| Frame::new(RgbaImage::from_pixel(8, 8, Rgba([red, 99, 0, 255]))));
    GifEncoder::new(&mut file).encode_frames(frames).unwrap();
    file
}

#[test]
fn harmless_edits_pass_and_each_is_listed() {
    let library = "<script>function fail() { alert('[a|b]') } new Worker('work.js')</script>";
    let pages = [
        ("dead", "<style>.banner { color: [red|blue] }</style>"),
        ("hidden", "<style>.old { display: none }</style><p class=old>[A|B]"),
        ("library", library),
        ("masked", "<p class=clock>[1|2]"),
        ("meta", "<meta name=description content=[a|b]>"),
        ("new", "[|<canvas id=ruler hidden></canvas>]<script>window.ruler?.getContext('2d')</script>"),
        ("refactor", "<style>b:hover { text-align: [left|start] }</style><b>Buy</b>"),
    ];
    let sandbox = site("masks = ['.clock']", pages);
    both(&sandbox, "work.js", "(function work() { return [1|2] })()");
    both(&sandbox, "notes.txt", "[a|b]");
    let run = sandbox.run_dists(&[]);
    let report =
        run.exits(0).reports("9 edits: 2 seen, 6 unused, 1 never ran.").reports("the function fail").report();
    for (source, fate, why) in [
        ("dead", Fate::Unused, Some(Why::NoElement)),
        ("hidden", Fate::Unused, Some(Why::Hidden)),
        ("library", Fate::Unrun, None),
        ("masked", Fate::Unused, Some(Why::Masked)),
        ("meta", Fate::Unused, Some(Why::Metadata)),
        ("new", Fate::Unused, Some(Why::Hidden)),
        ("notes", Fate::Unused, Some(Why::NotRequested)),
        ("refactor", Fate::Same, None),
        ("work", Fate::Same, None),
    ] {
        assert_eq!(fates(&report, source), [(fate, why)], "{source}");
    }
}

#[test]
fn what_the_gate_cannot_see_is_incomplete_until_it_is_declared() {
    let noise =
        "<style>b:hover { color: [red|blue] }</style><b id=b>Buy</b><script>b.onmouseover = async () => {
        const key = await crypto.subtle.generateKey({ name: 'HMAC', hash: 'SHA-1' }, true, Array.of('sign'));
        b.after((await crypto.subtle.exportKey('jwk', key)).k) }</script>";
    let sandbox = site(
        "",
        [
            (
                "api",
                "<script>fetch('https://api.test/').then((it) => it.[json|text]()).catch(() => {})</script>",
            ),
            ("cdn", "<link rel=stylesheet href=https://cdn.test/[kit|kti].css>"),
            ("contrast", "<style>@media (prefers-contrast: more) { h4 { color: [red|blue] } }</style>"),
            ("film", "<img src=a.gif><embed src=a.pdf>"),
            ("gamut", "<p style='background: [color(display-p3 1 0 0)|red]'>Brand"),
            ("glyph", "<p>[\u{10fff0}|\u{10fff1}]"),
            ("noise", noise),
        ],
    );
    sandbox.write("base/a.gif", gif(50)).write("cand/a.gif", gif(200));
    both(&sandbox, "a.pdf", "%PDF-1.[4|5]");
    both(&sandbox, "_headers", "https://a.test/*\n  X-Frame-Options: [DENY|SAMEORIGIN]");
    let run = sandbox.run_dists(&[]);
    let report = run.exits(3).says("Add `allow_hosts = [\"cdn.test\"]`").report();
    assert!(report.views.iter().all(|row| row.verdict == Verdict::Pass));
    for (source, why) in [
        ("api", Why::RefusedHost { host: "api.test".into() }),
        ("cdn.test", Why::RefusedHost { host: "cdn.test".into() }),
        ("contrast", Why::Condition { condition: "(prefers-contrast)".into() }),
        ("a.gif", Why::LaterFrames),
        ("film", Why::Embedded),
        ("gamut", Why::WideGamut),
        ("glyph", Why::NoGlyph { characters: "\u{10fff1}".into() }),
        ("noise", Why::Uncomparable { view: "site /noise 240x120@1 + hover b#b".into() }),
        ("_headers", Why::HostRules),
    ] {
        assert!(fates(&report, source).contains(&(Fate::Unseen, Some(why))), "{source}: {:#?}", report.edits);
    }
    let names = Vec::from_iter(report.open_edits().map(|edit| edit.name.as_str()));
    let judge = |names: &[&str]| {
        sandbox.gate(&["report", sandbox.out().to_str().unwrap(), "--intended", &names.join(",")])
    };
    judge(&names[1..]).exits(3);
    judge(&names).exits(0);
}

#[test]
fn accept_declares_added_views_and_unseen_edits_and_no_later_ones() {
    let page = |colour: &str, host: &str| {
        format!("<style>b:hover {{ color: {colour} }}</style><b>Buy</b><img src=https://{host}.test/a.png>")
    };
    let repo = site("[build]\noutput = 'www'", []);
    let base = repo.write("www/index.html", page("red", "a")).commit("Start");
    repo.write("www/index.html", page("blue", "b")).commit("Change");
    let run = || repo.run(&["--base", &base, "--cand", "HEAD"]);
    run().exits(1);
    repo.gate(&["accept"]).exits(0).says("Accept the change in 1 view, and 2 unseen edits");
    run().exits(0);
    repo.write("www/index.html", page("blue", "c")).commit("Move the picture");
    run().exits(3);
    repo.write("www/index.html", page("green", "b")).commit("Change again");
    run().exits(1);
}

#[test]
#[ignore = "make soak"]
fn shards_merge_to_the_fates_of_one_run() {
    let sheet = "<link rel=stylesheet href=s.css>";
    let sandbox = site("", [("a", sheet), ("b", &*format!("{sheet}<b>Buy</b>"))]);
    both(&sandbox, "s.css", "b:hover { text-align: [left|start] } .old { top: [0|1px] }");
    let whole = sandbox.run_dists(&[]).exits(0).report();
    for (part, out) in [("1/2", "one"), ("2/2", "two")] {
        sandbox
            .gate(&["run", "--base-dist", "base", "--cand-dist", "cand", "--shard", part, "--out", out])
            .exits(0);
    }
    assert_eq!(
        sandbox.gate(&["merge", "--out", "../out", "one", "two"]).exits(0).report().edits,
        whole.edits
    );
}

#[test]
fn a_canvas_in_another_colour_space_fails() {
    let canvas = "<canvas id=c></canvas><script>const g = c.getContext('2d', { colorSpace: '[display-p3|srgb]' }); g.fillRect(0, 0, 9, 9)</script>";
    site("explore = false", [("index", canvas)])
        .run_dists(&[])
        .exits(1)
        .says("now shown in srgb, and was in display-p3");
}

#[test]
fn an_audit_breaks_rules_and_listeners() {
    let page = "<style>b:hover { color: red } b[lang] { top: 0 }</style><b id=buy>Buy</b><script>buy.onclick = () => { buy.remove() }</script>";
    let repo = site("[build]\noutput = 'base'", [("index", page)]);
    repo.commit("Start");
    repo.gate(&["audit", "--generate"])
        .exits(0)
        .says("caught 3 of 4 broken")
        .says("survived: the rule b[lang] inverts");
    assert!(repo.read(".ground-gate/audit/audit.md").contains("SURVIVED: no view has an element for it"));
}

#[test]
#[ignore = "make soak"]
fn edits_past_the_budget_are_incomplete() {
    let rule = |n: usize| {
        format!(
            "<style>#n-{0}:hover {{ text-align: [left|start] }}</style><b id=n-{0}>Buy</b> ",
            "x".repeat(n % 9) + &"y".repeat(n / 9)
        )
    };
    let report =
        site("", [("index", &*String::from_iter((0..66).map(rule)))]).run_dists(&[]).exits(3).report();
    assert_eq!(report.views.len(), 1 + 64);
    assert!(report.open_edits().all(|edit| edit.why == Some(Why::Budget { views: 64 })));
}
