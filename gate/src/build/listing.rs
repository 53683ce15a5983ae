//! Lists, reads and compares the files of a source without checking it out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::git::{Call, Git, TreeEntry};
use super::snapshot::{Snapshot, Submodule};
use crate::process::Scratch;

/// How a Git LFS pointer starts. The SHA-256 of the real file follows.
pub const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:";
const MOST_LINKS_IN_A_ROW: usize = 8;
const FILES_PER_CALL: usize = 256;

/// The files of a source by their path from its root, with those of its submodules.
#[derive(Debug, Default)]
pub struct Listing(BTreeMap<String, Blob>);

#[derive(Debug)]
struct Blob {
    git: Arc<Git>,
    entry: TreeEntry,
}

impl Listing {
    pub(super) fn of(snapshot: &Snapshot) -> Result<Self> {
        let mut listing = Self::default();
        listing.add(snapshot, "")?;
        Ok(listing)
    }

    fn add(&mut self, snapshot: &Snapshot, prefix: &str) -> Result<()> {
        for entry in snapshot.git.entries(&snapshot.tree)? {
            let path = format!("{prefix}{}", entry.path);
            match entry.is_submodule().then(|| snapshot.submodule(&entry)).transpose()? {
                Some(Submodule::Here(inner)) => self.add(&inner, &format!("{path}/"))?,
                Some(Submodule::Unlisted) => {}
                Some(Submodule::Remote) | None => {
                    drop(self.0.insert(path, Blob { git: snapshot.git.clone(), entry }))
                }
            }
        }
        Ok(())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, blob)| !blob.entry.is_submodule()).map(|(path, _)| path.as_str())
    }

    /// Submodules whose commit the user's checkout lacks, so that their files are not listed.
    pub fn unseen(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, blob)| blob.entry.is_submodule()).map(|(path, _)| path.as_str())
    }

    /// Paths that only one of the two has, or has with other contents or another mode.
    pub fn changed<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let entry =
            |listing: &'a Self, path: &str| listing.0.get(path).map(|it| (&it.entry.mode, &it.entry.id));
        let paths = self.0.keys().chain(other.0.keys()).map(String::as_str);
        paths.filter(|path| entry(self, path) != entry(other, path)).collect()
    }

    /// Each symbolic link that stays in the source, with the path that it leads to.
    pub(super) fn links(&self) -> Result<BTreeMap<String, String>> {
        let mut links = BTreeMap::new();
        for (path, Blob { git, entry }) in self.0.iter().filter(|(_, blob)| blob.entry.is_link()) {
            let target = git.call(&["cat-file", "blob", &entry.id]).text()?;
            let inside = normalise(&format!("{path}/../{target}")).filter(|_| !target.starts_with('/'));
            links.extend(inside.map(|target| (path.clone(), target)));
        }
        Ok(links)
    }

    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let mut found = None;
        self.read_each(&[path], |_, bytes| found = Some(bytes.to_vec()))?;
        Ok(found)
    }

    /// Visits those of `paths` that are files, or links to files of this source.
    pub fn read_each(&self, paths: &[&str], mut visit: impl FnMut(&str, &[u8])) -> Result<()> {
        let mut blobs = Vec::new();
        for &path in paths {
            blobs.extend(self.follow(path)?.map(|blob| (path, blob)));
        }
        let by_repository = blobs.chunk_by(|a, b| Arc::ptr_eq(&a.1.git, &b.1.git));
        for batch in by_repository.flat_map(|run| run.chunks(FILES_PER_CALL)) {
            let git = &batch[0].1.git;
            let ids: String = batch.iter().flat_map(|(_, blob)| [&blob.entry.id, "\n"]).collect();
            let output = git.call(&["cat-file", "--batch=%(objectsize)"]).input(ids.as_bytes())?.bytes()?;
            let mut rest = output.as_slice();
            for (path, _) in batch {
                let bytes = next_blob(&mut rest).with_context(|| format!("git cannot read {path:?}"))?;
                match bytes.strip_prefix(LFS_POINTER) {
                    Some(_) => visit(path, &lfs_object(git, bytes, path)?),
                    None => visit(path, bytes),
                }
            }
        }
        Ok(())
    }

    fn follow(&self, path: &str) -> Result<Option<&Blob>> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS_IN_A_ROW {
            let Some(blob) = normalise(&path).and_then(|path| self.0.get(&path)) else { break };
            if !blob.entry.is_link() {
                return Ok((!blob.entry.is_submodule()).then_some(blob));
            }
            path = format!("{path}/../{}", blob.git.call(&["cat-file", "blob", &blob.entry.id]).text()?);
        }
        Ok(None)
    }
}

/// `path` without `.` and `..`, unless it leaves the root.
fn normalise(path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// Takes a size, a line break, that many bytes and another line break.
fn next_blob<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let end = rest.iter().position(|&byte| byte == b'\n')?;
    let size: usize = str::from_utf8(&rest[..end]).ok()?.parse().ok()?;
    rest.split_off(..end + size + 2).map(|taken| &taken[end + 1..][..size])
}

/// From the user's store, else from the server: a clone has only the files of the commits that it checked out.
fn lfs_object(git: &Git, pointer: &[u8], path: &str) -> Result<Vec<u8>> {
    let digits = pointer[LFS_POINTER.len()..].iter().take_while(|byte| byte.is_ascii_hexdigit());
    let id: String = digits.map(|&it| char::from(it)).collect();
    let read = |dir: &std::path::Path| {
        std::fs::read(dir.join("lfs/objects").join(id.get(..2)?).join(id.get(2..4)?).join(&id)).ok()
    };
    read(&git.common_dir)
        .or_else(|| read(git.store.path()))
        .or_else(|| {
            // In a repository of its own, since git-lfs writes hooks and settings.
            let scratch = Scratch::new_in(git.store.path()).ok()?;
            super::checkout::borrow(git, scratch.path()).ok()?;
            Call::new(scratch.path(), &["lfs", "smudge"]).input(pointer).ok()?.run_long().ok()?;
            read(&scratch.path().join(".git"))
        })
        .with_context(|| format!("{path:?} is in Git LFS, and neither on this machine nor to be had from the server: run `git lfs fetch --all`"))
}

/// A line that was added or removed.
#[derive(Debug, PartialEq)]
pub struct ChangedLine {
    pub added: bool,
    /// From 1, in the version that has it.
    pub number: usize,
    pub text: String,
}

/// The lines that differ between two versions of a file. A binary file has none.
pub fn changed_lines(old: &[u8], new: &[u8], scratch: &Scratch) -> Result<Vec<ChangedLine>> {
    std::fs::write(scratch.path().join("old"), old)?;
    std::fs::write(scratch.path().join("new"), new)?;
    let plain = ["--no-color", "--no-ext-diff", "--no-textconv", "--unified=0", "--inter-hunk-context=0"];
    let diff = Call::new(scratch.path(), &[&["diff", "--no-index"], &plain[..], &["old", "new"]].concat())
        .output()?;
    if !matches!(diff.status.code(), Some(0 | 1)) {
        bail!("git cannot compare two versions of a file{}", super::log::quote(&diff.stderr));
    }
    let mut lines = Vec::new();
    // The next line's number in the old version and in the new.
    let mut numbers = [0, 0];
    for line in String::from_utf8_lossy(&diff.stdout).lines().skip_while(|line| !line.starts_with("@@ ")) {
        if let Some(ranges) = line.strip_prefix("@@ ") {
            for (number, range) in numbers.iter_mut().zip(ranges.split(' ')) {
                *number = range[1..].split(',').next().unwrap_or_default().parse()?;
            }
        } else if let Some(text) = line.strip_prefix(['-', '+']) {
            let added = line.starts_with('+');
            let number = &mut numbers[usize::from(added)];
            lines.push(ChangedLine { added, number: *number, text: text.to_owned() });
            *number += 1;
        }
    }
    Ok(lines)
}
