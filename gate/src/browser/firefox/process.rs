//! One running Firefox. It has one page at a time.

use std::net::SocketAddr;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;

use super::connection::{Bidi, text};
use super::intercept::Interceptor;
use super::page::{BidiPage, UserContext};
use super::scopes::Shell;
use crate::browser::driver::{Browser, Page};
use crate::browser::replies::Replies;
use crate::load::Fault;
use crate::process::Group;

const EVENTS: [&str; 7] = [
    "browsingContext",
    "log.entryAdded",
    "network.beforeRequestSent",
    "network.responseStarted",
    "network.responseCompleted",
    "network.fetchError",
    "script",
];

pub(super) struct Firefox {
    bidi: Bidi,
    pub version: String,
    shell: tokio::sync::OnceCell<Shell>,
    interceptor: Arc<Interceptor>,
    _processes: Group,
}

impl Firefox {
    pub async fn connect(url: &str, processes: Group, replies: Arc<Replies>) -> anyhow::Result<Self> {
        let bidi = Bidi::connect(url).await?;
        let prompts = json!({ "default": "ignore", "beforeUnload": "accept", "file": "dismiss" });
        let wanted = json!({ "capabilities": { "alwaysMatch": { "unhandledPromptBehavior": prompts } } });
        let version = format!(
            "Firefox/{}",
            text(&bidi.call("session.new", wanted).await?["capabilities"]["browserVersion"])
        );
        let interceptor = Arc::new(Interceptor::new(bidi.clone(), replies));
        Ok(Self { bidi, version, shell: Default::default(), interceptor, _processes: processes })
    }

    /// Gives the window, which is readied by the first call.
    pub async fn prepare(&self) -> Result<&Shell, Fault> {
        let start = async || {
            self.bidi.call("session.subscribe", json!({ "events": EVENTS })).await?;
            self.bidi
                .call("browser.setDownloadBehavior", json!({ "downloadBehavior": { "type": "denied" } }))
                .await?;
            self.interceptor.start().await?;
            Shell::start(&self.bidi).await
        };
        self.shell.get_or_try_init(start).await
    }
}

#[async_trait]
impl Browser for Firefox {
    fn is_alive(&self) -> bool {
        !self.bidi.is_closed()
    }

    async fn version(&self) -> Result<String, Fault> {
        self.bidi.call("session.status", json!({})).await.map(|_| self.version.clone())
    }

    async fn open_page(&self, proxy: SocketAddr) -> Result<Box<dyn Page>, Fault> {
        let (bidi, address) = (&self.bidi, proxy.to_string());
        let wanted = json!({ "proxy": { "proxyType": "manual", "httpProxy": address, "sslProxy": address } });
        let id = text(&bidi.call("browser.createUserContext", wanted).await?["userContext"]);
        let user = UserContext { bidi: bidi.clone(), id, proxy };
        let tab =
            bidi.call("browsingContext.create", json!({ "type": "tab", "userContext": user.id })).await?;
        Ok(Box::new(BidiPage::new(
            user,
            text(&tab["context"]),
            self.prepare().await?.clone(),
            self.interceptor.clone(),
        )))
    }
}
