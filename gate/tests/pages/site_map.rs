//! Every page of a site: those that changed, were added or were removed, and what is remembered of them.

use std::fs;

use ground_gate_reports::{Report, Verdict};

use crate::support::Sandbox;

const CONFIG: &str = "version = 1\nsoftware.allow = true\n[[case]]\nname = 'site'\nviewports = ['160x90']\n";

/// Each file with its text in the base and in the candidate. An empty text is no file.
pub fn site(keys: &str, files: &[(&str, &str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, base, cand) in files {
        for (side, text) in [("base", base), ("cand", cand)].into_iter().filter(|(_, text)| !text.is_empty())
        {
            sandbox.write(&format!("{side}/{name}"), text);
        }
    }
    sandbox.write("ground-gate.toml", format!("{CONFIG}{keys}"));
    sandbox
}

fn rows(report: &Report) -> Vec<(&str, Verdict)> {
    report.views.iter().map(|view| (view.page.as_ref().unwrap().url.as_str(), view.verdict)).collect()
}

#[test]
fn added_and_removed_pages_are_rows_and_fail_only_if_broken_or_linked() {
    let (home, shared) =
        ("Home <a href='posts/../linked.html#top'>x</a><!-- <a href=/gone> -->", "<img src=/old.png>");
    let leaves = |url: &str| format!("<meta http-equiv=Refresh content='0; URL={url}'>");
    let sandbox = site(
        "pages = ['**', '!drafts/**']\nexplore = false",
        &[
            ("index.html", home, home),
            ("menu.js", "", "links = ['/scripted/']"),
            ("linked.html", "Linked", ""),
            ("scripted/index.html", "Scripted", ""),
            ("gone.html", "Gone", ""),
            ("posts/a.html", shared, shared),
            ("posts/né, 100%.html", "", shared),
            ("posts/broken.html", "", "<img src=/new.png>"),
            ("drafts/x.html", "", "<script>throw 1</script>"),
            ("alias.html", &leaves("https://a.invalid/"), &leaves("https://a.invalid/")),
            ("moved.html", &leaves("https://a.invalid/"), &leaves("https://b.invalid/")),
        ],
    );
    let run = sandbox.run_dists(&[]);
    let expected = [
        ("/", Verdict::Pass),
        ("/alias", Verdict::Pass),
        ("/gone", Verdict::Pass),
        ("/linked", Verdict::Fail),
        ("/moved", Verdict::Fail),
        ("/posts/a", Verdict::Pass),
        ("/posts/broken", Verdict::Fail),
        ("/posts/né%2C%20100%25", Verdict::Pass),
        ("/scripted/", Verdict::Fail),
    ];
    assert_eq!(rows(&run.report()), expected);
    run.says("4 failed, 1 added, 1 removed, 3 passed")
        .says("still linked from /index.html.")
        .says("/new.png answered 404");
    run.says("now leads to https://b.invalid/").reports("## Added pages").reports("## Removed pages");
}

#[test]
fn a_page_whose_file_moved_is_compared_and_its_old_spelling_must_not_be_linked() {
    let home = "Home <a href=/same>1</a> <a href=/flat/>2</a> <a href=nested.html>3</a>";
    let files = [
        ("index.html", home, home),
        ("same.html", "Same", ""),
        ("same/index.html", "", "Same"),
        ("changed.html", "", "After"),
        ("changed/index.html", "Before", ""),
        ("flat.html", "", "Flat"),
        ("flat/index.html", "Flat", ""),
        ("nested.html", "Nested", ""),
        ("nested/index.html", "", "Nested"),
    ];
    let run = site("pages = ['**']", &files).run_dists(&[]);
    let failed = ["/changed", "/flat", "/nested"].map(|url| (url, Verdict::Fail));
    assert_eq!(
        rows(&run.report()),
        [&[("/", Verdict::Pass)], &failed[..], &[("/same", Verdict::Pass)]].concat()
    );
    run.says("pixels differ").says("its old URL, which now answers 404, is linked from /index.html");
}

#[test]
fn a_removed_page_may_not_be_linked_from_a_script_or_a_handler() {
    let home = "<button onclick=\"location.href = 'a'\">A</button> <select><option value=/b></select>
        <script>menu = { c: 'sub/c.html', json: \"\\/d\", word: 'e' }</script> <p>'/e'</p>";
    let mut files = vec![("index.html", home, home)];
    files.extend(["a.html", "b.html", "sub/c.html", "d.html", "e.html"].map(|name| (name, "Text", "")));
    let report = site("pages = ['**']", &files).run_dists(&[]).report();
    let failed = rows(&report).into_iter().filter(|(_, verdict)| *verdict == Verdict::Fail);
    assert_eq!(Vec::from_iter(failed.map(|(url, _)| url)), ["/a", "/b", "/d", "/sub/c"]);
}

#[test]
fn a_site_may_not_lose_its_home_page_and_a_glob_must_match() {
    let files = [("index.html", "Home", ""), ("a.html", "A", "A")];
    site("pages = ['/']", &files).run_dists(&[]).exits(1).says("the site's own address");
    site("pages = ['**', 'Blog/**']", &files)
        .run_dists(&[])
        .exits(2)
        .says("`Blog/**` in `pages` matches no page");
}

#[test]
fn a_storybook_has_a_view_for_each_story_and_shards_deal_them_out() {
    let index = r#"{ "v": 5, "entries": { "a--docs": { "type": "docs" }, "a--one": { "type": "story" } } }"#;
    let frame = "<script>document.write(location.search)</script>";
    let files = [("index.json", index, index), ("iframe.html", frame, frame), ("index.html", "Old", "New")];
    let sandbox = site("pages = ['**']", &files);
    for (shard, url) in [("1/2", "a--docs&viewMode=docs"), ("2/2", "a--one&viewMode=story")] {
        let report = sandbox.run_dists(&["--shard", shard]).exits(0).report();
        assert_eq!(rows(&report), [(&*format!("/iframe.html?id={url}"), Verdict::Pass)]);
    }
}

#[test]
fn pages_that_changed_alike_share_an_entry_and_globs_declare_them() {
    let page = |text: &str, colour: &str| format!("<body bgcolor={colour}>{text}");
    let sandbox = site(
        "pages = ['**']",
        &[
            ("a/one.html", &page("One", "#ffeeee"), &page("One", "#eeeeff")),
            ("a/two.html", &page("Another", "#ffeeee"), &page("Another", "#eeeeff")),
            ("b.html", &page("$19", "#ffeeee"), &page("$91", "#eeeeff")),
        ],
    );
    let run = sandbox.run_dists(&["--jobs", "6", "--memory", "1000"]);
    run.exits(1).says("Opening 3 of 6 views at once").says("3 views: 3 failed");
    run.reports("and also on 1 more page").reports("/a/two");
    assert_eq!(run.markdown().matches("## FAIL").count(), 2);
    assert_eq!(fs::read_to_string(run.out.join("junit.xml")).unwrap().matches("<failure").count(), 3);

    let report = sandbox.run_dists(&["--intended", "a/**", "--only", "/a/t*,b.html"]).report();
    assert_eq!(rows(&report), [("/a/two", Verdict::Pass), ("/b", Verdict::Fail)]);
}

#[test]
fn a_page_finds_nothing_that_an_earlier_page_left_in_its_tab() {
    let page = include_str!("traces.html");
    let files = ["a.html", "b.html", "c.html"].map(|name| (name, page, page));
    for emulate in ["local_storage.preset = '1', dark = true, locale = 'de-DE'", "cookies.preset = '1'"] {
        let sandbox = site(&format!("pages = ['**']\nemulate = {{ {emulate} }}"), &files);
        let views = sandbox.run_dists(&["--jobs", "1"]).exits(0).report().views;
        let drawn = Vec::from_iter(views.iter().map(|view| &view.buffers[0].candidate));
        assert!(drawn.len() == 3 && drawn.iter().all(|own| *own == drawn[0]), "{drawn:#?}");
    }
}
