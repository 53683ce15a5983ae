//! A server may answer otherwise each time, as with the time of day. The control gets the base's answers again, and so
//! cannot tell. Where the candidate differs only in rows in which the base does from itself, that is no FAIL.

use anyhow::Result;
use ground_gate_reports::{BufferRow, Build, Reason, Verdict, ViewRow};

use super::Baseline;
use super::loads::Subject;
use crate::judge::{self, Paired};
use crate::load::{Side, TabUse};

/// Other digits reach a little higher or lower, in pixels.
const SLACK: u32 = 8;

fn is_within(buffer: &BufferRow, own: &[Paired]) -> bool {
    let rows = |row: &BufferRow| row.score.as_ref()?.region.map(|it| (it.y, it.y + it.height));
    own.iter().any(|Paired { row, .. }| {
        let holds = |((top, bottom), (from, to)): ((u32, u32), (u32, u32))| {
            top + SLACK >= from && bottom <= to + SLACK
        };
        row.name == buffer.name
            && row.differs()
            && rows(row).is_none_or(|own| rows(buffer).zip(Some(own)).is_some_and(holds))
    })
}

pub(super) async fn excuse(
    it: Subject<'_>,
    base: &Side,
    baseline: &Baseline,
    rows: &mut [ViewRow],
) -> Result<()> {
    let only_differs = |row: &ViewRow| {
        row.verdict == Verdict::Fail && row.because.iter().all(|it| matches!(it, Reason::Differs { .. }))
    };
    let anew = if rows.iter().any(only_differs) { base.asked_anew().await? } else { None };
    let Some(anew) = anew else { return Ok(()) };
    let again = it.first_load(&anew, TabUse::New).await?;
    for (at, row) in rows.iter_mut().enumerate().filter(|(_, row)| only_differs(row)) {
        let pairs = |at| Some(judge::pair(baseline.base.pose(at)?, again.pose(at)?, &it.view.case));
        let mut own = pairs(at).unwrap_or_default();
        own.extend(pairs(at + 1).into_iter().flatten().map(|mut pair| {
            pair.row.name += judge::view::AT_REST;
            pair
        }));
        let differing = Vec::from_iter(row.buffers.iter().filter(|buffer| buffer.differs()));
        if let Some(first) =
            differing.first().filter(|_| differing.iter().all(|buffer| is_within(buffer, &own)))
        {
            row.because = vec![Reason::Unsteady {
                build: Build::Base,
                buffer: first.name.clone(),
                between_loads: true,
            }];
            row.verdict_apart_from_class = None;
            it.settle(row, at);
        }
    }
    Ok(())
}
