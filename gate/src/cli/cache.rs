//! `ground-gate cache`: shows the cached builds, and prunes them.

use std::time::Duration;

use anstream::println;
use ground_gate_reports::Verdict;
use indicatif::{HumanBytes, HumanDuration};

use crate::build::{Cache, Summary};
use crate::suites::memory;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, Clone, clap::Subcommand)]
enum Action {
    /// Remove builds that failed or have not been used lately. One that a run is using stays
    Prune {
        /// Remove builds last used at least this many days ago
        #[arg(long, value_name = "DAYS", default_value_t = 14)]
        older_than: u32,
        /// Remove every build
        #[arg(long, conflicts_with = "older_than")]
        all: bool,
    },
}

pub async fn run(args: Args) -> anyhow::Result<Verdict> {
    let cache = Cache::locate()?;
    if let Some(Action::Prune { older_than, all }) = args.action {
        let age = if all { Duration::ZERO } else { DAY * older_than };
        let pruned = cache.prune(age)?;
        println!("Removed {}", total(&pruned.removed));
        match memory::prune(age)? {
            0 => {}
            views => println!("Forgot what was drawn in views: {views}"),
        }
        if pruned.in_use > 0 {
            println!("Kept {} in use by a run", pruned.in_use);
        }
    }
    let entries = cache.entries()?;
    for entry in &entries {
        let (size, age) = (HumanBytes(entry.bytes).to_string(), HumanDuration(entry.unused_for).to_string());
        println!("{size:>11}  used {age:>10} ago  {}", describe(entry));
    }
    println!("{} in {}", total(&entries), cache.dir().display());
    Ok(Verdict::Pass)
}

fn describe(entry: &Summary) -> String {
    let Some(source) = &entry.source else { return "unfinished".to_owned() };
    let commit = source.commit.as_deref().unwrap_or_default();
    let edits = if source.content == commit { "" } else { " with edits" };
    format!("{commit:.7}{edits} {:?}", source.subject.as_deref().unwrap_or_default())
}

fn total(entries: &[Summary]) -> String {
    let plural = if entries.len() == 1 { "" } else { "s" };
    format!("{} build{plural}, {}", entries.len(), HumanBytes(entries.iter().map(|entry| entry.bytes).sum()))
}
