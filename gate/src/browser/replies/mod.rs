//! The answers that do not come from a build: the config's routes and HAR files, and what allowed hosts said.

mod har;
mod range;
mod recording;
mod reply;

use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use ground_gate_scenes::Serve;
use ground_gate_server::{ORIGIN, locked};
pub use recording::{Heard, Recording};
pub use reply::{Asked, Reply};
use reply::{Fixed, UrlTest, other_host, says_the_same};

/// Why the gate itself gave a request no answer.
pub const BLOCKED: &str = "BlockedByClient";
/// The browser says nothing of a request whose page has closed. After this, the next load asks for itself.
pub const HOST_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(30);

/// The same for every load of a run.
#[derive(Debug, Default)]
pub struct Replies {
    fixed: Vec<Fixed>,
    allow_hosts: Vec<String>,
    /// How the URLs of the site in production begin.
    pub own: Mutex<Vec<String>>,
    pub recording: Recording,
    /// Each open view that the gate added holds a copy of this.
    pub exploring: Arc<()>,
}

impl Replies {
    /// `root` is where the config's files are taken from.
    pub fn load(serve: &Serve, root: &Path) -> Result<Self> {
        let mut fixed =
            serve.routes.iter().map(|route| Fixed::of(route, root)).collect::<Result<Vec<_>>>()?;
        for file in &serve.har {
            let entries = har::read(&root.join(file));
            fixed.extend(
                entries.with_context(|| format!("cannot read {file}, which `har` in [serve] names"))?,
            );
        }
        Ok(Self { fixed, allow_hosts: serve.allow_hosts.clone(), ..Self::default() })
    }

    pub fn checksum(&self) -> blake3::Hash {
        let mut all = blake3::Hasher::new();
        for Fixed { url, method, request_body, reply: Reply { status, headers, body } } in &self.fixed {
            let parts = (url, method, request_body, status, headers, blake3::hash(body));
            all.update(format!("{parts:?}").as_bytes());
        }
        all.finalize()
    }

    /// How each URL that may be answered here begins. `*` stands for any text.
    pub fn url_starts(&self) -> Vec<String> {
        let fixed = self.fixed.iter().map(|fixed| match &fixed.url {
            UrlTest::Is(url) => url.split_inclusive('/').take(3).collect(),
            UrlTest::Like(_, start) => start.split('?').next().unwrap_or_default().to_owned(),
        });
        let hosts =
            self.allow_hosts.iter().map(|host| format!("*://{}", host.split(':').next().unwrap_or(host)));
        Vec::from_iter(std::collections::BTreeSet::from_iter(
            fixed.chain(hosts).chain(locked(&self.own).clone()),
        ))
    }

    /// The same file in the build, for a URL of the site in production that the config has no other answer for.
    pub fn in_build(&self, url: &str) -> Option<String> {
        let is_own = locked(&self.own).iter().any(|start| url.starts_with(start));
        let url = other_host(url).filter(|_| is_own && !self.is_allowed(url) && !self.is_recorded(url))?;
        Some(format!("{ORIGIN}{}", &url[url::Position::BeforePath..url::Position::AfterQuery]))
    }

    /// `None` if the request is to go on as it is. `fetch` asks an allowed host.
    pub async fn answer(&self, asked: &Asked, fetch: impl Future<Output = Option<Heard>>) -> Option<Heard> {
        match self.fixed_for(asked) {
            Some(reply) => Some(Ok(reply)),
            None if self.is_allowed(&asked.url) && self.may_leave(asked) => {
                self.recording.once(asked, fetch).await
            }
            None if self.is_allowed(&asked.url) => {
                self.recording.once(asked, async { None }).await.or(Some(Err(BLOCKED.into())))
            }
            None => self.is_recorded(&asked.url).then(|| Err(BLOCKED.into())),
        }
    }

    fn fixed_for(&self, asked: &Asked) -> Option<Reply> {
        let preflight = asked.header("access-control-request-method");
        let method = preflight.unwrap_or(&asked.method);
        let takes = |fixed: &&Fixed| {
            fixed.url.holds(&asked.url)
                && fixed.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
        };
        let mut matches = self.fixed.iter().filter(takes);
        let reply = match preflight {
            Some(_) => matches.next().map(|_| Reply { status: 204, ..Reply::default() }),
            None => matches
                .filter(|fixed| {
                    fixed.request_body.as_ref().is_none_or(|body| says_the_same(body, &asked.body))
                })
                .find_map(|fixed| fixed.reply.for_range(asked.header("range"))),
        };
        Some(reply?.open_to(asked))
    }

    /// What the gate does of its own accord must change nothing at a host.
    fn may_leave(&self, asked: &Asked) -> bool {
        Arc::strong_count(&self.exploring) == 1 || ["GET", "HEAD"].contains(&asked.method.as_str())
    }

    /// Whether it is for another host, and some request for it has a fixed answer.
    pub fn is_recorded(&self, url: &str) -> bool {
        other_host(url).is_some() && self.fixed.iter().any(|fixed| fixed.url.holds(url))
    }

    /// Whether it is for a host that the config allows.
    pub fn is_allowed(&self, url: &str) -> bool {
        let Some(url) = other_host(url) else { return false };
        let host = url.host_str().unwrap_or_default();
        let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or(0));
        self.allow_hosts.iter().any(|rule| {
            let matches = |name: &str| rule.strip_prefix('*').map_or(name == rule, |end| name.ends_with(end));
            matches(host) || matches(&with_port)
        })
    }

    /// Whether it is for another host, and nothing answers it.
    pub fn is_blocked(&self, url: &str) -> bool {
        other_host(url).is_some() && !self.is_allowed(url) && !self.is_recorded(url)
    }
}

/// As `allow_hosts` would name it.
pub fn host_of(url: &str) -> Option<String> {
    let url = other_host(url)?;
    let host = url.host_str()?;
    Some(url.port().map_or(host.into(), |port| format!("{host}:{port}")))
}
