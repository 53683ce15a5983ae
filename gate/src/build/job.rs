//! One build: its entry in the cache, its checkout, its command and its output.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use ground_gate_scenes::Build;

use super::batch::Batch;
use super::cache::{Cache, Claim, Manifest, Stamp};
use super::workspace::Workspace;
use super::{Repo, Source, batch, checkout, git, launchers, log, site, times};
use crate::process::{Group, Scratch};
use crate::secrets::Secrets;

const DEFAULT_TIMEOUT_S: u64 = 1800;
/// How long a log is read after its build has ended. A daemon may keep it open.
const LAST_WORDS: Duration = Duration::from_secs(2);
/// A disk with less than this free is named as the likely cause of a failure.
const FULL_DISK_BYTES: u64 = 1 << 20;

pub struct Job {
    repo: Repo,
    source: Source,
    recipe: Build,
}

/// It is deleted when this is dropped.
#[derive(Debug)]
pub struct Checkout {
    work: Workspace,
    _scratch: Scratch,
}

impl Checkout {
    pub fn path(&self) -> &Path {
        self.work.path()
    }

    /// Where the recipe's commands run.
    pub fn dir(&self, recipe: &Build) -> Result<PathBuf> {
        folder_in(self.path(), "dir", recipe.dir.as_deref())
    }
}

impl Job {
    pub fn new(repo: &Repo, source: &Source, recipe: &Build) -> Self {
        Self { repo: repo.clone(), source: source.clone(), recipe: recipe.clone() }
    }

    pub(super) fn last_stamp(&self) -> Result<Option<Stamp>> {
        let cache = Cache::locate()?;
        Ok(cache.claim(self.key(&cache)?)?.sound().and_then(|built| built.stamp))
    }

    /// The entry for this build, and whether `batch` can use it as it is. While another run serves what another batch
    /// built, this one gets an entry beside it.
    pub fn claim(&self, batch: &Batch) -> Result<(Claim, bool)> {
        let cache = Cache::locate()?;
        let (mut key, stamp) = (self.key(&cache)?, self.stamp(batch));
        loop {
            let claim = cache.claim(key)?;
            if claim.sound().is_some_and(|built| built.stamp == stamp) {
                return Ok((claim, true));
            }
            ensure!(stamp.is_none() || !batch.is_closed, Outdated);
            if !claim.is_served()? {
                return Ok((claim, false));
            }
            key = blake3::hash(key.as_bytes());
        }
    }

    fn stamp(&self, batch: &Batch) -> Option<Stamp> {
        self.recipe.command.as_ref().map(|_| batch.stamp.clone())
    }

    /// Covers all that the gate hands to a build. Tags and a shallow clone's cut change what git tells it.
    fn key(&self, cache: &Cache) -> Result<blake3::Hash> {
        let (git, Build { command, dir, output, env, .. }) = (&self.repo.git, &self.recipe);
        let history = (git.refs(&["refs/tags"])?, git.shallow());
        // These two make the path of the checkout.
        let places = [self.repo.root(), cache.dir()].map(Path::to_string_lossy);
        let inputs = (self.source.snapshot.content(), places, history, command, dir, output, env);
        Ok(blake3::hash(&serde_json::to_vec(&inputs)?))
    }

    /// The log is written to `log_to` too, as it grows.
    pub async fn make(self: &Arc<Self>, claim: &Arc<Claim>, batch: &Batch, log_to: &Path) -> Result<()> {
        self.step(claim, |_, claim| claim.clear()).await?;
        // With no command nothing sees the path, so the build need not wait for another.
        let dir = match self.recipe.command {
            Some(_) => claim.workspace(self.repo.root()),
            None => claim.dir.join("work"),
        };
        let work = Workspace::take(&dir).await.with_context(|| format!("cannot make {}", dir.display()));
        let work = Arc::new(work?);
        let steps = async {
            // A step outlives a run that is given up, and keeps the workspace until it ends.
            let held = work.clone();
            self.step(claim, move |job, _| job.check_out(held.path())).await?;
            self.run_command(&work, &claim.log(), Some(log_to)).await?;
            let (held, stamp) = (work.clone(), self.stamp(batch));
            self.step(claim, move |job, claim| job.keep_output(held.path(), claim, stamp)).await
        };
        // Asked before the checkout goes and frees its space. A build on a full disk cannot even log why it failed.
        let outcome = steps.await.map_err(|error| match rustix::fs::statvfs(&claim.dir) {
            Ok(disk) if disk.f_bavail.saturating_mul(disk.f_frsize) < FULL_DISK_BYTES => error.context(format!(
                "the disk that holds {} is full (run `ground-gate cache prune --all`, or set GROUND_GATE_CACHE)",
                claim.dir.display()
            )),
            _ => error,
        });
        tokio::task::spawn_blocking(|| drop(work)).await?;
        outcome
    }

    pub async fn in_place(self: Arc<Self>, log: &Path) -> Result<Checkout> {
        let cache = Cache::locate()?;
        std::fs::create_dir_all(cache.dir())?;
        let scratch = Scratch::new_in(&cache.dir().canonicalize()?)?;
        let checkout =
            Checkout { work: Workspace::take(&scratch.path().join("work")).await?, _scratch: scratch };
        let job = self.clone();
        let checkout = blocking(move || job.check_out(checkout.path()).map(|()| checkout)).await?;
        File::create(log)?;
        self.run_command(&checkout.work, log, None).await.map(|()| checkout)
    }

    /// Runs `work` off the async runtime.
    async fn step<T: Send + 'static>(
        self: &Arc<Self>,
        claim: &Arc<Claim>,
        work: impl FnOnce(&Self, &Claim) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (job, claim) = (self.clone(), claim.clone());
        blocking(move || work(&job, &claim)).await
    }

    fn check_out(&self, dir: &Path) -> Result<()> {
        checkout::check_out(&self.source.snapshot, dir)?;
        self.recipe.command.as_ref().map_or(Ok(()), |_| times::fix(dir))
    }

    async fn run_command(&self, work: &Workspace, kept: &Path, shown: Option<&Path>) -> Result<()> {
        let mut log = File::options().append(true).open(kept)?;
        let Some(script) = &self.recipe.command else {
            return Ok(writeln!(log, "There is no build command: the files are taken as they are.")?);
        };
        let secrets = Secrets::find(&self.recipe.env, &self.repo.ignored_files());
        let (mut log, closed) = log::pipe_to(
            [Ok(log)].into_iter().chain(shown.map(File::create)).collect::<Result<_, _>>()?,
            secrets,
        )?;
        writeln!(log, "$ {script}")?;
        let dir = folder_in(work.path(), "dir", self.recipe.dir.as_deref())?;
        launchers::make_executable(&dir)?;
        let mut command = git::isolated("/bin/sh");
        command.arg("-c").arg(script).env("PWD", &dir).current_dir(dir).stdout(log.try_clone()?).stderr(log);
        command.env("GROUND_GATE_REPO", self.repo.root()).envs(&self.recipe.env);

        let seconds = self.recipe.timeout_s.unwrap_or(DEFAULT_TIMEOUT_S);
        let mut group = Group::spawn(command.into(), None).context("cannot start the build command")?;
        work.hold_for(group.child.id().expect("a child that was not awaited has an id"))?;
        let ended = tokio::time::timeout(Duration::from_secs(seconds), group.child.wait()).await;
        drop(group);
        let _ = tokio::time::timeout(LAST_WORDS, closed).await;
        let problem = match ended {
            Ok(Ok(status)) if status.success() => return Ok(()),
            Ok(status) => format!("the build command failed with {}", status?),
            Err(_) => {
                format!("the build command took more than {seconds} s (`timeout_s` in [build] allows more)")
            }
        };
        Err(anyhow!("{problem}. From its log:{}", log::excerpt(kept)?))
    }

    fn keep_output(&self, checkout: &Path, claim: &Claim, stamp: Option<Stamp>) -> Result<()> {
        let output = folder_in(checkout, "output", self.recipe.output.as_deref())?;
        site::copy(&output, &claim.site(), checkout).context("cannot copy the site to the cache")?;
        let name = self.recipe.output.as_deref().unwrap_or(".");
        let checksum =
            site::checksum(&claim.site()).with_context(|| format!("the output {name:?} is not a site"))?;
        claim.finish(&Manifest { source: self.source.side(), checksum, stamp })
    }
}

/// The folder of the checkout that `key` of `[build]` names.
fn folder_in(checkout: &Path, key: &str, name: Option<&str>) -> Result<PathBuf> {
    let name = name.unwrap_or(".");
    let folder = checkout.join(name).canonicalize().ok().filter(|folder| folder.is_dir()).with_context(|| {
        format!(
            "there is no folder {name:?}: `{key}` in [build] counts from the repository's root, files that git \
             ignores are left out, and [build.base] can name another for the base"
        )
    })?;
    ensure!(
        folder.starts_with(checkout),
        "`{key}` in [build] must stay inside the repository, and {name:?} leaves it"
    );
    Ok(folder)
}

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}

/// A closed batch lacks a build. The run needs a new one.
#[derive(Debug, thiserror::Error)]
#[error("a cached build has gone: run the gate again")]
pub struct Outdated;

impl Batch {
    /// The batch in which `source` was last built, if that was today, for the same `sides`, in the same surroundings.
    pub fn resume(repo: &Repo, (source, recipe): (&Source, &Build), sides: &str) -> Result<Option<Self>> {
        let Some(last) = Job::new(repo, source, recipe).last_stamp()? else { return Ok(None) };
        let is_current = batch::stamp(last.salt.clone(), Some(repo), sides)? == last;
        Ok(is_current.then_some(Self { stamp: last, is_closed: true }))
    }
}
