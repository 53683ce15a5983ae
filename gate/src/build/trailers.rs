//! What the commits between the base and the candidate declare in `Gate-Class` and `Gate-Intended` trailers.

use anyhow::{Result, anyhow};
use ground_gate_reports::{Class, Intended};

use super::{Repo, Source};

const FORMAT: &str = "--format=%h%x00%(trailers:key=Gate-Class,valueonly,unfold,separator=%x2C)\
                      %x00%(trailers:key=Gate-Intended,valueonly,unfold,separator=%x2C)";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Declarations {
    /// The loosest class that any commit declares, and which commit, in words.
    pub class: Option<(Class, String)>,
    /// Every case that any commit declares.
    pub intended: Vec<Intended>,
}

impl Repo {
    /// Reads the commits that `cand` has and `base` lacks.
    pub fn declarations(&self, base: &Source, cand: &Source) -> Result<Declarations> {
        let mut found = Declarations::default();
        let (Some(base), Some(cand)) = (&base.snapshot.commit, &cand.snapshot.commit) else {
            return Ok(found);
        };
        // Where a shallow clone cuts the two histories apart, the range would take in commits older than the
        // base, and their declarations with them. Only the candidate's own can be trusted.
        let cut = self.git.shallow().is_some() && self.git.call(&["merge-base", base, cand]).bytes().is_err();
        let count = if cut { "--max-count=1" } else { "--max-count=-1" };

        for line in self.log(&[FORMAT, "--reverse", count, &format!("{base}..{cand}")])?.lines() {
            let [commit, classes, intended] = line.splitn(3, '\0').collect::<Vec<_>>()[..] else { continue };
            let from = format!("the trailer of {commit}");
            for class in items(classes) {
                let class: Class =
                    class.parse().map_err(|why| anyhow!("Gate-Class of commit {commit}: {why}"))?;
                if found.class.as_ref().is_none_or(|(loosest, _)| class > *loosest) {
                    found.class = Some((class, from.clone()));
                }
            }
            for name in items(intended) {
                if found.intended.iter().all(|known| known.name != name) {
                    found.intended.push(Intended { name: name.to_owned(), from: from.clone() });
                }
            }
        }
        Ok(found)
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}
