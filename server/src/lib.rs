//! Serves one build of a site to ground-gate's browser and takes in captured buffers.
//!
//! The browser uses the server as its HTTP proxy, so every build has the same origin, [`ORIGIN`]. The server
//! answers for that origin and for its own address, and refuses any other. It forwards a request only to the site's own server.

mod answers;
mod files;
mod intake;
mod link;
mod own;
mod routes;
mod rules;
mod svg;
mod upstream;
mod workers;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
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
pub use own::{localised, stated_origin};
pub use routes::Routes;
pub use rules::Host;
pub use svg::{STILL_SVG, stilled_svg};
pub use upstream::{Found, Reply, Upstream, http_client};
pub use workers::Prelude;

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
    /// Those that it has in production.
    pub origins: Vec<String>,
    pub host: Host,
    /// What answers in place of `root`, which then holds a copy of what was found there.
    pub upstream: Option<Upstream>,
}

/// Nothing that these locks guard is left half done by a panic.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
    visit: Arc<Visit>,
    _stop: oneshot::Sender<()>,
}

/// What a tap knows of the load in its tab.
#[derive(Debug, Default)]
struct Visit {
    answers: Mutex<Answers>,
    /// A checksum of the requests that wrote to an upstream.
    written: Mutex<blake3::Hasher>,
    is_exploring: AtomicBool,
    has_stepped: AtomicBool,
    prelude: OnceLock<Prelude>,
}

impl Visit {
    fn may_write(&self, is_own_server: bool) -> bool {
        !self.is_exploring.load(Ordering::SeqCst)
            && (is_own_server || self.has_stepped.load(Ordering::SeqCst))
    }
}

impl Tap {
    /// Forgets the last load. One that `is_exploring` is the gate's own idea, and never writes to a server.
    pub fn begin(&self, is_exploring: bool) {
        self.take();
        locked(&self.visit.written).reset();
        self.visit.is_exploring.store(is_exploring, Ordering::SeqCst);
        self.visit.has_stepped.store(false, Ordering::SeqCst);
    }

    pub fn start_workers_with(&self, prelude: Prelude) {
        self.visit.prelude.get_or_init(|| prelude);
    }

    /// From a step on, the page may write to a server at a URL.
    pub fn note_step(&self) {
        self.visit.has_stepped.store(true, Ordering::SeqCst);
    }

    /// What it has answered since this was last asked.
    pub fn take(&self) -> Answers {
        std::mem::take(&mut locked(&self.visit.answers))
    }
}

#[derive(Debug)]
struct Shared {
    addr: SocketAddr,
    routes: Routes,
    headers: HeaderMap,
    origins: Vec<String>,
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
        let headers = site.headers.into_iter().map(parse_header).collect::<Result<_, _>>()?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let shared = Arc::new(Shared {
            addr: listener.local_addr()?,
            routes,
            headers,
            origins: site.origins,
            intake: Intake::default(),
            link,
        });
        Ok(Self { _stop: listen(listener, shared.clone(), None), shared })
    }

    pub async fn tap(&self) -> Result<Tap, Error> {
        let (listener, visit) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, Arc::<Visit>::default());
        let addr = listener.local_addr()?;
        Ok(Tap { addr, _stop: listen(listener, self.shared.clone(), Some(visit.clone())), visit })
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
fn listen(listener: TcpListener, shared: Arc<Shared>, visit: Option<Arc<Visit>>) -> oneshot::Sender<()> {
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let (stop, stopped) = oneshot::channel::<()>();
    let serving = axum::serve(listener, answer.with_state((shared, visit)).into_make_service());
    tokio::spawn(serving.with_graceful_shutdown(async { drop(stopped.await) }).into_future());
    stop
}

fn parse_header((name, value): (String, String)) -> Result<(HeaderName, HeaderValue), Error> {
    match (name.parse(), value.parse()) {
        (Ok(name), Ok(value)) => Ok((name, value)),
        _ => Err(Error::Header { name, value }),
    }
}

async fn answer(
    State((shared, visit)): State<(Arc<Shared>, Option<Arc<Visit>>)>,
    request: Request,
) -> Response {
    let own = |origin: &String| origin == ORIGIN || *origin == format!("http://{}", shared.addr);
    let Some(origin) = origin_of(&request).filter(own) else {
        return StatusCode::FORBIDDEN.into_response();
    };
    let (routes, uri) = (&shared.routes, request.uri().clone());
    if uri.path().starts_with(intake::PREFIX) {
        return shared.intake.receive(&origin, request).await.into_response();
    }
    if let Some(visit) = visit.as_ref().filter(|_| routes.upstream.is_none()) {
        let is_by_query = routes
            .rules
            .redirect(uri.path(), uri.query().unwrap_or_default(), false)
            .is_some_and(|(rule, _)| rule.has_query());
        let answer = if is_by_query { "!".into() } else { routes.answer_to(uri.path()) };
        // Like one that depends on its query, a file that changed under the load is no build's answer to its path.
        let spoil = |first: &mut String| first.extend((*first != answer).then_some('!'));
        locked(&visit.answers).entry(uri.path().into()).and_modify(spoil).or_insert(answer.clone());
    }
    let encodings = request.headers().get(header::ACCEPT_ENCODING).and_then(|list| list.to_str().ok());
    let gzip_as = encodings.filter(|list| list.contains("gzip")).map(|_| uri.to_string());
    let cached = request.headers().get(header::IF_NONE_MATCH).cloned();
    let is_for_worker = workers::is_for_worker(request.headers());
    let upstream = routes.upstream.as_ref().filter(|_| !routes.is_mounted(uri.path()));
    let mut response = match (upstream, request.method().clone()) {
        (Some(upstream), _) => upstream.answer(request, visit.as_deref()).await,
        (None, Method::GET | Method::HEAD) => files::serve(routes, request).await,
        _ => (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response(),
    };
    response = files::adapt(response, &shared.origins, routes, upstream.is_some()).await;
    if let Some(prelude) = visit.as_ref().and_then(|visit| visit.prelude.get()) {
        response = prelude.apply(response, is_for_worker).await;
    }
    response
        .headers_mut()
        .entry(header::ACCESS_CONTROL_ALLOW_ORIGIN)
        .or_insert(HeaderValue::from_static("*"));
    if shared.link.is_some() && upstream.is_none() {
        response = files::as_cacheable(response, routes, uri.path(), cached);
    }
    routes.rules.add_headers(uri.path(), response.headers_mut());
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
