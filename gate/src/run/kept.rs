//! What one run of `--watch` leaves to the next: its browser, and its build of the base.

use std::cell::RefCell;

use anyhow::Result;
use ground_gate_scenes::Config;

use super::Project;
use crate::browser::{Fleets, Replies};
use crate::build::Batch;

#[derive(Default)]
pub struct Kept {
    batch: RefCell<Option<Batch>>,
    fleet: RefCell<Option<Fleets>>,
    /// All that the browser was started with.
    key: RefCell<String>,
}

impl std::fmt::Debug for Kept {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Kept").finish_non_exhaustive()
    }
}

impl Kept {
    pub(super) fn batch(&self, project: &Project) -> Result<Batch> {
        let batch = self.batch.take().map_or_else(|| Batch::new(project.repo().ok(), "watch"), Ok)?;
        self.batch.replace(Some(batch.clone()));
        Ok(batch)
    }

    /// `None` if the config or a file that it answers requests from has changed.
    pub(super) fn take_fleet(&self, project: &Project, config: &Config) -> Option<Fleets> {
        let replies = Replies::load(&config.serve, project.root()).map(|replies| replies.checksum());
        let key = format!("{:?}", (config, replies.ok()));
        let is_same = self.key.replace(key.clone()) == key;
        self.fleet.take().filter(|_| is_same)
    }

    pub(super) fn keep(&self, fleet: Fleets) {
        self.fleet.replace(Some(fleet));
    }
}
