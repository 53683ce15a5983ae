//! The gate on small pages of every kind, in real browsers.

mod buffers;
mod causes;
mod certify;
mod checks;
mod faults;
mod firefox;
mod follow;
mod hosting;
mod kinds;
mod ordinary;
mod perf;
mod servers;
mod site_map;
mod skipping;
mod steps;
#[path = "../support/mod.rs"]
mod support;
mod surface;
mod time;
mod visitor;
mod whole;

use ground_gate_reports::Verdict;
use include_dir::{Dir, include_dir};

use support::{Outcome, Sandbox};

static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/pages/site");

/// The fixture site as `base/` and `cand/`, which differ only in `level`, under a config that ends in `config`.
fn fixtures(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (level, side) in ["base", "cand"].into_iter().enumerate() {
        sandbox.write(&format!("{side}/level.js"), format!("globalThis.level = {level};"));
        SITE.extract(sandbox.dir().join(side)).unwrap();
    }
    sandbox.write("ground-gate.toml", format!("version = 1\nsoftware.allow = true\n{config}"));
    sandbox
}

/// A small case named for its page, or for several with spaces between, with `more` keys.
fn case(page: &str, more: &str) -> String {
    let frames = if more.lines().any(|line| line.starts_with("frames")) { "" } else { "frames = 8\n" };
    format!(
        "[[case]]\nname = '{page}'\npath = '/?page={page}'\nviewports = ['128x96']\nexplore = false\n{frames}{more}\n"
    )
}

/// Runs the pages together. Each must get its verdict, with the words in a reason or a note.
fn verdicts_under(flags: &[&str], more: &str, expected: &[(&str, Verdict, &str)]) -> Outcome {
    let cases: String = expected.iter().map(|(page, ..)| case(page, more)).collect();
    let run = fixtures(&cases).run_dists(flags);
    for (page, verdict, words) in expected {
        let view = run.view(page);
        let said = [view.reasons, view.notes].concat().join(" ");
        assert!(view.verdict == *verdict && said.contains(words), "{page} is {}: {said}", view.verdict);
    }
    run
}

fn verdicts(more: &str, expected: &[(&str, Verdict, &str)]) -> Outcome {
    verdicts_under(&[], more, expected)
}

/// The name of the canvas at this place in a page.
fn canvas_name(at: usize) -> String {
    if at == 0 { "canvas".into() } else { format!("canvas{}", at + 1) }
}
