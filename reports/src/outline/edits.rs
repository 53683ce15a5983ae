//! Words for what became of the edits.

use std::collections::{BTreeMap, BTreeSet};

use super::Table;
use super::figures::counted;
use crate::words::first_few;
use crate::{Edit, EditKind, Fate, Report, Why};

const MOST_GAPS: usize = 20;
/// More functions of one file with one fate, as after a library's update, are told as one.
const MOST_FUNCTIONS: usize = 5;

fn folded(edits: &[Edit]) -> Vec<Edit> {
    let key = |edit: &Edit| {
        let file = edit.source.trim_end_matches(|c: char| c == ':' || c.is_ascii_digit());
        (edit.kind == EditKind::Function && edit.fate != Fate::Unseen).then(|| (file.to_owned(), edit.fate))
    };
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    edits.iter().filter_map(key).for_each(|key| *counts.entry(key).or_default() += 1);
    let mut told = BTreeSet::new();
    let tell = |edit: &Edit| match key(edit).filter(|key| counts[key] > MOST_FUNCTIONS) {
        Some(key) => {
            let all = Edit { what: counted(counts[&key], "function"), source: key.0.clone(), ..edit.clone() };
            told.insert(key).then_some(all)
        }
        None => Some(edit.clone()),
    };
    edits.iter().filter_map(tell).collect()
}

/// As "14 edits: 11 seen, 2 unused, 1 never ran."
pub fn tally(report: &Report) -> Option<String> {
    let groups: [(&[Fate], _); 4] = [
        (&[Fate::Differs, Fate::Same], "seen"),
        (&[Fate::Unused], "unused"),
        (&[Fate::Unrun], "never ran"),
        (&[Fate::Unseen], "not seen"),
    ];
    let parts = groups.iter().filter_map(|(fates, word)| {
        let count = report.edits.iter().filter(|edit| fates.contains(&edit.fate)).count();
        (count > 0).then(|| format!("{count} {word}"))
    });
    let added = match report.views.iter().filter(|row| row.added.is_some()).count() {
        0 => String::new(),
        views => format!(" The gate added {} to see them.", counted(views, "view")),
    };
    let (all, parts) = (counted(report.edits.len(), "edit"), Vec::from_iter(parts).join(", "));
    (!report.edits.is_empty()).then(|| format!("{all}: {parts}.{added}"))
}

/// The site's own functions that changed and never ran.
pub fn unrun(report: &Report) -> String {
    let own = folded(&report.edits).into_iter().filter(|edit| edit.fate == Fate::Unrun && !edit.in_library);
    first_few(&Vec::from_iter(own.map(|edit| format!("{} ({})", edit.what, edit.source))))
}

pub fn gaps(report: &Report) -> Vec<String> {
    let sentence = |Edit { name, what, source, why, .. }: &Edit| {
        let why = why.as_ref().map(Why::to_string).unwrap_or_default();
        format!(
            "No view showed an edit to {source} ({what}): {why}. If it is meant, run `ground-gate accept`, \
             or name {name} in --intended."
        )
    };
    let mut open = report.open_edits();
    let mut gaps = Vec::from_iter(open.by_ref().take(MOST_GAPS).map(sentence));
    let more = open.count();
    gaps.extend((more > 0).then(|| format!("No view showed {}: see the list.", counted(more, "more edit"))));
    gaps
}

/// What most needs a reader comes first.
pub fn table(report: &Report) -> Table {
    let order = [Fate::Unseen, Fate::Differs, Fate::Unrun, Fate::Unused, Fate::Same];
    let mut edits = folded(&report.edits);
    edits.sort_by_key(|edit| (order.iter().position(|fate| *fate == edit.fate), edit.in_library));
    let row = |edit: &Edit| {
        let fate = format!("{}{}", edit.fate, if edit.intended { ", and accepted" } else { "" });
        let more = if edit.views.len() > 1 { " and others" } else { "" };
        let shown_in = edit.views.first().map(|view| format!("{view}{more}"));
        let detail = edit.why.as_ref().map(Why::to_string).or(shown_in).unwrap_or_default();
        vec![fate, edit.what.clone(), edit.source.clone(), detail]
    };
    Table::new(&["Fate", "Edit", "Source", "Where, or why"], edits.iter().map(row))
}

pub fn not_verified(report: &Report) -> BTreeSet<String> {
    let excused = report.edits.iter().filter(|edit| edit.fate == Fate::Unseen && !edit.is_open());
    let line =
        |edit: &Edit| Some(format!("An edit to {} ({}): {}.", edit.source, edit.what, edit.why.as_ref()?));
    excused.filter_map(line).take(MOST_GAPS).collect()
}
