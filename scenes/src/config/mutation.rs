//! Deliberate changes to a built site, for `audit` and `calibrate`.

use schemars::JsonSchema;
use serde::Deserialize;

/// A replacement in a copy of the built site, and what the gate must say of it.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mutation {
    pub name: String,
    /// A glob of built files.
    pub file: String,
    /// Plain text. Every occurrence is replaced, and there must be one.
    pub find: String,
    pub replace: String,
    /// `FAIL` (the default), `PASS` or `INCOMPLETE`, in any case.
    pub expect: Option<String>,
    /// `IDENTICAL` (the default) or `ULP`, in any case.
    pub class: Option<String>,
    /// The cases and checks to run, each of which must give the expected verdict. Default: all, of which one must.
    #[serde(default)]
    pub only: Vec<String>,
}

/// A number in the site that can be scaled: a float uniform, or a place in a built file.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Quantity {
    pub name: String,
    /// The name of a WebGL float uniform.
    pub uniform: Option<String>,
    /// A glob of built files.
    pub file: Option<String>,
    /// An expression in them, as plain text. It becomes `((expression) * scale)`.
    pub find: Option<String>,
    /// The cases that show it. Default: all.
    #[serde(default)]
    pub only: Vec<String>,
}
