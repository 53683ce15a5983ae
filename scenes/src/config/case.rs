//! A case: a page, the conditions it runs under, and what is captured of it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{CasePerf, Size, Step, Viewport};

/// A page to look at. It is loaded, stepped `frames` frames, taken through `steps`, and captured: at each
/// `capture` step, or at the end if it has none.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// From the site's root, with any query. Default `/`.
    #[serde(default = "root")]
    pub path: String,
    /// Globs over the URLs of the built pages and Storybook stories, in place of `path`: a view for each. One that
    /// starts with `!` leaves pages out.
    #[serde(default)]
    pub pages: Vec<String>,
    /// Animation frames stepped after the load, 60 to the virtual second. Default 8.
    #[serde(default = "few_frames")]
    pub frames: u32,
    /// Also judge the last pose once the picture has stopped changing, within 5 virtual seconds. Default: only if
    /// `frames` is not set.
    pub at_rest: Option<bool>,
    /// Compare a checksum of every frame, and name the first that differs.
    #[serde(default)]
    pub every_frame: bool,
    /// Default `["1280x720@1"]`, or `["390x844@2"]` for a phone.
    #[serde(default = "desktop")]
    pub viewports: Vec<Viewport>,
    /// The suites that take this case. Default `["exact", "perf"]`, or `["exact"]` with `pages`.
    #[serde(default = "both_suites")]
    pub suites: Vec<Suite>,
    /// The browsers that compare and check this case. Default: the run's.
    #[serde(default)]
    pub browsers: Vec<Browser>,
    /// Query parameters, each with a list of values. Every combination is a view.
    #[serde(default)]
    pub matrix: Map<String, Value>,
    /// The query that selects each backend of the page: `webgpu = "backend=webgpu"`.
    #[serde(default)]
    pub backends: BTreeMap<Backend, String>,
    #[serde(default)]
    pub steps: Vec<Step>,
    #[serde(default)]
    pub emulate: Emulate,
    /// Selectors of elements that the screenshot shows as an empty frame. A masked canvas or video is not judged.
    #[serde(default)]
    pub masks: Vec<String>,
    /// Selectors of elements that are masked with no frame, so that their size is not judged either.
    #[serde(default)]
    pub hide: Vec<String>,
    /// Selectors of elements that are taken out of the layout from the start of the load.
    #[serde(default)]
    pub remove: Vec<String>,
    /// Screenshot the whole page rather than the viewport.
    #[serde(default)]
    pub full_page: bool,
    /// Screenshot this element rather than the viewport.
    pub element: Option<String>,
    /// More render targets to judge.
    #[serde(default)]
    pub buffers: Vec<NamedBuffer>,
    /// The page, or a visible canvas in it, is meant to be one flat colour or undrawn.
    #[serde(default)]
    pub allow_blank: bool,
    /// The HTTP status that the page is meant to answer with. Default: any below 400.
    pub status: Option<u16>,
    /// Regular expressions for the errors, console errors, failed requests and dialogs that are expected.
    #[serde(default)]
    pub ignore_errors: Vec<String>,
    /// The picture is random by design, so its distribution over seeds is judged, and not its pixels.
    #[serde(default)]
    pub stochastic: bool,
    #[serde(default)]
    pub seeds: Seeds,
    #[serde(default)]
    pub perf: CasePerf,
    /// The gate may add views of its own to this case, to show edits that no other view does. Default `true`.
    #[serde(default = "yes")]
    pub explore: bool,
}

/// How a stochastic case is sampled.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Seeds {
    /// The query parameter that gets each seed, for a page that seeds itself.
    pub query: Option<String>,
    /// The seeds count up from this one. Default 1.
    pub first: u32,
    /// What is undecided after so many seeds is INCOMPLETE. From 12 to 1536. Default 48.
    pub most: u32,
    /// The change in the light of a whole buffer that a PASS rules out. Default 0.02.
    pub certify_light: f64,
    /// The same for its grain, and for each quarter and sixteenth of it. Default 0.1.
    pub certify_region: f64,
}

impl Default for Seeds {
    fn default() -> Self {
        Self { query: None, first: 1, most: 48, certify_light: 0.02, certify_region: 0.1 }
    }
}

fn yes() -> bool {
    true
}

fn root() -> String {
    "/".into()
}

fn few_frames() -> u32 {
    8
}

fn desktop() -> Vec<Viewport> {
    vec![Viewport { size: Size { width: 1280, height: 720 }, scale: 1.0 }]
}

fn both_suites() -> Vec<Suite> {
    vec![Suite::Exact, Suite::Perf]
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    Exact,
    Checks,
    Perf,
    /// Takes the cases of the perf suite, and runs only when it is named.
    Load,
}

impl Suite {
    /// Those that a selection with no suites runs.
    pub const ALL: [Suite; 3] = [Self::Exact, Self::Checks, Self::Perf];

    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Checks => "checks",
            Self::Perf => "perf",
            Self::Load => "load",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    Webgl,
    Webgpu,
}

impl Backend {
    pub const ALL: [Backend; 2] = [Self::Webgl, Self::Webgpu];

    pub fn name(self) -> &'static str {
        match self {
            Self::Webgl => "webgl",
            Self::Webgpu => "webgpu",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Browser {
    #[default]
    Chrome,
    Firefox,
}

impl Browser {
    pub const ALL: [Browser; 2] = [Self::Chrome, Self::Firefox];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chrome => "chrome",
            Self::Firefox => "firefox",
        }
    }

    /// As a sentence has it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Chrome => "Chrome",
            Self::Firefox => "Firefox",
        }
    }
}

/// The device and the user that the page meets.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Emulate {
    pub reduced_motion: bool,
    /// `prefers-color-scheme: dark`.
    pub dark: bool,
    /// The styles for printing, at the size of the viewport.
    pub print: bool,
    /// `forced-colors: active`, as under a contrast theme of Windows.
    pub forced_colors: bool,
    /// Answer OK to `confirm` and `prompt`. Default: Cancel.
    pub confirm: bool,
    /// The tab starts hidden: timers run, animation frames do not.
    pub hidden: bool,
    /// What the device lacks.
    pub without: Vec<Feature>,
    /// What a frame takes on the GPU, as timer queries, fences and the frame rate show it. Default 1.
    pub gpu_frame_ms: Option<f64>,
    /// A touch screen, the mobile viewport and a phone's user agent. Clicks are taps.
    pub phone: bool,
    /// Default: the browser's own, or a phone's.
    pub user_agent: Option<String>,
    /// Cookies that the site has set before the load.
    pub cookies: BTreeMap<String, String>,
    pub local_storage: BTreeMap<String, String>,
    pub session_storage: BTreeMap<String, String>,
    /// Default `en-US`.
    pub locale: Option<String>,
    /// Default `UTC`.
    pub time_zone: Option<String>,
    /// When the page loads, in ISO 8601. Default `2026-01-01T12:00:00Z`.
    pub date: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    Webgl2,
    Webgpu,
    /// Rendering to half-float and float targets.
    HalfFloat,
    TimerQuery,
    /// `fenceSync` gives null.
    Fence,
}

/// A render target that is judged beside the page, the canvases and their last float targets.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NamedBuffer {
    pub name: String,
    /// The pass that draws it, as the report names it: a WebGPU texture's label, a fragment shader's
    /// `#define SHADER_NAME`, or `pass 2` for the second target drawn.
    pub pass: String,
    /// Makes it a pick buffer, whose node is in these channels (such as `r` or `rg`). All zero is no pick.
    pub pick_node: Option<String>,
}
