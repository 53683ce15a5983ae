//! What is asked of one load.

use std::time::Duration;

use super::pose::{Canvas, Role};
use super::turns::Turns;

#[derive(Clone, Copy, Default)]
pub struct LoadSpec<'a> {
    pub task: Task<'a>,
    pub random: Random,
    pub tab: TabUse,
    pub frame_rate: FrameRate,
    pub svg: Svg,
    /// An earlier load was stuck in a script after so many frames, and this one is to find where.
    pub stuck_at: Option<u64>,
}

#[derive(Clone, Copy, Default)]
pub enum Task<'a> {
    /// Takes the case's steps and keeps nothing.
    #[default]
    WarmUp,
    Capture(Capture),
    /// What the checks want to know, for each pose.
    Answer(&'a [Questions<'a>]),
    ListShaderValues,
    Time(Schedule<'a>),
    /// Finds on the virtual clock how long the page puts off its largest paint.
    FindLargestPaint,
    /// A visit in real time, under a probe that only watches.
    Visit(Awaited),
    /// The case's motion and then a rest, to see what the page leaks.
    LongRun,
}

impl<'a> From<Task<'a>> for LoadSpec<'a> {
    fn from(task: Task<'a>) -> Self {
        Self { task, ..Self::default() }
    }
}

impl LoadSpec<'_> {
    pub fn has(&self, extra: Extra) -> bool {
        matches!(self.task, Task::Capture(capture) if capture.extra == Some(extra))
    }

    /// Whether its frames are timed or counted. A busy-wait on the clock then takes real time.
    pub fn is_measured(&self) -> bool {
        matches!(self.task, Task::Time(_) | Task::FindLargestPaint | Task::LongRun)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Random {
    /// One stream. Only a stochastic case has another seed than 0.
    Seed(u32),
    /// Each place in a script that calls `Math.random` has a stream of its own.
    ByCallSite,
}

impl Default for Random {
    fn default() -> Self {
        Self::Seed(0)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum TabUse {
    #[default]
    New,
    /// It may be in a tab that an earlier page has left, and leaves its own to the next.
    Shared,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum FrameRate {
    #[default]
    Limited,
    Unlimited,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Svg {
    /// The load stops if it meets an SVG animation.
    #[default]
    Still,
    Animated,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capture {
    pub keep: Keep<'static>,
    pub reads: Reads,
    pub extra: Option<Extra>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reads {
    Once,
    /// To see that the page holds still.
    Twice,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Extra {
    /// Records what explains a difference.
    Evidence,
    /// Takes every canvas's picture out of the screenshots.
    EmptyCanvases,
    /// Adds such screenshots to the usual ones. Text over a random picture is steady in them.
    BarePage,
}

/// How much of a pose to capture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Keep<'a> {
    /// The pixels of judged buffers, and the checksums of passes.
    Everything,
    /// Only the checksums of judged buffers.
    Checksums,
    /// The checksums of judged buffers, and the pixels of passes.
    Passes,
    /// The pixels of these buffers.
    Named(&'a [&'a str]),
}

impl Keep<'_> {
    /// Whether it is of all that a visitor sees, rather than of what a check names.
    pub fn is_whole(self) -> bool {
        !matches!(self, Self::Named(_))
    }

    /// Whether the pixels of a buffer that is read are kept.
    pub fn keeps(self, role: Role) -> bool {
        self != Self::Checksums && (role == Role::Pass) == (self == Self::Passes)
    }

    pub fn reads(self, name: &str, role: Role, canvas: Option<&Canvas>) -> bool {
        match self {
            Self::Everything | Self::Passes => canvas.is_none_or(Canvas::is_judged),
            Self::Checksums => role != Role::Pass && canvas.is_none_or(Canvas::is_judged),
            Self::Named(names) => role != Role::Pass && names.contains(&name),
        }
    }
}

#[derive(Clone, Default)]
pub struct Questions<'a> {
    pub buffers: Vec<&'a str>,
    /// By check, an expression to evaluate.
    pub values: Vec<(&'a str, String)>,
    /// By check, how many renders to time pass by pass.
    pub pass_times: Vec<(&'a str, u32)>,
}

/// How a timed load shares the machine with the others of its round.
#[derive(Clone, Copy)]
pub enum Schedule<'a> {
    /// It is not timed, and only fills a GPU's shader caches.
    WarmUp,
    Alone(Timed<'a>),
    InTurns {
        timed: Timed<'a>,
        turns: &'a Turns,
        arm: usize,
    },
}

#[derive(Clone, Copy)]
pub struct Timed<'a> {
    /// The frames whose painting is timed.
    pub filmed: &'a [u32],
    /// The GPU's time is of at least so many frames, if the page draws so many.
    pub fewest_renders: u32,
}

/// What a load on the virtual clock has shown that a visit must wait for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Awaited {
    /// A GPU draws the page.
    pub gpu_frame: bool,
    /// How long the page puts off its largest paint, once its requests have ended.
    pub delay: Duration,
}
