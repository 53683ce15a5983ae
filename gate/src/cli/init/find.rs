//! Finds the ways in which a repository may build a site. Only building shows whether one does.

use std::path::Path;

use ground_gate_scenes::Build;

use super::package::Package;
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
            for (command, text) in package.builds() {
                let kind = if text.contains("storybook") { Kind::Storybook } else { Kind::Script };
                sites.push(Site::built(kind, package.folder, command, Vec::new()));
            }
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
            sites.push(Site::built(Kind::Generator, folder, command, Vec::new()));
        }
    }
    sites.sort_by_key(|site| (site.kind == Kind::Storybook, depth(&site.folder), site.kind));
    sites.extend(with("index.html").take(1).map(|folder| Site {
        build: Build { output: Some(spelled(folder)), ..Build::default() },
        folder: folder.into(),
        ..Site::default()
    }));
    sites
}
