//! Reads BiDi's events as the gate's own, for one page.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};

use ground_gate_scenes::Browser;
use regex::Regex;
use serde_json::{Value, json};

use super::connection::{Bidi, CLOSED, parsed, text};
use super::intercept::{Interceptor, header};
use super::scopes::{BidiScope, Place, exception_text};
use crate::browser::driver::{Audience, Content, PageEvent, Request, Resource};
use crate::load::Lack;

/// Firefox gives its own complaints as a script's errors, but with no stack and no name of an error's type.
static THROWN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(uncaught exception|[\w.$]*(Error|Exception)): ").expect("a valid pattern")
});
static ERROR_PAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^about:(\w+error|blocked)\b").expect("a valid pattern"));
const OF_PAGES: [&str; 5] = ["http:", "https:", "about:", "data:", "blob:"];
const REFUSALS: [&str; 4] = ["Content-Security-Policy", "integrity", "MIME type", "X-Frame-Options"];
/// The errors of a request that the page called off.
const CALLED_OFF: [&str; 3] = ["NS_BINDING_ABORTED", "NS_ERROR_PARSED_DATA_CACHED", "NS_IMAGELIB_ERROR"];

pub(super) struct Ears {
    bidi: Bidi,
    audience: Audience,
    interceptor: Arc<Interceptor>,
    page: String,
    proxy: SocketAddr,
    /// The page and its frames, each with its latest navigation.
    frames: HashMap<String, String>,
    /// Each worker, with the realm that passes its calls on.
    workers: HashMap<String, String>,
}

impl Ears {
    pub fn new(
        bidi: Bidi,
        (page, proxy): (String, SocketAddr),
        audience: Audience,
        interceptor: Arc<Interceptor>,
    ) -> Self {
        let frames = HashMap::from([(page.clone(), String::new())]);
        Self { bidi, audience, interceptor, page, proxy, frames, workers: HashMap::new() }
    }

    pub fn hear(&mut self, method: &str, params: &Value) {
        if params["isBlocked"] == true {
            tokio::spawn(self.interceptor.clone().answer(params.clone(), self.proxy));
        }
        if method == "browsingContext.contextCreated" && self.frames.contains_key(&text(&params["parent"])) {
            self.frames.insert(text(&params["context"]), String::new());
        }
        let frame = text(params.pointer("/source/context").unwrap_or(&params["context"]));
        let event = match method {
            CLOSED => Some(PageEvent::Detached),
            "script.realmDestroyed" => {
                let realm = text(&params["realm"]);
                for (id, _) in self.workers.extract_if(|_, relay| *relay == realm) {
                    (self.audience.hear)(PageEvent::ScopeGone { id });
                }
                Some(PageEvent::ScopeGone { id: realm })
            }
            // The page before this one may still be closing.
            _ if !self.frames.contains_key(&frame) => None,
            "script.message" => self.of_probe(params),
            "log.entryAdded" => of_log(params),
            _ if method.starts_with("network.") => self.of_network(method, frame, params),
            _ => self.of_frame(method.trim_start_matches("browsingContext."), frame, params),
        };
        event.into_iter().for_each(&*self.audience.hear);
    }

    fn of_frame(&mut self, method: &str, frame: String, params: &Value) -> Option<PageEvent> {
        let navigation = text(&params["navigation"]);
        Some(match method {
            // One to another program's URL, such as `mailto:`, never ends.
            "navigationStarted" if OF_PAGES.iter().any(|it| text(&params["url"]).starts_with(it)) => {
                self.frames.insert(frame.clone(), navigation);
                PageEvent::FrameLoading { frame }
            }
            "navigationCommitted" if text(&params["url"]).starts_with("about:tabcrashed") => {
                PageEvent::Crashed
            }
            "navigationCommitted" => PageEvent::FrameNavigated { frame, loader: navigation },
            // A page of Firefox's own for an error has no `load`.
            "domContentLoaded" if ERROR_PAGE.is_match(&text(&params["url"])) => {
                PageEvent::FrameLoaded { frame }
            }
            "load" | "navigationFailed" | "navigationAborted" | "downloadWillBegin"
                if self.frames[&frame] == navigation =>
            {
                PageEvent::FrameLoaded { frame }
            }
            "fragmentNavigated" | "historyUpdated" => PageEvent::Navigating,
            "contextDestroyed" if frame == self.page => PageEvent::Crashed,
            "contextDestroyed" => PageEvent::FrameDetached { frame },
            "userPromptOpened" => {
                let answer = json!({ "context": frame, "accept": self.audience.confirms });
                self.bidi.send("browsingContext.handleUserPrompt", answer);
                PageEvent::Dialog { kind: text(&params["type"]), message: text(&params["message"]) }
            }
            _ => return None,
        })
    }

    /// What `probe/firefox/window.js` says.
    fn of_probe(&mut self, params: &Value) -> Option<PageEvent> {
        let (said, realm) = (parsed(params["data"]["value"].as_str()?), text(&params["source"]["realm"]));
        let id = text(&said["id"]);
        let scope = |place| Arc::new(BidiScope(self.bidi.clone(), place));
        let worker = scope(Place::Worker { id: id.clone(), url: text(&said["url"]), realm: realm.clone() });
        Some(match said["kind"].as_str()? {
            "told" => PageEvent::Told {
                json: text(&said["json"]),
                from: if id.is_empty() { scope(Place::Frame(realm)) } else { worker },
            },
            "worker" if !self.workers.contains_key(&id) => {
                self.workers.insert(id, realm);
                PageEvent::WorkerStarted { scope: worker }
            }
            "gone" => self.workers.remove(&id).map(|_| PageEvent::ScopeGone { id })?,
            "beyond" if said["what"] == "WebGPU" => {
                PageEvent::Beyond { why: Lack::WebGpu.in_words(Browser::Firefox) }
            }
            "beyond" => beyond(&text(&said["what"])),
            _ => return None,
        })
    }

    fn of_network(&self, method: &str, frame: String, params: &Value) -> Option<PageEvent> {
        let (request, response) = (&params["request"], &params["response"]);
        let (id, url) = (text(&request["request"]), text(&request["url"]));
        let is_redirect = || {
            header(response, "location").is_some()
                && response["status"].as_u64().is_some_and(|it| it / 100 == 3)
        };
        Some(match method {
            "network.beforeRequestSent" if self.interceptor.is_stream_to_a_host(request) => {
                beyond("a socket or an event stream to an allowed host")
            }
            "network.beforeRequestSent" if header(request, "upgrade").is_some() => {
                PageEvent::SocketOpened { url: url.replacen("http", "ws", 1) }
            }
            "network.beforeRequestSent" => PageEvent::Requested { id, request: request_of(frame, params) },
            "network.responseStarted" => {
                PageEvent::Answered { id, url, status: response["status"].as_u64()? }
            }
            "network.responseCompleted" if !is_redirect() => PageEvent::Ended { id, error: None },
            "network.fetchError" => {
                let own = Some(text(&params["errorText"]))
                    .filter(|error| CALLED_OFF.iter().all(|it| !error.starts_with(it)));
                PageEvent::Ended { error: self.interceptor.why_failed(&id).or(own), id }
            }
            _ => return None,
        })
    }
}

fn beyond(what: &str) -> PageEvent {
    PageEvent::Beyond {
        why: format!("in Firefox the gate cannot follow {what}. Give the case `browsers = [\"chrome\"]`"),
    }
}

fn of_log(entry: &Value) -> Option<PageEvent> {
    let said =
        entry["text"].as_str().filter(|_| entry["type"] == "javascript" && entry["level"] == "error")?;
    let has_stack = entry["stackTrace"]["callFrames"].as_array().is_some_and(|calls| !calls.is_empty());
    if !THROWN.is_match(said) && REFUSALS.iter().any(|sign| said.contains(sign)) {
        return Some(PageEvent::Refused { text: said.into() });
    }
    (has_stack || THROWN.is_match(said)).then(|| PageEvent::Threw { text: exception_text(entry) })
}

fn request_of(frame: String, params: &Value) -> Request {
    let (request, loader) = (&params["request"], text(&params["navigation"]));
    let (destination, initiator) = (text(&request["destination"]), text(&request["initiatorType"]));
    let is_stream =
        header(request, "accept").is_some_and(|kinds| kinds == "text/event-stream") && initiator != "fetch";
    let content = match (&*destination, &*initiator) {
        ("script", _) => Content::Script,
        ("style", _) => Content::Stylesheet,
        ("font", _) => Content::Font,
        (_, "beacon" | "ping") => Content::Beacon,
        ("", _) if loader.is_empty() => Content::Data,
        _ => Content::Other,
    };
    let resource = match &*destination {
        _ if !loader.is_empty() => Resource::Document,
        "audio" | "video" | "worker" | "sharedworker" | "serviceworker" => Resource::Endless,
        "manifest" => Resource::BrowsersOwn,
        _ if is_stream || content == Content::Beacon => Resource::Endless,
        _ => Resource::Other,
    };
    Request {
        url: text(&request["url"]),
        frame,
        loader,
        resource,
        content,
        is_get: request["method"] == "GET",
    }
}
