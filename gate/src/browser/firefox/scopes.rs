//! Runs script in a page, a frame, a worker, and Firefox's own window.

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use ground_gate_server::ORIGIN;
use serde_json::{Value, json};

use super::connection::{Bidi, parsed, text};
use crate::browser::driver::Scope;
use crate::load::Fault;

/// What `probe/firefox/window.js` leaves in each document.
const RELAY: &str = "globalThis[Symbol.for('ground-gate relay')]";

/// The value that a script gave, unless it threw.
pub(super) async fn run(bidi: &Bidi, method: &'static str, params: Value) -> Result<Value, Fault> {
    let mut answer = bidi.call(method, params).await?;
    match answer["type"] == "exception" {
        true => Err(Fault::Threw(exception_text(&answer["exceptionDetails"]))),
        false => Ok(answer["result"].take()),
    }
}

async fn evaluate(bidi: &Bidi, target: &Value, expression: &str) -> Result<String, Fault> {
    let params = json!({ "expression": expression, "target": target, "awaitPromise": true });
    Ok(text(&run(bidi, "script.evaluate", params).await?["value"]))
}

/// What was thrown, and the first place in its stack.
pub(super) fn exception_text(details: &Value) -> String {
    let message = text(&details["text"]);
    let message = message.trim_start_matches("uncaught exception: ");
    let mut calls = details["stackTrace"]["callFrames"].as_array().into_iter().flatten();
    let place = calls.find_map(|call| {
        let [line, column] = ["lineNumber", "columnNumber"].map(|key| call[key].as_u64().unwrap_or(0) + 1);
        Some(format!(" (at {}:{line}:{column})", call["url"].as_str()?.strip_prefix(ORIGIN)?))
    });
    format!("uncaught {message}{}", place.unwrap_or_default())
}

/// Firefox's own window, with `probe/firefox/shell.js` in it.
#[derive(Clone)]
pub(super) struct Shell {
    bidi: Bidi,
    target: Value,
}

impl Shell {
    pub async fn start(bidi: &Bidi) -> Result<Self, Fault> {
        let windows = bidi.call("browsingContext.getTree", json!({ "moz:scope": "chrome" })).await?;
        let shell =
            Self { bidi: bidi.clone(), target: json!({ "context": windows["contexts"][0]["context"] }) };
        evaluate(
            bidi,
            &shell.target,
            &format!("{{\n{}}}; 0", include_str!("../../../probe/firefox/shell.js")),
        )
        .await?;
        shell.call("start", json!([include_str!("../../../probe/firefox/tab.js")])).await.map(|_| shell)
    }

    /// What goes wrong here is no doing of the page's.
    pub async fn call(&self, function: &str, args: Value) -> Result<String, Fault> {
        match evaluate(&self.bidi, &self.target, &format!("groundGate.{function}(...{args})")).await {
            Err(Fault::Threw(text)) => {
                Err(Fault::Unseen(format!("the gate could not {function} in Firefox: {text}")))
            }
            outcome => outcome,
        }
    }
}

#[derive(Debug, Clone)]
pub(super) enum Place {
    /// Whichever document a browsing context has.
    Page(String),
    /// The realm of one document.
    Frame(String),
    /// With the realm of the document that passes its calls on.
    Worker { id: String, url: String, realm: String },
}

#[derive(Debug)]
pub(super) struct BidiScope(pub Bidi, pub Place);

#[async_trait]
impl Scope for BidiScope {
    fn id(&self) -> String {
        let (Place::Page(id) | Place::Frame(id) | Place::Worker { id, .. }) = &self.1;
        id.clone()
    }

    fn is_frame(&self) -> bool {
        matches!(self.1, Place::Frame(_))
    }

    fn url(&self) -> &str {
        if let Place::Worker { url, .. } = &self.1 { url } else { "" }
    }

    /// As JSON, which is quicker than BiDi's own form. For a worker, it runs in the document.
    async fn evaluate(&self, expression: &str) -> Result<Value, Fault> {
        let target = match &self.1 {
            Place::Page(context) => json!({ "context": context }),
            Place::Frame(realm) | Place::Worker { realm, .. } => json!({ "realm": realm }),
        };
        let expression = expression.trim_end_matches([';', '\n']);
        let expression =
            format!("(async () => ({RELAY}?.answer ?? JSON.stringify)(await (\n{expression}\n)))()");
        Ok(parsed(&evaluate(&self.0, &target, &expression).await?))
    }

    async fn call(&self, function: &str, args: Value) -> Result<Value, Fault> {
        let expression = match &self.1 {
            Place::Worker { id, .. } => format!("{RELAY}.call(...{})", json!([id, function, args])),
            _ => crate::browser::driver::probe_call(function, &args),
        };
        self.evaluate(&expression).await
    }

    async fn read_blob(&self, function: &str, _len: usize) -> Result<Vec<u8>, Fault> {
        Ok(BASE64_STANDARD.decode(text(&self.call(function, json!([])).await?)).unwrap_or_default())
    }
}
