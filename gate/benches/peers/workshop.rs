//! What the benchmarks share: their size, a folder, the installed peers and the stopwatch.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ground_gate::internals::median;

pub const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers");

pub struct Workshop {
    /// Whether this is the real measurement, and not a trial.
    pub full: bool,
    pub width: u32,
    pub height: u32,
    /// Holds the peers' packages and scripts, and outlives the run.
    pub peers: PathBuf,
    files: tempfile::TempDir,
}

impl Workshop {
    pub fn new(full: bool) -> Result<Self> {
        let peers = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
        copy_files(Path::new(SOURCES), &peers)?;
        // Not `npm ci`: the lockfile names odiff's binary for one platform only.
        let install = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"];
        run(Command::new("npm").args(install).current_dir(&peers), 0)?;
        let (width, height) = if full { (1920, 1080) } else { (160, 90) };
        Ok(Self { full, width, height, peers, files: tempfile::tempdir()? })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.files.path().join(name)
    }

    pub fn size(&self) -> String {
        format!("{}x{}", self.width, self.height)
    }

    /// A copy of the WebGL page, in which every fourth view is moved by `shift`.
    pub fn frame_site(&self, name: &str, shift: f64) -> Result<PathBuf> {
        let site = self.file(name);
        copy_files(&Path::new(SOURCES).join("site"), &site)?;
        fs::write(site.join("shift.json"), shift.to_string())?;
        Ok(site)
    }

    pub fn node(&self) -> Command {
        let mut command = Command::new("node");
        command.current_dir(&self.peers);
        command
    }

    pub fn gate(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ground-gate"));
        command.current_dir(self.files.path()).env("GROUND_GATE_CACHE", self.file("cache"));
        command.env_remove("GITHUB_STEP_SUMMARY");
        command
    }

    pub fn rounds(&self, rounds: usize) -> usize {
        if self.full { rounds } else { 1 }
    }

    /// The median milliseconds of each job. They take turns, so that all meet the same machine.
    pub fn race<const N: usize>(
        &self,
        rounds: usize,
        jobs: [&mut dyn FnMut() -> Result<()>; N],
    ) -> Result<[f64; N]> {
        let mut times = [(); N].map(|()| Vec::new());
        for round in 0..self.rounds(rounds) {
            for turn in (round..round + N).map(|turn| turn % N) {
                let start = Instant::now();
                jobs[turn]()?;
                times[turn].push(start.elapsed().as_secs_f64() * 1e3);
            }
        }
        Ok(times.map(|times| median(&times)))
    }
}

pub fn copy_files(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Runs a command that must exit with `code`, and gives what it printed.
pub fn run(command: &mut Command, code: i32) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(
        output.status.code() == Some(code),
        "{command:?} ended with {}:\n{stdout}{stderr}",
        output.status
    );
    Ok(stdout)
}
