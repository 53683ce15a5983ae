//! The cache of built sites: an entry for each source and recipe, checked before each use, shared between runs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use ground_gate_reports::Side;
use serde::{Deserialize, Serialize};

use super::site;

/// Locked, shared, by every run that uses the entry. Its time is that of the last use.
const IN_USE: &str = "in-use.lock";
/// Locked by the one run that is checking or building the entry.
const BUILDING: &str = "building.lock";
/// Locked, shared, by every run that serves the entry's site.
const SERVED: &str = "served.lock";
/// Written last: an entry without it is half-written.
const MANIFEST: &str = "entry.json";
const SET_ASIDE: &str = "set-aside";

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub source: Side,
    pub checksum: String,
    /// `None` if no command made it, so that it depends on nothing outside its key.
    pub(super) stamp: Option<Stamp>,
}

#[derive(Debug)]
pub struct Cache {
    dir: PathBuf,
}

/// What the cache holds of one build.
#[derive(Debug)]
pub struct Summary {
    dir: PathBuf,
    /// `None` if the build failed or was interrupted.
    pub source: Option<Side>,
    pub bytes: u64,
    pub unused_for: Duration,
}

#[derive(Debug, Default)]
pub struct Pruned {
    pub removed: Vec<Summary>,
    pub in_use: usize,
}

impl Cache {
    /// In `GROUND_GATE_CACHE`, else in the user's cache folder.
    pub fn locate() -> Result<Self> {
        let root = match std::env::var_os("GROUND_GATE_CACHE").filter(|root| !root.is_empty()) {
            Some(root) => std::path::absolute(root)?,
            None => etcetera::choose_base_strategy()
                .context("there is no home folder to keep builds in: set GROUND_GATE_CACHE")?
                .cache_dir()
                .join("ground-gate"),
        };
        Ok(Self { dir: root.join("builds-v1") })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Waits until no other run is building the entry for `key`.
    pub(super) fn claim(&self, key: blake3::Hash) -> Result<Claim> {
        let claim = || -> std::io::Result<Claim> {
            fs::create_dir_all(&self.dir)?;
            let not_pruning = self.pruning_lock()?;
            not_pruning.lock_shared()?;
            let dir = self.dir.canonicalize()?.join(&key.to_hex()[..32]);
            fs::create_dir_all(&dir)?;
            let in_use = File::create(dir.join(IN_USE))?;
            in_use.lock_shared()?;
            in_use.set_modified(SystemTime::now())?;
            drop(not_pruning);

            let building = File::create(dir.join(BUILDING))?;
            building.lock()?;
            Ok(Claim { dir, in_use, _building: building })
        };
        claim().with_context(|| {
            format!("cannot write to the cache at {} (GROUND_GATE_CACHE names another)", self.dir.display())
        })
    }

    fn pruning_lock(&self) -> std::io::Result<File> {
        // A cache inside a repository must not become part of its working tree.
        let ignore = self.dir.join(".gitignore");
        if !ignore.metadata().is_ok_and(|file| file.len() > 0) {
            fs::write(ignore, "*\n")?;
        }
        File::create(self.dir.join("pruning.lock"))
    }

    /// The entries, the last used first. Anything else in the folder is not the gate's, and is left out.
    pub fn entries(&self) -> Result<Vec<Summary>> {
        if !self.dir.exists() {
            return Ok(Vec::new());
        }
        let folder =
            fs::read_dir(&self.dir).with_context(|| format!("cannot read {}", self.dir.display()))?;
        let mut entries: Vec<_> = folder.flatten().filter_map(|entry| summarise(entry.path())).collect();
        entries.sort_by_key(|entry| entry.unused_for);
        Ok(entries)
    }

    /// Removes the entries that are unfinished or have been unused for `age`, unless a run holds them.
    pub fn prune(&self, age: Duration) -> Result<Pruned> {
        let mut pruned = Pruned::default();
        if !self.dir.exists() {
            return Ok(pruned);
        }
        let pruning = self.pruning_lock()?;
        pruning.lock()?;
        for entry in self.entries()?.into_iter().filter(|it| it.source.is_none() || it.unused_for >= age) {
            if File::create(entry.dir.join(IN_USE))?.try_lock().is_err() {
                pruned.in_use += 1;
                continue;
            }
            fs::remove_dir_all(&entry.dir)
                .with_context(|| format!("cannot remove {}", entry.dir.display()))?;
            pruned.removed.push(entry);
        }
        Ok(pruned)
    }
}

fn summarise(dir: PathBuf) -> Option<Summary> {
    let name = dir.file_name()?.to_str()?;
    if name.len() != 32 || !name.bytes().all(|byte| byte.is_ascii_hexdigit()) || dir.is_symlink() {
        return None;
    }
    let unused_for = dir.join(IN_USE).metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
    let files = walkdir::WalkDir::new(&dir).into_iter().flatten().filter(|it| it.file_type().is_file());
    let bytes = files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
    Some(Summary { source: read_manifest(&dir).map(|it| it.source), dir, bytes, unused_for })
}

fn read_manifest(dir: &Path) -> Option<Manifest> {
    serde_json::from_slice(&fs::read(dir.join(MANIFEST)).ok()?).ok()
}

/// The sole right to check and to write one entry.
#[derive(Debug)]
pub struct Claim {
    pub dir: PathBuf,
    in_use: File,
    _building: File,
}

impl Claim {
    pub fn site(&self) -> PathBuf {
        self.dir.join("site")
    }

    pub fn log(&self) -> PathBuf {
        self.dir.join("build.log")
    }

    /// Where `repo` is built. It is beside the entries, and the same for all of them.
    pub fn workspace(&self, repo: &Path) -> PathBuf {
        let id = blake3::hash(repo.as_os_str().as_encoded_bytes());
        self.dir.with_file_name(format!("work-{}", &id.to_hex()[..12]))
    }

    /// The entry's account of itself, if it is whole and its site is as it was built.
    pub fn sound(&self) -> Option<Manifest> {
        let built = read_manifest(&self.dir).filter(|_| self.log().is_file())?;
        site::checksum(&self.site()).is_ok_and(|now| now == built.checksum).then_some(built)
    }

    pub fn is_served(&self) -> Result<bool> {
        let lock = File::create(self.dir.join(SERVED))?;
        // Closing would not free it while a child is between its fork and its exec.
        Ok(lock.try_lock().map(|()| lock.unlock()).is_err())
    }

    /// Empties the entry and starts its log. A damaged site is kept for inspection.
    pub fn clear(&self) -> Result<()> {
        let aside = self.dir.join(SET_ASIDE);
        let mut note = String::new();
        if self.site().symlink_metadata().is_ok() && self.sound().is_none() {
            remove(&aside);
            fs::rename(self.site(), &aside)?;
            note = format!(
                "The cached build was damaged or unfinished, and is set aside in {}\n",
                aside.display()
            );
        }
        for entry in fs::read_dir(&self.dir)?.flatten() {
            if ![IN_USE, BUILDING, SERVED, SET_ASIDE].iter().any(|&kept| entry.file_name() == kept) {
                remove(&entry.path());
            }
        }
        Ok(fs::write(self.log(), note)?)
    }

    pub fn finish(&self, manifest: &Manifest) -> Result<()> {
        Ok(fs::write(self.dir.join(MANIFEST), serde_json::to_vec_pretty(manifest)?)?)
    }

    /// Lets other runs in. The locks that are left keep the entry from being pruned or built again.
    pub fn into_lease(self) -> Result<[File; 2]> {
        let served = File::create(self.dir.join(SERVED))?;
        served.lock_shared()?;
        Ok([self.in_use, served])
    }
}

/// What cannot be removed may be going anyway, by a killed run's watchdog. If it is in the way, the next step
/// says so.
fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// What the builds of one batch carry in the cache.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp {
    pub salt: String,
    pub checksum: String,
}
