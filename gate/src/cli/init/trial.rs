//! Runs a site against itself, and learns what its config needs for that to pass.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use ground_gate_reports::{CauseKind, Report};
use ground_gate_server::http_client;

use super::deploys::pattern;
use super::files::say;
use super::site::Site;
use super::template;
use crate::browser::host_of;
use crate::cli::{progress, run};
use crate::events::Event;
use crate::pages::{files, is_html, url_of};

/// A stylesheet from one host may name fonts of another, and what then runs may not repeat itself.
const MOST_ROUNDS: usize = 4;
const FEW_PAGES: usize = 4;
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
        let mut pages = Vec::from_iter(files(self.dist)?.into_iter().filter(|file| is_html(file)));
        pages.sort_by_key(|file| (!file.ends_with("index.html"), file.iter().count()));
        let has_many = pages.len() > 2 * FEW_PAGES && site.serve.command.is_none();
        let few = pages
            .iter()
            .take(FEW_PAGES)
            .map(|file| url_of(file).trim_end_matches("index.html").trim_end_matches(".html").to_owned());
        let mut only = has_many.then(|| Vec::from_iter(few).join(","));
        for _ in 1..MOST_ROUNDS {
            let (ran, has_learnt) = self.round(site, only.as_deref()).await?;
            if !has_learnt && only.take().is_none() {
                return Ok(ran);
            }
        }
        Ok(self.round(site, None).await?.0)
    }

    async fn round(&self, site: &mut Site, only: Option<&str>) -> Result<((Report, PathBuf), bool)> {
        std::fs::write(&self.draft, template::config(site, false))?;
        let paths = [
            ("--repo", self.root),
            ("--config", &self.draft),
            ("--base-dist", self.dist),
            ("--cand-dist", self.dist),
        ];
        let mut words = Vec::from(["run", "--fresh", "--label", "init"].map(OsString::from));
        words.extend(paths.into_iter().flat_map(|(flag, path)| [flag.into(), path.into()]));
        words.extend(only.into_iter().flat_map(|only| ["--only".into(), only.into()]));
        let (wanted, progress) = (RefCell::new(BTreeSet::new()), progress::listener());
        let listener = |event: Event| match event {
            Event::Refused(host) => drop(wanted.borrow_mut().insert(host.to_owned())),
            Event::Note(_) => {}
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
                say(&format!(
                    "It wants fonts, styles or scripts from {host}, which does not answer: it is judged without them"
                ));
                site.silent_hosts.insert(host);
            }
        }
        // A bare tag would hide its like on every page.
        let is_particular = |label: &&String| pattern(r"^[\w-]+([.#][a-zA-Z_][\w-]*)+$").is_match(label);
        let causes = report
            .views
            .iter()
            .filter(|row| row.base_against_base)
            .flat_map(|row| row.causes.iter().flatten());
        for label in causes
            .filter(|cause| cause.kind == CauseKind::Text)
            .map(|cause| &cause.subject)
            .filter(is_particular)
        {
            if site.masks.insert(label.clone()) {
                say(&format!("The text of {label} differs on each load, so it is masked"));
                has_learnt = true;
            }
        }
        Ok(((report, path), has_learnt))
    }
}
