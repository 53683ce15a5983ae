//! Drives system Chrome: starts it, loads a view under the probe, takes it through its steps, and captures it.

mod capture;
mod cdp;
mod chrome;
mod fleet;
mod keys;
mod measure;
mod probe;
mod screenshot;
mod steps;
mod tab;
mod watch;

pub use capture::{Capture, Captured, Keep, Role};
pub use chrome::{Chrome, Graphics, Launch};
pub use fleet::Fleet;
pub use measure::FrameTiming;
pub use probe::{Knob, Purpose, Scaling};
pub use tab::{Served, Tab};
pub use watch::Signs;

/// Why a load stopped short.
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
    Refused { method: &'static str, message: String },
}
