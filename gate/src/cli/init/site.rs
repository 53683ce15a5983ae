//! Finds the sites in a repository.

use std::path::{Path, PathBuf};

use ground_gate_scenes::Build;

use super::package::Package;
use super::tree::{Tree, depth, spelled};
use super::{generators, quartz, script, tools};

/// Of two kinds in one folder, the first wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Quartz,
    Quartz5,
    QuartzOverlay,
    Astro,
    Vite,
    Esbuild,
    Script,
    Hugo,
    Jekyll,
    Storybook,
    Static,
}

pub struct Site {
    pub kind: Kind,
    /// From the repository's root.
    pub folder: PathBuf,
    pub build: Build,
    /// The path under which it expects to be served.
    pub base_path: Option<String>,
    /// What the user must see to before the config works.
    pub caveat: Option<String>,
}

impl Site {
    /// One that `command` builds in `folder`.
    pub fn built(kind: Kind, folder: &Path, command: String, output: &Path) -> Self {
        let (dir, output) = (Some(spelled(folder)), Some(spelled(output)));
        let build = Build { command: Some(command), dir, output, ..Build::default() };
        Self { kind, folder: folder.into(), build, base_path: None, caveat: None }
    }

    pub fn with_content(mut self, content: Vec<String>) -> Self {
        self.build.content = content;
        self
    }

    /// A relative base, or a whole URL, needs no path of its own.
    pub fn served_under(self, base: Option<&str>) -> Self {
        let base = base.map(|base| base.trim_end_matches('/')).filter(|base| base.starts_with('/'));
        Self { base_path: base.map(str::to_owned), ..self }
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = match self.kind {
            Kind::Quartz => "a Quartz site",
            Kind::Quartz5 => "a Quartz 5 site",
            Kind::QuartzOverlay => "a Quartz overlay",
            Kind::Astro => "an Astro site",
            Kind::Vite => "a Vite site",
            Kind::Esbuild => "an esbuild site",
            Kind::Script => "a site with a build script",
            Kind::Hugo => "a Hugo site",
            Kind::Jekyll => "a Jekyll site",
            Kind::Storybook => "a Storybook",
            Kind::Static => "a static site",
        };
        write!(f, "{kind} in {}/", spelled(&self.folder))
    }
}

/// The sites under the given folder, shallowest first. An `index.html` inside one of them is a page of it.
pub fn find(tree: &Tree) -> Vec<Site> {
    let with = |name| tree.folders_with(name, &tree.start);
    let packages: Vec<_> = with("package.json").filter_map(|folder| Package::read(tree, folder)).collect();
    let mut sites = quartz::find(tree);
    sites
        .extend(packages.iter().filter_map(|package| tools::astro(package).or_else(|| tools::vite(package))));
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

fn plain(tree: &Tree, folder: &Path) -> Site {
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
