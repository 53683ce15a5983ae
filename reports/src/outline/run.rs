//! Words for the run as a whole: what was compared, under which declarations, and what was not looked at.

use std::collections::{BTreeMap, BTreeSet};

use super::figures::{counted, number, percent};
use super::{Entry, Fact, Status, Suite, edits};
use crate::words::first_few;
use crate::{
    Finding, Limits, Metric, Options, PerfRow, PerfRule, Report, Seen, Shard, Side, Verdict, ViewRow,
};

pub fn tally(report: &Report, entries: &[Entry]) -> String {
    const WORDS: [(Status, &str); 10] = [
        (Status::Fail, "failed"),
        (Status::Incomplete, "incomplete"),
        (Status::Intended, "changed as intended"),
        (Status::Content, "with edited content"),
        (Status::Added, "added"),
        (Status::Removed, "removed"),
        (Status::Within, "within ULP"),
        (Status::Equivalent, "with the same distribution"),
        (Status::Pass, "passed"),
        (Status::NotApplicable, "not applicable"),
    ];
    let of_suite = |suite: Suite| {
        let rows: Vec<_> = entries.iter().filter(|entry| entry.suite == suite).collect();
        let counts =
            WORDS.map(|(status, word)| (rows.iter().filter(|row| row.status == status).count(), word));
        let parts: Vec<_> =
            counts.iter().filter(|(n, _)| *n > 0).map(|(n, word)| format!("{n} {word}")).collect();
        (!rows.is_empty()).then(|| format!("{}: {}.", counted(rows.len(), suite.noun()), parts.join(", ")))
    };
    let sentences: Vec<_> = Suite::ALL.into_iter().filter_map(of_suite).chain(edits::tally(report)).collect();
    let counts = if sentences.is_empty() { "Nothing was judged.".into() } else { sentences.join(" ") };
    let same = "The two builds are the same, so this run judged no change. ";
    format!("{}{counts}", if report.same_builds { same } else { "" })
}

pub fn facts(report: &Report) -> Vec<Fact> {
    let (machine, options) = (&report.machine, &report.options);
    let renderer = match machine.browser.as_str() {
        "" => "none: this run needed no browser".into(),
        browser => {
            let others =
                machine.others.iter().map(|[browser, renderer]| format!("; {renderer}, in {browser}"));
            format!("{}, in {browser}{}", machine.renderer, String::from_iter(others))
        }
    };
    let intended: Vec<_> =
        options.intended.iter().map(|it| format!("{} (from {})", it.name, it.from)).collect();
    let rule = match options.perf_rule {
        _ if report.perf.is_empty() => String::new(),
        PerfRule::Confirmed => {
            format!("confirmed: a pass rules out a slowdown of {}", percent(options.certify))
        }
        PerfRule::Bootstrap => "bootstrap: a metric fails when its ratio exceeds 1 + floor".into(),
    };
    let run = format!(
        "{} in {} s on {} with {}, ground-gate {}",
        options.suites.join(", "),
        number(report.seconds),
        machine.os,
        counted(machine.cores, "core"),
        report.gate_version
    );
    let rest = [
        ("Changed, and never ran", edits::unrun(report)),
        ("Renderer", renderer),
        ("WebGPU", machine.webgpu.clone().unwrap_or_default()),
        ("Class", format!("{} (from {})", options.class, options.class_from)),
        ("Intended", intended.join(", ")),
        (
            "Intended within",
            options
                .intended_within
                .iter()
                .map(|(limit, from)| format!("a perceptual error of {limit} (from {from})"))
                .collect(),
        ),
        ("Counts", options.any_counts.iter().map(|from| format!("may differ (from {from})")).collect()),
        ("Remembered", remembered(report)),
        ("Limits", changed_limits(options.limits).join(", ")),
        ("Perf rule", rule),
        ("Wins", super::perf::wins(report).join("; ")),
        ("Run", run),
    ];
    let rest = rest.into_iter().filter(|(_, text)| !text.is_empty());
    let builds = [build("Base", &report.base), build("Candidate", &report.candidate)];
    builds.into_iter().chain(rest.map(|(name, text)| Fact { name, text, log: None })).collect()
}

fn remembered(report: &Report) -> String {
    let part = |test: fn(&Seen) -> bool, what: &str| {
        let count =
            report.views.iter().filter_map(|view| view.seen.as_ref()).filter(|seen| test(seen)).count();
        (count > 0).then(|| format!("in {}, {what}", counted(count, "view")))
    };
    let parts = [
        part(
            |seen| seen.not_loaded,
            "nothing was loaded, as both builds give the bytes that an earlier run drew",
        ),
        part(|seen| seen.same_bytes, "the base was not loaded, as it gives the same bytes"),
        part(|seen| seen.base_remembered, "the candidate drew what an earlier run saw the base draw"),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}

fn build(name: &'static str, side: &Side) -> Fact {
    let mut text = side.name.clone();
    if let Some(commit) = &side.commit {
        let short: String = commit.chars().take(12).collect();
        text = if commit.starts_with(&side.name) { short } else { format!("{text} at {short}") };
    }
    text.extend(side.subject.iter().map(|subject| format!(": {subject}")));
    Fact { name, text, log: side.log.clone() }
}

fn changed_limits(limits: Limits) -> Vec<String> {
    let named = |Limits {
                     energy,
                     tile_p999,
                     pick_nodes,
                     mean_level,
                     tile_level,
                     drift_level,
                     patch,
                     large_flips,
                 }| {
        [
            ("energy", energy),
            ("tile_p999", tile_p999),
            ("pick_nodes", pick_nodes),
            ("mean_level", mean_level),
            ("tile_level", tile_level),
            ("drift_level", drift_level),
            ("patch", patch),
            ("large_flips", large_flips),
        ]
    };
    let pairs =
        named(limits).into_iter().zip(named(Limits::default())).filter(|(set, default)| set != default);
    pairs
        .map(|((name, set), (_, default))| {
            format!("{name} {} (not the default {})", number(set), number(default))
        })
        .collect()
}

pub fn warnings(report: &Report) -> Vec<String> {
    let software = "Software renderer: these pictures and timings are not those of a GPU.";
    let intended = || report.views.iter().filter(|view| view.intended);
    let has_changed = |view: &&ViewRow| {
        view.verdict != Verdict::Pass
            || view.differs()
            || view.distribution.iter().any(|it| !it.findings.is_empty())
            || view.page.iter().any(|page| page.only_in.is_some())
    };
    let changed = BTreeSet::from_iter(intended().filter(has_changed).map(|view| view.case.as_str()));
    let unchanged = &BTreeSet::from_iter(intended().map(|view| view.case.as_str())) - &changed;
    let mut warnings = Vec::from_iter(report.machine.software.then(|| software.to_owned()));
    if !unchanged.is_empty() {
        warnings
            .push(format!("Declared INTENDED, but did not change: {}", Vec::from_iter(unchanged).join(", ")));
    }
    if !report.blocked.is_empty() {
        warnings.push("Requests to other hosts were refused, and pages were judged without them.".into());
    }
    warnings.extend(report.warnings.iter().cloned());
    warnings
}

pub fn not_verified(report: &Report, entries: &[Entry]) -> Vec<String> {
    let mut lines = report.not_verified.clone();
    lines.extend(edits::not_verified(report));
    if let Some(Shard { index, count }) = report.options.shard {
        lines.push(format!("The cases of other shards: this is shard {index} of {count}."));
    }
    let views = report.views.iter().map(|row| (&row.name, &row.seen));
    let checks = report.checks.iter().map(|row| (&row.name, &row.seen));
    let mut waits: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (name, seen) in views.chain(checks).chain(report.perf.iter().map(|row| (&row.name, &row.seen))) {
        for wait in seen.iter().flat_map(|seen| &seen.given_up) {
            // A view has one name in all suites.
            let names = waits.entry(wait).or_default();
            names.extend((!names.contains(name)).then(|| name.clone()));
        }
    }
    let waits = waits
        .iter()
        .map(|(wait, names)| format!("In {}, the gate stopped waiting for {wait}.", first_few(names)));
    lines.extend(waits);
    let passed = |test: fn(&Seen) -> bool| {
        let rows = report
            .views
            .iter()
            .filter(|row| row.verdict == Verdict::Pass && row.seen.as_ref().is_some_and(test));
        Some(first_few(&Vec::from_iter(rows.map(|row| row.name.clone())))).filter(|names| !names.is_empty())
    };
    lines.extend(passed(|seen| seen.blank).map(|names| format!("In {names}, neither build shows anything.")));
    lines.extend(
        passed(|seen| !seen.blank && seen.canvases.iter().any(|canvas| canvas.visible && !canvas.drawn)).map(
            |names| format!("In {names}, a canvas was never drawn. If it waits for a click, add that step."),
        ),
    );
    lines.extend(report.perf.iter().flat_map(|row| unjudged_metrics(row, &report.options)));
    let skipped = entries.iter().filter(|entry| entry.status == Status::NotApplicable);
    lines.extend(skipped.map(|entry| format!("Check {} is not applicable: {}", entry.name, entry.gist)));
    lines.push("Other pages, browsers and renderers than those named here.".into());
    lines
}

/// The metrics that the rounds left open, and those that look slower by less than their timer can show.
fn unjudged_metrics(row: &PerfRow, options: &Options) -> Vec<String> {
    let named = |test: &dyn Fn(Finding, f64) -> bool| {
        let passes = |metric: &&Metric| match options.perf_rule {
            PerfRule::Confirmed => metric.confirmed.as_ref().is_some_and(|it| test(it.finding, it.ratio)),
            PerfRule::Bootstrap => metric.bootstrap.as_ref().is_some_and(|it| test(it.finding, it.ratio)),
        };
        Vec::from_iter(row.metrics.iter().filter(passes).map(|metric| metric.name.as_str())).join(", ")
    };
    let kinds = [
        (named(&|finding, _| finding == Finding::Undecided), "the rounds ended before they decided"),
        (
            named(&|finding, ratio| finding == Finding::BelowResolution && ratio > 1.0 + options.certify),
            "the candidate took longer, by too little for the timer to judge, in",
        ),
    ];
    let found = kinds.into_iter().filter(|(metrics, _)| !metrics.is_empty());
    found.map(|(metrics, why)| format!("In {}, {why} {metrics}.", row.name)).collect()
}
