//! The user's site: its config, and its repository if it has one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use ground_gate_scenes::Config;

use crate::build::{self, Built, Repo, Source};
use crate::load::{Side, hosted};
use crate::secrets::Secrets;
use crate::suites::checks::files::Tree;

const CONFIG_FILE: &str = "ground-gate.toml";

/// Where a site is. Finding it reads no config, so a report folder can be claimed before a config fails.
pub struct Place {
    /// The repository's root, or with none, the folder itself.
    pub root: PathBuf,
    repo: Result<Repo>,
    config: PathBuf,
}

impl Place {
    /// The config is `config`, else the one in `dir`, else the one at the root of its repository.
    pub fn find(dir: Option<&Path>, config: Option<&Path>) -> Result<Self> {
        let dir = dir.unwrap_or(Path::new("."));
        let dir = dir
            .canonicalize()
            .with_context(|| format!("cannot open the folder {}: see --repo", dir.display()))?;
        let repo = Repo::open(&dir);
        let root = repo.as_ref().map_or(dir.as_path(), Repo::root).to_owned();
        let near = Some(dir.join(CONFIG_FILE)).filter(|near| near.exists());
        let config = config.map(Path::to_owned).or(near).unwrap_or_else(|| root.join(CONFIG_FILE));
        Ok(Self { root, repo, config })
    }

    pub fn open(self) -> Result<Project> {
        let (config, text) = Config::load(&self.config)?;
        let checksum = blake3::hash(text.replace("\r\n", "\n").as_bytes()).to_string();
        Ok(Project { place: self, config, text, checksum })
    }
}

pub struct Project {
    place: Place,
    pub config: Config,
    pub(super) text: String,
    pub checksum: String,
}

/// Where a build comes from.
#[derive(Debug, Clone)]
pub enum Origin {
    /// A ref, or `WORKTREE`.
    Ref(String),
    Folder(PathBuf),
    /// With the variable that may hold headers for it.
    Url(url::Url, &'static str),
}

/// A built site, and what is known of where it came from.
pub struct Site {
    pub built: Built,
    pub side: ground_gate_reports::Side,
    pub source: Option<Source>,
}

impl Site {
    /// Two builds of one source can differ in their bytes, and two sources can build the same files.
    pub(super) fn is_same_as(&self, other: &Self, same_recipe: bool) -> bool {
        let files =
            |site: &Self| site.built.live.is_none().then(|| build::checksum(&site.built.site).ok())?;
        match (&self.source, &other.source) {
            (None, None) => self.side.content == other.side.content,
            _ if same_recipe && self.side.content == other.side.content => true,
            _ => files(self).is_some_and(|own| files(other) == Some(own)),
        }
    }
}

impl Project {
    pub fn repo(&self) -> Result<&Repo> {
        self.place.repo.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    pub fn root(&self) -> &Path {
        &self.place.root
    }

    /// `None` for a ready folder or a URL.
    pub fn resolve(&self, origin: &Origin) -> Result<Option<Source>> {
        match origin {
            Origin::Ref(name) => self.repo()?.resolve(name).map(Some),
            Origin::Folder(_) | Origin::Url(..) => Ok(None),
        }
    }

    pub fn secrets(&self) -> Secrets {
        Secrets::find(&self.config.build.env, &self.repo().map(Repo::ignored_files).unwrap_or_default())
    }

    pub async fn serve(&self, site: &Path) -> Result<Side> {
        Side::serve(hosted(site, &self.config.serve, &self.place.root)).await
    }

    pub fn tree<'a>(&'a self, site: &'a Site) -> Tree<'a> {
        Tree { source: self.repo().ok().zip(site.source.as_ref()), site: &site.built.site }
    }

    /// The config's path from the repository's root, if it is inside. A link stays one: each commit says where its own leads.
    pub(super) fn config_in_repo(&self) -> Result<Option<String>> {
        let given = std::path::absolute(&self.place.config)?;
        let path =
            given.parent().unwrap_or(&given).canonicalize()?.join(given.file_name().unwrap_or_default());
        Ok(path.strip_prefix(&self.place.root).ok().and_then(Path::to_str).map(str::to_owned))
    }
}
