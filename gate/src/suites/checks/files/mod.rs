//! The checks that need no browser: patterns in files, the set of changed files, and a vendored file's pin.

mod globs;
mod matcher;
mod pattern;
mod pin;
mod tree;

use anyhow::{Result, bail};
pub use globs::Globs;
use ground_gate_reports::{CheckReason, CheckRow, Reason, Seen};
use ground_gate_scenes::{Check, FileMeasure, Measure};
pub use tree::Tree;
use tree::{Finding, Unseen, count, unseen_submodule};

use crate::judge::check::conclude;

const MOST_DETAILS: usize = 50;

/// Measures and judges `check`. The row's names and order are left to the caller.
pub fn run(check: &Check, base: &Tree, cand: &Tree) -> Result<CheckRow> {
    let (limit, in_cand, in_base) = match check.measure() {
        Some(Measure::Files(FileMeasure::Pattern(pattern))) => {
            let search = pattern::Search::new(pattern)?;
            let in_base = search.in_tree(base).and_then(Result::ok);
            (search.limit(), search.in_tree(cand).unwrap_or_else(|| search.in_changes(base, cand)), in_base)
        }
        Some(Measure::Files(FileMeasure::ChangedFiles(allowed))) => {
            let limit =
                if allowed.is_empty() { "none".to_owned() } else { format!("only {}", allowed.join(", ")) };
            (limit, changed_files(allowed, base, cand), None)
        }
        Some(Measure::Files(FileMeasure::Pin(pin))) => (
            format!("equals {} at its pinned commit", pin.path),
            pin::verify(pin, cand),
            pin::verify(pin, base).ok(),
        ),
        _ => bail!("the check `{}` does not look at files", check.name),
    };

    let Finding { inapplicable, reason, value, mut details, files } = match in_cand {
        Ok(finding) => finding,
        Err(error) => {
            let Unseen(text) = error.downcast()?;
            Finding { reason: Some(CheckReason::Unjudged { text }), ..Finding::default() }
        }
    };
    if details.len() > MOST_DETAILS {
        let rest = details.split_off(MOST_DETAILS);
        details.push(format!("and {} more", rest.len()));
    }
    let base_value = in_base.and_then(|finding| finding.value);
    let mut row = CheckRow { value, base_value, limit, reason: inapplicable, details, ..CheckRow::default() };
    if row.reason.is_none() {
        conclude(&mut row, Vec::from_iter(reason.map(|check| Reason::Check { check })));
        row.seen.insert(Seen::default()).files = Some(files);
    }
    Ok(row)
}

fn changed_files(allowed: &[String], base: &Tree, cand: &Tree) -> Result<Finding> {
    let allowed = Globs::new(allowed, &[])?;
    let (old, new) = (base.listing()?, cand.listing()?);
    let changed = old.changed(&new);
    if let Some(module) = old.unseen().chain(new.unseen()).find(|module| changed.contains(module)) {
        return Err(unseen_submodule(module));
    }
    let outside: Vec<_> =
        changed.iter().filter(|path| !allowed.matches(path)).map(|&it| it.to_owned()).collect();
    let value = format!("{} changed, {} not allowed", count(changed.len(), "file", "files"), outside.len());
    let failure = outside.first().map(|first| match outside.len() {
        1 => format!("{first} changed, and may not"),
        all => format!("{first} and {} more changed, and may not", all - 1),
    });
    Ok(Finding { files: new.paths().count(), ..Finding::judged(value, failure, outside) })
}
