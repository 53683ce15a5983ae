//! A check that passed needs no load while both builds give its views the same bytes.

use ground_gate_reports::{CheckRow, Verdict};
use ground_gate_scenes::{Measure, PageMeasure, PlannedCheck};
use ground_gate_server::Answers;

use super::Observations;
use crate::load::Side;
use crate::suites::memory::{Entry, Memory, Passed, of_check};

/// Its row, and the requests that were refused in its loads.
pub fn recall(memory: &Memory, planned: &PlannedCheck, sides: [&Side; 2]) -> Option<(CheckRow, Passed)> {
    let mut passed = memory.recall(of_check(planned), &sides).filter(|_| planned.judged)?.passed?;
    let mut row = CheckRow { name: planned.name.clone(), order: planned.order, ..passed.check.take()? };
    row.seen.iter_mut().for_each(|seen| seen.not_loaded = true);
    Some((row, passed))
}

/// `seen` are the candidate's loads.
pub fn note(
    memory: &Memory,
    (planned, row): (&PlannedCheck, &CheckRow),
    seen: &Observations,
    sides: [&Side; 2],
) -> Option<()> {
    let Measure::Page(measure) = planned.check.measure().filter(|_| planned.judged)? else { return None };
    let loads: Vec<_> =
        planned.view.iter().chain(&planned.other).map(|view| seen.record(view)).collect::<Option<_>>()?;
    let mut answers = Answers::from_iter(loads.iter().flat_map(|load| load.answers.clone()));
    (!answers.is_empty()).then_some(())?;
    let lasts = match measure {
        // The reference is no part of a build, and a time is of its moment.
        PageMeasure::Oracle(_) => false,
        PageMeasure::PassMs { .. } => row.verdict.is_none(),
        PageMeasure::Vectors(vectors) => {
            let path = sides[1].url_path(&vectors.fixture)?;
            answers.insert(path.clone(), sides[1].server.routes().answer_to(&path));
            row.verdict == Some(Verdict::Pass)
        }
        _ => row.verdict == Some(Verdict::Pass),
    };
    // The row has the base's value too.
    let is_of_both = sides[0].answers_as_in(&answers) && loads.iter().all(|load| load.from_hosts.is_empty());
    let passed = Some(Passed { check: Some(row.clone()), ..Passed::of(loads) });
    (lasts && is_of_both).then(|| {
        memory.note(of_check(planned), Entry { answers, digest: [0; 32], is_repeated: true, passed })
    })
}
