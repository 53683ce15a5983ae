//! A run, as a list of stages: plan, build, serve, drive, judge.

mod account;
mod claims;
mod declare;
mod drive;
mod project;
mod renderer;
mod sites;

use std::path::Path;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use ground_gate_reports::{Class, Machine, PerfRule, Report, SCHEMA, Shard};
use ground_gate_scenes::{Plan, Selection, Suite};

use drive::Drive;
pub use project::{Origin, Place, Project, Site};
pub use renderer::Browsing;
use sites::Sites;
pub(crate) use sites::early_plan;

use crate::browser::Room;
use crate::events::{Event, Listener};
use crate::jobs;
use crate::suites::Stage;
use crate::suites::checks::{self, Observations, Subject};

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

/// Runs the gate, writing pictures and logs under `report_dir`. An error means that it could not run.
pub async fn run(
    project: &Project,
    request: &Request,
    report_dir: &Path,
    events: Listener<'_>,
) -> Result<Report> {
    run_with(project, request, &MoreFlags::default(), report_dir, events).await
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
    pub fresh: bool,
}

impl MoreFlags {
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

pub(crate) async fn run_with(
    project: &Project,
    request: &Request,
    more: &MoreFlags,
    report_dir: &Path,
    events: Listener<'_>,
) -> Result<Report> {
    let began = Instant::now();
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let intended = request.intended.as_deref().unwrap_or_default();
    let mut early = early_plan(&project.config, &request.selection)?;
    if !project.config.has_pages() {
        declare::check_intended(&project.config, intended)?;
        request.shard.inspect(|shard| early.keep_shard(shard.index, shard.count));
    }

    let (base, cand) = (project.resolve(&request.base)?, project.resolve(&request.cand)?);
    let commits = base.as_ref().zip(cand.as_ref());
    let undeclared = commits.filter(|_| request.class.is_none() || request.intended.is_none());
    let declared = undeclared.map(|(base, cand)| project.repo()?.declarations(base, cand)).transpose()?;
    let any_counts = declare::any_counts(project, more.any_counts, commits)?;
    let intended_within = declare::intended_within(project, more.intended_within, commits)?;
    let claims = claims::declared(project, more, commits)?;
    let configs_differ = commits.map_or(Ok(false), |(base, cand)| project.configs_differ(base, cand))?;

    events(Event::Began { stage: "build", items: 2 });
    let stage = async {
        if early.views().next().is_none() {
            return Ok(None);
        }
        request.browsing.stage_in(project.root(), &project.config, &mut early, events).await.map(Some)
    };
    let (sites, mut stage) =
        tokio::try_join!(Sites::build(project, request, (base, cand), report_dir, events), stage)?;
    let Sites { base, cand, .. } = &sites;

    let pages = sites.pages(&project.config)?;
    let config = &project.config.with_pages(&pages.urls())?;
    let mut plan = Plan::new(config, &request.selection)?;
    declare::check_intended(config, intended)?;
    let mut not_verified = account::not_verified(config, &request.selection, &plan);
    not_verified.extend(sites.committed().map(|_| account::shared_content(config)));
    sites::drop_missing_pages(&mut plan, &pages);
    not_verified.extend(claims::unjudged(&claims, config, &request.selection, &plan)?);
    let perf_views = plan.perf.len();
    request.shard.inspect(|shard| plan.keep_shard(shard.index, shard.count));
    if let Some(stage) = &mut stage {
        if stage.fleet.graphics.is_software() {
            plan.shrink(&config.software);
        }
        let (jobs, room) = more.jobs_for(&plan, events);
        (stage.fleet.jobs, stage.fleet.room) = (jobs, room.into());
    }

    let (mut options, mut warnings) = declare::options((project, config), request, declared)?;
    (options.any_counts, options.intended_within, options.claims) = (any_counts, intended_within, claims);
    let by_one_config =
        "The two commits' gate configs differ. Both builds were judged by the working tree's.";
    warnings.extend(configs_differ.then(|| by_one_config.into()));
    warnings.extend(sites.warnings.iter().cloned());
    let same_builds = base.is_same_as(cand, config.build.for_base() == config.build.for_candidate());
    if same_builds {
        events(Event::Note("The two builds are the same, so this run judges no change"));
    }
    let mut report = Report {
        same_builds,
        schema: SCHEMA,
        gate_version: env!("CARGO_PKG_VERSION").into(),
        label: request.label.clone(),
        started,
        base: base.side.clone(),
        candidate: cand.side.clone(),
        machine: machine(stage.as_ref()),
        options,
        warnings,
        not_verified,
        manual: config.manual.clone(),
        ..Report::default()
    };
    report.not_verified.extend(account::shrunk_sizes(config).filter(|_| report.machine.software));
    let seen = match &stage {
        Some(stage) => {
            let drive = Drive {
                project,
                stage,
                sites: &sites,
                pages: &pages,
                plan: &plan,
                fresh: more.fresh,
                perf_views,
                stochastic_rows: crate::suites::exact::stochastic_rows(config),
                selection: &request.selection,
            };
            drive.all_suites(&mut report, report_dir).await?
        }
        None => vec![Observations::default(), Observations::default()],
    };
    let [old, new] =
        [(base, &seen[0]), (cand, &seen[1])].map(|(site, seen)| Subject { tree: project.tree(site), seen });
    report.checks = checks::judge_in(
        project.root(),
        &plan.checks,
        [&old, &new],
        stage.as_ref().map(|stage| &stage.fleet.graphics),
    )?;
    checks::oracle::illustrate(&plan.checks, &mut report.checks, new.seen, [project.root(), report_dir])?;
    events(Event::Began { stage: "checks", items: report.checks.len() });
    report.checks.iter().for_each(|row| events(Event::Done { item: &row.name, verdict: row.verdict }));

    request.browsing.note_software_webgpu(config, &mut report);
    account::add_reruns(&mut report, request);
    report.seconds = began.elapsed().as_secs_f64();
    report.verdict = report.overall();
    Ok(report)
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
