//! What a command leaves when it reaches no verdict: never an earlier one, and always the reason.

use anstream::eprintln;
use anyhow::Result;
use clap::Parser;
use ground_gate_reports::{Folder, append_failure_to_job_summary, plain};

use super::Command;
use crate::secrets::Secrets;

/// The flags that decide which folder a run reports to.
const NAMING: [&str; 8] =
    ["--out", "--label", "--repo", "--base", "--cand", "--base-dist", "--cand-dist", "--shard"];

fn masked(message: &str) -> String {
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

/// For a `run` whose flags were refused: replaces the report in the folder that it would have taken.
pub fn withdraw_report(message: &str) -> Option<()> {
    let mut given = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let mut words = Vec::from_iter(given.by_ref().take(2));
    while let Some(word) = given.next() {
        let flag = if NAMING.contains(&word.as_str()) {
            format!("{word}={}", given.next().unwrap_or_default())
        } else {
            word
        };
        if NAMING.iter().any(|own| flag.starts_with(&format!("{own}="))) {
            words.push(flag);
            if Command::try_parse_from(&words).is_err() {
                words.pop();
            }
        }
    }
    let Command::Run(args) = Command::try_parse_from(words).ok()? else { return None };
    let root = args.place.find().map(|place| place.root).ok().or(args.output.out.clone())?;
    if args.output.out.is_none() && !root.join(".ground-gate").exists() {
        return None;
    }
    args.claim(&root).ok()?.0.publish_failure(&masked(message)).ok().map(drop)
}
