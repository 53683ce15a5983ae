//! Which declarations of a page's rules differ: in value, in their media, or in their place in the order.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::aim::{Aiming, Change, Changed};
use super::parse::{Context, Declaration, Rule};
use super::styles::{Styles, Use};
use crate::edits::media::{Device, Media};
use crate::edits::model::Edit;

type Key<'a> = (Arc<Context>, &'a str, &'a str);

/// All that the rules of one selector say of one property.
struct Said<'a> {
    rule: &'a Rule,
    values: Vec<&'a Declaration>,
    /// Of its last rule.
    place: usize,
}

impl Said<'_> {
    fn identity(&self) -> Vec<&str> {
        self.values.iter().map(|it| it.identity.as_str()).collect()
    }
}

type InOrder<'a> = Vec<(Arc<Context>, &'a Rule)>;

/// Where only values differ, nothing has moved, and the selectors whose rules are all equal need not be looked up.
fn narrowed(mut sides: [InOrder<'_>; 2]) -> [InOrder<'_>; 2] {
    let mut touched = HashSet::new();
    for ((context, old), (other, new)) in sides[0].iter().zip(&sides[1]) {
        let [was, is] = [old, new].map(|rule| rule.declarations.iter());
        if (context, &old.selector) != (other, &new.selector)
            || was.clone().map(|it| &it.name).ne(is.clone().map(|it| &it.name))
        {
            return sides;
        }
        touched.extend(was.zip(is).any(|(was, is)| was.identity != is.identity).then_some(&old.selector));
    }
    if sides[0].len() == sides[1].len() {
        sides.iter_mut().for_each(|rules| rules.retain(|(_, rule)| touched.contains(&rule.selector)));
    }
    sides
}

fn said<'a>(rules: InOrder<'a>) -> HashMap<Key<'a>, Said<'a>> {
    let mut all: HashMap<Key, Said> = HashMap::with_capacity(rules.len());
    for (place, (context, rule)) in rules.into_iter().enumerate() {
        for it in rule.declarations.iter() {
            let own = all.entry((context.clone(), &rule.selector, &it.name)).or_insert(Said {
                rule,
                values: Vec::new(),
                place,
            });
            own.values.retain(|earlier| earlier.identity != it.identity);
            own.values.push(it);
            (own.rule, own.place) = (rule, place);
        }
    }
    all
}

pub fn edits(aiming: &Aiming) -> Vec<Edit> {
    let styles = aiming.styles;
    let checksums = styles.rules.each_ref().map(|sheets| {
        let of = |rules: &Vec<Rule>| {
            let mut all = blake3::Hasher::new();
            for rule in rules {
                let values = Vec::from_iter(rule.declarations.iter().map(|it| (&it.name, &it.identity)));
                all.update(format!("{:?}", (&rule.context, &rule.selector, values)).as_bytes());
            }
            all.finalize()
        };
        Vec::from_par_iter(sheets.par_iter().map(of))
    });
    // Sheets that both lists begin or end with can be part of no difference.
    let differing = |[mut old, mut new]: [&[Use]; 2]| {
        let is_same = |a: Option<&Use>, b: Option<&Use>| {
            a.zip(b).is_some_and(|(a, b)| (checksums[0][a.0], &a.1) == (checksums[1][b.0], &b.1))
        };
        while is_same(old.first(), new.first()) {
            (old, new) = (&old[1..], &new[1..]);
        }
        while is_same(old.last(), new.last()) {
            (old, new) = (&old[..old.len() - 1], &new[..new.len() - 1]);
        }
        [old.to_vec(), new.to_vec()]
    };

    let mut groups: BTreeMap<[Vec<Use>; 2], BTreeSet<Arc<str>>> = BTreeMap::new();
    for (page, new) in &styles.sheets[1].by_page {
        if let Some(old) = styles.sheets[0].by_page.get(page) {
            groups.entry(differing([old, new])).or_default().insert(page.clone());
        }
    }
    let [old, new] = [0, 1].map(|side| {
        let mut loose = Vec::from_iter(&styles.sheets[side].loose);
        loose.sort_by_cached_key(|(file, _)| styles.spellings[side].apply(file));
        Vec::from_iter(loose.into_iter().map(|(_, sheet)| (*sheet, None)))
    });
    let groups = Vec::from_iter(groups.into_iter().chain([(differing([&old, &new]), BTreeSet::new())]));
    let of_group = |(uses, pages): &([Vec<Use>; 2], BTreeSet<Arc<str>>)| {
        let found = changes(styles, uses).into_iter().map(|changed| aiming.edit(&changed));
        Vec::from_iter(found.map(|edit| Edit { pages: pages.clone(), ..edit }))
    };
    groups.par_iter().flat_map_iter(of_group).collect()
}

fn changes<'a>(styles: &'a Styles, uses: &[Vec<Use>; 2]) -> Vec<Changed<'a>> {
    let sides = narrowed([0, 1].map(|side| styles.in_order(side, &uses[side]))).map(said);
    // What only one side says, by all but its media.
    let apart = [0, 1].map(|side| {
        let mut all: HashMap<_, Vec<_>> = HashMap::new();
        for ((context, selector, name), it) in
            sides[side].iter().filter(|(key, _)| !sides[1 - side].contains_key(key))
        {
            all.entry((&context.supports, &context.others, selector, name, it.identity()))
                .or_default()
                .push(&context.media);
        }
        all
    });
    let mut found: BTreeMap<_, (&Rule, Vec<Change>)> = BTreeMap::new();
    let mut note = |(context, selector, name): &Key<'a>, unless: Vec<Vec<String>>, is_moved| {
        let [old, new] = sides.each_ref().map(|side| side.get(&(context.clone(), *selector, *name)));
        let Some(rule) = new.or(old).map(|it| it.rule) else { return };
        let values = [old, new].map(|it| it.map(|it| it.values.clone()).unwrap_or_default());
        found
            .entry((context.clone(), *selector, unless, is_moved))
            .or_insert((rule, Vec::new()))
            .1
            .push(Change { name, values });
    };
    for side in [1, 0] {
        for (key @ (context, selector, name), it) in &sides[side] {
            match sides[1 - side].get(key) {
                Some(other) if side == 0 || other.identity() == it.identity() => {}
                Some(_) => note(key, Vec::new(), false),
                None => {
                    let twins = apart[1 - side].get(&(
                        &context.supports,
                        &context.others,
                        selector,
                        name,
                        it.identity(),
                    ));
                    let mut unless = Vec::from_iter(twins.into_iter().flatten().map(|&media| media.clone()));
                    unless.sort();
                    note(key, unless, false);
                }
            }
        }
    }
    moved(&sides).into_iter().for_each(|key| note(key, Vec::new(), true));

    // The selectors of one list are one edit.
    let mut lists: BTreeMap<_, Changed> = BTreeMap::new();
    for ((context, selector, unless, is_moved), (rule, mut changes)) in found {
        let media =
            unless.iter().fold(Media::all(&context.media), |media, other| media.and(!Media::all(other)));
        if !unless.is_empty() && media.solve(Device::DESKTOP).is_none() {
            continue;
        }
        changes.sort_by_key(|change| change.name);
        let key = format!(
            "{:?}",
            (
                &rule.file,
                rule.line,
                &context,
                &unless,
                is_moved,
                Vec::from_iter(changes.iter().map(Change::identity))
            )
        );
        let is_alone = selector.starts_with('@');
        let first = || Changed { rule, context, media, selectors: Vec::new(), changes, is_moved };
        lists.entry((key, is_alone.then_some(selector))).or_insert_with(first).selectors.push(selector);
    }
    lists.into_values().collect()
}

/// Order decides only between declarations of one kind of property, with selectors of one specificity.
fn moved<'s, 'a>([old, new]: &'s [HashMap<Key<'a>, Said<'a>>; 2]) -> Vec<&'s Key<'a>> {
    let mut rivals: HashMap<_, Vec<_>> = HashMap::new();
    for (key @ (context, selector, name), it) in old {
        if let Some(now) =
            new.get(key).filter(|now| now.identity() == it.identity() && !selector.starts_with('@'))
        {
            let family = if name.starts_with("--") {
                name
            } else {
                name.trim_start_matches('-').split('-').next().unwrap_or(name)
            };
            let layers = Vec::from_iter(context.others.iter().filter(|it| it.starts_with("@layer")));
            rivals.entry((it.rule.specificity, family, layers)).or_default().push((it.place, now.place, key));
        }
    }
    let mut moved = Vec::new();
    for mut rivals in rivals.into_values() {
        rivals.sort();
        // The longest run that kept its order, by patience sorting.
        let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
        for (at, (_, place, _)) in rivals.iter().enumerate() {
            let pile = ends.partition_point(|&end| rivals[end].1 <= *place);
            before.push(pile.checked_sub(1).map(|pile| ends[pile]));
            if pile == ends.len() { ends.push(at) } else { ends[pile] = at }
        }
        let kept = BTreeSet::from_iter(std::iter::successors(ends.last().copied(), |&at| before[at]));
        moved.extend(
            rivals.iter().enumerate().filter(|(at, _)| !kept.contains(at)).map(|(_, (.., key))| *key),
        );
    }
    moved
}

pub fn changes_in_attribute(sides: [&[Declaration]; 2]) -> Vec<Change<'_>> {
    let names = BTreeSet::from_iter(sides.into_iter().flatten().map(|it| it.name.as_str()));
    let of =
        |name| Change { name, values: sides.map(|all| all.iter().filter(|it| it.name == name).collect()) };
    names.into_iter().map(of).filter(|change| change.identity().1[0] != change.identity().1[1]).collect()
}
