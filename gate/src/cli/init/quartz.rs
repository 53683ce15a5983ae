//! Works out how a Quartz site is built: with its own copy of Quartz, on a shared engine, or from notes alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use shell_words::quote;

use super::content;
use super::jobs::fill;
use super::package::{Manager, Package};
use super::site::{Kind, Site};
use super::tree::{Tree, joined, spelled};
use crate::text::pattern;

/// Quartz 5 reads the second until there is a first.
const CONFIGS: [&str; 3] = ["quartz.config.yaml", "quartz.config.default.yaml", "quartz.config.ts"];
const CLI: &str = "quartz/bootstrap-cli.mjs";
const ENGINE_SCRIPT: &str = "scripts/build-site.mjs";
/// Where GameCult's sites expect their engine.
const USUAL_ENGINE: &str = "../GameCult-Quartz";

pub fn find(tree: &Tree) -> Vec<Site> {
    let folders = CONFIGS.iter().flat_map(|name| tree.folders_with(name, &tree.start));
    BTreeSet::from_iter(folders).into_iter().filter_map(|folder| site(tree, folder)).collect()
}

fn site(tree: &Tree, folder: &Path) -> Option<Site> {
    let config = CONFIGS.into_iter().find(|name| tree.has(folder.join(name)))?;
    let kind = if config.ends_with(".yaml") { Kind::Quartz5 } else { Kind::Quartz };
    let mut builds = Package::read(tree, folder).map(|package| package.builds()).unwrap_or_default();
    builds.retain(|(_, text)| pattern(r"(quartz|bootstrap-cli.mjs) build").is_match(text));
    let notes = || content_folder(tree, folder);
    let (command, notes) = match builds.into_iter().next() {
        Some((command, text)) => {
            (command, flag(&text, "-d|--directory").map_or(folder.join("content"), |it| joined(folder, &it)))
        }
        None if tree.has(folder.join(CLI)) => {
            let plugins =
                (kind == Kind::Quartz5).then(|| format!("node {CLI} {} && ", install_plugins(tree, folder)));
            let (install, plugins) = (Manager::of(tree, folder).install, plugins.unwrap_or_default());
            (format!("{install} && {plugins}node {CLI} build -d {}", within(folder, &notes())), notes())
        }
        None if kind == Kind::Quartz5 => return Some(of_notes(tree, folder)),
        None => return Some(overlay(tree, folder)),
    };
    Some(Site::built(kind, folder, command, content::globs(tree, folder, &[notes])))
}

/// The value of one of these flags in a script.
fn flag(script: &str, names: &str) -> Option<String> {
    let found = pattern(&format!(r#"(?:{names})[ =](?:'([^']+)'|"([^"]+)"|(\S+))"#)).captures(script)?;
    Some(found.extract::<1>().1[0].into())
}

fn install_plugins(tree: &Tree, folder: &Path) -> &'static str {
    if tree.has(folder.join("quartz.lock.json")) { "plugin install" } else { "plugin install --from-config" }
}

/// Quartz 5 needs no copy of itself in the repository.
fn of_notes(tree: &Tree, folder: &Path) -> Site {
    let notes = content_folder(tree, folder);
    let values = [("plugins", install_plugins(tree, folder).into()), ("notes", within(folder, &notes))];
    let command = fill(include_str!("../../../templates/quartz-notes.sh"), &values);
    let caveat =
        "This repository has no copy of Quartz, so `command` clones one: change `v5` in it to your release.";
    let site = Site::built(Kind::Quartz5, folder, command, content::globs(tree, folder, &[notes]));
    Site { caveat: Some(caveat.into()), ..site }
}

fn overlay(tree: &Tree, folder: &Path) -> Site {
    let (root, found) = (Path::new(""), engine(&tree.root));
    let script = Package::read(tree, root).and_then(|package| package.script("build"));
    let named = script.and_then(|script| flag(&script, "--contentDir"));
    let notes = named.map_or_else(|| content_folder(tree, root), |named| joined(root, &named));
    let command = format!(
        "node \"$GROUND_GATE_REPO\"/{} build --overlayDir {} --contentDir {} --outputDir public",
        quote(&format!("{}/{ENGINE_SCRIPT}", found.as_deref().unwrap_or(USUAL_ENGINE))),
        within(root, folder),
        within(root, &notes),
    );
    let caveat = format!(
        "No Quartz engine is beside this repository: clone yours to {USUAL_ENGINE} and run `npm ci` in it, or change `command` in the config."
    );
    let mut site = Site::built(Kind::QuartzOverlay, root, command, content::globs(tree, folder, &[notes]));
    site.build.output = Some("public".into());
    Site { folder: folder.into(), caveat: found.is_none().then_some(caveat), ..site }
}

/// `path` as a word of a command that runs in `folder`.
fn within(folder: &Path, path: &Path) -> String {
    quote(&spelled(path.strip_prefix(folder).unwrap_or(path))).into()
}

/// A checkout of the shared engine, from the repository's root: inside it, as CI has it, or beside it.
fn engine(root: &Path) -> Option<String> {
    ["", "../"].into_iter().find_map(|prefix| {
        let entries = root.join(prefix).read_dir().ok()?.flatten();
        let engines =
            entries.filter(|entry| [ENGINE_SCRIPT, CLI].iter().all(|file| entry.path().join(file).is_file()));
        engines.map(|entry| format!("{prefix}{}", entry.file_name().display())).min()
    })
}

/// Quartz's `content`, or failing that the shallowest folder with a home page.
fn content_folder(tree: &Tree, folder: &Path) -> PathBuf {
    let usual = folder.join("content");
    if tree.root.join(&usual).exists() {
        return usual;
    }
    tree.folders_with("index.md", folder).next().map_or(usual, Path::to_path_buf)
}
