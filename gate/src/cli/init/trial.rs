//! Runs a site against itself, and learns what its config needs for that to pass.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use ground_gate_reports::{CauseKind, Report};
use ground_gate_server::http_client;

use super::files::say;
use super::site::{Kind, Site};
use super::template;
use crate::browser::host_of;
use crate::cli::{progress, run};
use crate::events::Event;
use crate::text::pattern;

/// A stylesheet from one host may name fonts of another, and what then runs may not repeat itself.
const MOST_ROUNDS: usize = 4;
/// These draw nothing, and would count each load as a visit.
const TRACKERS: &str = "analytics|tagmanager|plausible|umami|goatcounter|clarity|hotjar|segment|posthog|matomo|doubleclick|syndication|insights|stats|sentry|fathom";

pub struct Trial<'a> {
    pub root: &'a Path,
    /// The built site.
    pub dist: &'a Path,
    /// A file for the config as it stands.
    pub draft: PathBuf,
}

async fn answers(url: &str) -> bool {
    let Ok(client) = http_client().timeout(Duration::from_secs(10)).build() else { return false };
    client.head(url).send().await.is_ok()
}

impl Trial<'_> {
    /// Gives the last run's report, and the path of its `report.md`. That run is of the whole site.
    pub async fn settle(&self, site: &mut Site) -> Result<(Report, PathBuf)> {
        let mut is_home_alone = site.kind != Kind::Storybook;
        for _ in 1..MOST_ROUNDS {
            let (ran, has_learnt) = self.round(site, is_home_alone).await?;
            if !has_learnt && !std::mem::take(&mut is_home_alone) {
                return Ok(ran);
            }
        }
        Ok(self.round(site, false).await?.0)
    }

    async fn round(&self, site: &mut Site, is_home_alone: bool) -> Result<((Report, PathBuf), bool)> {
        std::fs::write(&self.draft, template::config(site, false))?;
        let mut words = Vec::from(["run", "--fresh", "--label", "init"].map(OsString::from));
        let flags = ["--repo", "--config", "--base-dist", "--cand-dist"];
        let paths = flags.into_iter().zip([self.root, &self.draft, self.dist, self.dist]);
        words.extend(paths.flat_map(|(flag, path)| [flag.into(), path.into()]));
        words.extend(is_home_alone.then(|| "--only=/".into()));
        let (wanted, progress) = (RefCell::new(BTreeSet::new()), progress::listener());
        let listener = |event: Event| match event {
            Event::Refused(host) => drop(wanted.borrow_mut().insert(host.to_owned())),
            Event::Note(_) | Event::Began { stage: "build", .. } | Event::Done { verdict: None, .. } => {}
            _ => progress(event),
        };
        let (report, path) = run::gate_with(&run::Args::parse(&words)?, &listener).await?;

        let mut has_learnt = false;
        for host in wanted.take().into_iter().filter(|host| !pattern(TRACKERS).is_match(host)) {
            let url = report.blocked.iter().find(|url| host_of(url).as_ref() == Some(&host));
            let Some(url) = url.filter(|_| !site.silent_hosts.contains(&host)) else { continue };
            if answers(url).await {
                say(&format!("It takes fonts, styles or scripts from {host}, which is now allowed"));
                site.serve.allow_hosts.push(host);
                has_learnt = true;
            } else {
                say(&format!("{host} does not answer, so the site is judged without its fonts and code"));
                site.silent_hosts.insert(host);
            }
        }
        // A bare tag would hide its like on every page.
        let is_particular = |label: &&String| pattern(r"^[\w-]+([.#][a-zA-Z_][\w-]*)+$").is_match(label);
        let unsteady = report.views.iter().filter(|row| row.base_against_base);
        let texts =
            unsteady.flat_map(|row| row.causes.iter().flatten()).filter(|it| it.kind == CauseKind::Text);
        for label in texts.map(|cause| &cause.subject).filter(is_particular) {
            if site.masks.insert(label.clone()) {
                say(&format!("The text of {label} differs on each load, so it is masked"));
                has_learnt = true;
            }
        }
        Ok(((report, path), has_learnt))
    }
}
