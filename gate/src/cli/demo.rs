//! `ground-gate demo`: makes a repository of two commits, gates them, and says what to try next.

mod chaos;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anstream::println;
use anyhow::{Context, Result, ensure};
use ground_gate_reports::{Report, Verdict, ViewRow, plain};
use ground_gate_scenes::examples::{Example, write_flame};

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// A new or empty folder for the repository [default: ground-gate-demo, numbered if that is taken]
    dir: Option<PathBuf>,
    /// The site to gate
    #[arg(long, value_enum, default_value_t = Site::Ground)]
    example: Site,
    /// More flags for `ground-gate run`, such as --chrome PATH
    #[arg(last = true, value_name = "RUN FLAGS")]
    flags: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Site {
    /// The ground, with a planted regression
    Ground,
    /// Points, lines and splats on WebGL2 and WebGPU, with a planted regression
    Points,
    /// Reflective glass, with a change that its commit declares
    Glass,
    /// A fractal flame, with another random generator that leaves its distribution as it was
    Flame,
}

impl Site {
    /// Writes the base, and gives its commit message.
    fn write_base(self, dir: &Path) -> Result<&'static str> {
        Ok(match self {
            Self::Ground => static_ground::write_reference_repo(dir).map(|()| "Add the ground")?,
            Self::Points => Example::Points.write(dir).map(|()| "Add the galaxy")?,
            Self::Glass => Example::GlassBase.write(dir).map(|()| "Add the glass")?,
            Self::Flame => {
                write_flame(dir)?;
                chaos::write_oracle(dir).map(|()| "Add the flame")?
            }
        })
    }

    /// Turns the base into the candidate, and gives its commit message.
    fn write_candidate(self, dir: &Path) -> Result<&'static str> {
        Ok(match self {
            Self::Ground => {
                let march = dir.join("quartz/static/ground/cloud.frag.glsl");
                replace(&march, "exp(-density * stride)", "max(0.0, 1.0 - density * stride)")?;
                "Use a cheaper falloff in the march"
            }
            Self::Points => {
                replace(&dir.join("camera.js"), "POINT_SIZE = 0.006;", "POINT_SIZE = 1 / 160;")?;
                "Write the point size as a fraction"
            }
            Self::Glass => {
                Example::Glass.write(dir)?;
                "Add a broad reflection, and weight both towards the rim\n\nGate-Intended: sweep"
            }
            Self::Flame => {
                replace(
                    &dir.join("shaders/step.frag.glsl"),
                    "#define HASH shifting",
                    "#define HASH folding",
                )?;
                "Use another random generator"
            }
        })
    }

    /// The flags that keep the run short.
    fn selection(self) -> &'static [&'static str] {
        match self {
            Self::Ground => &["--suite", "exact", "--only", "home,essay", "--dsf", "1"],
            Self::Points => &["--only", "points"],
            Self::Glass | Self::Flame => &[],
        }
    }

    /// What the run showed, if it is what the demo is meant to show. A page that only broke does not count.
    fn lesson(self, report: &Report) -> Option<&'static str> {
        let changed = |verdict| report.views.iter().any(|view| view.verdict == verdict && view.differs());
        match self {
            Self::Glass => (report.verdict == Verdict::Pass && changed(Verdict::Pass)).then_some(
                "The glass changed only in the case that its commit declares, so the gate passed it.",
            ),
            Self::Flame => {
                let is_tested =
                    |view: &ViewRow| view.distribution.as_ref().is_some_and(|found| !found.identical);
                (report.verdict == Verdict::Pass && report.views.iter().any(is_tested))
                    .then_some("Every pixel changed and the distribution did not, so the gate passed it.")
            }
            _ => changed(Verdict::Fail)
                .then_some("The gate caught the planted regression: that FAIL is the right answer."),
        }
    }
}

pub async fn run(args: Args) -> Result<Verdict> {
    let site = args.example;
    let dir = new_folder(args.dir)?;
    let (repo, out) = (dir.display().to_string(), dir.join(".ground-gate/demo"));
    let mut flags = vec!["--repo", &repo, "--base", "HEAD~1", "--cand", "HEAD"];
    flags.extend(site.selection());
    flags.extend(args.flags.iter().map(String::as_str));
    let run_args = parse_run(&flags, &out)?;

    fs::create_dir_all(&dir).with_context(|| format!("cannot create {repo}"))?;
    git(&dir, &["init", "--quiet", "--initial-branch=main"])?;
    commit(&dir, site.write_base(&dir)?)?;
    let message = site.write_candidate(&dir)?;
    commit(&dir, message)?;
    println!(
        "Made two commits in {}. Gating the second: {}\n",
        plain(&repo),
        message.lines().next().unwrap_or(message)
    );

    let verdict = super::run::run(run_args).await?;
    let lesson = site.lesson(&ground_gate_reports::load(&out)?);
    println!(
        "\n{}",
        lesson.unwrap_or("That is not what this demo should show. The report says what went wrong.")
    );
    println!("  The change:    {}", plain(&shell_words::join(["git", "-C", &repo, "show"])));
    println!("  Run it again:  ground-gate run {}", plain(&shell_words::join(&flags)));
    println!("  The report:    {}", plain(&out.join("report.md").display().to_string()));
    println!("  In a browser:  {}", plain(&out.join("report.html").display().to_string()));
    Ok(match (lesson, verdict) {
        (Some(_), _) => Verdict::Pass,
        (None, Verdict::Incomplete) => Verdict::Incomplete,
        (None, _) => Verdict::Fail,
    })
}

/// The arguments of `ground-gate run`, read as if typed, so that the command that the demo prints is the one it ran.
fn parse_run(flags: &[&str], out: &Path) -> Result<super::run::Args> {
    let words =
        ["ground-gate run"].iter().chain(flags).map(OsStr::new).chain([OsStr::new("--out"), out.as_os_str()]);
    Ok(super::run::Args::parse(&Vec::from_iter(words)).unwrap_or_else(|error| error.exit()))
}

/// The folder that was asked for, if it holds nothing, or else the first free default.
fn new_folder(asked: Option<PathBuf>) -> Result<PathBuf> {
    let Some(dir) = asked else {
        let numbered = (2u32..).map(|number| format!("ground-gate-demo-{number}"));
        let mut names = std::iter::once("ground-gate-demo".into()).chain(numbered).map(PathBuf::from);
        return names.find(|name| name.symlink_metadata().is_err()).context("every name is taken");
    };
    let is_free = !dir.exists() || dir.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{} already holds something: name a new or empty folder", dir.display());
    Ok(dir)
}

fn replace(file: &Path, find: &str, with: &str) -> Result<()> {
    Ok(fs::write(file, fs::read_to_string(file)?.replace(find, with))?)
}

fn commit(dir: &Path, message: &str) -> Result<()> {
    git(dir, &["add", "--all"])?;
    let identity = ["-c", "user.name=ground-gate demo", "-c", "user.email=demo@ground-gate.invalid"];
    git(dir, &[&identity[..], &["commit", "--quiet", "--message", message]].concat())
}

/// Runs git without the user's settings, whose hooks, signing and ignore rules have no place in the demo.
fn git(dir: &Path, args: &[&str]) -> Result<()> {
    let output = Command::new("git")
        .current_dir(dir)
        .args(args)
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .output()
        .context("cannot start git: install it, or put it on PATH")?;
    ensure!(
        output.status.success(),
        "git failed in {}: {}",
        dir.display(),
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}
