//! Another server behind the gate's: a build's own, or one at a URL. Each answer is kept, and given to every later load.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::error::Error as _;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::sync::OnceCell;

use crate::{ORIGIN, Visit, locked};

const LARGEST_BODY: usize = 256 << 20;
/// These are of one connection, or would make an answer depend on what a browser has kept.
const NOT_FORWARDED: [&str; 10] = [
    "host",
    "connection",
    "proxy-connection",
    "accept-encoding",
    "content-length",
    "transfer-encoding",
    "if-none-match",
    "if-modified-since",
    "if-range",
    "upgrade",
];
const NOT_RETURNED: [&str; 6] = [
    "connection",
    "keep-alive",
    "transfer-encoding",
    "content-length",
    "alt-svc",
    "strict-transport-security",
];

pub fn http_client() -> reqwest::ClientBuilder {
    #[expect(deprecated, reason = "the other provider takes minutes to compile")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// What following its links has shown.
#[derive(Debug, Default)]
pub struct Found {
    /// By each path that was asked for, whether it led anywhere.
    pub answers: HashMap<String, bool>,
    /// By the URL of each page from the site's root, its copy.
    pub pages: BTreeMap<String, PathBuf>,
    /// The links that were past the limit.
    pub left: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Upstream {
    /// With no path.
    pub origin: String,
    /// The gate started it, so a page may write to it.
    is_own: bool,
    /// These are sent to that origin alone.
    credentials: HeaderMap,
    client: reqwest::Client,
    recorded: Arc<Mutex<HashMap<blake3::Hash, Arc<OnceCell<Reply>>>>>,
    pub found: Arc<Mutex<Found>>,
    /// Why a request first had no answer. No verdict can then be trusted.
    pub lost: Arc<OnceLock<String>>,
    /// The requests that would have written to it, and were not sent.
    pub withheld: Arc<Mutex<BTreeSet<String>>>,
}

impl std::fmt::Debug for Upstream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.origin)
    }
}

impl Reply {
    fn empty(status: StatusCode) -> Self {
        Self { status, headers: HeaderMap::new(), body: Bytes::new() }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }
}

fn with_origin(value: &HeaderValue, from: &str, to: &str) -> Option<HeaderValue> {
    let rest = value
        .to_str()
        .ok()?
        .strip_prefix(from)
        .filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']))?;
    format!("{to}{rest}").parse().ok()
}

impl Upstream {
    /// `credentials` is `None` for a server that the gate has started.
    pub fn new(origin: String, credentials: Option<HeaderMap>, timeout: Duration) -> reqwest::Result<Self> {
        let client = http_client()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(timeout)
            .user_agent("ground-gate");
        let client = if credentials.is_none() { client.no_proxy() } else { client }.build()?;
        let (recorded, found, lost, withheld) = Default::default();
        let (is_own, credentials) = (credentials.is_none(), credentials.unwrap_or_default());
        Ok(Self { origin, is_own, credentials, client, recorded, found, lost, withheld })
    }

    /// The same server, with none of its answers kept.
    pub fn anew(&self) -> Self {
        Self { recorded: Arc::default(), ..self.clone() }
    }

    /// Asks for a path with its query, and keeps nothing.
    pub async fn get(&self, target: &str) -> Result<Reply, String> {
        let accept =
            HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static("text/html,*/*;q=0.8"))]);
        self.send(Method::GET, target, accept, Bytes::new()).await
    }

    async fn send(
        &self,
        method: Method,
        target: &str,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Result<Reply, String> {
        match self.is_own {
            // What it says of its own address is then the same in both builds.
            true => drop(headers.insert(header::HOST, HeaderValue::from_static("localhost"))),
            false => {
                for value in headers.values_mut() {
                    *value = with_origin(value, ORIGIN, &self.origin).unwrap_or(value.clone());
                }
            }
        }
        for (name, value) in &self.credentials {
            let joined = headers
                .get(name)
                .filter(|_| name == header::COOKIE)
                .map(|own| [own.as_bytes(), b"; ", value.as_bytes()].concat());
            headers.insert(
                name,
                joined.and_then(|all| HeaderValue::from_bytes(&all).ok()).unwrap_or(value.clone()),
            );
        }
        let path = target.split('?').next().unwrap_or_default();
        let lost = |error: reqwest::Error| {
            let cause = std::iter::successors(error.source(), |&it| it.source()).last();
            format!(
                "{path:.200} had no answer ({})",
                cause.map_or("the connection ended".into(), ToString::to_string)
            )
        };
        let request =
            self.client.request(method, format!("{}{target}", self.origin)).headers(headers).body(body);
        let mut response = request.send().await.map_err(lost)?;
        let mut reply = Reply { headers: response.headers().clone(), ..Reply::empty(response.status()) };
        // It has no end. This tells a page not to ask again.
        if reply.header("content-type").starts_with("text/event-stream") {
            return Ok(Reply::empty(StatusCode::NO_CONTENT));
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            body.extend(chunk);
            if body.len() > LARGEST_BODY {
                return Err(format!("{path:.200} is past the limit of 256 MB"));
            }
        }
        reply.body = body.into();
        NOT_RETURNED.into_iter().for_each(|name| drop(reply.headers.remove(name)));
        for (name, value) in &mut reply.headers {
            if name == header::LOCATION {
                *value = with_origin(value, &self.origin, ORIGIN).unwrap_or(value.clone());
            } else if let Some(cookie) = value.to_str().ok().filter(|_| name == header::SET_COOKIE) {
                let parts =
                    cookie.split(';').filter(|part| !part.trim().to_ascii_lowercase().starts_with("domain="));
                *value = Vec::from_iter(parts).join(";").parse().unwrap_or(value.clone());
            }
        }
        Ok(reply)
    }

    pub(crate) async fn answer(&self, request: Request, visit: Option<&Visit>) -> Response {
        let (mut parts, body) = request.into_parts();
        let body = axum::body::to_bytes(body, LARGEST_BODY).await.unwrap_or_default();
        NOT_FORWARDED.into_iter().for_each(|name| drop(parts.headers.remove(name)));
        let (method, target) = (parts.method, parts.uri.path_and_query().map_or("/", |it| it.as_str()));
        let is_write = method != Method::GET && method != Method::HEAD;

        // What was written before may change the answer.
        let mut key = visit.map(|visit| locked(&visit.written).clone()).unwrap_or_default();
        let telling = parts
            .headers
            .iter()
            .filter(|(name, _)| !["referer", "cache-control", "pragma"].contains(&name.as_str()));
        let telling = BTreeMap::from_iter(telling.map(|(name, value)| (name.as_str(), value)));
        key.update(format!("{:?}", (&method, target, telling)).as_bytes()).update(&body);
        let kept = locked(&self.recorded).entry(key.finalize()).or_default().clone();
        if is_write {
            if !kept.initialized() && !visit.is_some_and(|visit| visit.may_write(self.is_own)) {
                locked(&self.withheld).insert(format!("{method} {:.200}", parts.uri.path()));
                return StatusCode::METHOD_NOT_ALLOWED.into_response();
            }
            visit.inspect(|visit| *locked(&visit.written) = key);
        }
        let ask = async || {
            self.send(method, target, parts.headers, body).await.unwrap_or_else(|why| {
                self.lost.get_or_init(|| why);
                Reply::empty(StatusCode::BAD_GATEWAY)
            })
        };
        let Reply { status, headers, body } = kept.get_or_init(ask).await.clone();
        let mut response = (status, axum::body::Body::from(body)).into_response();
        *response.headers_mut() = headers;
        response
    }
}
