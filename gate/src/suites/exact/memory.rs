//! What earlier runs saw each build draw, so that a base need not be loaded again.
//!
//! An entry is only a checksum of a load, made with the entry's own key. The candidate is always loaded, and either
//! gives the same checksum or is compared with fresh loads. So an entry that is damaged, or was made for another build,
//! view, gate, browser or machine, can only be a miss.

mod fonts;

use std::cell::RefCell;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use blake3::Hash;
use ground_gate_scenes::View;
use ground_gate_server::Site;

use crate::build::{self, Cache};

/// What a picture depends on, beyond its build and its view.
#[derive(Debug, Clone)]
pub struct Setting {
    gate: Hash,
    browser: String,
    machine: Hash,
}

impl Setting {
    pub fn here(browser: String) -> Result<Self> {
        let gate = blake3::Hasher::new().update_reader(File::open(std::env::current_exe()?)?)?.finalize();
        let processor = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model =
            processor.lines().find(|line| line.starts_with("model name") || line.starts_with("CPU part"));
        let machine = (std::env::consts::OS, std::env::consts::ARCH, model, fonts::installed());
        Ok(Self { gate, browser, machine: hashed(&machine) })
    }
}

fn hashed(parts: &impl std::fmt::Debug) -> Hash {
    blake3::hash(format!("{parts:?}").as_bytes())
}

/// The entries of one build.
pub struct Memory {
    root: PathBuf,
    site: Site,
    setting: Setting,
    key: Hash,
    unsaved: RefCell<Vec<(PathBuf, Hash)>>,
}

fn key_of(Site { root, base_path, spa, headers, mounts }: &Site, setting: &Setting) -> Result<Hash> {
    let mounts =
        mounts.iter().map(|(url, folder)| Ok((url, build::checksum(folder)?))).collect::<Result<Vec<_>>>()?;
    let Setting { gate, browser, machine } = setting;
    Ok(hashed(&(build::checksum(root)?, base_path, spa, headers, mounts, gate, browser, machine)))
}

/// Beside the cache of builds.
pub fn folder() -> Result<PathBuf> {
    Ok(Cache::locate()?.dir().with_file_name("drawn-v1"))
}

impl Memory {
    pub fn open(root: PathBuf, site: &Site, setting: &Setting) -> Result<Self> {
        let key = key_of(site, setting)?;
        Ok(Self { root, site: site.clone(), setting: setting.clone(), key, unsaved: RefCell::default() })
    }

    fn dir(&self) -> PathBuf {
        self.root.join(&self.key.to_hex()[..32])
    }

    /// The file of a view, and the key that its checksum is made with.
    fn entry(&self, View { case, path, viewport, backend, .. }: &View) -> (PathBuf, Hash) {
        let key = hashed(&(self.key, case, path, viewport, backend));
        (self.dir().join(&key.to_hex()[..32]), key)
    }

    pub fn has(&self, view: &View) -> bool {
        self.entry(view).0.is_file()
    }

    /// Whether this build was seen to give a load with this digest.
    pub fn recalls(&self, view: &View, digest: Hash) -> bool {
        let (file, key) = self.entry(view);
        fs::read(file)
            .is_ok_and(|kept| kept == blake3::keyed_hash(key.as_bytes(), digest.as_bytes()).as_bytes())
    }

    /// Call it only for a digest that two loads have given.
    pub fn note(&self, view: &View, digest: Hash) {
        let (file, key) = self.entry(view);
        self.unsaved.borrow_mut().push((file, blake3::keyed_hash(key.as_bytes(), digest.as_bytes())));
    }

    /// Writes what was noted, unless the build's files changed under the run.
    pub fn save(&self) -> Result<()> {
        if key_of(&self.site, &self.setting)? != self.key {
            return Ok(());
        }
        let write = || {
            fs::create_dir_all(self.dir())?;
            // A cache inside a repository must not become part of its working tree.
            fs::write(self.root.join(".gitignore"), "*\n")?;
            self.unsaved
                .take()
                .into_iter()
                .try_for_each(|(file, checksum)| fs::write(file, checksum.as_bytes()))?;
            File::open(self.dir())?.set_modified(SystemTime::now())
        };
        write().with_context(|| format!("cannot write to {}", self.root.display()))
    }
}

/// Forgets the builds that no run has used for `age`, and says how many.
pub fn prune(age: Duration) -> Result<usize> {
    let is_old = |entry: &fs::DirEntry| {
        let used = entry.metadata().ok().filter(|it| it.is_dir()).and_then(|it| it.modified().ok());
        entry.file_name().len() == 32 && used.is_some_and(|used| used.elapsed().unwrap_or_default() >= age)
    };
    let old = Vec::from_iter(fs::read_dir(folder()?).into_iter().flatten().flatten().filter(is_old));
    for dir in old.iter().map(fs::DirEntry::path) {
        fs::remove_dir_all(&dir).with_context(|| format!("cannot remove {}", dir.display()))?;
    }
    Ok(old.len())
}

#[cfg(test)]
mod tests;
