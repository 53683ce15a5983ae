//! Pairs the buffers of the base's pose with the candidate's, and scores those that differ.

use ground_gate_reports::{BufferFacts, BufferRow, Format, Local, Score};
use ground_gate_scenes::Case;

use super::{local, score};
use crate::load::{Canvas, Pose, Role, Shot};

/// A buffer in both builds, or in one.
#[derive(Debug, Clone)]
pub struct Paired {
    pub row: BufferRow,
    pub role: Role,
    pub shots: [Option<Shot>; 2],
}

impl Paired {
    /// Whether it is the joined picture of the page, or a part of that, rather than another screen.
    pub fn is_part_of_page(&self) -> bool {
        self.role == Role::Page && (self.row.name == "page" || self.row.name.starts_with("page part "))
    }
}

type Pair<T> = [Option<T>; 2];

/// Pairs by each test in turn, in order among those that pass it. What is left over stands alone.
fn pair_by<T: Copy>(base: &[T], candidate: &[T], tests: &[&dyn Fn(T, T) -> bool]) -> Vec<Pair<T>> {
    let mut pairs: Vec<Pair<T>> = base.iter().map(|&old| [Some(old), None]).collect();
    let mut left = candidate.to_vec();
    for test in tests {
        for (&old, [_, partner]) in base.iter().zip(&mut pairs).filter(|(_, pair)| pair[1].is_none()) {
            *partner = left.iter().position(|&new| test(old, new)).map(|at| left.remove(at));
        }
    }
    pairs.into_iter().chain(left.into_iter().map(|new| [None, Some(new)])).collect()
}

fn same_pixels(a: &Shot, b: &Shot) -> bool {
    let content = |BufferFacts { width, height, format, .. }: &BufferFacts| (*width, *height, *format);
    content(&a.facts) == content(&b.facts) && a.facts.checksum == b.facts.checksum
}

/// A visitor knows a canvas by its place. Where that moved, its id tells, and then its picture or its order.
fn pair_canvases<'a>(base: &'a Pose, candidate: &'a Pose) -> Vec<Pair<&'a Shot>> {
    type Entry<'a> = (&'a Canvas, &'a Shot);
    let entries = |pose: &'a Pose| -> Vec<Entry<'a>> {
        let shots = pose.shots.iter().filter(|shot| shot.role == Role::Canvas);
        shots.filter_map(|shot| Some((pose.canvases.get(shot.canvas?)?, shot))).collect()
    };
    let place = |a: Entry, b: Entry| a.0.place == b.0.place;
    let id = |a: Entry, b: Entry| !a.0.id.is_empty() && a.0.id == b.0.id;
    let pixels = |a: Entry, b: Entry| same_pixels(a.1, b.1);
    let tests: [&dyn Fn(Entry<'a>, Entry<'a>) -> bool; 6] = [
        &|a, b| place(a, b) && pixels(a, b),
        &|a, b| place(a, b) && id(a, b),
        &place,
        &id,
        &pixels,
        &|_, _| true,
    ];
    let pairs = pair_by(&entries(base), &entries(candidate), &tests);
    pairs.into_iter().map(|pair| pair.map(|entry| entry.map(|(_, shot)| shot))).collect()
}

/// A row for each buffer of either pose: the page, each canvas with its floats, the named ones, then the passes.
pub fn pair(base: &Pose, candidate: &Pose, case: &Case) -> Vec<Paired> {
    pair_scored_for(base, candidate, Some(case))
}

pub fn pair_unscored(base: &Pose, candidate: &Pose) -> Vec<Paired> {
    pair_scored_for(base, candidate, None)
}

fn pair_scored_for(base: &Pose, candidate: &Pose, case: Option<&Case>) -> Vec<Paired> {
    let by_name = |roles: &[Role]| {
        let [old, new] = [base, candidate]
            .map(|pose| Vec::from_iter(pose.shots.iter().filter(|shot| roles.contains(&shot.role))));
        pair_by(&old, &new, &[&|a, b| a.name == b.name])
    };
    let mut rows = Vec::new();
    let mut add = |shots: Pair<&Shot>, judged: bool, unbacked: bool| {
        let Some(first) = shots[0].or(shots[1]) else { return };
        let taken = first.role != Role::Pass && shots[0].is_none() && base.get(&first.name).is_some();
        let name = if taken { format!("{} (new)", first.name) } else { first.name.clone() };
        let score = shots[0]
            .zip(shots[1])
            .filter(|_| judged)
            .and_then(|(old, new)| scored(old, new, case?, unbacked));
        let [base, candidate] = shots.map(|shot| shot.map(|shot| shot.facts.clone()));
        let row = BufferRow { name, judged, base, candidate, score, pictures: None };
        rows.push(Paired { row, role: first.role, shots: shots.map(Option::<&Shot>::cloned) });
    };

    let pages = by_name(&[Role::Page]);
    pages.iter().for_each(|&shots| add(shots, true, false));
    let canvases = pair_canvases(base, candidate);
    let named = by_name(&[Role::Named, Role::Pick]);
    let repassed = only_passes_changed(base, candidate, canvases.iter().chain(&named).chain(&pages));
    for shots in canvases {
        let [old, new] = [(base, shots[0]), (candidate, shots[1])].map(|(pose, shot)| {
            Vec::from_iter(
                shot.and_then(|shot| shot.canvas).into_iter().flat_map(|at| pose.of_canvas(at, Role::Float)),
            )
        });
        // A transparent canvas that only one build has adds nothing to the picture.
        let adds_nothing = matches!(shots, [Some(only), None] | [None, Some(only)] if only.clear);
        add(shots, !adds_nothing, old.is_empty());
        for floats in pair_by(&old, &new, &[&same_pixels, &|_, _| true]) {
            let repeats = match floats {
                [Some(only), None] => new.iter().any(|other| same_pixels(only, other)),
                [None, Some(only)] => old.iter().any(|other| same_pixels(only, other)),
                _ => false,
            };
            add(floats, !(repassed || repeats || adds_nothing), false);
        }
    }
    named.into_iter().chain(by_name(&[Role::Icon])).for_each(|shots| add(shots, true, false));
    by_name(&[Role::Pass]).into_iter().for_each(|shots| add(shots, false, false));
    settle_outside_canvases(&mut rows);
    rows
}

/// `unbacked` is for a canvas with no float target behind it.
pub(super) fn scored(base: &Shot, candidate: &Shot, case: &Case, unbacked: bool) -> Option<Score> {
    if base.facts.checksum == candidate.facts.checksum {
        return None;
    }
    let channels =
        case.buffers.iter().find(|named| named.name == base.name).and_then(|named| named.pick_node.as_ref());
    let pick_node = channels.map(|channels| ['r', 'g', 'b', 'a'].map(|channel| channels.contains(channel)));
    let (old, new) = (&*base.buffer()?, &*candidate.buffer()?);
    let mut score = score(old, new, pick_node)?;
    score.local = match base.role {
        // A canvas that is scaled up makes a patch of each flip, so its own buffer is where flips are judged.
        Role::Page => Some(Local::default()),
        _ => local(old, new, &score, unbacked && old.format() == Format::U8),
    };
    Some(score)
}

/// Where no canvas's pixels differ, none of the page's differences is a canvas's doing.
fn settle_outside_canvases(rows: &mut [Paired]) {
    let changed = |pair: &Paired| !matches!(&pair.shots, [Some(old), Some(new)] if same_pixels(old, new));
    if rows.iter().any(|pair| pair.role == Role::Canvas && pair.row.judged && changed(pair)) {
        return;
    }
    for score in
        rows.iter_mut().filter(|pair| pair.role == Role::Page).filter_map(|pair| pair.row.score.as_mut())
    {
        score.local.get_or_insert_default().outside_canvases = Some(score.differing);
    }
}

/// A pass added or removed can put another target behind a canvas. That is no change if all the other buffers are the
/// same, and the shorter chain's float targets are still there, unchanged, in the longer.
fn only_passes_changed<'a>(
    base: &Pose,
    candidate: &Pose,
    mut others: impl Iterator<Item = &'a Pair<&'a Shot>>,
) -> bool {
    let (shorter, longer) =
        if base.passes < candidate.passes { (base, candidate) } else { (candidate, base) };
    let mut floats = shorter.shots.iter().filter(|shot| shot.role == Role::Float);
    base.passes != candidate.passes
        && others.all(|pair| matches!(pair, [Some(old), Some(new)] if same_pixels(old, new)))
        && floats.all(|float| longer.shots.iter().any(|shot| same_pixels(shot, float)))
}

/// The first pass, in the order drawn, whose contents the other build has nowhere.
pub fn first_diverged(base: &Pose, candidate: &Pose) -> Option<String> {
    let missing_from = |own: &Pose, other: &Pose| {
        let drawn = |role| own.shots.iter().filter(move |shot| shot.role == role);
        let is_in_other = |pass: &Shot| {
            other
                .shots
                .iter()
                .any(|shot| same_pixels(shot, pass) && shot.facts.elements == pass.facts.elements)
        };
        drawn(Role::Pass)
            .chain(drawn(Role::Canvas))
            .find(|pass| !is_in_other(pass))
            .map(|pass| pass.name.clone())
    };
    missing_from(candidate, base).or_else(|| missing_from(base, candidate))
}
