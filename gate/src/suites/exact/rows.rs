//! From one load of the candidate to the rows of its view, with whatever further loads a difference calls for.

use std::sync::Arc;

use anyhow::Result;
use ground_gate_reports::{Verdict, ViewRow};
use ground_gate_scenes::View;

use super::{Baseline, Candidate, Terms};
use crate::browser::{Keep, Manner, Served};
use crate::judge::distribution::Means;
use crate::judge::{self, Coverage, Loads, Paired};
use crate::suites::Stage;

/// One load of the candidate, with its buffers beside the base's at each pose.
struct Compared {
    load: Arc<Coverage>,
    poses: Vec<Vec<Paired>>,
}

/// The rows of one view, with the buffers of each.
#[derive(Default)]
pub(super) struct Judged {
    pub rows: Vec<ViewRow>,
    pub poses: Vec<Vec<Paired>>,
    /// A timer was still to fire at the end.
    pub unfinished: bool,
    /// The digest of the candidate's second load, if it had one.
    pub repeated: Option<blake3::Hash>,
    /// The most that the candidate scrolled sideways at any pose.
    pub sideways: u32,
    /// For each row of a stochastic view.
    pub means: Vec<Vec<Means>>,
}

const BY_CALL_SITE: &str = "With one stream of random numbers the builds differed, as they call Math.random a different \
                            number of times. A second try, with a stream for each call site, decided this view.";

impl Compared {
    async fn new(baseline: &Baseline, load: Coverage, view: &View) -> Result<Self> {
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

impl Stage<'_> {
    /// Judges a load of the candidate. If that differs and drew other random numbers, both builds get a second try
    /// with a stream for each call site, where a call that was added cannot shift the numbers of the others.
    pub(super) async fn judge(
        &self,
        baseline: &Baseline,
        (cand, load, twice): (Candidate<'_>, Coverage, bool),
        view: &View,
        terms: &Terms,
    ) -> Result<Judged> {
        let calls = |load: &Coverage| {
            Vec::from_iter(load.poses.iter().chain(&load.rest).map(|pose| pose.random_calls))
        };
        let shifted = calls(&baseline.base) != calls(&load);
        let first = self.judge_once(baseline, (cand, load, twice), view, terms).await?;
        let is_sound = first.rows.iter().all(|row| row.verdict_apart_from_class == Some(Verdict::Pass));
        if !shifted || !is_sound || first.rows.iter().all(|row| row.verdict == Verdict::Pass) {
            return Ok(first);
        }
        let (base, manner) =
            (Served::of(baseline.site.clone()).await?, Manner { random_by_site: true, ..Manner::default() });
        let (baseline, load) =
            tokio::try_join!(self.baseline(&base, view, manner), self.candidate(cand, view, manner))?;
        let mut second = self.judge_once(&baseline, (cand, load, false), view, terms).await?;
        for row in &mut second.rows {
            row.notes.push(BY_CALL_SITE.into());
        }
        Ok(if second.rows.iter().all(|row| row.verdict == Verdict::Pass) { second } else { first })
    }

    /// Certifies each pose, and holds it to the terms. With `twice`, a candidate that differs is loaded again, which
    /// tells one that changed from one that became unstable.
    pub(super) async fn judge_once(
        &self,
        baseline: &Baseline,
        (cand, load, twice): (Candidate<'_>, Coverage, bool),
        view: &View,
        terms: &Terms,
    ) -> Result<Judged> {
        let Compared { load, mut poses } = Compared::new(baseline, load, view).await?;
        let again = match twice && poses.iter().flatten().any(|pair| pair.row.differs()) {
            true => Some(self.capture_poses(cand, view, (Keep::Checksums, true), baseline.manner).await?),
            false => None,
        };
        let base = &*baseline.base;
        let loads =
            Loads { base, control: baseline.control.as_deref(), candidate: &load, again: again.as_ref() };
        let row = |(index, pairs): (usize, &Vec<Paired>)| {
            judge::view::row(loads, view, index, pairs.iter().map(|pair| pair.row.clone()).collect())
        };
        let mut rows: Vec<_> = poses.iter().enumerate().map(row).collect();
        self.measure_outside_canvases(&mut rows, (baseline, cand), view, terms.allowance).await?;

        let last = view.case.poses().len() - 1;
        if let Some((rest, pairs)) = rows.split_off(last + 1).pop().zip(poses.split_off(last + 1).pop()) {
            let moved = base.moved_after(last) || load.moved_after(last);
            judge::view::add_rest(&mut rows[last], rest, moved);
            poses[last].extend(pairs.into_iter().filter(|_| moved));
        }
        judge::view::add_frames(&mut rows[last], loads);
        for (pose, row) in rows.iter_mut().enumerate() {
            row.intended = terms.intends(view, pose);
            judge::view::settle(row, terms.allowance);
        }
        let (unfinished, repeated) = (load.has_timers_pending(), again.and_then(|again| again.digest()));
        Ok(Judged { rows, poses, unfinished, repeated, sideways: load.sideways(), means: Vec::new() })
    }
}
