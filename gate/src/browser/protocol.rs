//! The types of all that the gate and the probe say to each other.
//!
//! `probe/protocol.d.ts` is made from this file and `probe.rs`, and `tsc` holds the probe to it. After a change here, run
//! `UPDATE_PROTOCOL=1 cargo test --lib protocol`.

use std::collections::BTreeMap;

use ground_gate_reports::{Elements, Format, Gap, Problem, Wait};
use ground_gate_scenes::{Feature, View};
use ground_gate_server::STILL_SVG;
use serde::{Deserialize, Serialize};

use crate::load::{
    Canvas, Extra, LoadSpec, Milestone, Questions, Random, Rect, Role, Scaling, Scrolling, Spot, Task,
};

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Settings {
    hidden: bool,
    phone: bool,
    still_svg: &'static str,
    #[cfg_attr(test, ts(type = "string[]"))]
    without: Vec<Feature>,
    gpu_frame_ms: Option<f64>,
    pub local_storage: BTreeMap<String, String>,
    pub session_storage: BTreeMap<String, String>,
    date: Option<String>,
    /// How long after `date` this scope began.
    elapsed_ms: f64,
    random_by_site: bool,
    seed: u32,
    pub explains: bool,
    pub live: bool,
    weighs: bool,
    /// The gate added this view, and opens no other window in it.
    explores: bool,
    masks: Vec<String>,
    hide: Vec<String>,
    remove: Vec<String>,
    buffers: Vec<WantedBuffer>,
    /// Buffers will be captured, so each drawn canvas is kept.
    pictures: bool,
    time_passes: bool,
    /// A busy-wait on the clock takes real time.
    real_spin: bool,
    /// List the shader values that the page uses.
    survey: bool,
    scaling: Option<Scaling>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct WantedBuffer {
    name: String,
    pass: String,
    pick: bool,
}

impl Settings {
    pub fn for_worker(&self, elapsed_ms: f64) -> Self {
        Self { elapsed_ms, ..self.clone() }
    }

    pub fn new(
        view: &View,
        spec @ LoadSpec { task, random, .. }: LoadSpec,
        scaling: Option<Scaling>,
    ) -> Self {
        let asks =
            |test: fn(&Questions) -> bool| matches!(task, Task::Answer(poses) if poses.iter().any(test));
        let (case, emulate) = (&view.case, view.case.emulate.clone());
        let buffers = case.buffers.iter().cloned();
        Self {
            hidden: emulate.hidden,
            phone: emulate.phone,
            still_svg: STILL_SVG,
            without: emulate.without,
            gpu_frame_ms: emulate.gpu_frame_ms,
            local_storage: emulate.local_storage,
            session_storage: emulate.session_storage,
            date: emulate.date,
            elapsed_ms: 0.0,
            random_by_site: random == Random::ByCallSite,
            seed: if let Random::Seed(seed) = random { seed } else { 0 },
            explains: spec.has(Extra::Evidence),
            live: matches!(task, Task::Visit(_)),
            weighs: matches!(task, Task::LongRun),
            explores: view.is_added(),
            masks: case.masks.clone(),
            hide: case.hide.clone(),
            remove: case.remove.clone(),
            buffers: buffers
                .map(|named| WantedBuffer {
                    name: named.name,
                    pass: named.pass,
                    pick: named.pick_node.is_some(),
                })
                .collect(),
            pictures: matches!(task, Task::Capture(_)) || asks(|pose| !pose.buffers.is_empty()),
            time_passes: matches!(task, Task::Time(_)) || asks(|pose| !pose.pass_times.is_empty()),
            real_spin: spec.is_measured(),
            survey: matches!(task, Task::ListShaderValues),
            scaling,
        }
    }
}

/// What the probe says unasked.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Told {
    Problem {
        #[cfg_attr(test, ts(type = "Problem"))]
        problem: Problem,
        text: String,
    },
    Gap {
        #[cfg_attr(test, ts(type = "Gap"))]
        gap: Gap,
    },
    GaveUp {
        #[cfg_attr(test, ts(type = "Wait"))]
        wait: Wait,
    },
    ConsoleFull,
    /// A frame of another origin has begun, as a scope of its own.
    ForeignFrame,
    /// A worker goes to sleep on shared memory, or wakes.
    Parked {
        parked: bool,
    },
    /// What the GPU was last given.
    GpuCall {
        call: String,
    },
    SvgAnimation,
    ViewTransition,
    Milestone {
        milestone: Milestone,
    },
}

/// Real time that went by outside the page's own frames.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct WorkTime {
    pub script_ms: f64,
    pub gpu_ms: Option<f64>,
    pub canvas_ms: Option<f64>,
}

/// A scope that has finished what it could by itself.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Idle {
    /// Sorts the scopes of a load the same way every time.
    pub order: String,
    /// Messages sent to and received from other scopes.
    pub traffic: u64,
    /// Over all scopes, the messages that are on their way between processes.
    pub owed: i64,
    /// It has messages that wait to be handed over.
    pub held: bool,
    /// For a service worker, the URLs of the requests that it has yet to answer.
    pub serving: Vec<String>,
    /// It has asked for a frame, or has an animation or a video running.
    pub moving: bool,
    next_timer_ms: Option<f64>,
}

impl Idle {
    /// How soon it has something to do.
    pub fn due_ms(&self) -> Option<f64> {
        if self.moving { Some(0.0) } else { self.next_timer_ms }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Stepped {
    pub frames: u32,
    pub idle: Idle,
}

/// What there is to read at a pose.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Listing {
    pub canvases: Vec<Canvas>,
    pub buffers: Vec<ListedBuffer>,
    pub passes: usize,
    #[cfg_attr(test, ts(type = "Gap[]"))]
    pub ungoverned: Vec<Gap>,
    /// How many canvases have been numbered, in this scope and those before it.
    pub numbered: usize,
    /// The tags of the canvases and frames that other scopes draw, and that a visitor can see in this one.
    pub shown: Vec<String>,
    pub animating: bool,
    /// Only the page itself has this.
    pub scrolling: Option<Scrolling>,
    pub timers_pending: bool,
    pub random_calls: u64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ListedBuffer {
    pub name: String,
    pub role: Role,
    /// The place of its canvas in the listing.
    pub canvas: Option<usize>,
    pub width: u32,
    pub height: u32,
    pub layers: u32,
    #[cfg_attr(test, ts(type = "Format"))]
    pub format: Format,
    #[cfg_attr(test, ts(type = "Elements"))]
    pub elements: Elements,
    /// Buffers with the same pixels have the same number.
    pub image: usize,
}

/// A buffer that the probe has read, and holds.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Held {
    #[cfg_attr(test, ts(type = "Format"))]
    pub wire: Format,
    pub bottom_up: bool,
    pub bytes: usize,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Framing {
    /// All of the subject. Boxes are in CSS pixels from the top left of the viewport.
    pub extent: Rect,
    /// The part of it that is on the screen.
    pub shown: Rect,
    /// How far the document is scrolled.
    pub scroll: [f64; 2],
    /// Where in the viewport the screenshot begins, and how much a phone has zoomed it.
    pub origin: [f64; 2],
    pub zoom: f64,
    /// The area of the document to capture, if that is more than the screen shows.
    pub clip: Option<Rect>,
    /// The width of the viewport's upright scrollbar, and the height of its level one.
    pub scrollbars: [f64; 2],
    /// The boxes of masked elements.
    pub frames: Vec<Rect>,
    /// Something fixed or sticky was taken out of the way.
    pub unpinned: bool,
    /// There is something for `finish_screenshot` to undo.
    pub restyled: bool,
}

/// What a screenshot is of.
#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Viewport,
    Document,
    /// The content of the page's main inner scroller.
    Scroller,
    /// One of a selector's visible matches, from 0.
    Element {
        selector: String,
        nth: usize,
    },
}

/// What is in a screenshot.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Showing {
    All,
    /// Nothing fixed or sticky covers the subject.
    Unpinned,
    /// The same, less what the subject paints.
    Surroundings,
}

/// What a browser shows of the page in its tab.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Label {
    pub title: String,
    /// A square of RGBA.
    pub icon: Option<Vec<u8>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StartUp {
    /// How many canvases that feed the picture have been drawn.
    pub drawn: usize,
    /// A visible canvas has not.
    pub waiting: bool,
    pub timers_pending: bool,
}

/// How a step's promise ended.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Followed {
    pub error: Option<String>,
}

/// What the probe needs for a survey.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Wanted {
    pub spots: Vec<Spot>,
    pub characters: String,
    pub unshared: Vec<String>,
    /// What the case captures.
    pub full_page: bool,
    pub element: Option<String>,
}
