//! The scorer, the classes, the perf rules, the pictures, and the two commands that need no browser.

mod claims;
mod classes;
mod compare;
mod exr_windows;
mod fixtures;
mod perf_rows;
mod pictures;
mod reference;
mod released;
mod scores;
