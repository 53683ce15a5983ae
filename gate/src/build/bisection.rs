//! Drives `git bisect` in a repository of the gate's own, which borrows the user's history and has no files.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use ground_gate_reports::Verdict;

use super::git::Call;
use super::{Repo, checkout};
use crate::process::Scratch;

/// A search for the first bad commit.
#[derive(Debug)]
pub struct Bisection {
    dir: Scratch,
    skipped: BTreeSet<String>,
}

impl Bisection {
    /// `good` and `bad` are commit ids.
    pub fn start(repo: &Repo, good: &str, bad: &str) -> Result<Self> {
        let this = Self { dir: Scratch::new_in(repo.git.store.path())?, skipped: BTreeSet::new() };
        checkout::borrow(&repo.git, this.dir.path())?;
        this.git(&["merge-base", "--is-ancestor", good, bad]).bytes().ok().with_context(|| {
            format!(
                "{good:.7} is not an ancestor of {bad:.7}: give --base the commit that `git merge-base` names"
            )
        })?;
        this.git(&["update-ref", "--no-deref", "HEAD", bad]).bytes()?;
        this.git(&["bisect", "start", "--no-checkout", bad, good]).bytes()?;
        Ok(this)
    }

    fn git(&self, args: &[&str]) -> Call {
        Call::new(self.dir.path(), args)
    }

    /// The commits that could still be the first bad one, the oldest first.
    pub fn suspects(&self) -> Result<Vec<String>> {
        let range = [
            "rev-list",
            "--topo-order",
            "--reverse",
            "refs/bisect/bad",
            "--not",
            "--glob=refs/bisect/good-*",
        ];
        Ok(self.git(&range).text()?.lines().map(str::to_owned).collect())
    }

    /// The commit to try, until nothing more can be learnt.
    pub fn next(&self) -> Result<Option<String>> {
        let mut untried = self.suspects()?;
        // The newest suspect is the one known to be bad.
        untried.pop();
        untried.retain(|commit| !self.skipped.contains(commit));
        let proposed = self.git(&["rev-parse", "BISECT_HEAD"]).text()?;
        Ok(untried.contains(&proposed).then_some(proposed))
    }

    /// INCOMPLETE skips the commit.
    pub fn mark(&mut self, commit: &str, verdict: Verdict) -> Result<()> {
        let term = match verdict {
            Verdict::Pass => "good",
            Verdict::Fail => "bad",
            Verdict::Incomplete => {
                self.skipped.insert(commit.to_owned());
                "skip"
            }
        };
        let output = self.git(&["bisect", term, commit]).output()?;
        // Git answers 2 when only skipped commits are left.
        ensure!(
            matches!(output.status.code(), Some(0 | 2)),
            "git bisect failed{}",
            super::log::quote(&output.stderr)
        );
        Ok(())
    }
}
