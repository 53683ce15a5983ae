//! `report.md` and the GitHub job summary: failures first, passes folded, within a pull-request comment's size.

mod changes;
mod page;

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use changes::changes;
use page::{Files, Page, Room};

use crate::outline::figures::counted;
use crate::outline::{Entry, Outline, Status, Suite, Table, Told, check_cells, check_status};
use crate::text::{clipped, code_block};
use crate::{CheckRow, Error, Report, Verdict, markdown_text};

/// GitHub's limit on a comment is 65,536 characters. Counting bytes keeps within it however they are counted.
const MAX_BYTES: usize = 64_500;
/// `report.html` has them all.
const MOST_IN_GALLERY: usize = 24;
const MOST_EDITS: usize = 60;

/// Tried in turn until the page fits. Detail goes before any row's name does.
const ROOMS: [Room; 10] = [
    Room { cards: 200, lines: 2000, chars: 4000, gist: 300 },
    Room { cards: 30, lines: 2000, chars: 2000, gist: 200 },
    Room { cards: 10, lines: 2000, chars: 2000, gist: 160 },
    Room { cards: 10, lines: 1000, chars: 1000, gist: 60 },
    Room { cards: 10, lines: 1000, chars: 1000, gist: 0 },
    Room { cards: 3, lines: 500, chars: 600, gist: 0 },
    Room { cards: 3, lines: 150, chars: 600, gist: 60 },
    Room { cards: 3, lines: 30, chars: 400, gist: 60 },
    Room { cards: 1, lines: 10, chars: 200, gist: 60 },
    Room { cards: 0, lines: 4, chars: 60, gist: 0 },
];

/// The text of `report.md`.
pub fn markdown(report: &Report) -> String {
    fitted(report, &Files::Beside)
}

/// The pictures of a report, in the order in which a comment would show them.
pub fn pictures_of_comment(report: &Report) -> Vec<String> {
    let outline = Outline::of(report);
    let shown = outline.select(|entry| entry.status <= Status::Added);
    let of_entry = shown.iter().flat_map(|entry| match entry.close_ups.is_empty() {
        true => Vec::from_iter(entry.sheets().next().map(|(_, sheet)| sheet)),
        false => entry.close_ups.clone(),
    });
    of_entry.chain(outline.sweeps.iter().map(|sweep| sweep.sheet)).map(String::from).collect()
}

/// The report as a comment, with room left for a line or two. `urls` says where each picture is, by its path.
pub fn comment(report: &Report, urls: BTreeMap<String, String>) -> String {
    fitted(report, &Files::At(urls))
}

/// Appends the report to the file that `$GITHUB_STEP_SUMMARY` names, if it is set.
pub fn append_job_summary(report: &Report) -> Result<(), Error> {
    append(|| fitted(report, &Files::At(BTreeMap::new())))
}

/// Says in the job's summary why there is no verdict.
pub fn append_failure_to_job_summary(message: &str) -> Result<(), Error> {
    append(|| could_not_run(message, &[]))
}

fn append(text: impl FnOnce() -> String) -> Result<(), Error> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| writeln!(file, "\n{}", text()))
        .map_err(Error::io("append the job summary to", Path::new(&path)))
}

/// The `report.md` of a run that reached no verdict.
pub(crate) fn could_not_run(message: &str, logs: &[String]) -> String {
    let mut page = Page { text: String::new(), room: ROOMS[0], files: &Files::Beside };
    page.block("# ground-gate could not run");
    page.block("There is no verdict, and nothing was verified.");
    page.block(code_block("text", &clipped(message, 2 * page.room.chars)));
    let item = |log: &String| format!("- {}{}", page.inline(log), page.link("open", Some(log)));
    page.lines(logs.iter().map(item).collect());
    page.text
}

fn fitted(report: &Report, files: &Files) -> String {
    let outline = Outline::of(report);
    let mut page = Page { text: String::new(), room: ROOMS[0], files };
    for room in ROOMS {
        page = Page { text: String::new(), room, files };
        opening(&mut page, &outline);
        changes(&mut page, &outline);
        run(&mut page, &outline);
        checks(&mut page, &report.checks);
        passes(&mut page, &outline);
        closing(&mut page, &outline);
        if page.text.len() <= MAX_BYTES {
            break;
        }
    }
    page.text
}

fn opening(page: &mut Page, outline: &Outline) {
    page.block(format!("# ground-gate: {}", outline.verdict));
    let more =
        if page.has_folder() { "[report.html](report.html)" } else { "`report.html` in the report's folder" };
    page.block(format!("{} Look closer in {more}.", outline.tally));
}

fn run(page: &mut Page, outline: &Outline) {
    page.block("## This run");
    let facts = outline.facts.iter().map(|fact| {
        format!("- **{}:** {}{}", fact.name, page.inline(&fact.text), page.link("log", fact.log.as_deref()))
    });
    page.block(facts.collect::<Vec<_>>().join("\n"));
    page.lines(outline.warnings.iter().map(|text| format!("> - {}", page.inline(text))).collect());
    if !outline.edits.rows.is_empty() {
        let room = page.room;
        page.room = Room { lines: room.lines.min(MOST_EDITS), chars: room.chars.min(200), ..room };
        page.folded("What became of each edit", |page| page.table(&outline.edits));
        page.room = room;
    }
}

/// A line for every row, unless one card says it all, and then the cards.
fn rows(page: &mut Page, entries: &[&Entry]) {
    if entries.len() > page.room.cards.min(1) {
        index(page, entries);
    }
    cards(page, entries);
}

/// As many as there is room for.
fn cards(page: &mut Page, entries: &[&Entry]) {
    for entry in entries.iter().take(page.room.cards) {
        page.block(format!(
            "### {} {}: {}",
            entry.status.word(),
            entry.suite.noun(),
            page.inline(&entry.title())
        ));
        entry.opening.iter().for_each(|opening| page.block(page.inline(opening)));
        if let Some((buffer, sheet)) = entry.sheets().next() {
            page.picture(&format!("{buffer}: {}", entry.key()), sheet);
        }
        figures(page, entry);
    }
    if entries.len() > page.room.cards {
        page.block(format!("`report.html` has all {} in full.", entries.len()));
    }
}

fn figures(page: &mut Page, entry: &Entry) {
    entry.causes.iter().for_each(|found| causes(page, found));
    if entry.causes.is_some() && !entry.reasons.is_empty() {
        page.block("Against the limits:");
    }
    page.list("-", &entry.reasons);
    entry.tables.iter().for_each(|table| page.table(table));
    page.list("-", &entry.notes);
    if !entry.alike.is_empty() {
        page.block("The views that changed in the same way:");
        page.list("-", &Vec::from_iter(entry.alike.iter().map(|&name| name.to_owned())));
    }
    let sheets = entry.sheets().take(page.room.lines).filter(|_| page.has_folder());
    let sheets = Vec::from_iter(
        sheets.map(|(buffer, sheet)| page.inline(buffer) + &page.link("picture", Some(sheet))),
    );
    if !sheets.is_empty() {
        page.block(format!("Buffers, each with its heatmap: {}.", sheets.join(", ")));
    }
    if entry.status != Status::Pass {
        page.command(entry.rerun);
    }
    if let Some(case) = entry.keep.filter(|case| case.len() <= page.room.chars) {
        page.block("The gate added this view. To take it in every run, add this to the config:");
        page.block(code_block("toml", case.trim_end()));
    }
}

fn causes(page: &mut Page, causes: &[Told]) {
    page.block(if causes.is_empty() { "The gate looked for the cause, and found none." } else { "Why:" });
    let shown = if page.room.chars >= 2000 { causes.len() } else { 3 };
    for (at, cause) in causes.iter().take(shown).enumerate() {
        page.block(format!("{}. {}", at + 1, page.inline(&cause.line)));
        if !cause.diff.is_empty() {
            page.block(code_block("diff", &clipped(&cause.diff.join("\n"), page.room.chars)));
        }
    }
    page.left_out(causes.len().saturating_sub(shown));
}

/// What the views that did not change look like.
fn gallery(page: &mut Page, entries: &[&Entry]) {
    let pictures = entries.iter().filter_map(|entry| page.small_picture(entry.name, entry.thumbnail?));
    let pictures = Vec::from_iter(pictures.take(page.room.cards.min(MOST_IN_GALLERY)));
    if !pictures.is_empty() {
        page.block(pictures.join("\n"));
    }
}

fn index(page: &mut Page, entries: &[&Entry]) {
    let line = |entry: &&Entry| {
        let name = page.inline(&entry.title());
        if page.room.gist == 0 {
            return format!("- {name}");
        }
        let gist = markdown_text(&clipped(entry.gist.trim_end(), page.room.gist));
        format!("- **{name}**: {gist}{}", page.link("picture", entry.sheets().next().map(|(_, sheet)| sheet)))
    };
    page.lines(entries.iter().map(line).collect());
}

fn checks(page: &mut Page, checks: &[CheckRow]) {
    if checks.is_empty() {
        return;
    }
    let table = |checks: &[&CheckRow]| {
        let row = |check: &&CheckRow| {
            let named = vec![check_status(check).word().to_owned(), check.name.clone()];
            [named, check_cells(check), vec![check.about.clone()]].concat()
        };
        Table::new(&["Verdict", "Check", "Candidate", "Base", "Limit", "About"], checks.iter().map(row))
    };
    let (passed, others): (Vec<_>, Vec<_>) = checks.iter().partition(|it| it.verdict == Some(Verdict::Pass));
    page.block("## Checks");
    if !others.is_empty() {
        page.table(&table(&others));
    }
    if !passed.is_empty() {
        page.folded(&format!("{} passed", counted(passed.len(), "check")), |page| {
            page.table(&table(&passed));
            let detailed: Vec<_> = passed.iter().filter(|check| !check.details.is_empty()).collect();
            for check in detailed.iter().take(page.room.cards) {
                page.block(format!("**{}**", page.inline(&check.name)));
                page.list("-", &check.details);
            }
            page.left_out(detailed.len().saturating_sub(page.room.cards));
        });
    }
}

fn passes(page: &mut Page, outline: &Outline) {
    let with = |suite, status| outline.select(|entry| entry.suite == suite && entry.status == status);
    let within = with(Suite::Exact, Status::Within);
    let equivalent = with(Suite::Exact, Status::Equivalent);
    let timed = [Suite::Perf, Suite::Load].map(|suite| with(suite, Status::Pass));
    let identical = with(Suite::Exact, Status::Pass);
    if within.len() + equivalent.len() + timed.concat().len() + identical.len() > 0 {
        page.block("## Passed");
    }
    if !within.is_empty() {
        page.folded(&format!("{} within ULP", counted(within.len(), "view")), |page| rows(page, &within));
    }
    if !equivalent.is_empty() {
        let title = format!("{} with the same distribution", counted(equivalent.len(), "view"));
        page.folded(&title, |page| rows(page, &equivalent));
    }
    for timed in timed.iter().filter(|timed| !timed.is_empty()) {
        page.folded(&counted(timed.len(), timed[0].suite.noun()), |page| rows(page, timed));
    }
    if !identical.is_empty() {
        page.folded(&counted(identical.len(), "identical view"), |page| {
            gallery(page, &identical);
            index(page, &identical);
            let notes =
                identical.iter().flat_map(|it| it.notes.iter().map(|note| format!("{}: {note}", it.name)));
            let notes: Vec<_> = notes.collect();
            if !notes.is_empty() {
                page.block("Notes:");
                page.list("-", &notes);
            }
        });
    }
}

fn closing(page: &mut Page, outline: &Outline) {
    if !outline.blocked.is_empty() {
        page.block("## Blocked requests");
        page.block("Pages asked for these addresses outside their build, and drew without them.");
        // In a block, so that they are not links.
        let shown = outline.blocked.iter().take(page.room.lines.min(50));
        let shown: Vec<_> = shown.map(|address| clipped(address, page.room.chars.min(200))).collect();
        page.block(code_block("text", &shown.join("\n")));
        page.left_out(outline.blocked.len() - shown.len());
    }
    page.block("## What this run did not verify");
    page.list("-", &outline.not_verified);
    if !outline.manual.is_empty() {
        page.block("## For a person: not verified by the gate");
        page.list("- [ ]", outline.manual);
    }
}
