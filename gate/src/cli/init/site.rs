//! Finds the sites in a repository.

use std::path::{Path, PathBuf};

use ground_gate_scenes::Build;

use super::tree::spelled;

/// Of two kinds in one folder, the first wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Quartz,
    Quartz5,
    QuartzOverlay,
    Astro,
    Vite,
    VitePress,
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
            Kind::VitePress => "a VitePress site",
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
