//! Stops the requests that the gate answers itself. Firefox reaches no host, so the gate asks an allowed one for it.

use std::collections::{BTreeSet, HashMap};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use ground_gate_server::{http_client, locked, stilled_svg};
use serde_json::{Value, json};

use super::connection::{Bidi, text};
use crate::browser::driver::UNRECORDED;
use crate::browser::replies::{Asked, BLOCKED, HOST_TIMEOUT, Heard, Replies, Reply};
use crate::load::Fault;

const LARGEST_BODY: usize = 64 << 20;

pub(super) struct Interceptor {
    bidi: Bidi,
    replies: Arc<Replies>,
    /// Why each request was failed, until the browser has said that it was.
    failed: Mutex<HashMap<String, String>>,
}

fn headers(message: &Value) -> impl Iterator<Item = (String, String)> {
    let all = message["headers"].as_array().into_iter().flatten();
    all.map(|header| (text(&header["name"]).to_lowercase(), text(&header["value"]["value"])))
}

/// Of a request or a response.
pub(super) fn header(message: &Value, name: &str) -> Option<String> {
    headers(message).find(|(own, _)| own == name).map(|(_, value)| value)
}

impl Interceptor {
    pub fn new(bidi: Bidi, replies: Arc<Replies>) -> Self {
        Self { bidi, replies, failed: Mutex::default() }
    }

    pub async fn start(&self) -> Result<(), Fault> {
        // BiDi's patterns have no wildcards, so one host that is not spelt out means every request.
        let host = |start: &String| {
            let url = url::Url::parse(&start.replacen("*://", "http://", 1)).ok()?;
            url.host_str()
                .filter(|host| {
                    !host.contains('*') && (start.starts_with('*') || start.matches('/').count() > 2)
                })
                .map(String::from)
        };
        let mut intercept = json!({ "phases": ["beforeRequestSent"] });
        match Option::<BTreeSet<_>>::from_iter(self.replies.url_starts().iter().map(host)) {
            Some(hosts) if hosts.is_empty() => return Ok(()),
            Some(hosts) => {
                intercept["urlPatterns"] =
                    hosts.iter().map(|host| json!({ "type": "pattern", "hostname": host })).collect()
            }
            None => {}
        }
        let bodies = json!({ "dataTypes": ["request"], "maxEncodedDataSize": LARGEST_BODY });
        self.bidi.call("network.addDataCollector", bodies).await?;
        self.bidi.call("network.addIntercept", intercept).await.map(drop)
    }

    pub fn is_stream_to_a_host(&self, request: &Value) -> bool {
        let is_stream = header(request, "upgrade").is_some()
            || header(request, "accept").is_some_and(|it| it == "text/event-stream");
        is_stream && self.replies.is_allowed(&text(&request["url"]))
    }

    pub fn why_failed(&self, id: &str) -> Option<String> {
        locked(&self.failed).remove(id)
    }

    /// Takes up a `network.beforeRequestSent` event that is blocked. `build` is its page's proxy.
    pub async fn answer(self: Arc<Self>, event: Value, build: SocketAddr) {
        let (request, id) = (&event["request"], text(&event["request"]["request"]));
        let asked = Asked {
            method: text(&request["method"]),
            url: text(&request["url"]).split('#').take(1).collect(),
            headers: headers(request).collect(),
            body: if request["bodySize"].as_u64() > Some(0) { self.body_of(&id).await } else { Vec::new() },
        };
        let heard = match (
            self.replies.answer(&asked, fetch(&asked, &asked.url, None)).await,
            self.replies.in_build(&asked.url),
        ) {
            // Firefox would check a request whose URL was changed as if that were a redirect.
            (None, Some(url)) => fetch(&asked, &url, Some(build)).await,
            (heard, _) => heard,
        };
        match heard {
            Some(Ok(Reply { status, headers, body })) => {
                let body =
                    (request["destination"] == "image").then(|| stilled_svg(&body)).flatten().unwrap_or(body);
                let header =
                    |(name, value)| json!({ "name": name, "value": { "type": "string", "value": value } });
                let response = json!({
                    "request": id, "statusCode": status, "headers": Value::from_iter(headers.into_iter().map(header)),
                    "body": { "type": "base64", "value": BASE64_STANDARD.encode(body) },
                });
                self.bidi.send("network.provideResponse", response);
            }
            Some(Err(why)) => {
                locked(&self.failed).insert(id.clone(), if why == BLOCKED { UNRECORDED.into() } else { why });
                self.bidi.send("network.failRequest", json!({ "request": id }));
            }
            None => self.bidi.send("network.continueRequest", json!({ "request": id })),
        }
    }

    async fn body_of(&self, id: &str) -> Vec<u8> {
        let data = self.bidi.call("network.getData", json!({ "request": id, "dataType": "request" })).await;
        let bytes = &data.unwrap_or_default()["bytes"];
        let value = text(&bytes["value"]);
        if bytes["type"] == "base64" {
            BASE64_STANDARD.decode(value).unwrap_or_default()
        } else {
            value.into()
        }
    }
}

async fn fetch(
    Asked { method, headers, body, .. }: &Asked,
    url: &str,
    proxy: Option<SocketAddr>,
) -> Option<Heard> {
    let mut client =
        http_client().redirect(reqwest::redirect::Policy::none()).timeout(HOST_TIMEOUT).no_proxy();
    if let Some(proxy) = proxy {
        client = client.proxy(reqwest::Proxy::http(format!("http://{proxy}")).ok()?).tls_certs_only([]);
    }
    let mut request = client.build().ok()?.request(method.parse().ok()?, url).body(body.clone());
    for (name, value) in
        headers.iter().filter(|(name, _)| !["accept-encoding", "content-length", "host"].contains(&&**name))
    {
        request = request.header(name, value);
    }
    let reply = async {
        let response = request.send().await?;
        let headers = response.headers().iter();
        let headers =
            headers.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
        let (status, headers) = (response.status().as_u16(), headers.collect());
        reqwest::Result::Ok(Reply::new(status, headers, response.bytes().await?.into()))
    };
    Some(reply.await.map_err(|_| "CONNECTION_FAILED".into()))
}
