//! One side of a comparison: a build behind the gate's server.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ground_gate_scenes::{Network, Serve};
use ground_gate_server::{Answers, ORIGIN, Server, Site};

use super::shader_values::Scaling;
use super::survey::Lookout;

#[derive(Clone)]
pub struct Side {
    pub server: Arc<Server>,
    pub site: Site,
    /// A number that the probe scales in every load of it.
    pub scaling: Option<Scaling>,
    /// The edits that each capture of it looks out for.
    pub lookout: Option<Arc<Lookout>>,
}

/// The folder `site` as the config serves it. `root` is where its mounts are taken from.
pub fn hosted(site: &Path, serve: &Serve, root: &Path) -> Site {
    let prefix = serve.base_path.as_deref().unwrap_or_default().trim_matches('/');
    Site {
        root: site.into(),
        base_path: if prefix.is_empty() { String::new() } else { format!("/{prefix}") },
        spa: serve.spa,
        headers: serve.headers.clone().into_iter().collect(),
        mounts: serve.mounts.iter().map(|(url, folder)| (url.clone(), root.join(folder))).collect(),
    }
}

impl Side {
    pub async fn serve(site: Site) -> anyhow::Result<Self> {
        Ok(Self { server: Server::start(site.clone()).await?.into(), site, scaling: None, lookout: None })
    }

    /// The same build, as a visitor on this network gets it.
    pub async fn over(&self, network: Network) -> anyhow::Result<Self> {
        let (_, megabits, ms) = network.figures();
        let server = Server::start_throttled(self.site.clone(), megabits, Duration::from_millis(ms)).await?;
        Ok(Self { server: server.into(), ..self.clone() })
    }

    /// Whether it gives each of a load's requests the answer that it got.
    pub fn answers_as_in(&self, answers: &Answers) -> bool {
        !answers.is_empty()
            && answers.iter().all(|(path, answer)| self.server.routes().answer_to(path) == *answer)
    }

    /// What the server is asked for, given a path from the site's root.
    pub fn url_path(&self, path: &str) -> Option<String> {
        Some(url::Url::parse(&self.url(path)).ok()?.path().into())
    }

    pub fn url(&self, path: &str) -> String {
        format!("{ORIGIN}{}/{}", self.site.base_path, path.strip_prefix('/').unwrap_or(path))
    }
}
