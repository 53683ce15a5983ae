//! Buffers and samples in, scores and findings out. Nothing here does I/O.

mod buffer;
mod class;
mod ids;
mod lanes;
pub mod perf;
mod score;
mod tally;
mod tile;

pub use buffer::{Buffer, Samples};
pub use class::breaches;
pub use score::{Mark, marks, score, score_portably};
pub use tile::distance;
