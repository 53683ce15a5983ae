//! The pages of one built site: its HTML files, and the stories of a Storybook.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ground_gate_server::{Site, locked};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;

use crate::build::walk;

/// What would end a path, split a list of names, or make a name a glob.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'*').add(b',').add(b'?').add(b'\\');

#[derive(Deserialize)]
struct StoryIndex {
    /// `stories` until Storybook 7.
    #[serde(alias = "stories")]
    entries: BTreeMap<String, Story>,
}

#[derive(Deserialize)]
struct Story {
    #[serde(rename = "type")]
    kind: Option<String>,
}

/// Every file of a site, by its path from the root.
pub fn files(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walk(root) {
        let path = entry?.into_path();
        let name = path.strip_prefix(root)?;
        let is_installed = name.iter().any(|part| part == "node_modules" || part == ".ground-gate");
        if path.is_file() && !is_installed {
            files.push(name.to_owned());
        }
    }
    Ok(files)
}

/// A file's own URL.
pub fn url_of(file: &Path) -> String {
    let encode = |c: char| match c.is_ascii() {
        true => utf8_percent_encode(&c.to_string(), ESCAPED).to_string(),
        false => c.into(),
    };
    format!("/{}", String::from_iter(file.to_string_lossy().chars().map(encode)))
}

pub fn is_html(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| ["html", "htm"].iter().any(|own| extension.eq_ignore_ascii_case(own)))
}

/// The URL of each page, as a visitor of GitHub Pages has it, with its file.
pub(super) fn pages(Site { root, upstream, .. }: &Site) -> Result<BTreeMap<String, PathBuf>> {
    if let Some(upstream) = upstream {
        return Ok(locked(&upstream.found).pages.clone());
    }
    let files = files(root)?;
    let (mut pages, mut storybooks) = (BTreeMap::new(), Vec::new());
    for frame in files.iter().filter(|file| file.ends_with("iframe.html")) {
        for (id, mode) in stories(&root.join(frame))? {
            let id = String::from_iter(url::form_urlencoded::byte_serialize(id.as_bytes()));
            pages.insert(format!("{}?id={id}&viewMode={mode}", url_of(frame)), root.join(frame));
            storybooks.extend(frame.parent());
        }
    }
    storybooks.dedup();
    // What else is in a Storybook is Storybook's own.
    let is_storybooks = |file: &Path| {
        let mut inner = storybooks.iter().filter_map(|folder| file.strip_prefix(folder).ok()?.to_str());
        inner.any(|name| name == "index.html" || name == "iframe.html" || name.starts_with("sb-"))
    };
    for file in files.iter().filter(|file| is_html(file) && !is_storybooks(file)) {
        let url = url_of(file);
        let short = match url.strip_suffix("/index.html") {
            Some(folder) => Some(format!("{folder}/")),
            None => url
                .strip_suffix(".html")
                .filter(|_| !root.join(file.with_extension("")).is_file())
                .map(Into::into),
        };
        pages.insert(short.unwrap_or(url), root.join(file));
    }
    Ok(pages)
}

/// The id and the view mode of each entry in the index beside `frame`. None, if there is no Storybook there.
fn stories(frame: &Path) -> Result<Vec<(String, &'static str)>> {
    let indexes = ["index.json", "stories.json"].map(|name| frame.with_file_name(name));
    let Some(path) = indexes.iter().find(|path| path.is_file()) else { return Ok(Vec::new()) };
    let text = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let entries = serde_json::from_slice(&text).map(|index: StoryIndex| index.entries).unwrap_or_default();
    let mode = |story: Story| if story.kind.as_deref() == Some("docs") { "docs" } else { "story" };
    Ok(entries.into_iter().map(|(id, story)| (id, mode(story))).collect())
}
