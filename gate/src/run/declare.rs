//! The options that a run is judged under: flags first, then commit trailers, then the config.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use ground_gate_reports::{Class, Intended, Options, PerfRule};
use ground_gate_scenes::{Config, ViewName, unknown_name};

use super::{Project, Request, parsed};
use crate::build::{Declarations, Source};

const DEFAULT_ROUNDS: usize = 7;
const EARLY_ROUNDS: usize = 5;
const DEFAULT_CERTIFY: f64 = 0.1;

fn names_view(config: &Config, name: &str) -> bool {
    let name = ViewName::new(name);
    config.cases.iter().flat_map(|case| case.views()).any(|view| name.names(&view))
}

/// Refuses a name in `--intended` that is no case or view.
pub fn check_intended(config: &Config, names: &[String]) -> Result<()> {
    match names.iter().find(|name| !names_view(config, name)) {
        Some(name) => Err(anyhow!(
            "--intended: {}",
            unknown_name("case", name, BTreeSet::from_iter(config.cases.iter().map(|case| &*case.name)))
        )),
        None => Ok(()),
    }
}

/// With a warning for each trailer that names no case: it may have been renamed since. `config` has its pages.
pub fn options(
    (project, config): (&Project, &Config),
    request: &Request,
    declared: Option<Declarations>,
) -> Result<(Options, Vec<String>)> {
    let (class, trailers) =
        declared.map_or((None, Vec::new()), |declared| (declared.class, declared.intended));
    let (class, class_from) = (request.class.map(|class| (class, "--class".into())))
        .or(class)
        .or(parsed(&config.class)?.map(|class| (class, "the config".into())))
        .unwrap_or((Class::Identical, "the default".into()));

    let from_flag = |name: &String| Intended { name: name.clone(), from: "--intended".into() };
    let intended = request.intended.as_ref().map_or(trailers, |names| names.iter().map(from_flag).collect());
    let (intended, unknown): (Vec<_>, Vec<_>) =
        intended.into_iter().partition(|each| names_view(config, &each.name));
    let ignored =
        |each: &Intended| format!("There is no case {}, which {} declares INTENDED.", each.name, each.from);

    let selection = &request.selection;
    let perf_rule = request.perf_rule.or(parsed(&config.perf.rule)?).unwrap_or_default();
    let options = Options {
        suites: selection.suites.iter().map(|suite| suite.name().into()).collect(),
        class,
        class_from,
        intended,
        intended_within: None,
        any_counts: None,
        claims: Vec::new(),
        only: selection.only.clone(),
        backends: selection.backends.iter().map(|backend| backend.name().into()).collect(),
        dsf: selection.dsf.clone(),
        limits: project.limits(),
        perf_rule,
        certify: config.perf.certify.unwrap_or(DEFAULT_CERTIFY),
        rounds: request.rounds.unwrap_or(DEFAULT_ROUNDS),
        early_rounds: (request.rounds.is_none() && perf_rule == PerfRule::Confirmed).then_some(EARLY_ROUNDS),
        shard: request.shard,
        config: project.checksum.clone(),
    };
    Ok((options, unknown.iter().map(ignored).collect()))
}

/// Where it was declared that element counts may differ, if it was.
pub fn any_counts(
    project: &Project,
    flag: Option<bool>,
    commits: Option<(&Source, &Source)>,
) -> Result<Option<String>> {
    if let Some(declared) = flag {
        return Ok(declared.then(|| "--any-counts".into()));
    }
    let trailer = commits.map(|(base, cand)| project.repo()?.declares_any_counts(base, cand)).transpose()?;
    Ok(trailer.flatten().or(project.config.any_counts.then(|| "the config".into())))
}

/// The bound on INTENDED views and where it was declared, if it was.
pub fn intended_within(
    project: &Project,
    flag: Option<f64>,
    commits: Option<(&Source, &Source)>,
) -> Result<Option<(f64, String)>> {
    match (flag, commits) {
        (Some(limit), _) => Ok(Some((limit, "--intended-within".into()))),
        (None, Some((base, cand))) => project.repo()?.declares_intended_within(base, cand),
        (None, None) => Ok(None),
    }
}
