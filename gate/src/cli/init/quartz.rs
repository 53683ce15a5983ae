//! Works out how a Quartz site is built: with its own copy of Quartz, on a shared engine, or from notes alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;
use shell_words::quote;

use super::content;
use super::jobs::fill;
use super::package::{Manager, Package, Script};
use super::site::{Kind, Site};
use super::tree::{Tree, joined, spelled};

/// Quartz 5 reads the second until there is a first.
const CONFIGS: [&str; 3] = ["quartz.config.yaml", "quartz.config.default.yaml", "quartz.config.ts"];
const CLI: &str = "quartz/bootstrap-cli.mjs";
const PROGRAMS: [&str; 2] = ["quartz", "bootstrap-cli.mjs"];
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
    let package = Package::read(tree, folder);
    let has_cli = tree.has(folder.join(CLI));
    let script = package.as_ref().and_then(|package| {
        if has_cli { package.build_script(&PROGRAMS) } else { package.script_building_with(&PROGRAMS) }
    });
    let mut site = match kind {
        _ if has_cli || script.is_some() => vendored(tree, folder, kind, script.as_ref()),
        Kind::Quartz5 => notes(tree, folder),
        _ => overlay(tree, folder),
    };
    // The 404 page names its files from the root of the host.
    let base_url = Regex::new(r#"(?m)^\s*baseUrl\s*:\s*['"`]?(?:https?://)?[^/\s]+(/[^'"`\s,]*)"#);
    let text = tree.text(folder.join(config))?;
    let base = base_url.expect("a valid expression").captures(&text).and_then(|found| found.get(1));
    site.serve.base_path =
        base.map(|base| base.as_str().trim_end_matches('/').to_owned()).filter(|it| !it.is_empty());
    Some(site)
}

fn vendored(tree: &Tree, folder: &Path, kind: Kind, script: Option<&Script>) -> Site {
    let manager = Manager::of(tree, folder);
    let flag = |names| script.and_then(|script| script.flag_of(&PROGRAMS, names));
    let notes = match flag(&["-d", "--directory"]) {
        Some(named) => joined(folder, named),
        None if script.is_some() => folder.join("content"),
        None => content_folder(tree, folder),
    };
    let mut steps = vec![manager.install.to_owned()];
    let installs = script.is_some_and(|script| script.words.iter().any(|word| word == "plugin"));
    if kind == Kind::Quartz5 && !installs && tree.has(folder.join(CLI)) {
        steps.push(format!("node {CLI} {}", install_plugins(tree, folder)));
    }
    let direct = || format!("node {CLI} build -d {}", within(folder, &notes));
    steps.push(script.map_or_else(direct, |script| manager.run(script)));

    let output = joined(folder, flag(&["-o", "--output"]).unwrap_or("public"));
    Site::built(kind, folder, steps.join(" && "), Some(&output)).with_content(content::globs(
        tree,
        folder,
        &[notes],
    ))
}

fn install_plugins(tree: &Tree, folder: &Path) -> &'static str {
    if tree.has(folder.join("quartz.lock.json")) { "plugin install" } else { "plugin install --from-config" }
}

/// Quartz 5 needs no copy of itself in the repository.
fn notes(tree: &Tree, folder: &Path) -> Site {
    let notes = content_folder(tree, folder);
    let values = [("plugins", install_plugins(tree, folder).into()), ("notes", within(folder, &notes))];
    let command = fill(include_str!("../../../templates/quartz-notes.sh"), &values);
    let caveat =
        "This repository has no copy of Quartz, so `command` clones one: change `v5` in it to your release.";
    let site = Site::built(Kind::Quartz5, folder, command, Some(&folder.join("public")));
    Site { caveat: Some(caveat.into()), ..site.with_content(content::globs(tree, folder, &[notes])) }
}

fn overlay(tree: &Tree, folder: &Path) -> Site {
    let (root, found) = (Path::new(""), engine(&tree.root));
    let script = Package::read(tree, root).and_then(|package| package.script("build"));
    let named = script.as_ref().and_then(|script| script.flag(&["--contentDir"]));
    let notes = named.map_or_else(|| content_folder(tree, root), |named| joined(root, named));
    let command = format!(
        "node \"$GROUND_GATE_REPO\"/{} build --overlayDir {} --contentDir {} --outputDir public",
        quote(&format!("{}/{ENGINE_SCRIPT}", found.as_deref().unwrap_or(USUAL_ENGINE))),
        within(root, folder),
        within(root, &notes),
    );
    let caveat = format!(
        "No Quartz engine is beside this repository: clone yours to {USUAL_ENGINE}, or change `command` in the config."
    );
    let site = Site::built(Kind::QuartzOverlay, root, command, Some("public".as_ref()));
    let site = site.with_content(content::globs(tree, folder, &[notes]));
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
