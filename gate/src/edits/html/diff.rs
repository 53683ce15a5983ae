//! Which elements of two trees differ.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::tree::Node;

/// Longer lists of children are compared place by place.
const MOST_ALIGNED: usize = 5000;

pub struct Difference<'a> {
    /// In the base and in the candidate. One that only a build has stands for all that is in it.
    pub nodes: [Option<&'a Node>; 2],
    /// The candidate's elements from the root down to it, or to its parent if it is gone, each with its place among those
    /// of its tag.
    pub path: Vec<(&'a Node, usize)>,
}

pub fn differences<'a>(old: &'a Node, new: &'a Node) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    compare([old, new], &mut vec![(new, 1)], &mut found);
    found
}

fn compare<'a>(
    [old, new]: [&'a Node; 2],
    path: &mut Vec<(&'a Node, usize)>,
    found: &mut Vec<Difference<'a>>,
) {
    if old.checksum == new.checksum {
        return;
    }
    if old.own_identity() != new.own_identity() {
        found.push(Difference { nodes: [Some(old), Some(new)], path: path.clone() });
    }
    for (before, now) in paired([&old.children, &new.children]) {
        let before = before.map(|at| &old.children[at]);
        let Some(at) = now.filter(|_| found.len() <= super::MOST_EDITS) else {
            found.push(Difference { nodes: [before, None], path: path.clone() });
            continue;
        };
        let child = &new.children[at];
        path.push((child, new.children[..=at].iter().filter(|it| it.tag == child.tag).count()));
        match before {
            Some(before) => compare([before, child], path, found),
            None => found.push(Difference { nodes: [None, Some(child)], path: path.clone() }),
        }
        path.pop();
    }
}

type Pair = (Option<usize>, Option<usize>);

/// The children that are not the same in both: by what is in them, then by their tag and class, then by their tag.
fn paired(children: [&[Node]; 2]) -> Vec<Pair> {
    let keys: [fn(&Node) -> String; 3] = [
        |it| it.checksum.to_string(),
        |it| format!("{:?}", (&it.tag, ["id", "class", "name", "property", "rel"].map(|name| it.get(name)))),
        |it| it.tag.clone(),
    ];
    let (mut pairs, mut runs) = (Vec::new(), vec![children.map(|all| 0..all.len())]);
    for key in keys {
        for run in std::mem::take(&mut runs) {
            let [old, new] =
                [0, 1].map(|side| Vec::from_iter(children[side][run[side].clone()].iter().map(key)));
            for (tag, before, now) in aligned(&old, &new) {
                let placed = |side: usize, span: Range<usize>| {
                    run[side].start + span.start..run[side].start + span.end
                };
                let (before, now) = (placed(0, before), placed(1, now));
                match tag {
                    DiffTag::Equal => pairs.extend(before.zip(now)),
                    _ => runs.push([before, now]),
                }
            }
        }
    }
    pairs.retain(|&(old, new)| children[0][old].checksum != children[1][new].checksum);
    let mut pairs = Vec::from_iter(pairs.into_iter().map(|(old, new)| (Some(old), Some(new))));
    for [gone, new] in runs {
        pairs.extend(gone.map(|at| (Some(at), None)).chain(new.map(|at| (None, Some(at)))));
    }
    pairs
}

fn aligned(old: &[String], new: &[String]) -> Vec<(DiffTag, Range<usize>, Range<usize>)> {
    if old.len().max(new.len()) <= MOST_ALIGNED {
        return capture_diff_slices(Algorithm::Myers, old, new).iter().map(|op| op.as_tag_tuple()).collect();
    }
    let shared = old.len().min(new.len());
    vec![(DiffTag::Equal, 0..shared, 0..shared), (DiffTag::Replace, shared..old.len(), shared..new.len())]
}
