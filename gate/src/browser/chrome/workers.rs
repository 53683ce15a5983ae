//! Puts the probe into workers of every kind, and hands on their events.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use chromiumoxide::cdp::browser_protocol::target::{FilterEntry, SetAutoAttachParams, TargetFilter};
use chromiumoxide::cdp::browser_protocol::{inspector, network};
use chromiumoxide::cdp::js_protocol::debugger::{self, SetInstrumentationBreakpointInstrumentation};
use chromiumoxide::cdp::js_protocol::profiler;
use chromiumoxide::cdp::js_protocol::runtime::{self, EvaluateParams};
use serde_json::Value;

use super::connection::Cdp;
use super::events::{BINDING, parse};
use super::scopes::CdpScope;
use crate::browser::driver::{Audience, PageEvent, Resource, Scope};

/// Shared and service workers belong to a browser context rather than to a page.
pub(super) type Audiences = Arc<Mutex<HashMap<String, Audience>>>;

pub(super) fn network_without_bodies() -> network::EnableParams {
    network::EnableParams {
        max_total_buffer_size: Some(1),
        max_resource_buffer_size: Some(1),
        max_post_data_size: Some(1),
        ..Default::default()
    }
}

/// Has the browser attach new targets of these types, and stop each before its first line.
pub(super) fn attach_to(types: &[&str]) -> SetAutoAttachParams {
    let entries = types.iter().map(|&kind| FilterEntry { exclude: None, r#type: Some(kind.into()) });
    let filter = Some(TargetFilter::new(entries.collect::<Vec<_>>()));
    SetAutoAttachParams { flatten: Some(true), filter, ..SetAutoAttachParams::new(true, true) }
}

/// Takes up the worker of a `Target.attachedToTarget` event that `parent` heard.
pub(super) fn adopt(audience: &Audience, parent: &Cdp, attached: &Value) {
    let text = |pointer: &str| attached.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let scope =
        CdpScope { url: text("/targetInfo/url").into(), ..CdpScope::of(&parent.session(text("/sessionId"))) };
    let (covers, audience, own) = (audience.covers, audience.clone(), scope.clone());
    let mut has_probe = false;
    scope.session.listen(Box::new(move |method, params| match method {
        "Target.attachedToTarget" => adopt(&audience, &own.session, params),
        "Inspector.targetReloadedAfterCrash" => {
            has_probe = false;
            run_to_first_line(&own.session);
        }
        // A script with no statement never pauses.
        "Debugger.paused" | "Inspector.workerScriptLoaded" if !std::mem::replace(&mut has_probe, true) => {
            own.session.send(EvaluateParams::new((audience.worker_script)()));
            own.session.send(debugger::DisableParams {});
            (audience.hear)(PageEvent::WorkerStarted { scope: Arc::new(own.clone()) });
        }
        _ => match parse(&own, method, params) {
            // A service worker that is stopped is said to have crashed.
            Some(PageEvent::Detached | PageEvent::Crashed) => {
                (audience.hear)(PageEvent::ScopeGone { id: own.id() })
            }
            Some(PageEvent::Requested { id, mut request }) => {
                // The probe waits for a worker's own script, whose end may be told to another session.
                let is_script = request.url == own.url || params["type"] == "Other";
                if !is_script && !matches!(params["type"].as_str(), Some("EventSource" | "Ping")) {
                    request.resource = Resource::Other;
                }
                request.frame = own.id();
                (audience.hear)(PageEvent::Requested { id, request });
            }
            Some(PageEvent::FramesGone | PageEvent::ScriptParsed { .. } | PageEvent::Paused { .. })
            | None => {}
            Some(event) => (audience.hear)(event),
        },
    }));
    if covers {
        scope.session.send(profiler::EnableParams {});
        scope.session.send(profiler::StartPreciseCoverageParams::default());
    }
    run_to_first_line(&scope.session);
}

/// Where the browser stops a new worker, its globals are not all there yet: it has no `setTimeout`. So the probe goes
/// in at a breakpoint before its script. Nothing is awaited, since a service worker answers only once it is let go.
fn run_to_first_line(worker: &Cdp) {
    let first_line = SetInstrumentationBreakpointInstrumentation::BeforeScriptExecution;
    worker.send(inspector::EnableParams {});
    worker.send(runtime::EnableParams {});
    worker.send(runtime::AddBindingParams::new(BINDING));
    worker.send(network_without_bodies());
    worker.send(attach_to(&["worker"]));
    worker.send(debugger::EnableParams::default());
    worker.send(debugger::SetInstrumentationBreakpointParams::new(first_line));
    worker.send(runtime::RunIfWaitingForDebuggerParams {});
}
