//! The elements of a page at one pose, with their text, style and boxes.

use std::collections::BTreeMap;

use serde::Deserialize;

pub type Values = BTreeMap<String, String>;

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Snapshot {
    /// The root first, and each before its children.
    pub elements: Vec<PageElement>,
    /// Those that match an element.
    pub rules: Vec<Rule>,
    /// Computed values, shared by the elements that have the same.
    #[cfg_attr(test, ts(type = "Record<string, string>[]"))]
    pub styles: Vec<Values>,
    /// The URLs of each web font that was loaded, by its family, weight and style.
    pub fonts: BTreeMap<String, String>,
    /// The page has more elements than were taken.
    pub cut_short: bool,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PageElement {
    pub parent: Option<usize>,
    /// Or a pseudo-element's name.
    pub tag: String,
    /// As a selector.
    pub label: String,
    /// Its own, and not its children's.
    pub text: String,
    /// What its attributes call it, as `alt` does.
    pub called: String,
    /// With nothing scrolled. `None` if it is not laid out.
    pub place: Option<Rect>,
    /// It moves with something other than the document, so its place does not say where it is in a screenshot.
    pub floats: bool,
    /// The place of its computed values in `styles`.
    pub style: usize,
    pub rules: Vec<usize>,
    pub image: Option<String>,
    /// Those that draw, as an SVG path's `d` does.
    #[cfg_attr(test, ts(type = "Record<string, string>"))]
    pub attributes: Values,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Rule {
    /// With the at-rules around it.
    pub selector: String,
    /// The path of its style sheet. Empty for one in the page.
    pub sheet: String,
    /// By longhand.
    #[cfg_attr(test, ts(type = "Record<string, string>"))]
    pub declared: Values,
}

/// In CSS pixels from the document's top left.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// What explains one pose.
#[derive(Debug)]
pub struct Evidence {
    /// Each scope's record of its draws, as JSON. `None` where the recorder failed.
    pub draws: Vec<Option<String>>,
    pub snapshot: Snapshot,
}
