//! What a timed load measures.

use std::collections::BTreeMap;

use serde::Deserialize;

/// One frame, which waited for the GPU.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct FrameTiming {
    /// From its first callback until it was rendered and the GPU was done.
    pub frame_ms: f64,
    /// In the page's callbacks and their microtasks.
    pub script_ms: f64,
    /// From its first draw until the GPU was done. `None` if it drew nothing.
    pub gpu_ms: Option<f64>,
    /// In the style and layout that its callbacks left to do.
    pub layout_ms: f64,
    /// In drawing what its visible 2D canvases were told to, if it drew on any.
    pub canvas_ms: Option<f64>,
    /// In the script of its workers and its frames of other origins, if it has any.
    pub worker_ms: Option<f64>,
    /// From when the page was done with it until it was on the screen, if it was filmed.
    pub paint_ms: Option<f64>,
    pub mark: Option<Mark>,
    /// The page had a callback, an animation or other work in it.
    pub busy: bool,
    pub passes: Vec<(String, f64)>,
}

/// The colour in the corner of a real frame, and when the page handed that frame to the browser.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Mark {
    pub colour: [u8; 3],
    pub epoch_ms: f64,
}

/// What one load gives the perf suite.
#[derive(Debug, Clone, Default)]
pub struct Sample {
    /// Those of the case's motion.
    pub frames: Vec<FrameTiming>,
    /// Chrome's count of the script in each, which has the messages that the probe's misses and lacks continuations.
    pub script_ms: f64,
    /// The mean of frames that drew. Where the arms take turns by loads, it is the least of several such means.
    pub gpu_ms: Option<f64>,
    /// How many frames that is the mean of.
    pub renders: usize,
    pub counters: BTreeMap<String, f64>,
    pub passes: Vec<(String, f64)>,
    /// The page has used the GPU, but not while it was measured.
    pub idle_canvas: bool,
    /// Its frames were to be filmed, and could not be.
    pub paint_unseen: bool,
}

impl Sample {
    pub fn paint_ms(&self) -> Option<f64> {
        mean(self.frames.iter().filter_map(|frame| frame.paint_ms))
    }
}

/// What a case's motion and a rest after it give the load suite.
#[derive(Debug, Clone)]
pub struct LongRun {
    /// A GPU had drawn the page before any step.
    pub draws_at_start: bool,
    /// The load suite's last four counters.
    pub counts: [f64; 4],
}

pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
