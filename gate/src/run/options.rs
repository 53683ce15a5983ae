//! The options that a run is judged under: flags first, then commit trailers, then the config.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use ground_gate_reports::{Class, Intended, Limits, Options, PerfRule};
use ground_gate_scenes::{Config, ViewName, unknown_name};

use super::{Request, claims};
use crate::build::{Key, Trailers};

const DEFAULT_ROUNDS: usize = 7;
const EARLY_ROUNDS: usize = 5;
const DEFAULT_CERTIFY: f64 = 0.1;

fn names_view(configs: &[&Config], name: &str) -> bool {
    if name.starts_with("edit:") || configs.iter().any(|config| config.added_view(name).is_some()) {
        return true;
    }
    let name = ViewName::new(name);
    configs
        .iter()
        .flat_map(|config| &config.cases)
        .flat_map(|case| case.nameable_views())
        .any(|view| name.names(&view))
}

/// Refuses a name in `--intended` that is no case, view or edit.
pub fn check_intended(configs: &[&Config], names: &[String]) -> Result<()> {
    let cases = configs.iter().flat_map(|config| &config.cases).map(|case| &*case.name);
    match names.iter().find(|name| !names_view(configs, name)) {
        Some(name) => Err(anyhow!("--intended: {}", unknown_name("case", name, BTreeSet::from_iter(cases)))),
        None => Ok(()),
    }
}

/// Drops each trailer that names no view, with a warning: its case may have been renamed since.
pub fn drop_unknown(options: &mut Options, configs: &[&Config]) -> Vec<String> {
    let unknown = options.intended.extract_if(.., |each| !names_view(configs, &each.name));
    unknown
        .map(|each| format!("There is no case {}, which {} declares INTENDED.", each.name, each.from))
        .collect()
}

/// The limits of the ULP class, with any that the config sets.
pub fn limits(config: &Config) -> Limits {
    let (own, default) = (&config.limits, Limits::default());
    Limits {
        energy: own.energy.unwrap_or(default.energy),
        tile_p999: own.tile_p999.unwrap_or(default.tile_p999),
        pick_nodes: own.pick_nodes.unwrap_or(default.pick_nodes),
        mean_level: own.mean_level.unwrap_or(default.mean_level),
        tile_level: own.tile_level.unwrap_or(default.tile_level),
        drift_level: own.drift_level.or(own.mean_level).unwrap_or(default.drift_level),
        patch: own.patch.unwrap_or(default.patch),
        large_flips: own.large_flips.unwrap_or(default.large_flips),
    }
}

/// A trailer that a flag overrides is not read, so it may be mistyped.
pub fn options(
    config: &Config,
    Request { flags, selection, .. }: &Request,
    trailers: &Trailers,
) -> Result<Options> {
    let class = match flags.class {
        Some(class) => Some((class, "--class".into())),
        None => trailers.class()?.or(parsed(&config.class)?.map(|class| (class, "the config".into()))),
    };
    let (class, class_from) = class.unwrap_or((Class::Identical, "the default".into()));
    let intended = match &flags.intended {
        Some(names) => {
            names.iter().map(|name| Intended { name: name.clone(), from: "--intended".into() }).collect()
        }
        None => trailers
            .with(Key::Intended)
            .map(|it| Intended { name: it.value.clone(), from: it.origin() })
            .collect(),
    };
    let intended_within = match flags.intended_within {
        Some(limit) => Some((limit, "--intended-within".into())),
        None => trailers.intended_within()?,
    };
    let any_counts = match flags.any_counts {
        Some(declared) => declared.then(|| "--any-counts".into()),
        None => {
            let trailer = trailers.affirming(Key::AnyCounts)?.first().map(|it| it.origin());
            trailer.or(config.any_counts.then(|| "the config".into()))
        }
    };

    let perf_rule = flags.perf_rule.or(parsed(&config.perf.rule)?).unwrap_or_default();
    Ok(Options {
        suites: selection.suites.iter().map(|suite| suite.name().into()).collect(),
        class,
        class_from,
        intended,
        intended_within,
        any_counts,
        claims: claims::declared(flags, trailers)?,
        only: selection.only.clone(),
        backends: selection.backends.iter().map(|backend| backend.name().into()).collect(),
        browsers: selection.browsers.iter().map(|browser| browser.name().into()).collect(),
        dsf: selection.dsf.clone(),
        limits: limits(config),
        perf_rule,
        certify: config.perf.certify.unwrap_or(DEFAULT_CERTIFY),
        rounds: flags.rounds.map_or(DEFAULT_ROUNDS, usize::from),
        early_rounds: (flags.rounds.is_none() && perf_rule == PerfRule::Confirmed).then_some(EARLY_ROUNDS),
        shard: flags.shard,
        config: String::new(),
    })
}

/// A choice that the config keeps as text, such as a class, as its type.
pub fn parsed<T: std::str::FromStr<Err = String>>(text: &Option<String>) -> Result<Option<T>> {
    text.as_deref().map(str::parse).transpose().map_err(anyhow::Error::msg)
}
