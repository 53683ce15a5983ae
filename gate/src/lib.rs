//! Answers one question: does the candidate commit draw the same picture as the base commit, as fast?
//!
//! This is a program. It has a library only so that its tests and benchmarks can reach `internals`.

mod browser;
mod build;
mod cli;
mod edits;
mod events;
mod explain;
mod explore;
mod github;
mod host;
mod jobs;
mod judge;
mod load;
mod memory;
mod pages;
mod pictures;
mod process;
mod run;
mod secrets;
mod suites;
mod text;
mod trials;

pub use cli::main;

#[doc(hidden)]
pub mod internals {
    pub use crate::browser::{Launch, play, read_canvases, start_chrome};
    pub use crate::edits::find as find_edits;
    pub use crate::judge::perf::{judge_row, looks, median, wants_more};
    pub use crate::judge::{Mark, breaches, distance, marks, score, score_portably};
    pub use crate::load::{Buffer, Capture, Keep, MemoryBudget, Reads, Samples, Side, Task, hosted};
    pub use crate::memory::return_freed_frames;
    pub use crate::pictures::{decode_png, read, thumbnail, write_difference, write_sweep};
}
