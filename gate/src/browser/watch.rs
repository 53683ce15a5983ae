//! Listens to one page: what it is still loading, and every sign that something went wrong.

use std::collections::{BTreeMap, BTreeSet};

use ground_gate_server::ORIGIN;
use serde_json::{Value, json};

use super::cdp::Cdp;
use super::{Fault, probe};

/// The most signs of one kind that are kept.
const MOST_SIGNS: usize = 20;
/// The most characters of each.
const LONGEST_SIGN: usize = 2000;

/// What a page did, apart from drawing.
#[derive(Debug, Clone, Default)]
pub struct Signs {
    /// Uncaught errors, shaders that did not compile, lost contexts, and pages that answered with an error.
    pub errors: Vec<String>,
    /// GL errors and dialogs: faults where they are new.
    pub mishaps: Vec<String>,
    /// Console errors and missing files: worth a note.
    pub complaints: Vec<String>,
    /// Why the capture cannot be trusted.
    pub unseen: Vec<String>,
    /// The site's own scripts that did not load. Unless the case expects them, they join `unseen`.
    pub unrun: Vec<String>,
    /// Set when a frame that the probe cannot govern made a canvas.
    pub foreign_canvas: Option<String>,
    pub blocked: BTreeSet<String>,
    pub bytes_fetched: u64,
}

fn add(signs: &mut Vec<String>, sign: &str) {
    let sign: String = sign.chars().take(LONGEST_SIGN).collect();
    if signs.len() < MOST_SIGNS && !signs.contains(&sign) {
        signs.push(sign);
    }
}

#[derive(Debug)]
struct Request {
    url: String,
    frame: String,
    loader: String,
}

#[derive(Debug, Default)]
pub struct Watch {
    pub signs: Signs,
    /// Rises whenever a request or a navigation starts.
    pub starts: u64,
    pub fault: Option<Fault>,
    /// The URL that the gate is posting a buffer to.
    pub upload: String,
    pub main_frame: String,
    pub expected_status: Option<u16>,
    pub allow_hosts: Vec<String>,
    loading_frames: BTreeSet<String>,
    requests: BTreeMap<String, Request>,
}

impl Watch {
    pub fn is_quiet(&self) -> bool {
        self.requests.is_empty() && self.loading_frames.is_empty()
    }

    /// A request that has not ended.
    pub fn waiting_for(&self) -> Option<&str> {
        self.requests.values().next().map(|request| short(&request.url))
    }

    pub fn hear(&mut self, page: &Cdp, method: &str, event: &Value) {
        let text = |pointer: &str| event.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        match method {
            "Page.frameRequestedNavigation" | "Page.navigatedWithinDocument" => self.starts += 1,
            "Page.frameStartedLoading" => {
                self.starts += 1;
                self.loading_frames.insert(text("/frameId").into());
            }
            "Page.frameStoppedLoading" => drop(self.loading_frames.remove(text("/frameId"))),
            "Page.frameDetached" => {
                self.loading_frames.remove(text("/frameId"));
                self.requests.retain(|_, request| request.frame != text("/frameId"));
            }
            // Requests of a document that is gone never end.
            "Page.frameNavigated" => {
                let (frame, loader) = (text("/frame/id"), text("/frame/loaderId"));
                let whole_page = frame == self.main_frame;
                self.requests
                    .retain(|_, request| request.loader == loader || !whole_page && request.frame != frame);
                self.loading_frames.retain(|loading| !whole_page || loading == frame);
                self.starts += 1;
            }
            "Network.requestWillBeSent" => {
                let url = text("/request/url");
                if url == self.upload || url == format!("{ORIGIN}/favicon.ico") {
                    return;
                }
                self.note_if_blocked(url);
                // Streams have no end, and a worker's script ends in the worker's own session.
                if !matches!(text("/type"), "Media" | "EventSource" | "Ping") && !text("/loaderId").is_empty()
                {
                    let request = Request {
                        url: url.into(),
                        frame: text("/frameId").into(),
                        loader: text("/loaderId").into(),
                    };
                    self.requests.insert(text("/requestId").into(), request);
                    self.starts += 1;
                }
            }
            "Network.webSocketCreated" => self.note_if_blocked(text("/url")),
            "Network.responseReceived" if self.requests.contains_key(text("/requestId")) => {
                let is_page = text("/type") == "Document" && text("/frameId") == self.main_frame;
                self.answered(
                    text("/response/url"),
                    event["response"]["status"].as_u64().unwrap_or(0),
                    is_page,
                );
            }
            "Network.dataReceived" => {
                let request = self.requests.get(text("/requestId"));
                if request.is_some_and(|request| request.url.starts_with("http")) {
                    self.signs.bytes_fetched += event["dataLength"].as_u64().unwrap_or(0);
                }
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                drop(self.requests.remove(text("/requestId")))
            }
            "Runtime.exceptionThrown" => {
                add(&mut self.signs.errors, &exception_text(&event["exceptionDetails"]))
            }
            "Runtime.bindingCalled" if text("/name") == probe::BINDING => self.told(text("/payload")),
            "Page.javascriptDialogOpening" => {
                let leaving = text("/type") == "beforeunload";
                page.send("Page.handleJavaScriptDialog", json!({"accept": leaving}));
                add(
                    &mut self.signs.mishaps,
                    &format!("a dialog opened ({}): {}", text("/type"), text("/message")),
                );
            }
            "Inspector.targetCrashed" => {
                self.fault =
                    Some(Fault::Died("the page's process crashed, most often for want of memory".into()));
            }
            "Target.detachedFromTarget" => {
                self.fault.get_or_insert(Fault::Died("the browser died".into()));
            }
            _ => {}
        }
    }

    fn told(&mut self, payload: &str) {
        let told: Value = serde_json::from_str(payload).unwrap_or_default();
        let message = told["message"].as_str().unwrap_or_default();
        match told["kind"].as_str().unwrap_or_default() {
            "error" => add(&mut self.signs.errors, message),
            "gl-error" => add(&mut self.signs.mishaps, message),
            "console-error" => add(&mut self.signs.complaints, &format!("console.error: {message}")),
            "unrun" => add(&mut self.signs.unrun, message),
            "foreign-canvas" => self.signs.foreign_canvas = Some(message.into()),
            "limit" => self.fault = Some(Fault::Unseen(message.into())),
            _ => add(&mut self.signs.unseen, message),
        }
    }

    fn answered(&mut self, url: &str, status: u64, is_page: bool) {
        let answer = format!("{} answered {status}", short(url));
        match self.expected_status.filter(|_| is_page) {
            Some(expected) if u64::from(expected) != status => {
                add(&mut self.signs.errors, &format!("{answer}, not {expected}"));
            }
            None if status >= 400 && is_page => add(&mut self.signs.errors, &answer),
            None if status >= 400 && !self.signs.blocked.contains(url) => {
                add(&mut self.signs.complaints, &answer)
            }
            _ => {}
        }
    }

    /// The build's server is what refuses it. This only keeps the list.
    fn note_if_blocked(&mut self, text: &str) {
        let Ok(url) = url::Url::parse(text) else { return };
        let Some(host) = url.host_str().filter(|_| url.origin().ascii_serialization() != ORIGIN) else {
            return;
        };
        let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or(0));
        let allows = |rule: &String| {
            let matches = |name: &str| rule.strip_prefix('*').map_or(name == rule, |end| name.ends_with(end));
            matches(host) || matches(&with_port)
        };
        let networked = matches!(url.scheme(), "http" | "https" | "ws" | "wss");
        if networked && !self.allow_hosts.iter().any(allows) && self.signs.blocked.len() < 10 * MOST_SIGNS {
            self.signs.blocked.insert(text.chars().take(LONGEST_SIGN).collect());
        }
    }
}

fn short(url: &str) -> &str {
    url.strip_prefix(ORIGIN).filter(|path| path.starts_with('/')).unwrap_or(url)
}

/// What was thrown, and the first place in its stack.
pub fn exception_text(details: &Value) -> String {
    let exception = &details["exception"];
    let thrown =
        exception["description"].as_str().or(exception["value"].as_str()).or(details["text"].as_str());
    let thrown = thrown.unwrap_or("an error");
    let (message, stack) = thrown.split_once("\n    at ").unwrap_or((thrown, ""));
    match stack.lines().find(|line| line.contains(ORIGIN)) {
        Some(place) => {
            format!("uncaught {message} (at {})", place.trim().trim_start_matches("at ").replace(ORIGIN, ""))
        }
        None => format!("uncaught {message}"),
    }
}
