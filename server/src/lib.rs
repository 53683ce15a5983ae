//! Serves one build of a site to ground-gate's browser and takes in captured buffers.
//!
//! The browser uses the server as its HTTP proxy, so every build has the same origin, [`ORIGIN`]. The server
//! answers for that origin and for its own address, refuses any other, and never forwards a request.

mod answers;
mod files;
mod intake;
mod link;
mod routes;
mod svg;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::extract::{Request, State};
use axum::handler::Handler;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

pub use answers::Answers;
use intake::Intake;
pub use intake::Upload;
use link::Link;
pub use routes::Routes;
pub use svg::{STILL_SVG, stilled_svg};

/// The origin of every build, as a browser that uses the server as its proxy sees it.
pub const ORIGIN: &str = "http://localhost";

/// A built site, and how its host behaves.
#[derive(Debug, Clone, Default)]
pub struct Site {
    pub root: PathBuf,
    /// The URL prefix that the site lives under, such as `/docs`.
    pub base_path: String,
    /// Answer unknown pages with `index.html`.
    pub spa: bool,
    /// Added to every response of the site.
    pub headers: Vec<(String, String)>,
    /// URL prefixes, with or without the base path, and the folder served at each.
    pub mounts: Vec<(String, PathBuf)>,
}

impl Site {
    pub fn routes(&self) -> Result<Routes, Error> {
        Routes::new(self)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot serve the folder {}", path.display())]
    Folder { path: PathBuf, source: io::Error },
    #[error("{name:?} = {value:?} is not a valid HTTP header: correct it in [serve.headers]")]
    Header { name: String, value: String },
    #[error("cannot listen on a loopback port")]
    Listen(#[from] io::Error),
}

/// A running server. Dropping it stops it.
#[derive(Debug)]
pub struct Server {
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

/// A port of a server that one tab has to itself, so that each of its requests is known, whatever made it.
#[derive(Debug)]
pub struct Tap {
    pub addr: SocketAddr,
    log: Log,
    _stop: oneshot::Sender<()>,
}

type Log = Arc<Mutex<Answers>>;

impl Tap {
    /// What it has answered since this was last asked.
    pub fn take(&self) -> Answers {
        std::mem::take(&mut self.log.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[derive(Debug)]
struct Shared {
    addr: SocketAddr,
    routes: Routes,
    headers: HeaderMap,
    intake: Intake,
    link: Option<Arc<Link>>,
}

impl Server {
    /// Serves `site` on a free loopback port.
    pub async fn start(site: Site) -> Result<Self, Error> {
        Self::start_over(site, None).await
    }

    /// The same, compressed, and over a line of this speed with this delay for each request.
    #[doc(hidden)]
    pub async fn start_throttled(
        site: Site,
        megabits_per_second: f64,
        latency: Duration,
    ) -> Result<Self, Error> {
        Self::start_over(site, Some(Link::new(megabits_per_second, latency))).await
    }

    async fn start_over(site: Site, link: Option<Arc<Link>>) -> Result<Self, Error> {
        let routes = Routes::new(&site)?;
        let mut headers: HeaderMap = site.headers.into_iter().map(parse_header).collect::<Result<_, _>>()?;
        headers.entry(header::ACCESS_CONTROL_ALLOW_ORIGIN).or_insert(HeaderValue::from_static("*"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let shared = Arc::new(Shared {
            addr: listener.local_addr()?,
            routes,
            headers,
            intake: Intake::default(),
            link,
        });
        Ok(Self { _stop: listen(listener, shared.clone(), None), shared })
    }

    pub async fn tap(&self) -> Result<Tap, Error> {
        let (listener, log) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, Log::default());
        Ok(Tap {
            addr: listener.local_addr()?,
            _stop: listen(listener, self.shared.clone(), Some(log.clone())),
            log,
        })
    }

    pub fn routes(&self) -> &Routes {
        &self.shared.routes
    }

    pub fn addr(&self) -> SocketAddr {
        self.shared.addr
    }

    /// Opens a secret path that takes one POST of exactly `len` bytes from the site's own origin.
    pub fn expect(&self, len: usize) -> Upload {
        self.shared.intake.expect(len)
    }
}

/// Serves until what it returns is dropped.
fn listen(listener: TcpListener, shared: Arc<Shared>, log: Option<Log>) -> oneshot::Sender<()> {
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let (stop, stopped) = oneshot::channel::<()>();
    let serving = axum::serve(listener, answer.with_state((shared, log)).into_make_service());
    tokio::spawn(serving.with_graceful_shutdown(async { drop(stopped.await) }).into_future());
    stop
}

fn parse_header((name, value): (String, String)) -> Result<(HeaderName, HeaderValue), Error> {
    match (name.parse(), value.parse()) {
        (Ok(name), Ok(value)) => Ok((name, value)),
        _ => Err(Error::Header { name, value }),
    }
}

async fn answer(State((shared, log)): State<(Arc<Shared>, Option<Log>)>, request: Request) -> Response {
    let own = |origin: &String| origin == ORIGIN || *origin == format!("http://{}", shared.addr);
    let Some(origin) = origin_of(&request).filter(own) else {
        return StatusCode::FORBIDDEN.into_response();
    };
    if request.uri().path().starts_with(intake::PREFIX) {
        return shared.intake.receive(&origin, request).await.into_response();
    }
    if let Some(log) = log {
        let (path, answer) = (request.uri().path().to_owned(), shared.routes.answer_to(request.uri().path()));
        let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
        // A file that changed under the load is like no build's.
        log.entry(path).and_modify(|first| first.extend((*first != answer).then_some('!'))).or_insert(answer);
    }
    let encodings = request.headers().get(header::ACCEPT_ENCODING).and_then(|list| list.to_str().ok());
    let gzip_as = encodings.filter(|list| list.contains("gzip")).map(|_| request.uri().path().to_owned());
    let mut response = match *request.method() {
        Method::GET | Method::HEAD => files::serve(&shared.routes, request).await,
        _ => (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response(),
    };
    response.headers_mut().extend(shared.headers.clone());
    match &shared.link {
        Some(link) => link.clone().carry(response, gzip_as).await,
        None => response,
    }
}

/// The origin that a request is meant for: in its target if it came to a proxy, else in its `Host`.
fn origin_of(request: &Request) -> Option<String> {
    if request.method() == Method::CONNECT {
        return None;
    }
    let uri = request.uri();
    let host = match uri.authority() {
        Some(authority) => authority.as_str(),
        None => request.headers().get(header::HOST)?.to_str().ok()?,
    };
    Some(format!("{}://{host}", uri.scheme_str().unwrap_or("http")))
}
