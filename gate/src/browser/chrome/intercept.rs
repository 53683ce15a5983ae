//! Stops the requests that the gate answers itself, in every page and worker of a browser.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::fetch::{
    ContinueRequestParams, EnableParams, FailRequestParams, FulfillRequestParams, GetResponseBodyParams,
    HeaderEntry, RequestPattern,
};
use chromiumoxide::cdp::browser_protocol::network::ErrorReason;
use ground_gate_server::stilled_svg;
use serde_json::Value;
use tokio::sync::oneshot;

use super::connection::Cdp;
use crate::browser::replies::{Asked, HOST_TIMEOUT, Heard, Replies, Reply};
use crate::load::Fault;

pub(super) struct Interceptor {
    browser: Cdp,
    replies: Arc<Replies>,
    /// The requests that were let go to their hosts, by id.
    fetching: Mutex<HashMap<String, oneshot::Sender<Value>>>,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

impl Interceptor {
    pub async fn start(browser: Cdp, replies: Arc<Replies>) -> Result<Arc<Self>, Fault> {
        let pattern = |start| RequestPattern { url_pattern: Some(format!("{start}*")), ..Default::default() };
        let patterns = Vec::from_iter(replies.url_starts().into_iter().map(pattern));
        if !patterns.is_empty() {
            browser.order(EnableParams { patterns: Some(patterns), ..Default::default() }).await?;
        }
        Ok(Arc::new(Self { browser, replies, fetching: Mutex::default() }))
    }

    /// Takes up a `Fetch.requestPaused` event.
    pub fn hear(self: &Arc<Self>, paused: &Value) {
        let id = text(&paused["requestId"]);
        if paused["responseStatusCode"].is_null() && paused["responseErrorReason"].is_null() {
            tokio::spawn(self.clone().answer(id, paused.clone()));
            return;
        }
        let waiting = self.fetching.lock().ok().and_then(|mut fetching| fetching.remove(&id));
        if waiting.is_none_or(|waiting| waiting.send(paused.clone()).is_err()) {
            self.browser.send(ContinueRequestParams::new(id));
        }
    }

    async fn answer(self: Arc<Self>, id: String, paused: Value) {
        let request = &paused["request"];
        let headers = request["headers"].as_object().into_iter().flatten();
        let parts = request["postDataEntries"].as_array().into_iter().flatten();
        let asked = Asked {
            method: text(&request["method"]),
            url: text(&request["url"]),
            headers: headers.map(|(name, value)| (name.clone(), text(value))).collect(),
            body: parts
                .flat_map(|part| BASE64_STANDARD.decode(text(&part["bytes"])).unwrap_or_default())
                .collect(),
        };
        let heard = self.replies.answer(&asked, self.fetch(&id)).await;
        let is_image = paused["resourceType"] == "Image";
        match heard {
            Some(Ok(Reply { status, headers, body })) => self.browser.send(FulfillRequestParams {
                response_headers: Some(
                    headers.into_iter().map(|(name, value)| HeaderEntry { name, value }).collect(),
                ),
                // The browser refuses a status that it has no phrase for.
                response_phrase: Some(if status == 200 { "OK".into() } else { status.to_string() }),
                body: Some(
                    BASE64_STANDARD
                        .encode(is_image.then(|| stilled_svg(&body)).flatten().unwrap_or(body))
                        .into(),
                ),
                ..FulfillRequestParams::new(id, status)
            }),
            Some(Err(reason)) => {
                self.browser.send(FailRequestParams::new(id, reason.parse().unwrap_or(ErrorReason::Failed)));
            }
            None => self.browser.send(ContinueRequestParams {
                url: self.replies.in_build(&asked.url),
                ..ContinueRequestParams::new(id)
            }),
        }
    }

    /// Has the browser ask the host, and stops the answer. `None` if it is called off, or is a stream with no end.
    async fn fetch(&self, id: &str) -> Option<Heard> {
        let (sender, answered) = oneshot::channel();
        self.fetching.lock().ok()?.insert(id.into(), sender);
        let onward = ContinueRequestParams::new(id.to_owned());
        self.browser.send(ContinueRequestParams { intercept_response: Some(true), ..onward });
        let paused = tokio::time::timeout(HOST_TIMEOUT, answered).await.ok()?.ok()?;
        let Some(status) = paused["responseStatusCode"].as_u64() else {
            // A font is first asked of the cache alone, and a miss there has no more exact name than this.
            let reason = Some(text(&paused["responseErrorReason"]));
            return reason.filter(|reason| reason != "Aborted" && reason != "Failed").map(Err);
        };
        let headers = paused["responseHeaders"].as_array().into_iter().flatten();
        let headers = Vec::from_iter(headers.map(|header| (text(&header["name"]), text(&header["value"]))));
        if headers.iter().any(|(_, value)| value.starts_with("text/event-stream")) {
            return None;
        }
        let mut body = Vec::new();
        if !(300..400).contains(&status) {
            let whole = self.browser.call(GetResponseBodyParams::new(id.to_owned()));
            let whole = tokio::time::timeout(HOST_TIMEOUT, whole).await.ok()?.ok()?;
            body = if whole.base64_encoded {
                BASE64_STANDARD.decode(whole.body).ok()?
            } else {
                whole.body.into()
            };
        }
        Some(Ok(Reply::new(status as u16, headers, body)))
    }
}
