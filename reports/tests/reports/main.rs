//! Tests of the renderers, the report folder and merging. `report.html` is tested in Chromium, in the gate's crate.

mod folder;
mod formats;
mod inert;
mod merge;
mod stored;

use ground_gate_reports::Report;

/// A made-up report of schema 1, with every kind of row. Never edit it: it stands for the reports that users keep.
const SCHEMA_1: &str = include_str!("schema-1.json");

fn sample() -> Report {
    serde_json::from_str(SCHEMA_1).unwrap()
}

/// The sample, less every row that does not pass.
fn passing() -> Report {
    let mut report = sample();
    let pass = ground_gate_reports::Verdict::Pass;
    report.views.retain(|view| view.verdict == pass);
    report.checks.retain(|check| check.verdict == Some(pass));
    report.perf.clear();
    report.verdict = report.overall();
    assert_eq!(report.verdict, pass);
    report
}
