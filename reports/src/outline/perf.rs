//! Words for the perf and load suites: both rules' findings, the counters and the time in each pass.

use serde::Serialize;

use super::figures::{NOT_REPORTED, counted, median, number, percent};
use super::waterfall::{suspect, waterfalls};
use super::{Entry, Suite, Table};
use crate::{Counter, Finding, Metric, PassTime, PerfRow, PerfRule, Report, Samples};

/// A larger ratio says only that the base had next to none.
const MOST_TIMES: f64 = 50.0;
const FROM_NOTHING: &str = "up from next to nothing";

/// What `report.html` needs to draw a metric's samples against its floor.
#[derive(Serialize)]
pub struct Plot<'a> {
    name: &'a str,
    samples: &'a Samples,
    /// The base's median.
    centre: f64,
    /// The candidate's median.
    candidate: Option<f64>,
    floor: Option<f64>,
}

pub fn entry<'a>(row: &'a PerfRow, report: &Report) -> Entry<'a> {
    let mut reasons = row.reasons.clone();
    reasons
        .extend(row.fault.iter().map(|fault| fault.message.clone()).filter(|it| !row.reasons.contains(it)));
    let budget = row.budget_ms.map(|budget| {
        let judged = if report.machine.software { ", not judged on a software renderer" } else { "" };
        format!("Budget for gpuMs: {} ms{judged}", number(budget))
    });
    let deciding = |rule, title: &str| {
        if report.options.perf_rule == rule { format!("{title} (decides)") } else { title.to_owned() }
    };
    let (confirmed, bootstrap) =
        (deciding(PerfRule::Confirmed, "Confirmed rule"), deciding(PerfRule::Bootstrap, "Bootstrap rule"));
    let mut tables = vec![
        Table::new(
            &["Metric, ms", "Base", "Candidate", &confirmed, &bootstrap],
            row.metrics.iter().filter(|it| it.samples != Samples::default()).map(metric),
        ),
        Table::new(
            &["Counter", "Base", "Candidate", "May rise by", "Finding"],
            row.counters.iter().map(counter),
        ),
        Table::new(
            &["Pass, GPU ms", "Base", "Candidate", "Ratio", "Its 95% interval"],
            row.passes.iter().map(pass),
        ),
    ];
    tables.extend(row.load.iter().flat_map(waterfalls));
    let network = row.load.iter().map(|load| format!("Cold loads over {}.", load.network));
    let claims = row.claims.iter().map(|claim| format!("Declared: {claim}."));
    let absent = row.metrics.iter().filter(|it| it.samples == Samples::default()).map(|it| &*it.name);
    let absent = Some(Vec::from_iter(absent).join(", ")).filter(|names| !names.is_empty());
    let absent = absent.map(|names| format!("Neither build reported {names}."));
    tables.retain(|table| !table.rows.is_empty());
    let ratios =
        row.metrics.iter().filter_map(|it| Some(format!("{} {}", it.name, times(ratio(&it.samples)?, "x"))));
    let same_bytes = row
        .needs_no_timing()
        .then(|| "Both builds give it the same bytes, so it was timed only once.".to_owned());
    let to_look_at = row.load.iter().filter(|_| row.verdict != crate::Verdict::Pass).filter_map(suspect);
    Entry {
        suite: if row.load.is_some() { Suite::Load } else { Suite::Perf },
        name: &row.name,
        group: &row.case,
        status: row.verdict.into(),
        gist: reasons
            .first()
            .cloned()
            .or(same_bytes.clone())
            .unwrap_or_else(|| ratios.collect::<Vec<_>>().join(", ")),
        reasons,
        notes: to_look_at
            .map(|(_, words)| words)
            .chain(same_bytes)
            .chain(budget)
            .chain(network)
            .chain(claims)
            .chain(absent)
            .chain(row.notes.iter().cloned())
            .collect(),
        tables,
        plots: row.metrics.iter().filter_map(plot).collect(),
        rerun: &row.rerun,
        ..Entry::default()
    }
}

/// Each metric and counter that the candidate has lowered, with both figures.
pub fn wins(report: &Report) -> Vec<String> {
    let of_row = |row: &PerfRow| {
        let has_won = |metric: &&Metric| match report.options.perf_rule {
            PerfRule::Confirmed => metric.confirmed.iter().any(|rule| rule.finding == Finding::Win),
            PerfRule::Bootstrap => metric.bootstrap.iter().any(|rule| rule.finding == Finding::Win),
        };
        let timings = row.metrics.iter().filter(has_won).map(|it| (&it.name, &it.samples));
        let counters =
            row.counters.iter().filter(|it| it.finding == Finding::Win).map(|it| (&it.name, &it.samples));
        let told = timings.chain(counters).filter_map(|(name, samples)| {
            Some(format!(
                "{name} from {} to {}",
                number(median(&samples.base)?),
                number(median(&samples.candidate)?)
            ))
        });
        let told = Vec::from_iter(told).join(", ");
        (!told.is_empty()).then(|| format!("{}: {told}", row.name))
    };
    report.perf.iter().filter_map(of_row).collect()
}

fn plot(metric: &Metric) -> Option<Plot<'_>> {
    let floor = metric.bootstrap.as_ref().map(|rule| rule.floor);
    Some(Plot {
        name: &metric.name,
        samples: &metric.samples,
        centre: median(&metric.samples.base)?,
        candidate: median(&metric.samples.candidate),
        floor,
    })
}

fn metric(metric: &Metric) -> Vec<String> {
    let confirmed = metric.confirmed.as_ref().map(|rule| {
        let ruled_out = rule.rules_out.map(|size| format!(", rules out {} slower", percent(size)));
        let (word, rounds) = (finding(rule.finding), counted(rule.rounds, "round"));
        match rule.ratio < MOST_TIMES {
            true => format!("{word}: ratio {:.3}, {rounds}{}", rule.ratio, ruled_out.unwrap_or_default()),
            false => format!("{word}: {FROM_NOTHING}, {rounds}"),
        }
    });
    let bootstrap = metric.bootstrap.as_ref().map(|rule| {
        let (word, rounds) = (finding(rule.finding), counted(rule.rounds, "round"));
        let ([low, high], floor) = (rule.interval, percent(rule.floor));
        match rule.ratio < MOST_TIMES {
            true => format!(
                "{word}: ratio {:.3}, interval {low:.3} to {high:.3}, floor {floor}, {rounds}",
                rule.ratio
            ),
            false => format!("{word}: {FROM_NOTHING}, {rounds}"),
        }
    });
    cells(&metric.name, &metric.samples, number, [confirmed, bootstrap])
}

fn counter(counter: &Counter) -> Vec<String> {
    let reported = !counter.samples.base.is_empty() && !counter.samples.candidate.is_empty();
    let word = reported.then(|| finding(counter.finding).to_owned());
    // Counters are compared exactly, so three digits could hide the difference.
    let exact = |count: f64| ((count * 1e4).round() / 1e4).to_string();
    cells(&counter.name, &counter.samples, exact, [Some(number(counter.tolerance)), word])
}

fn pass(pass: &PassTime) -> Vec<String> {
    let interval = pass.interval.map(|[low, high]| format!("{low:.3} to {high:.3}"));
    cells(&pass.name, &pass.samples, number, [ratio(&pass.samples).map(|ratio| times(ratio, "")), interval])
}

/// A name, the two medians, and `rest`.
fn cells(
    name: &str,
    samples: &Samples,
    show: fn(f64) -> String,
    rest: impl IntoIterator<Item = Option<String>>,
) -> Vec<String> {
    let first = [Some(name.into()), median(&samples.base).map(show), median(&samples.candidate).map(show)];
    first.into_iter().chain(rest).map(|cell| cell.unwrap_or(NOT_REPORTED.into())).collect()
}

fn times(ratio: f64, unit: &str) -> String {
    if ratio < MOST_TIMES { format!("{ratio:.3}{unit}") } else { FROM_NOTHING.into() }
}

fn ratio(samples: &Samples) -> Option<f64> {
    Some(median(&samples.candidate)? / median(&samples.base)?).filter(|ratio| ratio.is_finite())
}

fn finding(finding: Finding) -> &'static str {
    match finding {
        Finding::Pass => "pass",
        Finding::Win => "win",
        Finding::Fail => "FAIL",
        Finding::BelowResolution => "below the timer's resolution",
        Finding::Undecided => "undecided",
    }
}
