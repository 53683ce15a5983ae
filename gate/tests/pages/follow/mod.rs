//! Edits that no view of the config shows. In each page, `[old|new]` is one text in the base and another in the candidate.

mod fates;
mod views;

use ground_gate_reports::{Report, Verdict};
use regex::Regex;

use crate::support::Sandbox;

const HEAD: &str = "<!doctype html><meta charset=utf-8><style>body { margin: 0; font: 12px sans-serif }</style><h4>Shop</h4>";

/// A page's name, its markup, and how the name of the view that fails it ends.
type Hidden<'a> = (&'a str, &'a str, &'a str);

fn both(sandbox: &Sandbox, name: &str, text: &str) {
    let choice = Regex::new(r"\[([^\[\]|]*)\|([^\[\]|]*)\]").unwrap();
    for (side, own) in [("base", "$1"), ("cand", "$2")] {
        sandbox.write(&format!("{side}/{name}"), &*choice.replace_all(text, own));
    }
}

/// `config` follows the case's keys.
fn site<'a>(config: &str, pages: impl IntoIterator<Item = (&'a str, &'a str)>) -> Sandbox {
    let sandbox = Sandbox::new();
    pages
        .into_iter()
        .for_each(|(name, markup)| both(&sandbox, &format!("{name}.html"), &format!("{HEAD}{markup}")));
    let case = "name = 'site'\npages = ['**']\nfull_page = true\nviewports = ['240x120']";
    sandbox
        .write("ground-gate.toml", format!("version = 1\nsoftware.allow = true\n[[case]]\n{case}\n{config}"));
    sandbox
}

/// Each page passes as the config has it, and fails in a view that the gate adds.
#[track_caller]
fn found(pages: &[Hidden]) -> Report {
    let report =
        site("", pages.iter().map(|(name, markup, _)| (*name, *markup))).run_dists(&[]).exits(1).report();
    let rows = Vec::from_iter(report.views.iter().map(|row| (row.verdict, row.name.clone())));
    for (name, _, moves) in pages {
        let own = format!("site /{name} 240x120@1");
        let expected = [(Verdict::Pass, own.clone()), (Verdict::Fail, format!("{own} + {moves}"))];
        assert!(
            expected.iter().all(|row| rows.contains(row)),
            "no {expected:?} in {rows:#?}\n{:#?}",
            report.edits
        );
    }
    report
}
