//! Where a changed element would show, and whether it shows at all.

use std::collections::BTreeSet;

use ground_gate_reports::{EditKind, Why};
use ground_gate_scenes::Setting;

use super::diff::Difference;
use super::tree::Node;
use crate::edits::css::{Aiming, changes_in_attribute, escaped};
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
        looks: look.at_its_narrowest(PHONE_WIDTH).into_iter().chain([look]).collect(),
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

/// Whether a change to this attribute could reach the picture.
fn is_read(name: &str, [old, new]: [&Node; 2], aiming: &Aiming, scripts: &Words) -> bool {
    let is_styled =
        |sign: char, name: &str| aiming.styles.selecting(&format!("{sign}{name}")).next().is_some();
    // `data-some-thing` is `dataset.someThing`.
    let in_dataset = |key: &str| scripts.has("dataset") && (key.contains('-') || scripts.has(key));
    match name {
        _ if [old, new].iter().all(|it| it.tag == "input" && it.get("type") == Some("hidden")) => false,
        "id" => {
            [old, new].iter().filter_map(|it| it.get("id")).any(|id| is_styled('#', id) || scripts.has(id))
        }
        "class" => {
            changed_classes(old, new).concat().iter().any(|it| is_styled('.', it) || scripts.may_make(it))
        }
        "href" | "rel" if new.tag == "a" => false,
        _ if name.strip_prefix("data-").is_some_and(|key| scripts.has(name) || in_dataset(key)) => true,
        _ if UNDRAWN.contains(&name) || name.starts_with("data-") || name.starts_with("aria-") => {
            is_styled('[', name) || !aiming.styles.using(name).is_empty()
        }
        _ => true,
    }
}

/// The devices on which each of an image's files is chosen.
fn devices_of(nodes: &[&Node], changed: &[&str]) -> Vec<Media> {
    let sets =
        Vec::from_iter(nodes.iter().filter_map(|it| it.attributes.get("srcset")).map(|(text, _)| text));
    let is_chosen_anew =
        !sets.is_empty() && changed.iter().any(|name| ["src", "srcset", "sizes"].contains(name));
    let scales = 1..=if sets.iter().any(|set| set.contains(" 3x")) { 3 } else { 2 };
    let scales =
        scales.filter(|_| is_chosen_anew).map(|scale| Media::parse(&format!("(resolution: {scale}dppx)")));
    let sources =
        nodes.iter().filter(|it| it.tag == "source").filter_map(|it| it.get("media")).map(Media::parse);
    [Media::ALWAYS].into_iter().chain(scales).chain(sources).collect()
}

/// The element at the end of a path.
fn spot_of(path: &[(&Node, usize)], has_new_text: bool) -> Spot {
    let node = path[path.len() - 1].0;
    // A list that is closed shows only the choice that was made.
    if ["select", "optgroup"].contains(&node.tag.as_str()) {
        return Spot { selector: format!("{} option:not(:checked)", path_of(path)), ..Spot::default() };
    }
    if node.tag == "details" && has_new_text {
        return Spot { selector: format!("{}:open", path_of(path)), ..Spot::default() };
    }
    let text = if node.children.is_empty() { node.text.as_str() } else { "" };
    let start = text.chars().filter(|c| !c.is_whitespace()).take(30).collect();
    let needs = has_new_text.then_some(Needs::Text);
    Spot { selector: path_of(path), loosely: Some([compound(node), start]), needs, ..Spot::default() }
}

fn named(nodes: [Option<&Node>; 2], label: &str, page: &str) -> Edit {
    let (identity, texts) = match nodes {
        [Some(old), Some(new)] => {
            let attributes =
                changed_attributes(old, new).into_iter().map(|it| (it, old.get(it), new.get(it)));
            let style = changes_in_attribute([&old.style, &new.style]);
            let style = Vec::from_iter(style.iter().map(|it| it.identity()));
            let texts = (old.text != new.text).then_some((&old.text, &new.text));
            (
                format!("{:?}", (label, Vec::from_iter(attributes), style, texts)),
                [old.text.clone(), new.text.clone()],
            )
        }
        _ => {
            let texts = nodes.map(|node| node.map(Node::all_text).unwrap_or_default());
            (format!("{:?}", nodes.map(|node| node.map(|it| it.checksum))), texts)
        }
    };
    let characters = rare_characters([&texts[0], &texts[1]]);
    Edit { characters, ..Edit::new(EditKind::Element, &identity, words(nodes, label), page.into()) }
}

pub fn edit(Difference { nodes, path }: &Difference, page: &str, aiming: &Aiming, scripts: &Words) -> Edit {
    let present = Vec::from_iter(nodes.iter().flatten().copied());
    let own = present[present.len() - 1];
    let mut edit = named(*nodes, &brief(&compound(own).replace('\\', "")), page);
    if ["meta", "link", "script", "title", "base", "noscript", "head"].contains(&own.tag.as_str()) {
        return of_unplaced(own, edit);
    }

    let has_new_text = matches!(present[..], [old, new] if old.text != new.text);
    let (mut spot, mut names, mut changes, mut by_rules) =
        (spot_of(path, has_new_text), Vec::new(), Vec::new(), Vec::new());
    (edit.affects_controls, edit.is_new_element) = (present.len() == 1, nodes[0].is_none());
    if let [old, new] = present[..] {
        (names, changes) = (changed_attributes(old, new), changes_in_attribute([&old.style, &new.style]));
        names.retain(|name| is_read(name, [old, new], aiming, scripts));
        let classes = changed_classes(old, new).concat();
        edit.classes.extend(classes.iter().map(|&class| class.into()));
        if names.is_empty() && changes.is_empty() && !has_new_text {
            return Edit { is_metadata: true, ..edit };
        }
        let ids = present.iter().filter_map(|it| it.get("id")).filter(|_| names.contains(&"id"));
        let selected = classes.iter().map(|class| format!(".{class}")).chain(ids.map(|id| format!("#{id}")));
        let selected = selected.chain(names.iter().map(|name| format!("[{name}")));
        by_rules.extend(selected.flat_map(|name| aiming.for_name(&name, &path_of(path))));
        let at_element = Aim::at(spot.clone(), Media::ALWAYS);
        by_rules.extend(names.iter().flat_map(|name| aiming.for_users(name, &at_element)));

        let is_handler = |name: &&str| name.starts_with("on") && !["onload", "onerror"].contains(name);
        spot.needs = names.iter().any(is_handler).then_some(Needs::Use).or(spot.needs);
        spot.hides = names.contains(&"hidden") || changes.iter().any(|change| change.hides());
        edit.affects_controls = names.iter().any(|name| !OF_LOOKS.contains(name))
            || classes.iter().any(|class| scripts.has(class));
        edit.blind_spot = changes.iter().any(|change| change.is_wide_gamut()).then_some(Why::WideGamut);
    }
    let embeds = |node: &&Node| {
        let mut urls = ["src", "data"].into_iter().filter_map(|name| node.attributes.get(name));
        urls.any(|(url, _)| url.split(['?', '#']).next().is_some_and(|path| path.ends_with(".pdf")))
    };
    if present.iter().any(embeds) && names.iter().any(|name| ["src", "data"].contains(name)) {
        edit.blind_spot = Some(Why::Embedded);
    }
    let look = |media| Look::at(vec![Aim::at(spot.clone(), media)]);
    edit.looks = devices_of(&present, &names).into_iter().map(look).collect();
    edit.looks.extend(aiming.extras(&edit.looks[0], &changes).into_iter().chain(by_rules));
    edit
}
