//! What a reader of `report.md` is told of a change: once, in words, with its line and a picture that can be read.

use std::fs;

use ground_gate::internals::{Buffer, read};
use ground_gate_reports::ViewRow;

use crate::support::{Outcome, Sandbox};

const CONFIG: &str = "version = 1\nsoftware.allow = true\n[[case]]\nname = 'site'\npages = ['**']\nfull_page = true\nviewports = ['700x300']\nexplore = false\n";
const STYLES: &str = "body {\n  background: #101010;\n  color: #444;\n}\n.buy {\n  border: 0;\n  background-color: #00aa00;\n}\n";

fn shop(config: &str) -> Sandbox {
    let repo = Sandbox::new();
    for (name, height) in [("a", 0), ("b", 50), ("c", 100), ("d", 900)] {
        let page = format!(
            "<link rel=stylesheet href=s.css>\n<button class=buy>Buy</button>\n<div style=height:{height}px></div>\n<p>Page {name} costs $19</p>\n"
        );
        repo.write(&format!("{name}.html"), page);
    }
    repo.write("s.css", STYLES)
        .write("ground-gate.toml", format!("{CONFIG}{config}"))
        .commit("Open the shop");
    repo
}

fn close_up(run: &Outcome, row: &ViewRow, nth: usize) -> Buffer {
    run.reports(&row.close_ups[nth].file);
    read(&run.out.join(&row.close_ups[nth].file)).unwrap()
}

fn has_colour(picture: &Buffer, [r, g, b]: [u8; 3]) -> bool {
    picture.bytes().chunks(4).any(|pixel| pixel[..3] == [r, g, b])
}

#[test]
fn a_change_to_every_page_is_one_entry_and_what_one_page_has_besides_is_another() {
    let repo = shop("");
    repo.edit("s.css", "#00aa00", "#dddddd").edit("d.html", "$19", "$91");
    let mut gate = repo.command();
    gate.args(["run", "--jobs", "1", "--out"]).arg(repo.out()).env("GITHUB_ACTIONS", "true");
    let run = repo.outcome(gate.output().unwrap());
    let button = "The button \"Buy\": background-color went from green (#00aa00) to light grey (#dddddd)";
    run.exits(1)
        .says("4 views: 4 failed")
        .says(&format!("::error file=s.css,line=7,title=ground-gate::{button}"));
    run.says("::error file=d.html,line=4,").reports("and also on 3 more pages. Source: s.css:7.");
    run.reports("run `ground-gate accept`");
    let markdown = run.markdown();
    let headings = Vec::from_iter(markdown.lines().filter_map(|line| line.strip_prefix("## FAIL: ")));
    assert!(headings.len() == 2 && headings[0] == button && headings[1].contains("$91"), "{markdown}");

    let views = run.report().views;
    assert!(
        views[1..3]
            .iter()
            .all(|row| row.same_as.as_ref() == Some(&views[0].name) && row.close_ups.is_empty())
    );
    let picture = close_up(&run, &views[0], 0);
    assert!(
        [[0, 170, 0], [221; 3], [16; 3]].into_iter().all(|colour| has_colour(&picture, colour)),
        "in true colour"
    );
    assert!(picture.height < 250, "cropped");
    let price = close_up(&run, &views[3], 0);
    assert!(
        !has_colour(&price, [221; 3]) && !markdown.contains(&views[3].close_ups[1].file),
        "the button is shown once"
    );
    assert!(views.iter().flat_map(|row| &row.buffers).flat_map(|it| &it.pictures).all(|it| it.raw.is_none()));
}

#[test]
fn a_page_that_shares_a_change_is_loaded_twice_only_if_it_can_pass() {
    let repo = shop("");
    repo.edit("s.css", "#00aa00", "#dddddd");
    let repeated = |flags: &[&str], code| {
        let views = repo.run(&[&["--jobs", "1", "--fresh"], flags].concat()).exits(code).report().views;
        views.iter().filter(|row| row.notes.iter().any(|note| note.contains("on a second load"))).count()
    };
    assert_eq!([repeated(&[], 1), repeated(&["--intended", "site"], 0)], [1, 4]);
}

#[test]
fn a_faint_change_is_shown_as_it_is_and_then_amplified() {
    let repo = shop("");
    let run = repo.edit("s.css", "#00aa00", "#00ab00").run(&["--only", "/a"]);
    let view = run.exits(1).view("site");
    let picture = close_up(&run, &view, 0);
    assert!(
        [[0, 170, 0], [0, 171, 0], [255, 160, 32]].into_iter().all(|colour| has_colour(&picture, colour))
    );
    assert!(view.buffers[0].pictures.as_ref().unwrap().raw.is_some());
}

#[test]
fn edited_content_a_new_page_and_a_page_with_an_error_have_pictures() {
    let repo = shop("[build]\ncontent = ['a.html', 'new.html']");
    repo.edit("a.html", "$19", "$29").write("new.html", "<body bgcolor=#123456>New");
    let run = repo.edit("b.html", "</p>\n", "</p>\n<script>\nmissing()\n</script>").run(&[]);
    run.exits(1).reports("## CONTENT: The text").reports("Source: a.html:4").reports("Source: b.html:6");
    run.reports("No declaration excuses this");
    let view = |url: &str| run.view(&format!("site {url} 700x300@1"));
    assert!(has_colour(&close_up(&run, &view("/new"), 0), [0x12, 0x34, 0x56]));
    assert!(has_colour(&close_up(&run, &view("/b"), 0), [0, 170, 0]));
    close_up(&run, &view("/a"), 0);
}

#[test]
#[ignore = "make soak"]
fn the_demo_names_the_line_of_the_shader_and_its_passes_can_be_browsed() {
    let sandbox = Sandbox::new();
    sandbox.gate(&["demo", "demo"]).exits(0);
    let (file, out) = ("quartz/static/ground/cloud.frag.glsl", sandbox.dir().join("demo/.ground-gate/demo"));
    let line = sandbox
        .read(&format!("demo/{file}"))
        .lines()
        .position(|line| line.contains("1.0 - density * stride"));
    let markdown = fs::read_to_string(out.join("report.md")).unwrap();
    assert!(markdown.contains(&format!("Source: {file}:{}", line.unwrap() + 1)), "{markdown}");
    assert!(markdown.matches("## FAIL").count() == 1 && !markdown.contains("gl.js"), "{markdown}");
    crate::viewer::browse(&out, &[("j", "text('.passes').includes('first to diverge')")]);
}
