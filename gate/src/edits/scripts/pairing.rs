//! Pairs the functions of two builds, in time that grows as their number does.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::functions::{Function, Parsed};

/// A script, and a function of it.
type At = (usize, usize);

/// For the base and for the candidate, by script: the functions that the other has no equal of.
pub fn unpaired(scripts: &[Vec<Option<Parsed>>; 2]) -> [Vec<Vec<usize>>; 2] {
    let all = scripts.each_ref().map(|scripts| {
        Vec::from_iter(scripts.iter().map(|it| it.as_ref().map_or(&[][..], |parsed| &parsed.functions)))
    });
    let mut left = all.each_ref().map(|scripts| {
        Vec::from_iter(
            scripts.iter().enumerate().flat_map(|(at, own)| (0..own.len()).map(move |nth| (at, nth))),
        )
    });
    // Short functions recur, so those with the same neighbours go together first.
    let mut pairs: BTreeMap<At, At> = BTreeMap::new();
    for neighbours in [&[-2, -1, 1, 2][..], &[-2, -1], &[1, 2], &[]] {
        let key = |side: usize, (script, nth): At| {
            let at = |by: &isize| all[side][script].get(nth.checked_add_signed(*by)?).map(|it| it.checksum);
            (all[side][script][nth].checksum, Vec::from_iter(neighbours.iter().map(at)))
        };
        let mut waiting: HashMap<_, VecDeque<At>> = HashMap::new();
        left[0].iter().for_each(|&at| waiting.entry(key(0, at)).or_default().push_back(at));
        left[1].retain(|&at| {
            let old = waiting.get_mut(&key(1, at)).and_then(VecDeque::pop_front);
            pairs.extend(old.map(|old| (old, at)));
            old.is_none()
        });
        left[0].retain(|at| !pairs.contains_key(at));
    }

    let function = |side: usize, (script, nth): At| -> &Function { &all[side][script][nth] };
    let variables = |(&old, &new): (&At, &At)| {
        let both = function(0, old).variables.iter().zip(&function(1, new).variables);
        both.map(move |(before, now)| ((old.0, new.0, *before), *now))
    };
    let mut votes: HashMap<_, BTreeMap<u32, u32>> = HashMap::new();
    pairs
        .iter()
        .flat_map(variables)
        .for_each(|(old, new)| *votes.entry(old).or_default().entry(new).or_default() += 1);
    let usual = |old| votes[&old].iter().max_by_key(|(_, count)| **count).map(|(new, _)| *new);
    // Two that read alike still differ if one names another variable of the script, or has changed places with a sibling.
    for (old, new) in &pairs {
        let has_moved =
            function(0, *old).parent.zip(function(1, *new).parent).is_some_and(|(before, now)| {
                pairs.get(&(old.0, before.0)) == Some(&(new.0, now.0)) && before.1 != now.1
            });
        if has_moved || variables((old, new)).any(|(old, new)| usual(old) != Some(new)) {
            left[1].push(*new);
        }
    }
    [0, 1].map(|side| {
        let mut by_script = vec![Vec::new(); all[side].len()];
        left[side].iter().for_each(|&(script, nth)| by_script[script].push(nth));
        by_script
    })
}
