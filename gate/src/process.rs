//! Child processes that never outlive the gate, even when it dies by SIGKILL.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

/// A child in a process group of its own. It and its descendants end when this is dropped or the gate dies.
#[derive(Debug)]
pub struct Group {
    // First, so that the child is killed before its handle is dropped and tokio can reap it.
    _watchdog: Watchdog,
    pub child: tokio::process::Child,
}

impl Group {
    /// Starts `command`. The folder `remove` is deleted once its processes have ended, or if it cannot start.
    pub fn spawn(mut command: tokio::process::Command, remove: Option<&Path>) -> io::Result<Self> {
        let watchdog = Watchdog::spawn(remove)?;
        let child = command.process_group(0).kill_on_drop(true).spawn()?;
        let leader = child.id().expect("a child that was not awaited has an id");
        let mut pipe = watchdog.0.stdin.as_ref().expect("the watchdog's input is a pipe");
        pipe.write_all(format!("{leader}\n").as_bytes())?;
        Ok(Self { _watchdog: watchdog, child })
    }
}

/// A shell that waits for its input to close. Its own process group keeps it out of reach of a signal sent to
/// the gate's.
#[derive(Debug)]
struct Watchdog(std::process::Child);

impl Watchdog {
    fn spawn(remove: Option<&Path>) -> io::Result<Self> {
        std::process::Command::new("/bin/sh")
            .args(["-c", include_str!("watchdog.sh"), "ground-gate-watchdog"])
            .args(remove)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Self)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // `wait` closes the input first.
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
