//! What the gate saw of the candidate in one row: what its verdict rests on.

use serde::{Deserialize, Serialize};

use super::{Elements, Format, Region};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// What drew the canvases that feed the picture. Empty for a page with none.
    pub apis: Vec<Api>,
    /// The WebGPU adapters that drew them. WebGL draws on the report's renderer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub adapters: Vec<String>,
    pub canvases: Vec<SeenCanvas>,
    /// The buffers whose pixels were read.
    pub buffers: Vec<SeenBuffer>,
    /// What the last frame drew into those canvases and into the passes that feed them.
    pub elements: Elements,
    /// The part of the document in the screenshot, in CSS pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<Region>,
    /// Every judged buffer was one flat colour.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub blank: bool,
    /// What the gate stopped waiting for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub given_up: Vec<Wait>,
    /// The base was not loaded: the candidate drew what an earlier run saw the base draw.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub base_remembered: bool,
    /// The base was not loaded: it answers each request of the candidate's load with the same bytes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub same_bytes: bool,
    /// Neither build was loaded: both answer each request of an earlier run's load with the bytes that it got.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub not_loaded: bool,
    /// For a check on files, how many it looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    Webgl,
    Webgl2,
    Webgpu,
    #[serde(rename = "2d")]
    Canvas2d,
    Bitmaprenderer,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SeenCanvas {
    pub name: String,
    /// `None` if the page never asked it for a context.
    pub api: Option<Api>,
    pub visible: bool,
    pub drawn: bool,
    /// Whether it is all one colour. `None` if its pixels were not read.
    pub flat: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SeenBuffer {
    pub name: String,
    pub width: u32,
    /// Of all its layers, which stand one above another.
    pub height: u32,
    pub layers: u32,
    /// What it was read and compared at.
    pub precision: Format,
    pub elements: Elements,
}

/// A wait that the gate gave up. The row still has its verdict, and the report lists this as not verified.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wait {
    NeverIdle,
    MessageLoop,
    ServiceWorker,
    Video,
    Rest,
    SlowBody,
    StartUp,
}
