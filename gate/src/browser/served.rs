//! A build behind its server.

use std::path::Path;
use std::time::Duration;

use ground_gate_scenes::{Network, Serve};
use ground_gate_server::{ORIGIN, Server, Site};

use super::spares::Spares;

pub struct Served {
    pub server: Server,
    pub(crate) site: Site,
    pub(crate) spares: Spares,
}

/// The folder `site` as the config serves it. `root` is where its mounts are taken from.
pub(crate) fn hosted(site: &Path, serve: &Serve, root: &Path) -> Site {
    let prefix = serve.base_path.as_deref().unwrap_or_default().trim_matches('/');
    Site {
        root: site.into(),
        base_path: if prefix.is_empty() { String::new() } else { format!("/{prefix}") },
        spa: serve.spa,
        headers: serve.headers.clone().into_iter().collect(),
        mounts: serve.mounts.iter().map(|(url, folder)| (url.clone(), root.join(folder))).collect(),
    }
}

impl Served {
    pub async fn start(site: &Path, serve: &Serve, root: &Path) -> anyhow::Result<Self> {
        Self::of(hosted(site, serve, root)).await
    }

    pub(crate) async fn of(site: Site) -> anyhow::Result<Self> {
        Ok(Self { server: Server::start(site.clone()).await?, site, spares: Spares::default() })
    }

    /// The same build, as a visitor on this network gets it.
    pub(crate) async fn over(&self, network: Network) -> anyhow::Result<Self> {
        let (_, megabits, ms) = network.figures();
        let server = Server::start_throttled(self.site.clone(), megabits, Duration::from_millis(ms)).await?;
        Ok(Self { server, site: self.site.clone(), spares: Spares::default() })
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("{ORIGIN}{}/{}", self.site.base_path, path.strip_prefix('/').unwrap_or(path))
    }
}
