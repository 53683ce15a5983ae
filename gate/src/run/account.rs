//! What a report says of its own reach: what the run left out, and how to run one row again.

use std::collections::BTreeSet;

use ground_gate_reports::Report;
use ground_gate_scenes::{Config, Plan, Selection, Suite};

use super::{Origin, Request};
use crate::build::WORKTREE;

/// What the selection and the config keep the run from seeing. `plan` is the whole run's, before sharding.
pub fn not_verified(config: &Config, selection: &Selection, plan: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    let whole = Plan::new(config, &Selection::default()).unwrap_or_default();
    let suites = [
        (Suite::Exact, whole.exact.len(), plan.exact.len(), "views"),
        (Suite::Checks, whole.checks.len(), plan.checks.len(), "checks"),
        (Suite::Perf, whole.perf.len(), plan.perf.len(), "measured views"),
    ];
    for (suite, all, taken, rows) in suites.into_iter().filter(|(_, all, taken, _)| taken < all) {
        lines.push(match selection.suites.contains(&suite) {
            true => format!(
                "{} of the config's {all} {rows} were left out by --only, --backends or --dsf.",
                all - taken
            ),
            false => format!("The {} suite was not run.", suite.name()),
        });
    }
    let masked = plan.exact.iter().map(|view| &view.case).filter(|case| !case.masks.is_empty());
    let masks: BTreeSet<_> =
        masked.map(|case| format!("{} masks {}.", case.name, case.masks.join(", "))).collect();
    lines.extend(masks);
    lines
}

/// Views keep their names on a software renderer, but not their sizes.
pub fn shrunk_sizes(config: &Config) -> Option<String> {
    let sizes = config.software.sizes.iter().map(|(named, drawn)| format!("{named} at {drawn}"));
    let sizes = sizes.collect::<Vec<_>>().join(", ");
    (!sizes.is_empty()).then(|| format!("Views at their named sizes: this software renderer draws {sizes}."))
}

/// Gives each view and measured view the command that runs it alone.
pub fn add_reruns(report: &mut Report, request: &Request) {
    let mut common = vec!["ground-gate".to_owned(), "run".into()];
    for (flag, origin, side) in
        [("--base", &request.base, &report.base), ("--cand", &request.cand, &report.candidate)]
    {
        common.extend(match origin {
            Origin::Folder(dir) => [format!("{flag}-dist"), dir.display().to_string()],
            Origin::Ref(name) if name == WORKTREE => [flag.into(), name.clone()],
            Origin::Ref(name) => {
                [flag.into(), side.commit.as_ref().unwrap_or(name).chars().take(12).collect()]
            }
        });
    }
    common.extend(request.rerun_flags.iter().cloned());
    let command = |suite: &str, name: &str| {
        let only = if name.starts_with('-') {
            vec![format!("--only={name}")]
        } else {
            vec!["--only".into(), name.into()]
        };
        shell_words::join(common.iter().cloned().chain(["--suite".into(), suite.into()]).chain(only))
    };
    report.views.iter_mut().for_each(|row| row.rerun = command("exact", &row.name));
    report.perf.iter_mut().for_each(|row| row.rerun = command("perf", &row.name));
}
