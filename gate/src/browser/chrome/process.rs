//! One running Chrome.

use std::net::SocketAddr;
use std::sync::Arc;

use async_trait::async_trait;
use chromiumoxide::cdp::browser_protocol::browser::GetVersionParams;
use chromiumoxide::cdp::browser_protocol::browser::{SetDownloadBehaviorBehavior, SetDownloadBehaviorParams};
use chromiumoxide::cdp::browser_protocol::target::{
    AttachToTargetParams, CreateBrowserContextParams, CreateTargetParams, WindowState,
};

use super::connection::Cdp;
use super::intercept::Interceptor;
use super::page::{CdpPage, Context};
use super::workers::{Audiences, adopt, attach_to};
use crate::browser::driver::{Browser, Page};
use crate::browser::replies::Replies;
use crate::load::Fault;
use crate::process::Group;

pub(super) struct Chrome {
    browser: Cdp,
    audiences: Audiences,
    allow_hosts: Vec<String>,
    user_agent: String,
    /// Whether its windows do.
    fills_screen: bool,
    _processes: Group,
}

impl Chrome {
    pub async fn connect(
        url: &str,
        processes: Group,
        allow_hosts: Vec<String>,
        replies: Arc<Replies>,
        fills_screen: bool,
    ) -> anyhow::Result<Self> {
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
                audience.inspect(|audience| adopt(audience, &parent, params));
            }
        }));
        browser.order(attach_to(&["shared_worker", "service_worker"])).await?;
        let user_agent = browser.call(GetVersionParams {}).await?.user_agent;
        Ok(Self { browser, audiences, allow_hosts, user_agent, fills_screen, _processes: processes })
    }
}

#[async_trait]
impl Browser for Chrome {
    fn is_alive(&self) -> bool {
        !self.browser.is_closed()
    }

    async fn version(&self) -> Result<String, Fault> {
        Ok(self.browser.call(GetVersionParams {}).await?.product)
    }

    async fn open_page(&self, proxy: SocketAddr) -> Result<Box<dyn Page>, Fault> {
        let browser = &self.browser;
        let context = CreateBrowserContextParams {
            proxy_server: Some(proxy.to_string()),
            proxy_bypass_list: Some([&["<-loopback>".into()], &self.allow_hosts[..]].concat().join(";")),
            ..Default::default()
        };
        let id = browser.call(context).await?.browser_context_id;
        let context = Context { browser: browser.clone(), audiences: self.audiences.clone(), id: id.clone() };
        let no_downloads = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny);
        browser.send(SetDownloadBehaviorParams { browser_context_id: Some(id.clone()), ..no_downloads });
        let blank = CreateTargetParams {
            browser_context_id: Some(id),
            new_window: self.fills_screen.then_some(true),
            window_state: self.fills_screen.then_some(WindowState::Fullscreen),
            ..CreateTargetParams::new("about:blank")
        };
        let target = browser.call(blank).await?.target_id;
        let attached =
            browser.call(AttachToTargetParams { target_id: target.clone(), flatten: Some(true) }).await?;
        let (session, user_agent) = (browser.session(attached.session_id.as_ref()), self.user_agent.clone());
        Ok(Box::new(CdpPage { session, target, context, user_agent, preloaded: Default::default() }))
    }
}
