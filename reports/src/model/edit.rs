//! The differences between the two builds' files, and what became of each.

use serde::{Deserialize, Serialize};

/// One difference in what a browser gets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// `edit:` and a checksum of the difference, by which it can be declared.
    pub name: String,
    pub kind: EditKind,
    pub what: String,
    /// The file, and where it is known, the line.
    pub source: String,
    /// Its source is not the site's own code.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_library: bool,
    /// Some of the views that showed it, those that differ first. For an unseen edit, those that came nearest.
    pub views: Vec<String>,
    pub fate: Fate,
    /// Why it is unused or unseen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
    /// It was declared, so it may be unseen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub intended: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EditKind {
    Style,
    Element,
    Function,
    Script,
    Picture,
    Font,
    Media,
    Document,
    Data,
    Request,
}

/// Where two parts of a run disagree, the lesser stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// A view that shows it differs.
    Differs,
    /// It was seen, and changes nothing.
    Same,
    /// It can reach a visitor's screen, and no view showed it.
    Unseen,
    /// A function that nothing made run.
    Unrun,
    /// It reaches no picture.
    Unused,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Why {
    Metadata,
    NoElement,
    NotRequested,
    /// Nothing was found that would show it.
    Hidden,
    Masked,
    /// No view loads its page.
    LeftOut,
    /// The case has `explore = false`.
    NotExplored,
    Budget {
        views: usize,
    },
    /// The base could not take the view that would show it, or could not repeat it.
    Uncomparable {
        view: String,
    },
    /// No view can meet this media query or state.
    Condition {
        condition: String,
    },
    RefusedHost {
        host: String,
    },
    NoGlyph {
        characters: String,
    },
    /// What it would take to see it, and the run's browser cannot do.
    Browser {
        lack: String,
    },
    WideGamut,
    LaterFrames,
    Embedded,
    HostRules,
}

impl Edit {
    /// Whether it keeps a run from a PASS. What the config leaves out does not.
    pub fn is_open(&self) -> bool {
        self.fate == Fate::Unseen
            && !self.intended
            && !matches!(self.why, Some(Why::NotExplored | Why::LeftOut))
    }
}

/// Adds what another part of the run found of the same edits.
pub fn merge_edits(edits: &mut Vec<Edit>, more: Vec<Edit>) {
    edits.extend(more);
    edits.sort_by_cached_key(|edit| {
        (edit.name.clone(), edit.why == Some(Why::LeftOut), edit.fate, !edit.is_open())
    });
    edits.dedup_by(|later, first| later.name == first.name);
    edits.sort_by(|a, b| (a.kind, &a.source, &a.what).cmp(&(b.kind, &b.source, &b.what)));
}
