//! The verdict of a measured view, from its raw samples alone.

mod bootstrap;
mod confirmed;
mod counter;
mod timing;

use ground_gate_reports::{Finding, Metric, Options, PerfRow, PerfRule, Samples, Verdict};

use timing::Timing;
pub use timing::median;

/// The rounds after which the confirmed rule looks at the samples: the screen, then whole rotations of the arms.
const LOOKS: [usize; 7] = [7, 9, 12, 15, 21, 30, 42];
/// Fewer rounds than this cannot give the evidence that a PASS needs.
const FEWEST_ROUNDS: usize = 3;
const GPU_METRIC: &str = "gpuMs";

/// The rounds after which samples are looked at, when the first look is after `first`.
pub fn looks(first: usize) -> Vec<usize> {
    let first = first.max(FEWEST_ROUNDS);
    std::iter::once(first).chain(LOOKS[1..].iter().copied().filter(|&look| look > first)).collect()
}

/// Fills in every finding of `row`, its verdict and its reasons. Judging it again changes nothing.
pub fn judge_row(row: &mut PerfRow, options: &Options, software: bool) {
    let looks = looks(options.rounds);
    let mut reasons = Vec::from_iter(row.fault.clone().map(|fault| (fault.verdict, fault.message)));
    let metrics = row.metrics_in_run.max(row.metrics.len());
    for metric in &mut row.metrics {
        let timing = Timing::new(metric);
        let screen = timing.as_ref().map(|timing| bootstrap::judge(timing, looks[0]));
        let screen_failed = screen.as_ref().is_some_and(|screen| screen.finding == Finding::Fail);
        metric.confirmed =
            timing.map(|timing| confirmed::judge(&timing, &looks, screen_failed, options.certify, metrics));
        metric.bootstrap = screen;
    }
    for metric in &row.metrics {
        reasons.extend(timing_reason(metric, row, options));
    }
    for counter in &mut row.counters {
        reasons.extend(counter::judge(counter, looks[0]));
    }
    if let Some(budget) = row.budget_ms.filter(|_| !software) {
        reasons.extend(budget_reason(row, budget, looks[0]));
    }
    if reasons.is_empty() && findings(row, options).next().is_none() {
        reasons.push((Verdict::Incomplete, "Neither build reported anything to measure.".into()));
    }
    row.verdict = reasons.iter().map(|reason| reason.0).max().unwrap_or(Verdict::Pass);
    // A failure ends the rounds, so what it left undecided is not a reason.
    row.reasons =
        reasons.into_iter().filter(|reason| reason.0 == row.verdict).map(|reason| reason.1).collect();
}

/// Whether another round could change the verdict that [`judge_row`] gave.
pub fn wants_more(row: &PerfRow, options: &Options) -> bool {
    let looks = looks(options.rounds);
    let last = if options.perf_rule == PerfRule::Confirmed { looks[looks.len() - 1] } else { looks[0] };
    let samples = row
        .metrics
        .iter()
        .map(|metric| &metric.samples)
        .chain(row.counters.iter().map(|counter| &counter.samples));
    let rounds = samples.flat_map(arms).map(<[f64]>::len).max().unwrap_or(0);
    let in_doubt = rounds < looks[0] || findings(row, options).any(|finding| finding == Finding::Undecided);
    row.verdict != Verdict::Fail && row.fault.is_none() && rounds < last && in_doubt
}

fn arms(samples: &Samples) -> [&[f64]; 3] {
    [&samples.base, &samples.candidate, &samples.control]
}

/// The rounds that all three arms have a usable value for.
fn whole_rounds(samples: &Samples) -> usize {
    let usable = |arm: &[f64]| arm.iter().take_while(|value| value.is_finite() && **value >= 0.0).count();
    arms(samples).into_iter().map(usable).min().unwrap_or(0)
}

/// The findings that decide the row: those of the chosen rule, and of each counter that was reported.
fn findings(row: &PerfRow, options: &Options) -> impl Iterator<Item = Finding> {
    let timings = row.metrics.iter().filter_map(|metric| match options.perf_rule {
        PerfRule::Confirmed => metric.confirmed.as_ref().map(|confirmed| confirmed.finding),
        PerfRule::Bootstrap => metric.bootstrap.as_ref().map(|bootstrap| bootstrap.finding),
    });
    let counters = row.counters.iter().filter(|counter| whole_rounds(&counter.samples) > 0);
    timings.chain(counters.map(|counter| counter.finding))
}

/// Why samples with no whole round keep a row from a PASS. They do not, if no arm has any.
fn unreported(name: &str, samples: &Samples) -> Option<(Verdict, String)> {
    let who = match arms(samples).map(<[f64]>::is_empty) {
        [true, true, true] => return None,
        [true, false, _] => "the candidate reports it and the base does not",
        [false, true, _] => "the base reports it and the candidate does not",
        _ => "no round has a value from all three loads",
    };
    Some((Verdict::Incomplete, format!("{name} could not be compared: {who}.")))
}

fn timing_reason(metric: &Metric, row: &PerfRow, options: &Options) -> Option<(Verdict, String)> {
    let name = &metric.name;
    let (Some(screen), Some(confirmed)) = (&metric.bootstrap, &metric.confirmed) else {
        return unreported(name, &metric.samples);
    };
    let (finding, ratio, rounds, floor) = match options.perf_rule {
        PerfRule::Confirmed => (confirmed.finding, confirmed.ratio, confirmed.rounds, confirmed::FLOOR),
        PerfRule::Bootstrap => (screen.finding, screen.ratio, screen.rounds, screen.floor),
    };
    let (change, first) = (100.0 * (ratio - 1.0), looks(options.rounds)[0]);
    match finding {
        Finding::Pass | Finding::Win | Finding::BelowResolution => None,
        Finding::Fail => {
            let [base, cand, _] = arms(&metric.samples).map(|arm| median(&arm[..rounds]));
            let pass = if name == GPU_METRIC { slowest_pass(row) } else { None };
            let reason = format!(
                "{name} is {change:.1}% slower ({base:.3} ms to {cand:.3} ms) after {rounds} rounds, past the floor of {:.1}%{}.",
                100.0 * floor,
                pass.unwrap_or_default()
            );
            Some((Verdict::Fail, reason))
        }
        Finding::Undecided if rounds < first => Some((
            Verdict::Incomplete,
            format!("{name} has only {rounds} of the {first} rounds that a verdict needs."),
        )),
        Finding::Undecided => {
            let doubt = match confirmed.rules_out {
                Some(size) if size <= options.certify => {
                    "a small slowdown is neither shown nor ruled out".into()
                }
                _ => format!("noise could hide a slowdown of {:.1}%", 100.0 * options.certify),
            };
            let next = "Run it again on a quieter machine, or allow more time";
            Some((
                Verdict::Incomplete,
                format!("{name} is undecided at {change:+.1}% after {rounds} rounds: {doubt}. {next}."),
            ))
        }
    }
}

/// A clause that names the pass which gained the most milliseconds, if any gained.
fn slowest_pass(row: &PerfRow) -> Option<String> {
    let times = row
        .passes
        .iter()
        .map(|pass| (&pass.name, median(&pass.samples.base), median(&pass.samples.candidate)));
    let (name, base, cand) = times.max_by(|a, b| (a.2 - a.1).total_cmp(&(b.2 - b.1)))?;
    (cand > base).then(|| format!("; the pass that slowed most is {name} ({base:.3} ms to {cand:.3} ms)"))
}

fn budget_reason(row: &PerfRow, budget: f64, first: usize) -> Option<(Verdict, String)> {
    let metric = row.metrics.iter().find(|metric| metric.name == GPU_METRIC);
    let samples = metric.map_or(&[][..], |metric| &metric.samples.candidate);
    let time = median(samples);
    if samples.len() < first {
        let reason =
            format!("The budget of {budget} ms was not judged: it needs {first} rounds of {GPU_METRIC}.");
        return Some((Verdict::Incomplete, reason));
    }
    (time > budget)
        .then(|| (Verdict::Fail, format!("{GPU_METRIC} is {time:.3} ms, past the budget of {budget} ms.")))
}
