//! What earlier runs saw of each view: the requests of a load, what each was answered with, and what it drew.
//!
//! An entry is used only for a build that gives the same answers. A view's file has a checksum made with the view's key,
//! so one that is damaged, or was made for another view, gate, browser or machine, can only be a miss.

mod fonts;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use blake3::Hash;
use ground_gate_reports::{CheckRow, ViewRow};
use ground_gate_scenes::{PlannedCheck, Serve, View};
use ground_gate_server::Answers;
use serde::{Deserialize, Serialize};

use crate::build::Cache;
use crate::load::{LoadRecord, Side};

/// Enough for a base, a candidate, and those of two other branches.
const MOST_ENTRIES: usize = 6;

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

/// One load.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub answers: Answers,
    pub digest: [u8; 32],
    /// Two loads gave that digest.
    pub is_repeated: bool,
    pub passed: Option<Passed>,
}

/// What a report says of a view or a check that is the same in both builds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Passed {
    pub rows: Vec<ViewRow>,
    pub check: Option<CheckRow>,
    pub unfinished: bool,
    pub blocked: BTreeSet<String>,
}

impl Passed {
    /// With no rows yet.
    pub fn of<'a>(loads: impl IntoIterator<Item = &'a LoadRecord>) -> Self {
        let blocked =
            loads.into_iter().flat_map(|load| &load.blocked).filter_map(|url| url.split(['?', '#']).next());
        Self { blocked: blocked.map(String::from).collect(), ..Self::default() }
    }
}

/// What a view's entries are kept under.
pub fn of_view(View { case, path, viewport, backend, browser, .. }: &View) -> Hash {
    hashed(&(case, path, viewport, backend, browser))
}

pub fn of_check(PlannedCheck { check, view, other, .. }: &PlannedCheck) -> Hash {
    hashed(&(check, [view, other].map(|view| view.as_ref().map(of_view))))
}

impl Entry {
    pub fn digest(&self) -> Hash {
        self.digest.into()
    }
}

pub struct Memory<'a> {
    root: PathBuf,
    key: Hash,
    /// Whether a text has nothing that a report would hide. A cache may be uploaded too.
    is_public: &'a dyn Fn(&str) -> bool,
    pub has_same_builds: bool,
    /// The first that kept an entry from being written.
    pub error: RefCell<Option<anyhow::Error>>,
}

/// Beside the cache of builds.
pub fn folder() -> Result<PathBuf> {
    Ok(Cache::locate()?.dir().with_file_name("drawn-v1"))
}

impl<'a> Memory<'a> {
    pub fn new(root: PathBuf, serve: &Serve, setting: &Setting, is_public: &'a dyn Fn(&str) -> bool) -> Self {
        let Setting { gate, browser, machine } = setting;
        let key = hashed(&(serve, gate, browser, machine));
        Self { root, key, is_public, has_same_builds: false, error: RefCell::default() }
    }

    /// The file of a view or a check, and the key that its checksum is made with.
    fn file(&self, subject: Hash) -> (PathBuf, Hash) {
        let key = hashed(&(self.key, subject));
        (self.root.join(&key.to_hex()[..32]), key)
    }

    /// The latest first.
    fn entries(&self, subject: Hash) -> Option<Vec<Entry>> {
        let (file, key) = self.file(subject);
        let bytes = fs::read(file).ok()?;
        let (checksum, json) = bytes.split_first_chunk()?;
        (blake3::keyed_hash(key.as_bytes(), json) == *checksum).then(|| serde_json::from_slice(json).ok())?
    }

    /// A load whose every request each of `sides` answers as it was answered.
    pub fn recall(&self, subject: Hash, sides: &[&Side]) -> Option<Entry> {
        let holds = |entry: &Entry| sides.iter().all(|side| side.answers_as_in(&entry.answers));
        let entry = self.entries(subject)?.into_iter().find(holds)?;
        // Pruning goes by this.
        let _ = File::open(self.file(subject).0).and_then(|file| file.set_modified(SystemTime::now()));
        Some(entry)
    }

    pub fn note(&self, subject: Hash, mut entry: Entry) {
        let is_public = |it: &Passed| serde_json::to_string(it).is_ok_and(|text| (self.is_public)(&text));
        if entry.answers.is_empty() || !entry.answers.keys().all(|path| (self.is_public)(path)) {
            return;
        }
        let mut entries = self.entries(subject).unwrap_or_default();
        let earlier =
            entries.extract_if(.., |it| it.answers == entry.answers).find(|it| it.digest == entry.digest);
        entries.retain(|it| it.answers != entry.answers);
        entry.is_repeated |= earlier.as_ref().is_some_and(|it| it.is_repeated);
        entry.passed = entry.passed.filter(is_public).or(earlier.and_then(|it| it.passed));
        entries.insert(0, entry);
        entries.truncate(MOST_ENTRIES);

        let (file, key) = self.file(subject);
        let write = || {
            fs::create_dir_all(&self.root)?;
            // A cache inside a repository must not become part of its working tree.
            if !self.root.join(".gitignore").exists() {
                fs::write(self.root.join(".gitignore"), "*\n")?;
            }
            let (json, mut new) =
                (serde_json::to_vec(&entries)?, tempfile::NamedTempFile::new_in(&self.root)?);
            new.write_all(&[blake3::keyed_hash(key.as_bytes(), &json).as_bytes(), &json[..]].concat())?;
            anyhow::Ok(new.persist(file).map(drop)?)
        };
        if let Err(error) = write().with_context(|| format!("cannot write to {}", self.root.display())) {
            self.error.borrow_mut().get_or_insert(error);
        }
    }
}

/// Forgets the views that no run has used for `age`, and says how many.
pub fn prune(age: Duration) -> Result<usize> {
    let is_old = |entry: &fs::DirEntry| {
        let used = entry.metadata().and_then(|it| it.modified());
        entry.file_name().len() == 32 && used.is_ok_and(|used| used.elapsed().unwrap_or_default() >= age)
    };
    let old = Vec::from_iter(fs::read_dir(folder()?).into_iter().flatten().flatten().filter(is_old));
    for path in old.iter().map(fs::DirEntry::path) {
        let removed = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
        removed.with_context(|| format!("cannot remove {}", path.display()))?;
    }
    Ok(old.len())
}

#[cfg(test)]
mod tests;
