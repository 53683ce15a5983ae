//! The gate on small pages of every kind, in real Chromium.

mod checks;
mod faults;
mod kinds;
mod perf;
mod steps;
#[path = "../support/mod.rs"]
mod support;

use include_dir::{Dir, include_dir};

use support::Sandbox;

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

/// A small case named for its page, with `more` keys.
fn case(page: &str, more: &str) -> String {
    format!("[[case]]\nname = '{page}'\npath = '/?page={page}'\nviewports = ['128x96']\n{more}\n")
}
