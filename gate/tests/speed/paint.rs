//! What the browser draws after the page's script is done: 2D canvases, rasterising and compositing.

use ground_gate_reports::{Finding, Metric, PerfRow};

use crate::{failed, fails_on, fails_with, site};

const DRAG: &str = "perf.drag = [[40, 30], [90, 50]]";
const THREE_ROUNDS: [&str; 6] = ["--suite", "perf", "--rounds", "3", "--perf-rule", "bootstrap"];

fn metric<'a>(row: &'a PerfRow, name: &str) -> &'a Metric {
    row.metrics.iter().find(|metric| metric.name == name).unwrap()
}

fn three_rounds(kind: &str, more: &str, flags: &[&str]) -> PerfRow {
    site(kind, more).run_dists(&[&THREE_ROUNDS, flags].concat()).report().perf.remove(0)
}

#[test]
fn painting_that_cannot_be_seen_is_incomplete_unless_its_cost_is_accepted() {
    site("hiddenRoot", "").run_dists(&THREE_ROUNDS).exits(3).says("Painting could not be timed");
    let row = three_rounds("hiddenRoot", "", &["--accept", "*:paintMs"]);
    assert_eq!((&row.fault, metric(&row, "frameMs").samples.base.len()), (&None, 3));
}

#[test]
fn a_view_transition_does_not_stop_the_frames() {
    let row = three_rounds("transition", "", &[]);
    assert_eq!((&row.fault, metric(&row, "paintMs").samples.candidate.len()), (&None, 3));
}

#[test]
#[ignore = "make soak"]
fn a_2d_canvas_is_timed_until_the_gpu_has_drawn_it() {
    for (kind, more) in
        [("shadowedCanvas", ""), ("draggedCanvas", DRAG), ("taintedCanvas", ""), ("shadowedInWorker", "")]
    {
        // A run ends with the first metric to fail. In seven rounds, one stall can leave this one undecided.
        fails_with(&["--suite", "perf", "--rounds", "12"], kind, more, &["canvas2dMs"]);
    }
}

#[test]
#[ignore = "make soak"]
fn painting_is_timed_whenever_the_page_changes_and_whatever_lies_over_it() {
    let kinds = [("backdrop", ""), ("filtered", ""), ("filteredLate", ""), ("filteredByDrag", DRAG)];
    let others =
        [("underDialog", ""), ("backdrop", "emulate.phone = true"), ("backdrop", "[perf]\nturns = 'loads'")];
    for (kind, more) in kinds.into_iter().chain(others) {
        fails_on("perf", kind, more, &["paintMs"]);
    }
}

#[test]
#[ignore = "make soak"]
fn a_build_that_paints_less_is_not_charged_for_the_painting_of_the_other() {
    let sandbox = site("backdrop", "");
    sandbox.write("base/level.js", "globalThis.level = 1;");
    sandbox.write("cand/level.js", "globalThis.level = 0;");
    let row = sandbox.run_dists(&["--suite", "perf", "--expect", "home:paintMs=win"]).report().perf.remove(0);
    let finding = metric(&row, "paintMs").confirmed.as_ref().map(|confirmed| confirmed.finding);
    assert_eq!((failed(&row), finding), (vec![], Some(Finding::Win)));
}

#[test]
#[ignore = "make soak"]
fn a_page_at_rest_has_no_painting_or_2d_drawing_to_judge() {
    let row = three_rounds("stillBackdrop", "", &[]);
    let rounds = ["frameMs", "paintMs", "canvas2dMs"].map(|name| metric(&row, name).samples.candidate.len());
    assert_eq!((&row.fault, rounds), (&None, [3, 0, 0]));
}
