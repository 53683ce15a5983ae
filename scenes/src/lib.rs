//! What ground-gate looks at: its config, the views that cases expand into, presets and example sites.

mod added;
mod config;
mod date;
mod error;
pub mod examples;
mod load;
mod pages;
mod plan;
mod preset;
mod validate;
mod view;

pub use added::{Move, Setting, Verb};
pub use config::*;
pub use error::{Error, unknown_name};
pub use pages::ViewName;
pub use plan::{Plan, PlannedCheck, Selection};
pub use view::View;

/// The JSON Schema of `ground-gate.toml`.
pub fn json_schema() -> serde_json::Value {
    schemars::schema_for!(Config).into()
}
