//! The browsers of a run. Each view goes to its own.

use anyhow::{Context, Result};
use async_trait::async_trait;
use ground_gate_scenes::View;

use super::fleet::Fleet;
use crate::load::{Backend, Lack, LoadRecord, LoadSpec, MemoryBudget, Side};

/// Never empty. The default browser comes first.
pub struct Fleets(pub Vec<Fleet>);

impl Fleets {
    pub fn of(&self, view: &View) -> Option<&Fleet> {
        self.0.iter().find(|fleet| fleet.abilities.browser == view.browser)
    }

    /// All that sets these browsers apart from others.
    pub fn identity(&self) -> String {
        self.0.iter().map(Fleet::identity).collect()
    }
}

#[async_trait(?Send)]
impl Backend for Fleets {
    async fn attempt(
        &self,
        side: &Side,
        view: &View,
        spec: LoadSpec<'_>,
        budget: &MemoryBudget,
    ) -> Result<LoadRecord> {
        let missing = || format!("{} is a view in {1}: add --browser {1}", view.name, view.browser.name());
        self.of(view).with_context(missing)?.attempt(side, view, spec, budget).await
    }

    fn lack(&self, view: &View) -> Option<Lack> {
        self.of(view)?.lack(view)
    }

    fn is_software(&self) -> bool {
        self.0.iter().any(Fleet::is_software)
    }

    async fn busy_share(&self) -> f64 {
        self.0[0].busy_share().await
    }
}
