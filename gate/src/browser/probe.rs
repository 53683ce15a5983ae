//! The calls that the gate makes of the probe, which runs before any script of a page's own.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::driver::{PROBE, Scope};
use super::protocol::{
    Followed, Framing, Held, Idle, Label, Listing, Settings, Showing, StartUp, Stepped, Subject, Wanted,
    WorkTime,
};
use super::tab::Tab;
use crate::load::{Fault, FrameTiming, Scene, ShaderValue, Sighting, Snapshot};

macro_rules! bundle {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/probe/bundles/", $name, ".js"))
    };
}

pub(super) fn window_script(settings: &Settings) -> String {
    script([bundle!("window"), bundle!("explaining-window"), bundle!("live-window")], settings)
}

pub(super) fn worker_script(settings: &Settings) -> String {
    script([bundle!("worker"), bundle!("explaining-worker"), bundle!("live-worker")], settings)
}

fn script([usual, explaining, live]: [&str; 3], settings: &Settings) -> String {
    let bundle = match settings {
        Settings { live: true, .. } => live,
        Settings { explains: true, .. } => explaining,
        _ => usual,
    };
    format!("((settings) => {{\n'use strict';\n{bundle}}})({});", json!(settings))
}

/// The probe in a tab's page, or in another of its scopes.
#[derive(Clone, Copy)]
pub struct Probe<'a>(pub &'a Tab<'a>, pub Option<&'a Arc<dyn Scope>>);

pub(super) fn probe<'a>(tab: &'a Tab<'a>) -> Probe<'a> {
    Probe(tab, None)
}

impl Probe<'_> {
    fn scope(self) -> Arc<dyn Scope> {
        self.1.cloned().unwrap_or_else(|| self.0.page.scope())
    }

    pub async fn evaluate<T: DeserializeOwned>(self, expression: &str) -> Result<T, Fault> {
        understood(self.0.guarded(self.scope().evaluate(expression)).await?)
    }

    async fn ask<T: DeserializeOwned>(self, function: &str, args: Value) -> Result<T, Fault> {
        understood(self.0.guarded(self.scope().call(function, args)).await?)
    }
}

fn understood<T: DeserializeOwned>(answer: Value) -> Result<T, Fault> {
    serde_json::from_value(answer)
        .map_err(|error| Fault::Unseen(format!("the page's answer made no sense: {error}")))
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
    catch_up = catchUp(frames: u32, frame_ms: Option<f64>, resting: bool) -> Idle;
    start_up = startUp() -> StartUp;
    set_hidden = setHidden(hidden: bool) -> ();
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
    take_work_time = takeWorkTime() -> WorkTime;
    shader_values = shaderValues() -> Vec<ShaderValue>;
});

calls!(of_the_page = PageProbe {
    /// Steps one frame, or skips up to `most` that have nothing to do.
    advance = advance(most: u32, frame_ms: Option<f64>, resting: bool) -> Stepped;
    is_visible = isVisible(selector: &str) -> bool;
    /// Scrolls a visible match into view, and gives its centre.
    locate = locate(selector: &str, for_pointer: bool) -> Option<[f64; 2]>;
    /// Each says whether there was such an element.
    focus = focus(selector: &str) -> bool;
    show = show(selector: &str) -> bool;
    /// With an answer for each spot. It changes nothing.
    survey = survey(wanted: &Wanted) -> (Scene, Vec<Option<Sighting>>);
    /// In an added view, what its input did to the elements.
    list_effects = listEffects() -> String;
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
        self.evaluate(&format!("{PROBE}.valueFor(async (gate) => (\n{expression}\n))")).await
    }

    /// `before` is a function to run first in the frame, or empty.
    pub async fn measure_frame(self, by_pass: bool, before: &str) -> Result<(FrameTiming, Idle), Fault> {
        self.evaluate(&format!("{PROBE}.measureFrame({by_pass}, {before})")).await
    }

    /// The held buffer, by the slow way that no policy of the page can forbid.
    pub async fn held_bytes(self, len: usize) -> Result<Vec<u8>, Fault> {
        self.0.guarded(self.scope().read_blob("heldBlob", len)).await
    }
}

#[cfg(test)]
mod tests;
