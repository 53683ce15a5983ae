//! What a load is to look out for, and what it finds: which edits were on the screen or ran, and what could be tried next.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ground_gate_scenes::Move;
use serde::{Deserialize, Serialize};

use super::lack::Lack;

#[derive(Debug, Default)]
pub struct Lookout {
    /// Each with the files of the pages that it can be on. With none, it can be on any.
    pub spots: BTreeMap<Arc<Spot>, BTreeSet<Arc<str>>>,
    pub functions: BTreeSet<Place>,
    /// Characters of changed text, which may have no glyph.
    pub characters: BTreeSet<char>,
    /// Classes and ids that only one build has, which no step may name.
    pub unshared: BTreeSet<String>,
}

/// A function, as the browser knows it. Both are in UTF-16 code units.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// A script in a page has no URL of its own, so a script is known by this.
    pub script_length: u32,
    pub offset: u32,
}

/// The elements that an edit would show on.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Spot {
    pub selector: String,
    /// For one element, whose place a script may have changed: a looser selector, and how its text begins.
    pub loosely: Option<[String; 2]>,
    /// It must be this, or inside it.
    pub within: Option<String>,
    /// The conditions of `@supports`.
    pub supports: Vec<String>,
    /// The selector, split at its first combinator.
    pub halves: Option<[String; 2]>,
    /// The edit takes it out of sight, so it is seen where its parent is.
    pub hides: bool,
    pub needs: Option<Needs>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Needs {
    Selection,
    /// It has had input.
    Use,
    /// None of its text is cut off.
    Text,
}

/// The best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Sight {
    Shown,
    /// It is out of sight, or not in the state that the selector names.
    Hidden,
    Masked,
    /// Only a half of the selector matches.
    Absent,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Sighting {
    pub sight: Sight,
    pub matches: usize,
    /// What might show it, the likeliest first.
    pub ways: Vec<Way>,
    /// The element that hides it.
    pub hider: Option<Hider>,
    /// Whether each half of its selector matches.
    pub halves: [bool; 2],
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Way {
    /// A media query, and whether it must hold.
    pub media: Option<(String, bool)>,
    #[cfg_attr(test, ts(type = "string[]"))]
    pub moves: Vec<Move>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Hider {
    pub selector: String,
    /// Its id and classes. `None` if it is made to be opened, as a dialog is.
    pub names: Option<Vec<String>>,
}

/// Something that a visitor can use.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Control {
    /// Equal for controls that most likely do the same.
    pub kind: String,
    #[cfg_attr(test, ts(type = "string[]"))]
    pub moves: Vec<Move>,
    /// Another that looks like it comes first.
    pub is_repeat: bool,
}

/// The page at one moment.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Scene {
    /// As media queries have it.
    pub size: [u32; 2],
    pub screens: u32,
    pub controls: Vec<Control>,
    /// To its own origin: a path, and a fragment if that looks like a route.
    pub links: BTreeSet<String>,
    /// The media queries of its scripts, and of the styles that are in no file.
    pub queries: Vec<String>,
    /// Those of the lookout's characters that it shows as an empty box.
    pub without_glyphs: String,
    pub path: String,
}

#[derive(Debug, Clone, Default)]
pub struct Survey {
    pub scene: Scene,
    pub sightings: BTreeMap<Arc<Spot>, Sighting>,
    /// The build's file that it ended on, and all those that it asked for.
    pub page: Option<String>,
    pub files: BTreeSet<String>,
    /// The lengths of the scripts that ran, and those of the lookout's functions that did.
    pub scripts: BTreeSet<u32>,
    pub ran: BTreeSet<Place>,
    /// Those of its browser.
    pub lacks: &'static [Lack],
    pub refused: BTreeSet<Refused>,
    /// It has something to do within a minute.
    pub has_timers: bool,
    /// It asks for frames, and has drawn a canvas.
    pub is_drawing: bool,
    /// It opened a dialog that has an OK.
    pub has_asked: bool,
}

/// A request to another host that was not answered, and whose answer could have been drawn.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Refused {
    /// That of data has no query.
    pub url: String,
    pub host: String,
    pub is_data: bool,
}
