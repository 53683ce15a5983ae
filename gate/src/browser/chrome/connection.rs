//! Commands and events over chromiumoxide's connection.
//!
//! Its page handler is left out: that gives up on a command after 30 s, and does not notice a crash.

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::Context;
use chromiumoxide::conn::Connection;
use chromiumoxide::error::CdpError;
use chromiumoxide::types::{CallId, Command, EventMessage, Message, Method, MethodId, MethodType};
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, TryFutureExt};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use crate::browser::wire::{log, without_surrogates};
use crate::load::{Fault, Refusal};

const DETACHED: &str = "Target.detachedFromTarget";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    method: String,
    session_id: Option<String>,
    #[serde(default)]
    params: Value,
}

impl Method for Event {
    fn identifier(&self) -> MethodId {
        self.method.clone().into()
    }
}

impl EventMessage for Event {
    fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }
}

/// Hears a session's events, each before any answer that the browser sent after it.
pub type Listener = Box<dyn FnMut(&str, &Value) + Send>;
type Answer = oneshot::Sender<Result<Value, String>>;

enum Request {
    Call { session: Option<String>, method: &'static str, params: Value, answer: Answer },
    Listen { session: String, listener: Listener },
}

/// A line to the browser, or to one page's session in it.
#[derive(Clone)]
pub struct Cdp {
    requests: mpsc::UnboundedSender<Request>,
    session: Option<String>,
}

impl Cdp {
    pub async fn connect(url: &str) -> anyhow::Result<Self> {
        let connection = Connection::connect(url).await.context("cannot connect to the browser")?;
        let (requests, inbox) = mpsc::unbounded_channel();
        tokio::spawn(exchange(connection, inbox));
        Ok(Self { requests, session: None })
    }

    pub fn session(&self, id: &str) -> Self {
        Self { requests: self.requests.clone(), session: Some(id.into()) }
    }

    /// Empty for the browser itself.
    pub fn id(&self) -> &str {
        self.session.as_deref().unwrap_or_default()
    }

    pub fn listen(&self, listener: Listener) {
        let session = self.session.clone().unwrap_or_default();
        let _ = self.requests.send(Request::Listen { session, listener });
    }

    pub fn is_closed(&self) -> bool {
        self.requests.is_closed()
    }

    /// Sends the command at once, whether or not its answer is awaited.
    pub fn call<C: Command + MethodType>(
        &self,
        command: C,
    ) -> impl Future<Output = Result<C::Response, Fault>> + use<C> {
        let method = name_of::<C>();
        let answer = self.submit(method, serde_json::json!(command));
        async move {
            let answer = C::response_from_value(answer.await?);
            answer.map_err(|error| refused(method, error.to_string()))
        }
    }

    /// Sends a command whose answer does not matter.
    pub fn send<C: Command + MethodType>(&self, command: C) {
        drop(self.call(command));
    }

    /// Sends a command, and waits only to hear that it was taken.
    pub fn order<C: Command + MethodType>(&self, command: C) -> BoxFuture<'static, Result<(), Fault>> {
        let method = name_of::<C>();
        self.submit(method, serde_json::json!(command)).map_ok(drop).boxed()
    }

    fn submit(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value, Fault>> + use<> {
        let (answer, answered) = oneshot::channel();
        let _ = self.requests.send(Request::Call { session: self.session.clone(), method, params, answer });
        async move {
            let answer = answered.await.map_err(|_| Fault::Died("the browser died".into()))?;
            answer.map_err(|message| refused(method, message))
        }
    }
}

/// The protocol has no code for a command whose document a navigation took away.
fn refused(method: &'static str, message: String) -> Fault {
    let signs = [
        "context was destroyed",
        "navigated or closed",
        "find context",
        "default execution context",
        "was collected",
    ];
    let kind = match signs.iter().any(|sign| message.contains(sign)) {
        true => Refusal::Navigated,
        false if method.starts_with("Emulation.") => Refusal::Emulation,
        false => Refusal::Other,
    };
    Fault::Refused { method, message, kind }
}

fn name_of<C: MethodType>() -> &'static str {
    let Cow::Borrowed(name) = C::method_id() else { unreachable!("chromiumoxide's names are constants") };
    name
}

/// Runs until the browser or the last `Cdp` is gone.
async fn exchange(mut connection: Connection<Event>, mut inbox: mpsc::UnboundedReceiver<Request>) {
    let mut waiting: HashMap<CallId, (Option<String>, &str, Answer)> = HashMap::new();
    let mut listeners: HashMap<String, Listener> = HashMap::new();
    loop {
        tokio::select! {
            request = inbox.recv() => match request {
                Some(Request::Call { session, method, params, answer }) => {
                    log("->", session.as_deref(), &method, &params);
                    if let Ok(id) = connection.submit_command(method.into(), session.clone().map(Into::into), params) {
                        waiting.insert(id, (session, method, answer));
                    }
                }
                Some(Request::Listen { session, listener }) => drop(listeners.insert(session, listener)),
                None => break,
            },
            message = connection.next() => match message.and_then(mended) {
                Some(Message::Response(response)) => {
                    let Some((session, method, answer)) = waiting.remove(&response.id) else { continue };
                    let outcome = response.error.map_or(Ok(response.result.unwrap_or_default()), |error| Err(error.message));
                    match &outcome {
                        Ok(result) => log("<-", session.as_deref(), &method, result),
                        Err(message) => log("<!", session.as_deref(), &method, message),
                    }
                    let _ = answer.send(outcome);
                }
                Some(Message::Event(event)) => {
                    log("<*", event.session_id.as_deref(), &event.method, &event.params);
                    let gone = event.params["sessionId"].as_str().filter(|_| event.method == DETACHED).map(String::from);
                    hand_on(event, &mut listeners);
                    // The browser never answers what was sent to a session that is gone.
                    for (_, (.., answer)) in waiting.extract_if(|_, (session, ..)| gone.is_some() && *session == gone) {
                        let _ = answer.send(Err("the target is gone".into()));
                    }
                }
                None => break,
            },
        }
    }
    // Closed first, so that whoever hears of the death finds the connection closed.
    inbox.close();
    for listener in listeners.values_mut() {
        listener(DETACHED, &Value::Null);
    }
}

fn hand_on(event: Event, listeners: &mut HashMap<String, Listener>) {
    if event.method == DETACHED {
        if let Some(mut listener) = event.params["sessionId"].as_str().and_then(|id| listeners.remove(id)) {
            listener(&event.method, &event.params);
        }
    } else if let Some(listener) = listeners.get_mut(&event.session_id.unwrap_or_default()) {
        listener(&event.method, &event.params);
    }
}

fn mended(message: Result<Message<Event>, CdpError>) -> Option<Message<Event>> {
    match message {
        Ok(message) => Some(message),
        Err(CdpError::InvalidMessage(text, _)) => serde_json::from_str(&without_surrogates(&text)).ok(),
        Err(_) => None,
    }
}
