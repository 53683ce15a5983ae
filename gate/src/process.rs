//! Child processes and temporary folders that never outlive the gate, even when it dies by SIGKILL.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::sync::Mutex;
use std::time::SystemTime;

/// Held while any child starts. On macOS a new pipe is marked close-on-exec only after it is made, so a child that
/// started in between would hold a watchdog's input open.
static STARTING: Mutex<()> = Mutex::new(());

pub fn alone<T>(start: impl FnOnce() -> T) -> T {
    let _held = STARTING.lock();
    start()
}

/// A child in a process group of its own. It and its descendants end when this is dropped or the gate dies.
#[derive(Debug)]
pub struct Group {
    // First, so that the child is killed before its handle is dropped and tokio can reap it.
    _watchdog: Watchdog,
    pub child: tokio::process::Child,
}

impl Group {
    /// Starts `command`. The folder `remove` is deleted once its processes have ended, or if it cannot start.
    pub fn spawn(command: tokio::process::Command, remove: Option<&Path>) -> io::Result<Self> {
        Self::watched(command, Watchdog::spawn(remove)?)
    }

    /// For a server, whose daemons may have no parent left that leads to them.
    pub fn spawn_with_daemons(mut command: tokio::process::Command) -> io::Result<Self> {
        let mark =
            blake3::hash(format!("{:?}", (std::process::id(), SystemTime::now(), &command)).as_bytes())
                .to_string();
        command.env("GROUND_GATE_GROUP", &mark);
        Self::watched(command, Watchdog::with_arguments(["", &mark])?)
    }

    fn watched(mut command: tokio::process::Command, watchdog: Watchdog) -> io::Result<Self> {
        let child = alone(|| command.process_group(0).kill_on_drop(true).spawn())?;
        watchdog.watch(child.id().expect("a child that was not awaited has an id"))?;
        Ok(Self { _watchdog: watchdog, child })
    }
}

/// Like [`std::process::Command::output`], for a command that may run long: it ends if the gate does.
pub fn output(command: &mut std::process::Command) -> io::Result<Output> {
    let watchdog = Watchdog::spawn(None)?;
    let child = alone(|| command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn())?;
    watchdog.watch(child.id())?;
    child.wait_with_output()
}

/// A temporary folder that is deleted when this is dropped or the gate dies.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    _watchdog: Watchdog,
}

impl Scratch {
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("ground-gate-").tempdir_in(parent)?;
        Ok(Self { _watchdog: Watchdog::spawn(Some(folder.path()))?, path: folder.keep() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// A shell that waits for its input to close. Its own process group keeps it out of reach of a signal sent to
/// the gate's.
#[derive(Debug)]
struct Watchdog(std::process::Child);

impl Watchdog {
    fn spawn(remove: Option<&Path>) -> io::Result<Self> {
        Self::with_arguments(remove)
    }

    fn with_arguments(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> io::Result<Self> {
        let mut shell = std::process::Command::new("/bin/sh");
        shell
            .args(["-c", include_str!("watchdog.sh"), "ground-gate-watchdog"])
            .args(arguments)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        alone(|| shell.spawn()).map(Self)
    }

    fn watch(&self, group: u32) -> io::Result<()> {
        let mut pipe = self.0.stdin.as_ref().expect("the watchdog's input is a pipe");
        pipe.write_all(format!("{group}\n").as_bytes())
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // `wait` closes the watchdog's input, which tells it to end the group.
        let _ = self.0.wait();
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncBufReadExt, BufReader};

    use super::*;

    fn is_running(pid: &str) -> bool {
        let state =
            std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        !matches!(state.trim_ascii().first(), None | Some(b'Z'))
    }

    #[tokio::test]
    async fn dropping_a_group_ends_every_descendant_and_removes_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let mut command = tokio::process::Command::new("bash");
        // An orphan, then a child in a process group of its own, then the shell.
        let script = "(sleep 600 & echo $!); set -m; sleep 600 & echo $!; echo $$; wait";
        command.args(["-c", script]).stdout(Stdio::piped());
        let mut group = Group::spawn(command, Some(folder.path())).unwrap();
        let mut lines = BufReader::new(group.child.stdout.take().unwrap()).lines();
        let mut pids = Vec::new();
        while pids.len() < 3 {
            pids.push(lines.next_line().await.unwrap().unwrap());
        }
        assert!(pids.iter().all(|pid| is_running(pid)) && folder.path().exists());

        drop(group);
        assert!(!pids.iter().any(|pid| is_running(pid)));
        assert!(!folder.path().exists());
    }

    #[tokio::test]
    async fn a_program_that_cannot_start_is_an_error_and_leaves_no_folder() {
        let folder = tempfile::tempdir().unwrap();
        let command = tokio::process::Command::new(folder.path().join("absent"));
        assert_eq!(Group::spawn(command, Some(folder.path())).unwrap_err().kind(), io::ErrorKind::NotFound);
        assert!(!folder.path().exists());
    }
}
