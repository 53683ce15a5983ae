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
mod live;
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
use ground_gate_scenes::{Build, Serve};
use ground_gate_server::Site;
pub use job::{Checkout, Outdated};
use job::{Job, blocking};
pub use listing::{Listing, changed_lines};
pub use live::{Asking, Live};
pub use repo::{Repo, Source, WORKTREE};
pub use site::{checksum, copy, save, walk};
pub use trailers::{Key, Trailer, Trailers, perceptual_limit};

use crate::load::hosted;
use crate::process::Scratch;

/// A site to serve. The cache keeps it for as long as this lives.
#[derive(Debug)]
pub struct Built {
    pub site: PathBuf,
    /// Whether it was built earlier.
    pub cached: bool,
    /// For a site that a server answers for. `site` then holds a copy of what was found there.
    pub live: Option<Live>,
    _lease: Option<[File; 2]>,
    _copy: Option<Scratch>,
}

impl Built {
    pub fn of_server(live: Live) -> Result<Self> {
        let copy = Scratch::new_in(&std::env::temp_dir())?;
        Ok(Self {
            site: copy.path().canonicalize()?,
            cached: false,
            live: Some(live),
            _lease: None,
            _copy: Some(copy),
        })
    }

    /// As the config serves it. `root` is where its mounts are taken from.
    pub fn hosted(&self, serve: &Serve, root: &Path) -> Site {
        Site {
            upstream: self.live.as_ref().map(|live| live.upstream.clone()),
            ..hosted(&self.site, serve, root)
        }
    }
}

/// The context of every error in checking out or building one source, as opposed to using the cache.
#[derive(Debug, thiserror::Error)]
#[error("cannot build {0}")]
pub struct BuildFailed(String);

/// Takes a folder that is already built. Its links may lead anywhere in `project`, a canonical folder.
pub fn ready(dir: &Path, project: &Path) -> Result<(Built, Side)> {
    let survey = || {
        let (mut site, mut copy) = (dir.canonicalize()?, None);
        ensure!(site.is_dir(), "it is not a folder");
        if walk(&site).flatten().any(|entry| entry.path_is_symlink()) {
            let to = copy.insert(Scratch::new_in(&std::env::temp_dir())?).path().canonicalize()?.join("site");
            site::copy(&site, &to, project)?;
            site = to;
        }
        Ok((site::checksum(&site)?, site, copy))
    };
    let (content, site, copy) =
        survey().with_context(|| format!("cannot take {} as a built site", dir.display()))?;
    let side = Side { name: dir.display().to_string(), content, ..Side::default() };
    Ok((Built { site, cached: false, live: None, _lease: None, _copy: copy }, side))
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
    Ok(Built { site, cached, live: None, _lease: Some(claim.into_lease()?), _copy: None })
}

/// Builds `source` in a checkout that stays, with all that the build left there. No cache has it.
pub async fn build_in_place(
    repo: &Repo,
    (source, recipe): (&Source, &Build),
    log: &Path,
) -> Result<Checkout> {
    Arc::new(Job::new(repo, source, recipe)).in_place(log).await.context(BuildFailed(source.side().name))
}
