//! What the gate needs of a browser, in the terms of no one protocol.

use std::fmt::Debug;
use std::net::SocketAddr;
use std::sync::Arc;

use async_trait::async_trait;
use ground_gate_scenes::{self as scenes, Emulate, Viewport};
use ground_gate_server::Prelude;
use serde_json::Value;

use crate::load::{Fault, FrameRate, Lack, Rect, Svg};

/// The probe, in an expression.
pub const PROBE: &str = "globalThis[Symbol.for('ground-gate')]";

pub fn probe_call(function: &str, args: &Value) -> String {
    format!("{PROBE}.{function}(...{args})")
}

#[async_trait(?Send)]
pub trait Launcher {
    async fn start(&self, kind: Kind) -> anyhow::Result<Arc<dyn Browser>>;
    /// All that sets its browsers apart from others of their version.
    fn identity(&self) -> String;
    fn abilities(&self) -> Abilities;
}

pub struct Abilities {
    pub browser: scenes::Browser,
    pub lacks: &'static [Lack],
    /// If each page needs a process to itself: how many of those may run at once. No tab is then used twice.
    pub seats: Option<usize>,
}

/// For a call that only a browser without some `Lack` is asked, or that only the perf and load suites make.
fn unable<T>() -> Result<T, Fault> {
    Err(Fault::Unseen("this browser cannot do what the view needs".into()))
}

/// What is fixed for a browser's process.
#[derive(Clone, Copy, PartialEq)]
pub struct Kind {
    /// Emulation alone gives pages the wrong size in device pixels.
    pub scale: f64,
    pub svg: Svg,
    pub frame_rate: FrameRate,
    /// What it spends on showing a frame counts.
    pub is_timed: bool,
}

impl Kind {
    pub fn plain(scale: f64) -> Self {
        Self { scale, svg: Svg::Still, frame_rate: FrameRate::Limited, is_timed: false }
    }
}

/// Dropping it ends its processes and deletes its profile.
#[async_trait]
pub trait Browser: Send + Sync {
    fn is_alive(&self) -> bool;
    /// Its name and version, as it gives them now.
    async fn version(&self) -> Result<String, Fault>;
    /// A blank page with storage and a cache of its own. It reaches only `proxy` and the allowed hosts.
    async fn open_page(&self, proxy: SocketAddr) -> Result<Box<dyn Page>, Fault>;
}

/// Dropping it closes it, hung or not.
#[async_trait]
pub trait Page: Send + Sync {
    fn main_frame(&self) -> &str;
    fn scope(&self) -> Arc<dyn Scope>;
    /// Hands on each event of the page and its workers, before any later answer. It answers dialogs.
    fn listen(&self, audience: Audience);
    /// What its server must put before the script of each worker, if the browser has no other way into one.
    fn worker_prelude(&self) -> Option<Prelude> {
        None
    }
    /// Turns its events on, and sets the device.
    async fn prepare(&self, emulate: &Emulate, viewport: Viewport) -> Result<(), Fault>;
    async fn resize(&self, emulate: &Emulate, viewport: Viewport) -> Result<(), Fault>;
    async fn freeze_animations(&self) -> Result<(), Fault>;
    /// Calls `function` with an animation as `this`, in the animation's own frame. These calls cannot overlap.
    async fn call_on_animation(&self, _id: String, _function: &str) -> Result<(), Fault> {
        unable()
    }
    /// Forgets the site's cookies, stored data and cached files, and the pages before this one.
    async fn wipe(&self) -> Result<(), Fault> {
        unable()
    }
    /// Has a script run first in each new document, in place of any that was given before.
    async fn preload(&self, script: String) -> Result<(), Fault>;
    /// Gives the error if nothing answered. An error status with no body is still an answer.
    async fn navigate(&self, url: String) -> Result<Option<String>, Fault>;
    /// Begins to go back, if there are so many pages to go back through.
    async fn go_back(&self, pages: usize) -> Result<bool, Fault>;
    /// Lets `pause` say where a script is. `debugger` statements stay off.
    async fn debug(&self) -> Result<(), Fault> {
        unable()
    }
    fn pause(&self) {}
    /// Cuts off the script that is running.
    fn end_script(&self) {}
    /// Runs a script. If that gives a promise, calls `function` with it as `this`, and says so.
    async fn hand_promise_to(&self, script: &str, function: &str) -> Result<bool, Fault>;
    /// A PNG of the viewport, or of an area of the document that lies within it, at a zoom.
    async fn screenshot(&self, clip: Option<(Rect, f64)>) -> Result<Vec<u8>, Fault>;
    /// Has a picture of the view sent now, and whenever it has changed, with neither side longer than `side`.
    async fn start_filming(&self, _side: u32) -> Result<(), Fault> {
        unable()
    }
    async fn stop_filming(&self) -> Result<(), Fault> {
        unable()
    }
    async fn script_seconds(&self) -> Result<f64, Fault> {
        unable()
    }
    async fn mouse(&self, action: Mouse, at: [f64; 2]) -> Result<(), Fault>;
    /// Does with a finger what `action` does with the mouse. A finger cannot hover, and the wheel stays a wheel.
    async fn touch(&self, _action: Mouse, _at: [f64; 2]) -> Result<(), Fault> {
        unable()
    }
    async fn key(&self, event: KeyEvent) -> Result<(), Fault>;
}

/// A place that a page runs script in: its own document, a frame of another origin, or a worker.
#[async_trait]
pub trait Scope: Debug + Send + Sync {
    fn id(&self) -> String;
    fn is_frame(&self) -> bool;
    /// A worker's script.
    fn url(&self) -> &str;
    /// The value of an expression, once its promise, if it is one, has settled.
    async fn evaluate(&self, expression: &str) -> Result<Value, Fault>;
    /// The same for a call of the probe.
    async fn call(&self, function: &str, args: Value) -> Result<Value, Fault> {
        self.evaluate(&probe_call(function, &args)).await
    }
    /// The bytes of its objects and their buffers, once the garbage is collected.
    async fn heap_bytes(&self) -> Result<f64, Fault> {
        unable()
    }
    /// Has it note which functions run from now on.
    async fn start_coverage(&self) -> Result<(), Fault> {
        unable()
    }
    /// For each script that has run since the last call, its own span and those of its functions.
    async fn coverage(&self) -> Result<Vec<Vec<Covered>>, Fault> {
        unable()
    }
    /// The bytes of the Blob that a function of the probe gives.
    async fn read_blob(&self, function: &str, len: usize) -> Result<Vec<u8>, Fault>;
}

/// The error of a request that the gate has failed, as no recorded answer is for it.
pub const UNRECORDED: &str = "inspector";

/// In UTF-16 code units. A function inside one that has not run may be left out.
pub struct Covered {
    pub span: std::ops::Range<u32>,
    pub has_run: bool,
}

/// Who hears one page and its workers, and what runs first in each of those.
#[derive(Clone)]
pub struct Audience {
    pub hear: Arc<dyn Fn(PageEvent) + Send + Sync>,
    pub worker_script: Arc<dyn Fn() -> String + Send + Sync>,
    /// Each worker notes which functions run.
    pub covers: bool,
    /// The answer to `confirm` and `prompt`.
    pub confirms: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mouse {
    Move,
    Press,
    /// A move with the left button down.
    Drag,
    Release,
    /// Each of these is whole, with its presses and releases.
    DoubleClick,
    RightClick,
    Wheel([f64; 2]),
}

pub struct KeyEvent {
    pub down: bool,
    pub key: String,
    pub code: String,
    pub key_code: u32,
    pub text: String,
    /// Alt is 1, Control 2, Meta 4 and Shift 8.
    pub modifiers: u8,
}

#[derive(Debug)]
pub enum PageEvent {
    /// A navigation is about to begin, or stayed in its document.
    Navigating,
    FrameLoading {
        frame: String,
    },
    FrameLoaded {
        frame: String,
    },
    FrameDetached {
        frame: String,
    },
    FrameNavigated {
        frame: String,
        loader: String,
    },
    Requested {
        id: String,
        request: Request,
    },
    Answered {
        id: String,
        url: String,
        status: u64,
    },
    Received {
        id: String,
        bytes: u64,
    },
    /// `error` is `None` if it succeeded, or if the page called it off.
    Ended {
        id: String,
        error: Option<String>,
    },
    SocketOpened {
        url: String,
    },
    Threw {
        text: String,
    },
    /// The browser itself refused something, such as a file with the wrong `integrity`.
    Refused {
        text: String,
    },
    /// From the probe, as JSON.
    Told {
        json: String,
        from: Arc<dyn Scope>,
    },
    Dialog {
        kind: String,
        message: String,
    },
    AnimationCreated {
        id: String,
    },
    AnimationCancelled {
        id: String,
    },
    WorkerStarted {
        scope: Arc<dyn Scope>,
    },
    ScopeGone {
        id: String,
    },
    /// The page's document is gone, and the scopes of its frames with it.
    FramesGone,
    /// These two come only under `Page::debug`.
    ScriptParsed {
        id: String,
        url: String,
    },
    /// Innermost first: the function, its script's id, the line and the column.
    Paused {
        calls: Vec<(String, String, u64, u64)>,
    },
    /// A picture of `Page::start_filming`.
    Filmed {
        film: i64,
        png: Vec<u8>,
    },
    /// The page does something that the gate cannot follow in this browser.
    Beyond {
        why: String,
    },
    Crashed,
    Detached,
}

#[derive(Debug)]
pub struct Request {
    pub url: String,
    pub frame: String,
    /// The load of the document that asked.
    pub loader: String,
    pub resource: Resource,
    pub content: Content,
    pub is_get: bool,
}

/// What a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Script,
    Stylesheet,
    Font,
    /// A script made it, and may well do without an answer.
    Data,
    /// A script made it, and reads no answer.
    Beacon,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    Document,
    /// It need not end, or it ends where this page does not hear of it.
    Endless,
    /// The browser asks for it when it likes, as for an icon.
    BrowsersOwn,
    Other,
}
