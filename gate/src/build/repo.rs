//! The user's repository, and the sources that names in it resolve to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use ground_gate_reports::Side;

use super::content::Content;
use super::git::Git;
use super::listing::Listing;
use super::overlay::overlay;
use super::snapshot::Snapshot;
use crate::process::Scratch;

/// The name of the working tree, wherever a ref can stand.
pub const WORKTREE: &str = "WORKTREE";

/// A repository that the gate reads and never changes.
#[derive(Debug, Clone)]
pub struct Repo {
    pub(super) git: Arc<Git>,
}

/// A commit, or the working tree as it stood when it was resolved.
#[derive(Debug, Clone)]
pub struct Source {
    name: String,
    subject: Option<String>,
    pub(super) snapshot: Snapshot,
}

impl Source {
    pub fn side(&self) -> Side {
        Side {
            name: self.name.clone(),
            commit: self.snapshot.commit.clone(),
            subject: self.subject.clone(),
            content: self.snapshot.content(),
            tree: Some(self.snapshot.tree.clone()),
            log: None,
        }
    }

    pub fn is_worktree(&self) -> bool {
        self.name == WORKTREE
    }

    pub fn has_files_of(&self, other: &Self) -> bool {
        let is_plain = |source: &Self| source.snapshot.edited_submodules.is_empty();
        self.snapshot.tree == other.snapshot.tree && is_plain(self) && is_plain(other)
    }

    pub(super) fn named(self, name: String) -> Self {
        Self { name, ..self }
    }
}

impl Repo {
    /// The repository that `dir` is in.
    pub fn open(dir: &Path) -> Result<Self> {
        let store = Scratch::new_in(&std::env::temp_dir()).context("cannot make a temporary folder")?;
        std::fs::create_dir(store.path().join("objects"))?;
        let git = Git::discover(dir, Arc::new(store)).with_context(|| {
            format!(
                "cannot open a git repository at {} (name one with --repo, or give --base-dist and --cand-dist)",
                dir.display()
            )
        })?;
        Ok(Self { git: Arc::new(git) })
    }

    pub fn root(&self) -> &Path {
        &self.git.work_tree
    }

    /// `name` is anything that git takes for a commit, or [`WORKTREE`].
    pub fn resolve(&self, name: &str) -> Result<Source> {
        let snapshot = if name == WORKTREE {
            Snapshot::of_working_tree(self.git.clone())?
        } else {
            Snapshot::of_commit(self.git.clone(), self.git.commit(name).ok_or_else(|| self.unknown(name))?)?
        };
        let subject = snapshot.commit.as_deref().map(|commit| self.log(&["-1", "--format=%s", commit]));
        Ok(Source { name: name.to_owned(), subject: subject.transpose()?, snapshot })
    }

    /// `base` with the content that `cand` has, or `None` if it has that already.
    pub fn with_content(&self, base: &Source, cand: &Source, content: &Content) -> Result<Option<Source>> {
        let overlaid = overlay(&base.snapshot, &cand.snapshot, content, "")
            .context("cannot put the candidate's content into the base")?;
        let name = format!("{} with the content of {}", base.name, cand.name);
        Ok(overlaid.map(|snapshot| Source { name, subject: base.subject.clone(), snapshot }))
    }

    /// The file at `path`, from the root, as `source` has it.
    pub fn read(&self, source: &Source, path: &str) -> Result<Option<Vec<u8>>> {
        self.list(source)?.read(path)
    }

    /// Every file of `source`.
    pub fn list(&self, source: &Source) -> Result<Listing> {
        Listing::of(&source.snapshot)
    }

    /// To files that git tracks.
    pub fn has_uncommitted_edits(&self) -> bool {
        self.git
            .call(&["status", "--porcelain", "--untracked-files=no"])
            .bytes()
            .is_ok_and(|it| !it.is_empty())
    }

    /// The ignored files of the working tree, less those in ignored folders.
    pub fn ignored_files(&self) -> Vec<PathBuf> {
        let args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let listing = self.git.call(&args).text().unwrap_or_default();
        let (folders, files): (Vec<_>, Vec<_>) =
            listing.split_terminator('\0').partition(|it| it.ends_with('/'));
        // A folder that ignores itself, as a report's does, is listed with what it holds.
        let is_loose = |file: &&str| {
            let ignores_itself = |folder: &str| files.contains(&&*format!("{folder}.gitignore"));
            !folders.iter().any(|folder| file.starts_with(folder) && ignores_itself(folder))
        };
        files.iter().copied().filter(is_loose).map(|file| self.root().join(file)).collect()
    }

    /// `git log`, with nothing that the user's config would add.
    pub(super) fn log(&self, args: &[&str]) -> Result<String> {
        self.git.call(&[&["log", "--no-show-signature", "--encoding=UTF-8"], args, &["--"]].concat()).text()
    }

    fn unknown(&self, name: &str) -> anyhow::Error {
        let remotes = self.git.call(&["remote"]).text().unwrap_or_default();
        let remote =
            remotes.lines().find(|&it| it == "origin").or(remotes.lines().next()).unwrap_or("origin");
        let advice = if self.git.commit(&format!("{remote}/{name}")).is_some() {
            format!("did you mean `{remote}/{name}`?")
        } else if self.git.shallow().is_some() {
            let branches = format!("+refs/heads/*:refs/remotes/{remote}/*");
            let fetch = shell_words::join(["git", "fetch", "--unshallow", "--tags", remote, &branches]);
            format!("this is a shallow clone, so fetch the rest with: {fetch}")
        } else if self.git.commit("HEAD").is_none() {
            "it has no commits yet, so make one first".to_owned()
        } else {
            format!("name a branch, a tag, a commit or {WORKTREE}, and fetch it first if it is new")
        };
        anyhow!("unknown ref `{}` in {}: {advice}", name.escape_debug(), self.root().display())
    }
}
