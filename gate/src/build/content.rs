//! `content` in `[build]`: which source paths it names, and whether that leaves anything to judge.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use globset::{GlobBuilder, GlobMatcher};
use ground_gate_scenes::Build;

use super::Listing;
use super::code::code_among;

const NARROW: &str = "name only the folders of posts and their pictures, as in content = [\"posts\"]";

/// The source paths that both sides take from the candidate.
#[derive(Debug)]
pub struct Content {
    /// Of each config that has a say. All must name a path.
    globs: Vec<Globs>,
    /// Symbolic links, each with the path that it leads to.
    links: BTreeMap<String, String>,
    /// Paths that the globs name, and that are no content.
    code: BTreeSet<String>,
}

#[derive(Debug)]
struct Globs {
    wanted: Vec<Pattern>,
    except: Vec<Pattern>,
}

#[derive(Debug)]
struct Pattern {
    written: String,
    glob: GlobMatcher,
}

impl Pattern {
    fn new(written: &str) -> Result<Self> {
        let glob = written.trim_start_matches("./").trim_matches('/');
        let glob = GlobBuilder::new(if matches!(glob, "" | ".") { "**" } else { glob })
            .literal_separator(true)
            .build()
            .context("`content` in [build]")?;
        Ok(Self { written: written.into(), glob: glob.compile_matcher() })
    }

    /// A pattern with no `*` names a file, or a folder with all that it holds.
    fn matches(&self, path: &str) -> bool {
        let depth = if self.written.contains('*') { 1 } else { usize::MAX };
        Path::new(path).ancestors().take(depth).any(|path| self.glob.is_match(path))
    }
}

impl Globs {
    fn new(globs: &[String]) -> Result<Self> {
        let wanted = globs.iter().filter(|glob| !glob.starts_with('!')).map(|glob| Pattern::new(glob));
        let except = globs.iter().filter_map(|glob| glob.strip_prefix('!')).map(Pattern::new);
        Ok(Self { wanted: wanted.collect::<Result<_>>()?, except: except.collect::<Result<_>>()? })
    }
}

impl Content {
    pub fn new(globs: &[&[String]], [base, cand]: [&Listing; 2]) -> Result<Self> {
        let globs = globs.iter().map(|globs| Globs::new(globs)).collect::<Result<_>>()?;
        let (old, mut links) = (base.links()?, cand.links()?);
        // A commit cannot turn the theme into content by linking to it.
        links.retain(|link, target| {
            let is_new = base.paths().all(|path| !Path::new(path).starts_with(&target));
            !Path::new(link).starts_with(&target) && (old.get(link) == Some(target) || is_new)
        });
        let mut content = Self { globs, links, code: BTreeSet::new() };
        for listing in [base, cand] {
            let named = Vec::from_iter(listing.paths().filter(|path| content.names(path)));
            content.code.extend(code_among(listing, &named)?);
        }
        Ok(content)
    }

    /// The path itself, and each that leads to it through a link.
    fn ways_to(&self, path: &str) -> Vec<String> {
        let through = |(link, target): (&String, &String)| {
            let rest = path.strip_prefix(target).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(format!("{link}{rest}"))
        };
        self.links.iter().filter_map(through).chain([path.into()]).collect()
    }

    fn names(&self, path: &str) -> bool {
        let ways = self.ways_to(path);
        let any = |patterns: &[Pattern]| patterns.iter().any(|it| ways.iter().any(|way| it.matches(way)));
        self.globs.iter().all(|globs| any(&globs.wanted) && !any(&globs.except))
    }

    pub fn has(&self, path: &str) -> bool {
        self.names(path) && !self.code.contains(path)
    }

    /// Whether the globs name every file that `folder` could hold.
    pub(super) fn has_all_of(&self, folder: &str) -> bool {
        self.globs.iter().all(|globs| globs.except.is_empty())
            && (self.names(folder) || self.names(&format!("{folder}/any/thing")))
    }

    /// The code among the content that `base` lacks, such as a new post's own script.
    pub fn new_code(&self, base: &Listing) -> Vec<String> {
        let old = BTreeSet::from_iter(base.paths());
        self.code.iter().filter(|path| !old.contains(path.as_str())).cloned().collect()
    }

    pub fn take_in(&mut self, code: &[String]) {
        self.code.retain(|path| !code.contains(path));
    }

    /// Refuses content under which any candidate would pass, and gives notes on what looks like a mistake.
    /// `config` is the gate's, from the repository's root.
    pub fn review(
        &self,
        [base, cand]: [&Listing; 2],
        recipe: &Build,
        config: Option<&str>,
    ) -> Result<Vec<String>> {
        let paths: Vec<&str> = base.paths().chain(cand.paths()).collect();

        let package = Path::new(recipe.dir.as_deref().unwrap_or(".")).join("package.json");
        let steers = |path: &str| Some(path) == config || Path::new(path) == plain(&package);
        if let Some(path) = paths.iter().copied().chain(config).find(|path| steers(path) && self.names(path))
        {
            bail!(
                "`content` in [build] takes in {path:?}, which is not content, so it is too wide: {NARROW}"
            );
        }
        let output = plain(Path::new(recipe.output.as_deref().unwrap_or(".")));
        let is_aside = |path: &str| Some(path) == config || path.split('/').any(|name| name.starts_with('.'));
        let judged = |path: &&str| !self.names(path) && !is_aside(path);
        // A command can reach the whole repository. Without one, only the output is seen.
        let seen = |path: &&str| recipe.command.is_some() || Path::new(path).starts_with(output);
        let mut seen = cand.paths().filter(seen).peekable();
        ensure!(
            seen.peek().is_none() || seen.any(|path| judged(&path)) || cand.unseen().next().is_some(),
            "`content` in [build] takes in every file of the site, so no change could fail: {NARROW}"
        );

        let unseen = |pattern: &Pattern| cand.unseen().any(|folder| pattern.written.starts_with(folder));
        let ways = Vec::from_iter(paths.iter().flat_map(|path| self.ways_to(path)));
        let idle = |pattern: &&Pattern| !ways.iter().any(|way| pattern.matches(way)) && !unseen(pattern);
        let idle = self.globs.iter().take(1).flat_map(|globs| &globs.wanted).filter(idle);
        Ok(Vec::from_iter(idle.map(|Pattern { written, .. }| {
            format!("{written:?} of `content` matches no file on either side: it counts from the repository's root")
        })))
    }
}

fn plain(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}
