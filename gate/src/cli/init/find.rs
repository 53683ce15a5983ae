//! Finds the ways in which a repository may build a site. Only building shows whether one does.

use std::path::Path;

use ground_gate_scenes::Build;
use shell_words::quote;

use super::deploys::DEPLOYS;
use super::package::{Manager, Package};
use super::quartz;
use super::site::{Kind, Site};
use super::tree::{Tree, depth, spelled};

/// A generator's config, a word that it must hold, and the command. Other tools have a `config.toml` too.
const GENERATORS: [(&str, &str, &str); 8] = [
    ("hugo.toml", "", "hugo"),
    ("hugo.yaml", "", "hugo"),
    ("hugo.json", "", "hugo"),
    ("config.toml", "baseurl", "hugo"),
    ("config.yaml", "baseurl", "hugo"),
    ("_config.yml", "", "JEKYLL_ENV=production jekyll build"),
    ("mkdocs.yml", "", "mkdocs build"),
    ("mkdocs.yaml", "", "mkdocs build"),
];

/// Those under the given folder, the likeliest first. An `index.html` inside a site that is built is its source.
pub fn find(tree: &Tree) -> Vec<Site> {
    let with = |name| tree.folders_with(name, &tree.start);
    let mut sites = quartz::find(tree);
    for package in with("package.json").filter_map(|folder| Package::read(tree, folder)) {
        if !sites.iter().any(|site| site.kind < Kind::Script && site.folder.starts_with(package.folder)) {
            sites.extend(scripts(&package));
        }
    }
    for (config, sign, command) in GENERATORS {
        let is_own = |folder: &&Path| {
            tree.text(folder.join(config)).is_some_and(|it| it.to_lowercase().contains(sign))
        };
        for folder in with(config).filter(is_own) {
            let folder = folder
                .ancestors()
                .nth(if folder.ends_with("config/_default") { 2 } else { 0 })
                .unwrap_or(folder);
            let command = match command.split_once(" jekyll").filter(|_| tree.has(folder.join("Gemfile"))) {
                Some((env, rest)) => format!("bundle install && {env} bundle exec jekyll{rest}"),
                None => command.into(),
            };
            sites.push(Site::built(Kind::Generator, folder, command, None));
        }
    }
    sites.sort_by_key(|site| (site.kind == Kind::Storybook, depth(&site.folder), site.kind));
    sites.extend(with("index.html").take(1).map(|folder| Site {
        build: Build { output: Some(spelled(folder)), ..Build::default() },
        ..Site::built(Kind::Static, folder, String::new(), None)
    }));
    sites
}

/// `build`, then those that are named like it. One that deploys, or never ends, is not tried.
fn scripts(package: &Package) -> Vec<Site> {
    let is_build = |name: &&str| {
        ["build", "generate"].iter().any(|word| name.contains(word))
            && !["pre", "post"].iter().any(|hook| name.starts_with(hook))
    };
    let mut names = Vec::from_iter(package.names().filter(is_build));
    names.sort_by_key(|name| name.len());
    let manager = Manager::of(package.tree, package.folder);
    let site = |name| {
        let script = package.script(name).filter(|script| script.ends())?;
        let words = script.words.join(" ");
        let kind = if words.contains("storybook") { Kind::Storybook } else { Kind::Script };
        let command = format!("{} && {} run {}", manager.install, manager.name, quote(name));
        let is_safe = !DEPLOYS.is_match(&words)
            && !["deploy", "publish"].iter().any(|it| words.contains(it) || name.contains(it));
        is_safe.then(|| Site::built(kind, package.folder, command, None))
    };
    names.into_iter().filter_map(site).collect()
}
