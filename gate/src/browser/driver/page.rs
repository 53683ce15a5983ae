//! The commands of one page.

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::browser::BrowserContextId;
use chromiumoxide::cdp::browser_protocol::target::{DisposeBrowserContextParams, TargetId};
use chromiumoxide::cdp::browser_protocol::{animation, emulation, log, network, page, performance, storage};
use chromiumoxide::cdp::js_protocol::debugger;
use chromiumoxide::cdp::js_protocol::runtime::{self, CallFunctionOnParams, RemoteObjectSubtype};
use ground_gate_scenes::{Emulate, Viewport};
use ground_gate_server::ORIGIN;
use serde_json::json;

use super::connection::Cdp;
use super::events::{BINDING, PageEvent};
use super::scopes::{Audience, Audiences, Scope, attach_to, network_without_bodies};
use crate::judge::{Fault, Rect};

/// A browser context. Dropping it closes its pages, hung or not.
pub(super) struct Context {
    pub browser: Cdp,
    pub audiences: Audiences,
    pub id: BrowserContextId,
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Ok(mut audiences) = self.audiences.lock() {
            audiences.remove(self.id.inner());
        }
        self.browser.send(DisposeBrowserContextParams::new(self.id.clone()));
    }
}

pub struct Page {
    pub(super) session: Cdp,
    target: TargetId,
    context: Context,
}

/// A script that runs in each new document.
pub struct Injected(page::ScriptIdentifier);

impl Page {
    pub(super) fn new(session: Cdp, target: TargetId, context: Context) -> Self {
        Self { session, target, context }
    }

    pub fn main_frame(&self) -> &str {
        self.target.as_ref()
    }

    /// Hands on each event of the page and its workers, before any answer that the browser sent after it. Dialogs are dismissed.
    pub fn listen(&self, audience: Audience) {
        if let Ok(mut audiences) = self.context.audiences.lock() {
            audiences.insert(self.context.id.inner().clone(), audience.clone());
        }
        let (scope, session) = (self.scope(), self.session.clone());
        self.session.listen(Box::new(move |method, params| {
            if method == "Target.attachedToTarget" {
                return audience.adopt(&session, params);
            }
            let Some(event) = PageEvent::parse(&scope, method, params) else { return };
            match &event {
                PageEvent::Dialog { kind, .. } => {
                    session.send(page::HandleJavaScriptDialogParams::new(kind == "beforeunload"));
                }
                PageEvent::Filmed { film, .. } => session.send(page::ScreencastFrameAckParams::new(*film)),
                _ => {}
            }
            (audience.hear)(event);
        }));
    }

    /// Turns its events on, and sets the device.
    pub async fn prepare(
        &self,
        emulate: &Emulate,
        viewport: Viewport,
        user_agent: &str,
    ) -> Result<(), Fault> {
        let locale = emulate.locale.as_deref().unwrap_or("en-US");
        let motion = if emulate.reduced_motion { "reduce" } else { "no-preference" };
        let features = vec![
            emulation::MediaFeature::new("prefers-reduced-motion", motion),
            emulation::MediaFeature::new("prefers-color-scheme", if emulate.dark { "dark" } else { "light" }),
        ];
        let page = &self.session;
        let orders = [
            page.order(page::EnableParams::default()),
            page.order(runtime::EnableParams {}),
            page.order(runtime::AddBindingParams::new(BINDING)),
            page.order(attach_to(&["worker"])),
            page.order(log::EnableParams {}),
            page.order(network_without_bodies()),
            page.order(performance::EnableParams::default()),
            page.order(emulation::SetFocusEmulationEnabledParams::new(true)),
            page.order(emulation::SetEmulatedMediaParams { media: None, features: Some(features) }),
            page.order(emulation::SetLocaleOverrideParams { locale: Some(locale.into()) }),
            page.order(emulation::SetUserAgentOverrideParams {
                accept_language: Some(locale.into()),
                ..identity(emulate, user_agent)
            }),
            page.order(emulation::SetTimezoneOverrideParams::new(
                emulate.time_zone.as_deref().unwrap_or("UTC"),
            )),
        ];
        let touch = emulation::SetTouchEmulationEnabledParams { enabled: true, max_touch_points: Some(5) };
        let cookies = emulate.cookies.iter().map(|(name, value)| {
            let url = Some(format!("{ORIGIN}/"));
            page.order(network::SetCookieParams { url, ..network::SetCookieParams::new(name, value) })
        });
        // A phone's scrollbars take no room, and fade in real time.
        let of_phone = || [page.order(touch), page.order(emulation::SetScrollbarsHiddenParams::new(true))];
        let orders =
            orders.into_iter().chain(emulate.phone.then(of_phone).into_iter().flatten()).chain(cookies);
        tokio::try_join!(futures::future::try_join_all(orders), self.resize(viewport, emulate.phone))
            .map(drop)
    }

    pub async fn freeze_animations(&self) -> Result<(), Fault> {
        let page = &self.session;
        let (on, still) = (animation::EnableParams {}, animation::SetPlaybackRateParams::new(0));
        tokio::try_join!(biased; page.order(on), page.order(still)).map(drop)
    }

    /// Calls `function` with an animation as `this`, in the animation's own frame. The browser keeps only the last
    /// one that it has resolved, so these calls cannot overlap.
    pub async fn call_on_animation(&self, id: String, function: &str) -> Result<(), Fault> {
        let found = self.session.call(animation::ResolveAnimationParams::new(id)).await?;
        let object_id = found.remote_object.object_id;
        self.session.order(CallFunctionOnParams { object_id, ..CallFunctionOnParams::new(function) }).await
    }

    pub async fn resize(&self, Viewport { size, scale }: Viewport, phone: bool) -> Result<(), Fault> {
        let metrics = emulation::SetDeviceMetricsOverrideParams::new(size.width, size.height, scale, phone);
        self.session.order(metrics).await
    }

    /// Forgets the site's cookies, stored data and cached files, and the pages before this one.
    pub async fn wipe(&self) -> Result<(), Fault> {
        let orders = [
            self.session.order(storage::ClearDataForOriginParams::new(ORIGIN, "all")),
            self.session.order(network::ClearBrowserCookiesParams {}),
            self.session.order(network::ClearBrowserCacheParams {}),
            self.session.order(page::ResetNavigationHistoryParams {}),
        ];
        futures::future::try_join_all(orders).await.map(drop)
    }

    pub async fn inject(&self, source: String) -> Result<Injected, Fault> {
        Ok(Injected(
            self.session.call(page::AddScriptToEvaluateOnNewDocumentParams::new(source)).await?.identifier,
        ))
    }

    pub async fn withdraw(&self, script: Injected) -> Result<(), Fault> {
        self.session.order(page::RemoveScriptToEvaluateOnNewDocumentParams::new(script.0)).await
    }

    /// Gives the error if nothing answered. An error status with no body is still an answer.
    pub async fn navigate(&self, url: String) -> Result<Option<String>, Fault> {
        let went = self.session.call(page::NavigateParams::new(url)).await?;
        Ok(went.error_text.filter(|error| error != "net::ERR_HTTP_RESPONSE_CODE_FAILURE"))
    }

    /// Begins to go back, if there are so many pages to go back through.
    pub async fn go_back(&self, pages: usize) -> Result<bool, Fault> {
        let history = self.session.call(page::GetNavigationHistoryParams {}).await?;
        // The first entry is the blank page that the tab opened with.
        let index = (history.current_index as usize).saturating_sub(pages);
        let Some(entry) = history.entries.get(index).filter(|_| index > 0) else { return Ok(false) };
        self.session.order(page::NavigateToHistoryEntryParams::new(entry.id)).await.map(|()| true)
    }

    pub fn scope(&self) -> Scope {
        Scope::of(&self.session)
    }

    /// Lets `pause` say where a script is. `debugger` statements stay off.
    pub async fn debug(&self) -> Result<(), Fault> {
        self.session.order(debugger::EnableParams::default()).await?;
        self.session.order(debugger::SetBreakpointsActiveParams::new(false)).await
    }

    pub fn pause(&self) {
        self.session.send(debugger::PauseParams {});
    }

    /// Cuts off the script that is running.
    pub fn end_script(&self) {
        self.session.send(runtime::TerminateExecutionParams {});
    }

    /// Runs a script. If that gives a promise, calls `function` with it as `this`, and says so.
    pub async fn hand_promise_to(&self, script: &str, function: &str) -> Result<bool, Fault> {
        let result = self.scope().object(script).await?;
        if result.subtype != Some(RemoteObjectSubtype::Promise) {
            return Ok(false);
        }
        let call =
            CallFunctionOnParams { object_id: result.object_id, ..CallFunctionOnParams::new(function) };
        self.session.order(call).await.map(|()| true)
    }

    /// A PNG of the viewport, or of an area of the document that lies within it, at a zoom.
    pub async fn screenshot(&self, clip: Option<(Rect, f64)>) -> Result<Vec<u8>, Fault> {
        let shot = page::CaptureScreenshotParams {
            format: Some(page::CaptureScreenshotFormat::Png),
            optimize_for_speed: Some(true),
            clip: clip.map(|(Rect { x, y, width, height }, scale)| page::Viewport {
                x,
                y,
                width,
                height,
                scale,
            }),
            ..Default::default()
        };
        Ok(BASE64_STANDARD.decode(&self.session.call(shot).await?.data).unwrap_or_default())
    }

    /// Has a picture of the view sent now, and whenever it has changed, with neither side longer than `side`.
    pub async fn start_filming(&self, side: u32) -> Result<(), Fault> {
        let (format, side) = (Some(page::StartScreencastFormat::Png), Some(side.into()));
        let film =
            page::StartScreencastParams { format, max_width: side, max_height: side, ..Default::default() };
        self.session.order(film).await
    }

    pub async fn stop_filming(&self) -> Result<(), Fault> {
        self.session.order(page::StopScreencastParams {}).await
    }

    pub async fn script_seconds(&self) -> Result<f64, Fault> {
        let metrics = self.session.call(performance::GetMetricsParams {}).await?.metrics;
        Ok(metrics.iter().find(|metric| metric.name == "ScriptDuration").map_or(0.0, |metric| metric.value))
    }
}

/// How the browser names itself. A phone is Chrome of the same version on Android.
fn identity(emulate: &Emulate, own: &str) -> emulation::SetUserAgentOverrideParams {
    let version = own.split_once("Chrome/").and_then(|(_, rest)| rest.split(' ').next()).unwrap_or_default();
    let phone = format!(
        "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version} Mobile Safari/537.36"
    );
    let agent = emulate.user_agent.as_deref().unwrap_or(if emulate.phone { &phone } else { own });
    let hints = json!({ "platform": "Android", "platformVersion": "10", "architecture": "", "model": "K", "mobile": true });
    emulation::SetUserAgentOverrideParams {
        platform: emulate.phone.then(|| "Linux armv81".into()),
        user_agent_metadata: serde_json::from_value(hints).ok().filter(|_| emulate.phone),
        ..emulation::SetUserAgentOverrideParams::new(agent)
    }
}
