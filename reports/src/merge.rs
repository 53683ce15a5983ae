//! Joins the reports of a sharded run. Whatever keeps them from being one whole run becomes a gap.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Options, Report, SCHEMA, Shard, merge_edits};

/// The report that one run over all of the shards would have given. `gaps` says why any could not be read.
pub fn merge(mut shards: Vec<Report>, mut gaps: Vec<String>) -> Report {
    shards.sort_by_key(|report| shard_of(report).index);
    gaps.extend(coverage(&shards));
    let mut shards = shards.into_iter();
    let mut merged = shards.next().unwrap_or_default();
    let (first, expected) = (shard_of(&merged).index, identity(&merged));
    for shard in shards {
        let index = shard_of(&shard).index;
        let found = identity(&shard);
        let differing = expected.iter().zip(&found).filter(|(ours, theirs)| ours != theirs);
        gaps.extend(differing.map(|((what, ours), (_, theirs))| {
            format!("Shards {first} and {index} are not of one run: {what} is {ours} in one and {theirs} in the other.")
        }));
        absorb(&mut merged, shard);
    }
    merged.views.sort_by_key(|row| row.order);
    // Two shards may add one view, as of a route that both link to.
    let mut names = BTreeSet::new();
    merged.views.retain(|row| row.added.is_none() || names.insert(row.name.clone()));
    merged.checks.sort_by_key(|row| row.order);
    merged.perf.sort_by_key(|row| (row.load.is_some(), row.order));
    merged.sweeps.sort_by_key(|sweep| merged.views.iter().position(|view| view.case == sweep.case));
    merged.blocked.sort();
    add_new(&mut merged.gaps, gaps);
    merged.options.shard = None;
    merged.schema = SCHEMA;
    merged.verdict = merged.overall();
    merged
}

/// A run that was not sharded is its own only shard.
fn shard_of(report: &Report) -> Shard {
    report.options.shard.unwrap_or(Shard { index: 1, count: 1 })
}

/// What is wrong unless each shard is there once.
fn coverage(shards: &[Report]) -> Vec<String> {
    let counts: BTreeSet<_> = shards.iter().map(|report| shard_of(report).count).collect();
    let count = match Vec::from_iter(counts)[..] {
        [] => return vec!["There is no shard.".into()],
        [count] => count,
        [fewest, .., most] => {
            return vec![format!("The shards are not of one run: some are of {fewest}, and some of {most}.")];
        }
    };
    let gap = |index| match shards.iter().filter(|report| shard_of(report).index == index).count() {
        0 => Some(format!("Shard {index}/{count} is missing.")),
        1 => None,
        times => Some(format!("Shard {index}/{count} was given {times} times.")),
    };
    (1..=count).filter_map(gap).collect()
}

/// What all the shards of a run share, each part with its name.
fn identity(report: &Report) -> Vec<(String, Value)> {
    let mut parts = vec![("the gate's version".to_owned(), json!(report.gate_version))];
    for (name, side) in [("base", &report.base), ("candidate", &report.candidate)] {
        parts.push((format!("the {name} commit"), json!(side.commit)));
        parts.push((format!("the {name}'s content"), json!(side.content)));
    }
    if let Value::Object(options) = json!(Options { shard: None, ..report.options.clone() }) {
        parts.extend(options.into_iter().map(|(name, value)| (format!("the option {name}"), value)));
    }
    parts
}

fn absorb(merged: &mut Report, shard: Report) {
    // A shard that was dealt no page may not have started a browser.
    let (ours, theirs) = (&mut merged.machine, &shard.machine);
    if ours.browser.is_empty() {
        ours.clone_from(theirs);
    } else if !theirs.browser.is_empty()
        && (&ours.renderer, &ours.browser) != (&theirs.renderer, &theirs.browser)
    {
        ours.software |= theirs.software;
        let index = shard_of(&shard).index;
        merged.warnings.push(format!("Shard {index} ran on {}, in {}.", theirs.renderer, theirs.browser));
    }
    merged.base.log = merged.base.log.take().or(shard.base.log);
    merged.candidate.log = merged.candidate.log.take().or(shard.candidate.log);
    merged.base_options = merged.base_options.take().or(shard.base_options);
    merged.started = merged.started.min(shard.started);
    merged.seconds = merged.seconds.max(shard.seconds);
    merged.views.extend(shard.views);
    merge_edits(&mut merged.edits, shard.edits);
    merged.sweeps.extend(shard.sweeps);
    merged.checks.extend(shard.checks);
    merged.perf.extend(shard.perf);
    add_new(&mut merged.gaps, shard.gaps);
    add_new(&mut merged.warnings, shard.warnings);
    add_new(&mut merged.not_verified, shard.not_verified);
    add_new(&mut merged.blocked, shard.blocked);
    add_new(&mut merged.manual, shard.manual);
}

fn add_new(lines: &mut Vec<String>, more: Vec<String>) {
    for line in more {
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
}
