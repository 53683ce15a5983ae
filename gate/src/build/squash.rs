//! Finds the commits that a squash was made of, so that a declaration in it reaches no further than it did.

use anyhow::Result;

use super::Repo;
use super::message::{goes_on_after_declaring, lists};
use super::trailers::{Declaring, Key};

/// How many commits are tried as the end of the squashed branch.
const MOST_TIPS: usize = 40;

impl Repo {
    /// The commits of the branch whose merge gives the files of `squash`. None, if it is no squash, or if no ref and no
    /// reflog leads to them.
    pub(super) fn squashed_into(
        &self,
        squash: &Declaring,
        cand: &str,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Declaring>> {
        let is_bounded = |(key, _): &(Key, String)| matches!(key, Key::Intended | Key::ConfigChange);
        if !squash.items.iter().any(is_bounded) || !goes_on_after_declaring(&squash.message) {
            return Ok(Vec::new());
        }
        let Some(parent) = self.git.commit(&format!("{}^", squash.commit)) else { return Ok(Vec::new()) };
        let elsewhere = self.log(&["--all", "--reflog", "--format=%H %P%x1F%s", &format!("^{cand}")])?;
        // The message does not list a branch's merges.
        let may_be_tip =
            |(ids, subject): &(&str, &str)| lists(&squash.message, subject) || ids.split(' ').count() > 2;
        let mut tips =
            Vec::from_iter(elsewhere.lines().filter_map(|line| line.split_once('\x1f')).filter(may_be_tip));
        tips.sort_by_key(|(_, subject)| !lists(&squash.message, subject));
        let files = self.tree_of(&squash.commit)?;
        for tip in tips.iter().filter_map(|(ids, _)| ids.split(' ').next()).take(MOST_TIPS) {
            if self
                .merged(&parent, tip)?
                .is_some_and(|merge| self.tree_of(&merge).is_ok_and(|it| it == files))
            {
                return self.declaring(&[&format!("{parent}..{tip}")]);
            }
        }
        warnings.push(format!(
            "Commit {:.7} is a squash of commits that this repository lacks, so its declarations cover all of them. \
             For a pull request N, `git fetch origin pull/N/head:refs/pull/N/head` brings them.",
            squash.commit
        ));
        Ok(Vec::new())
    }

    fn tree_of(&self, commit: &str) -> Result<String> {
        self.git.call(&["rev-parse", &format!("{commit}^{{tree}}")]).text()
    }
}
