//! What is known of a site, which its config says.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ground_gate_scenes::{Build, Serve};

use super::tree::spelled;

/// Of two kinds in one folder, the first is tried first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Quartz,
    Quartz5,
    QuartzOverlay,
    Script,
    Generator,
    Storybook,
    #[default]
    Static,
}

#[derive(Clone, Default)]
pub struct Site {
    pub kind: Kind,
    /// From the repository's root.
    pub folder: PathBuf,
    pub build: Build,
    pub serve: Serve,
    pub has_phone_layout: bool,
    /// Those that its pages want and that could not be reached.
    pub silent_hosts: BTreeSet<String>,
    pub masks: BTreeSet<String>,
    /// What the user must see to before the config works.
    pub caveat: Option<String>,
}

impl Site {
    /// One that `command` builds in `folder`.
    pub fn built(kind: Kind, folder: &Path, command: String, content: Vec<String>) -> Self {
        let build = Build { command: Some(command), dir: Some(spelled(folder)), content, ..Build::default() };
        Self { kind, folder: folder.into(), build, ..Self::default() }
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let last_step =
            self.build.command.as_deref().and_then(|it| it.rsplit("&& ").next()).unwrap_or_default();
        match self.kind {
            Kind::Quartz => f.write_str("a Quartz site"),
            Kind::Quartz5 => f.write_str("a Quartz 5 site"),
            Kind::QuartzOverlay => f.write_str("a Quartz overlay"),
            Kind::Script | Kind::Generator => write!(f, "`{last_step}`"),
            Kind::Storybook => f.write_str("a Storybook"),
            Kind::Static => f.write_str("a static site"),
        }?;
        write!(f, " in {}/", spelled(&self.folder))
    }
}
