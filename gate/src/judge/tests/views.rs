use ground_gate_reports::{Class, Reason, Remedy, Verdict, ViewRow};

use super::*;
use crate::judge::view::{row, settle};
use crate::judge::{Allowance, pair};
use crate::load::{Buffer, LoadRecord};

fn judged(base: &LoadRecord, candidate: &LoadRecord) -> ViewRow {
    let view = view("");
    let buffers = pair(&base.poses[0], &candidate.poses[0], &view.case).into_iter().map(|pair| pair.row);
    let mut row = row(loads(base, candidate), &view, 0, buffers.collect());
    settle(&mut row, Allowance::default());
    row
}

fn remedy(row: &ViewRow) -> Option<Remedy> {
    row.because
        .iter()
        .find_map(|reason| if let Reason::Differs { remedy, .. } = reason { remedy.clone() } else { None })
}

fn nudged(by: u8) -> Buffer {
    picture(8, |x, y| (x + 8 * y) as u8 + if x + y == 0 { by } else { 0 })
}

#[test]
fn canvases_are_paired_by_place_and_then_by_id() {
    let base = load(&[(0.0, ramp()), (8.0, nudged(99))]);
    assert_eq!(judged(&base, &load(&[(8.0, nudged(99)), (0.0, ramp())])).verdict, Verdict::Pass);
    assert_eq!(judged(&base, &load(&[(8.0, ramp()), (0.0, nudged(99))])).verdict, Verdict::Fail);

    let with_ids = |mut load: LoadRecord, ids: [&str; 2]| {
        load.poses[0].canvases.iter_mut().zip(ids).for_each(|(canvas, id)| canvas.id = id.into());
        load
    };
    let moved = with_ids(load(&[(20.0, nudged(99)), (30.0, nudged(1))]), ["b", "a"]);
    let row = judged(&with_ids(base, ["a", "b"]), &moved);
    assert_eq!((row.reasons.len(), remedy(&row)), (1, Some(Remedy::Ulp)));
}

#[test]
fn a_canvas_that_only_one_build_has_fails_under_a_name_of_its_own() {
    let row = judged(&load(&[(8.0, ramp())]), &load(&[(0.0, nudged(9)), (8.0, ramp())]));
    assert!(row.reasons[0].starts_with("canvas (new): only the candidate has this buffer."), "{row:?}");
}

#[test]
fn a_failure_names_the_least_that_would_pass_it_and_that_does() {
    let candidate = |by, triangles| {
        let mut load = load(&[(0.0, nudged(by))]);
        load.poses[0].shots[1].facts.elements.triangles = triangles;
        load
    };
    let cases = [
        (candidate(1, 0), Remedy::Ulp, Class::Ulp, false),
        (candidate(0, 1), Remedy::AnyCounts, Class::Identical, true),
        (candidate(1, 1), Remedy::UlpAndAnyCounts, Class::Ulp, true),
        (candidate(99, 1), Remedy::Intended { case: "home".into() }, Class::Ulp, true),
    ];
    for (candidate, expected, class, any_counts) in cases {
        let first = judged(&load(&[(0.0, ramp())]), &candidate);
        assert_eq!((first.verdict, remedy(&first).as_ref()), (Verdict::Fail, Some(&expected)));
        let mut row = first.clone();
        settle(&mut row, Allowance { class, any_counts, ..Allowance::default() });
        assert_eq!(row.verdict == Verdict::Pass, !matches!(expected, Remedy::Intended { .. }));
        settle(&mut row, Allowance::default());
        assert_eq!(row, first);
    }
}

#[test]
fn no_remedy_is_named_where_the_view_would_still_not_pass() {
    let row = judged(&load(&[(0.0, ramp())]), &load(&[(0.0, picture(8, |_, _| 0))]));
    assert_eq!((row.verdict, row.because.len(), remedy(&row)), (Verdict::Fail, 2, None));
}
