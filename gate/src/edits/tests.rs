use ground_gate_reports::{EditKind, Why};
use ground_gate_scenes::Setting;
use ground_gate_server::Site;

use super::*;

type Files<'a> = &'a [(&'a str, &'a str)];

fn edits_of(builds: [Files; 2]) -> Vec<Edit> {
    let folders = builds.map(|files| {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        folder
    });
    let sites = folders.each_ref().map(|folder| Site { root: folder.path().into(), ..Site::default() });
    find(sites.each_ref()).unwrap().all
}

fn words(builds: [Files; 2]) -> Vec<String> {
    edits_of(builds).into_iter().map(|edit| edit.what).collect()
}

fn of_pages(old: &str, new: &str) -> Vec<Edit> {
    edits_of([&[("index.html", old)], &[("index.html", new)]])
}

fn of_styles(old: &str, new: &str) -> Vec<Edit> {
    of_pages(&format!("<style>{old}</style>"), &format!("<style>{new}</style>"))
}

fn of_scripts(old: &str, new: &str) -> Vec<String> {
    words([&[("a.js", old)], &[("a.js", new)]])
}

/// The selector of each look that an edit needs, and the device that it is taken on.
fn needs(edit: &Edit) -> Vec<String> {
    let needed = edit.looks.iter().filter(|look| !look.is_extra).map(|look| &look.aims[0]);
    let told = |aim: &Aim| {
        let moves = aim.media.solve(Device::DESKTOP).unwrap().moves_from(Device::DESKTOP);
        moves.iter().fold(aim.spot.selector.clone(), |all, it| format!("{all} + {it}"))
    };
    needed.map(told).collect()
}

#[test]
fn spelling_is_no_edit() {
    for (old, new) in [
        ("a { color: #ff0000; /* red */ }\nb { color: #ff0000 }", "a,b{color:red}"),
        ("p { margin-top: 0; margin-right: 0; margin-bottom: 0; margin-left: 0 }", "p{margin:0}"),
        ("@media (max-width: 48em) { p { top: 0 } }", "@media (width<=768px){p{top:0}}"),
        ("nav { & a { top: 0 } }", "nav a{top:0}"),
        ("a{color:red}b{top:0}", "b{top:0}a{color:red}"),
    ] {
        assert!(of_styles(old, new).is_empty(), "{old}");
    }
    assert!(
        of_pages("<P class='a b' id=c>Some\n  words<!-- 1 --></P>", "<p id=\"c\" class=\"b a\">Some words")
            .is_empty()
    );
    let minified = "function n(t){return t.map(e=>e+'!')}n([]);\n//# sourceMappingURL=a.js.map";
    assert!(
        of_scripts(
            "// Shout.\nfunction loud(all) { return all.map((one) => (one + \"!\")); }\nloud([])",
            minified
        )
        .is_empty()
    );
}

#[test]
fn hashed_names_of_files_and_classes_are_no_edits() {
    let build = |hash: &str, colour: &str| {
        [
            (
                "index.html".to_owned(),
                format!(
                    "<link rel=stylesheet href=s.{hash}.css><img class=logo_{hash} src=logo-{hash}.svg><script src=app-{hash}.js></script>"
                ),
            ),
            (
                format!("s.{hash}.css"),
                format!(".logo_{hash}:hover{{color:{colour};background:url(logo-{hash}.svg)}}"),
            ),
            (format!("app-{hash}.js"), format!("import('./app-{hash}.js'); find('.logo_{hash}')")),
            (format!("logo-{hash}.svg"), "<svg/>".into()),
        ]
    };
    let [old, same, other] = [build("B3xq-1aZ", "red"), build("9f8e7d6c", "red"), build("9f8e7d6c", "blue")];
    let [old, same, other] =
        [&old, &same, &other].map(|files| files.each_ref().map(|(name, text)| (&**name, &**text)));
    assert_eq!(words([&old, &same]), [""; 0]);
    assert_eq!(words([&old, &other]), [".logo_9f8e7d6c:hover: color from red to #00f"]);
}

#[test]
fn a_class_that_is_renamed_in_the_styles_alone_is_an_edit() {
    let page = |class: &str| format!("<style>.{class}{{top:0}}</style><script>mark('shown')</script>");
    assert_eq!(of_pages(&page("shown"), &page("open")).len(), 2);
}

#[test]
fn a_rule_is_looked_at_where_the_builds_differ_by_it() {
    let needed = |old, new| Vec::from_iter(of_styles(old, new).iter().flat_map(needs));
    assert_eq!(
        needed("@media(max-width:768px){p{top:0}}", "@media(max-width:700px){p{top:0}}"),
        ["p + 768x720@1"]
    );
    assert_eq!(needed("@media print{p::after{top:0}}", ""), ["p + print"]);
    assert_eq!(
        needed(
            ":root{--a:red;--b:var(--a)}a:hover{color:var(--b)}",
            ":root{--a:blue;--b:var(--a)}a:hover{color:var(--b)}"
        ),
        ["a:hover"]
    );
    assert_eq!(
        needed("@keyframes k{to{top:0}}i{animation:k 1s}", "@keyframes k{to{top:1px}}i{animation:k 1s}"),
        ["i"]
    );
    assert!(
        of_styles(".a{top:0}.b{top:1px}", ".b{top:1px}.a{top:0}")[0]
            .what
            .ends_with("another place in the order")
    );
    let lost = of_pages(
        "<style>@media(max-width:500px){.wide{top:0}}</style><p id=a class=wide>",
        "<style>@media(max-width:500px){.wide{top:0}}</style><p id=a>",
    );
    assert_eq!(needs(&lost[0]), ["#a", ":is(#a) + 500x720@1"]);
}

#[test]
fn a_media_query_is_met_on_the_nearest_device() {
    let moves = |query| {
        let device = Media::parse(query).solve(Device::DESKTOP)?;
        Some(Vec::from_iter(device.moves_from(Device::DESKTOP).iter().map(ToString::to_string)).join(", "))
    };
    for (query, expected) in [
        ("screen and (min-width: 100px)", ""),
        ("not all and (min-width: 60rem)", "959x720@1"),
        ("(400px < width <= 767.98px)", "767x720@1"),
        ("(min-width: 1440px) and (prefers-color-scheme: dark)", "1440x720@1, dark"),
        ("(orientation: portrait)", "720x720@1"),
        ("(-webkit-min-device-pixel-ratio: 1.5)", "1280x720@2"),
        ("(hover: none)", "phone"),
        ("(forced-colors)", "forced colours"),
        ("(prefers-reduced-motion), print and (max-height: 300px)", "reduced motion"),
    ] {
        assert_eq!(moves(query).as_deref(), Some(expected), "{query}");
    }
    assert_eq!(
        [moves("(prefers-contrast: more)"), moves("(-ms-high-contrast: active)"), moves("and(")],
        [None, None, None]
    );
    assert!(
        Media::parse("(prefers-contrast: more)").beyond().is_some()
            && Media::Has(Setting::Dark).beyond().is_none()
    );
}

#[test]
fn only_the_function_that_changed_is_an_edit() {
    let script = |body: &str| {
        format!(
            "function open() {{ a() }} function close() {{ b() }} close(); open(); x.onclick = () => {{ {body} }}"
        )
    };
    for other in ["close()", "open(1)", "open?.()", "-open()", "open(); () => 0"] {
        assert_eq!(of_scripts(&script("open()"), &script(other))[0], "the function onclick", "{other}");
    }
    assert_eq!(of_scripts("on(() => a(), () => b())", "on(() => b(), () => a())").len(), 2);
    assert_eq!(
        words([&[("a.js", "f(() => 1); g(() => 2)")], &[("a.js", "f(() => 1)"), ("b.js", "g(() => 2)")]])
            .len(),
        2
    );
}

#[test]
fn what_no_browser_draws_is_metadata_until_a_rule_or_a_script_reads_it() {
    let is_metadata = |reader: &str| {
        of_pages(&format!("{reader}<p data-mode=a>"), &format!("{reader}<p data-mode=b>"))[0].is_metadata
    };
    assert!(is_metadata(""));
    assert!(
        !is_metadata("<style>[data-mode=a]{top:0}</style>")
            && !is_metadata("<script>p.dataset.mode</script>")
    );
    assert!(!of_pages("<meta name=viewport content=a>", "")[0].is_metadata);
}

#[test]
fn a_colour_outside_srgb_is_a_blind_spot_unless_it_is_only_respelt() {
    let blind = |new| of_styles("p{color:color(display-p3 1 0 0)}", new)[0].blind_spot.clone();
    assert_eq!(
        [blind("p{color:red}"), blind("p{color:oklch(64.857% 0.29949 28.958)}")],
        [Some(Why::WideGamut), None]
    );
}

#[test]
fn what_does_not_parse_or_is_past_a_limit_is_one_edit() {
    let large = "a();".repeat(build::MOST_BYTES as usize / 4 + 1);
    for broken in ["function (", &"(".repeat(1_000_000), &large] {
        let found = edits_of([&[("a.js", "a()")], &[("a.js", broken)]]);
        assert_eq!(Vec::from_iter(found.iter().map(|edit| edit.kind)), [EditKind::Script]);
    }
    for broken in ["p{*zoom:2}", &"a{".repeat(100_000), &format!("a{{{}top:0", "& &{".repeat(40))] {
        let found = of_styles("p{*zoom:1}", broken);
        assert!(found.len() == 1 && found[0].what.contains("cannot parse"), "{found:?}");
    }
    assert_eq!(of_pages("", &"<div>".repeat(2000)).len(), 1);
    assert_eq!(of_pages(&"<p>a".repeat(6000), &"<p>b".repeat(6000))[0].what, "the whole page");
}

#[test]
fn a_picture_that_is_too_large_to_read_may_have_later_frames() {
    let large = "x".repeat(build::MOST_BYTES as usize);
    let found = edits_of([&[("a.gif", &format!("{large}1"))], &[("a.gif", &format!("{large}2"))]]);
    assert_eq!(found[0].blind_spot, Some(Why::LaterFrames));
}
