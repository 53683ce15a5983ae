//! What `audit` and `calibrate` share: the site to try, and the folder for what they find.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use ground_gate_reports::Folder;
use ground_gate_scenes::unknown_name;

use super::{flags, progress};
use crate::build::WORKTREE;
use crate::run::{Origin, Project};
use crate::trials::Rig;

#[derive(Debug, Clone, clap::Args)]
pub struct Subject {
    #[command(flatten)]
    place: flags::Where,
    /// The commit to build and change a copy of, or WORKTREE
    #[arg(long, value_name = "REF", default_value = WORKTREE)]
    cand: String,
    /// A built site to change a copy of
    #[arg(long, value_name = "DIR")]
    cand_dist: Option<PathBuf>,
    /// Only these of a case's backends: webgl, webgpu
    #[arg(long, value_delimiter = ',', value_name = "BACKENDS")]
    backends: Vec<String>,
    /// Only viewports at these device scale factors
    #[arg(long, value_delimiter = ',', value_name = "SCALES")]
    dsf: Vec<f64>,
    #[command(flatten)]
    output: flags::Output,
    #[command(flatten)]
    browser: flags::Browser,
}

/// A trial's folder, which is claimed first so that no earlier result outlives a failed start.
pub struct Trial {
    pub project: Project,
    folder: Folder,
    name: &'static str,
}

impl Subject {
    /// `name` is that of the folder, and of the two files in it.
    pub fn open(&self, name: &'static str) -> Result<Trial> {
        let place = self.place.find()?;
        let (folder, _) = self.output.claim(&place.root, name)?;
        Ok(Trial { project: place.open()?, folder, name })
    }

    pub async fn with_rig<T>(
        &self,
        trial: &Trial,
        work: impl AsyncFnOnce(&mut Rig) -> Result<T>,
    ) -> Result<T> {
        let origin = self.cand_dist.clone().map_or(Origin::Ref(self.cand.clone()), Origin::Folder);
        let what =
            flags::What { backends: self.backends.clone(), dsf: self.dsf.clone(), ..Default::default() };
        let (how, events) = ((what.selection()?, &self.browser.browsing()?), progress::listener());
        work(&mut Rig::start(&trial.project, &origin, how, trial.folder.staging(), &events).await?).await
    }
}

impl Trial {
    /// Gives the path of the Markdown.
    pub fn publish(&self, data: &impl serde::Serialize, markdown: &str) -> Result<PathBuf> {
        let [json, md] = ["json", "md"].map(|ending| format!("{}.{ending}", self.name));
        self.folder
            .publish_files(&[(&json, &(serde_json::to_string_pretty(data)? + "\n")), (&md, markdown)])?;
        Ok(self.folder.path().join(md))
    }
}

/// The entries that `only` names, or all of them.
pub fn chosen<'a, T>(kind: &str, all: &'a [T], only: &[String], name: fn(&T) -> &str) -> Result<Vec<&'a T>> {
    let only = flags::names(only);
    match only.iter().find(|wanted| all.iter().all(|entry| name(entry) != *wanted)) {
        Some(unknown) => Err(anyhow!(unknown_name(kind, unknown, all.iter().map(name)))),
        None => Ok(all
            .iter()
            .filter(|entry| only.is_empty() || only.iter().any(|it| it == name(entry)))
            .collect()),
    }
}
