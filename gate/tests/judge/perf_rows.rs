//! Each way in which a measured view passes, fails or stays incomplete.

use ground_gate::internals::{judge_row, looks, wants_more};
use ground_gate_reports::Verdict::{Fail, Incomplete, Pass};
use ground_gate_reports::{Counter, Fault, Finding, Metric, Options, PassTime, PerfRow, PerfRule, Samples};

use crate::fixtures::{Random, options, samples, timed_row};

fn judged_by(mut row: PerfRow, options: &Options, software: bool) -> PerfRow {
    judge_row(&mut row, options, software);
    let mut again: PerfRow = row.clone();
    judge_row(&mut again, options, software);
    assert_eq!(again, row, "judging twice changes nothing");
    serde_json::from_value::<PerfRow>(serde_json::to_value(&row).unwrap()).expect("every figure is finite");
    row
}

fn judged(row: PerfRow) -> PerfRow {
    judged_by(row, &options(), false)
}

fn finding(row: &PerfRow) -> Finding {
    row.metrics[0].confirmed.as_ref().unwrap().finding
}

fn timed(samples: Samples, resolution: f64) -> PerfRow {
    let metrics = vec![Metric { name: "cpuMs".into(), samples, resolution, ..Metric::default() }];
    judged(PerfRow { metrics, ..PerfRow::default() })
}

fn counted(samples: Samples, tolerance: f64) -> PerfRow {
    let row = timed_row(samples.base.len().max(samples.candidate.len()), 1.0);
    judged(PerfRow {
        counters: vec![Counter { name: "drawCalls".into(), samples, tolerance, ..Counter::default() }],
        ..row
    })
}

#[test]
fn the_first_look_can_be_moved() {
    assert_eq!(looks(7), [7, 9, 12, 15, 21, 30, 42]);
    assert_eq!(looks(3), [3, 9, 12, 15, 21, 30, 42]);
    assert_eq!(looks(21), [21, 30, 42]);
    assert_eq!(looks(50), [50]);
    assert_eq!(judged_by(timed_row(4, 1.0), &Options { rounds: 4, ..options() }, false).verdict, Pass);
}

#[test]
fn the_early_look_only_passes_and_only_what_rules_out_half_the_slowdown() {
    let options = Options { early_rounds: Some(5), certify: 0.015, ..options() };
    let ends = |rounds, ratio| {
        let row = judged_by(timed_row(rounds, ratio), &options, false);
        (row.verdict, wants_more(&row, &options))
    };
    assert_eq!(ends(5, 1.0), (Pass, false));
    assert_eq!([ends(4, 1.0), ends(6, 1.0), ends(5, 1.008), ends(5, 2.0)], [(Incomplete, true); 4]);
    assert_eq!([ends(7, 1.008), ends(7, 2.0)], [(Pass, false), (Fail, false)]);
}

#[test]
fn a_pass_says_what_it_rules_out() {
    let row = judged(timed_row(7, 1.0));
    assert_eq!((row.verdict, wants_more(&row, &options())), (Pass, false));
    let (screen, confirmed) =
        (row.metrics[0].bootstrap.clone().unwrap(), row.metrics[0].confirmed.clone().unwrap());
    assert_eq!((screen.floor, screen.rounds, confirmed.rounds), (0.01, 7, 7));
    assert!(screen.interval[0] < screen.ratio && screen.ratio < screen.interval[1], "{screen:?}");
    assert!((0.001..0.01).contains(&confirmed.rules_out.unwrap()), "{confirmed:?}");
    let strict = judged_by(timed_row(7, 1.008), &Options { certify: 0.005, ..options() }, false);
    assert_eq!((judged(timed_row(7, 1.008)).verdict, strict.verdict), (Pass, Incomplete));
}

#[test]
fn a_slowdown_fails_and_names_its_pass_and_a_speedup_wins() {
    let pass = |name: &str, base, cand| PassTime {
        name: name.into(),
        samples: samples(&[base], &[cand], &[base]),
        interval: None,
    };
    let passes = vec![pass("flow", 0.1, 0.3), pass("march", 8.0, 9.8), pass("taa", 1.9, 1.9)];
    let row = judged(PerfRow { passes, ..timed_row(7, 1.2) });
    assert_eq!((row.verdict, wants_more(&row, &options())), (Fail, false));
    assert!(
        row.reasons[0].starts_with("gpuMs is 19.9% slower")
            && row.reasons[0].ends_with("is march (8.000 ms to 9.800 ms)."),
        "{row:?}"
    );
    let row = judged(timed_row(7, 0.8));
    assert_eq!((row.verdict, finding(&row)), (Pass, Finding::Win));
}

#[test]
fn a_finding_stays_whatever_later_rounds_show() {
    let mut row = timed_row(42, 1.0);
    row.metrics[0].samples.candidate[..7].fill(13.0);
    let row = judged(row);
    assert_eq!((row.verdict, row.metrics[0].confirmed.as_ref().unwrap().rounds), (Fail, 7));
}

#[test]
fn only_more_rounds_overturn_the_screen() {
    let steady = |rounds| {
        timed(
            samples(&vec![10.0; rounds], &[10.12, 10.12, 9.9].repeat(3)[..rounds], &vec![10.0; rounds]),
            0.0,
        )
    };
    let row = steady(7);
    assert_eq!((row.verdict, wants_more(&row, &options()), steady(9).verdict), (Incomplete, true, Pass));
    let bootstrap = Options { perf_rule: PerfRule::Bootstrap, ..options() };
    assert_eq!(judged_by(row, &bootstrap, false).verdict, Fail);
}

#[test]
fn too_few_rounds_are_incomplete_under_both_rules() {
    for perf_rule in [PerfRule::Confirmed, PerfRule::Bootstrap] {
        let options = Options { perf_rule, ..options() };
        let row = judged_by(timed_row(6, 2.0), &options, false);
        assert_eq!((row.verdict, wants_more(&row, &options)), (Incomplete, true));
        assert_eq!(row.reasons, ["gpuMs has only 6 of the 7 rounds that a verdict needs."]);
    }
}

#[test]
fn what_a_build_does_not_report_never_passes() {
    let one_sided = timed(samples(&[1.0; 7], &[], &[1.0; 7]), 0.0);
    assert_eq!(
        one_sided.reasons,
        ["cpuMs could not be compared: the base reports it and the candidate does not."]
    );
    assert_eq!((one_sided.verdict, wants_more(&one_sided, &options())), (Incomplete, false));
    assert_eq!(timed(Samples::default(), 0.0).verdict, Incomplete);
    assert_eq!(counted(samples(&[], &[1.0; 7], &[]), 0.0).verdict, Incomplete);
    let mut row = timed_row(7, 1.0);
    row.metrics.push(Metric::default());
    let row = judged(row);
    assert_eq!((row.verdict, &row.metrics[1].confirmed), (Pass, &None));
}

#[test]
fn a_fault_decides_and_ends_the_rounds() {
    for verdict in [Incomplete, Fail] {
        let fault = Some(Fault { verdict, message: "The page threw.".into(), reason: None });
        let row = judged(PerfRow { fault, ..timed_row(7, 1.0) });
        assert_eq!(
            (row.verdict, &row.reasons[0][..], wants_more(&row, &options())),
            (verdict, "The page threw.", false)
        );
    }
}

#[test]
fn a_difference_below_the_resolution_is_not_judged() {
    let flat = |base, cand| timed(samples(&[base; 7], &[cand; 7], &[base; 7]), 0.1);
    for (base, cand) in [(0.0, 0.0), (0.0, 0.1), (0.02, 0.06), (2.0, 2.08)] {
        let row = flat(base, cand);
        assert_eq!((row.verdict, finding(&row)), (Pass, Finding::BelowResolution), "{base} to {cand}");
    }
    assert_eq!([flat(0.0, 0.3).verdict, flat(0.02, 5.0).verdict], [Fail, Fail]);
}

#[test]
fn equal_medians_in_loud_noise_are_not_below_the_resolution() {
    let mut random = Random::new(3);
    let base = Vec::from_iter((0..42).map(|_| 10.0 * (0.8 * random.normal()).exp()));
    let turned = |by: usize| [&base[by..], &base[..by]].concat();
    let row = timed(samples(&base, &turned(1), &turned(2)), 0.1);
    assert_eq!((row.verdict, wants_more(&row, &options())), (Incomplete, false));
    assert!(row.reasons[0].contains("noise could hide a slowdown of 10.0%"), "{row:?}");
}

#[test]
fn a_counter_that_rises_fails_in_the_first_round() {
    let row = counted(samples(&[3.0], &[4.0], &[3.0]), 0.0);
    assert_eq!((row.verdict, wants_more(&row, &options())), (Fail, false));
    assert_eq!(
        row.reasons,
        [
            "drawCalls rose from 3 to 4, past the tolerance of 0. Raise `tolerance.drawCalls` under [perf], or name it in --accept."
        ]
    );
    let finding =
        |cand, tolerance| counted(samples(&[3.0; 7], &[cand; 7], &[3.0; 7]), tolerance).counters[0].finding;
    let found = [finding(3.0, 0.0), finding(4.0, 1.0), finding(5.0, 1.0), finding(2.0, 0.0)];
    assert_eq!(found, [Finding::Pass, Finding::Pass, Finding::Fail, Finding::Win]);
}

#[test]
fn a_counter_that_the_base_does_not_repeat_is_held_to_its_range() {
    let varying =
        |rounds, cand| counted(samples(&vec![10.0; rounds], &vec![cand; rounds], &vec![14.0; rounds]), 0.0);
    assert_eq!([varying(1, 15.0).verdict, varying(7, 14.0).verdict], [Incomplete, Pass]);
    assert_eq!(
        varying(7, 15.0).reasons,
        [
            "drawCalls rose from between 10 and 14 to 15, past the tolerance of 0. Raise `tolerance.drawCalls` under [perf], or name it in --accept."
        ]
    );
}

#[test]
fn the_budget_is_judged_on_hardware_only() {
    let budgeted = |budget, software| {
        judged_by(PerfRow { budget_ms: Some(budget), ..timed_row(7, 1.0) }, &options(), software)
    };
    assert_eq!(budgeted(11.0, false).verdict, Pass);
    let over = budgeted(4.0, false);
    assert!(over.verdict == Fail && over.reasons[0].ends_with("past the budget of 4 ms."), "{over:?}");
    assert_eq!(budgeted(4.0, true).verdict, Pass);
    let unmeasured = PerfRow { budget_ms: Some(4.0), ..timed(samples(&[1.0; 7], &[1.0; 7], &[1.0; 7]), 0.0) };
    assert_eq!(judged(unmeasured).verdict, Incomplete);
}
