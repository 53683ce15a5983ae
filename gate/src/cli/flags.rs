//! Flags that several commands share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ground_gate_reports::{Error, Folder};
use ground_gate_scenes::{self as scenes, Backend, Selection, Suite, unknown_name};

use crate::browser::{FORCE_SOFTWARE, Launch};
use crate::run::{Browsing, Place};

/// Of a report's folder, in characters.
const LONGEST_NAME: usize = 60;

#[derive(Debug, Clone, Default, clap::Args)]
pub struct Where {
    /// The site's repository [default: the one that holds this folder]
    #[arg(long, value_name = "DIR")]
    pub repo: Option<PathBuf>,
    /// The config [default: ground-gate.toml in the working tree]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl Where {
    pub fn find(&self) -> Result<Place> {
        Place::find(self.repo.as_deref(), self.config.as_deref())
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct What {
    /// Any of exact, checks, perf and load, or all [default: exact,checks]
    #[arg(long, value_delimiter = ',', value_name = "SUITES")]
    pub suite: Vec<String>,
    /// Only these cases, views and checks
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    pub only: Vec<String>,
    /// Only these of a case's backends: webgl, webgpu
    #[arg(long, value_delimiter = ',', value_name = "BACKENDS")]
    pub backends: Vec<String>,
    /// Any of chrome and firefox, or all [default: `browsers` in the config, or chrome]
    #[arg(long = "browser", value_delimiter = ',', value_name = "BROWSERS")]
    pub browsers: Vec<String>,
    /// Only viewports at these device scale factors
    #[arg(long, value_delimiter = ',', value_name = "SCALES")]
    pub dsf: Vec<f64>,
}

/// The items of a list as it was typed, with any spaces and a stray comma.
pub fn names(list: &[String]) -> Vec<String> {
    list.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}

fn choose<T: Copy>(kind: &str, list: &[String], all: &[T], name: fn(T) -> &'static str) -> Result<Vec<T>> {
    let wanted: Vec<String> = names(list).iter().map(|name| name.to_lowercase()).collect();
    let known = || all.iter().map(|&choice| name(choice)).chain(["all"]);
    if let Some(unknown) = wanted.iter().find(|wanted| known().all(|known| known != *wanted)) {
        bail!(unknown_name(kind, unknown, known()));
    }
    Ok(all
        .iter()
        .copied()
        .filter(|&choice| wanted.iter().any(|wanted| wanted == "all" || wanted == name(choice)))
        .collect())
}

pub fn browsers(list: &[String]) -> Result<Vec<scenes::Browser>> {
    choose("browser", list, &scenes::Browser::ALL, scenes::Browser::name)
}

impl What {
    pub fn selection(&self) -> Result<Selection> {
        let suites = choose("suite", &self.suite, &[&Suite::ALL[..], &[Suite::Load]].concat(), Suite::name)?;
        Ok(Selection {
            suites: if suites.is_empty() { vec![Suite::Exact, Suite::Checks] } else { suites },
            only: names(&self.only),
            backends: choose("backend", &self.backends, &Backend::ALL, Backend::name)?,
            dsf: self.dsf.clone(),
            browsers: browsers(&self.browsers)?,
        })
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct Browser {
    /// Run on a software renderer if there is no GPU
    #[arg(long, conflicts_with = "require_gpu")]
    pub allow_software: bool,
    /// Refuse a software renderer, even if the config allows one
    #[arg(long)]
    pub require_gpu: bool,
    /// Run on the software renderer even if there is a GPU
    #[arg(long, conflicts_with = "require_gpu")]
    pub force_software: bool,
    /// Chrome's program [default: Chrome or Chromium on PATH]
    #[arg(long, value_name = "PATH", env = "GROUND_GATE_CHROME")]
    pub chrome: Option<PathBuf>,
    /// Firefox's program [default: the one on PATH]
    #[arg(long, value_name = "PATH", env = "GROUND_GATE_FIREFOX")]
    pub firefox: Option<PathBuf>,
    /// More flags for Chrome, split as a shell would
    #[arg(long, value_name = "ARGS", allow_hyphen_values = true)]
    pub chrome_args: Option<String>,
    /// Show the browser's windows
    #[arg(long)]
    pub headed: bool,
}

impl Browser {
    pub fn browsing(&self) -> Result<Browsing> {
        let mut args = shell_words::split(self.chrome_args.as_deref().unwrap_or_default())
            .context("cannot split --chrome-args")?;
        args.extend(self.force_software.then(|| FORCE_SOFTWARE.into()));
        let allowed = self.allow_software || self.force_software;
        Ok(Browsing {
            launch: Launch {
                program: self.chrome.clone(),
                args,
                firefox: self.firefox.clone(),
                headed: self.headed,
                allow_hosts: Vec::new(),
            },
            allow_software: (allowed || self.require_gpu).then_some(allowed),
        })
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct Output {
    /// Names the report's folder, .ground-gate/<NAME> [default: from what is compared]
    #[arg(long, value_name = "NAME")]
    pub label: Option<String>,
    /// The report's folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

impl Output {
    /// Takes the report's folder, and gives its label. If another run holds a folder that the user did not
    /// choose, this run takes the next.
    pub fn claim(&self, root: &Path, default_label: &str) -> Result<(Folder, String)> {
        let label = self.label.as_deref().unwrap_or(default_label);
        if let Some(out) = &self.out {
            return Ok((Folder::claim(out)?, label.into()));
        }
        let name = label.replace(|c: char| !(c.is_alphanumeric() || "-_.".contains(c)), "-");
        let name = Vec::from_iter(name.trim_matches(['.', '-']).chars());
        let name = match name.len() {
            0..=LONGEST_NAME => String::from_iter(name),
            // Its end says which shard it is.
            all => [&name[..30], &['.'; 2], &name[all - 28..]].concat().into_iter().collect(),
        };
        ensure!(!name.is_empty(), "--label needs a letter or a digit in it");
        let here = std::env::current_dir().unwrap_or_default();
        let reports = root.strip_prefix(here).unwrap_or(root).join(".ground-gate");
        let mut taken = 1;
        loop {
            let name = if taken == 1 { name.clone() } else { format!("{name}-{taken}") };
            match Folder::claim(&reports.join(name)) {
                Err(Error::Busy(_)) if self.label.is_none() => taken += 1,
                claimed => return Ok((claimed?, label.into())),
            }
        }
    }
}
