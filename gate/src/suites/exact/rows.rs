//! From one load of the candidate to the rows of its view, with whatever further loads a difference calls for.

use std::sync::Arc;

use anyhow::Result;
use ground_gate_reports::{Build, Verdict, ViewRow};
use ground_gate_scenes::View;

use super::loads::{Sides, Subject};
use super::{Baseline, without_canvases};
use crate::judge::distribution::Means;
use crate::judge::{self, Loads, Paired};
use crate::load::{LoadRecord, Random, Rect, Refused, TabUse};

/// One load of the candidate, with its buffers beside the base's at each pose.
struct Compared {
    load: Arc<LoadRecord>,
    poses: Vec<Vec<Paired>>,
}

/// For each cause of a row, the box of its element in each build.
pub(super) type Boxes = Vec<Option<[Rect; 2]>>;

/// The rows of one view, with the buffers of each.
#[derive(Default)]
pub(super) struct Judged {
    pub rows: Vec<ViewRow>,
    pub poses: Vec<Vec<Paired>>,
    /// For each row, if they were explained.
    pub boxes: Vec<Boxes>,
    /// The page before and after its content was edited.
    pub content: Vec<Paired>,
    /// A timer was still to fire at the end.
    pub unfinished: bool,
    /// The digest of the candidate's second load, if it had one.
    pub repeated: Option<blake3::Hash>,
    /// The most that the candidate scrolled sideways at any pose.
    pub sideways: u32,
    /// What only one build asked of a host that did not answer.
    pub refused: Vec<(Build, Refused)>,
    /// For each row of a stochastic view.
    pub means: Vec<Vec<Means>>,
}

pub(super) enum IfDiffers {
    /// That tells a candidate that changed from one that became unstable.
    LoadAgain(TabUse),
    /// That second load has been taken.
    Use(Box<LoadRecord>),
    Trust,
}

const BY_CALL_SITE: &str = "With one stream of random numbers the builds differed, as they call Math.random a different \
                            number of times. A second try, with a stream for each call site, decided this view.";

impl Compared {
    async fn new(baseline: &Baseline, load: LoadRecord, view: &View) -> Result<Self> {
        let (base, load, case) = (baseline.base.clone(), Arc::new(load), view.case.clone());
        let compare = move || {
            let pair = |index| Some(judge::pair(base.pose(index)?, load.pose(index)?, &case));
            Self {
                poses: (0..case.poses().len() + usize::from(case.is_judged_at_rest()))
                    .map(|index| pair(index).unwrap_or_default())
                    .collect(),
                load,
            }
        };
        Ok(tokio::task::spawn_blocking(compare).await?)
    }
}

/// Judges a load of the candidate. If that differs and drew other random numbers, both builds get a second try
/// with a stream for each call site, where a call that was added cannot shift the numbers of the others.
pub(super) async fn judge(
    it: Subject<'_>,
    sides: Sides<'_>,
    baseline: &Baseline,
    load: LoadRecord,
    if_differs: IfDiffers,
) -> Result<Judged> {
    let calls =
        |load: &LoadRecord| Vec::from_iter(load.poses.iter().chain(&load.rest).map(|pose| pose.random_calls));
    let shifted = calls(&baseline.base) != calls(&load);
    let first = judge_once(it, sides, baseline, load, if_differs).await?;
    let is_sound = first.rows.iter().all(|row| row.verdict_apart_from_class == Some(Verdict::Pass));
    if !shifted || !is_sound || first.rows.iter().all(|row| row.verdict == Verdict::Pass) {
        return Ok(first);
    }
    let (baseline, load) = tokio::try_join!(
        it.baseline(sides.base, Random::ByCallSite),
        it.only_load(sides.cand, Random::ByCallSite)
    )?;
    let mut second = judge_once(it, sides, &baseline, load, IfDiffers::Trust).await?;
    for row in &mut second.rows {
        row.notes.push(BY_CALL_SITE.into());
    }
    Ok(if second.rows.iter().all(|row| row.verdict == Verdict::Pass) { second } else { first })
}

/// Certifies each pose, and holds it to the policy.
pub(super) async fn judge_once(
    it: Subject<'_>,
    sides: Sides<'_>,
    baseline: &Baseline,
    load: LoadRecord,
    if_differs: IfDiffers,
) -> Result<Judged> {
    let view = it.view;
    let Compared { load, mut poses } = Compared::new(baseline, load, view).await?;
    let differs = poses.iter().flatten().any(|pair| pair.row.differs());
    let again = match if_differs {
        IfDiffers::LoadAgain(tab) if differs => Some(it.second_load(sides.cand, baseline.random, tab).await?),
        IfDiffers::Use(again) if differs => Some(*again),
        _ => None,
    };
    let base = &*baseline.base;
    let loads = Loads { base, control: baseline.control.as_deref(), candidate: &load, again: again.as_ref() };
    let row = |(index, pairs): (usize, &Vec<Paired>)| {
        judge::view::row(loads, view, index, pairs.iter().map(|pair| pair.row.clone()).collect())
    };
    let mut rows: Vec<_> = poses.iter().enumerate().map(row).collect();
    without_canvases::measure(it, sides, baseline.random, &mut rows).await?;

    let last = view.case.poses().len() - 1;
    if let Some((rest, pairs)) = rows.split_off(last + 1).pop().zip(poses.split_off(last + 1).pop()) {
        let moved = base.moved_after(last) || load.moved_after(last);
        judge::view::add_rest(&mut rows[last], rest, moved);
        poses[last].extend(pairs.into_iter().filter(|_| moved));
    }
    judge::view::add_frames(&mut rows[last], loads);
    rows.iter_mut().enumerate().for_each(|(pose, row)| it.settle(row, pose));
    let refused = refused_to_one(loads);
    let (unfinished, repeated) = (load.has_timers_pending(), again.and_then(|again| again.digest()));
    Ok(Judged { rows, poses, unfinished, repeated, sideways: load.sideways(), refused, ..Judged::default() })
}

/// A request that comes and goes in the base says nothing.
fn refused_to_one(Loads { base, control, candidate, .. }: Loads) -> Vec<(Build, Refused)> {
    let is_steady = control.is_none_or(|control| control.refused == base.refused);
    let only = |build, own: &LoadRecord, other: &LoadRecord| {
        Vec::from_iter(own.refused.difference(&other.refused).map(|it| (build, it.clone())))
    };
    match is_steady && base.stopped.is_none() && candidate.stopped.is_none() {
        true => [only(Build::Base, base, candidate), only(Build::Candidate, candidate, base)].concat(),
        false => Vec::new(),
    }
}
