//! Rounds of base, candidate and control, until each view is decided or the time is up.

use std::time::Instant;

use anyhow::Result;
use ground_gate_reports::{Fault, PerfRow, Reason, Samples};
use ground_gate_scenes::{Suite, View};

use super::figures::is_about;
use super::tolerance::set_tolerances;
use crate::events::Event;
use crate::host;
use crate::judge::perf::{judge_row, looks, metrics_tested, wants_more};
use crate::judge::{Loads, Policy, certify};
use crate::load::{LoadRecord, Loader};

const DEFAULT_ALLOWANCE_S: f64 = 600.0;

pub struct Outcome {
    pub rows: Vec<PerfRow>,
    pub warnings: Vec<String>,
}

/// What one of the two suites does in a round.
pub trait Measuring {
    const SUITE: Suite;
    /// What it keeps of a view from round to round.
    type Kept: Default;

    fn new_row(&self, view: &View) -> PerfRow;
    async fn prepare(&self, view: &View, row: &mut PerfRow, kept: &mut Self::Kept) -> Result<()>;
    async fn round(&self, round: usize, view: &View, row: &mut PerfRow, kept: &mut Self::Kept) -> Result<()>;
}

pub async fn take_rounds<M: Measuring>(
    loader: &Loader<'_>,
    policy: &Policy,
    views: &[View],
    suite: &M,
) -> Result<Outcome> {
    let allowance = policy.perf.time_allowance_s.unwrap_or(DEFAULT_ALLOWANCE_S);
    let (began, options) = (Instant::now(), &policy.options);
    let has_time = || began.elapsed().as_secs_f64() < allowance;
    let software = loader.backend.is_software();
    let mut all: Vec<_> =
        views.iter().map(|view| (view, new_row(suite, view, policy), M::Kept::default())).collect();
    let mut busiest = 0.0_f64;
    let mut done = 0;

    // Every view gets its first look before any gets more rounds.
    for look in options.early_rounds.into_iter().chain(looks(options.rounds)) {
        let open: Vec<_> =
            all.iter_mut().filter(|(_, row, _)| done == 0 || wants_more(row, options)).collect();
        if open.is_empty() || !has_time() {
            break;
        }
        (loader.events)(Event::Began {
            stage: &format!("{}, to round {look}", M::SUITE.name()),
            items: open.len() * (look - done),
        });
        for (view, row, kept) in open {
            if done == 0 && has_time() {
                suite.prepare(view, row, kept).await?;
            }
            busiest = busiest.max(loader.backend.busy_share().await);
            for round in done..look {
                if !has_time() || row.fault.is_some() || row.needs_no_timing() {
                    break;
                }
                set_tolerances(row, &policy.perf);
                suite.round(round, view, row, kept).await?;
                (loader.events)(Event::Done {
                    item: &format!("{} round {}", view.name, round + 1),
                    verdict: None,
                });
            }
            set_tolerances(row, &policy.perf);
            row.metrics_in_run = metrics_tested(row) * policy.perf_views;
            judge_row(row, options, software);
        }
        done = look;
    }

    (loader.events)(Event::Began { stage: M::SUITE.name(), items: all.len() });
    let mut rows = Vec::from_iter(all.into_iter().map(|(_, row, _)| row));
    for row in &mut rows {
        judge_row(row, options, software);
        if wants_more(row, options) {
            row.notes.push(format!("The time allowance of {allowance} s ran out."));
        }
        (loader.events)(Event::Done { item: &row.name, verdict: Some(row.verdict) });
    }
    Ok(Outcome { rows, warnings: host::warning(busiest).into_iter().collect() })
}

fn new_row<M: Measuring>(suite: &M, view: &View, policy: &Policy) -> PerfRow {
    let claims =
        policy.options.claims.iter().filter(|claim| is_about(claim, M::SUITE, view)).cloned().collect();
    PerfRow {
        name: view.name.clone(),
        case: view.case.name.clone(),
        order: view.order,
        claims,
        ..suite.new_row(view)
    }
}

/// What the three loads of a round `found`, unless something keeps them from a PASS. The row is then told what.
pub fn certified<T>(
    row: &mut PerfRow,
    view: &View,
    loads: [LoadRecord; 3],
    found: fn(LoadRecord) -> Option<T>,
) -> Option<[T; 3]> {
    let [base, candidate, control] = &loads;
    let certificate =
        certify(Loads { base, control: Some(control), candidate, again: None }, view, 0, Suite::Perf);
    row.seen = certificate.seen;
    row.fault =
        certificate.reasons.into_iter().min_by_key(|reason| std::cmp::Reverse(reason.verdict())).map(fault);
    let [base, candidate, control] = loads.map(found);
    Some([base?, candidate?, control?]).filter(|_| row.fault.is_none())
}

pub fn fault(reason: Reason) -> Fault {
    Fault { verdict: reason.verdict(), message: reason.to_string(), reason: Some(reason) }
}

pub fn add(samples: &mut Samples, arm: usize, value: Option<f64>) {
    [&mut samples.base, &mut samples.candidate, &mut samples.control][arm].extend(value);
}
