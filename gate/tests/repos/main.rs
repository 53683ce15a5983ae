//! The gate on repositories, hosts and machines as people really have them.

mod bisect;
mod cache;
mod configs;
mod content;
mod declared;
mod faults;
mod history;
mod layouts;
#[path = "../support/mod.rs"]
mod support;
mod surroundings;

use support::Sandbox;

/// One small view, and a check that reads no page. A run of `--only words` needs no browser.
const CASES: &str = "
[[case]]
name = 'home'
frames = 1
viewports = ['128x96']

[[check]]
name = 'words'
pattern = { regex = 'Broken', files = ['*.html'], within = 'built' }
";

/// A config with these keys, and then `CASES`.
fn config(keys: &str) -> String {
    format!("version = 1\nsoftware.allow = true\n{keys}\n{CASES}")
}

/// A repository whose one commit is a page and its config.
fn site(keys: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("index.html", "Words").write("ground-gate.toml", config(keys)).commit("Add the site");
    repo
}

/// Everything that git knows of the repository, and the state of its working tree.
fn fingerprint(repo: &Sandbox) -> Vec<(std::path::PathBuf, blake3::Hash)> {
    let entries = walkdir::WalkDir::new(repo.dir()).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.map(|file| (file.clone(), blake3::hash(&std::fs::read(file).unwrap()))).collect()
}
