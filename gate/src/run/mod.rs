//! A run, as a list of stages: plan, build, serve, drive, judge.

mod builder;
mod caveats;
mod checking;
mod claims;
mod config_changes;
mod configs;
mod declared;
mod drive;
mod fixtures;
mod following;
mod kept;
mod options;
mod part;
mod project;
mod renderer;
mod request;
mod scrub;
mod sites;
mod sources;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, ensure};
pub use builder::{Builder, Order, batch_for};
use configs::Configs;
pub use declared::is_named;
use drive::Drive;
pub use following::{declare_edits, is_edit_named};
use ground_gate_reports::{Options, Report, SCHEMA, Shard, Verdict};
use ground_gate_scenes::{Config, Plan, Selection};
pub use kept::Kept;
pub use options::{limits, parsed};
use part::Part;
pub use project::{Origin, Place, Project, Site};
pub use renderer::{Browsing, loader, machine};
pub use request::{Flags, Request, Search, shard};
use sites::Sites;
pub use sites::early_plan;

use crate::build::{self, Outdated};
use crate::events::{Event, Listener};

/// Runs the gate, writing pictures and logs under `report_dir`. An error means that it could not run.
pub async fn run(
    project: &Project,
    request: &Request,
    report_dir: &Path,
    events: Listener<'_>,
) -> Result<Report> {
    let began = Instant::now();
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let mut report = match attempt(project, request, report_dir, events, !request.flags.fresh).await {
        Err(error) if error.is::<Outdated>() => attempt(project, request, report_dir, events, false).await,
        outcome => outcome,
    }?;
    caveats::add_reruns(&mut report, request);
    remove_unused_pictures(&mut report, report_dir)?;
    scrub::scrub(&mut report, &project.secrets())?;
    Ok(Report { started, seconds: began.elapsed().as_secs_f64(), ..report })
}

/// With `resume`, it takes the builds of an earlier run of the same two sides.
async fn attempt(
    project: &Project,
    request: &Request,
    report_dir: &Path,
    events: Listener<'_>,
    resume: bool,
) -> Result<Report> {
    let has_server = project.config.serve.command.is_some() || matches!(request.cand, Origin::Url(..));
    ensure!(
        request.flags.save_site.is_none() || !has_server,
        "a site with a server has no folder to save: leave out --save-site"
    );
    let (base, cand) = (project.resolve(&request.base)?, project.resolve(&request.cand)?);
    let commits = base.as_ref().zip(cand.as_ref());
    let trailers =
        commits.map(|(base, cand)| project.repo()?.trailers(base, request.range_end(cand))).transpose()?;
    let trailers = trailers.unwrap_or_default();
    let configs = Configs::of(project, commits.map(Into::into), &trailers, request.flags.config_change)?;
    let options_for = |config: &Config| {
        anyhow::Ok(Options {
            config: project.checksum.clone(),
            ..options::options(config, request, &trailers)?
        })
    };
    let (own_options, early) =
        (options_for(&project.config)?, before_the_builds(&project.config, request, &configs)?);

    let sides = [(&request.base, &base, &configs.recipes[0]), (&request.cand, &cand, &configs.recipes[1])];
    let orders = sides.map(|(origin, source, recipe)| Order { origin, source: source.as_ref(), recipe });
    let batch = match (&request.search, &request.kept) {
        (Some(search), _) => search.batch.clone(),
        (_, Some(kept)) if resume => kept.batch(project)?,
        _ => batch_for(project, &orders, resume)?,
    };
    let builder = Builder { project, batch, report_dir, events };
    let start = async |config: &Config, plan: Plan| {
        if plan.views().next().is_none() {
            return Ok(None);
        }
        match request.kept.as_ref().and_then(|kept| kept.take_fleet(project, config)) {
            Some(fleet) => Ok(Some(fleet)),
            None => request.browsing.start(project.root(), config, &plan, events).await.map(Some),
        }
    };
    events(Event::Began { stage: "build", items: 2 });
    let (sites, fleet) =
        tokio::try_join!(Sites::build(&builder, &configs, orders), start(&project.config, early))?;
    let same_builds = sites.base.site.is_same_as(&sites.cand, configs.recipes[0] == configs.recipes[1]);
    if same_builds {
        events(Event::Note("The two builds are the same, so this run judges no change"));
    }

    let mut warnings = [&trailers.warnings[..], &configs.warnings, &sites.warnings].concat();
    let mut own = Part::new(project, &project.config, &sites, own_options).await?;
    let held = match &configs.held {
        Some(held) => {
            Some(async { Part::new(project, &held.config, &sites, options_for(&held.config)?).await }.await)
        }
        None => None,
    };
    let unusable = |error| {
        warnings.push(format!("The base's config fits neither build, so it judged nothing: {error:#}"))
    };
    let mut held = held.and_then(|held| held.map_err(unusable).ok());
    let mut not_verified =
        part::plan(&mut own, held.as_mut().zip(configs.held.as_ref()), &request.selection)?;
    let judging = Vec::from_iter([&own.config].into_iter().chain(held.as_ref().map(|held| &held.config)));
    options::check_intended(&judging, request.flags.intended.as_deref().unwrap_or_default())?;
    warnings.extend(options::drop_unknown(&mut own.policy.options, &judging));
    not_verified.extend(sites.base.committed().map(|_| caveats::shared_content(&own.config)));
    not_verified.extend(claims::unjudged(
        &own.policy.options.claims,
        &own.config,
        &request.selection,
        &own.plan,
    )?);
    if let Some(Shard { index, count }) = request.flags.shard {
        Plan::keep_shard([&mut own].into_iter().chain(&mut held).map(|part| &mut part.plan), index, count);
    }

    let drive = Drive {
        request,
        builder: &builder,
        configs: &configs,
        trailers: &trailers,
        sites: &sites,
        has_same_builds: same_builds,
    };
    let mut report = drive.judge(&mut own, fleet).await?;
    not_verified.extend(caveats::shrunk_sizes(&own.config).filter(|_| report.machine.software));
    report.not_verified.splice(..0, not_verified);
    report.warnings.splice(..0, warnings);
    if let Some(mut held) = held.filter(|held| !held.plan.is_empty()) {
        events(Event::Note("Judging what the base's config would have"));
        let judged = async {
            let fleet = start(&held.config, held.plan.clone()).await?;
            drive.judge(&mut held, fleet).await
        };
        let judged =
            judged.await.context("cannot judge by the base's config (`Gate-Config-Change: true` skips it)");
        part::fold_in(&mut report, judged?);
    }
    sites.base.ensure_sound(&sites.cand)?;
    sites.add_caveats(&project.config, &mut report);
    if let Some(commits) = commits
        && let Err(error) =
            sources::add(project.repo()?, commits.into(), &configs.content(), &mut report.views)
    {
        events(Event::Note(&format!("No source lines are given: {error:#}")));
    }
    let verdict = report.overall();
    if let Some(to) = request.flags.save_site.as_ref().filter(|_| verdict == Verdict::Pass) {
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
        options::check_intended(&[config], request.flags.intended.as_deref().unwrap_or_default())?;
        request.flags.shard.inspect(|shard| Plan::keep_shard([&mut early], shard.index, shard.count));
    }
    Ok(early)
}

/// A view may have been compared more than once, and has one row.
fn remove_unused_pictures(report: &mut Report, report_dir: &Path) -> Result<()> {
    let used = BTreeSet::from_iter(report.files_mut().map(|name| report_dir.join(name)));
    let pictures = std::fs::read_dir(report_dir.join("images"))?.flatten().map(|entry| entry.path());
    Ok(pictures.filter(|path| !used.contains(path)).try_for_each(std::fs::remove_file)?)
}
