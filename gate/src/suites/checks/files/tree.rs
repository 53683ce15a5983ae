//! What a check on files looks at, and what it finds.

use std::path::Path;

use anyhow::Result;
use ground_gate_reports::CheckReason;

use crate::build::{Listing, Repo, Source};

/// One build, and the source that it was made from unless it came ready.
#[derive(Debug, Clone, Copy)]
pub struct Tree<'a> {
    pub source: Option<(&'a Repo, &'a Source)>,
    pub site: &'a Path,
}

impl Tree<'_> {
    pub fn source(&self) -> Result<(&Repo, &Source)> {
        let why = "a ready folder has no repository to look in: gate commits, not --base-dist or --cand-dist";
        self.source.ok_or_else(|| Unseen(why.to_owned()).into())
    }

    pub fn listing(&self) -> Result<Listing> {
        let (repo, source) = self.source()?;
        repo.list(source)
    }
}

/// Why a check could not look. It makes the row INCOMPLETE, where any other error stops the run.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unseen(pub String);

/// What a check saw in one tree.
#[derive(Debug, Default)]
pub struct Finding {
    /// Why the check does not apply, if it does not.
    pub inapplicable: Option<String>,
    pub reason: Option<CheckReason>,
    pub value: Option<String>,
    pub details: Vec<String>,
    pub files: usize,
}

impl Finding {
    pub fn judged(value: String, failure: Option<String>, details: Vec<String>) -> Self {
        let reason = failure.map(|text| CheckReason::Broken { text });
        Self { inapplicable: None, reason, value: Some(value), details, files: 1 }
    }
}

pub fn unseen_submodule(path: &str) -> anyhow::Error {
    let advice = "run `git submodule update --init --recursive`, then `git fetch` in it";
    Unseen(format!("your checkout lacks the commit of the submodule {path}: {advice}")).into()
}

pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// A file's bytes without the byte order mark that some editors add.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
