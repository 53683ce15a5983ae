//! Answers one question: does the candidate commit draw the same picture as the base commit, as fast?

pub mod browser;
pub mod build;
pub mod cli;
pub mod events;
mod explain;
mod jobs;
pub mod judge;
pub mod memory;
mod pages;
pub mod pictures;
pub mod process;
pub mod run;
mod secrets;
pub mod suites;
pub mod trials;
