//! Which builds may be compared with each other.
//!
//! No key can cover all that a build command reads: a tool in a home folder, a registry, a CMS. So builds are only
//! compared if one run made them all, and are only reused together, by a run of the same two sides.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;

use super::cache::Stamp;
use super::{Repo, times};

/// Variables that differ from one command to the next, and say nothing of a site.
const PASSING: [&str; 7] =
    ["_", "OLDPWD", "PWD", "SHLVL", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "MAKEFLAGS"];

#[derive(Debug, Clone)]
pub struct Batch {
    pub(super) stamp: Stamp,
    /// An earlier run made it, so no build can be added.
    pub(super) is_closed: bool,
}

impl Batch {
    /// `sides` is whatever identifies all that the run compares.
    pub fn new(repo: Option<&Repo>, sides: &str) -> Result<Self> {
        let salt = format!("{:?} {}", SystemTime::now(), std::process::id());
        Ok(Self { stamp: stamp(salt, repo, sides)?, is_closed: false })
    }
}

pub(super) fn stamp(salt: String, repo: Option<&Repo>, sides: &str) -> Result<Stamp> {
    let variables = std::env::vars_os().filter(|(name, _)| PASSING.iter().all(|passing| name != passing));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let tools =
        std::env::split_paths(&path).filter(|folder| folder.is_absolute()).flat_map(std::fs::read_dir);
    let tools = tools.flatten().flatten().map(|entry| entry.path());
    let state = |file: PathBuf| {
        let state = file.metadata().ok().map(|it| (it.len(), it.mtime(), it.mtime_nsec(), it.ino()));
        (file, state)
    };
    let files =
        BTreeMap::from_iter(tools.chain(repo.map(Repo::ignored_files).unwrap_or_default()).map(state));
    let all = format!("{:?}", (&salt, sides, times::today(), BTreeMap::from_iter(variables), files));
    Ok(Stamp { checksum: blake3::hash(all.as_bytes()).to_string(), salt })
}
