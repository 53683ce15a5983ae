//! Why a view differs, and by how much. None of this decides a verdict.

use serde::{Deserialize, Serialize};

/// One thing that changed between the builds and reaches the picture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cause {
    pub kind: CauseKind,
    /// What changed: a uniform's name, a texture's URL, an element, a property.
    pub subject: String,
    /// Its value in the base and in the candidate. `None` on the side that lacks it, and on both if it has no short value.
    pub base: Option<String>,
    pub candidate: Option<String>,
    /// What it is part of, in words: a pass, a program, a rule with its sheet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// Where the candidate's script did it, as `file:line:column`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// Lines of a diff, each beginning with `-`, `+` or a space.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<String>,
    /// The element that has it, as a visitor would say: `the link "Docs"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// In how many draws or elements it was found.
    pub count: usize,
}

impl Cause {
    pub fn new(kind: CauseKind, subject: impl Into<String>, [base, candidate]: [Option<String>; 2]) -> Self {
        Self { kind, subject: subject.into(), base, candidate, count: 1, ..Self::default() }
    }

    /// What a visitor would notice first: something that came, went or reads otherwise.
    pub fn is_of_content(&self) -> bool {
        matches!(self.kind, CauseKind::Element | CauseKind::Text | CauseKind::Image)
    }

    /// For a style, its properties.
    pub fn properties(&self) -> &str {
        self.subject.split(" of ").next().unwrap_or_default()
    }
}

/// The changed line of the repository that most likely brought something about.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Source {
    pub path: String,
    /// In the candidate, from 1. `None` for a file that is not text, or is gone.
    pub line: Option<usize>,
}

/// A part of a view at a size that can be read: before and after, or the candidate alone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CloseUp {
    /// From the report's folder.
    pub file: String,
    /// The places, among its row's causes, of those that it shows.
    pub causes: Vec<usize>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CauseKind {
    #[default]
    Uniform,
    Shader,
    Texture,
    Buffer,
    State,
    /// Draws or dispatches that were added, removed, resized or reordered.
    Draws,
    Text,
    Style,
    Image,
    Font,
    Attribute,
    /// An element that only one build has.
    Element,
    Size,
    Moved,
}

/// How much of a picture changed, as a visitor would put it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Extent {
    /// The buffer that this is of: the one that a visitor would notice first.
    pub buffer: String,
    /// The change in the light of the pixels that differ, as a share of the base's. `None` if that had none.
    pub brightness: Option<f64>,
    /// Whether nearly all of them changed that way.
    pub one_way: bool,
    /// Separate areas with a difference in them.
    pub regions: usize,
    /// The share of the picture that those take.
    pub share: f64,
    /// The largest change of a pixel, in 8-bit levels as it is shown.
    pub most_levels: f64,
}
