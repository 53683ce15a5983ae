//! The data model of a ground-gate report, and one renderer per format.

mod model;

pub use model::*;
