//! What a command says at its end. If it reaches no verdict, it leaves no earlier one, and always the reason.

use std::path::Path;

use anstream::{eprintln, println};
use anyhow::Result;
use ground_gate_reports::{
    Folder, Report, annotations, append_failure_to_job_summary, append_job_summary, plain, summary,
};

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

/// Gives the verdict on the terminal, and in a GitHub job to its summary and the changed lines.
pub fn tell(report: &Report, report_md: &Path) -> Result<()> {
    append_job_summary(report)?;
    // Shards would repeat what `merge` says.
    if std::env::var_os("GITHUB_ACTIONS").is_some_and(|it| it == "true") && report.options.shard.is_none() {
        annotations(report).iter().for_each(|line| println!("{line}"));
    }
    println!("{}", summary(report, report_md));
    Ok(())
}
