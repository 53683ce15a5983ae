//! Gathers the rows of one change under one entry, however many pages and views show it.
//!
//! A row's marks are its causes and its other reasons. Rows are taken from the fewest marks to the most, and one gets an
//! entry only for marks that no entry has yet. So what one page has beyond the others is never lost among them.

use std::collections::{BTreeSet, HashMap};

use super::figures::counted;
use super::{Entry, Status};
use crate::{Cause, CauseKind, Fate, Reason, Report, Verdict, ViewRow};

const MOST_SOURCES: usize = 3;

/// Equal for one cause on any page and in any view, whatever it is worth there.
fn mark_of(cause: &Cause) -> String {
    let rule = cause.within.as_ref().filter(|within| within.starts_with("the rule"));
    match cause.kind {
        CauseKind::Style if rule.is_some() => format!("{:?}", (rule, cause.properties())),
        CauseKind::Shader if !cause.diff.is_empty() => format!("{:?}", cause.diff),
        CauseKind::Element => format!("{:?}", (&cause.subject, &cause.element, cause.base.is_some())),
        CauseKind::Text | CauseKind::Style | CauseKind::Attribute | CauseKind::Image => {
            format!("{:?}", (&cause.subject, &cause.base, &cause.candidate))
        }
        kind => format!("{:?}", (kind, &cause.subject)),
    }
}

/// Each with the place of its cause, if it is one.
fn marks(row: &ViewRow) -> Vec<(String, Option<usize>)> {
    let causes = row.causes.iter().flatten().enumerate().filter(|(_, cause)| cause.kind != CauseKind::Moved);
    let mut marks = Vec::from_iter(causes.map(|(at, cause)| (mark_of(cause), Some(at))));
    let is_unexplained = marks.is_empty() && row.buffers.iter().any(|buffer| buffer.differs());
    marks.extend(row.because.iter().filter_map(|reason| match reason {
        Reason::Differs { .. } => None,
        Reason::Title { .. } | Reason::Scrolls { .. } => {
            Some((format!("{:?}", std::mem::discriminant(reason)), None))
        }
        _ => Some((format!("{reason:?}"), None)),
    }));
    if is_unexplained || marks.is_empty() {
        let stored = row.page.as_ref().and_then(|page| page.change.as_ref());
        marks.push((stored.or(row.same_as.as_ref()).unwrap_or(&row.name).clone(), None));
    }
    marks
}

/// The classes and ids in some causes.
fn names<'a>(causes: &[&'a Cause]) -> BTreeSet<&'a str> {
    let texts = causes.iter().filter(|cause| cause.element.is_some()).flat_map(|cause| {
        let rule =
            cause.within.as_deref().map(|within| within.rsplit_once(" of ").map_or(within, |(rule, _)| rule));
        rule.into_iter().chain([cause.subject.as_str()])
    });
    let words = texts.flat_map(|text| text.split(['.', '#']).skip(1));
    let names =
        words.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).next());
    names.filter(|name| name.starts_with(char::is_alphabetic)).collect()
}

fn page_of(row: &ViewRow) -> &str {
    row.page.as_ref().map_or(&row.name, |page| &page.url)
}

/// What is known of one entry while the rows are taken.
struct Told<'a> {
    row: usize,
    /// The row of the entry that it is a further look at, or else its own.
    head: usize,
    names: BTreeSet<&'a str>,
    pages: BTreeSet<&'a str>,
}

/// `entries` begin with one for each of the report's views. Returns, for each of those, the one that it stands under.
pub(super) fn gather<'a>(report: &'a Report, entries: &mut [Entry<'a>]) -> Vec<usize> {
    let rows = &report.views;
    let mut heads = Vec::from_iter(0..rows.len());
    let is_change = |at: &usize| entries[*at].status.is_change();
    let mut open = Vec::from_iter((0..rows.len()).filter(is_change).map(|at| (at, marks(&rows[at]))));
    open.sort_by_key(|(at, marks)| {
        (rows[*at].same_as.is_some(), rows[*at].added.is_some(), marks.len(), *at)
    });

    let (mut told, mut by_mark) = (Vec::<Told>::new(), HashMap::new());
    for (at, marks) in open {
        let (row, status) = (&rows[at], entries[at].status);
        let key = |mark: &String| {
            (status as u8, row.is_excusable(), row.declared_in.is_some(), &row.unaffected, mark.clone())
        };
        let known = BTreeSet::<usize>::from_iter(
            marks.iter().filter_map(|(mark, _)| by_mark.get(&key(mark)).copied()),
        );
        known.iter().for_each(|&nth| _ = told[nth].pages.insert(page_of(row)));
        let fresh = Vec::from_iter(marks.iter().filter(|(mark, _)| !by_mark.contains_key(&key(mark))));
        if let Some(&latest) = known.last().filter(|_| fresh.is_empty()) {
            heads[at] = told[latest].head;
            entries[told[latest].row].alike.push(&row.name);
            entries[at].is_folded = true;
            continue;
        }
        let places = Vec::from_iter(fresh.iter().filter_map(|(_, place)| *place));
        let causes = Vec::from_iter(places.iter().filter_map(|&at| row.causes.as_ref()?.get(at)));
        let names = names(&causes);
        let is_related = |other: &&Told| {
            (entries[other.row].status, rows[other.row].is_excusable()) == (status, row.is_excusable())
                && !other.names.is_disjoint(&names)
        };
        // What no changed line accounts for most likely follows from a change of the same view that one does.
        let has_line = row.source.is_some() || causes.iter().any(|cause| cause.source.is_some());
        let origin =
            known.iter().map(|&nth| &told[nth]).find(|other| !has_line && entries[other.row].line.is_some());
        heads[at] = told.iter().find(is_related).or(origin).map_or(at, |other| other.head);
        by_mark.extend(fresh.iter().map(|(mark, _)| (key(mark), told.len())));
        told.push(Told { row: at, head: heads[at], names, pages: BTreeSet::from([page_of(row)]) });
        entries[at].is_further_look = heads[at] != at;
        describe(&mut entries[at], (report, row), (&causes, &places));
    }
    for Told { row, pages, .. } in told {
        entries[row].place = place(&rows[row], pages.len() - 1);
    }
    heads
}

fn place(row: &ViewRow, others: usize) -> String {
    let noun = if row.page.is_some() { "more page" } else { "more view" };
    let also = if others > 0 { format!(", and also on {}", counted(others, noun)) } else { String::new() };
    let spared = row.unaffected.as_ref().map(|browser| format!(" {browser} was not affected."));
    format!("In {}{also}.{}", row.name, spared.unwrap_or_default())
}

/// `causes` are those that no earlier entry has, at `places` among the row's.
fn describe<'a>(
    entry: &mut Entry<'a>,
    (report, row): (&Report, &'a ViewRow),
    (causes, places): (&[&Cause], &[usize]),
) {
    let mut causes = causes.to_vec();
    causes.sort_by_key(|cause| !cause.is_of_content());
    let broke = row.because.first().filter(|reason| {
        let is_told_by_causes = matches!(reason, Reason::Differs { .. } | Reason::Distribution { .. });
        !is_told_by_causes && (causes.is_empty() || !row.is_excusable() && row.verdict != Verdict::Pass)
    });
    let first_sentence =
        |text: &str| text.split(". ").next().unwrap_or(text).lines().next().unwrap_or_default().to_owned();
    entry.headline = match (broke, causes.first()) {
        (Some(reason), _) => first_sentence(&reason.to_string()),
        (None, Some(cause)) if !row.base_against_base => cause.headline(),
        _ => first_sentence(entry.opening.as_ref().unwrap_or(&entry.gist)),
    };
    entry.more = causes.iter().skip(usize::from(broke.is_none())).map(|cause| cause.headline()).collect();
    entry.diff = causes.first().map(|cause| cause.diff.clone()).unwrap_or_default();

    let shows =
        |own: &[usize]| own.is_empty() || places.is_empty() || own.iter().any(|at| places.contains(at));
    entry.close_ups =
        row.close_ups.iter().filter(|it| shows(&it.causes)).map(|it| it.file.as_str()).collect();

    entry.line = row.source.clone().or(causes.iter().find_map(|cause| cause.source.clone()));
    let lines = row.source.iter().chain(causes.iter().filter_map(|cause| cause.source.as_ref()));
    let mut sources = Vec::from_iter(lines.map(ToString::to_string));
    if sources.is_empty() && row.differs() {
        let seen = report.edits.iter().filter(|it| it.fate == Fate::Differs && it.views.contains(&row.name));
        let called = causes.iter().filter_map(|cause| cause.place.clone());
        sources.extend(called.chain(seen.filter(|it| !it.in_library).map(|it| it.source.clone())));
    }
    let mut known = BTreeSet::new();
    entry.sources = sources.into_iter().filter(|it| known.insert(it.clone())).take(MOST_SOURCES).collect();
}

/// Whether it was meant, and what to do now.
pub(super) fn advice(row: &ViewRow, status: Status) -> &'static str {
    match status {
        Status::Fail if row.is_excusable() => {
            "No commit declares this. If it is meant, run `ground-gate accept` and push. If not, correct it."
        }
        Status::Fail if row.intended => {
            "This view is declared to change, and the declaration does not excuse this."
        }
        Status::Fail => "No declaration excuses this. Correct it, and run the gate again.",
        Status::Intended => "It is declared as meant. See that it looks as it should.",
        Status::Content => "Content is not judged against its old look. See that it looks as it should.",
        _ => "",
    }
}
