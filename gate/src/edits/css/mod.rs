//! The edits of style rules.

mod aim;
mod diff;
mod parse;
mod selector;
mod styles;
mod tokens;

pub use aim::Aiming;
pub use diff::{changes_in_attribute, edits};
pub use parse::{Declaration, Sheet, declarations_in, rule_starts, spelt};
pub use selector::{escaped, needed_names};
pub use styles::{Sheets, Styles};
