//! The steps of a case.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Size;

/// One thing to do to the page, written as a table with one key. A step that names an element steps frames
/// until it is there and visible. Input, `evaluate` and `resize` are followed by one frame.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// Load a path. No frame is stepped, so a capture sees the first paint.
    Goto(String),
    /// Go back this many pages.
    Back(u32),
    Click(Target),
    DoubleClick(Target),
    RightClick(Target),
    Hover(Target),
    /// Press, move over `frames` frames (default 8), and release.
    Drag {
        from: Target,
        to: Target,
        frames: Option<u32>,
    },
    /// Turn the wheel by `[x, y]` pixels.
    Wheel {
        at: Target,
        by: [f64; 2],
    },
    /// Scroll an element into view, or the page to `[x, y]`.
    Scroll(Target),
    /// Press a key: `a`, `Enter`, `Control+ArrowLeft`.
    Key(String),
    /// Type text into the focused element.
    Type(String),
    Resize(Size),
    /// Run JavaScript, and step frames until its promise settles if it gives one.
    Evaluate(String),
    /// Step frames until this selector is visible.
    WaitFor(String),
    /// Step frames until this expression is true.
    WaitUntil(String),
    /// Step this many frames.
    Frames(u32),
    /// Let minutes pass cheaply: step `frames` frames that are `frame_ms` apart.
    SlowFrames {
        frames: u32,
        frame_ms: f64,
    },
    /// Hide or show the tab.
    Hidden(bool),
    /// Change the emulated GPU time of a frame.
    GpuFrameMs(f64),
    /// Lose the WebGL context of the canvas with this selector.
    LoseContext(String),
    /// Capture a pose of this name.
    Capture(String),
    /// With `true`, step long frames until the picture has stopped changing, for at most 5 virtual seconds.
    Rest(bool),
    /// Touch and let go. It needs `emulate.phone`.
    Tap(Target),
    /// Press the mouse button, and hold it.
    Press(Target),
    /// Give an element the focus, as the keyboard does.
    Focus(String),
    /// Take away whatever hides an element, where no control does.
    Show(String),
    /// Let this many seconds pass, up to 600, and judge the screen each time that it has changed.
    Watch(u32),
}

/// A selector, which also reaches into shadow roots and frames, or `[x, y]` in CSS pixels.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a selector, or a point as [x, y]")]
pub enum Target {
    Selector(String),
    Point([f64; 2]),
}
