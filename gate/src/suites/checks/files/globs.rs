//! Chooses files by globs in which `*` stays within a folder and `**` does not.

use anyhow::Result;
use globset::{GlobBuilder, GlobMatcher};

#[derive(Debug)]
pub struct Globs {
    wanted: Vec<GlobMatcher>,
    except: Vec<GlobMatcher>,
}

impl Globs {
    pub fn new(wanted: &[String], except: &[String]) -> Result<Self> {
        let compile = |glob: &String| {
            let glob = glob.trim_start_matches("./").trim_start_matches('/');
            Ok(GlobBuilder::new(glob).literal_separator(true).build()?.compile_matcher())
        };
        let all = |globs: &[String]| globs.iter().map(compile).collect::<Result<_>>();
        Ok(Self { wanted: all(wanted)?, except: all(except)? })
    }

    pub fn matches(&self, path: &str) -> bool {
        self.wanted.iter().any(|glob| glob.is_match(path))
            && !self.except.iter().any(|glob| glob.is_match(path))
    }

    /// Whether a file under `folder` might match.
    pub fn may_reach_into(&self, folder: &str) -> bool {
        let reaches = |glob: &GlobMatcher| {
            let glob = glob.glob().glob();
            let (fixed, wild) = glob.split_at(glob.find(['*', '?', '[', '{']).unwrap_or(glob.len()));
            let descends = wild.contains('/') || wild.contains("**");
            fixed.starts_with(&format!("{folder}/")) || descends && folder.starts_with(fixed)
        };
        let left_out =
            |glob: &GlobMatcher| glob.glob().glob().ends_with("**") && glob.is_match(format!("{folder}/*"));
        self.wanted.iter().any(reaches) && !self.except.iter().any(left_out)
    }

    /// The wanted globs that match none of `paths`.
    pub fn idle(&self, paths: &[&str]) -> impl Iterator<Item = &str> {
        let idle = self.wanted.iter().filter(|glob| !paths.iter().any(|path| glob.is_match(path)));
        idle.map(|glob| glob.glob().glob())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_globs_that_descend_reach_into_a_folder() {
        let reaches = |wanted: &str, except: &str| {
            Globs::new(&[wanted.to_owned()], &[except.to_owned()]).unwrap().may_reach_into("lib/engine")
        };
        for glob in ["**", "**/*.js", "lib/*/a.js", "lib/engine/a.js", "./lib/eng*/**"] {
            assert!(reaches(glob, "lib/engine/*"), "{glob}");
        }
        for glob in ["*.js", "lib/*.js", "site/**", "lib/engine2/a.js"] {
            assert!(!reaches(glob, "other"), "{glob}");
        }
        assert!(!reaches("**", "lib/**"));
    }
}
