//! Finds out where a page that took longer than the case allows was stuck.

use std::time::Duration;

use tokio::sync::watch::Sender;
use tokio::time::{sleep, timeout};

use super::driver::{Page, Scope};
use super::watch::{Watch, short};
use crate::load::Fault;

/// How long a scope gets to show that it is not stuck.
const PING: Duration = Duration::from_secs(2);

async fn answers(scope: &dyn Scope) -> bool {
    timeout(PING, scope.call("idle", serde_json::json!([]))).await.is_ok()
}

/// With `stuck_at`, the page is under the debugger.
pub(super) async fn diagnose(
    page: &dyn Page,
    watch: &Sender<Watch>,
    limit: Duration,
    stuck_at: Option<u64>,
    can_debug: bool,
) -> Fault {
    let (frames, scopes) = (watch.borrow().frames, Vec::from_iter(watch.borrow().awake().cloned()));
    let when =
        if watch.borrow().has_stepped { format!("at frame {}", frames + 1) } else { "while loading".into() };
    let limit = format!("did not settle in {} s (timeout_s)", limit.as_secs());
    let gpu_call = watch.borrow().gpu_call.clone();
    let request = watch.borrow().waiting_for().map(|url| format!("it is still waiting for {url}"));

    let own = page.scope();
    let cause = if answers(&*own).await {
        for scope in scopes {
            if !answers(&*scope).await {
                let worker = short(scope.url());
                return Fault::Unseen(format!("the worker {worker:.200} was still busy {when}: it {limit}"));
            }
        }
        let starts = watch.borrow().starts;
        sleep(PING / 2).await;
        if watch.borrow().starts != starts {
            return Fault::Unseen(format!(
                "the page is never idle: it was still starting requests {when}, and {limit}"
            ));
        }
        let of_gpu = |call| format!("work that it began never ended, and its last GPU call was {call}");
        match request.or(gpu_call.map(of_gpu)) {
            Some(cause) => cause,
            // Nothing shows that the page is at fault.
            None => return Fault::Unseen(format!("the page still had work under way {when}: it {limit}")),
        }
    } else if stuck_at.is_some()
        && let Some(place) = script_in_progress(page, watch).await
    {
        format!("a script never returned: it is in {place}")
    } else {
        // Only script can be cut off. A call into the browser cannot.
        page.end_script();
        if answers(&*own).await {
            watch.send_modify(|watch| watch.record.stuck_at = Some(frames));
            "a script never returned".into()
        } else if !can_debug && gpu_call.is_none() {
            "a script or a call into the browser never returned".into()
        } else {
            gpu_call.map_or("it is waiting for the browser".into(), |call| {
                format!("it is waiting for the GPU, after {call}")
            })
        }
    };
    Fault::Page(format!("the page timed out {when}: it {limit}, as {cause}"))
}

/// The debugger slows a page and cannot be turned on once it is stuck, so only a second load has it.
async fn script_in_progress(page: &dyn Page, watch: &Sender<Watch>) -> Option<String> {
    page.pause();
    let mut watch = watch.subscribe();
    let paused = timeout(PING, watch.wait_for(|watch| watch.record.stuck_in.is_some())).await;
    paused.ok()?.ok()?.record.stuck_in.clone()
}
