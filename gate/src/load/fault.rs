//! Why a load stopped short.

use ground_gate_reports::{Build, Reason};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Fault {
    /// The page's own doing: it hung, or a step could not be taken.
    #[error("{0}")]
    Page(String),
    /// An expression that the gate evaluated in the page threw.
    #[error("{0}")]
    Threw(String),
    /// The gate could not look: a limit was passed, or a buffer could not be read.
    #[error("{0}")]
    Unseen(String),
    /// The browser or the page's process died. The view is worth one more try.
    #[error("{0}")]
    Died(String),
    /// The browser refused a command.
    #[error("the browser answered {method} with: {message}")]
    Refused { method: &'static str, message: String, kind: Refusal },
}

impl Fault {
    /// A browser that dies twice under the candidate, and never under the base, is the candidate's doing.
    pub fn in_candidate(&self, base_lived: bool) -> Reason {
        match self {
            Self::Page(text) | Self::Threw(text) => Reason::Stopped { text: text.clone() },
            Self::Died(text) => Reason::Died { text: text.clone(), only_candidate: base_lived },
            other => Reason::NotSeen { build: Build::Candidate, text: other.to_string() },
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Refusal {
    /// A navigation took the document away.
    Navigated,
    /// It cannot emulate what the case asks for.
    Emulation,
    Other,
}
