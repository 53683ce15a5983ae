//! The GPU causes that the gate names for planted changes.

mod ground;
mod plain;
mod planted;
#[path = "../support/mod.rs"]
mod support;

use ground_gate_reports::ViewRow;
use include_dir::{Dir, include_dir};

use support::{Sandbox, tile_png};

static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/causes/site");
const NPM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/libraries/node_modules");
const THREE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../node_modules/three");

/// One run, with a case for each `page/change`. Gives their rows in that order.
fn run_planted(changes: &[&str]) -> Vec<ViewRow> {
    let sandbox = Sandbox::new();
    for (level, side) in [(0, "base"), (1, "cand")] {
        sandbox.write(&format!("{side}/level.js"), format!("globalThis.level = {level};"));
        SITE.extract(sandbox.dir().join(side)).unwrap();
        let same = format!("same.{level}");
        for (name, red) in [("tile-0", 50), ("tile-1", 200), (&same, 200), ("edited", 200 + 9 * level)] {
            sandbox.write(&format!("{side}/{name}.png"), tile_png(red));
        }
    }
    let serve = format!("serve.mounts = {{ '/npm' = '{NPM}', '/three' = '{THREE}' }}");
    let case = |(at, change): (usize, &&str)| {
        let frames = if change.starts_with("babylon") { 8 } else { 3 };
        format!(
            "[[case]]\nname = 'c{at}'\npath = '/?plant={change}'\nviewports = ['96x64']\nexplore = false\nframes = {frames}\n"
        )
    };
    let cases: String = changes.iter().enumerate().map(case).collect();
    sandbox.write("ground-gate.toml", format!("version = 1\nsoftware.allow = true\n{serve}\n{cases}"));
    let run = sandbox.run_dists(&[]);
    (0..changes.len()).map(|at| run.view(&format!("c{at}"))).collect()
}

/// Each cause with its diff on the same line, or why there is none to look for.
fn lines(row: &ViewRow) -> Vec<String> {
    if !row.differs() {
        return vec![format!("It does not differ: {:?}", row.reasons)];
    }
    let causes = row.causes.iter().flatten();
    causes.map(|cause| format!("{cause} {}", cause.diff.join(" ")).trim_end().to_owned()).collect()
}
