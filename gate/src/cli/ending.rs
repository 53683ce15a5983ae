//! What a command leaves when it reaches no verdict: never an earlier one, and always the reason.

use anstream::eprintln;
use anyhow::Result;
use ground_gate_reports::{Folder, append_failure_to_job_summary, plain};

use crate::secrets::Secrets;

pub fn masked(message: &str) -> String {
    Secrets::find([], &[]).mask(message)
}

/// A report's folder that says why it has no report, unless it gets one. A signal drops it.
pub struct Unfinished<'a> {
    folder: &'a Folder,
    why: Option<String>,
}

impl<'a> Unfinished<'a> {
    pub fn new(folder: &'a Folder) -> Self {
        Self { folder, why: Some("the run was cancelled before a verdict".into()) }
    }

    pub fn end<T>(mut self, outcome: Result<T>) -> Result<T> {
        self.why = outcome.as_ref().err().map(|error| masked(&format!("{error:#}")));
        outcome
    }
}

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        // The first error is the one to report, even if the folder cannot say so.
        let _ = self.why.as_ref().map(|why| self.folder.publish_failure(why));
    }
}

/// Says why on the terminal and in the job's summary.
pub fn tell_failure(message: &str) {
    let message = masked(message);
    eprintln!("error: {}", Vec::from_iter(message.lines().map(plain)).join("\n"));
    let _ = append_failure_to_job_summary(&message);
}
