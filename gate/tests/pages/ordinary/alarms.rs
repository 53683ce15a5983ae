//! Unchanged pages that must not raise an alarm, beside the like ones that must.

use ground_gate_reports::Verdict::{Fail, Incomplete, Pass};

use super::{WHOLE, both, holds, judged, site};

#[test]
fn a_canvas_may_wait_for_its_visitor_but_not_for_what_was_refused() {
    let page = |script: &str| {
        format!("<button onclick=''>Go</button><canvas id=it height=20></canvas><script>{script}</script>")
    };
    let below = "<div class=tall></div><canvas id=it height=20></canvas><script>const gl = it.getContext('webgl2');
        new IntersectionObserver(([{ isIntersecting }]) => { if (!isIntersecting) return;
            gl.enable(gl.SCISSOR_TEST); gl.scissor(0, 0, 9, 9); gl.clearColor(LEVEL, 1, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT)
        }).observe(it)</script>";
    let run = judged(
        "",
        &[
            ("bare", &page(""), Pass, ""),
            ("ready", &page("it.getContext('webgl2')"), Pass, ""),
            ("below", below, Fail, "canvas: "),
            ("denied", &page("it.getContext('webgl9')"), Incomplete, "nothing drawn"),
            (
                "starved",
                &page("fetch('https://api.invalid/chart').catch(() => {})"),
                Incomplete,
                "nothing drawn",
            ),
        ],
    );
    run.reports("a canvas was never drawn");
}

#[test]
fn a_helper_page_may_be_blank_in_both_builds() {
    let pages = [
        ("renew", "<script>parent.postMessage('', '*')</script>", Pass, ""),
        ("index", "<div id=app></div>", Incomplete, "The view is blank"),
        ("starved", "<script src=https://cdn.invalid/app.js></script>", Incomplete, "The view is blank"),
        ("emptied", "<script>if (!LEVEL) document.write('Text')</script>", Fail, "page: "),
        ("new", "", Incomplete, "The view is blank"),
    ];
    let sandbox = site(WHOLE, &pages);
    std::fs::remove_file(sandbox.dir().join("base/new.html")).unwrap();
    holds(&sandbox, &pages).reports("neither build shows anything");
}

#[test]
fn an_error_that_follows_a_refused_host_names_the_line_that_allows_it() {
    let page =
        |script: &str| format!("Text<script src=https://cdn.invalid/a.js></script><script>{script}</script>");
    judged(
        WHOLE,
        &[
            ("shared", &page("$()"), Incomplete, "`allow_hosts = [\"cdn.invalid\"]`"),
            (
                "fetched",
                "Text<script>fetch('http://api.invalid:81/')</script>",
                Incomplete,
                "[\"api.invalid:81\"]",
            ),
            ("new", &page("if (LEVEL) typo()"), Fail, "typo is not defined"),
            (
                "own",
                "Text<img src=https://cdn.invalid/a.png><script>typo()</script>",
                Fail,
                "typo is not defined",
            ),
        ],
    );
}

#[test]
fn a_site_that_is_unstyled_in_both_builds_is_told_its_base_path() {
    let link = |href: &str| format!("<link rel=stylesheet href={href}>Text");
    let pages = [
        ("moved", &*link("/docs/a.css"), Incomplete, "`base_path = \"/docs\"`"),
        ("stale", &[link("a.css"), link("b.css"), link("gone.css")].concat(), Pass, ""),
        ("mended", &link("only-LEVEL.css"), Pass, ""),
    ];
    let sandbox = site(WHOLE, &pages);
    ["a.css", "b.css", "only-1.css"].iter().for_each(|name| both(&sandbox, name, "p { color: red }"));
    holds(&sandbox, &pages);
}

#[test]
fn canvases_that_together_pass_the_memory_are_refused_by_name() {
    let many = "Text<script>for (let n = 0; n < 9; n++) document.body.appendChild(Object.assign(
        document.createElement('canvas'), { width: 2048, height: 2048, style: 'width: 9px' })).getContext('2d')</script>";
    let run = site("", &[("many", many, Incomplete, "")]).run_dists(&["--memory", "500"]);
    run.exits(3).says("its canvases need 576 MB to compare, past the 500 MB of --memory");
}

#[test]
fn a_page_that_only_just_fits_has_no_scrollbar_whenever_it_was_first_laid_out() {
    let boxes = "<div style='float: left; width: 75px; height: 60px; background: teal'></div>".repeat(2);
    let early = "<body><script>if (LEVEL) document.body.offsetHeight</script>";
    let page = format!("{early}{boxes}<script>document.body.offsetHeight</script>");
    judged("", &[("index", &page, Pass, "")]);
}
