//! Finds a browser's program, and starts it.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ground_gate_scenes::Browser;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::process::Group;

/// Chrome makes a socket in its temporary folder, and dies if the socket's path is past 103 bytes on macOS or 107 on Linux.
const LONGEST_TMPDIR: usize = 28;
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// How the user wants browsers started.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    /// Chrome's, and more flags for it.
    pub program: Option<PathBuf>,
    pub args: Vec<String>,
    pub firefox: Option<PathBuf>,
    pub headed: bool,
    pub allow_hosts: Vec<String>,
}

impl Launch {
    pub fn find(&self, browser: Browser) -> Result<PathBuf> {
        // One name or path to a line, with `~` for the home folder. `scripts/setup.sh` reads the same lists.
        let (named, programs, what, package) = match browser {
            Browser::Chrome => {
                (&self.program, include_str!("chrome/programs.txt"), "Chrome or Chromium", "chromium")
            }
            Browser::Firefox => {
                (&self.firefox, include_str!("firefox/programs.txt"), "Firefox", "firefox-esr")
            }
        };
        let flag = browser.name();
        match named {
            Some(program) => which::which(program).ok().with_context(|| {
                let variable = flag.to_uppercase();
                format!(
                    "there is no browser at {}: correct --{flag} or GROUND_GATE_{variable}",
                    program.display()
                )
            }),
            None => programs.lines().find_map(|name| which::which(at_home(name)).ok()).with_context(|| {
                format!(
                    "found no {what}: install one (`apt-get install {package}`), or name it with --{flag}"
                )
            }),
        }
    }
}

fn at_home(name: &str) -> PathBuf {
    let home = name.strip_prefix("~/").zip(std::env::home_dir());
    home.map_or(name.into(), |(rest, home)| home.join(rest))
}

/// An empty folder, for `spawn` to delete.
pub(super) fn new_profile(browser: Browser) -> Result<PathBuf> {
    let parent = Some(std::env::temp_dir()).filter(|dir| dir.as_os_str().len() <= LONGEST_TMPDIR);
    let prefix = format!("ground-gate-{}-", browser.name());
    let profile = tempfile::Builder::new().prefix(&prefix).tempdir_in(parent.unwrap_or("/tmp".into()));
    Ok(profile.context("cannot make a folder for the browser's profile: see TMPDIR and its disk")?.keep())
}

pub(super) fn did_not_start(program: &Path) -> String {
    format!("the browser {} did not start; `ground-gate doctor` may say why", program.display())
}

/// Gives its processes and its address. `advice` is what it may say as it fails, and what to do about each.
pub(super) async fn spawn(
    mut command: tokio::process::Command,
    profile: &Path,
    advice: &[(&str, &str)],
) -> Result<(Group, String)> {
    // What it leaves in the temporary folder goes with its profile.
    command.env("TMPDIR", profile).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut processes = Group::spawn(command, Some(profile))?;
    let url = tokio::time::timeout(START_TIMEOUT, listening_url(&mut processes, advice)).await;
    Ok((processes, url.context("it did not answer in 60 s")??))
}

/// Reads its log until it names its address, and drains it from then on.
async fn listening_url(processes: &mut Group, advice: &[(&str, &str)]) -> Result<String> {
    let mut log = BufReader::new(processes.child.stderr.take().context("its log is not piped")?);
    let mut said = Vec::new();
    let mut line = Vec::new();
    while log.read_until(b'\n', &mut line).await? > 0 {
        let text = String::from_utf8_lossy(&std::mem::take(&mut line)).trim().to_owned();
        if let Some((_, url)) = text.split_once(" listening on ") {
            tokio::spawn(async move { tokio::io::copy(&mut log, &mut tokio::io::sink()).await });
            return Ok(url.into());
        }
        said.push(text);
    }
    let status = processes.child.wait().await?;
    if let Some((sign, advice)) = advice.iter().find(|(sign, _)| said.iter().any(|line| line.contains(sign)))
    {
        bail!("it says \"{sign}\". {advice}");
    }
    bail!("it ended with {status}, saying: {}", said[said.len().saturating_sub(8)..].join(" / "))
}

/// `version` is as `Chrome/140.0.7339.80`.
pub(super) fn refuse_if_old(program: &Path, version: &str, browser: Browser, oldest: u32) -> Result<()> {
    let major = version.split(['/', '.']).nth(1).and_then(|major| major.parse::<u32>().ok());
    if major.is_some_and(|major| major < oldest) {
        let (program, flag) = (program.display(), browser.name());
        bail!(
            "{program} is {version}, and the oldest that works is {oldest}: update it, or name another with --{flag}"
        );
    }
    Ok(())
}

#[test]
fn an_old_browser_is_refused_by_name() {
    let refusal =
        refuse_if_old(Path::new("/opt/chrome"), "HeadlessChrome/136.0.7103.25", Browser::Chrome, 137)
            .unwrap_err()
            .to_string();
    assert!(
        refusal.starts_with("/opt/chrome is HeadlessChrome/136.0.7103.25, and the oldest that works is 137")
    );
    assert!(refuse_if_old(Path::new("/opt/chrome"), "Chrome/137.0.7151.55", Browser::Chrome, 137).is_ok());
}
