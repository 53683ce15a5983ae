//! The commands of one page.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use ground_gate_scenes::{Emulate, Feature, Viewport};
use ground_gate_server::Prelude;
use serde_json::{Value, json};

use super::connection::{Bidi, text};
use super::events::Ears;
use super::input;
use super::intercept::Interceptor;
use super::scopes::{BidiScope, Place, Shell, run};
use crate::browser::driver::{Audience, KeyEvent, Mouse, Page, Scope};
use crate::load::{Fault, Rect, Refusal};

const WINDOW_RELAY: &str = include_str!("../../../probe/bundles/firefox-window.js");
const WORKER_RELAY: &str = include_str!("../../../probe/bundles/firefox-worker.js");
/// At a rate of zero, Firefox refuses to finish an animation. At this one, its times overflow only past two hours.
const FROZEN_RATE: f64 = 1e-6;

/// Dropping it closes its pages, hung or not.
pub(super) struct UserContext {
    pub bidi: Bidi,
    pub id: String,
    pub proxy: SocketAddr,
}

impl Drop for UserContext {
    fn drop(&mut self) {
        self.bidi.send("browser.removeUserContext", json!({ "userContext": self.id }));
    }
}

pub(super) struct BidiPage {
    user: UserContext,
    context: String,
    shell: Shell,
    interceptor: Arc<Interceptor>,
    prelude: OnceLock<Prelude>,
    wants_webgpu: OnceLock<bool>,
    /// The script that runs in each new document, and the browser's name for it.
    preloaded: tokio::sync::Mutex<Option<(String, Value)>>,
}

impl Drop for BidiPage {
    fn drop(&mut self) {
        if let Some((_, script)) = self.preloaded.get_mut().take() {
            self.user.bidi.send("script.removePreloadScript", json!({ "script": script }));
        }
    }
}

/// A module worker calls it from each of its modules.
fn prelude(probe: &str) -> Prelude {
    let name = "groundGateWorker";
    let declaration = format!(
        "function {name}() {{ if (Symbol.for('ground-gate') in self) return;\n\
         const firefox = {{ worker: String({name}) }};\n{WORKER_RELAY}{probe}\n}}"
    );
    Prelude { name, declaration }
}

impl BidiPage {
    pub fn new(user: UserContext, context: String, shell: Shell, interceptor: Arc<Interceptor>) -> Self {
        let (prelude, wants_webgpu, preloaded) = Default::default();
        Self { user, context, shell, interceptor, prelude, wants_webgpu, preloaded }
    }

    /// A command with this page as its `context`.
    fn call(
        &self,
        method: &'static str,
        mut params: Value,
    ) -> impl Future<Output = Result<Value, Fault>> + use<> {
        params["context"] = self.context.clone().into();
        self.user.bidi.call(method, params)
    }

    fn emulate(
        &self,
        method: &'static str,
        mut params: Value,
    ) -> impl Future<Output = Result<Value, Fault>> + use<> {
        params["userContexts"] = json!([self.user.id]);
        self.user.bidi.call(method, params)
    }

    async fn act(&self, source: Value) -> Result<(), Fault> {
        match self.call("input.performActions", json!({ "actions": [source] })).await {
            // The input itself took the page away.
            Ok(_) | Err(Fault::Refused { kind: Refusal::Navigated, .. }) => Ok(()),
            Err(fault) => Err(fault),
        }
    }
}

#[async_trait]
impl Page for BidiPage {
    fn main_frame(&self) -> &str {
        &self.context
    }

    fn scope(&self) -> Arc<dyn Scope> {
        Arc::new(BidiScope(self.user.bidi.clone(), Place::Page(self.context.clone())))
    }

    fn listen(&self, audience: Audience) {
        // One script for the whole load: a service worker whose script has changed is installed anew.
        self.prelude.get_or_init(|| prelude(&(audience.worker_script)()));
        let mut ears = Ears::new(
            self.user.bidi.clone(),
            (self.context.clone(), self.user.proxy),
            audience,
            self.interceptor.clone(),
        );
        self.user.bidi.listen(Box::new(move |method, params| ears.hear(method, params)));
    }

    fn worker_prelude(&self) -> Option<Prelude> {
        self.prelude.get().cloned()
    }

    async fn prepare(&self, emulate: &Emulate, viewport: Viewport) -> Result<(), Fault> {
        self.wants_webgpu.get_or_init(|| !emulate.without.contains(&Feature::Webgpu));
        let (locale, zone) =
            (emulate.locale.as_deref().unwrap_or("en-US"), emulate.time_zone.as_deref().unwrap_or("UTC"));
        let mut orders = vec![
            self.emulate("emulation.setLocaleOverride", json!({ "locale": locale })),
            self.emulate("emulation.setTimezoneOverride", json!({ "timezone": zone })),
        ];
        let agent = |agent| self.emulate("emulation.setUserAgentOverride", json!({ "userAgent": agent }));
        orders.extend(emulate.user_agent.as_ref().map(agent));
        futures::future::try_join_all(orders).await?;
        for (name, value) in &emulate.cookies {
            let cookie =
                json!({ "name": name, "value": { "type": "string", "value": value }, "domain": "localhost" });
            let partition = json!({ "type": "storageKey", "userContext": self.user.id });
            self.user
                .bidi
                .call("storage.setCookie", json!({ "cookie": cookie, "partition": partition }))
                .await?;
        }
        let fields = json!({
            "mediumOverride": if emulate.print { "print" } else { "" },
            "prefersColorSchemeOverride": if emulate.dark { "dark" } else { "light" },
            "prefersReducedMotionOverride": if emulate.reduced_motion { "reduce" } else { "no-preference" },
            "forcedColorsOverride": if emulate.forced_colors { "active" } else { "none" },
        });
        self.shell.call("override", json!([fields])).await?;
        self.resize(emulate, viewport).await
    }

    async fn resize(&self, _: &Emulate, Viewport { size, .. }: Viewport) -> Result<(), Fault> {
        let area = json!({ "width": size.width, "height": size.height });
        self.shell.call("resize", json!([size.width, size.height])).await?;
        self.emulate("emulation.setScreenSettingsOverride", json!({ "screenArea": area })).await?;
        self.call("browsingContext.setViewport", json!({ "viewport": area })).await.map(drop)
    }

    async fn freeze_animations(&self) -> Result<(), Fault> {
        self.shell
            .call("override", json!([{ "animationsPlayBackRateMultiplier": FROZEN_RATE }]))
            .await
            .map(drop)
    }

    async fn preload(&self, script: String) -> Result<(), Fault> {
        let (bidi, mut preloaded) = (&self.user.bidi, self.preloaded.lock().await);
        if let Some((_, id)) = preloaded.take_if(|(earlier, _)| *earlier != script) {
            bidi.call("script.removePreloadScript", json!({ "script": id })).await?;
        }
        if preloaded.is_none() {
            let worker = self.prelude.get().map(|prelude| &prelude.declaration);
            let given = json!({ "worker": worker, "wantsWebgpu": self.wants_webgpu.get() });
            let params = json!({
                "functionDeclaration": format!("(send) => {{ const firefox = {{ send, ...{given} }};\n{WINDOW_RELAY}{script}\n}}"),
                "arguments": [{ "type": "channel", "value": { "channel": "ground-gate" } }],
                "contexts": [self.context],
            });
            *preloaded = Some((script, bidi.call("script.addPreloadScript", params).await?["script"].take()));
        }
        Ok(())
    }

    async fn navigate(&self, url: String) -> Result<Option<String>, Fault> {
        match self.call("browsingContext.navigate", json!({ "url": url, "wait": "none" })).await {
            Err(Fault::Refused { message, .. }) => Ok(Some(message)),
            went => went.map(|_| None),
        }
    }

    async fn go_back(&self, pages: usize) -> Result<bool, Fault> {
        match self.call("browsingContext.traverseHistory", json!({ "delta": -(pages as i64) })).await {
            Err(Fault::Refused { message, .. }) if message.starts_with("no such history entry") => Ok(false),
            went => went.map(|_| true),
        }
    }

    async fn hand_promise_to(&self, script: &str, function: &str) -> Result<bool, Fault> {
        let (bidi, target) = (&self.user.bidi, json!({ "context": self.context }));
        let params = json!({
            "expression": script, "target": target, "awaitPromise": false, "resultOwnership": "root",
            "serializationOptions": { "maxObjectDepth": 0 },
        });
        let result = run(bidi, "script.evaluate", params).await?;
        if result["type"] != "promise" {
            return Ok(false);
        }
        let this = json!({ "handle": text(&result["handle"]) });
        let params =
            json!({ "functionDeclaration": function, "this": this, "target": target, "awaitPromise": false });
        run(bidi, "script.callFunction", params).await.map(|_| true)
    }

    /// Only a phone needs a clip.
    async fn screenshot(&self, _clip: Option<(Rect, f64)>) -> Result<Vec<u8>, Fault> {
        Ok(BASE64_STANDARD.decode(self.shell.call("screenshot", json!([])).await?).unwrap_or_default())
    }

    async fn mouse(&self, action: Mouse, at: [f64; 2]) -> Result<(), Fault> {
        self.act(input::mouse(action, at)).await?;
        // Or two clicks would be a double click if they came soon enough in real time.
        if matches!(action, Mouse::Release | Mouse::DoubleClick) {
            self.call("input.releaseActions", json!({})).await?;
        }
        Ok(())
    }

    async fn key(&self, event: KeyEvent) -> Result<(), Fault> {
        self.act(input::key(event)).await
    }
}
