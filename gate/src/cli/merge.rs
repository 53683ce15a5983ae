//! `merge`: joins the reports of a sharded run into one.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ground_gate_reports::{Folder, Report, Verdict, folder_of, load, merge};

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The report folder of each shard
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the joined report
    #[arg(long, value_name = "DIR", default_value = ".ground-gate/merged")]
    out: PathBuf,
}

pub async fn run(args: Args) -> Result<Verdict> {
    ensure!(
        !args.shards.iter().any(|shard| shard.exists() && Folder::same(folder_of(shard), &args.out)),
        "--out {} is one of the shards: give the joined report a folder of its own",
        args.out.display()
    );
    let folder = Folder::claim(&args.out)?;
    let published = join(&args.shards, &folder).and_then(|report| Ok((folder.publish(&report)?, report)));
    let (path, report) = super::ending::Unfinished::new(&folder).end(published)?;
    super::ending::tell(&report, &path)?;
    Ok(report.verdict)
}

/// A shard that could not run has no report. That is a gap, and the others are still worth reading.
fn join(paths: &[PathBuf], folder: &Folder) -> Result<Report> {
    let (mut shards, mut gaps) = (Vec::new(), Vec::new());
    for path in paths {
        match load(path) {
            Ok(mut shard) => {
                // Every shard built the same two commits, so one pair of logs will do.
                if !shards.is_empty() {
                    (shard.base.log, shard.candidate.log) = (None, None);
                }
                folder.import(&mut shard, folder_of(path))?;
                shards.push(shard);
            }
            Err(error) => gaps.push(error.to_string()),
        }
    }
    if shards.is_empty() {
        bail!("no shard has a report: {}", gaps.join("; "));
    }
    Ok(merge(shards, gaps))
}
