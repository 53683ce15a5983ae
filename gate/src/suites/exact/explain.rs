//! Loads both builds once more, recording, to say why a view differs.

use anyhow::Result;
use ground_gate_reports::{Build, Distribution, Reason, Region, ViewRow};

use super::loads::{Sides, Subject, capture};
use super::rows::{Boxes, Judged};
use crate::explain::{Cells, gpu, page};
use crate::judge::{self, Paired};
use crate::load::{Evidence, Extra, Keep, Pose, Reads, Rect, Role, Side};

const MOST_CAUSES: usize = 12;
/// How far outside its box an element may paint, as a shadow does. In CSS pixels.
const SPILL: f64 = 32.0;

/// The buffers of a row come in a run for its pose, and perhaps another for the page at rest.
pub(super) fn split_at_rest(pairs: &[Paired]) -> (&[Paired], &[Paired]) {
    let is_page = |pair: &Paired| pair.row.name.trim_end_matches(judge::view::AT_REST) == "page";
    let second_page = pairs.iter().skip(1).position(is_page).map(|at| at + 1);
    pairs.split_at(second_page.unwrap_or(pairs.len()))
}

pub(super) fn differs(pairs: &[Paired]) -> bool {
    pairs.iter().any(|pair| pair.row.differs())
}

/// Where in the document the screenshots differ. `None` if that may be anywhere.
fn under_difference(pairs: &[Paired], area: Region) -> Option<impl Fn(Rect) -> bool> {
    let (mut cells, mut top, mut density) = (Cells::default(), 0, 1.0);
    let is_in_joined = pairs.iter().any(|pair| pair.is_part_of_page() && pair.row.differs());
    let is_counted =
        |pair: &&Paired| pair.role == Role::Page && !(is_in_joined && pair.row.is_extra_screen());
    for pair in pairs.iter().filter(is_counted) {
        if pair.row.differs() {
            let [old, new] = pair.shots.each_ref().map(|shot| shot.as_ref()?.buffer());
            pair.row.score.as_ref().filter(|_| pair.is_part_of_page())?;
            let (old, new) = old.zip(new)?;
            cells.add([&old, &new], top);
            density = f64::from(old.width) / f64::from(area.width.max(1));
        }
        top += pair.row.base.as_ref().map_or(0, |facts| facts.height as usize);
    }
    let span = move |start: f64, length: f64| {
        ((start - SPILL) * density) as usize..=((start + length + SPILL) * density) as usize
    };
    Some(move |Rect { x, y, width, height }| {
        cells.any_in(span(y - f64::from(area.y), height), span(x - f64::from(area.x), width))
    })
}

fn give_causes(row: &mut ViewRow, pairs: &[Paired], evidence: [&Evidence; 2], builds: [&Side; 2]) -> Boxes {
    let sites = builds.map(|build| &build.site);
    let any =
        |of_page: bool| pairs.iter().any(|pair| (pair.role == Role::Page) == of_page && pair.row.differs());
    let has_moved = row.distribution.as_ref().is_some_and(Distribution::has_moved);
    let found = (any(false) || has_moved).then(|| {
        gpu::explain(evidence.map(|it| gpu::Trace::read(&it.draws).unwrap_or_default()).each_ref(), sites[1])
    });
    let gpu::Explanation { causes, first_pass } = found.unwrap_or_default();
    let mut causes = Vec::from_iter(causes.into_iter().map(|cause| (cause, None)));
    row.first_diverged = first_pass.or(row.first_diverged.take());
    if any(true) || !row.scrolling.is_empty() {
        let area = row.seen.as_ref().and_then(|seen| seen.area).filter(|_| row.scrolling.is_empty());
        let under = area.and_then(|area| under_difference(pairs, area));
        let is_under = |place| under.as_ref().is_none_or(|under| under(place));
        causes.extend(page::causes(evidence.map(|it| &it.snapshot), sites, &is_under));
    }
    causes.truncate(MOST_CAUSES);
    let (causes, boxes) = causes.into_iter().unzip();
    row.causes = Some(causes);
    boxes
}

/// Gives the passes that differ their pixels, which only the loads that explain have kept.
fn keep_passes(pairs: &mut [Paired], poses: [&Pose; 2]) {
    for pair in pairs.iter_mut().filter(|pair| pair.role == Role::Pass && pair.row.base != pair.row.candidate)
    {
        for (shot, pose) in
            pair.shots.iter_mut().zip(poses).filter_map(|(shot, pose)| Some((shot.as_mut()?, pose)))
        {
            let same = pose
                .shots
                .iter()
                .find(|it| it.role == Role::Pass && it.facts.checksum == shot.facts.checksum);
            shot.pixels = same.and_then(|it| it.pixels.clone());
        }
    }
}

/// Shows what the candidate's content did to a page that passes: the base as it was committed, beside the base with that.
pub(super) async fn show_content(it: Subject<'_>, bases: [&Side; 2], judged: &mut Judged) -> Result<()> {
    let spec = capture(Keep::Everything, Reads::Once, Some(Extra::Evidence));
    let (old, new) = tokio::try_join!(it.load(bases[0], spec), it.load(bases[1], spec))?;
    let (Some(old), Some(new), Some(row)) = (old.pose(0), new.pose(0), judged.rows.first_mut()) else {
        return Ok(());
    };
    let mut pairs = judge::pair(old, new, &it.view.case);
    pairs.retain(Paired::is_part_of_page);
    if let (Some(old), Some(new), true) = (&old.evidence, &new.evidence, differs(&pairs)) {
        judged.boxes = vec![give_causes(row, &pairs, [old, new], bases)];
        (row.content_edited, judged.content) = (true, pairs);
    }
    Ok(())
}

fn base_is_unsteady(row: &ViewRow) -> bool {
    row.because.iter().any(|reason| matches!(reason, Reason::Unsteady { build: Build::Base, .. }))
}

/// Gives each row that differs its causes. A base that cannot repeat itself is shown, and explained, against itself.
pub(super) async fn explain(it: Subject<'_>, sides: Sides<'_>, judged: &mut Judged) -> Result<()> {
    let against_itself = judged.rows.iter().any(base_is_unsteady);
    let is_open = |row: &ViewRow| match against_itself {
        true => base_is_unsteady(row),
        false => {
            row.verdict_apart_from_class.is_some()
                && row.same_as.is_none()
                && row.is_drawn_otherwise()
                && row.seen.as_ref().is_some_and(|it| it.area.is_some())
        }
    };
    if !judged.rows.iter().any(is_open) {
        return Ok(());
    }
    let is_pass = |pair: &Paired| pair.role == Role::Pass && pair.row.base != pair.row.candidate;
    let anew = if against_itself { sides.base.asked_anew().await? } else { None };
    let (sides, keep) = match against_itself {
        true => ([sides.base, anew.as_ref().unwrap_or(sides.base)], Keep::Everything),
        false if judged.poses.iter().flatten().any(is_pass) => ([sides.base, sides.cand], Keep::Passes),
        false => ([sides.base, sides.cand], Keep::Checksums),
    };
    let spec = capture(keep, Reads::Once, Some(Extra::Evidence));
    let (old, new) = tokio::try_join!(it.load(sides[0], spec), it.load(sides[1], spec))?;
    let last = judged.rows.len() - 1;
    judged.boxes = vec![Boxes::new(); judged.rows.len()];
    let rows = judged.rows.iter_mut().zip(judged.poses.iter_mut().zip(&mut judged.boxes)).enumerate();
    for (at, (row, (pairs, boxes))) in rows.filter(|(_, (row, _))| is_open(row)) {
        if against_itself {
            let pair = |at| Some(judge::pair(old.pose(at)?, new.pose(at)?, &it.view.case));
            let twice =
                [Some(at), (at == last).then_some(at + 1)].map(|at| at.and_then(pair).unwrap_or_default());
            let Some(twice) = twice.into_iter().find(|pairs| differs(pairs)) else { continue };
            row.buffers = twice.iter().map(|pair| pair.row.clone()).collect();
            (row.base_against_base, *pairs) = (true, twice);
        }
        old.pose(at).zip(new.pose(at)).into_iter().for_each(|poses| keep_passes(pairs, poses.into()));
        let (first, rest) = split_at_rest(pairs);
        let (at, pairs) = if differs(first) || rest.is_empty() { (at, first) } else { (at + 1, rest) };
        let [old, new] = [&old, &new].map(|load| load.pose(at).or(load.pose(last))?.evidence.as_deref());
        match old.zip(new) {
            Some((old, new)) => *boxes = give_causes(row, pairs, [old, new], sides),
            None => row.causes = Some(Vec::new()),
        }
    }
    Ok(())
}
