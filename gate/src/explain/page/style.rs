//! What changed in the computed style of one element, and which rule did it.

use std::collections::BTreeSet;

use ground_gate_reports::{Cause, CauseKind};

use super::files::first_path;
use super::found::{Found, Rank, Side, shown};
use crate::load::{PageElement, Rule};

/// The rules of an element that set a property, each with what it sets it to.
fn setting<'a>(side: &'a Side, element: &PageElement, name: &str) -> Vec<(&'a Rule, String)> {
    let rules = element.rules.iter().filter_map(|&at| side.snapshot.rules.get(at));
    rules.filter_map(|rule| Some((rule, side.files.by_content(rule.declared.get(name)?)))).collect()
}

fn named(rule: &Rule, element: &PageElement) -> String {
    match (rule.selector.as_str(), rule.sheet.as_str()) {
        ("", _) => format!("the style attribute of {}", element.label),
        (selector, "") => format!("the rule {selector:.120}"),
        (selector, sheet) => format!("the rule {selector:.120} of {sheet}"),
    }
}

/// The rule that sets something in one build that none sets in the other. Selectors may have a build's hash in them, so
/// it is known by its value.
fn culprit(rules: &[Vec<(&Rule, String)>; 2], elements: [&PageElement; 2]) -> Option<String> {
    let only_in = |side: usize| {
        let is_own = |(_, value): &&(&Rule, String)| rules[1 - side].iter().all(|(_, other)| other != value);
        rules[side].iter().rfind(is_own).map(|(rule, _)| *rule)
    };
    match (only_in(0), only_in(1)) {
        (_, Some(new)) => Some(named(new, elements[1])),
        (Some(old), None) => Some(format!("{}, which no longer sets it", named(old, elements[0]))),
        (None, None) => None,
    }
}

pub(super) fn changes(sides: &[Side; 2], elements: [&PageElement; 2]) -> Vec<Found> {
    let [Some(old), Some(new)] = [0, 1].map(|at| sides[at].snapshot.styles.get(elements[at].style)) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for name in BTreeSet::from_iter(old.keys().chain(new.keys())) {
        let values = [old.get(name), new.get(name)];
        let [before, now] = [0, 1].map(|at| values[at].map(|value| sides[at].files.by_content(value)));
        if before == now {
            continue;
        }
        let rules = [0, 1].map(|at| setting(&sides[at], elements[at], name));
        let within = culprit(&rules, elements);
        // A property is read only where something sets it, so the value on the other side may be unknown, and the same.
        let is_certain = before.is_some() && now.is_some();
        let rank = match (&within, is_certain) {
            (Some(_), true) => Rank::Edited,
            (Some(_), false) => Rank::Declared,
            (None, true) => Rank::Follows,
            (None, false) => continue,
        };
        let file = values[1].filter(|_| values[0] == values[1]).and_then(|value| first_path(value));
        let mut cause = match file {
            Some(path) => Cause::new(CauseKind::Image, path, [None, None]),
            None => Cause::new(CauseKind::Style, name, values.map(|value| value.map(|value| shown(value)))),
        };
        cause.within = within.or_else(|| Some(elements[1].label.clone()));
        let uses = rules.iter().flatten().flat_map(|(_, value)| value.split("var(").skip(1));
        let variables =
            uses.filter_map(|rest| rest.split([',', ')']).next()).map(|name| name.trim().into()).collect();
        found.push(Found { rank, cause, variables, element: Some(elements[1].label.clone()), boxes: None });
    }
    found
}
