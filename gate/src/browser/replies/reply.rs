//! A request, an answer, and the answers that the config fixes.

use std::path::Path;

use anyhow::{Context, Result};
use ground_gate_scenes::Route;
use ground_gate_server::ORIGIN;
use regex::Regex;
use url::Url;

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
    pub fn open_to(mut self, asked: &Asked) -> Self {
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
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

#[derive(Debug)]
pub struct Fixed {
    pub url: UrlTest,
    pub method: Option<String>,
    /// A recorded answer is only for the request that had this body.
    pub request_body: Option<Vec<u8>>,
    pub reply: Reply,
}

impl Fixed {
    pub fn of(route: &Route, root: &Path) -> Result<Self> {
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

#[derive(Debug)]
pub enum UrlTest {
    Is(String),
    /// With the text before its first `*`.
    Like(Regex, String),
}

impl UrlTest {
    pub fn holds(&self, url: &str) -> bool {
        match self {
            Self::Is(own) => own == url,
            Self::Like(pattern, _) => pattern.is_match(url),
        }
    }
}

/// Whether two request bodies are the same, but for the layout of JSON and the random boundary of a form.
pub fn says_the_same(a: &[u8], b: &[u8]) -> bool {
    let json = |body| serde_json::from_slice::<serde_json::Value>(body).ok();
    let form = |body| {
        let text = str::from_utf8(body).ok().filter(|text| text.starts_with("--"))?;
        Some(text.replace(text.lines().next()?, ""))
    };
    a == b
        || json(a).is_some_and(|own| json(b) == Some(own))
        || form(a).is_some_and(|own| form(b) == Some(own))
}

pub fn other_host(url: &str) -> Option<Url> {
    let is_other = |url: &Url| {
        matches!(url.scheme(), "http" | "https" | "ws" | "wss")
            && url.origin().ascii_serialization() != ORIGIN
    };
    Url::parse(url).ok().filter(is_other)
}
