//! Turns a commit or the working tree into a folder of files, outside the user's repository.

mod batch;
mod bisection;
mod cache;
mod checkout;
mod code;
mod content;
mod git;
mod job;
mod launchers;
mod listing;
mod log;
mod merging;
mod message;
mod overlay;
mod repo;
mod site;
mod snapshot;
mod squash;
mod times;
mod trailers;
mod workspace;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
pub use batch::Batch;
pub use bisection::Bisection;
pub use cache::{Cache, Summary};
pub use content::Content;
use ground_gate_reports::Side;
use ground_gate_scenes::Build;
pub use job::Outdated;
use job::{Job, blocking};
pub use listing::{Listing, changed_lines};
pub use repo::{Repo, Source, WORKTREE};
pub use site::{checksum, copy, save, walk};
pub use trailers::{Key, Trailer, Trailers, perceptual_limit};

/// A site to serve. The cache keeps it for as long as this lives.
#[derive(Debug)]
pub struct Built {
    pub site: PathBuf,
    /// Whether it was built earlier.
    pub cached: bool,
    _lease: Option<[File; 2]>,
}

/// The context of every error in checking out or building one source, as opposed to using the cache.
#[derive(Debug, thiserror::Error)]
#[error("cannot build {0}")]
pub struct BuildFailed(String);

/// Takes a folder that is already built.
pub fn ready(dir: &Path) -> Result<(Built, Side)> {
    let survey = || {
        let site = dir.canonicalize()?;
        ensure!(site.is_dir(), "it is not a folder");
        Ok((site::checksum(&site)?, site))
    };
    let (content, site) =
        survey().with_context(|| format!("cannot take {} as a built site", dir.display()))?;
    let side = Side { name: dir.display().to_string(), content, ..Side::default() };
    Ok((Built { site, cached: false, _lease: None }, side))
}

/// Builds `source`, or finds that `batch` has built it. The build's log is copied to `log_to`, on failure too.
pub async fn build(
    repo: &Repo,
    (source, recipe): (&Source, &Build),
    batch: &Batch,
    log_to: &Path,
) -> Result<Built> {
    let (job, own) = (Job::new(repo, source, recipe), batch.clone());
    let (job, claim, cached) = blocking(move || {
        let (claim, cached) = job.claim(&own)?;
        Ok((Arc::new(job), Arc::new(claim), cached))
    })
    .await?;

    let outcome = if cached { Ok(()) } else { job.make(&claim, batch, log_to).await };
    let copied = fs::copy(claim.log(), log_to);
    outcome.context(BuildFailed(source.side().name))?;
    copied.with_context(|| format!("cannot write the build's log to {}", log_to.display()))?;
    let (site, claim) = (claim.site(), Arc::into_inner(claim).expect("every step has ended"));
    Ok(Built { site, cached, _lease: Some(claim.into_lease()?) })
}
