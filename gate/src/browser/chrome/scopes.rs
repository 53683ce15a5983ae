//! Runs script in a page, a frame or a worker.

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::io;
use chromiumoxide::cdp::js_protocol::runtime::{
    self, EvaluateParams, ExceptionDetails, ExecutionContextId, RemoteObject,
};
use chromiumoxide::cdp::js_protocol::{heap_profiler, profiler};
use ground_gate_server::ORIGIN;
use serde_json::{Value, json};

use super::connection::Cdp;
use crate::browser::driver::{Covered, PROBE, Scope};
use crate::load::Fault;

#[derive(Clone)]
pub struct CdpScope {
    pub(super) session: Cdp,
    /// Given for a frame, which shares its page's session.
    pub(super) context: Option<i64>,
    /// A worker's script.
    pub url: String,
}

impl std::fmt::Debug for CdpScope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.id())
    }
}

impl CdpScope {
    pub(super) fn of(session: &Cdp) -> Self {
        Self { session: session.clone(), context: None, url: String::new() }
    }

    fn evaluation(&self, expression: &str) -> EvaluateParams {
        EvaluateParams {
            context_id: self.context.map(ExecutionContextId::new),
            ..EvaluateParams::new(expression)
        }
    }

    pub(super) async fn object(&self, expression: &str) -> Result<RemoteObject, Fault> {
        let answer = self.session.call(self.evaluation(expression)).await?;
        unless_thrown(answer.exception_details).map(|()| answer.result)
    }
}

#[async_trait]
impl Scope for CdpScope {
    fn id(&self) -> String {
        self.context.map_or_else(|| self.session.id().into(), |context| context.to_string())
    }

    fn url(&self) -> &str {
        &self.url
    }

    fn is_frame(&self) -> bool {
        self.context.is_some()
    }

    async fn evaluate(&self, expression: &str) -> Result<Value, Fault> {
        let by_value = EvaluateParams {
            return_by_value: Some(true),
            await_promise: Some(true),
            ..self.evaluation(expression)
        };
        let answer = self.session.call(by_value).await?;
        unless_thrown(answer.exception_details).map(|()| answer.result.value.unwrap_or_default())
    }

    async fn heap_bytes(&self) -> Result<f64, Fault> {
        self.session.order(heap_profiler::CollectGarbageParams {}).await?;
        let heap = self.session.call(runtime::GetHeapUsageParams {}).await?;
        Ok(heap.used_size + heap.embedder_heap_used_size + heap.backing_storage_size)
    }

    async fn start_coverage(&self) -> Result<(), Fault> {
        let start = profiler::StartPreciseCoverageParams::default();
        tokio::try_join!(biased; self.session.order(profiler::EnableParams {}), self.session.order(start))
            .map(drop)
    }

    async fn coverage(&self) -> Result<Vec<Vec<Covered>>, Fault> {
        let scripts = self.session.call(profiler::TakePreciseCoverageParams {}).await?.result;
        let covered = |function: profiler::FunctionCoverage| {
            let range = function.ranges.first()?;
            Some(Covered {
                span: range.start_offset as u32..range.end_offset as u32,
                has_run: range.count > 0,
            })
        };
        Ok(scripts.into_iter().map(|it| it.functions.into_iter().filter_map(covered).collect()).collect())
    }

    async fn read_blob(&self, function: &str, len: usize) -> Result<Vec<u8>, Fault> {
        let Some(blob) = self.object(&format!("{PROBE}.{function}()")).await?.object_id else {
            return Ok(Vec::new());
        };
        let handle = format!("blob:{}", self.session.call(io::ResolveBlobParams::new(blob)).await?.uuid);
        let read = io::ReadParams { size: Some(len as i64), ..io::ReadParams::new(handle.clone()) };
        let data = self.session.call(read).await?.data;
        self.session.send(io::CloseParams::new(handle));
        Ok(BASE64_STANDARD.decode(data).unwrap_or_default())
    }
}

fn unless_thrown(details: Option<ExceptionDetails>) -> Result<(), Fault> {
    details.map_or(Ok(()), |details| Err(Fault::Threw(exception_text(&json!(details)))))
}

/// What was thrown, and the first place in its stack.
pub(super) fn exception_text(details: &Value) -> String {
    let exception = &details["exception"];
    let thrown =
        exception["description"].as_str().or(exception["value"].as_str()).or(details["text"].as_str());
    let thrown = thrown.unwrap_or("an error");
    let (message, stack) = thrown.split_once("\n    at ").unwrap_or((thrown, ""));
    match stack.lines().find(|line| line.contains(ORIGIN)) {
        Some(place) => {
            format!("uncaught {message} (at {})", place.trim().trim_start_matches("at ").replace(ORIGIN, ""))
        }
        None => format!("uncaught {message}"),
    }
}
