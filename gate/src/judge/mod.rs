//! What was seen in, verdicts out. Nothing here does I/O.

mod certify;
pub mod check;
mod class;
pub mod distribution;
mod ids;
mod lanes;
mod local;
mod pairing;
pub mod perf;
mod policy;
mod problems;
mod score;
mod tally;
#[cfg(test)]
pub mod tests;
mod tile;
pub mod view;

pub use certify::{Certificate, Loads, certify};
pub use class::{Allowance, breaches};
pub use local::local;
pub use pairing::{Paired, pair, pair_unscored};
pub use policy::Policy;
pub use problems::{has_gone_wrong, has_new_problems};
pub use score::{marks, score, score_portably};
pub use tally::Mark;
pub use tile::distance;
