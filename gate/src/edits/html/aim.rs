//! Where a changed element would show, and whether it shows at all.

use std::collections::BTreeSet;
use std::sync::Arc;

use ground_gate_reports::{EditKind, Why};
use ground_gate_scenes::Setting;

use super::diff::Difference;
use super::tree::Node;
use crate::edits::css::{Aiming, changes_in_attribute};
use crate::edits::media::Media;
use crate::edits::model::{Aim, Edit, Look, PHONE_WIDTH, brief, rare_characters};
use crate::edits::spelling::Words;
use crate::load::{Needs, Spot};

/// Attributes that a browser does not draw, though a rule or a script may read them. So are `data-*` and `aria-*`.
const UNDRAWN: [&str; 12] = [
    "id", "title", "alt", "rel", "target", "role", "name", "content", "datetime", "loading", "decoding",
    "download",
];
/// These only change how an element looks.
const OF_LOOKS: [&str; 7] = ["class", "src", "srcset", "sizes", "width", "height", "d"];

fn escaped(name: &str) -> String {
    let mut text = String::new();
    let _ = cssparser::serialize_identifier(name, &mut text);
    text
}

/// As the candidate has it.
fn compound(node: &Node) -> String {
    let classes = node.get("class").unwrap_or_default().split(' ').filter(|class| !class.is_empty());
    let names = node.get("id").map(|id| ('#', id)).into_iter().chain(classes.map(|class| ('.', class)));
    names.take(2).fold(escaped(&node.tag), |all, (sign, name)| format!("{all}{sign}{}", escaped(name)))
}

/// From the nearest ancestor with an id. Classes are left out, as scripts change them.
fn path_of(path: &[(&Node, usize)]) -> String {
    let start =
        path.iter().rposition(|(node, _)| node.get("id").is_some_and(|id| !id.is_empty())).unwrap_or(0);
    let step = |(at, (node, nth)): (usize, &(&Node, usize))| match node
        .get("id")
        .filter(|id| at == 0 && !id.is_empty())
    {
        Some(id) => format!("#{}", escaped(id)),
        None => format!("{}:nth-of-type({nth})", escaped(&node.tag)),
    };
    Vec::from_iter(path[start..].iter().enumerate().map(step)).join(">")
}

pub fn of_whole_page(edit: Edit) -> Edit {
    let look = Look::at(vec![Aim::page(Media::ALWAYS)]);
    Edit {
        looks: look.at_its_narrowest().into_iter().chain([look]).collect(),
        affects_controls: true,
        ..edit
    }
}

fn changed_attributes<'a>(old: &'a Node, new: &'a Node) -> Vec<&'a str> {
    let names = BTreeSet::from_iter(old.attributes.keys().chain(new.attributes.keys()));
    names.into_iter().map(String::as_str).filter(|name| old.get(name) != new.get(name)).collect()
}

fn changed_classes<'a>(old: &'a Node, new: &'a Node) -> [Vec<&'a str>; 2] {
    let [old, new] =
        [old, new].map(|it| BTreeSet::from_iter(it.get("class").unwrap_or_default().split_whitespace()));
    [&old - &new, &new - &old].map(Vec::from_iter)
}

fn words(nodes: [Option<&Node>; 2], label: &str) -> String {
    let [Some(old), Some(new)] = nodes else {
        return format!("{label} is {}", if nodes[0].is_some() { "gone" } else { "new" });
    };
    let [gone, added] = changed_classes(old, new).map(|classes| brief(&classes.join(" ")));
    let attribute = |name: &str| match name {
        "class" if gone.is_empty() => format!("gained the class {added}"),
        "class" if added.is_empty() => format!("lost the class {gone}"),
        "class" => format!("class from {gone} to {added}"),
        // A value may be a token.
        _ => format!("its {}", brief(name)),
    };
    let is_prose = !["script", "textarea", "noscript"].contains(&new.tag.as_str());
    let text = (old.text != new.text).then(|| match is_prose {
        true => format!("text from {:?} to {:?}", brief(&old.text), brief(&new.text)),
        false => "its contents".into(),
    });
    let style = changes_in_attribute([&old.style, &new.style]).into_iter().map(|change| change.words());
    let parts = text.into_iter().chain(changed_attributes(old, new).into_iter().map(attribute)).chain(style);
    format!("{label}: {}", Vec::from_iter(parts.take(3)).join(", "))
}

/// For what is in no body: how it reaches the screen, if it does.
fn of_unplaced(node: &Node, mut edit: Edit) -> Edit {
    let is = |name: &str, part: &str| node.get(name).is_some_and(|it| it.to_ascii_lowercase().contains(part));
    let media = match node.tag.as_str() {
        "meta" if is("name", "viewport") => Media::Has(Setting::Phone).and(Media::at_most(PHONE_WIDTH)),
        "meta" if is("name", "color-scheme") => Media::Has(Setting::Dark),
        "meta" if node.get("http-equiv").is_some() => return of_whole_page(edit),
        "script" if !is("type", "ld+json") => return of_whole_page(Edit { kind: EditKind::Script, ..edit }),
        "link" if is("rel", "stylesheet") || is("rel", "icon") => Media::ALWAYS,
        "title" | "base" => Media::ALWAYS,
        _ => return Edit { is_metadata: true, ..edit },
    };
    edit.looks.push(Look::at(vec![Aim::page(media)]));
    edit
}

pub fn edit(Difference { nodes, path }: &Difference, page: &str, aiming: &Aiming, scripts: &Words) -> Edit {
    let (own, place) = (nodes[1].or(nodes[0]).expect("a difference has a node"), path[path.len() - 1].0);
    let label = brief(&compound(own).replace('\\', ""));
    let identity = match nodes {
        [Some(old), Some(new)] => {
            let attributes = Vec::from_iter(
                changed_attributes(old, new).into_iter().map(|it| (it, old.get(it), new.get(it))),
            );
            let style = changes_in_attribute([&old.style, &new.style]);
            let texts = (old.text != new.text).then_some((&old.text, &new.text));
            format!("{:?}", (&label, attributes, Vec::from_iter(style.iter().map(|it| it.identity())), texts))
        }
        _ => format!("{:?}", nodes.map(|node| node.map(|it| it.checksum))),
    };
    let mut edit = Edit::new(EditKind::Element, &identity, words(*nodes, &label), page.into());
    let texts = nodes.map(|node| {
        node.map(|it| if nodes.iter().any(Option::is_none) { it.all_text() } else { it.text.clone() })
            .unwrap_or_default()
    });
    edit.characters = rare_characters([&texts[0], &texts[1]]);
    if ["meta", "link", "script", "title", "base", "noscript", "head"].contains(&own.tag.as_str()) {
        return of_unplaced(own, edit);
    }

    let path = path_of(path);
    let start = place.text.lines().next().filter(|_| place.children.is_empty()).unwrap_or_default();
    let start = String::from_iter(start.chars().filter(|c| !c.is_whitespace()).take(30));
    let mut spot =
        Spot { selector: path.clone(), loosely: Some([compound(place), start]), ..Spot::default() };
    let mut looks = Vec::new();
    let mut changes = Vec::new();
    let mut conditions = vec![Media::ALWAYS];
    if let [Some(old), Some(new)] = nodes {
        let (mut names, classes) = (changed_attributes(old, new), changed_classes(old, new).concat());
        changes = changes_in_attribute([&old.style, &new.style]);
        let is_styled = |name: &str| aiming.styles.selecting(name).next().is_some();
        let is_read = |name: &&str| match *name {
            "id" => [old, new]
                .iter()
                .filter_map(|it| it.get("id"))
                .any(|id| is_styled(&format!("#{id}")) || scripts.has(id)),
            "class" => classes.iter().any(|class| is_styled(&format!(".{class}")) || scripts.may_make(class)),
            "href" if own.tag == "a" => false,
            data if data.starts_with("data-")
                && (scripts.has(data)
                    || scripts.has("dataset")
                        && data
                            .split('-')
                            .nth(1)
                            .is_some_and(|it| scripts.has(it) || data.matches('-').count() > 1)) =>
            {
                true
            }
            _ if UNDRAWN.contains(name) || name.starts_with("data-") || name.starts_with("aria-") => {
                is_styled(&format!("[{name}")) && *name != "rel" || !aiming.styles.using(name).is_empty()
            }
            _ => true,
        };
        names.retain(is_read);
        if names.is_empty() && changes.is_empty() && old.text == new.text {
            return Edit { is_metadata: true, ..edit };
        }
        let ids = [old, new].into_iter().filter_map(|it| it.get("id")).filter(|_| names.contains(&"id"));
        let selected = classes.iter().map(|class| format!(".{class}")).chain(ids.map(|id| format!("#{id}")));
        for name in selected.chain(names.iter().map(|name| format!("[{name}"))) {
            looks.extend(aiming.for_name(&name, &path));
        }
        spot.hides = names.contains(&"hidden") || changes.iter().any(|change| change.hides());
        spot.needs = names
            .iter()
            .any(|name| name.starts_with("on") && *name != "onload" && *name != "onerror")
            .then_some(Needs::Use);
        edit.affects_controls = names.iter().any(|name| !OF_LOOKS.contains(name))
            || classes.iter().any(|class| scripts.has(class));
        edit.blind_spot = changes.iter().any(|change| change.is_wide_gamut()).then_some(Why::WideGamut);
        if names.iter().any(|name| ["srcset", "sizes"].contains(name))
            || names.contains(&"src") && own.get("srcset").is_some()
        {
            let densities = ["(max-resolution: 1dppx)", "(resolution: 2dppx)", "(resolution: 3dppx)"];
            let has_third = [old, new]
                .iter()
                .any(|it| it.attributes.get("srcset").is_some_and(|(text, _)| text.contains(" 3x")));
            conditions =
                densities[..2 + usize::from(has_third)].iter().map(|query| Media::parse(query)).collect();
        }
    } else {
        edit.affects_controls = true;
    }
    let of_source = nodes.iter().flatten().filter(|it| it.tag == "source").filter_map(|it| it.get("media"));
    let of_source = Vec::from_iter(of_source.map(Media::parse));
    let spot = Arc::new(spot);
    for media in conditions.into_iter().chain(of_source) {
        edit.looks.push(Look::at(vec![Aim { spot: spot.clone(), media, may_appear: false }]));
    }
    let extras = aiming.extras(&edit.looks[0], &changes);
    edit.looks.extend(extras.into_iter().chain(looks));
    edit
}
