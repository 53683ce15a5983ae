//! What the probe saw of a load in real time, and the figures that come of it.

use ground_gate_reports::Fetched;
use ground_gate_scenes::{Case, Step};
use ground_gate_server::ORIGIN;
use serde::Deserialize;

/// A task blocks input for as long as it runs past this many milliseconds.
const LONG_TASK_MS: f64 = 50.0;

/// `at`, `answered` and `ended` are milliseconds since the Unix epoch.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Milestone {
    Document { at: f64 },
    Request { url: String, at: f64, answered: f64, ended: f64, bytes: f64 },
    FirstPaint { at: f64 },
    LargestPaint { at: f64 },
    FirstFrame { at: f64 },
    LongTask { ms: f64 },
    WorkerBusy { ms: f64 },
    Response { ms: f64 },
    Shift { value: f64 },
}

#[derive(Debug, Clone, Default)]
pub struct Visit {
    pub load: Vec<Milestone>,
    /// For each step that the page has to answer, its number from 1 and what followed it.
    pub steps: Vec<(usize, Vec<Milestone>)>,
}

/// A field of each milestone of one kind.
macro_rules! each {
    ($milestones:expr, $kind:ident.$field:ident) => {
        $milestones.filter_map(|milestone| {
            if let Milestone::$kind { $field, .. } = milestone { Some(*$field) } else { None }
        })
    };
}

/// The first paint, the largest paint and the first frame, from the start of the first document among the milestones.
fn paints(milestones: &[Milestone]) -> [Option<f64>; 3] {
    let began = each!(milestones.iter(), Document.at).next();
    let times = [
        each!(milestones.iter(), FirstPaint.at).next_back(),
        each!(milestones.iter(), LargestPaint.at).next_back(),
        each!(milestones.iter(), FirstFrame.at).reduce(f64::min),
    ];
    times.map(|at| Some(at? - began?))
}

/// The longest that the visitor waited: for the frame after an input, for a long task, or for a new page.
fn response_ms(milestones: &[Milestone]) -> f64 {
    let [first_paint, _, first_frame] = paints(milestones);
    let waits = each!(milestones.iter(), Response.ms).chain(each!(milestones.iter(), LongTask.ms));
    waits.chain(first_paint).chain(first_frame).fold(0.0, f64::max)
}

/// Whether a step gives the page something to answer, unlike one that waits or sets the emulated device.
pub fn is_answered(step: &Step) -> bool {
    use Step::{Capture, Frames, GpuFrameMs, Hidden, LoseContext, Rest, SlowFrames, WaitFor, WaitUntil};
    !matches!(
        step,
        WaitFor(_)
            | WaitUntil(_)
            | Frames(_)
            | SlowFrames { .. }
            | Rest(_)
            | Capture(_)
            | Hidden(_)
            | GpuFrameMs(_)
            | LoseContext(_)
    )
}

impl Visit {
    /// One that saw nothing, and so has only the names of the case's metrics.
    pub fn empty(case: &Case) -> Self {
        let steps = (1..).zip(&case.steps).filter(|(_, step)| is_answered(step));
        Self { load: Vec::new(), steps: steps.map(|(number, _)| (number, Vec::new())).collect() }
    }

    fn all(&self) -> impl Iterator<Item = &Milestone> {
        self.load.iter().chain(self.steps.iter().flat_map(|(_, milestones)| milestones))
    }

    pub fn has_drawn(&self) -> bool {
        paints(&self.load)[2].is_some()
    }

    /// Milliseconds, by name.
    pub fn metrics(&self) -> Vec<(String, Option<f64>)> {
        let [first_paint, largest_paint, first_frame] = paints(&self.load);
        let own = [
            ("firstFrameMs", first_frame),
            ("firstPaintMs", first_paint),
            ("largestPaintMs", largest_paint),
            (
                "blockingMs",
                Some(each!(self.load.iter(), LongTask.ms).fold(0.0, |sum, ms| sum + ms - LONG_TASK_MS)),
            ),
            ("workerBusyMs", Some(each!(self.all(), WorkerBusy.ms).fold(0.0, |sum, ms| sum + ms))),
        ];
        let steps = self
            .steps
            .iter()
            .map(|(number, milestones)| (format!("step{number}Ms"), Some(response_ms(milestones))));
        own.into_iter().map(|(name, ms)| (name.into(), ms)).chain(steps).collect()
    }

    /// In the order of the load suite's counters.
    pub fn counters(&self) -> [f64; 5] {
        let mut early = self.waterfall();
        early.retain(|request| request.before_first_frame);
        let mut depths: Vec<u32> = Vec::new();
        for request in &early {
            // A browser finds more to fetch in a document that is still arriving, and in other files once it has them.
            let is_before =
                |at: usize| (if at == 0 { early[0].answered } else { early[at].ended }) <= request.began;
            depths.push(
                1 + (0..depths.len()).filter(|&at| is_before(at)).map(|at| depths[at]).max().unwrap_or(0),
            );
        }
        [
            early.len() as f64,
            early.iter().map(|request| request.bytes).sum(),
            depths.into_iter().max().unwrap_or(0).into(),
            each!(self.all(), Request.bytes).sum(),
            each!(self.all(), Shift.value).fold(0.0, |sum, value| sum + value),
        ]
    }

    /// The requests before any step, in order. A page that no GPU draws has its first paint for a first frame.
    pub fn waterfall(&self) -> Vec<Fetched> {
        let began = each!(self.load.iter(), Document.at).next().unwrap_or_default();
        let [first_paint, _, first_frame] = paints(&self.load);
        let shown = first_frame.or(first_paint).unwrap_or(f64::INFINITY);
        let fetched = |milestone: &Milestone| {
            let Milestone::Request { url, at, answered, ended, bytes } = milestone else { return None };
            let (url, bytes) = (url.strip_prefix(ORIGIN).unwrap_or(url).into(), *bytes);
            let [began, answered, ended] = [at, answered, ended].map(|at| at - began);
            // One that the frame did not wait for is no part of its cost.
            let request = Fetched {
                url,
                bytes,
                began,
                answered,
                ended,
                before_first_frame: ended <= shown || began <= 0.5,
            };
            (request.url != "/favicon.ico").then_some(request)
        };
        let mut requests = Vec::from_iter(self.load.iter().filter_map(fetched));
        requests.sort_by(|a, b| a.began.total_cmp(&b.began));
        requests
    }
}

#[test]
fn a_visit_gives_its_times_and_the_chain_before_its_first_frame() {
    let request = |path: &str, at: f64, ended: f64| Milestone::Request {
        url: format!("{ORIGIN}{path}"),
        at: 1000.0 + at,
        answered: 1060.0 + at,
        ended: 1000.0 + ended,
        bytes: 100.0,
    };
    let load = vec![
        Milestone::Document { at: 1000.0 },
        request("/", 0.0, 90.0),
        request("/b.js", 71.0, 150.0),
        request("/a.js", 70.0, 140.0),
        request("/model.bin", 160.0, 230.0),
        Milestone::LongTask { ms: 80.0 },
        Milestone::FirstFrame { at: 1300.0 },
        request("/later.png", 240.0, 400.0),
    ];
    let click = vec![
        Milestone::Response { ms: 20.0 },
        Milestone::LongTask { ms: 70.0 },
        Milestone::Shift { value: 0.25 },
    ];
    let visit = Visit { load, steps: vec![(2, click)] };
    assert_eq!(visit.counters(), [4.0, 400.0, 3.0, 500.0, 0.25]);
    let times =
        Vec::from_iter(visit.metrics().into_iter().filter_map(|(name, ms)| Some(format!("{name} {}", ms?))));
    assert_eq!(times, ["firstFrameMs 300", "blockingMs 30", "workerBusyMs 0", "step2Ms 70"]);
}
