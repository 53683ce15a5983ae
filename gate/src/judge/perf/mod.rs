//! The verdict of a measured view, from its raw samples alone.

mod bootstrap;
mod claim;
mod confirmed;
mod counter;
pub mod frames;
mod samples;
mod timing;

use ground_gate_reports::{Fault, Finding, Metric, Options, PerfReason, PerfRow, PerfRule, Reason, Verdict};
pub use samples::looks;
use samples::{arms, unreported, whole_rounds};
use timing::Timing;
pub use timing::median;

const GPU_METRIC: &str = "gpuMs";

/// A metric with no samples cannot fail by chance, so it takes no share of the false FAILs that a run is allowed.
pub fn metrics_tested(row: &PerfRow) -> usize {
    row.metrics.iter().filter(|metric| whole_rounds(&metric.samples) > 0).count()
}

/// Fills in every finding of `row`, its verdict and its reasons. Judging it again changes nothing.
pub fn judge_row(row: &mut PerfRow, options: &Options, software: bool) {
    if row.needs_no_timing() {
        (row.verdict, row.because, row.reasons) = (Verdict::Pass, Vec::new(), Vec::new());
        return;
    }
    // The early look can only pass a row, and asks more of it than the others do.
    if let Some(rounds) = options.early_rounds.filter(|&early| early == rounds_taken(row)) {
        let early = Options { rounds, certify: options.certify / 2.0, ..options.clone() };
        judge_at_looks(row, &early, software);
        if row.verdict == Verdict::Pass {
            return;
        }
    }
    judge_at_looks(row, options, software);
}

fn judge_at_looks(row: &mut PerfRow, options: &Options, software: bool) {
    let looks = looks(options.rounds);
    let mut reasons = Vec::new();
    let metrics = row.metrics_in_run.max(metrics_tested(row));
    for metric in &mut row.metrics {
        let timing = Timing::new(metric);
        let screen = timing.as_ref().map(|timing| bootstrap::judge(timing, looks[0]));
        let screen_failed = screen.as_ref().is_some_and(|screen| screen.finding == Finding::Fail);
        metric.confirmed =
            timing.map(|timing| confirmed::judge(&timing, &looks, screen_failed, options.certify, metrics));
        metric.bootstrap = screen;
    }
    for metric in row.metrics.iter().filter(|metric| !claim::accepts(&row.claims, &metric.name)) {
        reasons.extend(timing_reason(metric, row, options));
    }
    for counter in &mut row.counters {
        reasons.extend(
            counter::judge(counter, looks[0]).filter(|_| !claim::accepts(&row.claims, &counter.name)),
        );
    }
    for pass in &mut row.passes {
        let timing = Timing::new(&Metric { samples: pass.samples.clone(), ..Metric::default() });
        pass.interval = timing.map(|timing| bootstrap::interval(&timing.cand, &timing.base));
    }
    reasons.extend(row.claims.iter().filter_map(|claim| claim::judge(claim, row, &looks, options.certify)));
    if let Some(budget) = row.budget_ms.filter(|_| !software) {
        reasons.extend(budget_reason(row, budget, looks[0]));
    }
    if reasons.is_empty() && row.fault.is_none() && findings(row, options).next().is_none() {
        reasons.push(PerfReason::NothingReported);
    }
    let stored =
        |fault: Fault| fault.reason.unwrap_or(Reason::Stored { verdict: fault.verdict, text: fault.message });
    row.because = row
        .fault
        .clone()
        .map(stored)
        .into_iter()
        .chain(reasons.into_iter().map(|perf| Reason::Perf { perf }))
        .collect();
    row.verdict = super::view::worst(&row.because);
    // A failure ends the rounds, so what it left undecided is not a reason.
    row.because.retain(|reason| reason.verdict() == row.verdict);
    row.reasons = row.because.iter().map(Reason::to_string).collect();
}

/// Whether another round could change the verdict that [`judge_row`] gave.
pub fn wants_more(row: &PerfRow, options: &Options) -> bool {
    let looks = looks(options.rounds);
    let last = if options.perf_rule == PerfRule::Confirmed { looks[looks.len() - 1] } else { looks[0] };
    let rounds = rounds_taken(row);
    let may_settle = |reason: &Reason| {
        use PerfReason::{ClaimUndecided, TooFewRounds, Undecided, VariesInBase};
        matches!(
            reason,
            Reason::Perf {
                perf: Undecided { .. }
                    | TooFewRounds { .. }
                    | VariesInBase { .. }
                    | ClaimUndecided { medians: Some(_), .. }
            }
        )
    };
    if options.early_rounds == Some(rounds) {
        // A counter that has risen leaves the timings to be judged, so that a report shows all that is wrong.
        return row.verdict != Verdict::Pass && row.fault.is_none();
    }
    let in_doubt = rounds < looks[0] || row.because.iter().any(may_settle);
    row.verdict != Verdict::Fail && row.fault.is_none() && !row.needs_no_timing() && rounds < last && in_doubt
}

fn rounds_taken(row: &PerfRow) -> usize {
    let metrics = row.metrics.iter().map(|metric| &metric.samples);
    let samples = metrics.chain(row.counters.iter().map(|counter| &counter.samples));
    samples.flat_map(arms).map(<[f64]>::len).max().unwrap_or(0)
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

fn timing_reason(metric: &Metric, row: &PerfRow, options: &Options) -> Option<PerfReason> {
    let name = &metric.name;
    let (Some(screen), Some(confirmed)) = (&metric.bootstrap, &metric.confirmed) else {
        return unreported(name, &metric.samples);
    };
    let (finding, ratio, rounds, floor) = match options.perf_rule {
        PerfRule::Confirmed => (confirmed.finding, confirmed.ratio, confirmed.rounds, confirmed::FLOOR),
        PerfRule::Bootstrap => (screen.finding, screen.ratio, screen.rounds, screen.floor),
    };
    let (first, name) = (looks(options.rounds)[0], name.clone());
    match finding {
        Finding::Pass | Finding::Win | Finding::BelowResolution => None,
        Finding::Fail => {
            let [base, cand, _] = arms(&metric.samples).map(|arm| median(&arm[..rounds]));
            let pass = slowest_pass(row).filter(|_| name == GPU_METRIC);
            Some(PerfReason::Slower { metric: name, ratio, medians: [base, cand], rounds, floor, pass })
        }
        Finding::Undecided if rounds < first => {
            Some(PerfReason::TooFewRounds { metric: name, rounds, needed: first })
        }
        Finding::Undecided => {
            let could_hide =
                confirmed.rules_out.is_none_or(|size| size > options.certify).then_some(options.certify);
            Some(PerfReason::Undecided { metric: name, ratio, rounds, could_hide })
        }
    }
}

/// The pass that gained the most milliseconds, if any gained, with its time in the base and in the candidate.
fn slowest_pass(row: &PerfRow) -> Option<(String, [f64; 2])> {
    let times = row
        .passes
        .iter()
        .map(|pass| (&pass.name, median(&pass.samples.base), median(&pass.samples.candidate)));
    let (name, base, cand) = times.max_by(|a, b| (a.2 - a.1).total_cmp(&(b.2 - b.1)))?;
    (cand > base).then(|| (name.clone(), [base, cand]))
}

fn budget_reason(row: &PerfRow, budget: f64, first: usize) -> Option<PerfReason> {
    let metric = row.metrics.iter().find(|metric| metric.name == GPU_METRIC);
    let samples = metric.map_or(&[][..], |metric| &metric.samples.candidate);
    let time = median(samples);
    if samples.len() < first {
        return Some(PerfReason::BudgetUnjudged { budget, needed: first });
    }
    (time > budget).then_some(PerfReason::PastBudget { time, budget })
}
