//! Pairs the elements of two snapshots.

use std::hash::{DefaultHasher, Hash, Hasher};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::load::Snapshot;

/// The place of an element in each snapshot. One that only one build has stands for all that is in it.
pub(super) type Pair = [Option<usize>; 2];

struct Tree<'a> {
    snapshot: &'a Snapshot,
    children: Vec<Vec<usize>>,
    /// Of the tags and text in each.
    contents: Vec<u64>,
}

fn hash(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl<'a> Tree<'a> {
    fn of(snapshot: &'a Snapshot) -> Self {
        let count = snapshot.elements.len();
        let (mut children, mut contents) = (vec![Vec::new(); count], vec![0; count]);
        for (at, element) in snapshot.elements.iter().enumerate() {
            element.parent.filter(|&parent| parent < at).inspect(|&parent| children[parent].push(at));
        }
        for (at, element) in snapshot.elements.iter().enumerate().rev() {
            let inner = Vec::from_iter(children[at].iter().map(|&child| contents[child]));
            contents[at] = hash((&element.tag, &element.text, inner));
        }
        Self { snapshot, children, contents }
    }

    /// What two elements must share to be paired, from the strictest to the loosest. A class may be a build's hash.
    fn key(&self, at: usize, looseness: usize) -> Option<u64> {
        let element = &self.snapshot.elements[at];
        let keys = [
            hash((self.contents[at], &element.label)),
            self.contents[at],
            hash(&element.label),
            hash(&element.tag),
        ];
        keys.get(looseness).copied()
    }
}

fn pair_siblings(trees: &[Tree; 2], siblings: [&[usize]; 2], looseness: usize, pairs: &mut Vec<Pair>) {
    let keys = |side: usize| {
        siblings[side].iter().map(|&at| trees[side].key(at, looseness)).collect::<Option<Vec<_>>>()
    };
    let Some((old, new)) = keys(0).zip(keys(1)).filter(|(old, new)| !old.is_empty() && !new.is_empty())
    else {
        pairs.extend(siblings[0].iter().map(|&at| [Some(at), None]));
        return pairs.extend(siblings[1].iter().map(|&at| [None, Some(at)]));
    };
    for op in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let [old, new] = [&siblings[0][op.old_range()], &siblings[1][op.new_range()]];
        match op {
            DiffOp::Equal { .. } => pairs.extend(old.iter().zip(new).map(|(&a, &b)| [Some(a), Some(b)])),
            _ => pair_siblings(trees, [old, new], looseness + 1, pairs),
        }
    }
}

/// In the order of the page.
pub(super) fn pairs(snapshots: [&Snapshot; 2]) -> Vec<Pair> {
    let trees = snapshots.map(Tree::of);
    let has_roots = snapshots.iter().all(|snapshot| !snapshot.elements.is_empty());
    let (mut open, mut done) = (Vec::from_iter(has_roots.then_some([Some(0); 2])), Vec::new());
    while let Some(pair) = open.pop() {
        done.push(pair);
        if let [Some(old), Some(new)] = pair {
            let mut children = Vec::new();
            pair_siblings(&trees, [&trees[0].children[old], &trees[1].children[new]], 0, &mut children);
            open.extend(children.into_iter().rev());
        }
    }
    done
}
