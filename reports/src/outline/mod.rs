//! A report in words and tables. Every format renders this outline, so they all say the same.

mod changes;
mod distribution;
mod edits;
mod exact;
pub mod figures;
mod perf;
mod run;
mod waterfall;

use serde::Serialize;

use crate::{BufferRow, Cause, CheckRow, Report, Source, Verdict};

/// Its strings are as they came: each renderer makes them inert in its own format.
#[derive(Serialize)]
pub struct Outline<'a> {
    pub verdict: Verdict,
    pub label: &'a str,
    /// Tells it from the report of another run in the same folder.
    pub id: String,
    /// No flag narrowed the run, so the name of a case stands for the rows that are here.
    pub is_whole_run: bool,
    /// How many rows of each suite had each verdict, after a sentence if the two builds are the same.
    pub tally: String,
    pub facts: Vec<Fact>,
    pub warnings: Vec<String>,
    /// What keeps the run as a whole from a PASS.
    pub gaps: Vec<String>,
    pub edits: Table,
    /// Failures first, then what is incomplete, what changed, and the rest.
    pub entries: Vec<Entry<'a>>,
    pub sweeps: Vec<SweepSheet<'a>>,
    pub not_verified: Vec<String>,
    pub blocked: &'a [String],
    pub manual: &'a [String],
}

#[derive(Serialize)]
pub struct Fact {
    pub name: &'static str,
    pub text: String,
    /// A build's log.
    pub log: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    #[default]
    Exact,
    Checks,
    Perf,
    Load,
}

impl Suite {
    pub const ALL: [Self; 4] = [Self::Exact, Self::Checks, Self::Perf, Self::Load];

    pub fn name(self) -> &'static str {
        ["exact", "checks", "perf", "load"][self as usize]
    }

    /// What one of its rows is called.
    pub(crate) fn noun(self) -> &'static str {
        ["view", "check", "perf view", "load view"][self as usize]
    }
}

/// A row's verdict, with the kinds of pass that a reviewer tells apart.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Fail,
    #[default]
    Incomplete,
    /// Differs, as declared.
    Intended,
    /// Its content was edited, and the code draws that as the base's does.
    Content,
    /// A page that only the candidate has, and that is sound.
    Added,
    /// A page that only the base has, and that nothing links to.
    Removed,
    /// Differs within its class.
    Within,
    /// Differs by chance alone, in a case that is random by design.
    Equivalent,
    NotApplicable,
    Pass,
}

impl Status {
    pub fn word(self) -> &'static str {
        ["FAIL", "INCOMPLETE", "INTENDED", "CONTENT", "ADDED", "REMOVED", "PASS", "PASS", "n/a", "PASS"]
            [self as usize]
    }

    /// Whether a reviewer should look at it.
    pub fn is_change(self) -> bool {
        self <= Self::Content
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Incomplete => Self::Incomplete,
            Verdict::Fail => Self::Fail,
        }
    }
}

/// A row of any suite.
#[derive(Default, Serialize)]
pub struct Entry<'a> {
    pub suite: Suite,
    pub name: &'a str,
    /// Its case, or its check.
    pub group: &'a str,
    pub status: Status,
    /// The row in a line: its first reason, or else what was measured.
    pub gist: String,
    /// How much it differs, in a plain sentence.
    pub opening: Option<String>,
    /// `None` if the gate did not look for any.
    pub causes: Option<Vec<Told<'a>>>,
    pub thumbnail: Option<&'a str>,
    pub reasons: Vec<String>,
    pub notes: Vec<String>,
    pub tables: Vec<Table>,
    /// The buffers that have pictures, the most telling first.
    pub buffers: Vec<&'a BufferRow>,
    pub first_diverged: Option<&'a str>,
    pub plots: Vec<perf::Plot<'a>>,
    pub rerun: &'a str,
    /// For a view that the gate added, the `[[case]]` that keeps it.
    pub keep: Option<&'a str>,
    /// A declaration would excuse it.
    pub is_excusable: bool,
    /// It is judged by its distribution, so its pixels need not match.
    pub is_random: bool,
    /// What changed, in a few plain words; what else did; and the lines of code that differ.
    pub headline: String,
    pub more: Vec<String>,
    pub diff: Vec<String>,
    /// Its reasons, but for those that only say that a picture differs.
    pub broke: Vec<&'a str>,
    /// Where it shows.
    pub place: String,
    pub sources: Vec<String>,
    /// The first of those, if it is a line of the repository.
    #[serde(skip)]
    pub line: Option<Source>,
    pub advice: &'static str,
    pub close_ups: Vec<&'a str>,
    /// The other rows that show nothing more than this one.
    pub alike: Vec<&'a str>,
    /// It is among another's `alike`.
    pub is_folded: bool,
    /// It shows more of the change that the entry before it is about.
    pub is_further_look: bool,
}

/// A cause in words.
#[derive(Serialize)]
pub struct Told<'a> {
    pub line: String,
    pub diff: &'a [String],
}

impl<'a> From<&'a Cause> for Told<'a> {
    fn from(cause: &'a Cause) -> Self {
        Self { line: cause.to_string(), diff: &cause.diff }
    }
}

impl Entry<'_> {
    /// Its name, and how many more rows it stands for.
    pub fn title(&self) -> String {
        match self.alike.len() {
            0 => self.name.into(),
            more => format!("{} and {} alike", self.name, figures::counted(more, "more view")),
        }
    }

    /// What the first of `sheets` shows.
    pub fn key(&self) -> &'static str {
        match self.buffers.first().and_then(|row| row.pictures.as_ref()).is_some_and(|it| it.of_means) {
            true => "base, candidate, and where they differ significantly (orange is brighter, blue darker)",
            false => "base, candidate, heatmap (blue is drift, red a flip)",
        }
    }

    /// The name and contact sheet of each buffer that has one.
    pub fn sheets(&self) -> impl Iterator<Item = (&str, &str)> {
        self.buffers
            .iter()
            .filter_map(|row| Some((row.name.as_str(), row.pictures.as_ref()?.sheet.as_deref()?)))
    }
}

#[derive(Serialize)]
pub struct Table {
    pub head: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { head: head.iter().map(|&title| title.into()).collect(), rows: rows.into_iter().collect() }
    }
}

#[derive(Serialize)]
pub struct SweepSheet<'a> {
    pub title: String,
    pub sheet: &'a str,
    /// A cell for each cell of the sheet.
    pub legend: Table,
}

impl<'a> Outline<'a> {
    pub fn of(report: &'a Report) -> Self {
        let views = report.views.iter().map(|view| exact::entry(view, &report.options));
        let checks = report.checks.iter().map(check_entry);
        let timed = report.perf.iter().map(|row| perf::entry(row, report));
        let mut entries: Vec<_> = views.chain(checks).chain(timed).collect();
        let heads = changes::gather(report, &mut entries);
        let mut entries = Vec::from_iter(entries.into_iter().enumerate());
        entries.sort_by_key(|(at, it)| {
            (it.status, *heads.get(*at).unwrap_or(at), it.is_folded, it.is_further_look)
        });
        let entries = Vec::from_iter(entries.into_iter().map(|(_, entry)| entry));
        let sweeps = report.sweeps.iter().map(|sweep| exact::sweep(sweep, &report.views));
        let oracles = report.checks.iter().filter_map(|first| oracle_sheet(first, &report.checks));
        Self {
            verdict: report.verdict,
            label: &report.label,
            id: format!("{} {}", report.started, report.candidate.content),
            is_whole_run: report.options.is_whole_run(),
            tally: run::tally(report, &entries),
            facts: run::facts(report),
            warnings: run::warnings(report),
            gaps: [report.gaps.clone(), edits::gaps(report)].concat(),
            edits: edits::table(report),
            sweeps: sweeps.chain(oracles).collect(),
            not_verified: run::not_verified(report, &entries),
            blocked: &report.blocked,
            manual: &report.manual,
            entries,
        }
    }

    /// Less those that are folded into another.
    pub fn select(&self, keep: impl Fn(&Entry) -> bool) -> Vec<&Entry<'a>> {
        self.entries.iter().filter(|entry| !entry.is_folded && keep(entry)).collect()
    }
}

/// The sheet has a row for each row of the check, up to the next with a sheet of its own.
fn oracle_sheet<'a>(first: &'a CheckRow, checks: &[CheckRow]) -> Option<SweepSheet<'a>> {
    let rows = checks.iter().filter(|row| row.check == first.check && row.order >= first.order);
    let rows = rows.take_while(|row| row.sheet.is_none() || row.order == first.order);
    let cells =
        |row: &CheckRow| vec![row.name.clone(), check_status(row).word().into(), check_cells(row).remove(0)];
    Some(SweepSheet {
        sheet: first.sheet.as_deref()?,
        title: format!("The oracle of {}", first.check),
        legend: Table::new(&["Row", "Verdict", "Candidate"], rows.map(cells)),
    })
}

/// A check's value in the candidate, its value in the base, and its limit.
pub(crate) fn check_cells(check: &CheckRow) -> Vec<String> {
    let shown = |value: &Option<String>| value.clone().unwrap_or(figures::NOT_REPORTED.into());
    vec![shown(&check.value), shown(&check.base_value), check.limit.clone()]
}

pub(crate) fn check_status(check: &CheckRow) -> Status {
    check.verdict.map_or(Status::NotApplicable, Status::from)
}

fn check_entry(check: &CheckRow) -> Entry<'_> {
    let measured = check.value.as_ref().map(|value| format!("{value} (limit: {})", check.limit));
    let says_all = |reason: &str| {
        let opens_with_value =
            check.value.as_ref().is_some_and(|value| reason.starts_with(&format!("{value} ")));
        opens_with_value || reason.contains(&check.limit)
    };
    let gist = match (&check.reason, measured) {
        (Some(reason), Some(measured)) if !says_all(reason) => format!("{reason}: {measured}"),
        (reason, measured) => reason.clone().or(measured).unwrap_or_default(),
    };
    let about = Some(&check.about).filter(|about| !about.is_empty());
    Entry {
        suite: Suite::Checks,
        name: &check.name,
        group: &check.check,
        status: check_status(check),
        gist,
        reasons: check.reason.iter().cloned().collect(),
        notes: about.into_iter().chain(&check.details).cloned().collect(),
        tables: vec![Table::new(&["Candidate", "Base", "Limit"], [check_cells(check)])],
        ..Entry::default()
    }
}
