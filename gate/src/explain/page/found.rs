//! One difference between the elements of two pages.

use ground_gate_reports::{Cause, CauseKind};
use ground_gate_server::ORIGIN;

use super::files::Files;
use crate::load::{Rect, Snapshot};

/// Characters of a value that are shown.
pub const LONGEST_VALUE: usize = 80;

pub struct Side<'a> {
    pub snapshot: &'a Snapshot,
    pub files: Files<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Someone wrote this change.
    Edited,
    /// A rule has gained or lost a property, which may have had that value anyway.
    Declared,
    /// It may only follow from another change, so it is told only if none was found.
    Follows,
    Resized,
}

pub struct Found {
    pub rank: Rank,
    pub cause: Cause,
    /// The custom properties that its rules use.
    pub variables: Vec<String>,
    /// For a style, whose it is.
    pub element: Option<String>,
    /// The box of its element in each build.
    pub boxes: Option<[Rect; 2]>,
}

impl Found {
    pub fn new(rank: Rank, kind: CauseKind, subject: &str, values: [Option<String>; 2]) -> Self {
        Self {
            rank,
            cause: Cause::new(kind, subject, values),
            variables: Vec::new(),
            element: None,
            boxes: None,
        }
    }
}

pub fn shown(value: &str) -> String {
    let value = value.replace(ORIGIN, "");
    let more = if value.chars().nth(LONGEST_VALUE).is_some() { "…" } else { "" };
    format!("{value:.LONGEST_VALUE$}{more}")
}
