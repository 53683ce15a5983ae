//! A forbidden or required pattern, in sources, in changed lines or in built files.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ground_gate_scenes::{Pattern, Within};

use super::Tree;
use super::globs::Globs;
use super::matcher::Matcher;
use super::tree::{Finding, Unseen, count, unseen_submodule, without_bom};
use crate::build::{Listing, changed_lines, walk};
use crate::process::Scratch;

pub struct Search<'a> {
    pattern: &'a Pattern,
    globs: Globs,
    matcher: Matcher,
}

impl<'a> Search<'a> {
    pub fn new(pattern: &'a Pattern) -> Result<Self> {
        let globs = Globs::new(&pattern.files, &pattern.except)?;
        Ok(Self { pattern, globs, matcher: Matcher::new(&pattern.regex, pattern.loose)? })
    }

    pub fn limit(&self) -> String {
        let amount = if self.pattern.required { "at least one" } else { "no" };
        format!("{amount} match of {}", self.pattern.regex)
    }

    /// `None` for a search of changed lines, which takes both trees.
    pub fn in_tree(&self, tree: &Tree) -> Option<Result<Finding>> {
        match self.pattern.within {
            Within::Sources => Some(tree.listing().and_then(|listing| self.in_sources(&listing))),
            Within::Built => Some(self.in_site(tree.site)),
            Within::ChangedLines => None,
        }
    }

    fn in_sources(&self, listing: &Listing) -> Result<Finding> {
        self.refuse_gaps(listing.unseen())?;
        let paths: Vec<_> = listing.paths().filter(|path| self.globs.matches(path)).collect();
        let (mut read, mut hits) = (Vec::new(), Vec::new());
        let search = |path: &str, bytes: &[u8]| {
            read.push(path.to_owned());
            hits.extend(self.hits(path, bytes));
        };
        listing.read_each(&paths, search).map_err(|error| Unseen(format!("{error:#}")))?;
        self.judge(&read, count(read.len(), "file", "files"), hits)
    }

    fn in_site(&self, site: &Path) -> Result<Finding> {
        let site = site.canonicalize()?;
        let (mut read, mut hits) = (Vec::new(), Vec::new());
        for entry in walk(&site) {
            let file = entry?.into_path();
            let path = file.strip_prefix(&site)?.to_string_lossy().into_owned();
            let is_served =
                || file.canonicalize().is_ok_and(|real| real.starts_with(&site) && real.is_file());
            if self.globs.matches(&path) && is_served() {
                let bytes =
                    std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
                hits.extend(self.hits(&path, &bytes));
                read.push(path);
            }
        }
        self.judge(&read, count(read.len(), "built file", "built files"), hits)
    }

    pub fn in_changes(&self, base: &Tree, cand: &Tree) -> Result<Finding> {
        let (old, new) = (base.listing()?, cand.listing()?);
        let changed = old.changed(&new);
        self.refuse_gaps(old.unseen().chain(new.unseen()).filter(|module| changed.contains(module)))?;
        let watched: BTreeSet<_> =
            old.paths().chain(new.paths()).filter(|path| self.globs.matches(path)).collect();

        let scratch = Scratch::new_in(&std::env::temp_dir())?;
        let (mut lines, mut hits) = (0, Vec::new());
        for path in watched.intersection(&changed) {
            let read = |listing: &Listing| listing.read(path).map_err(|error| Unseen(format!("{error:#}")));
            let (before, after) = (read(&old)?.unwrap_or_default(), read(&new)?.unwrap_or_default());
            for line in changed_lines(without_bom(&before), without_bom(&after), &scratch)? {
                lines += 1;
                let change = if line.added { "added" } else { "removed" };
                let found = self.matcher.find(line.text.as_bytes());
                hits.extend(
                    found.iter().map(|hit| format!("{path}:{}: {} ({change})", line.number, hit.excerpt)),
                );
            }
        }
        self.judge(&Vec::from_iter(watched), count(lines, "changed line", "changed lines"), hits)
    }

    fn hits(&self, path: &str, bytes: &[u8]) -> impl Iterator<Item = String> {
        let found = self.matcher.find(without_bom(bytes));
        found.into_iter().map(move |hit| format!("{path}:{}: {}", hit.line, hit.excerpt))
    }

    fn refuse_gaps<'m>(&self, mut submodules: impl Iterator<Item = &'m str>) -> Result<()> {
        submodules
            .find(|module| self.globs.may_reach_into(module))
            .map_or(Ok(()), |it| Err(unseen_submodule(it)))
    }

    /// `searched` says in words how much of `files` was looked at.
    fn judge(&self, files: &[impl AsRef<str>], searched: String, mut hits: Vec<String>) -> Result<Finding> {
        let Pattern { regex, files: globs, required, .. } = self.pattern;
        ensure!(!files.is_empty(), Unseen(format!("no file matches {}", globs.join(", "))));
        let value = format!("{} in {searched}", count(hits.len(), "match", "matches"));
        let failure = match hits.first() {
            None if *required => Some(format!("nothing in {searched} matches {regex}")),
            Some(first) if !required => Some(format!("a forbidden pattern is at {first}")),
            _ => None,
        };
        let files: Vec<_> = files.iter().map(AsRef::as_ref).collect();
        hits.extend(self.globs.idle(&files).map(|glob| format!("no file matches {glob}")));
        Ok(Finding { files: files.len(), ..Finding::judged(value, failure, hits) })
    }
}
