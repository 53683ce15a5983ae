//! The loads of a stochastic view: both builds under one seed after another, until each row is decided.

use anyhow::Result;
use ground_gate_reports::{Reason, Verdict, ViewRow};
use ground_gate_scenes::View;

use super::loads::{Builds, Sides, Subject, capture};
use super::rows::Judged;
use super::{Baseline, committed};
use crate::judge::distribution::{self, Tally};
use crate::judge::view::AT_REST;
use crate::judge::{self, Loads, Paired, Policy};
use crate::load::{Extra, Keep, LoadRecord, LoadSpec, Random, Reads, Side, TabUse};

/// Builds that draw the same under so many seeds pass at once.
const FIRST_SEEDS: u32 = 3;
/// Of each build, over all its seeds.
const MOST_PROBLEMS: usize = 1000;
const STEADY: &str = "Pixels that no seed changes, in one build or both, are held to the class. Their pictures are of the \
                      base under the first seed, and of that with those pixels from the candidate.";

fn with_seed(view: &View, seed: u32) -> View {
    let Some(name) = &view.case.seeds.query else { return view.clone() };
    let (path, fragment) = view.path.split_at(view.path.find('#').unwrap_or(view.path.len()));
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let name = String::from_iter(url::form_urlencoded::byte_serialize(name.as_bytes()));
    // A page would read the first of two values.
    let others = query.split('&').filter(|pair| !pair.is_empty() && pair.split('=').next() != Some(&name));
    let others = String::from_iter(others.flat_map(|pair| [pair, "&"]));
    View { path: format!("{path}?{others}{name}={seed}{fragment}"), ..view.clone() }
}

/// All that is kept of a view's seeds.
#[derive(Default)]
struct Sampled {
    /// Each build's first load, with what went wrong in any.
    loads: [LoadRecord; 2],
    /// One for each pose. The page at rest is part of the last.
    tallies: Vec<Tally>,
    seeds: u32,
    /// Under how many the candidate had a problem that the base has not had.
    troubled: u32,
    first_troubled: Option<u32>,
}

impl Sampled {
    fn add(&mut self, view: &View, [base, candidate]: [LoadRecord; 2]) {
        let poses = view.case.poses().len();
        self.tallies.resize_with(poses, Tally::default);
        let pairs = |at| Some(judge::pair_unscored(base.pose(at)?, candidate.pose(at)?));
        for (at, tally) in self.tallies.iter_mut().enumerate() {
            let Some(mut all) = pairs(at) else { continue };
            for mut pair in pairs(poses).filter(|_| at + 1 == poses).into_iter().flatten() {
                pair.row.name += AT_REST;
                all.push(pair);
            }
            tally.add(&all);
        }
        self.tallies[poses - 1].moved_on |= base.moved_after(poses - 1) || candidate.moved_after(poses - 1);
        self.keep(0, base);
        let is_troubled = judge::has_new_problems(&candidate, &self.loads[0]);
        self.troubled += u32::from(is_troubled);
        if is_troubled || candidate.stopped.is_some() || candidate.has_error() {
            self.first_troubled.get_or_insert(view.case.seeds.first + self.seeds);
        }
        self.keep(1, candidate);
        self.seeds += 1;
    }

    fn keep(&mut self, side: usize, load: LoadRecord) {
        fn add_new<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
            let new = Vec::from_iter(more.into_iter().filter(|it| !known.contains(it)));
            known.extend(new.into_iter().take(MOST_PROBLEMS.saturating_sub(known.len())));
        }
        let kept = &mut self.loads[side];
        if self.seeds == 0 {
            return *kept = load;
        }
        add_new(&mut kept.problems, load.problems);
        add_new(&mut kept.gaps, load.gaps);
        for (kept, pose) in kept.poses.iter_mut().zip(load.poses) {
            add_new(&mut kept.ungoverned, pose.ungoverned);
        }
        kept.given_up.extend(load.given_up);
        (kept.stopped, kept.retried) = (load.stopped, kept.retried || load.retried);
    }

    /// No later seed can mend it.
    fn is_broken(&self) -> bool {
        self.loads.iter().any(|load| load.stopped.is_some())
    }

    /// `base` has the problems that excuse the candidate's. No row is INTENDED yet, so each is taken to its decision.
    fn judge(&self, base: &LoadRecord, view: &View, policy: &Policy) -> Judged {
        let (candidate, last) = (&self.loads[1], self.tallies.len() - 1);
        let loads = Loads { base, control: None, candidate, again: None };
        let level = distribution::level(view.case.seeds.most, policy.stochastic_rows.max(last + 1));
        let mut judged = Judged::default();
        for (at, tally) in self.tallies.iter().enumerate() {
            let mut row = judge::view::row(loads, view, at, Vec::new());
            if at == last && view.case.is_judged_at_rest() {
                judge::view::add_rest(
                    &mut row,
                    judge::view::row(loads, view, at + 1, Vec::new()),
                    tally.moved_on,
                );
            }
            let mut pairs: Vec<Paired> = Vec::new();
            if row.verdict_apart_from_class.is_some() {
                let found;
                (found, pairs) = tally.conclude(&view.case, level);
                row.distribution = Some(found);
            }
            row.buffers = pairs.iter().map(|pair| pair.row.clone()).collect();
            row.notes.extend(row.buffers.iter().any(|buffer| buffer.score.is_some()).then(|| STEADY.into()));
            let went_wrong =
                self.first_troubled.filter(|_| judge::view::worst(&row.because) == Verdict::Fail);
            row.notes
                .extend(went_wrong.map(|seed| format!("The candidate first went wrong under seed {seed}.")));
            judge::view::settle(&mut row, policy.allowance());
            judged.rows.push(row);
            judged.poses.push(pairs);
        }
        judged.unfinished = candidate.has_timers_pending();
        judged
    }

    fn wants_more(&self, row: &ViewRow) -> bool {
        // A problem that comes with only some seeds may be one that the base has yet to show.
        let is_rare =
            |reason: &&Reason| matches!(reason, Reason::NewProblem { .. }) && self.troubled < self.seeds;
        let (rare, others): (Vec<_>, Vec<_>) = row.because.iter().partition(is_rare);
        let has_failed = others.iter().any(|reason| reason.verdict() == Verdict::Fail);
        !has_failed && (!rare.is_empty() || row.distribution.as_ref().is_some_and(distribution::wants_more))
    }
}

pub(super) async fn over_seeds(it: Subject<'_>, builds: Builds<'_>) -> Result<Judged> {
    let (view, Sides { base, cand }) = (it.view, builds.sides);
    tokio::try_join!(it.warm_up(base), it.warm_up(cand))?;
    let (mut sampled, mut judged) = (Sampled::default(), Judged::default());
    for look in [FIRST_SEEDS].into_iter().chain(distribution::looks(view.case.seeds.most)) {
        while sampled.seeds < look && !sampled.is_broken() {
            let nth = sampled.seeds;
            let loads = tokio::try_join!(under_seed(it, base, nth), under_seed(it, cand, nth))?;
            let view = view.clone();
            let add = move || {
                sampled.add(&view, loads.into());
                sampled
            };
            sampled = tokio::task::spawn_blocking(add).await?;
        }
        if look == FIRST_SEEDS && !sampled.is_broken() && !sampled.tallies.iter().all(Tally::is_identical) {
            continue;
        }
        let known = committed::known_if_shared(it, builds, &sampled.loads[1]).await?;
        let baseline = Baseline::new(sampled.loads[0].clone(), None, known.as_deref());
        judged = sampled.judge(&baseline.base, view, it.policy);
        if sampled.is_broken() || !judged.rows.iter().any(|row| sampled.wants_more(row)) {
            break;
        }
    }
    judged.rows.iter_mut().enumerate().for_each(|(pose, row)| it.settle(row, pose));
    judged.means = sampled.tallies.iter().map(Tally::means).collect();
    Ok(judged)
}

async fn under_seed(it: Subject<'_>, side: &Side, nth: u32) -> Result<LoadRecord> {
    let seed = it.view.case.seeds.first + nth;
    let (reads, tab) = if nth == 0 { (Reads::Twice, TabUse::New) } else { (Reads::Once, TabUse::Shared) };
    let spec = LoadSpec {
        random: Random::Seed(seed),
        tab,
        ..capture(Keep::Everything, reads, Some(Extra::BarePage))
    };
    it.loader.load(side, &with_seed(it.view, seed), spec).await
}

#[test]
fn a_seed_takes_the_place_of_one_in_the_path() {
    let seeded = |path: &str| {
        let case = format!("name = 'a'\npath = '{path}'\nstochastic = true\nseeds.query = 'seed'");
        with_seed(
            &ground_gate_scenes::Config::parse(&format!("version = 1\n[[case]]\n{case}")).unwrap().cases[0]
                .views()[0],
            7,
        )
        .path
    };
    assert_eq!(["/", "/a?seed=1&seeds=2#b?c"].map(seeded), ["/?seed=7", "/a?seeds=2&seed=7#b?c"]);
}
