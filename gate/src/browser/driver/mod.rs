//! All that knows the Chrome DevTools Protocol. The rest of the gate sees a browser, its pages and their events.

mod connection;
mod events;
mod input;
mod intercept;
mod page;
mod scopes;

use std::net::SocketAddr;
use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::browser::GetVersionParams;
use chromiumoxide::cdp::browser_protocol::target::{
    AttachToTargetParams, CloseTargetParams, CreateBrowserContextParams, CreateTargetParams, TargetId,
};
use serde_json::Value;

use connection::Cdp;
pub use events::{Content, PageEvent, Request, Resource};
pub use input::{KeyEvent, Mouse};
use intercept::Interceptor;
use page::Context;
pub use page::{Injected, Page};
pub use scopes::{Audience, Scope};
use scopes::{Audiences, attach_to};

use super::replies::Replies;
use crate::judge::Fault;

/// The line to one browser.
pub struct Driver(Cdp, Audiences);

impl Driver {
    pub async fn connect(url: &str, replies: Arc<Replies>) -> anyhow::Result<Self> {
        let (browser, audiences) = (Cdp::connect(url).await?, Audiences::default());
        let (parent, known) = (browser.clone(), audiences.clone());
        let interceptor = Interceptor::start(browser.clone(), replies).await?;
        browser.listen(Box::new(move |method, params| {
            if method == "Fetch.requestPaused" {
                return interceptor.hear(params);
            }
            let context = params["targetInfo"]["browserContextId"].as_str().unwrap_or_default();
            if method == "Target.attachedToTarget" && params["targetInfo"]["type"] != "page" {
                let audience = known.lock().ok().and_then(|known| known.get(context).cloned());
                audience.inspect(|audience| audience.adopt(&parent, params));
            }
        }));
        browser.order(attach_to(&["shared_worker", "service_worker"])).await?;
        Ok(Self(browser, audiences))
    }

    pub fn is_connected(&self) -> bool {
        !self.0.is_closed()
    }

    /// The browser's name and version, and its user agent.
    pub async fn version(&self) -> Result<(String, String), Fault> {
        let version = self.0.call(GetVersionParams {}).await?;
        Ok((version.product, version.user_agent))
    }

    /// A blank page with storage and a cache of its own. It reaches only `proxy` and `direct_hosts`.
    pub async fn open_page(&self, proxy: SocketAddr, direct_hosts: &[String]) -> Result<Page, Fault> {
        let context = CreateBrowserContextParams {
            proxy_server: Some(proxy.to_string()),
            proxy_bypass_list: Some([&["<-loopback>".into()], direct_hosts].concat().join(";")),
            ..Default::default()
        };
        let context = Context {
            browser: self.0.clone(),
            audiences: self.1.clone(),
            id: self.0.call(context).await?.browser_context_id,
        };
        let blank = CreateTargetParams { browser_context_id: Some(context.id.clone()), ..blank_page() };
        let (target, session) = self.attach(blank).await?;
        Ok(Page::new(session, target, context))
    }

    pub async fn evaluate_in_blank_page(&self, expression: &str) -> Result<Value, Fault> {
        let (target, session) = self.attach(blank_page()).await?;
        let value = Scope::of(&session).evaluate(expression).await;
        self.0.send(CloseTargetParams::new(target));
        value
    }

    async fn attach(&self, new: CreateTargetParams) -> Result<(TargetId, Cdp), Fault> {
        let target_id = self.0.call(new).await?.target_id;
        let attached =
            self.0.call(AttachToTargetParams { target_id: target_id.clone(), flatten: Some(true) }).await?;
        Ok((target_id, self.0.session(attached.session_id.as_ref())))
    }
}

fn blank_page() -> CreateTargetParams {
    CreateTargetParams::new("about:blank")
}

/// Whether a command failed because a navigation took its document away. The protocol has no code for that.
pub fn is_navigation(fault: &Fault) -> bool {
    let signs = [
        "context was destroyed",
        "navigated or closed",
        "find context",
        "default execution context",
        "was collected",
    ];
    matches!(fault, Fault::Refused { message, .. } if signs.iter().any(|sign| message.contains(sign)))
}
