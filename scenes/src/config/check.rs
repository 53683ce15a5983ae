//! A check: one measure of the candidate, and the bounds on it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

/// The counters that the probe keeps from the load of a document.
pub(crate) const PROBE_COUNTERS: [&str; 9] = [
    "frames",
    "drawingFrames",
    "renders",
    "drawCalls",
    "vertices",
    "uploadedBytes",
    "shaderCompiles",
    "syncReadbacks",
    "randomCalls",
];

/// Something that must hold of the candidate. It has exactly one measure: `buffer`, `value`, `counter`,
/// `pass_ms`, `agree`, `vectors`, `oracle`, `pattern`, `changed_files` or `pin`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: String,
    /// What it protects, for the report.
    #[serde(default)]
    pub about: String,
    /// The case or scenario to measure. The check runs on each of its views.
    pub case: Option<String>,
    /// The pose to measure at. Default: the last.
    pub at: Option<String>,
    /// Judge it only when `enable` or `--only` names it.
    #[serde(default)]
    pub opt_in: bool,

    /// A statistic of a captured buffer.
    pub buffer: Option<BufferStat>,
    /// A JavaScript expression, evaluated in the page. Null or undefined is "found nothing". It can use
    /// `gate.records(prefix)`, the JSON after `prefix` in each console line that starts with it;
    /// `gate.styleWrites`, each `{ms, name, value, changed}` set on the root's style; and `gate.counters`.
    pub value: Option<String>,
    /// A counter of the probe: `frames`, `drawingFrames`, `renders`, `drawCalls`, `vertices`, `uploadedBytes`,
    /// `shaderCompiles`, `syncReadbacks` or `randomCalls`.
    pub counter: Option<String>,
    /// Count from this earlier pose rather than from the load.
    pub since: Option<String>,
    /// Real GPU milliseconds in each pass, over this many renders after the last pose. On a software renderer
    /// the check is not applicable.
    pub pass_ms: Option<u32>,
    /// The largest difference from another capture: in levels, or in ULP16 for float buffers.
    pub agree: Option<Agree>,
    /// The worst error of functions that the page evaluated on the device, in units of
    /// `2^-23 max(|expected|, 1)`. Functions of the `exact` class must match to the bit.
    pub vectors: Option<Vectors>,
    pub oracle: Option<Oracle>,
    pub pattern: Option<Pattern>,
    /// Globs that every file changed between the base and the candidate must match.
    pub changed_files: Option<Vec<String>>,
    pub pin: Option<Pin>,

    /// The least that the value, or each number in a list or object of them, may be.
    pub min: Option<f64>,
    /// The most that it may be.
    pub max: Option<f64>,
    /// What it must equal.
    pub equals: Option<Value>,
    /// A regular expression that it must match.
    pub matches: Option<String>,
    /// Shown after the value and the limit.
    #[serde(default)]
    pub unit: String,
}

/// What a check measures.
#[derive(Debug, Clone, Copy)]
pub enum Measure<'a> {
    Page(PageMeasure<'a>),
    Files(FileMeasure<'a>),
}

#[derive(Debug, Clone, Copy)]
pub enum PageMeasure<'a> {
    Buffer(&'a BufferStat),
    Value(&'a str),
    Counter { name: &'a str, since: Option<&'a str> },
    PassMs { renders: u32 },
    Agree(&'a Agree),
    Vectors(&'a Vectors),
    Oracle(&'a Oracle),
}

#[derive(Debug, Clone, Copy)]
pub enum FileMeasure<'a> {
    Pattern(&'a Pattern),
    ChangedFiles(&'a [String]),
    Pin(&'a Pin),
}

impl Check {
    /// `None` unless exactly one of its measures is set, which a config that loaded guarantees.
    pub fn measure(&self) -> Option<Measure<'_>> {
        let on_pages = [
            self.buffer.as_ref().map(PageMeasure::Buffer),
            self.value.as_deref().map(PageMeasure::Value),
            self.counter.as_deref().map(|name| PageMeasure::Counter { name, since: self.since.as_deref() }),
            self.pass_ms.map(|renders| PageMeasure::PassMs { renders }),
            self.agree.as_ref().map(PageMeasure::Agree),
            self.vectors.as_ref().map(PageMeasure::Vectors),
            self.oracle.as_ref().map(PageMeasure::Oracle),
        ];
        let on_files = [
            self.pattern.as_ref().map(FileMeasure::Pattern),
            self.changed_files.as_deref().map(FileMeasure::ChangedFiles),
            self.pin.as_ref().map(FileMeasure::Pin),
        ];
        let on_files = on_files.into_iter().flatten().map(Measure::Files);
        let mut measures = on_pages.into_iter().flatten().map(Measure::Page).chain(on_files);
        measures.next().filter(|_| measures.next().is_none())
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BufferStat {
    /// `page`, `canvas`, `canvas2`, `canvas/float`, or a name from the case's `buffers`.
    pub name: String,
    pub stat: Stat,
    /// The channels that `min`, `max`, `mean` and `nonzero` read. Default `rgb`.
    pub channels: Option<String>,
}

/// 8-bit values count from 0 to 1. Luminance is WCAG's: it decodes 8-bit values as sRGB, and takes floats as linear.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stat {
    Min,
    Max,
    Mean,
    /// The share of pixels where any of the channels is not zero.
    Nonzero,
    MaxLuminance,
    MeanLuminance,
}

/// A second capture of the same build.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Agree {
    /// The buffer of the check's own capture.
    pub buffer: String,
    /// The other case or scenario, which needs as many views. Default: the check's own.
    pub case: Option<String>,
    /// The other pose. Default: the last.
    pub at: Option<String>,
    /// The other buffer. Default: the same name.
    pub other_buffer: Option<String>,
    /// `[x, y]` as shares of the width and height, from the top left. Default: every pixel.
    #[serde(default)]
    pub points: Vec<[f64; 2]>,
}

/// A fixture of bit patterns, and the page's own results for it.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Vectors {
    /// A built file: `{"functions": [{"glsl", "tolerance", "cases": ["args -> results"]}]}`, scalars as 32-bit hex.
    pub fixture: String,
    /// The prefix of console lines that hold `{"glsl", "results": ["hex hex"]}` or `{"glsl", "error"}`, one a function.
    pub record: String,
}

/// A picture from another renderer, which says where a buffer's light should be. It holds its own bounds.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Oracle {
    /// `page`, `canvas`, `canvas/float`, or a name from the case's `buffers`.
    pub buffer: String,
    /// The channels of the buffer whose sum is its density. Default `rgb`, as for the reference.
    pub channels: Option<String>,
    /// A PNG, EXR or PPM, from the repository's root. `{key}` stands for the view's value of a key of the matrix.
    pub reference: String,
    /// The whole numbers of a PNG or PPM are in proportion to the density, and not sRGB.
    #[serde(default)]
    pub linear: bool,
    /// The least share of the light that both have in the same bins.
    pub min_parity: Option<f64>,
    /// The greatest share of the reference's filled bins that the buffer may leave empty.
    pub max_starved: Option<f64>,
    /// The greatest share of the reference's light that may lie in those bins.
    pub max_missing: Option<f64>,
}

impl Oracle {
    /// The path of the reference for a view with these values of its matrix.
    pub fn reference_for(&self, matrix: &[(String, String)]) -> String {
        matrix
            .iter()
            .fold(self.reference.clone(), |path, (key, value)| path.replace(&format!("{{{key}}}"), value))
    }
}

/// A regular expression that must not match, or must.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    pub regex: String,
    /// Default `sources`.
    #[serde(default)]
    pub within: Within,
    /// Globs of the files to search. `*` stays within a folder; `**` does not.
    pub files: Vec<String>,
    /// Globs of files to leave out.
    #[serde(default)]
    pub except: Vec<String>,
    /// It must match at least once.
    #[serde(default)]
    pub required: bool,
    /// Take `regex` as plain CSS, and match without regard to spaces, quotes and escapes, as a minifier changes them.
    #[serde(default)]
    pub loose: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Within {
    #[default]
    Sources,
    /// Lines added or removed between the base and the candidate.
    ChangedLines,
    Built,
}

/// A vendored file which, less its first line, equals a file at the commit named in that line.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    /// The vendored file, from the repository's root.
    pub file: String,
    /// A checkout of its upstream, from the repository's root. With none, a file that names no commit is
    /// "not applicable".
    #[serde(default)]
    pub checkout: String,
    /// The file's path there.
    pub path: String,
}
