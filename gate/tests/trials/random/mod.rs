//! Cases that are random by design.

mod commands;
mod flame;
mod oracle;
mod verdicts;

use ground_gate_reports::{DistributionReason, ViewRow};

use crate::support::Sandbox;

/// A config with one stochastic case for each query, named by it.
fn config(queries: &[(&str, &str)], size: &str) -> String {
    let case = |(kind, more): &(&str, &str)| {
        format!(
            "[[case]]\nname = '{kind}'\npath = '/?kind={kind}'\nviewports = ['{size}']\nframes = 1\nstochastic = true\n{more}\n"
        )
    };
    format!("version = 1\nsoftware.allow = true\n{}", String::from_iter(queries.iter().map(case)))
}

/// `base/` and `cand/`, which differ in `level` alone.
fn builds(page: &str, config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (level, side) in ["base", "cand"].into_iter().enumerate() {
        sandbox.write(&format!("{side}/index.html"), page);
        sandbox.write(&format!("{side}/kit.js"), include_str!("../../pages/site/kit.js"));
        sandbox.write(&format!("{side}/level.js"), format!("globalThis.level = {level};"));
    }
    sandbox.write("ground-gate.toml", config);
    sandbox
}

fn specks(kinds: &[(&str, &str)]) -> Sandbox {
    builds(include_str!("specks.html"), &config(kinds, "64x48"))
}

fn findings(view: &ViewRow) -> &[DistributionReason] {
    &view.distribution.as_ref().unwrap().findings
}
