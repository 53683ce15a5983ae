//! The rows of the checks suite.

use serde::{Deserialize, Serialize};

use super::{Reason, Seen, Verdict};

/// One check, on one view if it has any.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckRow {
    /// Unique in a run: the check's name, then the view's where its case has several.
    pub name: String,
    pub check: String,
    /// The place of its check in the unsharded run. Merging sorts by it, stably.
    pub order: usize,
    /// `Chrome` or `Firefox`. Empty in a report from before there was a choice, and for a check on files.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub browser: String,
    /// What the check protects, from the config.
    pub about: String,
    /// `None` is "not applicable": shown with its reason, and never counted as a pass.
    pub verdict: Option<Verdict>,
    /// What was measured in the candidate, with its unit.
    pub value: Option<String>,
    pub base_value: Option<String>,
    /// In words: `at most 0.035`.
    pub limit: String,
    /// Why it did not pass.
    pub reason: Option<String>,
    /// The reasons as data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<Reason>,
    /// What the gate saw of the candidate. `None` if it did not get to look.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<Seen>,
    /// Lines behind the value: each match, each function.
    pub details: Vec<String>,
    /// In the first row of an oracle: one picture of it beside each view, from the report's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
}
