//! Each kind of claim, where it holds and where it does not.

use ground_gate::internals::{judge_row, wants_more};
use ground_gate_reports::ClaimKind::{self, AnyCost, Cost, CostShare, Same, Win, Zero};
use ground_gate_reports::Verdict::{self, Fail, Incomplete, Pass};
use ground_gate_reports::{Claim, Counter, Metric, PerfRow};

use crate::fixtures::{options, samples, timed_row};

fn judged(mut row: PerfRow, metric: &str, kind: ClaimKind) -> (Verdict, bool) {
    let mut claim = Claim::default();
    (claim.metric, claim.kind) = (metric.into(), kind);
    row.claims.push(claim);
    judge_row(&mut row, &options(), false);
    (row.verdict, wants_more(&row, &options()))
}

#[test]
fn of_a_timing() {
    for (kind, factor, verdict) in [
        (Win, 0.9, Pass),
        (Win, 1.0, Fail),
        (Win, 1.2, Fail),
        (Same, 1.0, Pass),
        (Same, 0.8, Fail),
        (Same, 1.2, Fail),
        (Zero, 1.0, Fail),
        (AnyCost, 3.0, Pass),
        (CostShare(0.3), 1.2, Pass),
        (CostShare(0.3), 1.4, Fail),
        (Cost(3.0), 1.2, Pass),
        (Cost(1.0), 1.2, Fail),
    ] {
        assert_eq!(judged(timed_row(7, factor), "gpuMs", kind), (verdict, false), "{kind:?} {factor}");
    }
    assert_eq!(judged(timed_row(7, 0.985), "gpuMs", CostShare(0.0)), (Pass, false));
    assert_eq!(judged(timed_row(7, 1.3), "gpuMs", CostShare(0.3)), (Incomplete, true));
}

#[test]
fn of_a_counter() {
    for (kind, count, verdict) in [
        (Win, 99.0, Pass),
        (Win, 100.0, Fail),
        (Same, 100.0, Pass),
        (Same, 99.0, Fail),
        (Zero, 0.0, Pass),
        (Zero, 1.0, Fail),
        (AnyCost, 900.0, Pass),
        (Cost(8.0), 108.0, Pass),
        (Cost(8.0), 109.0, Fail),
        (CostShare(0.1), 111.0, Fail),
    ] {
        let samples = samples(&[100.0; 7], &[count; 7], &[100.0; 7]);
        let counters = vec![Counter { name: "drawCalls".into(), samples, ..Counter::default() }];
        let row = PerfRow { counters, ..timed_row(7, 1.0) };
        assert_eq!(judged(row, "drawCalls", kind), (verdict, false), "{kind:?} {count}");
    }
}

#[test]
fn a_cost_excuses_only_its_own_metric_and_a_claim_with_no_figure_is_incomplete() {
    let with_empty = |factor| {
        let mut row = timed_row(7, factor);
        row.metrics.push(Metric { name: "workerMs".into(), ..Metric::default() });
        row
    };
    assert_eq!(judged(with_empty(1.2), "workerMs", AnyCost), (Fail, false));
    assert_eq!(judged(with_empty(1.0), "workerMs", Win), (Incomplete, false));
}
