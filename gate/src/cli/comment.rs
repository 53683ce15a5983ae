//! `ground-gate comment`: shows a report in its pull request.

use std::path::PathBuf;

use anstream::println;
use anyhow::Result;
use ground_gate_reports::{Verdict, load, plain};

use crate::github::{PullRequest, Refused};

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The report's folder
    #[arg(value_name = "DIR")]
    report: PathBuf,
}

/// It succeeds whatever the report's verdict, and also where GitHub gives a run no right to comment.
pub async fn run(Args { report: folder }: Args) -> Result<Verdict> {
    let elsewhere = "The report is in the summary and the artifact of this run.";
    let notes = match PullRequest::of_this_run()? {
        None => vec!["This run is of no pull request, so there is nothing to comment on.".into()],
        Some(pull) => {
            let report = load(&folder).inspect_err(|error| println!("{}", plain(&error.to_string()))).ok();
            match pull.show(report.as_ref(), &folder).await {
                Err(error) if error.is::<Refused>() && pull.is_from_fork => {
                    vec![format!("A pull request from a fork gets no comment. {elsewhere}")]
                }
                Err(error) if error.is::<Refused>() => {
                    vec![format!("{error}: give the job the permission `pull-requests: write`. {elsewhere}")]
                }
                outcome => outcome?,
            }
        }
    };
    notes
        .iter()
        .for_each(|note| println!("::warning title=ground-gate::{}", plain(note).replace('%', "%25")));
    Ok(Verdict::Pass)
}
