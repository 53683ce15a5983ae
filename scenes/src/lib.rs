//! What ground-gate looks at: its config, the views that cases expand into, presets and example sites.

mod config;
pub mod examples;

pub use config::*;

/// The JSON Schema of `ground-gate.toml`.
pub fn json_schema() -> serde_json::Value {
    schemars::schema_for!(Config).into()
}
