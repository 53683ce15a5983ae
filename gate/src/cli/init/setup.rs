//! The steps of a workflow that install what a build's command needs.

use std::path::Path;

use ground_gate_scenes::Build;

use super::jobs::{fill, yaml};
use super::package::{Manager, Package};
use super::tree::{Tree, joined, spelled};
use crate::text::pattern;

/// The newest that the gems of GitHub Pages all run on.
const RUBY: &str = "3.3";

macro_rules! step {
    ($name:literal $(, $key:literal => $value:expr)?) => {
        fill(include_str!(concat!("../../../templates/steps/", $name, ".yml")), &[$(($key, yaml($value)))?])
    };
}

/// `own` are steps that the repository's deploy has for this, which come first. What they install is left out.
pub fn steps(tree: &Tree, build: &Build, own: &str) -> String {
    let Some(command) = &build.command else { return String::new() };
    let dir = joined(Path::new(""), build.dir.as_deref().unwrap_or("."));
    let package = dir.ancestors().find_map(|folder| Package::read(tree, folder));
    let script = package.as_ref().and_then(|package| package.script("build"));
    let all = format!("{command} {}", script.unwrap_or_default());
    let runs = |programs: &str| pattern(&format!(r"\b({programs})\b")).is_match(&all);
    let is_packaged = |name| package.as_ref().is_some_and(|package| package.depends_on(name));
    let lacks = |tool: &str| !own.contains(tool);

    let mut steps = own.to_owned();
    if (package.is_some() || runs("node|npm|npx|pnpm|yarn|bun")) && lacks("setup-node") {
        steps += &node_version_file(tree, &dir)
            .map_or_else(|| step!("node"), |file| step!("node-file", "file" => &file));
    }
    let manager =
        ["pnpm", "yarn", "bun"].into_iter().find(|name| runs(name)).unwrap_or(Manager::of(tree, &dir).name);
    steps += &match manager {
        "pnpm" if lacks("pnpm/") => {
            step!("pnpm", "install" => &format!("npm install --global pnpm@{}", pnpm_version(tree, &dir)))
        }
        "bun" if lacks("setup-bun") => step!("bun"),
        "yarn" => step!("corepack"),
        _ => String::new(),
    };
    if runs("hugo") && lacks("hugo") && !is_packaged("hugo-extended") && !is_packaged("hugo-bin") {
        steps += &step!("hugo", "version" => &hugo_version(tree).unwrap_or_default());
    }
    if runs("jekyll|bundle") && lacks("setup-ruby") {
        let pinned = dir.ancestors().find_map(|folder| tree.text(folder.join(".ruby-version")));
        steps += &step!("ruby", "version" => pinned.as_deref().map_or(RUBY, str::trim));
    }
    if runs("mkdocs") && lacks("mkdocs") {
        steps += &step!("mkdocs");
    }
    if runs("jekyll") && !runs("bundle") {
        steps += &step!("jekyll");
    }
    steps
}

/// What `packageManager` names, else the last version that writes the lockfile's format.
fn pnpm_version(tree: &Tree, dir: &Path) -> String {
    let version = pattern(r"^pnpm@([\w.-]+)");
    let named = |folder| {
        Some(version.captures(Package::read(tree, folder)?.json["packageManager"].as_str()?)?[1].to_owned())
    };
    let lockfile =
        dir.ancestors().find_map(|folder| tree.text(folder.join("pnpm-lock.yaml"))).unwrap_or_default();
    let format = lockfile.lines().find_map(|line| line.strip_prefix("lockfileVersion:")).unwrap_or_default();
    let major = match format.trim_matches([' ', '\'', '"']) {
        "5.3" => "6",
        "5.4" => "7",
        "6.0" | "6.1" => "8",
        _ => "10",
    };
    dir.ancestors().find_map(named).unwrap_or(major.into())
}

/// As a version manager, a host's config or a workflow pins it.
fn hugo_version(tree: &Tree) -> Option<String> {
    let pin = pattern(r"(?i)hugo(?:.version|.extended)?\W+(?:extended_)?v?(\d+\.\d+\.\d+)");
    let files =
        [".tool-versions", "mise.toml", "netlify.toml"].map(Into::into).into_iter().chain(tree.workflows());
    files.filter_map(|file| tree.text(file)).find_map(|text| Some(pin.captures(&text)?[1].to_owned()))
}

/// The nearest file from which `actions/setup-node` can read a version. An exact one comes before a range.
fn node_version_file(tree: &Tree, dir: &Path) -> Option<String> {
    let pins = |folder: &Path| {
        let names_node = |name: &&str| {
            tree.text(folder.join(name))
                .is_some_and(|text| *name != ".tool-versions" || text.contains("node"))
        };
        [".nvmrc", ".node-version", ".tool-versions"]
            .into_iter()
            .find(names_node)
            .map(|name| folder.join(name))
    };
    let asks = |folder: &Path| {
        let json = Package::read(tree, folder)?.json;
        ["volta", "engines"]
            .iter()
            .any(|key| json[key]["node"].is_string())
            .then(|| folder.join("package.json"))
    };
    dir.ancestors().find_map(pins).or_else(|| dir.ancestors().find_map(asks)).map(|file| spelled(&file))
}
