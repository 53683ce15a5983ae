//! The source that a declaration stands for: its commit, merged onto the base.

use std::fs;

use anyhow::Result;

use super::git::Call;
use super::{Repo, Source, Trailer, checkout};
use crate::process::Scratch;

impl Repo {
    fn contains(&self, commit: &str, ancestor: &str) -> bool {
        self.git.call(&["merge-base", "--is-ancestor", ancestor, commit]).bytes().is_ok()
    }

    /// A commit in the gate's own store, the same in every run. Lines in conflict are taken from `commit`. `None` if
    /// the two cannot be merged even so.
    pub(super) fn merged(&self, onto: &str, commit: &str) -> Result<Option<String>> {
        if self.contains(commit, onto) {
            return Ok(Some(commit.into()));
        }
        // `git merge-tree` can do this only since 2.43. The checkout is sparse, and has no files.
        let scratch = Scratch::new_in(self.git.store.path())?;
        let dir = scratch.path();
        checkout::borrow(&self.git, dir)?;
        fs::write(dir.join(".git/HEAD"), format!("{onto}\n"))?;
        fs::create_dir_all(dir.join(".git/info"))?;
        fs::write(dir.join(".git/info/sparse-checkout"), "!/*\n")?;
        let date = self.log(&["-1", "--format=%cI", commit])?;
        let call = |args: &[&str]| {
            let settings =
                ["core.sparseCheckout=true", "core.sparseCheckoutCone=false", "rerere.enabled=false"];
            let mut call = Call::new(dir, &[&settings.map(|it| ["-c", it]).concat(), args].concat());
            for who in ["GIT_AUTHOR", "GIT_COMMITTER"] {
                for (what, value) in
                    [("NAME", "ground-gate"), ("EMAIL", "ground-gate@localhost"), ("DATE", &date)]
                {
                    call = call.env(&format!("{who}_{what}"), value);
                }
            }
            self.git.writing_to_store(call)
        };
        call(&["read-tree", "--reset", "-u", onto]).bytes()?;
        let plainly = ["--no-ff", "--no-gpg-sign", "--no-verify-signatures", "--no-log", "-m", "Merge"];
        let merge =
            call(&[&["merge", "--strategy-option=theirs", commit], &plainly[..]].concat()).output()?;
        merge.status.success().then(|| call(&["rev-parse", "HEAD"]).text()).transpose()
    }

    /// The commits of `trailers`, merged in turn onto as much of `base` as `cand` has.
    pub fn as_declared(&self, [base, cand]: [&Source; 2], trailers: &[&Trailer]) -> Result<Source> {
        let [base, cand] = [base, cand].map(|side| side.snapshot.commit.clone().unwrap_or_default());
        let mut source = self.git.call(&["merge-base", &base, &cand]).text().unwrap_or(base);
        let is_last = |it: &Trailer, later: &[&Trailer]| {
            later.iter().all(|own| !self.contains(&own.commit, &it.commit))
        };
        let mut names = Vec::new();
        for (at, trailer) in trailers.iter().enumerate() {
            if !is_last(trailer, &trailers[at + 1..]) {
                continue;
            }
            let mut commit = trailer.commit.clone();
            if let Some(original) = &trailer.original {
                let parent = self.git.commit(&format!("{commit}^")).unwrap_or(commit);
                commit = self.merged(&parent, original)?.unwrap_or_else(|| original.clone());
            }
            source = self.merged(&source, &commit)?.unwrap_or(commit);
            names.push(format!("{:.7}", trailer.original.as_ref().unwrap_or(&trailer.commit)));
        }
        Ok(self.resolve(&source)?.named(names.join(" and ")))
    }
}
