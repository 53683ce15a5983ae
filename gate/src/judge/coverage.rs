//! The record that every load returns: what the gate saw of it, and what it did not.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ground_gate_reports::{Api, BufferFacts, Build, Elements, Gap, Problem, Reason, Region, Wait};
use serde::Deserialize;

use super::{Buffer, Scrolling};
use crate::pictures::{decode_png, encode_rgba};

/// Why a load stopped short.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Fault {
    /// The page's own doing: it hung, or a step could not be taken.
    #[error("{0}")]
    Page(String),
    /// An expression that the gate evaluated in the page threw.
    #[error("{0}")]
    Threw(String),
    /// The gate could not look: a limit was passed, or a buffer could not be read.
    #[error("{0}")]
    Unseen(String),
    /// The browser or the page's process died. The view is worth one more try.
    #[error("{0}")]
    Died(String),
    /// The browser refused a command.
    #[error("the browser answered {method} with: {message}")]
    Refused { method: &'static str, message: String },
}

impl Fault {
    /// A browser that dies twice under the candidate, and never under the base, is the candidate's doing.
    pub(crate) fn in_candidate(&self, base_lived: bool) -> Reason {
        match self {
            Self::Page(text) | Self::Threw(text) => Reason::Stopped { text: text.clone() },
            Self::Died(text) => Reason::Died { text: text.clone(), only_candidate: base_lived },
            other => Reason::NotSeen { build: Build::Candidate, text: other.to_string() },
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Coverage {
    pub stopped: Option<Fault>,
    /// The browser died under the first try.
    pub retried: bool,
    /// Another page was in its tab before. Such a load may show that nothing changed, and never that something did.
    pub in_used_tab: bool,
    /// Each once, less those that the case ignores.
    pub problems: Vec<(Problem, String)>,
    pub gaps: Vec<Gap>,
    pub given_up: BTreeSet<Wait>,
    /// URLs outside the build that the page asked for.
    pub blocked: BTreeSet<String>,
    /// The hosts of those that were for scripts, and of those that scripts made.
    pub refused_scripts: BTreeSet<String>,
    pub refused_data: BTreeSet<String>,
    /// The paths of the site's own stylesheets, and whether each was there.
    pub stylesheets: BTreeMap<String, bool>,
    /// URLs that it asked allowed hosts for.
    pub from_hosts: BTreeSet<String>,
    pub bytes_fetched: u64,
    pub poses: Vec<Pose>,
    /// The page once it had come to rest after its last pose, if the case asks for that.
    pub rest: Option<Pose>,
    /// A checksum of each frame, if the case asks for that.
    pub frames: Vec<blake3::Hash>,
    /// It stopped at an SVG animation, which its browser does not run.
    pub needs_svg: bool,
    /// The load stopped at a view transition, which needs a browser with a limit on its frame rate.
    pub needs_pacing: bool,
    /// It was stuck in a script after so many frames.
    pub stuck_at: Option<u64>,
    /// The function and the place of that script.
    pub stuck_in: Option<String>,
}

impl Coverage {
    /// `None` if the load stopped short, even after that pose. The page at rest comes after the last.
    pub fn pose(&self, index: usize) -> Option<&Pose> {
        self.poses.iter().chain(&self.rest).nth(index).filter(|_| self.stopped.is_none())
    }

    /// Whether the page at rest differs from its last pose.
    pub fn moved_after(&self, last: usize) -> bool {
        self.pose(last).zip(self.pose(last + 1)).is_some_and(|(a, b)| a.first_difference(b).is_some())
    }

    /// Whether a timer was still to fire at the end.
    pub fn has_timers_pending(&self) -> bool {
        self.rest.as_ref().or(self.poses.last()).is_some_and(|pose| pose.timers_pending)
    }

    pub fn refused_hosts(&self) -> BTreeSet<&String> {
        self.refused_scripts.union(&self.refused_data).collect()
    }

    /// A stylesheet that answered 404, if no more of them loaded than did that.
    pub fn missing_styles(&self) -> Option<&String> {
        let missing = Vec::from_iter(self.stylesheets.iter().filter(|(_, found)| !**found));
        missing.first().filter(|_| 2 * missing.len() >= self.stylesheets.len()).map(|(path, _)| *path)
    }

    pub fn has_error(&self) -> bool {
        self.problems.iter().any(|(problem, _)| *problem == Problem::Error)
    }

    /// A checksum of all that a verdict rests on: two loads with the same one can stand in for each other. `None` for a
    /// load that stopped short or did not hold still.
    pub fn digest(&self) -> Option<blake3::Hash> {
        let Self { stopped, problems, gaps, given_up, blocked, from_hosts, poses, rest, frames, .. } = self;
        let mut all =
            format!("{:?}", (BTreeSet::from_iter(problems), gaps, given_up, blocked, from_hosts, frames));
        all += &format!("{:?}", (&self.refused_scripts, &self.refused_data, self.missing_styles()));
        for pose in poses.iter().chain(rest) {
            let Pose { canvases, shots: _, passes, area, scrolling, ungoverned, .. } = pose;
            let shots =
                pose.judged().map(|shot| (&shot.name, shot.role, shot.canvas, shot.layers, &shot.facts));
            let counted = (&pose.title, passes, pose.animating, pose.timers_pending, pose.random_calls);
            all += &format!("{:?}", (canvases, Vec::from_iter(shots), area, scrolling, ungoverned, counted));
        }
        let is_sound = stopped.is_none() && poses.iter().chain(rest).all(|pose| pose.flickered.is_none());
        is_sound.then(|| blake3::hash(all.as_bytes()))
    }

    /// The most that the page scrolled sideways at any pose.
    pub fn sideways(&self) -> u32 {
        let poses = self.poses.iter().chain(&self.rest);
        poses.filter_map(|pose| Some(pose.scrolling?.sideways)).max().unwrap_or(0)
    }

    pub fn is_blank(&self) -> bool {
        self.poses.iter().chain(&self.rest).all(super::certify::is_blank)
    }
}

/// The page at one capture.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pose {
    /// Those that are not masked.
    pub canvases: Vec<Canvas>,
    /// The buffers that were read.
    pub shots: Vec<Shot>,
    /// How many render targets the page has drawn.
    pub passes: usize,
    /// The part of the document in the screenshot.
    pub area: Option<Region>,
    pub scrolling: Option<Scrolling>,
    /// Empty if the page has none, or it is not judged.
    pub title: String,
    /// What moves in the picture outside the clock.
    pub ungoverned: Vec<Gap>,
    /// An animation that has an end has yet to reach it.
    pub animating: bool,
    pub timers_pending: bool,
    pub random_calls: u64,
    /// A buffer that was not the same when it was read again.
    pub flickered: Option<String>,
}

impl Pose {
    /// This pose in place of one that was captured before a canvas came. That one's screenshots are still judged.
    pub fn after(mut self, earlier: &Self) -> Self {
        let screens = earlier.shots.iter().filter(|shot| shot.role == Role::Page).cloned();
        self.shots
            .extend(screens.map(|shot| Shot { name: format!("{} before its canvas", shot.name), ..shot }));
        self
    }

    pub fn judged(&self) -> impl Iterator<Item = &Shot> {
        self.shots.iter().filter(|shot| shot.role != Role::Pass)
    }

    /// The judged buffer of this name.
    pub fn get(&self, name: &str) -> Option<&Shot> {
        self.judged().find(|shot| shot.name == name)
    }

    /// The buffers with a role that belong to the canvas at this place in `canvases`.
    pub fn of_canvas(&self, canvas: usize, role: Role) -> impl Iterator<Item = &Shot> {
        self.shots.iter().filter(move |shot| shot.canvas == Some(canvas) && shot.role == role)
    }

    /// The name of a judged buffer that is not the same in another capture of the same build.
    pub fn first_difference<'a>(&'a self, other: &'a Self) -> Option<&'a str> {
        let mut names = self.judged().chain(other.judged()).map(|shot| shot.name.as_str());
        let differs =
            |name: &&str| self.get(name).map(|own| &own.facts) != other.get(name).map(|it| &it.facts);
        names.find(differs).or((self.title != other.title).then_some("the title"))
    }

    /// The canvases whose drawing reaches the picture.
    pub fn drawn(&self) -> impl Iterator<Item = &Canvas> {
        self.canvases.iter().filter(|canvas| canvas.drawn && canvas.feeds)
    }

    /// Visible canvases with nothing in them. One with no context counts only on a page that has drawn none.
    pub fn undrawn(&self) -> impl Iterator<Item = &Canvas> {
        let none_drawn = self.drawn().next().is_none();
        let in_worker = self.ungoverned.contains(&Gap::WorkerCanvas);
        let undrawn = self.canvases.iter().filter(|canvas| canvas.visible && !canvas.drawn);
        undrawn.filter(move |canvas| canvas.api.map_or(none_drawn && !in_worker, |_| canvas.is_gpu()))
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ListedCanvas"))]
pub(crate) struct Canvas {
    pub name: String,
    /// Its element's, if it has one.
    pub id: String,
    /// Its box with nothing scrolled, if it is in the page.
    pub place: Option<Rect>,
    #[cfg_attr(test, ts(type = "Api | null"))]
    pub api: Option<Api>,
    /// For an element whose canvas went to a worker, what the worker knows it by.
    pub tag: Option<String>,
    pub adapter: Option<String>,
    pub visible: bool,
    /// It is visible, or is copied into a canvas that feeds the picture.
    pub feeds: bool,
    pub drawn: bool,
    /// It is not drawn, and nothing says that it should have been before a visitor did something.
    pub awaits_visitor: bool,
    #[cfg_attr(test, ts(type = "Elements"))]
    pub elements: Elements,
    /// See `BufferFacts::behind`.
    #[cfg_attr(test, ts(type = "Elements | null"))]
    pub behind: Option<Elements>,
}

impl Canvas {
    /// A bitmap canvas counts, since it is how a GPU's picture from elsewhere is shown.
    pub fn is_gpu(&self) -> bool {
        self.api.is_some_and(|api| api != Api::Canvas2d)
    }

    /// All of a hidden 2D canvas that matters is in the canvas that it is copied into.
    pub fn is_judged(&self) -> bool {
        self.visible || self.feeds && self.is_gpu()
    }
}

/// Why a buffer was captured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Page,
    /// What a browser shows in the page's tab.
    Icon,
    Canvas,
    /// A target of more than 8 bits that a canvas was drawn from.
    Float,
    Named,
    Pick,
    /// Any render target. It only explains.
    Pass,
}

/// One buffer, as it was read.
#[derive(Debug, Clone)]
pub(crate) struct Shot {
    pub name: String,
    pub role: Role,
    /// The place of its canvas in the pose's list.
    pub canvas: Option<usize>,
    pub layers: u32,
    pub facts: BufferFacts,
    /// It is all one colour.
    pub flat: bool,
    /// It is all transparent black.
    pub clear: bool,
    pub pixels: Option<Arc<Buffer>>,
    /// The pixels as a PNG, in place of `pixels`.
    pub packed: Option<Arc<[u8]>>,
}

impl Shot {
    /// One layer, of no canvas, with no elements counted.
    pub fn new(name: &str, role: Role, buffer: Buffer) -> Self {
        let Buffer { width, height, .. } = buffer;
        let facts = BufferFacts {
            width,
            height,
            format: buffer.format(),
            checksum: buffer.checksum(),
            ..Default::default()
        };
        let (flat, clear) = (buffer.is_flat(), buffer.is_zero());
        Self {
            name: name.into(),
            role,
            canvas: None,
            layers: 1,
            facts,
            flat,
            clear,
            pixels: Some(Arc::new(buffer)),
            packed: None,
        }
    }

    /// The same screenshot in less memory, for a page of many parts.
    pub fn packed(mut self) -> Self {
        self.packed = self
            .pixels
            .as_ref()
            .and_then(|it| encode_rgba(it.width, it.height, it.bytes()).ok())
            .map(Into::into);
        self.pixels.take_if(|_| self.packed.is_some());
        self
    }

    /// Its pixels, if they were kept.
    pub fn buffer(&self) -> Option<Arc<Buffer>> {
        self.pixels.clone().or_else(|| decode_png(self.packed.as_ref()?).ok().map(Arc::new))
    }
}

/// In CSS pixels from the document's top left.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}
