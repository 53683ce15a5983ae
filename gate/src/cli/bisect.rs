//! `ground-gate bisect`: gates commits against a good one until the first bad one is known.

use std::path::PathBuf;

use anstream::println;
use anyhow::{Context, Result, ensure};
use ground_gate_reports::{Report, Side, Verdict, plain};

use super::run::{Args, gate};
use crate::build::{Batch, Bisection, BuildFailed, WORKTREE};
use crate::process::Scratch;
use crate::run::Search;

/// The runs of one search, each with a folder of its own.
struct Runs {
    args: Args,
    folders: Scratch,
}

impl Runs {
    fn folder(&self, commit: &str) -> PathBuf {
        self.folders.path().join(commit)
    }

    async fn gate(&self, commit: &str) -> Result<Report> {
        let mut args = Args { cand: commit.into(), ..self.args.clone() };
        (args.output.out, args.output.label) = (Some(self.folder(commit)), Some("bisect".into()));
        Ok(gate(&args).await?.0)
    }
}

fn failures(report: &Report) -> Vec<String> {
    let views = report.views.iter().map(|row| (&row.name, Some(row.verdict)));
    let checks = report.checks.iter().map(|row| (&row.name, row.verdict));
    let perf = report.perf.iter().map(|row| (&row.name, Some(row.verdict)));
    let failed = views.chain(checks).chain(perf).filter(|(_, verdict)| *verdict == Some(Verdict::Fail));
    failed.map(|(name, _)| name.clone()).collect()
}

fn describe(side: &Side) -> String {
    plain(&format!(
        "{:.12} {}",
        side.commit.as_deref().unwrap_or_default(),
        side.subject.as_deref().unwrap_or_default()
    ))
}

/// PASS if it names one commit, and INCOMPLETE if skipped commits leave several.
pub async fn run(mut args: Args) -> Result<Verdict> {
    ensure!(
        args.base_dist.is_none()
            && args.cand_dist.is_none()
            && args.base_url.is_none()
            && args.cand_url.is_none()
            && args.flags.shard.is_none()
            && args.flags.save_site.is_none(),
        "bisect builds commits: leave out folders, URLs, --shard and --save-site"
    );
    let place = args.place.find()?;
    let (folder, _) = args.output.claim(&place.root, "bisect")?;
    let project = place.open()?;
    let repo = project.repo()?;
    let commit = |name: &str| {
        let source = repo.resolve(if name == WORKTREE { "HEAD" } else { name })?;
        source.side().commit.with_context(|| format!("{name} is not a commit"))
    };
    let (good, bad) = (commit(&args.base)?, commit(&args.cand)?);
    ensure!(
        good != bad,
        "there is nothing to search: name a good commit with --base, and a bad one with --cand"
    );
    let mut bisection = Bisection::start(repo, &good, &bad)?;
    args.base.clone_from(&good);
    // A trailer late in the range must not leave the commits before it under stricter terms.
    args.search = Some(Search { batch: Batch::new(Some(repo), &bad)?, last: repo.resolve(&bad)? });
    // Each commit is judged by one config, the user's own.
    args.flags.config_change.get_or_insert(true);
    let mut runs = Runs { args, folders: Scratch::new_in(&std::env::temp_dir())? };

    let mut earliest = runs.gate(&bad).await?;
    ensure!(
        earliest.verdict == Verdict::Fail,
        "{bad:.7} is {} against {good:.7}, so there is no failure to search for: see --suite, --only and --class",
        earliest.verdict
    );
    // Only what is broken now matters, whatever else broke and was mended on the way.
    runs.args.what.only = failures(&earliest);
    let at_base = runs.gate(&good).await?.verdict;
    ensure!(
        at_base == Verdict::Pass,
        "{good:.7} is {at_base} against itself: name an earlier commit with --base"
    );

    while let Some(commit) = bisection.next()? {
        let (verdict, outcome) = match runs.gate(&commit).await {
            Ok(report) if report.verdict == Verdict::Incomplete => (report.verdict, "skipped, INCOMPLETE"),
            Ok(report) if report.verdict == Verdict::Pass => (report.verdict, "good"),
            Ok(report) => {
                earliest = report;
                (Verdict::Fail, "bad")
            }
            Err(error) if error.is::<BuildFailed>() => (Verdict::Incomplete, "skipped, does not build"),
            Err(error) => return Err(error),
        };
        println!("{outcome}: {}", describe(&repo.resolve(&commit)?.side()));
        bisection.mark(&commit, verdict)?;
    }

    let stored = runs.folder(&earliest.candidate.name);
    folder.import(&mut earliest, &stored)?;
    let path = folder.publish(&earliest)?;
    let suspects = bisection.suspects()?;
    let found = suspects.len() == 1;
    println!(
        "{}",
        if found { "The first bad commit:" } else { "With commits skipped, the first bad one is one of:" }
    );
    for suspect in &suspects {
        println!("  {}", describe(&repo.resolve(suspect)?.side()));
    }
    println!("It breaks {}: {}", plain(&failures(&earliest).join(", ")), plain(&path.display().to_string()));
    Ok(if found { Verdict::Pass } else { Verdict::Incomplete })
}
