//! Runs the real binary on sites and repositories made in temporary folders.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::Arc;

use ground_gate_reports::{CheckRow, Report, ViewRow};
use tempfile::TempDir;

/// A working folder, with a build cache of its own beside it.
pub struct Sandbox {
    root: Arc<TempDir>,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self { root: tempfile::tempdir().unwrap().into() };
        fs::create_dir(sandbox.dir()).unwrap();
        sandbox
    }

    /// Where files are written and commands run.
    pub fn dir(&self) -> PathBuf {
        self.beside("work")
    }

    /// A path outside the working folder.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.dir().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir().join(path)).unwrap()
    }

    /// Replaces every `from`, of which there must be one.
    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no {from:?}");
        self.write(path, text.replace(from, to))
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let output = self.isolated("git").args(args).output().unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// Commits everything, in a new repository if need be, and gives the commit.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["init", "-q", "-b", "main"]);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// A command in the working folder that sees neither the user's git settings nor their cache.
    pub fn isolated(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.dir()).env("GROUND_GATE_CACHE", self.beside("cache"));
        command
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env_remove("GITHUB_STEP_SUMMARY")
            .env_remove("GITHUB_ACTIONS");
        for who in ["GIT_AUTHOR", "GIT_COMMITTER"] {
            command.env(format!("{who}_NAME"), "Test").env(format!("{who}_EMAIL"), "test@example.invalid");
        }
        command
    }

    pub fn command(&self) -> Command {
        self.isolated(env!("CARGO_BIN_EXE_ground-gate"))
    }

    /// `ground-gate ARGS`.
    pub fn gate(&self, args: &[&str]) -> Outcome {
        self.outcome(self.command().args(args).output().unwrap())
    }

    pub fn outcome(&self, output: Output) -> Outcome {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Outcome {
            code: output.status.code().unwrap_or(-1),
            stdout,
            stderr,
            out: self.out(),
            _root: self.root.clone(),
        }
    }

    /// The folder that `run` reports to.
    pub fn out(&self) -> PathBuf {
        self.beside("out")
    }

    /// `ground-gate run --out OUT ARGS`.
    pub fn run(&self, args: &[&str]) -> Outcome {
        self.gate(&[&["run", "--out", self.out().to_str().unwrap()], args].concat())
    }

    /// Compares the working folder's `base/` with its `cand/`, with no repository.
    pub fn run_dists(&self, args: &[&str]) -> Outcome {
        self.run(&[&["--base-dist", "base", "--cand-dist", "cand"], args].concat())
    }
}

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub out: PathBuf,
    /// Keeps the report there when the sandbox is dropped first.
    _root: Arc<TempDir>,
}

impl Outcome {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stderr, self.stdout);
        self
    }

    /// The terminal shows `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stderr,
            self.stdout
        );
        self
    }

    /// `report.md` has `text`.
    #[track_caller]
    pub fn reports(&self, text: &str) -> &Self {
        assert!(self.markdown().contains(text), "no {text:?} in\n{}", self.markdown());
        self
    }

    pub fn markdown(&self) -> String {
        fs::read_to_string(self.out.join("report.md")).unwrap()
    }

    #[track_caller]
    pub fn report(&self) -> Report {
        ground_gate_reports::load(&self.out).unwrap_or_else(|error| panic!("{error}\n{}", self.stderr))
    }

    /// The first row of a case, or the row of this name.
    #[track_caller]
    pub fn view(&self, name: &str) -> ViewRow {
        self.report().views.into_iter().find(|row| row.case == name || row.name == name).expect(name)
    }

    /// The first row of a check.
    #[track_caller]
    pub fn check(&self, name: &str) -> CheckRow {
        self.report().checks.into_iter().find(|row| row.check == name).expect(name)
    }
}

/// A 4x4 PNG with this much red, and a ramp of green.
pub fn tile_png(red: u8) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 4, 4);
    encoder.set_color(png::ColorType::Rgb);
    let pixels = Vec::from_iter((0..16).flat_map(|at| [red, 16 * (at % 4) * (at / 4), 0]));
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    file
}
