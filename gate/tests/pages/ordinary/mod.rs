//! Ordinary pages, under the case that `init` writes. In each, `LEVEL` is 0 in the base and 1 in the candidate.

mod alarms;
mod clock;
mod screens;

use ground_gate_reports::Verdict;

use crate::support::{Outcome, Sandbox};

/// `.spot` is one level redder in the candidate, and `.tall` is a screen and a half.
const HEAD: &str = "<!doctype html><meta charset=utf-8><style>body { margin: 0; font: 12px sans-serif }
    :root { --spot: rgb(calc(100 + LEVEL) 50 50) } .spot { width: 60px; height: 8px; background: var(--spot) }
    .tall { height: 135px; background: linear-gradient(#eee, #88a) }</style>";
const WHOLE: &str = "full_page = true";

/// A page's name, its markup, its verdict, and words of its first reason.
type Expected<'a> = (&'a str, &'a str, Verdict, &'a str);

fn both(sandbox: &Sandbox, name: &str, text: &str) {
    for (level, side) in ["base", "cand"].into_iter().enumerate() {
        sandbox.write(&format!("{side}/{name}"), text.replace("LEVEL", &level.to_string()));
    }
}

fn site(keys: &str, pages: &[Expected]) -> Sandbox {
    let sandbox = Sandbox::new();
    pages
        .iter()
        .for_each(|(name, markup, ..)| both(&sandbox, &format!("{name}.html"), &format!("{HEAD}{markup}")));
    let names = Vec::from_iter(pages.iter().map(|(name, ..)| format!("{name}.html")));
    let case = format!("name = 'site'\npages = {names:?}\nviewports = ['160x90']\nexplore = false\n{keys}");
    sandbox.write("ground-gate.toml", format!("version = 1\nsoftware.allow = true\n[[case]]\n{case}"));
    sandbox
}

#[track_caller]
fn holds(sandbox: &Sandbox, pages: &[Expected]) -> Outcome {
    let run = sandbox.run_dists(&[]);
    let wrong = pages.iter().filter_map(|(name, _, verdict, words)| {
        let view = run.view(&format!("site /{} 160x90@1", name.replace("index", "")));
        let is_right =
            view.verdict == *verdict && view.reasons.first().map_or("", String::as_str).contains(words);
        (!is_right).then(|| format!("{name} is {}: {:#?}", view.verdict, view.reasons))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    run
}

#[track_caller]
fn judged(keys: &str, pages: &[Expected]) -> Outcome {
    holds(&site(keys, pages), pages)
}
