//! What a report says of a difference in a plain page: how much, and which rule, text or image made it.

use ground_gate_reports::Verdict;
use include_dir::{Dir, include_dir};

use crate::support::{Outcome, Sandbox, tile_png};

static SHOP: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/pages/planted");

/// A file, an edit to it, and how the first cause must begin.
type Plant = (&'static str, &'static str, &'static str, &'static str);

/// A copy of the shop for each edit. Every candidate also has edits that reach no pixel.
fn planted(plants: &[Plant], keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (at, (file, from, to, _)) in plants.iter().enumerate() {
        for folder in ["base", "cand"].map(|side| format!("{side}/{at:02}")) {
            sandbox
                .write(&format!("{folder}/tile.png"), tile_png(100))
                .write(&format!("{folder}/banner.png"), tile_png(100));
            SHOP.extract(sandbox.dir().join(folder)).unwrap();
        }
        let own = |file: &str| format!("cand/{at:02}/{file}");
        sandbox.edit(&own("style.css"), "unused: 1px", "unused: 2px").edit(
            &own("style.css"),
            "#010101",
            "#020202",
        );
        if file.ends_with(".png") {
            sandbox.write(&own(file), tile_png(140))
        } else {
            sandbox.edit(&own(file), from, to)
        };
    }
    let case = "[[case]]\nname = 'shop'\npages = ['**']\nviewports = ['320x200']\nfull_page = true";
    sandbox.write("ground-gate.toml", format!("version = 1\nsoftware.allow = true\n{case}\n{keys}"));
    sandbox
}

/// Each planted change is the first cause, and what only moved is the only other.
fn names_each(plants: &[Plant]) -> Outcome {
    let run = planted(plants, "").run_dists(&[]);
    let told = run
        .report()
        .views
        .into_iter()
        .map(|view| Vec::from_iter(view.causes.iter().flatten().map(ToString::to_string)));
    let is_right = |told: &[String], wanted: &str| {
        told.first().is_some_and(|first| first.starts_with(wanted))
            && told[1..].iter().all(|it| it.starts_with("Only moved"))
    };
    let missed = Vec::from_iter(told.zip(plants).filter(|(told, plant)| !is_right(told, plant.3)));
    assert!(missed.is_empty() && run.exits(1).report().views.len() == plants.len(), "{missed:#?}");
    run
}

#[test]
fn a_rule_and_a_text_are_named_and_what_moved_is_one_line() {
    let run = names_each(&[
        (
            "style.css",
            "#2255aa",
            "#2255af",
            "Style --accent of html #2255aa -> #2255af, in the rule :root of /00/style.css",
        ),
        ("index.html", "$19", "$91", "Text of span.price \"$19\" -> \"$91\""),
        (
            "index.html",
            "<main>",
            "<main><div>&lt;b&gt;Sale</div>",
            "Element div \"<b>Sale\", only in the candidate",
        ),
    ]);
    run.reports("brighter in").reports("hard to see").reports("14 pixels taller").reports("14 px down");
    assert!(!run.markdown().contains("<b>"));
    let aligned = run.view("shop /02/ 320x200@1").buffers.pop().unwrap();
    assert!(!aligned.judged && aligned.score.unwrap().region.unwrap().height <= 14);
}

#[test]
#[ignore = "make soak"]
fn every_kind_of_planted_change_is_the_first_cause() {
    names_each(&[
        ("style.css", "font-size: 12px", "font-size: 13px", "Style font-size of html 12px -> 13px"),
        ("style.css", "#222222", "#333333", "Style color of body rgb(34, 34, 34) -> rgb(51, 51, 51)"),
        (
            "style.css",
            "margin: 4px",
            "margin: 9px",
            "Style margin-bottom, margin-left, margin-right, margin-top of h1 4px -> 9px",
        ),
        (
            "style.css",
            "margin: 4px;",
            "margin: 4px; letter-spacing: 1px;",
            "Style letter-spacing of h1 1px, only in the candidate",
        ),
        (
            "style.css",
            "font-weight: 700",
            "font-weight: 400",
            "Style font-weight of a.current 700 -> 400, in the rule header .current",
        ),
        ("style.css", "1px 2px #999", "2px 2px #999", "Style box-shadow of li.card"),
        ("style.css", "from ", "only ", "Style content of span.price::before"),
        (
            "style.css",
            "0.8",
            "0.5",
            "Style opacity of footer 0.8 -> 0.5, in the rule @media (max-width: 400px) footer",
        ),
        ("style.css", "gap: 8px", "gap: 20px", "Style column-gap, row-gap of header 8px -> 20px"),
        (
            "index.html",
            "radius: 2px",
            "radius: 9px",
            "Style border-bottom-left-radius, border-bottom-right-radius",
        ),
        ("index.html", "L10 20", "L10 16", "Attribute d of path"),
        ("index.html", "Search", "Find", "Attribute placeholder of input \"Search\" -> \"Find\""),
        ("index.html", "<footer>Since 1990</footer>", "", "Element footer \"Since 1990\", only in the base"),
        ("index.html", "you may live", "you may work", "Text of p.lead \"…"),
        ("tile.png", "", "", "Image /14/tile.png of img changed"),
        ("banner.png", "", "", "Image /15/banner.png of div.banner changed"),
    ]);
}

#[test]
fn intended_within_bounds_a_declared_change_in_a_run_and_in_a_stored_report() {
    let sandbox = planted(&[("style.css", "#eeeeee", "#999999", "")], "");
    let run = sandbox.run_dists(&["--intended", "*", "--intended-within", "0.02"]);
    let error =
        run.exits(1).says("--intended-within allows 0.02").view("shop").buffers[0].score.clone().unwrap();
    assert!((0.02..0.2).contains(&error.perceptual_mean.unwrap()));
    sandbox
        .gate(&["report", run.out.to_str().unwrap(), "--intended", "/00/", "--intended-within", "0.2"])
        .exits(0);
    sandbox.run_dists(&["--intended-within", "2%"]).exits(2).says("a number from 0 to 1");
}

#[test]
fn a_pass_keeps_a_small_picture_and_an_unsteady_base_is_shown_against_itself() {
    let sandbox = planted(&[("index.html", "Shop", "Shop", ""); 2], "");
    let noisy = "<script>document.querySelector('footer').textContent = performance.getEntries()[0].responseEnd + ' ' + new File([], '').lastModified</script>";
    for side in ["base", "cand"] {
        sandbox.edit(&format!("{side}/01/index.html"), "</footer>", &format!("</footer>{noisy}"));
    }
    let run = sandbox.run_dists(&[]);
    let [steady, unsteady] = &run.report().views[..] else { panic!() };
    let small = ground_gate::internals::read(&run.out.join(steady.thumbnail.as_ref().unwrap())).unwrap();
    assert!(small.width == 153 && !small.is_flat() && steady.causes.is_none());
    assert!(unsteady.verdict == Verdict::Incomplete && unsteady.base_against_base);
    run.reports("-small.png)").reports("two loads of the base").reports("1. Text of footer");
}
