//! JUnit XML: a test case a row. FAIL is a failure and INCOMPLETE an error, since CI shows a skip as green.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::outline::{Entry, Outline, Status, Suite};
use crate::{Report, plain};

/// The text of `junit.xml`.
pub fn junit(report: &Report) -> String {
    let outline = Outline::of(report);
    let mut xml = quick_junit::Report::new("ground-gate");
    xml.set_time(Duration::try_from_secs_f64(report.seconds).unwrap_or_default());
    let mut add = |name: &str, entries: Vec<&Entry>| {
        if !entries.is_empty() {
            let mut suite = TestSuite::new(name);
            suite.add_test_cases(entries.into_iter().map(|entry| test_case(name, entry)));
            xml.add_test_suite(suite);
        }
    };
    for suite in Suite::ALL {
        add(suite.name(), outline.entries.iter().filter(|entry| entry.suite == suite).collect());
    }
    // A gap, or a run that judged nothing, has no row to turn the file red.
    let run = Entry {
        name: "verdict",
        group: "run",
        status: report.verdict.into(),
        gist: outline.gaps.first().unwrap_or(&outline.tally).clone(),
        reasons: outline.gaps.clone(),
        ..Entry::default()
    };
    if !outline.gaps.is_empty() || outline.entries.iter().all(|entry| entry.status == Status::NotApplicable) {
        add("run", vec![&run]);
    }
    xml.to_string().expect("writing XML to memory cannot fail")
}

fn test_case(suite: &str, entry: &Entry) -> TestCase {
    let mut status = match entry.status {
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Incomplete => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::NotApplicable => TestCaseStatus::skipped(),
        Status::Intended
        | Status::Content
        | Status::Added
        | Status::Removed
        | Status::Within
        | Status::Equivalent
        | Status::Pass => TestCaseStatus::success(),
    };
    let causes = entry.causes.iter().flatten().flat_map(|cause| [&cause.line].into_iter().chain(cause.diff));
    let texts = entry
        .opening
        .iter()
        .chain(causes)
        .chain(&entry.reasons)
        .chain(&entry.notes)
        .map(String::as_str)
        .chain([entry.rerun]);
    let lines: Vec<_> = texts.flat_map(str::lines).map(plain).collect();
    status.set_type(entry.status.word()).set_message(plain(&entry.gist)).set_description(lines.join("\n"));
    let mut case = TestCase::new(plain(entry.name), status);
    case.set_classname(format!("{suite}.{}", plain(entry.group)));
    case
}
