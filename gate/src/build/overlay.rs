//! Makes the source that has the base's code and the candidate's content.
//!
//! It is a commit on top of the candidate's that puts the base's code back. Git then dates each post as it does for
//! the candidate, and a build that reads `HEAD` still gets the base's code.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::content::Content;
use super::git::{Git, TreeEntry};
use super::snapshot::{Filtered, Snapshot, Submodule};

/// A path that differs between two trees, as the second has it. A deleted one has a mode of zeros.
struct Change {
    entry: TreeEntry,
    /// The path, which need not be UTF-8.
    bytes: Vec<u8>,
}

/// `None` if the two have the same content, with the same dates. `prefix` is the path of their repository, if it is a submodule.
pub fn overlay(
    base: &Snapshot,
    cand: &Snapshot,
    content: &Content,
    prefix: &str,
) -> Result<Option<Snapshot>> {
    let git = &cand.git;
    let mut edited_submodules = base.edited_submodules.clone();
    // For each submodule of the candidate, whether it is taken whole.
    let mut whole = BTreeMap::new();
    let mut differs = false;
    let base_entries = git.entries(&base.tree)?;
    for entry in git.entries(&cand.tree)?.into_iter().filter(TreeEntry::is_submodule) {
        let path = format!("{prefix}{}", entry.path);
        let old = base_entries.iter().find(|old| old.is_submodule() && old.path == entry.path);
        let taken = match (old.map(|old| base.submodule(old)).transpose()?, cand.submodule(&entry)?) {
            (Some(Submodule::Here(old)), Submodule::Here(new))
                if old.git.common_dir == new.git.common_dir =>
            {
                let Some(inner) = overlay(&old, &new, content, &format!("{path}/"))? else {
                    whole.insert(entry.path, old.content() == new.content());
                    continue;
                };
                differs = true;
                let is_candidates = inner.content() == new.content();
                edited_submodules.insert(entry.path.clone(), inner);
                is_candidates
            }
            _ => content.has_all_of(&path),
        };
        if taken {
            edited_submodules.remove(&entry.path);
            edited_submodules.extend(cand.edited_submodules.get_key_value(&entry.path).map(owned));
        }
        whole.insert(entry.path, taken);
    }

    let takes = |change: &Change| {
        let path = &change.entry.path;
        let was_submodule = || base_entries.iter().any(|old| old.is_submodule() && old.path == *path);
        let full = format!("{prefix}{path}");
        whole
            .get(path)
            .copied()
            .unwrap_or_else(|| content.has(&full) || content.has_all_of(&full) && was_submodule())
    };
    let changed = changes(git, &base.tree, &cand.tree)?;
    let tree = apply(git, &base.tree, changed.iter().filter(|change| takes(change)))?;
    if tree == base.tree
        && !differs
        && !is_redated(base, cand, |path| content.has(&format!("{prefix}{path}")))?
    {
        return Ok(None);
    }
    let contents = |all: &BTreeMap<String, Snapshot>| {
        Vec::from_iter(all.iter().map(|(path, it)| (path.clone(), it.content())))
    };
    if tree == cand.tree && contents(&edited_submodules) == contents(&cand.edited_submodules) {
        return Ok(Some(cand.clone()));
    }

    // What the candidate has not committed stays uncommitted.
    let (mut commit, mut edited) = (None, true);
    if let Some(parent) = &cand.commit {
        let committed = changes(git, &base.tree, parent)?;
        let committed = apply(git, &base.tree, committed.iter().filter(|change| takes(change)))?;
        edited = committed != tree || !edited_submodules.is_empty();
        commit = Some(commit_on(git, parent, &committed)?);
    }
    let attributes_differ = changed.iter().any(|change| change.entry.path.ends_with(".gitattributes"));
    let filtered = attributes_differ.then(|| filtered(cand, content, prefix)).transpose()?;
    Ok(Some(Snapshot { git: git.clone(), commit, tree, edited, edited_submodules, filtered }))
}

/// Whether a commit that only one of the two has touches a path that `is_content`, as after a revert or a rebase.
fn is_redated(base: &Snapshot, cand: &Snapshot, is_content: impl Fn(&str) -> bool) -> Result<bool> {
    let (Some(old), Some(new)) = (&base.commit, &cand.commit) else { return Ok(false) };
    let plainly = ["-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", "--root"];
    let touched =
        cand.git.call(&[&["log"], &plainly[..], &[&format!("{old}...{new}"), "--"]].concat()).text()?;
    Ok(touched.split('\0').any(|path| !path.is_empty() && is_content(path)))
}

fn owned((path, snapshot): (&String, &Snapshot)) -> (String, Snapshot) {
    (path.clone(), snapshot.clone())
}

fn changes(git: &Git, from: &str, to: &str) -> Result<Vec<Change>> {
    let args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to];
    let listing = git.call(&args).bytes()?;
    let fields: Vec<_> = listing.split(|&byte| byte == 0).collect();
    let parse = |pair: &[&[u8]]| {
        let facts: Vec<_> = str::from_utf8(pair[0]).ok()?.split(' ').collect();
        let [_, mode, _, id, _] = facts[..] else { return None };
        let path = String::from_utf8_lossy(pair[1]).into();
        Some(Change { entry: TreeEntry { path, mode: mode.into(), id: id.into() }, bytes: pair[1].into() })
    };
    fields.chunks_exact(2).map(parse).collect::<Option<_>>().context("git did not list the changed files")
}

/// The tree that `changes` make of `tree`.
fn apply<'a>(git: &Git, tree: &str, changes: impl Iterator<Item = &'a Change>) -> Result<String> {
    let line = |Change { entry, bytes }: &Change| {
        [format!("{} {}\t", entry.mode, entry.id).as_bytes(), bytes, b"\0"].concat()
    };
    let lines: Vec<u8> = changes.flat_map(line).collect();
    if lines.is_empty() {
        return Ok(tree.into());
    }
    let folder = tempfile::tempdir_in(git.store.path())?;
    let settings = ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"];
    let call = |args: &[&str]| {
        git.call(&[&settings, args].concat()).env("GIT_INDEX_FILE", folder.path().join("index"))
    };
    call(&["read-tree", "--no-recurse-submodules", tree]).bytes()?;
    call(&["update-index", "-z", "--index-info"]).input(&lines)?.bytes()?;
    call(&["write-tree", "--missing-ok"]).text()
}

/// A commit of `tree` with the dates of its parent, so that every run makes the same one.
fn commit_on(git: &Git, parent: &str, tree: &str) -> Result<String> {
    if changes(git, parent, tree)?.is_empty() {
        return Ok(parent.into());
    }
    let own = git.call(&["cat-file", "commit", parent]).text()?;
    let header = own.lines().take_while(|line| !line.is_empty());
    let people = header.filter(|line| line.starts_with("author ") || line.starts_with("committer "));
    let people = people.collect::<Vec<_>>().join("\n");
    let commit = format!("tree {tree}\nparent {parent}\n{people}\n\nPut the base's code back\n");
    git.call(&["hash-object", "-t", "commit", "-w", "--literally", "--stdin"])
        .input(commit.as_bytes())?
        .text()
}

fn filtered(cand: &Snapshot, content: &Content, prefix: &str) -> Result<Filtered> {
    let files = cand.git.entries(&cand.tree)?.into_iter().filter(|entry| !entry.is_submodule());
    let paths = files.map(|entry| entry.path).filter(|path| content.has(&format!("{prefix}{path}")));
    Ok(Filtered { tree: cand.tree.clone(), paths: paths.collect() })
}
