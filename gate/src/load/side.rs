//! One side of a comparison: a build behind the gate's server.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ground_gate_scenes::{Network, Serve};
use ground_gate_server::{Answers, Host, ORIGIN, Server, Site};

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

/// The files by which a repository says where it is deployed.
const HOSTS: [(&str, Host); 4] = [
    ("netlify.toml", Host::Netlify),
    ("wrangler.toml", Host::Cloudflare),
    ("wrangler.json", Host::Cloudflare),
    ("wrangler.jsonc", Host::Cloudflare),
];

/// The folder `site` as the config serves it. `root` is where its mounts are taken from.
pub fn hosted(site: &Path, serve: &Serve, root: &Path) -> Site {
    let prefix = serve.base_path.as_deref().unwrap_or_default().trim_matches('/');
    Site {
        root: site.into(),
        base_path: if prefix.is_empty() { String::new() } else { format!("/{prefix}") },
        spa: serve.spa,
        headers: serve.headers.clone().into_iter().collect(),
        mounts: serve.mounts.iter().map(|(url, folder)| (url.clone(), root.join(folder))).collect(),
        origins: serve.origins.iter().flatten().map(|origin| origin.trim_end_matches('/').into()).collect(),
        host: HOSTS
            .into_iter()
            .find(|(file, _)| root.join(file).exists())
            .map_or(Host::Unknown, |(_, host)| host),
        upstream: None,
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

    /// For a side that a server answers for: the same, with no answer replayed.
    pub async fn asked_anew(&self) -> anyhow::Result<Option<Self>> {
        let Some(upstream) = &self.site.upstream else { return Ok(None) };
        Self::serve(Site { upstream: Some(upstream.anew()), ..self.site.clone() }).await.map(Some)
    }

    /// Whether it gives each of a load's requests the answer that it got.
    pub fn answers_as_in(&self, answers: &Answers) -> bool {
        self.site.upstream.is_none()
            && !answers.is_empty()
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
