//! A folder of built files: its checksum, and its copy into the cache.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::listing::LFS_POINTER;

/// Everything under `root` but `.git`, in a fixed order. Links are not followed.
pub fn walk(root: &Path) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    let entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| entry.file_name() != ".git")
}

/// A checksum of every file's name and contents. A folder that cannot be a site is an error: one with no files,
/// or with a Git LFS pointer in place of one.
pub fn checksum(root: &Path) -> Result<String> {
    let mut all = blake3::Hasher::new();
    for entry in walk(root) {
        let entry = entry?;
        let name = entry.path().strip_prefix(root)?;
        let contents = match entry.file_type() {
            kind if kind.is_symlink() => {
                blake3::derive_key("link", fs::read_link(entry.path())?.as_os_str().as_bytes())
            }
            kind if kind.is_file() => {
                hash_file(entry.path()).with_context(|| format!("cannot use {name:?}"))?
            }
            _ => continue,
        };
        all.update(name.as_os_str().as_bytes()).update(&[0]).update(&contents);
    }
    ensure!(all.count() > 0, "it holds no files");
    Ok(all.finalize().to_string())
}

fn hash_file(path: &Path) -> Result<[u8; 32]> {
    let mut file = File::open(path)?;
    let mut start = Vec::new();
    file.by_ref().take(LFS_POINTER.len() as u64).read_to_end(&mut start)?;
    ensure!(
        start != LFS_POINTER,
        "it is a Git LFS pointer, not the file: track it in .gitattributes, and run `git lfs pull`"
    );
    Ok(blake3::Hasher::new().update(&start).update_reader(file)?.finalize().into())
}

/// Copies a site that has passed to a folder of the user's, which must be new or empty.
pub fn save(site: &Path, to: &Path) -> Result<()> {
    let _ = fs::remove_dir(to);
    let copied =
        fs::create_dir_all(to.parent().unwrap_or(to)).map_err(Into::into).and_then(|()| copy(site, to, site));
    copied.with_context(|| format!("cannot save the site to {}", to.display()))
}

/// Copies the canonical folder `from` to `to`. A deploy takes what a link leads to, and so does this, if that is within
/// `from` or `project`. Any other link is left out: it could put a file of this machine into a report.
pub fn copy(from: &Path, to: &Path, project: &Path) -> Result<()> {
    fs::create_dir(to)?;
    let is_own = |real: PathBuf| {
        let inner = real.strip_prefix(from).or(real.strip_prefix(project));
        inner.is_ok_and(|inner| inner.iter().all(|name| name != ".git"))
    };
    let is_taken = |entry: &DirEntry| {
        entry.file_name() != ".git"
            && (!entry.path_is_symlink() || entry.path().canonicalize().is_ok_and(is_own))
    };
    for entry in WalkDir::new(from).min_depth(1).follow_links(true).into_iter().filter_entry(is_taken) {
        let entry = match entry {
            // It leads nowhere, or round.
            Err(error) if error.path().is_none_or(Path::is_symlink) => continue,
            entry => entry?,
        };
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir(copy)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
