//! Where a changed rule would show.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ground_gate_reports::{EditKind, Why};
use ground_gate_scenes::Setting;

use super::parse::{Context, Declaration, Rule, UNPARSED};
use super::selector::escaped;
use super::styles::Styles;
use super::{selector, tokens};
use crate::edits::media::Media;
use crate::edits::model::{Aim, Edit, Look, brief, rare_characters};
use crate::load::{Lack, Spot};

/// Of the rules that use a variable, so many are looked for, in so many other states and media.
const MOST_USERS: usize = 40;
const MOST_OTHER_STATES: usize = 3;
/// A length past this may matter only on a screen that is wider than the usual.
const LONG: f32 = 1100.0;

/// One property, in the base and in the candidate.
pub struct Change<'a> {
    pub name: &'a str,
    pub values: [Vec<&'a Declaration>; 2],
}

pub struct Changed<'a> {
    pub rule: &'a Rule,
    pub context: Arc<Context>,
    /// Where the two builds differ by it.
    pub media: Media,
    pub selectors: Vec<&'a str>,
    pub changes: Vec<Change<'a>>,
    pub is_moved: bool,
}

impl Change<'_> {
    pub fn identity(&self) -> (&str, [Vec<&str>; 2]) {
        (self.name, self.values.each_ref().map(|all| all.iter().map(|it| it.identity.as_str()).collect()))
    }

    fn texts(&self) -> [String; 2] {
        self.values.each_ref().map(|all| Vec::from_iter(all.iter().map(|it| it.value.as_str())).join("; "))
    }

    pub fn words(&self) -> String {
        match self.texts().map(|text| brief(&text)) {
            [old, new] if old == new => format!("{} is another file", self.name),
            [old, new] if old.is_empty() => format!("{}: {new} is new", self.name),
            [old, new] if new.is_empty() => format!("{}: {old} is gone", self.name),
            [old, new] => format!("{} from {old} to {new}", self.name),
        }
    }

    pub fn is_wide_gamut(&self) -> bool {
        let [old, new] = self.texts().map(|text| tokens::wide_colours(&text));
        old != new
    }

    pub fn hides(&self) -> bool {
        let hiding = [("display", "none"), ("visibility", "hidden"), ("opacity", "0")];
        let values = || self.values.iter().flatten().map(|it| it.value.trim_end_matches("!important"));
        hiding.iter().any(|&(name, value)| self.name == name && values().any(|own| own == value))
    }

    fn is_colour(&self) -> bool {
        ["color", "background", "fill", "stroke", "shadow", "filter"]
            .iter()
            .any(|part| self.name.contains(part))
            || self.texts().iter().any(|text| text.contains(['#', '(']))
    }
}

/// All that aiming needs to know of the builds.
pub struct Aiming<'a> {
    pub styles: &'a Styles<'a>,
    /// Whether a class, an id or a value is in any markup or script.
    pub may_appear: &'a (dyn Fn(&str) -> bool + Sync),
    pub has_dark: bool,
    pub narrowest: u32,
}

impl Aiming<'_> {
    fn aim(&self, text: &str, context: &Context, change: impl FnOnce(&mut Spot)) -> Aim {
        let mut spot = selector::spot(text);
        spot.supports.extend(context.supports.iter().cloned());
        change(&mut spot);
        let may_appear = selector::needed_names(text).all(|name| (self.may_appear)(&name));
        Aim { may_appear, has_state: selector::has_state(text), ..Aim::at(spot, Media::all(&context.media)) }
    }

    /// The states and media in which rules that name a class, an id or an attribute style the element at `path`.
    /// `name` begins with its sign.
    pub fn for_name(&self, name: &str, path: &str) -> Vec<Look> {
        let mut by_state: BTreeMap<_, Vec<Aim>> = BTreeMap::new();
        for rule in self.styles.selecting(name).take(MOST_USERS) {
            let own = selector::names(&rule.selector)
                .into_iter()
                .filter(|it| it.sign != '[' && format!("{}{}", it.sign, it.text) == name);
            let text = tokens::replaced(&rule.selector, own.map(|it| (it.span, format!(":is({path})"))));
            let hides = rule
                .declarations
                .iter()
                .any(|it| Change { name: &it.name, values: [vec![it], Vec::new()] }.hides());
            let aim = self.aim(&text, &rule.context, |spot| {
                spot.hides = hides;
                spot.within = name.starts_with('[').then(|| path.into());
            });
            by_state
                .entry((&rule.context.media, selector::has_state(&rule.selector), aim.spot.halves.is_some()))
                .or_default()
                .push(aim);
        }
        by_state.into_values().map(Look::at).collect()
    }

    /// For a list of classes that a script gives an element, in the base and in the candidate.
    pub fn for_classes(&self, [old, new]: [&BTreeSet<&str>; 2]) -> Vec<Look> {
        let is_styled = |class: &&&str| self.styles.selecting(&format!(".{class}")).next().is_some();
        let element =
            String::from_iter(new.iter().filter(is_styled).map(|class| format!(".{}", escaped(class))));
        let changed = old.symmetric_difference(new).filter(|_| !element.is_empty());
        let looks = changed.flat_map(|class| self.for_name(&format!(".{class}"), &element));
        looks.map(|look| Look { is_extra: true, ..look }).collect()
    }

    /// What uses a variable, an animation or an attribute of `own`: first any of it, then that in each other state.
    pub fn for_users(&self, name: &str, own: &Aim) -> Vec<Look> {
        let within =
            Some(own.spot.selector.clone()).filter(|it| ![":root", "html", ":host"].contains(&it.as_str()));
        let mut by_state: BTreeMap<_, Vec<Aim>> = BTreeMap::new();
        let mut known = BTreeSet::new();
        for rule in
            self.styles.using(name).into_iter().filter(|rule| known.insert((&rule.context, &rule.selector)))
        {
            let aims =
                by_state.entry((selector::has_state(&rule.selector), &rule.context.media)).or_default();
            if aims.len() < MOST_USERS {
                let aim = self.aim(&rule.selector, &rule.context, |spot| {
                    spot.supports.extend(own.spot.supports.iter().cloned());
                    spot.within.clone_from(&within);
                    if let Some(within) = &within {
                        spot.halves = Some([within.clone(), spot.selector.clone()]);
                    }
                });
                aims.push(Aim { may_appear: aim.may_appear && own.may_appear, ..aim.and(own.media.clone()) });
            }
        }
        let any = Look::at(by_state.values().flatten().cloned().collect());
        let others =
            by_state.into_values().skip(1).take(MOST_OTHER_STATES).map(|aims| Look { aims, is_extra: true });
        (!any.aims.is_empty()).then_some(any).into_iter().chain(others).collect()
    }

    /// Where a change that made no difference in one view still could.
    pub fn extras(&self, look: &Look, changes: &[Change]) -> Vec<Look> {
        let texts = || changes.iter().flat_map(Change::texts);
        let is_long = texts().any(|text| tokens::longest(&text) > LONG);
        let wide = Some(look.extra(|_| Some(!Media::at_most(if is_long { 1919 } else { 1023 }))));
        let dense = texts().any(|text| text.contains("image-set("));
        let dense = dense.then(|| look.extra(|_| Some(Media::parse("(min-resolution: 2dppx)"))));
        let dark = (self.has_dark && changes.iter().any(Change::is_colour)).then(|| look.in_the_dark());
        [Some(look.at_its_narrowest(self.narrowest)), wide, dense, dark]
            .into_iter()
            .flatten()
            .flatten()
            .collect()
    }

    pub fn edit(&self, changed: &Changed) -> Edit {
        let Changed { rule, context, media, selectors, changes, is_moved } = changed;
        let identities = Vec::from_iter(changes.iter().map(Change::identity));
        let source = format!("{}:{}", rule.file, rule.line);
        let mut edit = Edit::new(EditKind::Style, &(context, selectors, identities), words(changed), source);
        let page = Aim::page(media.clone());
        match selectors[0].strip_prefix('@').map(|head| head.split_once(' ').unwrap_or((head, ""))) {
            Some(("keyframes", name)) => edit.looks = self.for_users(name.trim_matches('"'), &page),
            Some(("font-face", _)) => {
                edit.kind = EditKind::Font;
                edit.file = changes[0].values[1].iter().flat_map(|it| &it.files).next().cloned();
                edit.looks.extend(edit.file.is_none().then(|| Look::at(vec![page])));
            }
            Some(("page", _)) => edit.looks = vec![Look::at(vec![page.and(Media::Has(Setting::Print))])],
            Some(_) => {
                let look = Look::at(vec![page]);
                edit.affects_controls = selectors[0] == UNPARSED;
                let print = look.extra(|_| Some(Media::Has(Setting::Print)));
                let extras =
                    [look.at_its_narrowest(self.narrowest), look.in_the_dark(), print].into_iter().flatten();
                edit.looks = [look].into_iter().chain(extras.filter(|_| edit.affects_controls)).collect();
            }
            None => edit.looks = selectors.iter().flat_map(|text| self.looks(text, changed)).collect(),
        }
        edit.looks.iter_mut().for_each(|look| look.is_extra |= is_moved);
        // A long animation shows a change only later.
        let acts_later = |name: &str| {
            name == "pointer-events" || name.starts_with("animation") || name.starts_with("@keyframes")
        };
        edit.affects_controls |=
            !is_moved && changes.iter().map(|it| it.name).chain([selectors[0]]).any(acts_later);
        let [old, new] =
            [0, 1].map(|side| String::from_iter(changes.iter().map(|it| it.texts()[side].clone())));
        edit.characters = rare_characters([&old, &new]);
        let is_visited = selectors.iter().all(|text| text.contains(":visited")) && !is_moved;
        edit.hidden_by =
            selectors.iter().all(|text| text.contains("::-webkit-")).then_some(Lack::WebkitParts);
        edit.blind_spot = match changes.iter().any(Change::is_wide_gamut) {
            true => Some(Why::WideGamut),
            false => is_visited.then(|| Why::Condition { condition: ":visited".into() }),
        };
        edit
    }

    fn looks(&self, text: &str, Changed { context, media, changes, is_moved, .. }: &Changed) -> Vec<Look> {
        let hides = changes.iter().any(Change::hides);
        let own = self.aim(&text.replace(":visited", ":any-link"), context, |spot| spot.hides = hides);
        let own = Aim { media: media.clone(), ..own };
        let (mut looks, mut needs_own) = (Vec::new(), false);
        for change in changes {
            let is_variable = change.name.starts_with("--") && !selector::has_state(text) && !is_moved;
            let of_users = if is_variable { self.for_users(change.name, &own) } else { Vec::new() };
            needs_own |= of_users.is_empty();
            looks.extend(
                of_users
                    .first()
                    .map(|any| self.extras(any, std::slice::from_ref(change)))
                    .unwrap_or_default(),
            );
            looks.extend(of_users);
        }
        if needs_own {
            let look = Look::at(vec![own]);
            match (selector::has_state(text), is_moved) {
                (_, true) => {}
                // Another rule may override it on the first element that is tried.
                (true, _) => looks.push(Look { is_extra: true, ..look.clone() }),
                (false, _) => looks.extend(self.extras(&look, changes)),
            }
            // A container is no wider than the window, and often as wide.
            let sizes = context
                .others
                .iter()
                .filter_map(|it| Some(&it[it.strip_prefix("@container").and(it.find('('))?..]));
            looks.extend(sizes.filter_map(|size| {
                look.extra(|_| Some(Media::parse(&size.replace("inline-size", "width"))))
            }));
            looks.push(look);
        }
        looks
    }
}

fn words(Changed { context, selectors, changes, is_moved, .. }: &Changed) -> String {
    let more = |count: usize| if count > 0 { format!(" and {count} more") } else { String::new() };
    let around =
        context.media.iter().map(|query| format!("@media {query}")).chain(context.others.iter().cloned());
    let around = String::from_iter(around.map(|head| format!(" in {}", brief(&head))));
    let head = format!("{}{}{around}", brief(selectors[0]), more(selectors.len() - 1));
    match &changes[0].values {
        _ if selectors[0] == UNPARSED => {
            "styles that the gate cannot parse, or that are past its limit".into()
        }
        _ if *is_moved => format!("{head} has another place in the order"),
        [old, _] if selectors[0].starts_with('@') && old.is_empty() => format!("{head} is new"),
        [_, new] if selectors[0].starts_with('@') => {
            format!("{head} {}", if new.is_empty() { "is gone" } else { "changed" })
        }
        _ => format!("{head}: {}{}", changes[0].words(), more(changes.len() - 1)),
    }
}
