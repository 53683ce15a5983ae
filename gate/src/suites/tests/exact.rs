//! Which loads a view takes.

use ground_gate_reports::Verdict;

use super::{config, exact_row, fake, page};
use crate::load::{Extra, LoadRecord, Random, TabUse, Task};

#[tokio::test]
async fn builds_that_draw_alike_are_loaded_once_each_and_on_a_gpu_warmed_up_first() {
    for (has_gpu, loads) in [(false, [1, 1]), (true, [2, 2])] {
        let mut loader = fake(|_, spec, _| page(if matches!(spec.task, Task::WarmUp) { 1 } else { 9 }));
        loader.backend.has_gpu = has_gpu;
        assert_eq!(exact_row(&loader, &config("")).await.verdict, Verdict::Pass);
        assert_eq!(loader.backend.loads(), loads);
    }
}

#[tokio::test]
async fn a_difference_takes_a_control_a_second_candidate_and_a_load_of_each_to_explain_it() {
    let loader = fake(|side, spec, earlier| {
        assert_eq!(spec.has(Extra::Evidence), earlier == 2);
        page(if side == "base" { 9 } else { 200 })
    });
    assert_eq!(exact_row(&loader, &config("")).await.verdict, Verdict::Fail);
    assert_eq!(loader.backend.loads(), [3, 3]);
}

#[tokio::test]
async fn a_base_that_does_not_repeat_itself_fails_no_candidate() {
    let loader = fake(|side, _, earlier| page(if side == "base" { 9 + earlier as u8 } else { 200 }));
    let row = exact_row(&loader, &config("")).await;
    assert!(row.verdict == Verdict::Incomplete && row.base_against_base, "{:?}", row.reasons);
}

#[tokio::test]
async fn a_difference_in_a_used_tab_counts_only_if_a_new_tab_shows_it() {
    let loader = fake(|side, spec, _| {
        let in_used_tab = spec.tab == TabUse::Shared;
        LoadRecord { in_used_tab, ..page(if in_used_tab && side == "cand" { 200 } else { 9 }) }
    });
    let config = config("pages = ['**']").with_pages(&["/"]).unwrap();
    assert_eq!(exact_row(&loader, &config).await.verdict, Verdict::Pass);
    assert_eq!(loader.backend.loads(), [3, 2]);
}

#[tokio::test]
async fn one_more_random_call_is_tried_again_with_a_stream_for_each_call_site() {
    for (level, verdict) in [(9, Verdict::Pass), (100, Verdict::Fail)] {
        let loader = fake(move |side, spec, _| {
            let mut load = page(match (side, spec.random) {
                ("base", _) => 9,
                (_, Random::ByCallSite) => level,
                _ => 200,
            });
            load.poses[0].random_calls = u64::from(side == "cand");
            load
        });
        assert_eq!(exact_row(&loader, &config("")).await.verdict, verdict);
    }
}
