//! One load of one view: a page in a browser context of its own, stepped on the virtual clock.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ground_gate_scenes::{Emulate, Serve, Size, View};
use ground_gate_server::{ORIGIN, Server, Site};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::cdp::Cdp;
use super::probe::{self, PROBE, Purpose};
use super::watch::{Signs, Watch, exception_text};
use super::{Chrome, Fault};

/// A build behind its server.
pub struct Served {
    pub server: Server,
    base_path: String,
}

impl Served {
    /// `root` is where the config's mounts are taken from.
    pub async fn start(site: &Path, serve: &Serve, root: &Path) -> anyhow::Result<Self> {
        let prefix = serve.base_path.as_deref().unwrap_or_default().trim_matches('/');
        let base_path = if prefix.is_empty() { String::new() } else { format!("/{prefix}") };
        let server = Server::start(Site {
            root: site.into(),
            base_path: base_path.clone(),
            spa: serve.spa,
            headers: serve.headers.clone().into_iter().collect(),
            mounts: serve.mounts.iter().map(|(url, folder)| (url.clone(), root.join(folder))).collect(),
        });
        Ok(Self { server: server.await?, base_path })
    }

    fn url(&self, path: &str) -> String {
        format!("{ORIGIN}{}/{}", self.base_path, path.strip_prefix('/').unwrap_or(path))
    }
}

/// A browser context, with its own storage and cache. Dropping it closes its pages, hung or not.
struct Context {
    browser: Cdp,
    id: Value,
}

impl Drop for Context {
    fn drop(&mut self) {
        self.browser.send("Target.disposeBrowserContext", json!({"browserContextId": self.id}));
    }
}

pub struct Tab<'a> {
    pub view: &'a View,
    pub(super) served: &'a Served,
    pub(super) page: Cdp,
    pub(super) watch: Arc<watch::Sender<Watch>>,
    purpose: Purpose,
    patience: Duration,
    /// How many of the case's steps have been taken; `None` before the load.
    pub(super) taken: Option<usize>,
    _context: Context,
}

impl<'a> Tab<'a> {
    /// Opens a blank page, ready to load the view.
    pub async fn open(
        chrome: &Chrome,
        served: &'a Served,
        view: &'a View,
        purpose: Purpose,
        patience: Duration,
    ) -> Result<Self, Fault> {
        let attach = async {
            // With the build's server as the proxy, both builds have one origin, and no request can leave.
            let bypass = [vec!["<-loopback>".into()], chrome.allow_hosts.clone()].concat().join(";");
            let proxy = json!({"proxyServer": served.server.addr().to_string(), "proxyBypassList": bypass});
            let made = chrome.cdp.call("Target.createBrowserContext", proxy).await?;
            let context = Context { browser: chrome.cdp.clone(), id: made["browserContextId"].clone() };
            let blank = json!({"url": "about:blank", "browserContextId": context.id});
            let target = chrome.cdp.call("Target.createTarget", blank).await?["targetId"].take();
            let session = chrome
                .cdp
                .call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))
                .await?;
            Ok((context, target, chrome.cdp.session(session["sessionId"].as_str().unwrap_or_default())))
        };
        let attached = tokio::time::timeout(patience.max(Duration::from_secs(60)), attach).await;
        let (context, target, page) =
            attached.map_err(|_| Fault::Died("the browser stopped answering".into()))??;

        let mut state = Watch::default();
        state.main_frame = target.as_str().unwrap_or_default().into();
        state.expected_status = view.case.status;
        state.allow_hosts = chrome.allow_hosts.clone();
        let watch = Arc::new(watch::Sender::new(state));
        let (heard, answers) = (watch.clone(), page.clone());
        page.listen(Box::new(move |method, event| {
            heard.send_modify(|watch| watch.hear(&answers, method, event))
        }));

        let tab = Self { view, served, page, watch, purpose, patience, taken: None, _context: context };
        tab.emulate(chrome).await?;
        Ok(tab)
    }

    async fn emulate(&self, chrome: &Chrome) -> Result<(), Fault> {
        let emulate = &self.view.case.emulate;
        let locale = emulate.locale.as_deref().unwrap_or("en-US");
        let features = json!([
            {"name": "prefers-reduced-motion", "value": if emulate.reduced_motion { "reduce" } else { "no-preference" }},
            {"name": "prefers-color-scheme", "value": if emulate.dark { "dark" } else { "light" }},
        ]);
        let commands = [
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            ("Runtime.addBinding", json!({"name": probe::BINDING})),
            (
                "Network.enable",
                json!({"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1}),
            ),
            ("Performance.enable", json!({})),
            ("Animation.enable", json!({})),
            ("Animation.setPlaybackRate", json!({"playbackRate": 0})),
            ("Emulation.setFocusEmulationEnabled", json!({"enabled": true})),
            ("Emulation.setEmulatedMedia", json!({"features": features})),
            ("Emulation.setLocaleOverride", json!({"locale": locale})),
            (
                "Emulation.setUserAgentOverride",
                json!({"userAgent": chrome.user_agent, "acceptLanguage": locale}),
            ),
            (
                "Emulation.setTimezoneOverride",
                json!({"timezoneId": emulate.time_zone.as_deref().unwrap_or("UTC")}),
            ),
        ];
        let sent = futures::future::try_join_all(commands.map(|(method, params)| self.call(method, params)));
        tokio::try_join!(sent, self.resize(self.view.viewport.size)).map(drop)
    }

    pub(super) async fn resize(&self, Size { width, height }: Size) -> Result<(), Fault> {
        let scale = self.view.viewport.scale;
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": scale, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics).await.map(drop)
    }

    /// Loads the view's path. Preset storage is there for this document only to find, not set again for later ones.
    pub(super) async fn load(&self) -> Result<(), Fault> {
        let inject = |emulate| {
            let source = probe::script(&self.view.case, emulate, &self.purpose);
            self.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": source}))
        };
        let emulate = &self.view.case.emulate;
        let injected = inject(emulate).await?;
        self.goto(&self.view.path).await?;
        if !(emulate.local_storage.is_empty() && emulate.session_storage.is_empty()) {
            self.call("Page.removeScriptToEvaluateOnNewDocument", injected).await?;
            let later = Emulate { local_storage: [].into(), session_storage: [].into(), ..emulate.clone() };
            inject(&later).await?;
        }
        Ok(())
    }

    pub(super) async fn goto(&self, path: &str) -> Result<(), Fault> {
        let went = self.call("Page.navigate", json!({"url": self.served.url(path)})).await?;
        match went["errorText"].as_str() {
            // An error status with no body is still an answer, which the watch has noted.
            None | Some("net::ERR_HTTP_RESPONSE_CODE_FAILURE") => self.settle().await,
            Some(error) => Err(Fault::Page(format!("{path} did not load: {error}"))),
        }
    }

    /// What the page has done so far, less the errors that its case expects.
    pub fn signs(&self) -> Signs {
        let mut signs = self.watch.borrow().signs.clone();
        let expected = regex::RegexSet::new(&self.view.case.ignore_errors).unwrap_or_default();
        for list in [&mut signs.errors, &mut signs.mishaps, &mut signs.complaints, &mut signs.unrun] {
            list.retain(|sign| !expected.is_match(sign));
        }
        signs.unseen.append(&mut signs.unrun);
        signs
    }

    /// Runs `work` until the page dies or the case's time is up.
    async fn guarded<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let mut watch = self.watch.subscribe();
        let fault = async { watch.wait_for(|watch| watch.fault.is_some()).await.ok()?.fault.clone() };
        tokio::select! {
            biased;
            Some(fault) = fault => Err(fault),
            outcome = work => outcome,
            () = tokio::time::sleep(self.patience) => {
                let cause = match self.watch.borrow().waiting_for() {
                    Some(url) => format!("it is still waiting for {url}"),
                    None => "a script never returned, or a frame is very slow".into(),
                };
                let seconds = self.patience.as_secs();
                Err(Fault::Page(format!("the page timed out: it did not settle in {seconds} s (timeout_s), as {cause}")))
            }
        }
    }

    pub(super) async fn call(&self, method: &'static str, params: Value) -> Result<Value, Fault> {
        self.guarded(self.page.call(method, params)).await
    }

    /// Runs a `Runtime` command, and gives its remote object.
    pub(super) async fn run(&self, method: &'static str, params: Value) -> Result<Value, Fault> {
        let mut answer = self.call(method, params).await?;
        match answer.get("exceptionDetails") {
            Some(details) => Err(Fault::Threw(exception_text(details))),
            None => Ok(answer["result"].take()),
        }
    }

    /// The value of an expression, once its promise, if it is one, has settled.
    pub async fn evaluate<T: DeserializeOwned>(&self, expression: &str) -> Result<T, Fault> {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let value = self.run("Runtime.evaluate", params).await?["value"].take();
        serde_json::from_value(value)
            .map_err(|error| Fault::Unseen(format!("the page's answer made no sense: {error}")))
    }

    /// Calls a function of the probe. Its arguments go as JSON, so that text stays text.
    pub async fn ask<T: DeserializeOwned>(&self, function: &str, args: Value) -> Result<T, Fault> {
        self.evaluate(&format!("{PROBE}.{function}(...{args})")).await
    }

    /// Waits, in real time, until the page has nothing left to load or finish at this instant of its clock.
    pub(super) async fn settle(&self) -> Result<(), Fault> {
        self.guarded(async {
            loop {
                // Read in the same look that found it quiet, or a request that began in between is missed.
                let starts = self.watch.subscribe().wait_for(Watch::is_quiet).await.map(|watch| watch.starts);
                let stayed = unless_navigated(self.ask::<()>("settle", json!([])).await)?.is_some();
                if stayed && starts.is_ok_and(|starts| self.watch.borrow().starts == starts) {
                    return Ok(());
                }
            }
        })
        .await
    }

    /// Waits for a navigation or request later than the `starts`th.
    pub(super) async fn started_after(&self, starts: u64) -> Result<(), Fault> {
        let mut watch = self.watch.subscribe();
        self.guarded(async { Ok(watch.wait_for(|watch| watch.starts > starts).await.is_ok()) })
            .await
            .map(drop)
    }

    /// Runs `work` in the page, and then waits for whatever it began to load. `None` if the page navigated away.
    pub(super) async fn settled<T>(
        &self,
        work: impl Future<Output = Result<T, Fault>>,
    ) -> Result<Option<T>, Fault> {
        let starts = self.watch.borrow().starts;
        let outcome = unless_navigated(work.await)?;
        if outcome.is_none() || self.watch.borrow().starts != starts || !self.watch.borrow().is_quiet() {
            self.settle().await?;
        }
        Ok(outcome)
    }

    /// Steps one frame, or up to `most` if they have nothing to do, and says how many went by.
    pub(super) async fn advance(&self, most: u32, frame_ms: Option<f64>) -> Result<u32, Fault> {
        let args = frame_ms.map_or_else(|| json!([most]), |ms| json!([most, ms]));
        Ok(self.settled(self.ask("advance", args)).await?.unwrap_or(1))
    }

    pub(super) async fn frames(&self, mut count: u32, frame_ms: Option<f64>) -> Result<(), Fault> {
        while count > 0 {
            count = count.saturating_sub(self.advance(count, frame_ms).await?);
        }
        Ok(())
    }
}

/// A navigation takes the document away from under whatever was running in it.
pub(super) fn unless_navigated<T>(outcome: Result<T, Fault>) -> Result<Option<T>, Fault> {
    let gone = [
        "context was destroyed",
        "navigated or closed",
        "find context",
        "default execution context",
        "was collected",
    ];
    match outcome {
        Err(Fault::Refused { message, .. }) if gone.iter().any(|sign| message.contains(sign)) => Ok(None),
        outcome => outcome.map(Some),
    }
}
