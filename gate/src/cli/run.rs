//! `ground-gate run`.

use std::path::{Path, PathBuf};

use anstream::println;
use anyhow::{Result, ensure};
use ground_gate_reports::{Class, Folder, PerfRule, Report, Shard, Verdict, append_job_summary, summary};

use super::ending::Unfinished;
use super::{accept, flags, progress};
use crate::build::WORKTREE;
use crate::run::{self, MoreFlags, Origin, Request, Search};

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
    /// How much may differ: IDENTICAL or ULP [default: the commits' Gate-Class, else IDENTICAL]
    #[arg(long)]
    pub class: Option<Class>,
    /// Cases, views and pages that are meant to change, by name or glob [default: the commits' Gate-Intended]
    #[arg(long, value_delimiter = ',', value_name = "CASES")]
    pub intended: Option<Vec<String>>,
    /// Fail an INTENDED view whose mean perceptual error is past this, such as 0.02 [default: the commits' Gate-Intended-Within]
    #[arg(long, value_name = "ERROR", value_parser = crate::build::perceptual_limit)]
    pub intended_within: Option<f64>,
    /// Let the counts of drawn elements differ; pixels are still judged [default: the commits' Gate-Any-Counts]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    pub any_counts: Option<bool>,
    /// Let the config judge less than the base's did [default: the commits' Gate-Config-Change]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    pub config_change: Option<bool>,
    /// Claims that must hold, such as home:gpuMs=win; or =same, or =zero [default: the commits' Gate-Expect]
    #[arg(long, value_delimiter = ',', value_name = "CLAIMS")]
    pub expect: Option<Vec<String>>,
    /// Costs that are meant, such as home:uploadedBytes, or with a bound, home:gpuMs=15% [default: the commits' Gate-Accept]
    #[arg(long, value_delimiter = ',', value_name = "COSTS")]
    pub accept: Option<Vec<String>>,
    /// Perf rounds before the first verdict [default: 7, or 5 for a clear PASS]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(3..=1000))]
    pub rounds: Option<u16>,
    /// The rule that judges timings: confirmed or bootstrap [default: confirmed]
    #[arg(long, value_name = "RULE")]
    pub perf_rule: Option<PerfRule>,
    /// Seconds for each of the perf and load suites, after which what is undecided is INCOMPLETE [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub time_allowance: Option<u32>,
    /// Views to have open at once, outside the perf suite [default: by the cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// Open fewer views at once if they would take more megabytes than this [default: half of the memory]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u64).range(1..))]
    pub memory: Option<u64>,
    /// Build and load both sides, whatever earlier runs made and saw, and remember no picture
    #[arg(long)]
    pub fresh: bool,
    /// Run only part I of N; `merge` joins the reports
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// On a PASS, copy the candidate's built files to this new folder, to be deployed
    #[arg(long, value_name = "DIR", conflicts_with = "shard")]
    pub save_site: Option<PathBuf>,
    #[arg(skip)]
    pub(crate) search: Option<Search>,
    #[command(flatten)]
    pub output: flags::Output,
    #[command(flatten)]
    pub browser: flags::Browser,
}

pub fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    let shard = numbers.map(|(index, count)| Shard { index, count });
    shard
        .filter(|shard| (1..=shard.count).contains(&shard.index))
        .ok_or("write it as 2/3, counting from 1".into())
}

impl Args {
    fn request(&self, label: String) -> Result<Request> {
        let origin = |name: &String, dist: &Option<PathBuf>| {
            dist.clone().map_or(Origin::Ref(name.clone()), Origin::Folder)
        };
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        let valued = [
            ("--repo", path(&self.place.repo)),
            ("--config", path(&self.place.config)),
            ("--class", self.class.map(|class| class.to_string())),
            ("--intended", self.intended.as_ref().map(|names| names.join(","))),
            ("--intended-within", self.intended_within.map(|limit| limit.to_string())),
            ("--chrome", path(&self.browser.chrome)),
            ("--chrome-args", self.browser.chrome_args.clone()),
        ];
        let valued = valued.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        Ok(Request {
            base: origin(&self.base, &self.base_dist),
            cand: origin(&self.cand, &self.cand_dist),
            selection: self.what.selection()?,
            shard: self.shard,
            class: self.class,
            intended: self.intended.as_deref().map(flags::names),
            perf_rule: self.perf_rule,
            rounds: self.rounds.map(usize::from),
            label,
            browsing: self.browser.browsing()?,
            rerun_flags: valued
                .chain(self.any_counts.map(|any| format!("--any-counts={any}")))
                .chain(self.config_change.map(|is| format!("--config-change={is}")))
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
            self.shard.map(|Shard { index, count }| format!("-{index}-of-{count}")).unwrap_or_default();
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
        perf.time_allowance_s = args.time_allowance.map(f64::from).or(perf.time_allowance_s);
        if let Some(dir) = &args.save_site {
            let is_free = dir.read_dir().map_or(!dir.exists(), |mut entries| entries.next().is_none());
            ensure!(is_free, "--save-site {} holds files already: name a new or empty folder", dir.display());
        }
        let more = MoreFlags {
            any_counts: args.any_counts,
            intended_within: args.intended_within,
            expect: args.expect.as_deref().map(flags::names),
            accept: args.accept.as_deref().map(flags::names),
            jobs: args.jobs.map(usize::from),
            memory_mb: args.memory,
            fresh: args.fresh,
            config_change: args.config_change,
            save_site: args.save_site.clone(),
            search: args.search.clone(),
        };
        let report =
            run::run(&project, (&args.request(label)?, &more), folder.staging(), &progress::listener())
                .await?;
        anyhow::Ok(folder.publish(&report).map(|path| (report, path))?)
    };
    unfinished.end(attempt.await)
}

pub async fn run(args: Args) -> Result<Verdict> {
    let (report, path) = gate(&args).await?;
    append_job_summary(&report)?;
    println!("{}", summary(&report, &path));
    // A shard may be dealt nothing. `merge` gives the run's verdict.
    let dealt_nothing = report.views.is_empty()
        && report.perf.is_empty()
        && report.checks.iter().all(|row| row.verdict.is_none());
    Ok(if dealt_nothing && args.shard.is_some() { Verdict::Pass } else { report.verdict })
}
