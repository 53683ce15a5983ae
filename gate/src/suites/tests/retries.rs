//! When a load is taken again.

use super::{config, fake, page, side};
use crate::load::{Fault, LoadRecord, LoadSpec, Svg};

fn stopped(fault: Fault) -> LoadRecord {
    LoadRecord { stopped: Some(fault), ..LoadRecord::default() }
}

/// The record, and how many tries it took.
async fn load(answer: impl Fn(LoadSpec, usize) -> LoadRecord + 'static) -> (LoadRecord, usize) {
    let (loader, view) =
        (fake(move |_, spec, earlier| answer(spec, earlier)), config("").cases[0].views().remove(0));
    let record = loader.load(&side("base").await, &view, LoadSpec::default()).await.unwrap();
    (record, loader.backend.loads()[0])
}

#[tokio::test]
async fn a_browser_that_dies_gets_one_more_try_and_a_page_that_fails_gets_none() {
    let died = || stopped(Fault::Died("gone".into()));
    let (record, tries) = load(move |_, earlier| if earlier == 0 { died() } else { page(9) }).await;
    assert_eq!((record.stopped, record.retried, tries), (None, true, 2));
    let (record, tries) = load(move |_, _| died()).await;
    assert_eq!((record.stopped, tries), (died().stopped, 2));
    assert_eq!(load(|_, _| stopped(Fault::Page("no button".into()))).await.1, 1);
}

#[tokio::test]
async fn a_page_with_an_svg_animation_moves_to_a_browser_that_runs_those() {
    let (record, tries) = load(|spec, _| LoadRecord { needs_svg: spec.svg == Svg::Still, ..page(9) }).await;
    assert_eq!((record.needs_svg, record.retried, tries), (false, false, 2));
}

#[tokio::test]
async fn a_stuck_page_is_loaded_again_only_to_find_where_and_cannot_pass_by_it() {
    let stuck = || LoadRecord { stuck_at: Some(3), ..stopped(Fault::Page("stuck".into())) };
    let (record, _) =
        load(move |spec, _| LoadRecord { stuck_in: spec.stuck_at.map(|at| at.to_string()), ..stuck() }).await;
    assert_eq!(record.stuck_in.as_deref(), Some("3"));
    let (record, tries) = load(move |_, earlier| if earlier == 0 { stuck() } else { page(9) }).await;
    assert_eq!((record.stopped, tries), (stuck().stopped, 2));
}
