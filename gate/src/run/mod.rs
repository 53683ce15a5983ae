//! A run, as a list of stages: plan, build, serve, drive, judge.

mod account;
mod builder;
mod claims;
mod config_changes;
mod configs;
mod declare;
mod declared;
mod drive;
mod fixtures;
mod part;
mod project;
mod renderer;
mod scrub;
mod sites;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result};
use ground_gate_reports::{Class, Machine, Options, PerfRule, Report, SCHEMA, Shard, Verdict};
use ground_gate_scenes::{Config, Plan, Selection, Suite};

pub(crate) use builder::{Builder, Order, batch_for};
use configs::Configs;
pub(crate) use declare::limits;
pub(crate) use declared::is_named;
use drive::Drive;
use part::Part;
pub use project::{Origin, Place, Project, Site};
pub use renderer::Browsing;
use sites::Sites;
pub(crate) use sites::early_plan;

use crate::browser::Room;
use crate::build::{self, Batch, Outdated, Source};
use crate::events::{Event, Listener};
use crate::jobs;
use crate::suites::Stage;

#[derive(Debug, Clone)]
pub struct Request {
    pub base: Origin,
    pub cand: Origin,
    pub selection: Selection,
    pub shard: Option<Shard>,
    pub class: Option<Class>,
    /// With `None`, the commits' trailers decide.
    pub intended: Option<Vec<String>>,
    pub perf_rule: Option<PerfRule>,
    pub rounds: Option<usize>,
    pub label: String,
    pub browsing: Browsing,
    /// Flags that a command to rerun one view must repeat.
    pub rerun_flags: Vec<String>,
}

/// The flags that have been added since the fields of `Request` were released.
#[derive(Debug, Clone, Default)]
pub(crate) struct MoreFlags {
    /// With `None`, the commits' trailers and the config decide.
    pub any_counts: Option<bool>,
    pub intended_within: Option<f64>,
    pub expect: Option<Vec<String>>,
    pub accept: Option<Vec<String>>,
    pub jobs: Option<usize>,
    pub memory_mb: Option<u64>,
    /// Build and load both sides whatever earlier runs made and saw.
    pub fresh: bool,
    pub config_change: Option<bool>,
    /// Where the candidate's files go if it passes.
    pub save_site: Option<PathBuf>,
    pub search: Option<Search>,
}

/// What the runs of one bisection share.
#[derive(Debug, Clone)]
pub(crate) struct Search {
    pub batch: Batch,
    /// The declarations up to this commit hold for each that is tried.
    pub last: Source,
}

impl MoreFlags {
    fn range_end<'a>(&'a self, cand: &'a Source) -> &'a Source {
        self.search.as_ref().map_or(cand, |search| &search.last)
    }

    fn jobs_for(&self, plan: &Plan, events: Listener) -> (usize, Room) {
        let (wanted, megabytes) =
            (self.jobs.unwrap_or_else(jobs::for_cores), self.memory_mb.unwrap_or_else(jobs::default_budget));
        let fit = jobs::that_fit(megabytes, plan.views());
        if fit < wanted {
            events(Event::Note(&format!(
                "Opening {fit} of {wanted} views at once, to stay within {megabytes} MB (--memory)"
            )));
        }
        (wanted.min(fit), Room::new(megabytes, wanted.min(fit)))
    }
}

/// Runs the gate, writing pictures and logs under `report_dir`. An error means that it could not run.
pub(crate) async fn run(
    project: &Project,
    flags @ (request, more): (&Request, &MoreFlags),
    report_dir: &Path,
    events: Listener<'_>,
) -> Result<Report> {
    let began = Instant::now();
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let mut report = match attempt(project, flags, (report_dir, events), !more.fresh).await {
        Err(error) if error.is::<Outdated>() => attempt(project, flags, (report_dir, events), false).await,
        outcome => outcome,
    }?;
    account::add_reruns(&mut report, request);
    remove_unused_pictures(&mut report, report_dir)?;
    scrub::scrub(&mut report, &project.secrets())?;
    Ok(Report { started, seconds: began.elapsed().as_secs_f64(), ..report })
}

/// With `resume`, it takes the builds of an earlier run of the same two sides.
async fn attempt(
    project: &Project,
    flags @ (request, more): (&Request, &MoreFlags),
    (report_dir, events): (&Path, Listener<'_>),
    resume: bool,
) -> Result<Report> {
    let (base, cand) = (project.resolve(&request.base)?, project.resolve(&request.cand)?);
    let commits = base.as_ref().zip(cand.as_ref());
    let trailers =
        commits.map(|(base, cand)| project.repo()?.trailers(base, more.range_end(cand))).transpose()?;
    let trailers = trailers.unwrap_or_default();
    let configs = Configs::of(project, commits.map(Into::into), &trailers, more.config_change)?;
    let options = |config: &Config| {
        anyhow::Ok(Options {
            config: project.checksum.clone(),
            ..declare::options(config, flags, &trailers)?
        })
    };
    let (own_options, early) =
        (options(&project.config)?, before_the_builds(&project.config, request, &configs)?);

    let sides = [(&request.base, &base, &configs.recipes[0]), (&request.cand, &cand, &configs.recipes[1])];
    let orders = sides.map(|(origin, source, recipe)| Order { origin, source: source.as_ref(), recipe });
    let batch = more
        .search
        .as_ref()
        .map_or_else(|| batch_for(project, &orders, resume), |it| Ok(it.batch.clone()))?;
    let builder = Builder { project, batch, report_dir, events };
    let stage_for = async |config: &Config, mut plan: Plan| {
        if plan.views().next().is_none() {
            return Ok(None);
        }
        request.browsing.stage_in(project.root(), config, &mut plan, events).await.map(Some)
    };
    events(Event::Began { stage: "build", items: 2 });
    let (sites, stage) =
        tokio::try_join!(Sites::build(&builder, &configs, orders), stage_for(&project.config, early))?;
    let same_builds = sites.base.site.is_same_as(&sites.cand, configs.recipes[0] == configs.recipes[1]);
    if same_builds {
        events(Event::Note("The two builds are the same, so this run judges no change"));
    }

    let mut warnings = [&trailers.warnings[..], &configs.warnings, &sites.warnings].concat();
    let mut own = Part::new(project, &project.config, &sites, own_options)?;
    let held =
        configs.held.as_ref().map(|held| Part::new(project, &held.config, &sites, options(&held.config)?));
    let unusable = |error| {
        warnings.push(format!("The base's config fits neither build, so it judged nothing: {error:#}"))
    };
    let mut held = held.and_then(|held| held.map_err(unusable).ok());
    let mut not_verified =
        part::plan(&mut own, held.as_mut().zip(configs.held.as_ref()), &request.selection)?;
    let judging = Vec::from_iter([&own.config].into_iter().chain(held.as_ref().map(|held| &held.config)));
    declare::check_intended(&judging, request.intended.as_deref().unwrap_or_default())?;
    warnings.extend(declare::drop_unknown(&mut own.options, &judging));
    not_verified.extend(sites.base.committed().map(|_| account::shared_content(&own.config)));
    not_verified.extend(claims::unjudged(&own.options.claims, &own.config, &request.selection, &own.plan)?);
    if let Some(Shard { index, count }) = request.shard {
        Plan::keep_shard([&mut own].into_iter().chain(&mut held).map(|part| &mut part.plan), index, count);
    }

    let drive =
        Drive { request, more, builder: &builder, configs: &configs, trailers: &trailers, sites: &sites };
    let mut report = drive.judge(&mut own, stage).await?;
    not_verified.extend(account::shrunk_sizes(&own.config).filter(|_| report.machine.software));
    report.not_verified.splice(..0, not_verified);
    report.warnings.splice(..0, warnings);
    if let Some(mut held) = held.filter(|held| !held.plan.is_empty()) {
        events(Event::Note("Judging what the base's config would have"));
        let judged = async {
            let stage = stage_for(&held.config, held.plan.clone()).await?;
            drive.judge(&mut held, stage).await
        };
        let judged =
            judged.await.context("cannot judge by the base's config (`Gate-Config-Change: true` skips it)");
        part::fold_in(&mut report, judged?);
    }
    let verdict = report.overall();
    if let Some(to) = more.save_site.as_ref().filter(|_| verdict == Verdict::Pass) {
        build::save(&sites.cand.built.site, to)?;
    }
    Ok(Report {
        schema: SCHEMA,
        verdict,
        gate_version: env!("CARGO_PKG_VERSION").into(),
        label: request.label.clone(),
        base: sites.base.site.side.clone(),
        candidate: sites.cand.side.clone(),
        same_builds,
        manual: own.config.manual,
        ..report
    })
}

/// Refuses what names it can without waiting for a build, and gives the plan that the browser is started for.
fn before_the_builds(config: &Config, request: &Request, configs: &Configs) -> Result<Plan> {
    if configs.held.is_some() {
        return Ok(early_plan(config, &Selection { only: Vec::new(), ..request.selection.clone() })
            .unwrap_or_default());
    }
    let mut early = early_plan(config, &request.selection)?;
    if !config.has_pages() {
        declare::check_intended(&[config], request.intended.as_deref().unwrap_or_default())?;
        request.shard.inspect(|shard| Plan::keep_shard([&mut early], shard.index, shard.count));
    }
    Ok(early)
}

/// A view may have been compared more than once, and has one row.
fn remove_unused_pictures(report: &mut Report, report_dir: &Path) -> Result<()> {
    let used = BTreeSet::from_iter(report.files_mut().map(|name| report_dir.join(name)));
    let pictures = std::fs::read_dir(report_dir.join("images"))?.flatten().map(|entry| entry.path());
    Ok(pictures.filter(|path| !used.contains(path)).try_for_each(std::fs::remove_file)?)
}

fn runs(selection: &Selection, suite: Suite) -> bool {
    if selection.suites.is_empty() { &Suite::ALL[..] } else { &selection.suites }.contains(&suite)
}

pub fn machine(stage: Option<&Stage>) -> Machine {
    let mut machine = Machine {
        os: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        cores: std::thread::available_parallelism().map_or(1, usize::from),
        ..Machine::default()
    };
    if let Some(stage) = stage {
        stage.fleet.describe(&mut machine);
    }
    machine
}

/// A choice that the config keeps as text, such as a class, as its type.
pub(crate) fn parsed<T: std::str::FromStr<Err = String>>(text: &Option<String>) -> Result<Option<T>> {
    text.as_deref().map(str::parse).transpose().map_err(anyhow::Error::msg)
}
