//! Runs git on one repository, shielded from the caller's `GIT_*` variables and hooks.

use std::ffi::{OsStr, OsString};
use std::io::{Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::process::{self, Scratch};

/// Prefixes of the `GIT_*` variables that say how to run git or reach a server, not which repository to use.
const KEPT_VARIABLES: [&str; 14] = [
    "GIT_ALLOW_PROTOCOL",
    "GIT_ASKPASS",
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
    "GIT_PROXY_",
    "GIT_SSH",
    "GIT_SSL_",
];

/// A command that neither prompts nor inherits a repository or a preview's token. Inside a git hook, `GIT_DIR` and `GIT_INDEX_FILE`
/// would aim it at the user's.
pub fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let starts_with = |prefix: &&str| name.as_bytes().starts_with(prefix.as_bytes());
        if starts_with(&"GIT_") && !KEPT_VARIABLES.iter().any(starts_with) {
            command.env_remove(name);
        }
    }
    for name in crate::secrets::HEADERS {
        command.env_remove(name);
    }
    command.env("GIT_TERMINAL_PROMPT", "0").env("SSH_ASKPASS_REQUIRE", "force").stdin(Stdio::null());
    command
}

/// One git command, not yet run.
pub struct Call(Command);

impl Call {
    pub fn new(dir: &Path, args: &[&str]) -> Self {
        let mut command = isolated("git");
        command.arg("-C").arg(dir).env("GIT_OPTIONAL_LOCKS", "0");
        for setting in ["core.hooksPath=/dev/null", "core.fsmonitor=false", "maintenance.auto=false"] {
            command.args(["-c", setting]);
        }
        command.args(args);
        Self(command)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn input(mut self, bytes: &[u8]) -> Result<Self> {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes)?;
        file.rewind()?;
        self.0.stdin(file);
        Ok(self)
    }

    /// What it did, whether or not it succeeded.
    pub fn output(mut self) -> Result<Output> {
        self.0.output().context("cannot run git: install it and put it on PATH")
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        stdout_of(self.output()?)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches('\n').to_owned())
    }

    /// For a command that may run long or reach a server: it ends if the gate does.
    pub fn run_long(mut self) -> Result<()> {
        stdout_of(process::output(&mut self.0)?).map(drop)
    }
}

fn stdout_of(output: Output) -> Result<Vec<u8>> {
    if !output.status.success() {
        bail!("git ended with {}{}", output.status, super::log::quote(&output.stderr));
    }
    Ok(output.stdout)
}

/// A repository of the user's, which the gate only reads. Objects that git must write, for a snapshot or to fill
/// in a partial clone, go to the gate's own store.
#[derive(Debug)]
pub struct Git {
    pub work_tree: PathBuf,
    pub git_dir: PathBuf,
    /// Where a linked worktree's objects, refs and config are. Otherwise `git_dir`.
    pub common_dir: PathBuf,
    /// Laid out as a git folder is, with `objects` and `lfs`.
    pub store: Arc<Scratch>,
}

impl Git {
    /// The repository around `dir`.
    pub fn discover(dir: &Path, store: Arc<Scratch>) -> Result<Self> {
        let args =
            ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
        let paths = Call::new(dir, &args).bytes()?;
        let mut paths = paths.split(|&byte| byte == b'\n').map(|path| PathBuf::from(OsStr::from_bytes(path)));
        let mut next = || paths.next().context("git did not name the repository's folders");
        Ok(Self { work_tree: next()?, git_dir: next()?, common_dir: next()?, store })
    }

    pub fn call(&self, args: &[&str]) -> Call {
        let mut lfs_storage = OsString::from("lfs.storage=");
        lfs_storage.push(self.store.path().join("lfs"));
        let mut call = Call::new(&self.work_tree, &["-c"]);
        call.0.arg(lfs_storage).args(args);
        self.writing_to_store(call).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.work_tree)
    }

    /// `call` reads this repository's objects, and writes any new ones to the store.
    pub fn writing_to_store(&self, call: Call) -> Call {
        // Quoted, since a colon would otherwise split the path in two.
        let objects =
            self.common_dir.join("objects").to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
        call.env("GIT_OBJECT_DIRECTORY", self.store.path().join("objects"))
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", format!("\"{objects}\""))
    }

    /// The full id of the commit that `name` names, if there is one.
    pub fn commit(&self, name: &str) -> Option<String> {
        self.call(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).text().ok()
    }

    /// The commits at which a shallow clone's history is cut, if it is one.
    pub fn shallow(&self) -> Option<Vec<u8>> {
        std::fs::read(self.common_dir.join("shallow")).ok()
    }

    /// A line for each ref under `prefixes`, as `packed-refs` holds them.
    pub fn refs(&self, prefixes: &[&str]) -> Result<Vec<u8>> {
        self.call(&[&["for-each-ref", "--format=%(objectname) %(refname)"], prefixes].concat()).bytes()
    }

    /// Every file and submodule of `tree`.
    pub fn entries(&self, tree: &str) -> Result<Vec<TreeEntry>> {
        let listing = self.call(&["ls-tree", "-r", "-z", tree]).bytes()?;
        let parse = |line: &str| {
            let (facts, path) = line.split_once('\t')?;
            let (mode, id) = (facts.split(' ').next()?, facts.rsplit(' ').next()?);
            Some(TreeEntry { path: path.into(), mode: mode.into(), id: id.into() })
        };
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(parse).collect())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct TreeEntry {
    pub path: String,
    pub mode: String,
    pub id: String,
}

impl TreeEntry {
    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }

    pub fn is_link(&self) -> bool {
        self.mode == "120000"
    }
}
