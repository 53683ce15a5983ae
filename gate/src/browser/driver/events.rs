//! The events of a page that the gate listens for.
//!
//! They are read field by field. chromiumoxide's types refuse an event with a value that a newer Chrome has added.

use base64::prelude::{BASE64_STANDARD, Engine};
use ground_gate_server::ORIGIN;
use serde_json::Value;

use super::Scope;

/// The function through which the probe tells the gate things.
pub(super) const BINDING: &str = "__groundGateTell";

#[derive(Debug)]
pub enum PageEvent {
    /// A navigation is about to begin, or stayed in its document.
    Navigating,
    FrameLoading {
        frame: String,
    },
    FrameLoaded {
        frame: String,
    },
    FrameDetached {
        frame: String,
    },
    FrameNavigated {
        frame: String,
        loader: String,
    },
    Requested {
        id: String,
        request: Request,
    },
    Answered {
        id: String,
        url: String,
        status: u64,
    },
    Received {
        id: String,
        bytes: u64,
    },
    /// `error` is `None` if it succeeded, or if the page called it off.
    Ended {
        id: String,
        error: Option<String>,
    },
    SocketOpened {
        url: String,
    },
    Threw {
        text: String,
    },
    /// The browser itself refused something, such as a file with the wrong `integrity`.
    Refused {
        text: String,
    },
    /// From the probe, as JSON.
    Told {
        json: String,
        from: Scope,
    },
    Dialog {
        kind: String,
        message: String,
    },
    AnimationCreated {
        id: String,
    },
    AnimationCancelled {
        id: String,
    },
    WorkerStarted {
        scope: Scope,
    },
    ScopeGone {
        id: String,
    },
    /// The page's document is gone, and the scopes of its frames with it.
    FramesGone,
    /// These two come only under `Page::debug`.
    ScriptParsed {
        id: String,
        url: String,
    },
    /// Innermost first: the function, its script's id, the line and the column.
    Paused {
        calls: Vec<(String, String, u64, u64)>,
    },
    /// A picture of `Page::start_filming`.
    Filmed {
        film: i64,
        png: Vec<u8>,
    },
    Crashed,
    Detached,
}

#[derive(Debug)]
pub struct Request {
    pub url: String,
    pub frame: String,
    /// The load of the document that asked.
    pub loader: String,
    pub resource: Resource,
    pub content: Content,
}

/// What a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Script,
    Stylesheet,
    /// A script made it, and may well do without an answer.
    Data,
    /// A script made it, and reads no answer.
    Beacon,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    Document,
    /// It need not end, or it ends where this page does not hear of it.
    Endless,
    /// The browser asks for it when it likes, as for an icon.
    BrowsersOwn,
    Other,
}

impl PageEvent {
    pub(super) fn parse(scope: &Scope, method: &str, params: &Value) -> Option<Self> {
        let text = |pointer: &str| params.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let number = |pointer: &str| params.pointer(pointer).and_then(Value::as_u64).unwrap_or_default();
        let (frame, id) = (text("/frameId").into(), text("/requestId").into());
        Some(match method {
            "Page.frameRequestedNavigation" | "Page.navigatedWithinDocument" => Self::Navigating,
            "Page.frameStartedLoading" => Self::FrameLoading { frame },
            "Page.frameStoppedLoading" => Self::FrameLoaded { frame },
            "Page.frameDetached" => Self::FrameDetached { frame },
            "Page.frameNavigated" => Self::FrameNavigated {
                frame: text("/frame/id").into(),
                loader: text("/frame/loaderId").into(),
            },
            "Network.requestWillBeSent" => {
                let resource = match (text("/type"), text("/loaderId")) {
                    ("Media" | "EventSource" | "Ping", _) | (_, "") => Resource::Endless,
                    ("Document", _) => Resource::Document,
                    ("Other", _) if text("/initiator/type") == "other" => Resource::BrowsersOwn,
                    _ => Resource::Other,
                };
                let (url, loader) = (text("/request/url").into(), text("/loaderId").into());
                let content = match text("/type") {
                    "Script" => Content::Script,
                    "Stylesheet" => Content::Stylesheet,
                    "Fetch" | "XHR" | "Preflight" | "EventSource" => Content::Data,
                    "Ping" => Content::Beacon,
                    _ => Content::Other,
                };
                Self::Requested { id, request: Request { url, frame, loader, resource, content } }
            }
            "Network.responseReceived" => {
                Self::Answered { id, url: text("/response/url").into(), status: number("/response/status") }
            }
            "Network.dataReceived" => Self::Received { id, bytes: number("/dataLength") },
            "Network.loadingFinished" => Self::Ended { id, error: None },
            "Network.loadingFailed" => {
                let error =
                    [text("/blockedReason"), text("/errorText")].into_iter().find(|text| !text.is_empty());
                Self::Ended { id, error: error.filter(|_| params["canceled"] != true).map(Into::into) }
            }
            "Network.webSocketCreated" => Self::SocketOpened { url: text("/url").into() },
            "Runtime.exceptionThrown" => Self::Threw { text: exception_text(&params["exceptionDetails"]) },
            "Animation.animationCreated" => Self::AnimationCreated { id: text("/id").into() },
            "Animation.animationCanceled" => Self::AnimationCancelled { id: text("/id").into() },
            "Log.entryAdded" if (text("/entry/source"), text("/entry/level")) == ("security", "error") => {
                Self::Refused { text: text("/entry/text").into() }
            }
            "Runtime.bindingCalled" if text("/name") == BINDING => {
                let context = params["executionContextId"].as_i64().filter(|_| scope.url.is_empty());
                Self::Told { json: text("/payload").into(), from: Scope { context, ..scope.clone() } }
            }
            "Page.javascriptDialogOpening" => {
                Self::Dialog { kind: text("/type").into(), message: text("/message").into() }
            }
            "Runtime.executionContextDestroyed" if scope.url.is_empty() => {
                Self::ScopeGone { id: params["executionContextId"].to_string() }
            }
            "Runtime.executionContextsCleared" => Self::FramesGone,
            "Debugger.scriptParsed" => {
                Self::ScriptParsed { id: text("/scriptId").into(), url: text("/url").into() }
            }
            "Debugger.paused" => {
                let call = |call: &Value| {
                    let (place, text) =
                        (&call["location"], |value: &Value| value.as_str().unwrap_or_default().to_owned());
                    let [line, column] =
                        ["lineNumber", "columnNumber"].map(|key| place[key].as_u64().unwrap_or(0) + 1);
                    (text(&call["functionName"]), text(&place["scriptId"]), line, column)
                };
                Self::Paused {
                    calls: params["callFrames"].as_array().into_iter().flatten().map(call).collect(),
                }
            }
            "Page.screencastFrame" => Self::Filmed {
                film: params["sessionId"].as_i64()?,
                png: BASE64_STANDARD.decode(text("/data")).ok()?,
            },
            "Inspector.targetCrashed" => Self::Crashed,
            "Target.detachedFromTarget" => Self::Detached,
            _ => return None,
        })
    }
}

/// What was thrown, and the first place in its stack.
pub(super) fn exception_text(details: &Value) -> String {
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
