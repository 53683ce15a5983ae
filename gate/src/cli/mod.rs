//! The command line: one module a command, and the one place where outcomes become exit codes.
//!
//! Commands print with anstream's macros, which do not panic on a closed pipe.

mod accept;
mod audit;
mod bisect;
mod cache;
mod calibrate;
mod comment;
mod compare;
mod demo;
mod doctor;
mod ending;
mod flags;
mod init;
mod list;
mod merge;
mod progress;
mod refused;
mod report;
mod run;
mod trial;
mod watch;

use std::process::ExitCode;

use anstream::println;
use clap::{CommandFactory, Parser};
use ground_gate_reports::Verdict;
use tokio::signal::unix::{SignalKind, signal};

/// Does the candidate commit draw the same picture as the base commit, as fast?
///
/// Exit codes: 0 PASS, 1 FAIL, 3 INCOMPLETE, 2 the gate could not run.
#[derive(Debug, Parser)]
#[command(name = "ground-gate", version, args_override_self = true)]
enum Command {
    /// Build two commits, drive both in Chrome, and give a verdict
    Run {
        #[command(flatten)]
        args: run::Args,
        /// Run again whenever a file is saved, in the same browser, until interrupted
        #[arg(long, conflicts_with_all = ["shard", "save_site"])]
        watch: bool,
    },
    /// Declare the changes that the last run failed, in a new commit
    Accept(accept::Args),
    /// Compare two PNG or two EXR files
    Compare(compare::Args),
    /// Judge and render a stored report.json again, without a browser
    Report(report::Args),
    /// Join the reports of a sharded run
    Merge(merge::Args),
    /// Show a report, with its pictures, in the pull request of this GitHub workflow
    Comment(comment::Args),
    /// Name the first commit, after --base and up to --cand, that broke a view, a check or a metric
    Bisect(run::Args),
    /// Plant faults in a built site, and see which the gate catches
    Audit(audit::Args),
    /// Measure rounding against real errors on your own scenes, and propose limits
    Calibrate(calibrate::Args),
    /// Gate a small repository with a planted regression
    Demo(demo::Args),
    /// Write a config for this site
    Init(init::Args),
    /// Say which browser and renderer the gate finds, and what they support
    Doctor(doctor::Args),
    /// Print the views and checks that a run would take
    List(list::Args),
    /// Show or prune the cache of builds
    Cache(cache::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of ground-gate.toml
    Schema,
}

impl Command {
    async fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Run { args, watch: false } => run::run(args).await,
            Self::Run { args, watch: true } => watch::run(args).await,
            Self::Comment(args) => comment::run(args).await,
            Self::Accept(args) => accept::run(args).await,
            Self::Compare(args) => compare::run(args).await,
            Self::Report(args) => report::run(args).await,
            Self::Merge(args) => merge::run(args).await,
            Self::Bisect(args) => bisect::run(args).await,
            Self::Audit(args) => audit::run(args).await,
            Self::Calibrate(args) => calibrate::run(args).await,
            Self::Demo(args) => demo::run(args).await,
            Self::Init(args) => init::run(args).await,
            Self::Doctor(args) => doctor::run(args).await,
            Self::List(args) => list::run(args).await,
            Self::Cache(args) => cache::run(args).await,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "ground-gate", &mut script);
                println!("{}", String::from_utf8_lossy(&script).trim_end());
                Ok(Verdict::Pass)
            }
            Self::Schema => {
                println!("{:#}", ground_gate_scenes::json_schema());
                Ok(Verdict::Pass)
            }
        }
    }

    /// A signal drops the command's future, and with it every process and temporary folder that it holds.
    async fn run_until_signalled(self) -> anyhow::Result<Verdict> {
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let mut hangup = signal(SignalKind::hangup())?;
        tokio::select! {
            _ = hangup.recv() => anyhow::bail!("the terminal closed before a verdict"),
            outcome = self.run() => outcome,
            _ = interrupt.recv() => anyhow::bail!("interrupted before a verdict"),
            _ = terminate.recv() => anyhow::bail!("terminated before a verdict"),
        }
    }
}

pub fn main() -> ExitCode {
    crate::memory::return_freed_frames();
    let command = match Command::try_parse() {
        Ok(command) => command,
        Err(error) if !error.use_stderr() || std::env::args_os().len() < 2 => error.exit(),
        Err(error) => {
            let message = error.to_string();
            let message = message.trim_start_matches("error: ");
            refused::withdraw_report(message);
            ending::tell_failure(message);
            return ExitCode::from(2);
        }
    };
    let outcome = tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome = runtime.block_on(command.run_until_signalled());
        runtime.shutdown_background();
        outcome
    });
    ExitCode::from(match outcome {
        Ok(Verdict::Pass) => 0,
        Ok(Verdict::Fail) => 1,
        Ok(Verdict::Incomplete) => 3,
        Err(error) => {
            ending::tell_failure(&format!("{error:#}"));
            2
        }
    })
}

#[test]
fn the_commands_are_well_formed() {
    Command::command().debug_assert();
}
