//! All that the gate and the probe say to each other.
//!
//! `probe/protocol.d.ts` is made from this file, and `tsc` holds the probe to it. After a change here, run
//! `UPDATE_PROTOCOL=1 cargo test --lib protocol`.

use std::collections::BTreeMap;

use ground_gate_reports::{Elements, Format, Gap, Problem, Wait};
use ground_gate_scenes::{Case, Feature};
use ground_gate_server::STILL_SVG;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::driver::Scope;
use super::{FrameTiming, Knob, Manner, Purpose, Tab};
use crate::explain::Snapshot;
use crate::judge::perf::sights::Sight;
use crate::judge::{Canvas, Fault, Rect, Role, Scrolling};

/// The probe, in an expression.
pub(super) const PROBE: &str = "globalThis[Symbol.for('ground-gate')]";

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
    masks: Vec<String>,
    hide: Vec<String>,
    remove: Vec<String>,
    buffers: Vec<WantedBuffer>,
    #[serde(flatten)]
    purpose: Purpose,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct WantedBuffer {
    name: String,
    pass: String,
    pick: bool,
}

impl Settings {
    pub fn for_worker(&self, elapsed_ms: f64) -> Self {
        Self { elapsed_ms, ..self.clone() }
    }

    pub(crate) fn new(case: &Case, purpose: &Purpose, manner: Manner) -> Self {
        let emulate = case.emulate.clone();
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
            random_by_site: manner.random_by_site,
            seed: manner.seed,
            explains: manner.explains,
            live: manner.live,
            weighs: manner.weighs,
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
            purpose: purpose.clone(),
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
    Sight {
        sight: Sight,
    },
}

/// Real time that went by outside the page's own frames.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Spent {
    pub script_ms: f64,
    pub gpu_ms: Option<f64>,
    pub canvas_ms: Option<f64>,
}

/// The colour in the corner of a real frame, and when the page handed that frame to the browser.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Mark {
    pub colour: [u8; 3],
    pub epoch_ms: f64,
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

/// The probe in a tab's page, or in another of its scopes.
#[derive(Clone, Copy)]
pub struct Probe<'a>(&'a Tab<'a>, Option<&'a Scope>);

impl Tab<'_> {
    pub(crate) fn probe(&self) -> Probe<'_> {
        Probe(self, None)
    }

    pub(super) fn probe_in<'a>(&'a self, scope: Option<&'a Scope>) -> Probe<'a> {
        Probe(self, scope)
    }

    /// Calls a function of the probe. Its arguments go as JSON, so that text stays text.
    pub async fn ask<T: DeserializeOwned>(&self, function: &str, args: Value) -> Result<T, Fault> {
        self.probe().ask(function, args).await
    }
}

impl Probe<'_> {
    fn scope(self) -> Scope {
        self.1.cloned().unwrap_or_else(|| self.0.page.scope())
    }

    pub async fn evaluate<T: DeserializeOwned>(self, expression: &str) -> Result<T, Fault> {
        serde_json::from_value(self.0.guarded(self.scope().evaluate(expression)).await?)
            .map_err(|error| Fault::Unseen(format!("the page's answer made no sense: {error}")))
    }

    async fn ask<T: DeserializeOwned>(self, function: &str, args: Value) -> Result<T, Fault> {
        self.evaluate(&format!("{PROBE}.{function}(...{args})")).await
    }
}

/// Makes a method of `Probe` for each call, and a member of a TypeScript interface.
macro_rules! calls {
    ($declare:ident = $interface:ident { $($(#[$doc:meta])* $method:ident = $name:ident($($arg:ident: $type:ty),*) -> $answer:ty;)* }) => {
        impl Probe<'_> {
            $($(#[$doc])* pub async fn $method(self, $($arg: $type),*) -> Result<$answer, Fault> {
                self.ask(stringify!($name), json!([$($arg),*])).await
            })*
        }

        #[cfg(test)]
        fn $declare(config: &ts_rs::Config) -> String {
            use ts_rs::TS;
            let members = [$({
                let args: Vec<String> = vec![$(format!("{}: {}", stringify!($arg), <$type>::name(config))),*];
                let answer = Some(<$answer>::name(config)).filter(|name| name != "null").unwrap_or("void".into());
                format!("  {}({}): {answer} | Promise<{answer}>;\n", stringify!($name), args.join(", "))
            }),*];
            format!("export interface {} {{\n{}}}\n", stringify!($interface), members.concat())
        }
    };
}

calls!(of_every_scope = ScopeProbe {
    /// Waits until nothing is left to do at this instant of the virtual clock.
    settle = settle() -> Idle;
    /// The same state, without the wait.
    idle = idle() -> Idle;
    /// Hands over the messages that it holds.
    release = release() -> Idle;
    /// Steps exactly so many frames.
    catch_up = catchUp(frames: u32, frame_ms: Option<f64>) -> Idle;
    start_up = startUp() -> StartUp;
    set_hidden = setHidden(hidden: bool) -> ();
    set_resting = setResting(resting: bool) -> ();
    set_gpu_frame_ms = setGpuFrameMs(ms: f64) -> ();
    /// Takes `numbered` and `shown` from the listings of the scopes before it.
    list = list(numbered: usize, shown: &[String]) -> Listing;
    read_buffer = readBuffer(image: usize) -> Held;
    /// Posts the held buffer, and says whether the page's own policy let it through.
    send_buffer = sendBuffer(url: &str) -> bool;
    /// Stops what the browser animates in real time.
    hold_still = holdStill() -> ();
    empty_canvases = emptyCanvases(empty: bool) -> ();
    counters = counters() -> BTreeMap<String, f64>;
    /// What was spent since the last call, in a timed load.
    take_spent = takeSpent() -> Spent;
    knobs = knobs() -> Vec<Knob>;
});

calls!(of_the_page = PageProbe {
    /// Steps one frame, or skips up to `most` that have nothing to do.
    advance = advance(most: u32, frame_ms: Option<f64>) -> Stepped;
    is_visible = isVisible(selector: &str) -> bool;
    /// Scrolls a visible match into view, and gives its centre.
    locate = locate(selector: &str, for_pointer: bool) -> Option<[f64; 2]>;
    scroll_to = scrollTo(left: f64, top: f64) -> ();
    scroll_rested = scrollRested() -> ();
    resized = resized(width: u32, height: u32) -> ();
    /// Says whether there was such a context.
    lose_context = loseContext(selector: &str) -> bool;
    /// `None` while the promise given to `follow` is pending.
    followed = followed() -> Option<Followed>;
    /// `None` if the page has no such subject.
    prepare_screenshot = prepareScreenshot(subject: &Subject, showing: Showing) -> Option<Framing>;
    finish_screenshot = finishScreenshot() -> ();
    /// Brings a point of the subject to the top left. An axis with `None` stays as it is.
    scroll_subject = scrollSubject(subject: &Subject, x: Option<f64>, y: Option<f64>) -> ();
    /// Scrolls to where the page passes over one of its own fixed or sticky bars, and says whether it does anywhere.
    scroll_to_covered_bar = scrollToCoveredBar(subject: &Subject) -> bool;
    /// Scrolls to the next canvas that is off the screen with nothing in it, and says whether there was one.
    scroll_to_undrawn = scrollToUndrawn() -> bool;
    /// Whether a script is still moving the page towards where it was scrolled.
    is_easing = isEasing() -> bool;
    count_visible = countVisible(selector: &str) -> usize;
    /// Says whether the page must be settled before `label`.
    request_icons = requestIcons() -> bool;
    label = label() -> Label;
    count_largest_paints = countLargestPaints() -> usize;
    /// How many animations a script can list that it could not at the last call.
    count_new_animations = countNewAnimations() -> usize;
    /// Undoes all the scrolling of these calls.
    scroll_back = scrollBack() -> ();
    /// Keeps the page from storing anything as it is left, and clears what the tab itself holds.
    silence = silence() -> ();
    /// Whether an animation that has an end has yet to reach it.
    is_animating = isAnimating() -> bool;
    /// While filming, timed frames are marked. Gives the milliseconds of other frames' painting since the last call.
    set_filming = setFilming(filming: bool) -> f64;
});

calls!(of_explaining_loads = ExplainingProbe {
    /// A `ScopeTrace` as JSON, or `None` if the recorder failed.
    gpu_trace = gpuTrace() -> Option<String>;
    /// Only the page itself has this.
    snapshot = snapshot() -> Snapshot;
});

/// The calls that take the config's own JavaScript, or give more than JSON.
impl Probe<'_> {
    /// Runs a script, and says whether it gave a promise, which the probe then follows.
    pub async fn follow(self, script: &str) -> Result<bool, Fault> {
        let follow = format!("function () {{ {PROBE}.follow(this); }}");
        self.0.guarded(self.0.page.hand_promise_to(script, &follow)).await
    }

    pub async fn value_for(self, expression: &str) -> Result<Value, Fault> {
        self.0.evaluate(&format!("{PROBE}.valueFor(async (gate) => (\n{expression}\n))")).await
    }

    /// `before` is a function to run first in the frame, or empty.
    pub async fn measure_frame(self, by_pass: bool, before: &str) -> Result<(FrameTiming, Idle), Fault> {
        self.0.evaluate(&format!("{PROBE}.measureFrame({by_pass}, {before})")).await
    }

    /// The held buffer, by the slow way that no policy of the page can forbid.
    pub async fn held_bytes(self, len: usize) -> Result<Vec<u8>, Fault> {
        self.0.guarded(self.scope().read_blob(&format!("{PROBE}.heldBlob()"), len)).await
    }
}

#[cfg(test)]
mod tests;
