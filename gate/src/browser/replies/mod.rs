//! The answers that do not come from a build: the config's routes and HAR files, and what allowed hosts said.

mod har;
mod range;
mod recording;

use std::path::Path;

use anyhow::{Context, Result};
use ground_gate_scenes::{Route, Serve};
use ground_gate_server::ORIGIN;
use regex::Regex;
use url::Url;

pub use recording::{Heard, Recording};

pub type Headers = Vec<(String, String)>;

#[derive(Debug, Clone, Default)]
pub struct Reply {
    pub status: u16,
    pub headers: Headers,
    pub body: Vec<u8>,
}

impl Reply {
    /// The body is whole and decoded, so the headers that say how it was sent are dropped.
    pub fn new(status: u16, mut headers: Headers, body: Vec<u8>) -> Self {
        let of_transfer = ["content-encoding", "content-length", "transfer-encoding"];
        headers.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
        headers.retain(|(name, _)| !name.starts_with(':') && !of_transfer.contains(&name.as_str()));
        Self { status, headers, body }
    }

    /// Whatever origin it was recorded for, the page that asks may read it.
    fn open_to(mut self, asked: &Asked) -> Self {
        let allowed = [
            ("origin", asked.header("origin").unwrap_or("*")),
            ("credentials", "true"),
            ("methods", asked.header("access-control-request-method").unwrap_or_default()),
            ("headers", asked.header("access-control-request-headers").unwrap_or_default()),
        ];
        self.headers.retain(|(name, _)| !name.starts_with("access-control-allow-"));
        let allowed = allowed.into_iter().filter(|(_, value)| !value.is_empty());
        self.headers
            .extend(allowed.map(|(name, value)| (format!("access-control-allow-{name}"), value.into())));
        self
    }
}

/// A request.
#[derive(Debug, Default)]
pub struct Asked {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub body: Vec<u8>,
}

impl Asked {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

#[derive(Debug)]
struct Fixed {
    url: UrlTest,
    method: Option<String>,
    /// A recorded answer is only for the request that had this body.
    request_body: Option<Vec<u8>>,
    reply: Reply,
}

#[derive(Debug)]
enum UrlTest {
    Is(String),
    /// With the text before its first `*`.
    Like(Regex, String),
}

impl UrlTest {
    fn holds(&self, url: &str) -> bool {
        match self {
            Self::Is(own) => own == url,
            Self::Like(pattern, _) => pattern.is_match(url),
        }
    }
}

impl Fixed {
    fn of(route: &Route, root: &Path) -> Result<Self> {
        let whole =
            if route.url.starts_with('/') { format!("{ORIGIN}{}", route.url) } else { route.url.clone() };
        // As a browser would write it: the host in lower case, and the path encoded.
        let whole = Url::parse(&whole).map_or(whole, String::from);
        let parts = Vec::from_iter(whole.split('*').map(regex::escape));
        let query = if whole.contains('?') { "" } else { r"(\?.*)?" };
        let pattern = Regex::new(&format!("^{}{query}$", parts.join(".*")))?;

        let (mut headers, mut body) = (Headers::from_iter(route.headers.clone()), Vec::new());
        if let Some(file) = &route.file {
            body = std::fs::read(root.join(file)).with_context(|| {
                format!(
                    "cannot read {file}, the `file` of the route `{}`: it counts from {}",
                    route.url,
                    root.display()
                )
            })?;
            if headers.iter().all(|(name, _)| !name.eq_ignore_ascii_case("content-type")) {
                let mime = mime_guess::from_path(file).first_or_octet_stream();
                let charset = if mime.type_() == "text" { "; charset=utf-8" } else { "" };
                headers.push(("content-type".into(), format!("{mime}{charset}")));
            }
        }
        Ok(Self {
            url: UrlTest::Like(pattern, whole.split('*').next().unwrap_or_default().into()),
            method: route.method.clone(),
            request_body: None,
            reply: Reply::new(route.status.unwrap_or(200), headers, body),
        })
    }
}

/// The same for every load of a run.
#[derive(Debug, Default)]
pub struct Replies {
    fixed: Vec<Fixed>,
    allow_hosts: Vec<String>,
    pub recording: Recording,
}

impl Replies {
    pub fn from_hosts(allow_hosts: &[String]) -> Self {
        Self { allow_hosts: allow_hosts.into(), ..Self::default() }
    }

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
        Ok(Self { fixed, ..Self::from_hosts(&serve.allow_hosts) })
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
        Vec::from_iter(std::collections::BTreeSet::from_iter(fixed.chain(hosts)))
    }

    pub fn fixed_for(&self, asked: &Asked) -> Option<Reply> {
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

/// Whether two request bodies are the same, but for the layout of JSON and the random boundary of a form.
fn says_the_same(a: &[u8], b: &[u8]) -> bool {
    let json = |body| serde_json::from_slice::<serde_json::Value>(body).ok();
    let form = |body| {
        let text = str::from_utf8(body).ok().filter(|text| text.starts_with("--"))?;
        Some(text.replace(text.lines().next()?, ""))
    };
    a == b
        || json(a).is_some_and(|own| json(b) == Some(own))
        || form(a).is_some_and(|own| form(b) == Some(own))
}

/// As `allow_hosts` would name it.
pub fn host_of(url: &str) -> Option<String> {
    let url = other_host(url)?;
    let host = url.host_str()?;
    Some(url.port().map_or(host.into(), |port| format!("{host}:{port}")))
}

fn other_host(url: &str) -> Option<Url> {
    let is_other = |url: &Url| {
        matches!(url.scheme(), "http" | "https" | "ws" | "wss")
            && url.origin().ascii_serialization() != ORIGIN
    };
    Url::parse(url).ok().filter(is_other)
}
