//! The one way to load a view: a `LoadSpec` in, a `LoadRecord` out. The browser fills the record, and the judge reads it.

mod buffer;
mod fault;
mod lack;
mod loader;
mod memory_budget;
mod milestones;
mod pose;
mod record;
mod scrolling;
mod shader_values;
mod side;
mod snapshot;
mod spec;
mod survey;
mod timing;
mod turns;

pub use buffer::{Buffer, Samples, same, same_pixel};
pub use fault::{Fault, Refusal};
pub use lack::Lack;
pub use loader::{Backend, Loader};
pub use memory_budget::MemoryBudget;
pub use milestones::{Milestone, Visit, is_answered};
pub use pose::{BARE_PAGE, Canvas, Pose, Role, Shot};
pub use record::LoadRecord;
pub use scrolling::Scrolling;
pub use shader_values::{Scaling, ShaderValue};
pub use side::{Side, hosted};
pub use snapshot::{Evidence, PageElement, Rect, Rule, Snapshot};
pub use spec::{
    Awaited, Capture, Extra, FrameRate, Keep, LoadSpec, Questions, Random, Reads, Schedule, Svg, TabUse,
    Task, Timed,
};
#[cfg(test)]
pub use survey::{Control, Way};
pub use survey::{Hider, Lookout, Needs, Place, Refused, Scene, Sight, Sighting, Spot, Survey};
pub use timing::{FrameTiming, LongRun, Mark, Sample, mean};
pub use turns::Turns;
