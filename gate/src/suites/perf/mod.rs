//! The perf and load suites: rounds of base, candidate and control in rotating order, until each view is decided.

mod filming;
mod frames;
mod host;
mod load;
mod sample;
mod tolerance;
mod turns;

use std::time::{Duration, Instant};

use anyhow::Result;
use ground_gate_reports::{Claim, Fault, Options, PerfRow, Reason, Samples};
use ground_gate_scenes::{Case, LOAD_COUNTERS, PERF_COUNTERS, Perf, START_COUNTERS, Suite, View, ViewName};

use frames::Frames;
use load::Loading;
use tolerance::set_tolerances;

use super::Stage;
use crate::browser::Served;
use crate::events::Event;
use crate::judge::perf::sights::Visit;
use crate::judge::perf::{judge_row, looks, metrics_tested, wants_more};
use crate::judge::{Coverage, Loads, certify};

const DEFAULT_ALLOWANCE_S: f64 = 600.0;

pub struct Settings<'a> {
    pub config: &'a Perf,
    pub options: &'a Options,
    /// The views of the whole run, in every shard.
    pub views_in_run: usize,
}

pub struct Outcome {
    pub rows: Vec<PerfRow>,
    pub warnings: Vec<String>,
}

/// What one of the two suites does in a round.
trait Measuring {
    const NAME: &'static str;
    /// What it keeps of a view from round to round.
    type Kept: Default;

    fn new_row(&self, view: &View) -> PerfRow;
    async fn prepare(&self, view: &View, row: &mut PerfRow, kept: &mut Self::Kept) -> Result<()>;
    async fn round(&self, round: usize, view: &View, row: &mut PerfRow, kept: &mut Self::Kept) -> Result<()>;
}

/// The names of all that a suite measures and counts in a case.
pub(crate) fn figures(suite: Suite, case: &Case) -> Vec<String> {
    let perf = frames::METRICS.into_iter().chain(PERF_COUNTERS).chain(START_COUNTERS.map(|(name, _)| name));
    let load = Visit::empty(case).metrics().into_iter().map(|(name, _)| name);
    match suite {
        Suite::Load => load.chain(LOAD_COUNTERS.map(Into::into)).collect(),
        _ => perf.map(Into::into).collect(),
    }
}

/// Whether a claim is about this view in this suite.
pub(crate) fn is_about(claim: &Claim, suite: Suite, view: &View) -> bool {
    ViewName::new(&claim.view).names(view) && figures(suite, &view.case).contains(&claim.metric)
}

impl Stage<'_> {
    /// `arms` are the base, the candidate and the control, each behind a server of its own. Nothing else runs meanwhile.
    pub async fn perf(&self, views: &[View], arms: [&Served; 3], settings: &Settings<'_>) -> Result<Outcome> {
        self.rounds(
            views,
            &Frames { stage: self, arms, by: settings.config.turns, paced: Default::default() },
            settings,
        )
        .await
    }

    /// The same for the load suite.
    pub(crate) async fn cold_loads(
        &self,
        views: &[View],
        arms: [&Served; 3],
        settings: &Settings<'_>,
    ) -> Result<Outcome> {
        let network = settings.config.network;
        let far = futures::future::try_join_all(arms.map(|arm| arm.over(network))).await?;
        self.rounds(views, &Loading { stage: self, arms, far: &far, network }, settings).await
    }

    async fn rounds<M: Measuring>(
        &self,
        views: &[View],
        suite: &M,
        settings: &Settings<'_>,
    ) -> Result<Outcome> {
        let allowance = settings.config.time_allowance_s.unwrap_or(DEFAULT_ALLOWANCE_S);
        let (began, options) = (Instant::now(), settings.options);
        let has_time = || began.elapsed().as_secs_f64() < allowance;
        let software = self.fleet.graphics.is_software();
        let mut all: Vec<_> =
            views.iter().map(|view| (view, new_row(suite, view, settings), M::Kept::default())).collect();
        let mut busiest = 0.0_f64;
        let mut done = 0;

        // Every view gets its first look before any gets more rounds.
        for look in options.early_rounds.into_iter().chain(looks(options.rounds)) {
            let open: Vec<_> =
                all.iter_mut().filter(|(_, row, _)| done == 0 || wants_more(row, options)).collect();
            if open.is_empty() || !has_time() {
                break;
            }
            (self.events)(Event::Began {
                stage: &format!("{}, to round {look}", M::NAME),
                items: open.len() * (look - done),
            });
            for (view, row, kept) in open {
                if done == 0 && has_time() {
                    suite.prepare(view, row, kept).await?;
                }
                busiest = busiest.max(host::busy_share(Duration::from_millis(200)).await);
                for round in done..look {
                    if !has_time() || row.fault.is_some() {
                        break;
                    }
                    set_tolerances(row, settings.config);
                    suite.round(round, view, row, kept).await?;
                    (self.events)(Event::Done {
                        item: &format!("{} round {}", view.name, round + 1),
                        verdict: None,
                    });
                }
                set_tolerances(row, settings.config);
                row.metrics_in_run = metrics_tested(row) * settings.views_in_run;
                judge_row(row, options, software);
            }
            done = look;
        }

        (self.events)(Event::Began { stage: M::NAME, items: all.len() });
        let mut rows = Vec::from_iter(all.into_iter().map(|(_, row, _)| row));
        for row in &mut rows {
            judge_row(row, options, software);
            if wants_more(row, options) {
                row.notes.push(format!("The time allowance of {allowance} s ran out."));
            }
            (self.events)(Event::Done { item: &row.name, verdict: Some(row.verdict) });
        }
        Ok(Outcome { rows, warnings: host::warning(busiest).into_iter().collect() })
    }
}

fn new_row(suite: &impl Measuring, view: &View, settings: &Settings) -> PerfRow {
    let row = suite.new_row(view);
    let own = if row.load.is_some() { Suite::Load } else { Suite::Perf };
    PerfRow {
        name: view.name.clone(),
        case: view.case.name.clone(),
        order: view.order,
        claims: settings.options.claims.iter().filter(|claim| is_about(claim, own, view)).cloned().collect(),
        ..row
    }
}

/// What the three loads of a round gave, unless something keeps them from a PASS. The row is then told what.
fn certified<T>(row: &mut PerfRow, view: &View, taken: [(Option<T>, Coverage); 3]) -> Option<[T; 3]> {
    let [base, candidate, control] = taken.each_ref().map(|(_, coverage)| coverage);
    let certificate =
        certify(Loads { base, control: Some(control), candidate, again: None }, view, 0, Suite::Perf);
    row.seen = certificate.seen;
    row.fault =
        certificate.reasons.into_iter().min_by_key(|reason| std::cmp::Reverse(reason.verdict())).map(fault);
    let [(base, _), (candidate, _), (control, _)] = taken;
    Some([base?, candidate?, control?]).filter(|_| row.fault.is_none())
}

fn fault(reason: Reason) -> Fault {
    Fault { verdict: reason.verdict(), message: reason.to_string(), reason: Some(reason) }
}

fn add(samples: &mut Samples, arm: usize, value: Option<f64>) {
    [&mut samples.base, &mut samples.candidate, &mut samples.control][arm].extend(value);
}
