//! Pairs the passes of two builds, and the draws of two passes.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::shader::hash_of;
use super::trace::{Draw, FactKey, Pass, Trace};

/// Up to so many pairs of draws are each weighed for how alike they are.
const MOST_WEIGHED: usize = 10_000;
/// Most pairs of passes are of different frames, and cost next to nothing.
const MOST_WEIGHED_PASSES: usize = 1_000_000;

/// Places in the base's list and the candidate's.
pub(super) struct Alignment {
    pub pairs: Vec<[usize; 2]>,
    /// Those with no partner.
    pub left: [Vec<usize>; 2],
}

impl Alignment {
    /// Pairs those left that have the same key, in order. With `evenly`, only where both sides have as many of it.
    fn by_key(&mut self, evenly: bool, key: impl Fn(usize, usize) -> u64) {
        if self.left.iter().any(Vec::is_empty) {
            return;
        }
        let mut groups: HashMap<u64, [Vec<usize>; 2]> = HashMap::new();
        for side in [0, 1] {
            for at in std::mem::take(&mut self.left[side]) {
                groups.entry(key(side, at)).or_default()[side].push(at);
            }
        }
        for [old, new] in groups.into_values() {
            let count = if evenly && old.len() != new.len() { 0 } else { old.len().min(new.len()) };
            self.pairs.extend(old.iter().zip(&new).take(count).map(|(&old, &new)| [old, new]));
            self.left[0].extend(&old[count..]);
            self.left[1].extend(&new[count..]);
        }
        self.left.iter_mut().for_each(|left| left.sort_unstable());
    }

    /// Pairs those left, the most alike first. `None` is for two that are not the same thing.
    fn by_likeness(&mut self, likeness: impl Fn(usize, usize) -> Option<usize>) {
        let [old, new] = &self.left;
        if old.len() * new.len() > MOST_WEIGHED_PASSES {
            return;
        }
        let all = old.iter().flat_map(|&old| new.iter().map(move |&new| (old, new)));
        let weighed =
            all.filter_map(|(old, new)| Some((Reverse(likeness(old, new)?), old.abs_diff(new), [old, new])));
        let mut weighed: Vec<_> = weighed.collect();
        weighed.sort_unstable();
        for (.., pair) in weighed {
            if let [Ok(old), Ok(new)] = [0, 1].map(|side| self.left[side].binary_search(&pair[side])) {
                self.pairs.push([self.left[0].remove(old), self.left[1].remove(new)]);
            }
        }
    }

    fn is_small(&self) -> bool {
        self.left[0].len() * self.left[1].len() <= MOST_WEIGHED
    }
}

pub(super) fn passes(traces: [&Trace; 2]) -> Alignment {
    let left = traces
        .map(|trace| (0..trace.passes.len()).filter(|&at| !trace.passes[at].draws.is_empty()).collect());
    let mut alignment = Alignment { pairs: Vec::new(), left };
    let keys: [fn(&Pass) -> u64; 4] = [
        |pass| hash_of((pass.frame, &pass.name, pass.hash)),
        |pass| hash_of((pass.frame, pass.hash)),
        |pass| hash_of((pass.frame, &pass.name, &pass.shaders)),
        |pass| hash_of((pass.frame, &pass.shaders)),
    ];
    for key in keys {
        alignment.by_key(false, |side, at| key(&traces[side].passes[at]));
    }
    alignment.by_likeness(|old, new| {
        let (a, b) = (&traces[0].passes[old], &traces[1].passes[new]);
        let is_shaded = || traces[0].is_shaded(&a.draws[0]) && traces[1].is_shaded(&b.draws[0]);
        if a.frame != b.frame {
            return None;
        }
        let same_calls = a.draws.iter().map(|it| &it.call).eq(b.draws.iter().map(|it| &it.call));
        let shared = a.shaders.intersection(&b.shaders).count();
        let likeness = 4 * shared + 2 * usize::from(a.name == b.name) + usize::from(same_calls);
        (shared > 0 || likeness > 0 && is_shaded()).then_some(likeness)
    });
    // What one build drew in another frame than the other did.
    alignment.by_key(false, |side, at| traces[side].passes[at].hash);
    alignment.by_key(true, |side, at| hash_of(&traces[side].passes[at].shaders));
    alignment.by_key(true, |side, at| {
        let pass = &traces[side].passes[at];
        hash_of((&pass.name, traces[side].is_shaded(&pass.draws[0]), &pass.draws[0].call))
    });
    alignment.pairs.sort_unstable_by_key(|pair| pair[1]);
    alignment
}

pub(super) fn draws(traces: [&Trace; 2], passes: [&Pass; 2]) -> Alignment {
    let draw = |side: usize, at: usize| &passes[side].draws[at];
    let mut alignment = Alignment { pairs: Vec::new(), left: passes.map(|it| (0..it.draws.len()).collect()) };
    alignment.by_key(false, |side, at| draw(side, at).hash);
    if !alignment.is_small() {
        let left = [0, 1].map(|side| alignment.left[side].iter().map(move |&at| draw(side, at)));
        let moved = moved_names(traces, left);
        alignment.by_key(true, |side, at| {
            let steady = traces[side].keys_of(draw(side, at)).filter(|key| !moved.contains_key(&key.name));
            let sum = steady.fold(0u64, |sum, key| sum.wrapping_add(key.value));
            hash_of((draw(side, at).shader, &draw(side, at).call, sum))
        });
    }
    if !alignment.is_small() {
        alignment.by_key(true, |side, at| {
            hash_of((&traces[side].program(draw(side, at)).name, &draw(side, at).call))
        });
        alignment.by_key(true, |side, at| draw(side, at).shader);
    }
    if alignment.is_small() {
        let sorted = |side: usize, at: usize| {
            let mut keys: Vec<FactKey> = traces[side].keys_of(draw(side, at)).collect();
            keys.sort_unstable();
            (at, keys)
        };
        let wanted = |side: usize| {
            alignment.left[side]
                .iter()
                .filter(|_| !alignment.left[1 - side].is_empty())
                .copied()
                .collect::<Vec<_>>()
        };
        let [old_keys, new_keys]: [HashMap<_, _>; 2] =
            [0, 1].map(|side| wanted(side).into_iter().map(|at| sorted(side, at)).collect());
        alignment.by_likeness(|old, new| {
            let (a, b) = (draw(0, old), draw(1, new));
            let is_shaded = traces[0].is_shaded(a) && traces[1].is_shaded(b);
            let same = [a.shader == b.shader, is_shaded && a.call == b.call];
            let shared =
                || old_keys[&old].iter().filter(|key| new_keys[&new].binary_search(key).is_ok()).count();
            same.contains(&true).then(|| shared() + 4 * same.iter().filter(|it| **it).count())
        });
    }
    alignment.pairs.sort_unstable_by_key(|pair| pair[1]);
    alignment
}

/// The names whose values over all these draws are not the same in both builds, in whatever order.
pub(super) fn moved_names<'a>(
    traces: [&Trace; 2],
    draws: [impl Iterator<Item = &'a Draw>; 2],
) -> HashMap<u64, u64> {
    let mut balance = HashMap::<u64, u64>::new();
    for ((trace, draws), sign) in traces.into_iter().zip(draws).zip([1, u64::MAX]) {
        let mut counts = HashMap::<usize, u64>::new();
        let mut last: &[usize] = &[];
        // Most facts are those of the draw before, so each is counted once for its whole stretch of draws.
        let (mut since, mut total) = (Vec::new(), 0u64);
        for facts in draws.map(|draw| &draw.facts[..]).chain([&[][..]]) {
            since.resize(since.len().max(facts.len()), 0);
            for (at, began) in since.iter_mut().enumerate().filter(|(at, _)| last.get(*at) != facts.get(*at))
            {
                if let Some(&fact) = last.get(at) {
                    *counts.entry(fact).or_default() += total - *began;
                }
                *began = total;
            }
            (last, total) = (facts, total + 1);
        }
        for (fact, count) in counts {
            let sum = balance.entry(trace.keys[fact].name).or_default();
            *sum = sum.wrapping_add(trace.keys[fact].value.wrapping_mul(count).wrapping_mul(sign));
        }
    }
    balance.retain(|_, sum| *sum != 0);
    balance
}
