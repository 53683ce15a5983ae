//! Names the elements under a difference, and what changed in them.

mod files;
mod found;
mod naming;
mod style;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use files::{Files, first_path};
use found::{Found, Rank, Side, shown};
use ground_gate_reports::{Cause, CauseKind};
use ground_gate_server::Site;

use crate::load::{PageElement, Rect, Snapshot};

/// Characters of a text that are shown before the first that differs.
const LEAD_IN: usize = 20;

/// Two texts in quotes, from just before where they part.
fn excerpts(texts: [&str; 2]) -> [Option<String>; 2] {
    let same = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
    let skipped = if same > 2 * LEAD_IN { same - LEAD_IN } else { 0 };
    let cut = if skipped > 0 { "…" } else { "" };
    texts.map(|text| Some(format!("\"{cut}{}\"", shown(&String::from_iter(text.chars().skip(skipped))))))
}

fn file_change(sides: &[Side; 2], kind: CauseKind, subject: &str, urls: [&str; 2]) -> Option<Found> {
    (sides[0].files.by_content(urls[0]) != sides[1].files.by_content(urls[1])).then(|| {
        match urls.map(|url| first_path(url).unwrap_or(url)) {
            [old, new] if old == new => {
                Found::new(Rank::Edited, kind, &format!("{} of {subject}", shown(new)), [None, None])
            }
            paths => {
                Found::new(Rank::Edited, kind, &format!("of {subject}"), paths.map(|path| Some(shown(path))))
            }
        }
    })
}

fn changes(sides: &[Side; 2], [old, new]: [&PageElement; 2]) -> Vec<Found> {
    let mut found = style::changes(sides, [old, new]);
    if old.text != new.text && old.place.is_some() == new.place.is_some() {
        found.push(Found::new(Rank::Edited, CauseKind::Text, &new.label, excerpts([&old.text, &new.text])));
    }
    let images = [old, new].map(|element| element.image.as_deref().unwrap_or("none"));
    found.extend(file_change(sides, CauseKind::Image, &new.label, images));
    for name in BTreeSet::from_iter(old.attributes.keys().chain(new.attributes.keys())) {
        let values = match [old, new].map(|element| element.attributes.get(name)) {
            [a, b] if a == b => continue,
            [Some(a), Some(b)] => excerpts([a, b]),
            values => values.map(|value| value.map(|value| format!("\"{}\"", shown(value)))),
        };
        found.push(Found::new(
            Rank::Edited,
            CauseKind::Attribute,
            &format!("{name} of {}", new.label),
            values,
        ));
    }
    let sizes =
        [old, new].map(|element| element.place.map(|Rect { width, height, .. }| format!("{width}x{height}")));
    found.extend(
        (sizes[0] != sizes[1]).then(|| Found::new(Rank::Resized, CauseKind::Size, &new.label, sizes)),
    );
    found
}

/// One line for the elements that kept their size and changed their place.
fn moved(pairs: &[[&PageElement; 2]]) -> Option<Cause> {
    let mut by_way: BTreeMap<[i64; 2], (usize, &str)> = BTreeMap::new();
    for (old, new, label) in pairs.iter().filter_map(|[old, new]| Some((old.place?, new.place?, &new.label)))
    {
        let way = [new.x - old.x, new.y - old.y].map(|pixels| pixels.round() as i64);
        if way != [0, 0] && (old.width, old.height) == (new.width, new.height) {
            by_way.entry(way).or_insert((0, label)).0 += 1;
        }
    }
    let all: usize = by_way.values().map(|(count, _)| count).sum();
    let (way, (count, first)) = by_way.into_iter().max_by_key(|(_, (count, _))| *count)?;
    let steps = way.into_iter().zip([["left", "right"], ["up", "down"]]).filter(|(pixels, _)| *pixels != 0);
    let steps = Vec::from_iter(
        steps.map(|(pixels, words)| format!("{} px {}", pixels.abs(), words[usize::from(pixels > 0)])),
    );
    let more = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
    let others = if all > count { format!(", and {} in other ways", all - count) } else { String::new() };
    Some(Cause::new(
        CauseKind::Moved,
        format!("{first}{more}, {}{others}", steps.join(" and ")),
        [None, None],
    ))
}

/// Drops each custom property that no changed value is made from.
fn drop_unused_variables(found: &mut Vec<Found>) {
    let is_variable =
        |found: &Found| found.cause.kind == CauseKind::Style && found.cause.subject.starts_with("--");
    let mut used = BTreeSet::new();
    loop {
        let counts = |found: &&Found| !is_variable(found) || used.contains(&found.cause.subject);
        let now = BTreeSet::from_iter(
            found.iter().filter(counts).flat_map(|found| found.variables.iter().cloned()),
        );
        if now.len() == used.len() {
            return found.retain(|found| !is_variable(found) || used.contains(&found.cause.subject));
        }
        used = now;
    }
}

/// One cause for all the elements that a rule changed, and one for all the longhands of a shorthand.
fn grouped(found: Vec<Found>) -> Vec<Placed> {
    let mut causes: Vec<(Cause, Option<String>, Option<[Rect; 2]>)> = Vec::new();
    let mut places = BTreeMap::new();
    for Found { cause, element, rank, boxes, .. } in found {
        let key = match (rank, cause.kind) {
            (Rank::Follows, _) => format!("{:?}", (&cause.subject, &cause.base, &cause.candidate)),
            (_, CauseKind::Style) => format!("{:?}", (&cause.subject, &cause.within)),
            (_, CauseKind::Element) => format!("{cause:?}"),
            _ => format!("{:?}", (cause.kind, &cause.subject, &cause.base, &cause.candidate, &cause.within)),
        };
        match *places.entry(key).or_insert(causes.len()) {
            at if at < causes.len() => causes[at].0.count += 1,
            _ => causes.push((cause, element.filter(|_| rank != Rank::Follows), boxes)),
        }
    }
    causes.dedup_by(|(next, ..), (first, ..)| {
        let is_sibling = (first.kind, next.kind) == (CauseKind::Style, CauseKind::Style)
            && (&next.base, &next.candidate, &next.within) == (&first.base, &first.candidate, &first.within);
        if is_sibling {
            first.subject += &format!(", {}", next.subject);
        }
        is_sibling
    });
    let with_element = |(mut cause, element, boxes): (Cause, Option<String>, _)| {
        let is_named = |label: &String| cause.within.as_ref().is_some_and(|within| within.ends_with(label));
        cause.subject.extend(element.filter(|label| !is_named(label)).map(|label| format!(" of {label}")));
        (cause, boxes)
    };
    causes.into_iter().map(with_element).collect()
}

/// A cause, with the box of its element in each build.
pub type Placed = (Cause, Option<[Rect; 2]>);

/// For each pair. An element that one build lacks would be there as far down as what comes before it.
fn boxes(pairs: &[[Option<&PageElement>; 2]]) -> Vec<Option<[Rect; 2]>> {
    let mut shift = 0.0;
    let of_pair = |pair: &[Option<&PageElement>; 2]| match pair.map(|element| element?.place) {
        [Some(old), Some(new)] => {
            shift = new.y - old.y;
            Some([old, new])
        }
        [Some(old), None] => Some([old, Rect { y: old.y + shift, ..old }]),
        [None, new] => new.map(|new| [Rect { y: new.y - shift, ..new }, new]),
    };
    pairs.iter().map(of_pair).collect()
}

/// `is_under` says whether a box of the document has a difference in it.
pub fn causes(snapshots: [&Snapshot; 2], sites: [&Site; 2], is_under: &dyn Fn(Rect) -> bool) -> Vec<Placed> {
    let sides = [0, 1].map(|at| Side { snapshot: snapshots[at], files: Files::of(sites[at]) });
    let places = tree::pairs(snapshots);
    let elements = |pair: &tree::Pair| [0, 1].map(|at| pair[at].map(|own| &snapshots[at].elements[own]));
    let pairs = Vec::from_iter(places.iter().map(elements));
    let boxes = boxes(&pairs);
    let moved = moved(&Vec::from_iter(pairs.iter().filter_map(|[old, new]| Some([(*old)?, (*new)?]))));

    let search = |is_under: &dyn Fn(Rect) -> bool| {
        let reaches = |element: &&PageElement| {
            matches!(element.tag.as_str(), "html" | "body")
                || element.place.is_some_and(|place| element.floats || is_under(place))
        };
        let of_pair = |pair: &[Option<&PageElement>; 2]| match *pair {
            [Some(old), Some(new)] => changes(&sides, [old, new]),
            [Some(only), None] | [None, Some(only)] if !snapshots.iter().any(|it| it.cut_short) => {
                let values = pair.map(|own| own.map(|own| format!("\"{}\"", shown(&own.text))));
                vec![Found::new(Rank::Edited, CauseKind::Element, &only.label, values)]
            }
            _ => Vec::new(),
        };
        let mut found = Vec::new();
        for (at, pair) in pairs.iter().enumerate().filter(|(_, pair)| pair.iter().flatten().any(reaches)) {
            let side = usize::from(pair[1].is_some());
            found.extend(of_pair(pair).into_iter().map(|mut found| {
                found.cause.element = places[at][side].map(|own| naming::in_words(snapshots[side], own));
                Found { boxes: boxes[at], ..found }
            }));
        }
        drop_unused_variables(&mut found);
        found
    };
    let mut found = search(is_under);
    // What pushed the rest aside may itself be far from any pixel that differs.
    if moved.is_some() && found.iter().all(|found| found.rank >= Rank::Follows) {
        found = search(&|_| true);
    }
    let fonts =
        snapshots[0].fonts.iter().filter_map(|(name, old)| Some((name, old, snapshots[1].fonts.get(name)?)));
    found.extend(fonts.filter_map(|(name, old, new)| file_change(&sides, CauseKind::Font, name, [old, new])));

    let worst_told = found.iter().map(|found| found.rank).min().unwrap_or(Rank::Resized).max(Rank::Declared);
    found.retain(|found| found.rank <= worst_told);
    if worst_told == Rank::Resized {
        // The innermost made the others grow.
        found.reverse();
    }
    found.sort_by_key(|found| found.rank);
    grouped(found).into_iter().chain(moved.map(|cause| (cause, None))).collect()
}
