//! The rows of the exact suite.

use serde::{Deserialize, Serialize};

use super::{Build, Cause, CloseUp, Distribution, Extent, Reason, Seen, Source, Verdict};

/// One pose of one view of a case.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ViewRow {
    /// Unique in a run: `home 640x360@1`, then its backend, matrix values and pose if it has them.
    pub name: String,
    pub case: String,
    /// The place of its view in the unsharded run. Merging sorts by it, stably.
    pub order: usize,
    pub path: String,
    /// `Chrome` or `Firefox`. Empty in a report from before there was a choice.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub browser: String,
    /// Another browser that drew the same view alike in both builds, where this one did not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unaffected: Option<String>,
    /// As it was drawn.
    pub viewport: String,
    /// A software renderer drew it smaller than its name says.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub drawn_smaller: bool,
    /// For a view of a case with `pages`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
    /// For a view that the gate added: a `[[case]]` that takes it in every run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added: Option<String>,
    /// Its values of the case's matrix, in the config's order.
    pub matrix: Vec<(String, String)>,
    pub verdict: Verdict,
    /// The verdict if no difference counted, from which another class can be judged. `None` if the base gave
    /// nothing steady to compare with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict_apart_from_class: Option<Verdict>,
    /// Declared to change: a difference is shown and does not fail.
    pub intended: bool,
    /// Why it failed or is incomplete, a sentence each: what broke, by how much, against which limit.
    pub reasons: Vec<String>,
    /// The reasons as data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<Reason>,
    /// What the gate saw of the candidate. `None` if it did not get to look.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<Seen>,
    /// What else was noticed. Notes never decide.
    pub notes: Vec<String>,
    pub buffers: Vec<BufferRow>,
    /// The earliest render target whose contents differ.
    pub first_diverged: Option<String>,
    /// For a case with `every_frame`: the first frame whose picture differs, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_differing_frame: Option<usize>,
    /// How the candidate scrolls otherwise than the base.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scrolling: Vec<ScrollChange>,
    /// The base's and the candidate's, if they differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<[String; 2]>,
    /// The colour spaces and tone mapping of the base's canvases and the candidate's, if they differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub colour_spaces: Option<[String; 2]>,
    /// Its links that answer 404 in the candidate, and are not such links of the base.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub broken_links: Vec<String>,
    /// The commit that declared a change to this view, if the candidate draws what neither it nor the base does. The
    /// row then compares the candidate with that commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared_in: Option<String>,
    /// It was judged under the report's `base_options`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_base_config: bool,
    /// The base could not repeat itself, so its buffers and causes are of two loads of the base.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub base_against_base: bool,
    /// The likeliest first. `None` if the gate did not look for any, and empty if it found none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub causes: Option<Vec<Cause>>,
    /// The row that shows the same edits, and has the pictures. This one has its causes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_as: Option<String>,
    /// It passes, and its causes and close-ups are of content that both builds were given.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub content_edited: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub close_ups: Vec<CloseUp>,
    /// For a failure whose causes have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extent: Option<Extent>,
    /// For a stochastic case. Its `buffers` then differ only in what no seed changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub distribution: Option<Distribution>,
    /// For a view with no pictures of its own: a small one, from the report's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thumbnail: Option<String>,
    /// A shell command that runs this view alone.
    pub rerun: String,
}

impl ViewRow {
    /// Whether it fails only for what a declaration would excuse.
    pub fn is_excusable(&self) -> bool {
        self.verdict == Verdict::Fail
            && !self.intended
            && self.verdict_apart_from_class.is_some_and(|verdict| verdict != Verdict::Fail)
    }

    /// Whether it is drawn otherwise, or has a new broken link.
    pub fn differs(&self) -> bool {
        self.is_drawn_otherwise() || !self.broken_links.is_empty()
    }

    /// Whether any judged buffer or frame differs, or the title, or how the page scrolls, or where it leads, or its distribution.
    pub fn is_drawn_otherwise(&self) -> bool {
        self.first_differing_frame.is_some()
            || self.distribution.as_ref().is_some_and(Distribution::has_moved)
            || !self.scrolling.is_empty()
            || self.title.is_some()
            || self.colour_spaces.is_some()
            || self.page.as_ref().and_then(Page::changed_target).is_some()
            || self.buffers.iter().any(BufferRow::differs)
    }
}

/// One page of a site.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    pub url: String,
    /// The candidate, for a page that was added, and the base for one that was removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_in: Option<Build>,
    /// For a page that sends its visitor on to another host: where the base does, if it does, and where the candidate does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaves_for: Option<(Option<String>, String)>,
    /// In a stored report: equal for pages whose pictures changed in the same way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
}

impl Page {
    pub fn new(url: &str) -> Self {
        Self { url: url.into(), ..Self::default() }
    }

    /// `leaves_for`, unless both builds lead to one place.
    pub fn changed_target(&self) -> Option<(Option<&String>, &String)> {
        let (base, candidate) = self.leaves_for.as_ref()?;
        (base.as_ref() != Some(candidate)).then_some((base.as_ref(), candidate))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ScrollChange {
    /// The page overflows to the side by more CSS pixels than it did.
    Sideways { base: u32, candidate: u32 },
    /// It no longer scrolls down.
    Stopped,
}

/// One captured buffer, in both builds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BufferRow {
    /// `page`, `canvas`, `canvas/float`, a name from the case, or a pass.
    pub name: String,
    /// Whether it decides. The others only explain.
    pub judged: bool,
    pub base: Option<BufferFacts>,
    pub candidate: Option<BufferFacts>,
    /// Present where a judged buffer's contents differ at the same size and format.
    pub score: Option<Score>,
    pub pictures: Option<Pictures>,
}

impl BufferRow {
    pub fn is_screenshot(&self) -> bool {
        self.name.split(' ').next() == Some("page")
    }

    /// Whether it is a screenshot that is judged beside a whole picture of the page, its scroller or an element: one
    /// of a screen on the way down, or of a moment.
    pub fn is_extra_screen(&self) -> bool {
        let of_whole = |word: &str| {
            ["page", "scroller", "match", "part", "at", "rest"].contains(&word) || word.parse::<u32>().is_ok()
        };
        self.is_screenshot() && !self.name.split(' ').all(of_whole)
    }

    /// Whether it is judged, and differs in contents, size, format or elements drawn.
    pub fn differs(&self) -> bool {
        let scored_equal = self.score.as_ref().is_some_and(|score| score.differing == 0);
        let drawn = |facts: &Option<BufferFacts>| facts.as_ref().map(|facts| (facts.elements, facts.behind));
        self.judged
            && (drawn(&self.base) != drawn(&self.candidate) || self.base != self.candidate && !scored_equal)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BufferFacts {
    pub width: u32,
    pub height: u32,
    pub format: Format,
    /// BLAKE3 of the samples, in hex.
    pub checksum: String,
    pub elements: Elements,
    /// For a GPU canvas: what was drawn into it and into every pass that feeds it, less full-screen filters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub behind: Option<Elements>,
}

/// The type of each of a pixel's four channels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    U8,
    U16,
    F16,
    F32,
    U32,
}

/// What was drawn into a buffer in the last frame that drew into it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Elements {
    pub points: u64,
    pub lines: u64,
    pub triangles: u64,
}

impl std::iter::Sum for Elements {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, more| Self {
            points: sum.points.saturating_add(more.points),
            lines: sum.lines.saturating_add(more.lines),
            triangles: sum.triangles.saturating_add(more.triangles),
        })
    }
}

/// How two buffers of one size and format differ. `None` in a measure means that it has no finite value.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub pixels: u64,
    pub differing: u64,
    pub drift: u64,
    pub flips: u64,
    /// The worst pixel: in ULP16 for float buffers, in levels for the others.
    pub max_distance: Option<f64>,
    pub energy_change: Option<f64>,
    pub tile_p999: Option<f64>,
    /// Float buffers: what energy and tiles cannot see.
    #[serde(default)]
    pub channels: Option<Channels>,
    /// The largest flip, over the base's peak value.
    pub largest_flip: Option<f64>,
    /// Pixels where only one build has a NaN or an infinity.
    pub non_finite: u64,
    /// The box around every differing pixel.
    pub region: Option<Region>,
    /// Present for 8-bit and 16-bit buffers.
    pub levels: Option<Levels>,
    /// Present for pick buffers.
    pub picks: Option<Picks>,
    /// Present for buffers of light, in reports written since ULP has had local limits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub local: Option<Local>,
    /// For a screenshot or a canvas: its mean perceptual error, from 0 to 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub perceptual_mean: Option<f64>,
}

/// Changes that are too small for the sums and percentiles of a whole frame to see.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Local {
    /// The most pixels in one connected patch of flips that are more than a level in size.
    pub patch: u64,
    /// Flips of more than 8 levels.
    pub large_flips: u64,
    /// For an 8-bit canvas with no float target behind it: the sum of its drift in the worst channel, in levels.
    pub drift_sum: Option<f64>,
    /// For the page: the pixels that differ with every canvas's picture taken away. `None` if that was not
    /// measured, as the view breaks ULP anyway.
    pub outside_canvases: Option<u64>,
}

/// In pixels from the top left.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// Changes in 8-bit levels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    pub mean_change: f64,
    pub tile_p999: f64,
}

/// Changes that leave the sum of R, G and B as it was.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Channels {
    /// The largest change in the sum of R, G or B alone, over the energy of the base.
    pub colour_shift: Option<f64>,
    /// The energy change of alpha.
    pub alpha_change: Option<f64>,
    /// The tile p99.9 of alpha.
    pub alpha_tile_p999: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Picks {
    /// Pixels where either build picked something.
    pub hit: u64,
    pub node_mismatches: u64,
}

/// Files for a differing buffer, as `/`-separated paths from the report's folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Pictures {
    pub base: Option<String>,
    pub candidate: Option<String>,
    pub heatmap: Option<String>,
    /// The candidate less the base, scaled to be readable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signed: Option<String>,
    /// Base, candidate and heatmap side by side.
    pub sheet: Option<String>,
    pub base_exr: Option<String>,
    pub candidate_exr: Option<String>,
    /// A script holding both buffers' samples, which `report.html` can load from disk.
    pub raw: Option<String>,
    /// The pictures are means over seeds, and the heatmap shows where their difference is significant.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub of_means: bool,
}

/// One picture of every view of a case that has a matrix.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub case: String,
    pub sheet: String,
    /// The names of the views in it, row by row.
    pub views: Vec<String>,
    pub columns: usize,
}
