//! Commands and events over BiDi's WebSocket. They are plain JSON: the crates with its types lack Firefox's own parameters.

use std::collections::HashMap;

use anyhow::Context;
use async_tungstenite::WebSocketStream;
use async_tungstenite::tokio::{ConnectStream, connect_async_with_config};
use async_tungstenite::tungstenite::Message;
use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use futures::StreamExt;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::browser::wire::{log, without_surrogates};
use crate::load::{Fault, Refusal};

/// What a listener hears last, when the browser is gone.
pub const CLOSED: &str = "closed";

/// Hears events, each before any answer that the browser sent after it.
pub type Listener = Box<dyn FnMut(&str, &Value) + Send>;

enum Request {
    Call { method: &'static str, params: Value, answer: oneshot::Sender<Value> },
    Listen(Listener),
}

#[derive(Debug, Clone)]
pub struct Bidi(mpsc::UnboundedSender<Request>);

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

pub fn parsed(json: &str) -> Value {
    let mended = |_| serde_json::from_str(&without_surrogates(json));
    serde_json::from_str(json).or_else(mended).unwrap_or_default()
}

impl Bidi {
    pub async fn connect(url: &str) -> anyhow::Result<Self> {
        let config = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let connecting = connect_async_with_config(format!("{url}/session"), Some(config));
        let (socket, _) = connecting.await.context("cannot connect to the browser")?;
        socket.get_ref().get_ref().set_nodelay(true)?;
        let (requests, inbox) = mpsc::unbounded_channel();
        tokio::spawn(exchange(socket, inbox));
        Ok(Self(requests))
    }

    /// In place of the last listener.
    pub fn listen(&self, listener: Listener) {
        let _ = self.0.send(Request::Listen(listener));
    }

    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    /// Sends the command at once, whether or not its answer is awaited.
    pub fn call(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value, Fault>> + use<> {
        let (answer, answered) = oneshot::channel();
        let _ = self.0.send(Request::Call { method, params, answer });
        async move {
            let mut answer = answered.await.map_err(|_| Fault::Died("the browser died".into()))?;
            match answer["error"].as_str() {
                Some(error) => Err(refused(method, format!("{error}: {}", text(&answer["message"])))),
                None => Ok(answer["result"].take()),
            }
        }
    }

    /// Sends a command whose answer does not matter.
    pub fn send(&self, method: &'static str, params: Value) {
        drop(self.call(method, params));
    }
}

fn refused(method: &'static str, message: String) -> Fault {
    let kind = match ["no such frame", "destroyed", "AbortError"].iter().any(|sign| message.contains(sign)) {
        true => Refusal::Navigated,
        false if method.starts_with("emulation.") => Refusal::Emulation,
        false => Refusal::Other,
    };
    Fault::Refused { method, message, kind }
}

/// Runs until the browser or the last `Bidi` is gone.
async fn exchange(mut socket: WebSocketStream<ConnectStream>, mut inbox: mpsc::UnboundedReceiver<Request>) {
    let (mut waiting, mut last_id) = (HashMap::new(), 0u64);
    let mut listener: Listener = Box::new(|_, _| ());
    loop {
        tokio::select! {
            request = inbox.recv() => match request {
                Some(Request::Call { method, params, answer }) => {
                    log("->", None, &method, &params);
                    last_id += 1;
                    waiting.insert(last_id, (method, answer));
                    let command = json!({ "id": last_id, "method": method, "params": params });
                    if socket.send(Message::text(command.to_string())).await.is_err() {
                        break;
                    }
                }
                Some(Request::Listen(new)) => listener = new,
                None => break,
            },
            message = socket.next() => {
                let Some(Ok(message)) = message else { break };
                let message = parsed(message.to_text().unwrap_or_default());
                if let Some((method, answer)) = message["id"].as_u64().and_then(|id| waiting.remove(&id)) {
                    log("<-", None, &method, &message);
                    let _ = answer.send(message);
                } else if let Some(method) = message["method"].as_str() {
                    log("<*", None, &method, &message["params"]);
                    listener(method, &message["params"]);
                }
            }
        }
    }
    // Closed first, so that whoever hears of the death finds the connection closed.
    inbox.close();
    listener(CLOSED, &Value::Null);
}
