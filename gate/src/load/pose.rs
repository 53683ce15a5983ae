//! The page at one capture: its canvases, and the buffers that were read.

use std::collections::BTreeMap;
use std::sync::Arc;

use ground_gate_reports::{Api, BufferFacts, Elements, Gap, Region};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use serde::Deserialize;

use super::buffer::{Buffer, Samples};
use super::scrolling::Scrolling;
use super::snapshot::{Evidence, Rect};

/// The page at one capture.
#[derive(Debug, Clone, Default)]
pub struct Pose {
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
    /// With `Extra::Evidence`.
    pub evidence: Option<Arc<Evidence>>,
    /// With `Task::Answer`: the probe's counters, and by check, what the page answered or what it threw.
    pub counters: BTreeMap<String, f64>,
    pub answers: BTreeMap<String, Result<serde_json::Value, String>>,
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

    pub fn is_blank(&self) -> bool {
        self.judged().all(|shot| shot.flat || shot.role == Role::Icon)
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

    /// Those of its visible canvases, in words.
    pub fn colour_spaces(&self) -> String {
        let wide =
            self.drawn().filter(|canvas| canvas.visible).filter_map(|canvas| canvas.colour_space.clone());
        wide.reduce(|all, space| format!("{all} and {space}")).unwrap_or("srgb".into())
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
pub struct Canvas {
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
    /// Its colour space and tone mapping, unless it is plain sRGB.
    pub colour_space: Option<String>,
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
pub struct Shot {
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
        self.packed = self.pixels.as_ref().and_then(|it| {
            let mut png = Vec::new();
            PngEncoder::new(&mut png)
                .write_image(it.bytes(), it.width, it.height, ExtendedColorType::Rgba8)
                .ok()?;
            Some(png.into())
        });
        self.pixels.take_if(|_| self.packed.is_some());
        self
    }

    /// Its pixels, if they were kept.
    pub fn buffer(&self) -> Option<Arc<Buffer>> {
        self.pixels.clone().or_else(|| {
            let samples = Samples::U8(image::load_from_memory(self.packed.as_ref()?).ok()?.into_bytes());
            Some(Arc::new(Buffer { width: self.facts.width, height: self.facts.height, samples }))
        })
    }
}

/// What begins the name of a screenshot that has no canvas's picture in it.
pub const BARE_PAGE: &str = "page without canvases";
