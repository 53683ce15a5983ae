//! The commands of one page.

use std::sync::Arc;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::browser::BrowserContextId;
use chromiumoxide::cdp::browser_protocol::emulation::ScreenOrientation;
use chromiumoxide::cdp::browser_protocol::emulation::ScreenOrientationType::{
    LandscapePrimary, PortraitPrimary,
};
use chromiumoxide::cdp::browser_protocol::target::{DisposeBrowserContextParams, TargetId};
use chromiumoxide::cdp::browser_protocol::{animation, emulation, log, network, page, performance, storage};
use chromiumoxide::cdp::js_protocol::debugger;
use chromiumoxide::cdp::js_protocol::runtime::{self, CallFunctionOnParams, RemoteObjectSubtype};
use ground_gate_scenes::{Emulate, Viewport};
use ground_gate_server::ORIGIN;
use serde_json::json;

use super::connection::Cdp;
use super::events::{BINDING, parse};
use super::input;
use super::scopes::CdpScope;
use super::workers::{Audiences, adopt, attach_to, network_without_bodies};
use crate::browser::driver::{Audience, KeyEvent, Mouse, Page, PageEvent, Scope};
use crate::load::{Fault, Rect};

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

pub(super) struct CdpPage {
    pub session: Cdp,
    pub target: TargetId,
    pub context: Context,
    pub user_agent: String,
    /// The script that runs in each new document, and the browser's name for it.
    pub preloaded: tokio::sync::Mutex<Option<(String, page::ScriptIdentifier)>>,
}

#[async_trait]
impl Page for CdpPage {
    fn main_frame(&self) -> &str {
        self.target.as_ref()
    }

    fn listen(&self, audience: Audience) {
        if let Ok(mut audiences) = self.context.audiences.lock() {
            audiences.insert(self.context.id.inner().clone(), audience.clone());
        }
        let (scope, session) = (CdpScope::of(&self.session), self.session.clone());
        self.session.listen(Box::new(move |method, params| {
            if method == "Target.attachedToTarget" {
                return adopt(&audience, &session, params);
            }
            let Some(event) = parse(&scope, method, params) else { return };
            match &event {
                PageEvent::Dialog { kind, .. } => {
                    session.send(page::HandleJavaScriptDialogParams::new(
                        kind == "beforeunload" || audience.confirms,
                    ));
                }
                PageEvent::Filmed { film, .. } => session.send(page::ScreencastFrameAckParams::new(*film)),
                _ => {}
            }
            (audience.hear)(event);
        }));
    }

    async fn prepare(&self, emulate: &Emulate, viewport: Viewport) -> Result<(), Fault> {
        let locale = emulate.locale.as_deref().unwrap_or("en-US");
        let motion = if emulate.reduced_motion { "reduce" } else { "no-preference" };
        let features = vec![
            emulation::MediaFeature::new("prefers-reduced-motion", motion),
            emulation::MediaFeature::new("prefers-color-scheme", if emulate.dark { "dark" } else { "light" }),
            emulation::MediaFeature::new(
                "forced-colors",
                if emulate.forced_colors { "active" } else { "none" },
            ),
        ];
        let media = emulate.print.then(|| "print".into());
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
            page.order(emulation::SetEmulatedMediaParams { media, features: Some(features) }),
            page.order(emulation::SetLocaleOverrideParams { locale: Some(locale.into()) }),
            page.order(emulation::SetUserAgentOverrideParams {
                accept_language: Some(locale.into()),
                ..identity(emulate, &self.user_agent)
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
        tokio::try_join!(futures::future::try_join_all(orders), self.resize(emulate, viewport)).map(drop)
    }

    async fn freeze_animations(&self) -> Result<(), Fault> {
        let page = &self.session;
        let (on, still) = (animation::EnableParams {}, animation::SetPlaybackRateParams::new(0));
        tokio::try_join!(biased; page.order(on), page.order(still)).map(drop)
    }

    async fn call_on_animation(&self, id: String, function: &str) -> Result<(), Fault> {
        let found = self.session.call(animation::ResolveAnimationParams::new(id)).await?;
        let object_id = found.remote_object.object_id;
        self.session.order(CallFunctionOnParams { object_id, ..CallFunctionOnParams::new(function) }).await
    }

    async fn resize(&self, emulate: &Emulate, Viewport { size, scale }: Viewport) -> Result<(), Fault> {
        let orientation = match size.width > size.height {
            true => ScreenOrientation::new(LandscapePrimary, if emulate.phone { 90 } else { 0 }),
            false => ScreenOrientation::new(PortraitPrimary, 0),
        };
        let metrics = emulation::SetDeviceMetricsOverrideParams {
            screen_orientation: Some(orientation),
            position_x: Some(0),
            position_y: Some(0),
            screen_width: Some(size.width.into()),
            screen_height: Some(size.height.into()),
            ..emulation::SetDeviceMetricsOverrideParams::new(size.width, size.height, scale, emulate.phone)
        };
        self.session.order(metrics).await
    }

    async fn wipe(&self) -> Result<(), Fault> {
        let orders = [
            self.session.order(storage::ClearDataForOriginParams::new(ORIGIN, "all")),
            self.session.order(network::ClearBrowserCookiesParams {}),
            self.session.order(network::ClearBrowserCacheParams {}),
            self.session.order(page::ResetNavigationHistoryParams {}),
        ];
        futures::future::try_join_all(orders).await.map(drop)
    }

    async fn preload(&self, script: String) -> Result<(), Fault> {
        let mut preloaded = self.preloaded.lock().await;
        if let Some((_, id)) = preloaded.take_if(|(earlier, _)| *earlier != script) {
            self.session.order(page::RemoveScriptToEvaluateOnNewDocumentParams::new(id)).await?;
        }
        if preloaded.is_none() {
            let added = self.session.call(page::AddScriptToEvaluateOnNewDocumentParams::new(&script)).await?;
            *preloaded = Some((script, added.identifier));
        }
        Ok(())
    }

    async fn navigate(&self, url: String) -> Result<Option<String>, Fault> {
        let went = self.session.call(page::NavigateParams::new(url)).await?;
        Ok(went.error_text.filter(|error| error != "net::ERR_HTTP_RESPONSE_CODE_FAILURE"))
    }

    async fn go_back(&self, pages: usize) -> Result<bool, Fault> {
        let history = self.session.call(page::GetNavigationHistoryParams {}).await?;
        // The first entry is the blank page that the tab opened with.
        let index = (history.current_index as usize).saturating_sub(pages);
        let Some(entry) = history.entries.get(index).filter(|_| index > 0) else { return Ok(false) };
        self.session.order(page::NavigateToHistoryEntryParams::new(entry.id)).await.map(|()| true)
    }

    fn scope(&self) -> Arc<dyn Scope> {
        Arc::new(CdpScope::of(&self.session))
    }

    async fn debug(&self) -> Result<(), Fault> {
        self.session.order(debugger::EnableParams::default()).await?;
        self.session.order(debugger::SetBreakpointsActiveParams::new(false)).await
    }

    fn pause(&self) {
        self.session.send(debugger::PauseParams {});
    }

    fn end_script(&self) {
        self.session.send(runtime::TerminateExecutionParams {});
    }

    async fn hand_promise_to(&self, script: &str, function: &str) -> Result<bool, Fault> {
        let result = CdpScope::of(&self.session).object(script).await?;
        if result.subtype != Some(RemoteObjectSubtype::Promise) {
            return Ok(false);
        }
        let call =
            CallFunctionOnParams { object_id: result.object_id, ..CallFunctionOnParams::new(function) };
        self.session.order(call).await.map(|()| true)
    }

    async fn screenshot(&self, clip: Option<(Rect, f64)>) -> Result<Vec<u8>, Fault> {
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

    async fn start_filming(&self, side: u32) -> Result<(), Fault> {
        let (format, side) = (Some(page::StartScreencastFormat::Png), Some(side.into()));
        let film =
            page::StartScreencastParams { format, max_width: side, max_height: side, ..Default::default() };
        self.session.order(film).await
    }

    async fn stop_filming(&self) -> Result<(), Fault> {
        self.session.order(page::StopScreencastParams {}).await
    }

    async fn mouse(&self, action: Mouse, at: [f64; 2]) -> Result<(), Fault> {
        input::mouse(&self.session, action, at).await
    }

    async fn touch(&self, action: Mouse, at: [f64; 2]) -> Result<(), Fault> {
        input::touch(&self.session, action, at).await
    }

    async fn key(&self, event: KeyEvent) -> Result<(), Fault> {
        input::key(&self.session, event).await
    }

    async fn script_seconds(&self) -> Result<f64, Fault> {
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
