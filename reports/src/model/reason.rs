//! Why a row did not pass, as data. `crate::words` has the sentence for each.

use serde::{Deserialize, Serialize};

use super::{Api, Claim, Class, DistributionReason, Elements, Format, ScrollChange, Verdict};

/// One reason for a FAIL or an INCOMPLETE.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Reason {
    /// The candidate threw, lost its context, or has a shader that does not compile.
    PageError {
        text: String,
    },
    /// The candidate has a problem that the base has not.
    NewProblem {
        problem: Problem,
        text: String,
    },
    /// The candidate hung, or a step could not be taken in it.
    Stopped {
        text: String,
    },
    /// The browser died twice under the candidate. That is a FAIL if it never died under the base.
    Died {
        text: String,
        only_candidate: bool,
    },
    /// A load ended before the gate had looked.
    NotSeen {
        build: Build,
        text: String,
    },
    /// A load ended well, but a part of the page was out of the gate's sight.
    Unseen {
        gap: Gap,
    },
    /// A build disagrees with itself: between two loads, or else between two reads of one.
    Unsteady {
        build: Build,
        buffer: String,
        between_loads: bool,
    },
    /// Every judged buffer is one flat colour.
    BlankView,
    /// A visible GPU canvas is one flat colour, or was never drawn.
    BlankCanvas {
        canvas: String,
        drawn: bool,
    },
    EmptyPick {
        buffer: String,
    },
    /// Neither build draws the pass of a buffer that the case names.
    MissingPass {
        buffer: String,
        pass: String,
        passes: Vec<String>,
    },
    /// The view is for one backend, and the candidate drew with another. That is a FAIL if the base did not.
    WrongApi {
        wanted: Api,
        drew: Vec<Api>,
        only_candidate: bool,
    },
    /// A judged buffer breaks the class. The view's first such reason has the remedy.
    Differs {
        buffer: String,
        breaches: Vec<Breach>,
        remedy: Option<Remedy>,
    },
    /// Only the frame's checksum is known, so under ULP it is INCOMPLETE.
    FrameDiffers {
        frame: usize,
        class: Class,
    },
    Check {
        check: CheckReason,
    },
    Perf {
        perf: PerfReason,
    },
    /// A sentence from a report that was written before reasons were data.
    Stored {
        verdict: Verdict,
        text: String,
    },
    Scrolls {
        change: ScrollChange,
    },
    /// The page's title changed.
    Title {
        base: String,
        candidate: String,
    },
    /// The same numbers in a canvas are other colours on a wide-gamut or HDR screen.
    ColourSpaces {
        base: String,
        candidate: String,
    },
    /// The candidate sends its visitor on to a URL that the base does not.
    Leaves {
        base: Option<String>,
        candidate: String,
    },
    /// An INTENDED view has more perceptual error than was declared. `error` is `None` if it has no measure.
    PastIntended {
        buffer: String,
        error: Option<f64>,
        limit: f64,
    },
    /// The candidate has no such page, and these files of it link there.
    StillLinked {
        from: Vec<String>,
    },
    /// The page's file moved, as from `about.html` to `about/index.html`, and these files link to where it was.
    LinkedAsItWas {
        from: Vec<String>,
    },
    /// The page has new links that answer 404.
    BrokenLinks {
        to: Vec<String>,
    },
    Distribution {
        distribution: DistributionReason,
    },
}

impl Reason {
    pub fn verdict(&self) -> Verdict {
        let fails = match self {
            Self::Stored { verdict, .. } => return *verdict,
            Self::PageError { .. }
            | Self::NewProblem { .. }
            | Self::Stopped { .. }
            | Self::Scrolls { .. }
            | Self::Title { .. }
            | Self::ColourSpaces { .. }
            | Self::PastIntended { .. }
            | Self::Leaves { .. }
            | Self::StillLinked { .. }
            | Self::LinkedAsItWas { .. }
            | Self::BrokenLinks { .. }
            | Self::Differs { .. } => true,
            Self::Died { only_candidate, .. } | Self::WrongApi { only_candidate, .. } => *only_candidate,
            Self::FrameDiffers { class, .. } => *class == Class::Identical,
            Self::Unsteady { build, .. } => *build == Build::Candidate,
            Self::Check { check } => {
                !matches!(check, CheckReason::Nothing { .. } | CheckReason::Unjudged { .. })
            }
            Self::Distribution { distribution } => matches!(distribution, DistributionReason::Moved { .. }),
            Self::Perf { perf } => {
                matches!(
                    perf,
                    PerfReason::Slower { .. }
                        | PerfReason::Rose { .. }
                        | PerfReason::PastBudget { .. }
                        | PerfReason::ClaimBroken { .. }
                )
            }
            Self::NotSeen { .. }
            | Self::Unseen { .. }
            | Self::BlankView
            | Self::BlankCanvas { .. }
            | Self::EmptyPick { .. }
            | Self::MissingPass { .. } => false,
        };
        if fails { Verdict::Fail } else { Verdict::Incomplete }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Build {
    Base,
    Candidate,
}

/// Something that went wrong in a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Problem {
    /// Fails the candidate even if the base has it too. The other kinds fail only where they are new.
    Error,
    GpuError,
    Dialog,
    ConsoleError,
    FailedRequest,
}

/// A part of a page that the gate could not see.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Gap {
    /// `script` is a path, or `None` for an inline module.
    ScriptNeverRan { script: Option<String> },
    /// The worker that a visible canvas was sent to has ended, or sleeps on shared memory.
    WorkerCanvas,
    /// A live stream, which cannot be sought.
    Video,
    /// The page had more different problems than the gate keeps, so a new one could be missing.
    TooManyProblems { limit: usize },
    /// A host that the config allows did not answer, so the page drew without this.
    Unreachable { url: String },
    /// The page threw after it was refused a script or data of these hosts.
    RefusedHost { error: String, hosts: Vec<String> },
    /// In both builds, this and at least half of the page's own stylesheets answered 404.
    Unstyled { stylesheet: String },
}

/// One way in which a buffer breaks a class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Breach {
    OnlyIn {
        build: Build,
    },
    /// Width, height and format, in the base and in the candidate.
    Shape {
        base: (u32, u32, Format),
        candidate: (u32, u32, Format),
    },
    /// The checksums differ, and the pixels were not kept.
    Contents,
    /// With `behind`, the counts of all the passes that feed a canvas.
    Counts {
        base: Elements,
        candidate: Elements,
        behind: bool,
    },
    NotIdentical {
        pixels: u64,
        differing: u64,
        drift: u64,
        flips: u64,
    },
    Integers {
        pixels: u64,
        differing: u64,
    },
    NonFinite {
        pixels: u64,
    },
    Picks {
        hit: u64,
        node_mismatches: u64,
        limit: f64,
    },
    /// `value` is `None` where the base has no light to measure the change against.
    Limit {
        measure: Measure,
        value: Option<f64>,
        limit: f64,
    },
    OutsideCanvases {
        pixels: u64,
    },
}

/// What the ULP class sets a limit on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    Energy,
    Tile,
    ColourEnergy,
    AlphaSum,
    AlphaTile,
    MeanLevel,
    TileLevel,
    DriftLevel,
    Patch,
    LargeFlips,
}

/// The least that would let a view's differences pass.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Remedy {
    Ulp,
    AnyCounts,
    UlpAndAnyCounts,
    Intended { case: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum CheckReason {
    Below {
        value: f64,
        limit: f64,
    },
    Above {
        value: f64,
        limit: f64,
    },
    NotANumber {
        value: String,
    },
    Unequal {
        value: String,
        wanted: String,
    },
    Unmatched {
        value: String,
        pattern: String,
    },
    /// The base has a list or an object at `place`, and the candidate's is empty or gone.
    Emptied {
        place: String,
    },
    /// The base has a value, and the candidate has none.
    Lost {
        text: String,
    },
    /// The measure failed whatever its bounds: a forbidden pattern, a function that must be exact.
    Broken {
        text: String,
    },
    /// Neither build has a value.
    Nothing {
        text: String,
    },
    /// A part could not be measured.
    Unjudged {
        text: String,
    },
}

/// Times are in milliseconds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum PerfReason {
    /// `pass` is the one that gained most, with its time in the base and in the candidate.
    Slower {
        metric: String,
        ratio: f64,
        medians: [f64; 2],
        rounds: usize,
        floor: f64,
        pass: Option<(String, [f64; 2])>,
    },
    TooFewRounds {
        metric: String,
        rounds: usize,
        needed: usize,
    },
    /// `could_hide` is the slowdown that a PASS must rule out, if it is not yet ruled out.
    Undecided {
        metric: String,
        ratio: f64,
        rounds: usize,
        could_hide: Option<f64>,
    },
    /// `only_in` is `None` where no round has a value from all three loads.
    Unreported {
        metric: String,
        only_in: Option<Build>,
    },
    /// `base` is the least and the most that the base gave.
    Rose {
        counter: String,
        base: [f64; 2],
        candidate: f64,
        tolerance: f64,
    },
    VariesInBase {
        counter: String,
        base: [f64; 2],
        rounds: usize,
        needed: usize,
    },
    PastBudget {
        time: f64,
        budget: f64,
    },
    BudgetUnjudged {
        budget: f64,
        needed: usize,
    },
    NothingReported,
    NothingDrawn,
    /// `medians` are the base's and the candidate's.
    ClaimBroken {
        claim: Claim,
        medians: [f64; 2],
    },
    /// `medians` is `None` if nothing was measured.
    ClaimUndecided {
        claim: Claim,
        medians: Option<[f64; 2]>,
    },
    PaintUnseen,
}
