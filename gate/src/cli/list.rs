//! `ground-gate list`.

use std::io::Write;

use ground_gate_reports::{Shard, Verdict, plain};
use ground_gate_scenes::{Plan, Suite, View};

use super::flags;
use crate::run::early_plan;

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    #[command(flatten)]
    place: flags::Where,
    #[command(flatten)]
    what: flags::What,
    /// Only part I of N
    #[arg(long, value_name = "I/N", value_parser = crate::run::shard)]
    shard: Option<Shard>,
}

/// Which pages there are is known only once the site is built.
fn path(view: &View) -> String {
    view.case
        .page()
        .map_or(view.path.clone(), |_| format!("(and each page of {})", view.case.pages.join(" ")))
}

pub async fn run(args: Args) -> anyhow::Result<Verdict> {
    let project = args.place.find()?.open()?;
    let selection = args.what.selection()?;
    let mut plan = early_plan(&project.config, &selection)?;
    if let Some(Shard { index, count }) = args.shard {
        Plan::keep_shard([&mut plan], index, count);
    }
    let poses =
        plan.exact.iter().flat_map(|view| view.case.poses().into_iter().map(move |pose| (view, pose)));
    let exact = poses.map(|(view, pose)| ("exact", view.row_name(pose), path(view)));
    let checks = plan
        .checks
        .iter()
        .filter(|row| row.judged)
        .map(|row| ("checks", row.name.clone(), row.view.as_ref().map_or("(files)".into(), path)));
    let timed = selection.suites.iter().filter(|suite| matches!(suite, Suite::Perf | Suite::Load));
    let perf =
        timed.flat_map(|suite| plan.perf.iter().map(|view| (suite.name(), view.name.clone(), path(view))));
    let rows: Vec<_> = exact
        .chain(checks)
        .chain(perf)
        .map(|(suite, name, path)| (suite, plain(&name), plain(&path)))
        .collect();
    let width = rows.iter().map(|row| row.1.chars().count()).max().unwrap_or(0);
    let mut out = std::io::stdout().lock();
    // A reader such as `head` may stop early.
    let _ = rows.iter().try_for_each(|(suite, name, path)| writeln!(out, "{suite:6}  {name:width$}  {path}"));
    Ok(Verdict::Pass)
}
