//! `ground-gate run`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use clap::{Args as _, FromArgMatches};
use ground_gate_reports::{Folder, Report, Shard, Verdict};

use super::ending::Unfinished;
use super::{accept, flags, progress};
use crate::build::WORKTREE;
use crate::run::{self, Flags, Kept, Origin, Request, Search};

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

impl Args {
    /// The first word is the command's name.
    pub fn parse(words: &[impl Into<OsString> + Clone]) -> Result<Self, clap::Error> {
        let parser = Self::augment_args(clap::Command::new("run")).args_override_self(true);
        Self::from_arg_matches(&parser.try_get_matches_from(words.iter().cloned())?)
    }

    fn request(&self, label: String) -> Result<Request> {
        let origin = |name: &String, dist: &Option<PathBuf>| {
            dist.clone().map_or(Origin::Ref(name.clone()), Origin::Folder)
        };
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        let valued = [
            ("--repo", path(&self.place.repo)),
            ("--config", path(&self.place.config)),
            ("--class", self.flags.class.map(|class| class.to_string())),
            ("--intended", self.flags.intended.as_ref().map(|names| names.join(","))),
            ("--intended-within", self.flags.intended_within.map(|limit| limit.to_string())),
            ("--chrome", path(&self.browser.chrome)),
            ("--chrome-args", self.browser.chrome_args.clone()),
        ];
        let valued = valued.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        let mut flags = self.flags.clone();
        for list in [&mut flags.intended, &mut flags.expect, &mut flags.accept].into_iter().flatten() {
            *list = flags::names(list);
        }
        Ok(Request {
            base: origin(&self.base, &self.base_dist),
            cand: origin(&self.cand, &self.cand_dist),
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
        let name = |name: &str, dist: &Option<PathBuf>| {
            let folder = dist.as_deref().map(|dir| dir.file_name().map_or(Path::new("dist"), Path::new));
            folder.map_or(name.to_owned(), |folder| folder.display().to_string())
        };
        let part =
            self.flags.shard.map(|Shard { index, count }| format!("-{index}-of-{count}")).unwrap_or_default();
        let sides = format!("{}-vs-{}", name(&self.base, &self.base_dist), name(&self.cand, &self.cand_dist));
        self.output.claim(root, &(sides + &part))
    }
}

/// Runs the gate and publishes its report. Gives the report and the path of `report.md`.
pub async fn gate(args: &Args) -> Result<(Report, PathBuf)> {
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
        let report =
            run::run(&project, &args.request(label)?, folder.staging(), &progress::listener()).await?;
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
