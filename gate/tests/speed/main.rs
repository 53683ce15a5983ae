//! The perf and load suites, and the choice of a renderer. A planted delay is a wait, far past any noise.

mod frames;
mod launch;
mod load;
mod paint;
#[path = "../support/mod.rs"]
mod support;

use ground_gate_reports::{PerfReason, PerfRow, Reason};
use include_dir::{Dir, include_dir};

use support::Sandbox;

static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/speed/site");

const QUICK: [&str; 4] = ["--suite", "perf", "--rounds", "3"];

/// One case, `home`, on a kind of page whose candidate costs more. `more` follows its keys.
fn site(kind: &str, more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (level, side) in ["base", "cand"].into_iter().enumerate() {
        sandbox.write(&format!("{side}/level.js"), format!("globalThis.level = {level};"));
        SITE.extract(sandbox.dir().join(side)).unwrap();
    }
    let case = format!(
        "name = 'home'\npath = '/?{kind}'\nviewports = ['128x96']\nframes = 2\nperf.frames = 8\nperf.renders = 1"
    );
    sandbox
        .write("ground-gate.toml", format!("version = 1\nsoftware.allow = true\n[[case]]\n{case}\n{more}"));
    sandbox
}

/// The metrics and counters that a row fails on.
fn failed(row: &PerfRow) -> Vec<&str> {
    let names = row.because.iter().filter_map(|reason| match reason {
        Reason::Perf {
            perf: PerfReason::Slower { metric: name, .. } | PerfReason::Rose { counter: name, .. },
        } => Some(&**name),
        _ => None,
    });
    names.collect()
}

#[track_caller]
fn fails_on(suite: &str, kind: &str, more: &str, names: &[&str]) -> PerfRow {
    fails_with(&["--suite", suite], kind, more, names)
}

#[track_caller]
fn fails_with(flags: &[&str], kind: &str, more: &str, names: &[&str]) -> PerfRow {
    let row = site(kind, more).run_dists(flags).exits(1).report().perf.remove(0);
    assert!(names.iter().all(|name| failed(&row).contains(name)), "{kind}: {:#?}", row.reasons);
    row
}
