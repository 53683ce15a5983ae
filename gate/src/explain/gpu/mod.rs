//! Aligns the draws of two builds, and names the earliest differences that reach the picture.

mod align;
mod compare;
mod findings;
mod preprocess;
mod shader;
mod tokens;
pub mod trace;
mod values;

use findings::Finding;
use ground_gate_reports::Cause;
use ground_gate_server::Site;
pub use trace::Trace;

use super::places::Places;

const MOST_CAUSES: usize = 10;

#[derive(Default)]
pub struct Explanation {
    /// The likeliest first.
    pub causes: Vec<Cause>,
    /// The pass of the first cause. Unlike the pixels of passes, this sees depth targets and compute passes.
    pub first_pass: Option<String>,
}

pub fn explain(traces: [&Trace; 2], candidate: &Site) -> Explanation {
    let findings = compare::differences(traces);
    let first_pass = findings.first().map(|finding| finding.pass.clone());
    let mut places = Places::new(candidate);
    let placed = |Finding { mut cause, stack, .. }| {
        cause.place = stack.and_then(|at| places.own_call(traces[1].stacks.get(at)?));
        cause
    };
    Explanation { causes: findings.into_iter().take(MOST_CAUSES).map(placed).collect(), first_pass }
}
