//! The numbers in a page's shaders, which `audit` and `calibrate` have the probe scale.

use serde::{Deserialize, Serialize};

/// A number that the probe can scale.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum ShaderValue {
    Uniform {
        uniform: String,
    },
    /// The `nth` float literal of every line of shader source with this text.
    Literal {
        line: String,
        nth: usize,
        literal: String,
    },
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Scaling {
    pub value: ShaderValue,
    pub factor: f64,
}
