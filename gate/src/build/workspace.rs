//! The one path at which every build of a repository runs, so that a build that shows its path shows the same one.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(20);

/// An empty folder that one build has to itself. It is deleted when this is dropped or the gate dies.
#[derive(Debug)]
pub struct Workspace {
    dir: PathBuf,
    /// It holds the lock, so the next build waits until the folder is gone even if the gate was killed.
    watchdog: Child,
}

impl Workspace {
    /// Waits until no other build, of this run or another, is in `dir`.
    pub async fn take(dir: &Path) -> io::Result<Self> {
        let lock = File::create(dir.with_extension("lock"))?;
        while let Err(refusal) = lock.try_lock() {
            match refusal {
                TryLockError::WouldBlock => tokio::time::sleep(POLL).await,
                TryLockError::Error(error) => return Err(error),
            }
        }
        // A machine that lost power left it there.
        if dir.symlink_metadata().is_ok() {
            drop(Self::guard(dir, &lock)?);
        }
        let workspace = Self::guard(dir, &lock)?;
        fs::create_dir(dir)?;
        Ok(workspace)
    }

    fn guard(dir: &Path, lock: &File) -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", include_str!("../watchdog.sh"), "ground-gate-watchdog"]).arg(dir);
        command.process_group(0).stdin(Stdio::piped()).stdout(lock.try_clone()?).stderr(Stdio::null());
        Ok(Self { dir: dir.into(), watchdog: crate::process::alone(|| command.spawn())? })
    }

    pub fn path(&self) -> &Path {
        &self.dir
    }

    /// Keeps the next build out until this process group has ended.
    pub fn hold_for(&self, group: u32) -> io::Result<()> {
        let mut pipe = self.watchdog.stdin.as_ref().expect("the watchdog's input is a pipe");
        pipe.write_all(format!("{group}\n").as_bytes())
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // `wait` closes the watchdog's input, which tells it to clean up.
        let _ = self.watchdog.wait();
    }
}
