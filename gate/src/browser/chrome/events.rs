//! Reads the protocol's events as the gate's own.
//!
//! They are read field by field. chromiumoxide's types refuse an event with a value that a newer Chrome has added.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::scopes::{CdpScope, exception_text};
use crate::browser::driver::{Content, PageEvent, Request, Resource};

/// The function through which the probe tells the gate things.
pub(super) const BINDING: &str = "__groundGateTell";

pub(super) fn parse(scope: &CdpScope, method: &str, params: &Value) -> Option<PageEvent> {
    let text = |pointer: &str| params.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let number = |pointer: &str| params.pointer(pointer).and_then(Value::as_u64).unwrap_or_default();
    let (frame, id) = (text("/frameId").into(), text("/requestId").into());
    Some(match method {
        "Page.frameRequestedNavigation" | "Page.navigatedWithinDocument" => PageEvent::Navigating,
        "Page.frameStartedLoading" => PageEvent::FrameLoading { frame },
        "Page.frameStoppedLoading" => PageEvent::FrameLoaded { frame },
        "Page.frameDetached" => PageEvent::FrameDetached { frame },
        "Page.frameNavigated" => PageEvent::FrameNavigated {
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
                "Font" => Content::Font,
                "Ping" => Content::Beacon,
                _ => Content::Other,
            };
            let is_get = text("/request/method") == "GET";
            PageEvent::Requested { id, request: Request { url, frame, loader, resource, content, is_get } }
        }
        "Network.responseReceived" => {
            PageEvent::Answered { id, url: text("/response/url").into(), status: number("/response/status") }
        }
        "Network.dataReceived" => PageEvent::Received { id, bytes: number("/dataLength") },
        "Network.loadingFinished" => PageEvent::Ended { id, error: None },
        "Network.loadingFailed" => {
            let error =
                [text("/blockedReason"), text("/errorText")].into_iter().find(|text| !text.is_empty());
            PageEvent::Ended { id, error: error.filter(|_| params["canceled"] != true).map(Into::into) }
        }
        "Network.webSocketCreated" => PageEvent::SocketOpened { url: text("/url").into() },
        "Runtime.exceptionThrown" => PageEvent::Threw { text: exception_text(&params["exceptionDetails"]) },
        "Animation.animationCreated" => PageEvent::AnimationCreated { id: text("/id").into() },
        "Animation.animationCanceled" => PageEvent::AnimationCancelled { id: text("/id").into() },
        "Log.entryAdded" if (text("/entry/source"), text("/entry/level")) == ("security", "error") => {
            PageEvent::Refused { text: text("/entry/text").into() }
        }
        "Runtime.bindingCalled" if text("/name") == BINDING => {
            let context = params["executionContextId"].as_i64().filter(|_| scope.url.is_empty());
            PageEvent::Told {
                json: text("/payload").into(),
                from: Arc::new(CdpScope { context, ..scope.clone() }),
            }
        }
        "Page.javascriptDialogOpening" => {
            PageEvent::Dialog { kind: text("/type").into(), message: text("/message").into() }
        }
        "Runtime.executionContextDestroyed" if scope.url.is_empty() => {
            PageEvent::ScopeGone { id: params["executionContextId"].to_string() }
        }
        "Runtime.executionContextsCleared" => PageEvent::FramesGone,
        "Debugger.scriptParsed" => {
            PageEvent::ScriptParsed { id: text("/scriptId").into(), url: text("/url").into() }
        }
        "Debugger.paused" => {
            let call = |call: &Value| {
                let (place, text) =
                    (&call["location"], |value: &Value| value.as_str().unwrap_or_default().to_owned());
                let [line, column] =
                    ["lineNumber", "columnNumber"].map(|key| place[key].as_u64().unwrap_or(0) + 1);
                (text(&call["functionName"]), text(&place["scriptId"]), line, column)
            };
            PageEvent::Paused {
                calls: params["callFrames"].as_array().into_iter().flatten().map(call).collect(),
            }
        }
        "Page.screencastFrame" => PageEvent::Filmed {
            film: params["sessionId"].as_i64()?,
            png: BASE64_STANDARD.decode(text("/data")).ok()?,
        },
        "Inspector.targetCrashed" => PageEvent::Crashed,
        "Target.detachedFromTarget" => PageEvent::Detached,
        _ => return None,
    })
}
