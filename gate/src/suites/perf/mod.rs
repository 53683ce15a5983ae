//! The perf and load suites: rounds of base, candidate and control in rotating order.

mod figures;
mod filming;
mod frames;
mod load;
pub(super) mod rounds;
mod tolerance;

use anyhow::Result;
pub use figures::{figures, is_about};
use frames::Frames;
use ground_gate_scenes::{Perf, Suite, View};
use load::Loading;
use rounds::{Outcome, take_rounds};

use crate::judge::Policy;
use crate::load::{Loader, Side};

/// `arms` are the base, the candidate and the control, each behind a server of its own. Nothing else runs meanwhile.
/// With `fresh`, a page is timed even if both builds give it the same bytes.
pub async fn run(
    loader: &Loader<'_>,
    policy: &Policy,
    (suite, fresh): (Suite, bool),
    views: &[View],
    arms: [&Side; 3],
) -> Result<Outcome> {
    let Perf { network, turns: by, .. } = policy.perf;
    if suite == Suite::Load {
        let far = futures::future::try_join_all(arms.map(|arm| arm.over(network))).await?;
        return take_rounds(loader, policy, views, &Loading { loader, arms, far: &far, network, fresh })
            .await;
    }
    take_rounds(loader, policy, views, &Frames { loader, arms, by, paced: Default::default() }).await
}
