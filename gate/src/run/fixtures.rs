//! The files that a config names, as its own commit has them: mounts, routes' bodies, HAR files and oracles.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use ground_gate_scenes::Config;

use crate::build::{Listing, Repo, Source};
use crate::process::Scratch;

/// Those that the candidate has changed. The rest are taken from the working tree, which has the ignored ones too.
pub(super) struct Fixtures {
    /// As the config writes them.
    pub changed: BTreeSet<String>,
    copies: Option<Scratch>,
}

fn paths_in(config: &mut Config) -> impl Iterator<Item = &mut String> {
    let routes = config.serve.routes.iter_mut().filter_map(|route| route.file.as_mut());
    let oracles = config.checks.iter_mut().filter_map(|check| Some(&mut check.oracle.as_mut()?.reference));
    config.serve.mounts.values_mut().chain(&mut config.serve.har).chain(routes).chain(oracles)
}

/// The files and folders that a fixture is made of.
fn parts_of(written: &str, listing: &Listing) -> Result<Vec<PathBuf>> {
    let path = PathBuf::from_iter(Path::new(written).components().filter(|part| *part != Component::CurDir));
    let folder = path.parent().unwrap_or(&path).to_owned();
    // An oracle has a file for each value of a matrix.
    if let Some((start, _)) = path.to_string_lossy().split_once('{') {
        return Ok(listing.paths().filter(|own| own.starts_with(start)).map(PathBuf::from).collect());
    }
    let har = listing.read(&path.to_string_lossy())?.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let entries: serde_json::Value = har.unwrap_or_default();
    let bodies = entries["log"]["entries"].as_array().into_iter().flatten().flat_map(|entry| {
        [&entry["response"]["content"]["_file"], &entry["request"]["postData"]["_file"]].map(|it| it.as_str())
    });
    Ok(bodies.flatten().map(|name| folder.join(name)).chain([path]).collect())
}

impl Fixtures {
    /// `config` is that of the first commit.
    pub fn of(repo: &Repo, config: &Config, [own, cand]: [&Source; 2]) -> Result<Self> {
        let written = BTreeSet::from_iter(paths_in(&mut config.clone()).map(|path| path.clone()));
        let mut fixtures = Self { changed: BTreeSet::new(), copies: None };
        if written.is_empty() {
            return Ok(fixtures);
        }
        let (old, new) = (repo.list(own)?, repo.list(cand)?);
        let (differing, copies) = (old.changed(&new), Scratch::new_in(&std::env::temp_dir())?);
        for written in written {
            let parts = parts_of(&written, &old)?;
            let is_part = |path: &&str| parts.iter().any(|part| Path::new(path).starts_with(part));
            let files = Vec::from_iter(old.paths().filter(is_part));
            if files.is_empty() || !differing.iter().any(is_part) {
                continue;
            }
            let mut outcome = Ok(());
            old.read_each(&files, |path, bytes| {
                let to = copies.path().join(path);
                let written =
                    fs::create_dir_all(to.parent().unwrap_or(&to)).and_then(|()| fs::write(&to, bytes));
                outcome = std::mem::replace(&mut outcome, Ok(())).and(written);
            })?;
            outcome?;
            fixtures.changed.insert(written);
        }
        Ok(Self { copies: Some(copies), ..fixtures })
    }

    /// `config`, with the paths of these leading to their copies.
    pub fn relocate(&self, mut config: Config) -> Config {
        for (path, copies) in
            paths_in(&mut config).filter(|it| self.changed.contains(*it)).zip(self.copies.iter().cycle())
        {
            *path = copies.path().join(&*path).to_string_lossy().into();
        }
        config
    }
}
