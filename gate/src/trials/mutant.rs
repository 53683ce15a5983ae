//! A copy of a built site with one replacement made in it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::build;
use crate::process::Scratch;
use crate::suites::checks::files::Globs;

/// Plain text to find in the built files that a glob matches.
#[derive(Debug, Clone, Copy)]
pub struct Place<'a> {
    pub file: &'a str,
    pub find: &'a str,
}

impl Place<'_> {
    /// Each file that has the text, from `site`, with all that it holds. Links are left out, since a write would
    /// follow them. Finding none is an error.
    pub fn locate(self, site: &Path) -> Result<Vec<(PathBuf, String)>> {
        let globs = Globs::new(&[self.file.to_owned()], &[])?;
        let (mut matched, mut found) = (false, Vec::new());
        for entry in build::walk(site) {
            let entry = entry?;
            let name = entry.path().strip_prefix(site)?;
            if entry.file_type().is_file() && globs.matches(&name.to_string_lossy()) {
                matched = true;
                let text = String::from_utf8(fs::read(entry.path())?).ok();
                // A checkout on Windows has other line ends than the config's text.
                let text =
                    text.map(|text| text.replace("\r\n", "\n")).filter(|text| text.contains(self.find));
                found.extend(text.map(|text| (name.to_owned(), text)));
            }
        }
        ensure!(matched, "it matches nothing: no built file is {:?}. Correct its `file`", self.file);
        ensure!(
            !found.is_empty(),
            "it matches nothing: {:?} does not hold {:?}. Copy its `find` from the built file",
            self.file,
            self.find
        );
        Ok(found)
    }
}

/// Deleted when dropped.
#[derive(Debug)]
pub struct Mutant {
    pub site: PathBuf,
    _folder: Scratch,
}

impl Mutant {
    pub fn new(site: &Path, place: Place, replacement: &str) -> Result<Self> {
        let found = place.locate(site)?.into_iter();
        Self::with(site, found.map(|(name, text)| (name, text.replace(place.find, replacement))))
    }

    /// With these texts in place of its files.
    pub fn with(site: &Path, files: impl IntoIterator<Item = (PathBuf, String)>) -> Result<Self> {
        let folder = Scratch::new_in(&std::env::temp_dir()).context("cannot make a temporary folder")?;
        let copy = folder.path().join("site");
        build::copy(site, &copy, site).context("cannot copy the built site")?;
        for (name, text) in files {
            // The copy may be read-only, as its source was.
            fs::remove_file(copy.join(&name))?;
            fs::write(copy.join(name), text)?;
        }
        Ok(Self { site: copy, _folder: folder })
    }
}
