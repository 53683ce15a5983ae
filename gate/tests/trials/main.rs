//! The example sites, and the trials that prove the gate on them: `audit` and `calibrate`.

mod audit;
mod calibrate;
mod generate;
mod glass;
mod points;
mod random;
#[path = "../support/mod.rs"]
mod support;

use ground_gate_scenes::examples::Example;

use support::Sandbox;

/// A repository whose one commit is the example.
fn example(site: Example) -> Sandbox {
    let repo = Sandbox::new();
    site.write(&repo.dir()).unwrap();
    repo.commit("Add the site");
    repo
}

/// One view of a half-float target, lit by a uniform and a literal. Another literal has no effect.
fn lamp(config: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("index.html", include_str!("lamp.html")).write("kit.js", include_str!("../pages/site/kit.js"));
    let case = "[[case]]\nname = 'lamp'\nframes = 1\nviewports = ['128x96']";
    repo.write("ground-gate.toml", format!("version = 1\nsoftware.allow = true\n{config}\n{case}"));
    repo.commit("Add the lamp");
    repo
}

fn json(repo: &Sandbox, path: &str) -> serde_json::Value {
    serde_json::from_str(&repo.read(path)).unwrap()
}
