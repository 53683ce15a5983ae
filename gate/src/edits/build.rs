//! The files of one build.

use std::collections::BTreeMap;
use std::fs::File;

use anyhow::{Context, Result};
use blake3::Hash;
use ground_gate_server::{ORIGIN, Routes, Site};
use rayon::prelude::*;
use url::Url;

use crate::pages::{files, is_html, url_of};

/// A script, stylesheet or page that is larger is not parsed, and is one edit.
pub const MOST_BYTES: u64 = 16 << 20;
/// Nor is one whose brackets go deeper.
const MOST_DEPTH: usize = 5000;

pub struct Build<'a> {
    pub site: &'a Site,
    pub routes: Routes,
    /// By its path from the root, a checksum of each file.
    pub files: BTreeMap<String, Hash>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Page,
    Sheet,
    Script,
    SourceMap,
    Other,
}

pub fn extension(file: &str) -> String {
    file.rsplit_once('.').map(|(_, own)| own.to_ascii_lowercase()).unwrap_or_default()
}

pub fn format_of(file: &str) -> Format {
    match extension(file).as_str() {
        _ if is_html(file.as_ref()) => Format::Page,
        "css" => Format::Sheet,
        "js" | "mjs" | "cjs" => Format::Script,
        "map" => Format::SourceMap,
        _ => Format::Other,
    }
}

pub fn is_too_deep(text: &str) -> bool {
    let mut depth = 0_usize;
    text.bytes().any(|byte| {
        depth = match byte {
            b'(' | b'[' | b'{' => depth + 1,
            b')' | b']' | b'}' => depth.saturating_sub(1),
            _ => depth,
        };
        depth > MOST_DEPTH
    })
}

impl<'a> Build<'a> {
    pub fn list(site: &'a Site) -> Result<Self> {
        let checksum = |file: std::path::PathBuf| {
            let path = site.root.join(&file);
            let read =
                File::open(&path).and_then(|it| Ok(blake3::Hasher::new().update_reader(it)?.finalize()));
            Ok((
                file.to_string_lossy().into(),
                read.with_context(|| format!("cannot read {}", path.display()))?,
            ))
        };
        let files = files(&site.root)?.into_par_iter().map(checksum).collect::<Result<_>>()?;
        Ok(Self { site, routes: site.routes()?, files })
    }

    pub fn of_format(&self, format: Format) -> Vec<&str> {
        self.files.keys().map(String::as_str).filter(|file| format_of(file) == format).collect()
    }

    /// `None` for a file past the limit, and for one that the server would not give, as through a link.
    pub fn bytes(&self, file: &str) -> Option<Vec<u8>> {
        let path = self.site.root.join(self.routes.file(self.url(file).path())?);
        (path.metadata().ok()?.len() <= MOST_BYTES).then(|| std::fs::read(path).ok())?
    }

    pub fn text(&self, file: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes(file)?).trim_start_matches('\u{feff}').into())
    }

    pub fn url(&self, file: &str) -> Url {
        let url = format!("{ORIGIN}{}{}", self.site.base_path, url_of(file.as_ref()));
        url.parse().expect("a path follows the origin")
    }

    /// The file that a URL in `at` leads to.
    pub fn resolve(&self, at: &Url, written: &str) -> Option<String> {
        let url =
            at.join(written).ok().filter(|url| url.origin() == at.origin() && !written.starts_with('#'))?;
        self.routes.file(url.path())
    }

    /// What a URL stands for, whatever its file is named: the contents of that file, or else the URL itself.
    pub fn identity(&self, at: &Url, written: &str) -> String {
        let file = self.resolve(at, written).filter(|file| format_of(file) != Format::Page);
        match file.and_then(|file| self.files.get(&file)) {
            Some(checksum) => {
                format!(
                    "{}{}",
                    &checksum.to_hex()[..16],
                    &written[written.find('#').unwrap_or(written.len())..]
                )
            }
            None if written.starts_with('#') => written.into(),
            None => at.join(written).map_or(written.into(), Into::into),
        }
    }
}
