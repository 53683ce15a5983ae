//! Finds the sites in a repository.

use std::path::Path;

use ground_gate_scenes::Build;

use super::package::Package;
use super::site::{Kind, Site};
use super::tree::{Tree, depth, spelled};
use super::{generators, quartz, script, tools};

/// The sites under the given folder, shallowest first. An `index.html` inside one of them is a page of it.
pub fn find(tree: &Tree) -> Vec<Site> {
    let with = |name| tree.folders_with(name, &tree.start);
    let packages: Vec<_> = with("package.json").filter_map(|folder| Package::read(tree, folder)).collect();
    let mut sites = quartz::find(tree);
    let known = [tools::astro, tools::vite, tools::vitepress];
    sites.extend(packages.iter().filter_map(|package| known.iter().find_map(|tool| tool(package))));
    // A script above a known site, as at the root of a workspace, most likely builds that site.
    for package in &packages {
        if !sites.iter().any(|site| site.folder.starts_with(package.folder)) {
            sites.extend(script::site(package));
        }
    }
    // A theme has a sample site, and a package's script may run the generator.
    let mut generated = generators::find(tree);
    generated.sort_by_key(|site| depth(&site.folder));
    for own in generated {
        if !sites.iter().any(|site| own.folder.starts_with(&site.folder)) {
            sites.push(own);
        }
    }
    for folder in with("index.html") {
        if !sites.iter().any(|site| folder.starts_with(&site.folder)) {
            sites.push(plain(tree, folder));
        }
    }
    sites.extend(packages.iter().filter_map(tools::storybook));
    sites.sort_by_key(|site| (depth(&site.folder), site.kind));
    sites
}

pub fn plain(tree: &Tree, folder: &Path) -> Site {
    let built = |folder| Package::read(tree, folder).is_some_and(|package| package.script("build").is_some());
    let caveat = "Its package.json has a build script. If the site needs it, set `command` and `output` in the config.";
    Site {
        kind: Kind::Static,
        folder: folder.into(),
        build: Build { output: Some(spelled(folder)), ..Build::default() },
        base_path: None,
        caveat: folder.ancestors().any(built).then(|| caveat.into()),
    }
}
