//! `ground-gate run`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use clap::{Args as _, FromArgMatches};
use ground_gate_reports::{Folder, Report, Shard, Verdict};
use url::Url;

use super::ending::Unfinished;
use super::{accept, flags, progress};
use crate::build::WORKTREE;
use crate::events::Listener;
use crate::run::{self, Flags, Kept, Origin, Request, Search};
use crate::secrets::HEADERS;

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub place: flags::Where,
    /// The commit to compare with
    #[arg(long, value_name = "REF", default_value = "HEAD")]
    pub base: String,
    /// The commit to judge, or WORKTREE for the files as they stand
    #[arg(long, value_name = "REF", default_value = WORKTREE)]
    pub cand: String,
    /// A built site to take as the base
    #[arg(long, value_name = "DIR")]
    pub base_dist: Option<PathBuf>,
    /// A built site to take as the candidate
    #[arg(long, value_name = "DIR")]
    pub cand_dist: Option<PathBuf>,
    /// A running or deployed site to take as the base. GROUND_GATE_BASE_HEADER may hold a header for it
    #[arg(long, value_name = "URL", conflicts_with = "base_dist")]
    pub base_url: Option<String>,
    /// The same for the candidate, with GROUND_GATE_CAND_HEADER
    #[arg(long, value_name = "URL", conflicts_with = "cand_dist")]
    pub cand_url: Option<String>,
    #[command(flatten)]
    pub what: flags::What,
    #[command(flatten)]
    pub flags: Flags,
    #[arg(skip)]
    pub search: Option<Search>,
    #[arg(skip)]
    pub kept: Option<Rc<Kept>>,
    #[command(flatten)]
    pub output: flags::Output,
    #[command(flatten)]
    pub browser: flags::Browser,
}

/// No error repeats it, since it may hold a secret.
fn site_url(text: &str, variable: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let url = url.context("--base-url and --cand-url take an address such as https://example.com")?;
    ensure!(
        url.username().is_empty() && url.password().is_none() && url.query().is_none(),
        "a site's URL is shown in the report, so it may have no password and no query: put a header or a cookie in {variable}"
    );
    Ok(url)
}

impl Args {
    /// The first word is the command's name.
    pub fn parse(words: &[impl Into<OsString> + Clone]) -> Result<Self, clap::Error> {
        let parser = Self::augment_args(clap::Command::new("run")).args_override_self(true);
        Self::from_arg_matches(&parser.try_get_matches_from(words.iter().cloned())?)
    }

    fn request(&self, label: String) -> Result<Request> {
        let origin = |name: &String, dist: &Option<PathBuf>, url: &Option<String>, variable| match url {
            Some(url) => site_url(url, variable).map(|url| Origin::Url(url, variable)),
            None => Ok(dist.clone().map_or(Origin::Ref(name.clone()), Origin::Folder)),
        };
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        let valued = [
            ("--repo", path(&self.place.repo)),
            ("--config", path(&self.place.config)),
            ("--class", self.flags.class.map(|class| class.to_string())),
            ("--intended", self.flags.intended.as_ref().map(|names| names.join(","))),
            ("--intended-within", self.flags.intended_within.map(|limit| limit.to_string())),
            ("--browser", Some(self.what.browsers.join(",")).filter(|list| !list.is_empty())),
            ("--firefox", path(&self.browser.firefox)),
            ("--chrome", path(&self.browser.chrome)),
            ("--chrome-args", self.browser.chrome_args.clone()),
        ];
        let valued = valued.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        let mut flags = self.flags.clone();
        for list in [&mut flags.intended, &mut flags.expect, &mut flags.accept].into_iter().flatten() {
            *list = flags::names(list);
        }
        Ok(Request {
            base: origin(&self.base, &self.base_dist, &self.base_url, HEADERS[0])?,
            cand: origin(&self.cand, &self.cand_dist, &self.cand_url, HEADERS[1])?,
            selection: self.what.selection()?,
            flags,
            search: self.search.clone(),
            kept: self.kept.clone(),
            label,
            browsing: self.browser.browsing()?,
            rerun_flags: valued
                .chain(self.flags.any_counts.map(|any| format!("--any-counts={any}")))
                .chain(self.flags.config_change.map(|is| format!("--config-change={is}")))
                .chain(self.browser.allow_software.then(|| "--allow-software".into()))
                .chain(self.browser.force_software.then(|| "--force-software".into()))
                .collect(),
        })
    }

    /// Takes the report's folder, and gives its label. `root` is the repository's.
    pub fn claim(&self, root: &Path) -> Result<(Folder, String)> {
        let name = |name: &str, dist: &Option<PathBuf>, url: &Option<String>| {
            let folder = dist.as_deref().map(|dir| dir.file_name().map_or(Path::new("dist"), Path::new));
            let host = url.as_ref().map(|url| {
                Url::parse(url).ok().and_then(|url| url.host_str().map(String::from)).unwrap_or("url".into())
            });
            host.unwrap_or(folder.map_or(name.to_owned(), |folder| folder.display().to_string()))
        };
        let part =
            self.flags.shard.map(|Shard { index, count }| format!("-{index}-of-{count}")).unwrap_or_default();
        let sides = format!(
            "{}-vs-{}",
            name(&self.base, &self.base_dist, &self.base_url),
            name(&self.cand, &self.cand_dist, &self.cand_url)
        );
        self.output.claim(root, &(sides + &part))
    }
}

/// Runs the gate and publishes its report. Gives the report and the path of `report.md`.
pub async fn gate(args: &Args) -> Result<(Report, PathBuf)> {
    gate_with(args, &progress::listener()).await
}

pub async fn gate_with(args: &Args, events: Listener<'_>) -> Result<(Report, PathBuf)> {
    let place = args.place.find();
    let root = match place {
        Err(error) if args.output.out.is_none() => return Err(error),
        _ => place.as_ref().map(|place| place.root.clone()).unwrap_or_default(),
    };
    let (folder, label) = args.claim(&root)?;
    if args.search.is_none() {
        accept::note_last_report(&root, folder.path());
    }
    let unfinished = Unfinished::new(&folder);
    let attempt = async {
        let mut project = place?.open()?;
        let perf = &mut project.config.perf;
        perf.time_allowance_s = args.flags.time_allowance.map(f64::from).or(perf.time_allowance_s);
        if let Some(dir) = &args.flags.save_site {
            let is_free = dir.read_dir().map_or(!dir.exists(), |mut entries| entries.next().is_none());
            ensure!(is_free, "--save-site {} holds files already: name a new or empty folder", dir.display());
        }
        let report = run::run(&project, &args.request(label)?, folder.staging(), events).await?;
        anyhow::Ok(folder.publish(&report).map(|path| (report, path))?)
    };
    unfinished.end(attempt.await)
}

pub async fn run(args: Args) -> Result<Verdict> {
    let (report, path) = gate(&args).await?;
    super::ending::tell(&report, &path)?;
    // A shard may be dealt nothing. `merge` gives the run's verdict.
    let dealt_nothing = report.views.is_empty()
        && report.perf.is_empty()
        && report.checks.iter().all(|row| row.verdict.is_none());
    Ok(if dealt_nothing && args.flags.shard.is_some() { Verdict::Pass } else { report.verdict })
}
