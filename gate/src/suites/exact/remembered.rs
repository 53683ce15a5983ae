//! When a load can be left out, as the bytes that it would get are known.

use ground_gate_reports::{Verdict, ViewRow};
use ground_gate_scenes::View;

use super::loads::{Builds, Subject};
use super::rows::Judged;
use crate::judge;
use crate::load::LoadRecord;
use crate::suites::memory::{Entry, Passed, of_view};

/// Whether one load of a view is enough, if both builds give it the same bytes. A run of a build against itself is
/// there to find what cannot repeat itself, and a named case is its author's check of that.
fn may_go_unrepeated(builds: Builds, view: &View) -> bool {
    view.case.page().is_some() && builds.memory.is_some_and(|memory| !memory.has_same_builds)
}

/// Whether the candidate should be loaded first, to see if the base need be.
pub(super) fn may_have_same_bytes(builds: Builds, view: &View) -> bool {
    let [old, new] = [builds.sides.base, builds.sides.cand]
        .map(|side| Some(side.server.routes().answer_to(&side.url_path(&view.path)?)));
    let is_live = [builds.sides.base, builds.sides.cand].iter().any(|side| side.site.upstream.is_some());
    may_go_unrepeated(builds, view) && old == new && !is_live
}

/// All that a row which passes with no difference has from its loads.
fn with_findings_of(
    ViewRow { verdict_apart_from_class, seen, notes, buffers, .. }: ViewRow,
    named: ViewRow,
) -> ViewRow {
    ViewRow { verdict_apart_from_class, seen, notes, buffers, ..named }
}

/// The rows of an earlier run, if each build answers every request of that load as it was answered.
pub(super) fn instead_of_loads(it: Subject, builds: Builds) -> Option<Judged> {
    let sides = Vec::from_iter([builds.sides.cand, builds.sides.base].into_iter().chain(builds.committed));
    let entry = builds.memory.filter(|_| !builds.needs_survey)?.recall(of_view(it.view), &sides)?;
    let Passed { mut rows, unfinished, blocked, .. } =
        entry.passed.filter(|_| entry.is_repeated || may_go_unrepeated(builds, it.view))?;
    it.loader.blocked.borrow_mut().extend(blocked);
    for (pose, row) in rows.iter_mut().enumerate() {
        *row = with_findings_of(std::mem::take(row), judge::view::unjudged(it.view, pose));
        row.seen.iter_mut().for_each(|seen| seen.not_loaded = true);
        it.settle(row, pose);
    }
    Some(Judged { rows, unfinished, ..Judged::default() })
}

/// Remembers a load at once, so that a run that is cancelled loses none. `judged` is that load against its equal.
pub(super) fn note(
    it: Subject,
    builds: Builds,
    load: &LoadRecord,
    judged: Option<&Judged>,
    is_repeated: bool,
) {
    let (Some(memory), Some(digest)) = (builds.memory, load.digest()) else { return };
    // What another host answers may change, and with it what the page asks of the build.
    let passes = |judged: &&Judged| {
        load.from_hosts.is_empty() && judged.rows.iter().all(|row| row.verdict == Verdict::Pass)
    };
    let passed = judged.filter(passes).map(|judged| Passed {
        rows: judged.rows.iter().map(|row| with_findings_of(row.clone(), ViewRow::default())).collect(),
        unfinished: judged.unfinished,
        ..Passed::of([load])
    });
    memory.note(
        of_view(it.view),
        Entry { answers: load.answers.clone(), digest: *digest.as_bytes(), is_repeated, passed },
    );
}
