//! The files of the repository that `init` looks at.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::build::Repo;

pub struct Tree {
    /// Where the config belongs: the repository's root, or the given folder if it is in none.
    pub root: PathBuf,
    /// The given folder, from the root.
    pub start: PathBuf,
    pub in_git: bool,
    /// From the root. Ignored files are left out, since no build would have them.
    files: BTreeSet<PathBuf>,
}

impl Tree {
    pub fn read(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
        let top = git(&folder, &["rev-parse", "--show-toplevel"]);
        let root = top.as_ref().map_or(folder.clone(), |top| top.trim_end_matches('\n').into());
        let files: Vec<PathBuf> = if top.is_some() {
            let listing = git(&root, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
            listing.context("`git ls-files` failed")?.split_terminator('\0').map(PathBuf::from).collect()
        } else {
            let entries = WalkDir::new(&root).into_iter();
            let entries = entries.filter_entry(|entry| entry.depth() == 0 || !is_aside(entry.file_name()));
            entries
                .flatten()
                .filter_map(|entry| Some(entry.path().strip_prefix(&root).ok()?.into()))
                .collect()
        };
        let kept = |file: &PathBuf| !file.iter().any(is_aside) && root.join(file).is_file();
        Ok(Self {
            files: files.into_iter().filter(kept).collect(),
            start: folder.strip_prefix(&root)?.into(),
            in_git: top.is_some(),
            root,
        })
    }

    /// The remote's own, else the one with a usual name, else the one that is checked out.
    pub fn default_branch(&self) -> String {
        let ask = |args: &[&str]| git(&self.root, args).map(|answer| answer.trim_end().to_owned());
        let points_to =
            |name, prefix| Some(ask(&["symbolic-ref", "-q", name])?.strip_prefix(prefix)?.to_owned());
        let current = points_to("HEAD", "refs/heads/");
        let exists = |name: &&str| {
            let at = |prefix| ask(&["show-ref", "--verify", &format!("{prefix}/{name}")]).is_some();
            at("refs/heads") || at("refs/remotes/origin")
        };
        let usual = || {
            let names = ["main", "master", "trunk"].into_iter();
            names.clone().find(|&name| current.as_deref() == Some(name)).or(names.clone().find(exists))
        };
        (points_to("refs/remotes/origin/HEAD", "refs/remotes/origin/"))
            .or_else(|| usual().map(str::to_owned))
            .or(current)
            .unwrap_or_else(|| "main".into())
    }

    /// Its repository, or if it has none, one of a copy in `scratch`.
    pub fn repo(&self, scratch: &Path) -> Result<Repo> {
        for file in self.files.iter().filter(|_| !self.in_git) {
            std::fs::create_dir_all(scratch.join(file).with_file_name(""))?;
            std::fs::copy(self.root.join(file), scratch.join(file))?;
        }
        git(scratch, &["init", "--quiet"]).context("cannot run git")?;
        Repo::open(if self.in_git { &self.root } else { scratch })
    }

    pub fn workflows(&self) -> Vec<PathBuf> {
        let folder = Path::new(".github/workflows");
        let files = std::fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        let files = BTreeSet::from_iter(files.map(|entry| folder.join(entry.file_name())));
        files
            .into_iter()
            .filter(|file| file.extension().is_some_and(|it| it == "yml" || it == "yaml"))
            .collect()
    }

    /// Whether git has the file as it stands.
    pub fn is_committed(&self, file: &Path) -> bool {
        let args =
            ["--literal-pathspecs", "status", "--porcelain", "--ignored", "--", &file.to_string_lossy()];
        git(&self.root, &args).is_some_and(|changes| changes.is_empty())
    }

    pub fn has(&self, file: impl AsRef<Path>) -> bool {
        self.files.contains(file.as_ref())
    }

    pub fn text(&self, file: impl AsRef<Path>) -> Option<String> {
        std::fs::read_to_string(self.root.join(file)).ok()
    }

    /// The files under `folder` that are not hidden, shallowest first.
    pub fn under(&self, folder: &Path) -> Vec<&Path> {
        let mut files: Vec<&Path> = self.files.iter().map(AsRef::as_ref).collect();
        files.retain(|file| {
            file.starts_with(folder) && !file.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
        });
        files.sort_by_key(|file| depth(file));
        files
    }

    /// The folders under `folder` that hold a file called `name`, shallowest first.
    pub fn folders_with(&self, name: &str, folder: &Path) -> impl Iterator<Item = &Path> {
        self.under(folder).into_iter().filter(move |file| file.ends_with(name)).filter_map(Path::parent)
    }
}

pub fn depth(path: &Path) -> usize {
    path.iter().count()
}

/// A path as the config spells it, where the root is `.`.
pub fn spelled(path: &Path) -> String {
    if depth(path) == 0 { ".".into() } else { path.display().to_string() }
}

/// `folder` and then `path`, with `.` and `..` worked out.
pub fn joined(folder: &Path, path: &str) -> PathBuf {
    let mut joined = folder.to_path_buf();
    for part in Path::new(path).components() {
        match part {
            Component::Normal(name) => joined.push(name),
            Component::ParentDir => drop(joined.pop()),
            _ => {}
        }
    }
    joined
}

fn is_aside(name: &std::ffi::OsStr) -> bool {
    name == "node_modules" || name == ".git"
}

fn git(folder: &Path, args: &[&str]) -> Option<String> {
    let output = Command::new("git").current_dir(folder).args(args).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}
