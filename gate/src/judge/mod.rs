//! What was seen in, verdicts out. Nothing here does I/O.

mod buffer;
mod certify;
mod change;
pub(crate) mod check;
mod class;
pub(crate) mod coverage;
pub(crate) mod distribution;
mod ids;
mod lanes;
mod local;
mod pairing;
pub mod perf;
mod problems;
mod score;
mod scrolling;
mod tally;
#[cfg(test)]
mod tests;
mod tile;
pub(crate) mod view;

pub use buffer::{Buffer, Samples};
pub(crate) use certify::{Certificate, Loads, certify};
pub(crate) use change::change;
pub(crate) use class::Allowance;
pub use class::breaches;
pub(crate) use coverage::{Canvas, Coverage, Fault, Pose, Rect, Role, Shot};
pub(crate) use local::local;
pub(crate) use pairing::{Paired, pair, pair_unscored};
pub(crate) use problems::has_new_problems;
pub use score::{Mark, marks, score, score_portably};
pub(crate) use scrolling::Scrolling;
pub use tile::distance;
