//! The top of `report.md`: one entry for each change, with its picture first and its figures folded.

use super::page::Page;
use super::{cards, figures, gallery, index};
use crate::markdown_text;
use crate::outline::figures::counted;
use crate::outline::{Entry, Outline, Status, Suite};
use crate::text::{clipped, code_block};

const LONGEST_HEADLINE: usize = 160;
const MOST_OTHER_CAUSES: usize = 4;
const MOST_FURTHER_LOOKS: usize = 2;

fn headline(entry: &Entry) -> String {
    markdown_text(&clipped(entry.headline.trim_end_matches('.'), LONGEST_HEADLINE))
}

/// What an entry is in the list that opens the report.
fn line(page: &Page, entry: &Entry) -> String {
    let (what, place) = match entry.suite {
        Suite::Exact => (headline(entry), entry.place.clone()),
        suite => (
            markdown_text(&clipped(entry.gist.trim_end_matches('.'), LONGEST_HEADLINE)),
            format!("In the {} {}.", suite.noun(), entry.title()),
        ),
    };
    let what = if page.room.gist == 0 { String::new() } else { what + ". " };
    format!("**{}** {what}{}", entry.status.word(), page.inline(&place))
}

pub(super) fn changes(page: &mut Page, outline: &Outline) {
    let views = outline.select(|entry| entry.suite == Suite::Exact && entry.status.is_change());
    let changes = Vec::from_iter(views.chunk_by(|_, next| next.is_further_look));
    let others = outline.select(|entry| entry.suite != Suite::Exact && entry.status <= Status::Incomplete);
    let mut all = Vec::from_iter(changes.iter().map(|looks| looks[0]).chain(others));
    all.sort_by_key(|entry| entry.status);
    if all.len() > page.room.cards.min(1) {
        page.lines(
            all.iter().enumerate().map(|(at, entry)| format!("{}. {}", at + 1, line(page, entry))).collect(),
        );
    }
    let shown = &changes[..changes.len().min(page.room.cards)];
    let (failed, rest) = shown.split_at(shown.partition_point(|looks| looks[0].status == Status::Fail));
    failed.iter().for_each(|looks| change(page, looks));
    if !outline.gaps.is_empty() {
        page.block("## What keeps this run from a PASS");
        page.list("-", &outline.gaps);
    }
    rest.iter().for_each(|looks| change(page, looks));
    page.left_out(changes.len().saturating_sub(page.room.cards));

    for (title, status) in [("Failed", Status::Fail), ("Incomplete", Status::Incomplete)] {
        let entries = outline.select(|entry| entry.suite != Suite::Exact && entry.status == status);
        if !entries.is_empty() {
            page.block(format!("## {title}"));
            cards(page, &entries);
        }
    }
    for (title, status) in [("Added pages", Status::Added), ("Removed pages", Status::Removed)] {
        let entries = outline.select(|entry| entry.status == status);
        if !entries.is_empty() {
            page.block(format!("## {title}"));
            index(page, &entries);
            let (large, small): (Vec<&Entry>, _) = entries.iter().partition(|it| !it.close_ups.is_empty());
            large.iter().take(page.room.cards).for_each(|entry| page.picture(entry.name, entry.close_ups[0]));
            gallery(page, &small);
        }
    }
    for sweep in outline.sweeps.iter().take(page.room.cards) {
        page.block(format!("## {}", page.inline(&sweep.title)));
        page.picture("The table is laid out as the sheet is.", sweep.sheet);
        page.table(&sweep.legend);
    }
    page.left_out(outline.sweeps.len().saturating_sub(page.room.cards));
}

fn change(page: &mut Page, looks: &[&Entry]) {
    let (first, further) = (looks[0], &looks[1..looks.len().min(page.room.cards + 1)]);
    page.block(format!("## {}: {}", first.status.word(), headline(first)));
    look(page, first, first.advice);
    let tell = |page: &mut Page, entries: &[&Entry]| {
        for entry in entries {
            page.block(format!("**Also:** {}.", headline(entry)));
            look(page, entry, "");
        }
    };
    let (shown, folded) = further.split_at(further.len().min(MOST_FURTHER_LOOKS));
    tell(page, shown);
    if !folded.is_empty() {
        page.folded(&format!("{} of this change", counted(folded.len(), "more part")), |page| {
            tell(page, folded)
        });
    }
    page.left_out(looks.len() - 1 - further.len());
}

/// `advice` is Markdown already.
fn look(page: &mut Page, entry: &Entry, advice: &str) {
    let sources = (!entry.sources.is_empty()).then(|| format!(" Source: {}.", entry.sources.join(", ")));
    let text = page.inline(&format!("{}{}", entry.place, sources.unwrap_or_default()));
    page.block(format!("{text} {advice}").trim_end());
    for file in &entry.close_ups {
        page.image(&entry.headline, file);
    }
    if let Some((buffer, sheet)) = entry.sheets().next().filter(|_| entry.close_ups.is_empty()) {
        page.picture(&format!("{buffer}: {}", entry.key()), sheet);
    }
    if !entry.diff.is_empty() {
        page.block(code_block("diff", &clipped(&entry.diff.join("\n"), page.room.chars)));
    }
    let mut lines = Vec::from_iter(entry.more.iter().take(MOST_OTHER_CAUSES).cloned());
    lines.extend(entry.opening.clone().filter(|opening| !opening.starts_with(&entry.headline)));
    // What is more than a difference must not be left folded.
    let is_untold = |reason: &&&str| reason.trim_end_matches('.') != entry.headline.trim_end_matches('.');
    lines.extend(entry.broke.iter().filter(is_untold).map(|reason| reason.to_string()));
    page.list("-", &lines);
    page.folded("Causes, figures and views", |page| figures(page, entry));
}
