//! What a report says of its own reach: what the run left out, and how to run one row again.

use std::collections::BTreeSet;

use ground_gate_reports::Report;
use ground_gate_scenes::{Browser, Config, Plan, Selection, Suite};

use super::{Origin, Request};
use crate::build::WORKTREE;

/// What the selection and the config keep the run from seeing. `plan` is the whole run's, before sharding.
pub fn not_verified(config: &Config, selection: &Selection, plan: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    let whole =
        Plan::new(config, &Selection { browsers: selection.browsers.clone(), ..Selection::default() })
            .unwrap_or_default();
    let asked =
        Plan::new(config, &Selection { suites: vec![Suite::Exact, Suite::Checks], ..Selection::default() });
    let left = asked
        .unwrap_or_default()
        .browsers()
        .into_iter()
        .filter(|it| !selection.browsers.is_empty() && !selection.browsers.contains(it));
    lines.extend(
        left.map(|browser| format!("The config's views in {}: --browser leaves them out.", browser.title())),
    );
    let timed = !plan.perf.is_empty()
        && (plan.browsers().contains(&Browser::Firefox) || selection.browsers.contains(&Browser::Firefox));
    lines.extend(timed.then(|| "Speed in Firefox: the perf and load suites run in Chrome.".into()));
    let measured = |suite| if selection.runs(suite) { plan.perf.len() } else { 0 };
    let suites = [
        (Suite::Exact, whole.exact.len(), plan.exact.len(), "views"),
        (Suite::Checks, whole.checks.len(), plan.checks.len(), "checks"),
        (Suite::Perf, whole.perf.len(), measured(Suite::Perf), "measured views"),
        (Suite::Load, whole.perf.len(), measured(Suite::Load), "loaded views"),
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
    let mut unseen = BTreeSet::new();
    for case in plan.exact.iter().map(|view| &view.case) {
        let lists = [("masks", &case.masks), ("hides", &case.hide), ("removes", &case.remove)];
        let lists = lists.into_iter().filter(|(_, selectors)| !selectors.is_empty());
        unseen
            .extend(lists.map(|(verb, selectors)| format!("{} {verb} {}.", case.name, selectors.join(", "))));
        let excluded = Vec::from_iter(case.pages.iter().filter_map(|glob| glob.strip_prefix('!')));
        unseen.extend(
            (!excluded.is_empty()).then(|| format!("{} leaves out {}.", case.name, excluded.join(", "))),
        );
    }
    lines.extend(unseen);
    let own = config.serve.routes.iter().filter(|route| route.url.starts_with('/'));
    lines.extend(own.map(|route| format!("What the builds have at {}: a route answers it.", route.url)));
    lines
}

pub fn shared_content(config: &Config) -> String {
    format!("How the changes in {} look: both builds have the candidate's.", config.build.content.join(", "))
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
            Origin::Url(url, _) => [format!("{flag}-url"), url.to_string()],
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
    for row in &mut report.perf {
        row.rerun = command(if row.load.is_some() { "load" } else { "perf" }, &row.name);
        for claim in row.claims.iter().filter(|claim| claim.from.starts_with("--")) {
            row.rerun += &format!(" {}", shell_words::quote(&super::claims::as_flag(claim)));
        }
    }
}
