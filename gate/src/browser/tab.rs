//! What every job of a load shares: the page, what is heard from it, and its time limit.

use std::sync::Arc;
use std::time::Duration;

use ground_gate_scenes::View;
use ground_gate_server::{Answers, Tap};
use tokio::sync::{OwnedSemaphorePermit, watch};
use tokio::time::sleep;

use super::driver::{Browser, Page, Scope};
use super::timeout;
use super::watch::Watch;
use crate::load::{Fault, Lack, LoadRecord, LoadSpec, Lookout, MemoryBudget, Side, Task};

pub struct Tab<'a> {
    pub(super) view: &'a View,
    pub(super) side: &'a Side,
    pub(super) spec: LoadSpec<'a>,
    pub(super) page: Box<dyn Page>,
    /// The port that its page has for a proxy, unless its frames are timed.
    pub(super) tap: Option<Tap>,
    pub(super) watch: Arc<watch::Sender<Watch>>,
    pub(super) timeout: Duration,
    pub(super) budget: &'a MemoryBudget,
    /// In this page, this one included.
    pub(super) loads: u32,
    pub(super) lacks: &'static [Lack],
    /// If it has its browser to itself.
    pub(super) seat: Option<(Arc<dyn Browser>, OwnedSemaphorePermit)>,
}

impl Tab<'_> {
    /// Runs `work` until the page dies or the case's time is up.
    pub(super) async fn guarded<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let mut watch = self.watch.subscribe();
        let fault = async { watch.wait_for(|watch| watch.fault.is_some()).await.ok()?.fault.clone() };
        // A load that is only there to find a stuck script need not wait so long once it has come as far.
        let is_there = self.spec.stuck_at.is_some_and(|frame| self.watch.borrow().frames >= frame);
        tokio::select! {
            biased;
            Some(fault) = fault => return Err(fault),
            outcome = work => return outcome,
            () = sleep(if is_there { self.timeout / 6 } else { self.timeout }) => {}
        }
        Err(timeout::diagnose(
            &*self.page,
            &self.watch,
            self.timeout,
            self.spec.stuck_at,
            !self.lacks.contains(&Lack::Debugger),
        )
        .await)
    }

    /// Copies, so that the watch is not held while they are asked.
    pub(super) fn awake_scopes(&self) -> Vec<Arc<dyn Scope>> {
        self.watch.borrow().awake().cloned().collect()
    }

    /// Only a plain capture has one.
    pub(super) fn lookout(&self) -> Option<&Lookout> {
        let is_plain = matches!(self.spec.task, Task::Capture(capture) if capture.extra.is_none());
        self.side.lookout.as_deref().filter(|_| is_plain)
    }

    /// Whether it notes which functions run.
    pub(super) fn covers(&self) -> bool {
        self.lookout().is_some_and(|lookout| !lookout.functions.is_empty())
            && !self.lacks.contains(&Lack::Coverage)
    }

    /// What its requests were answered with. A tab that has been used may have had some from its cache.
    pub(super) fn answers(&self) -> Answers {
        let tap = self.tap.as_ref().filter(|_| self.side.site.upstream.is_none());
        let Some(mut answers) = tap.map(Tap::take) else { return Answers::new() };
        let watch = self.watch.borrow();
        let is_upload =
            |path: &&String| watch.uploads.iter().any(|url| url.ends_with(*path) && path.len() > 1);
        for path in watch.record.requested.iter().filter(|path| path.starts_with('/') && !is_upload(path)) {
            answers.entry(path.clone()).or_insert_with(|| self.side.server.routes().answer_to(path));
        }
        answers
    }

    pub(super) fn note(&self, change: impl FnOnce(&mut LoadRecord)) {
        self.watch.send_modify(|watch| change(&mut watch.record));
    }

    /// The least that a load can be, for the benchmarks: no probe, and screenshots that are not decoded.
    pub async fn bare_load(&self, path: &str, screens: usize) -> Result<(), Fault> {
        self.guarded(self.page.navigate(self.side.url(path))).await?;
        self.guarded(async { Ok(self.watch.subscribe().wait_for(Watch::is_quiet).await.is_ok()) }).await?;
        for screen in 0..screens {
            self.evaluate(&format!("scrollTo(0, {screen} * innerHeight)")).await?;
            self.guarded(self.page.screenshot(None)).await?;
        }
        Ok(())
    }

    /// The value of an expression in the page, once its promise, if it is one, has settled.
    pub async fn evaluate(&self, expression: &str) -> Result<serde_json::Value, Fault> {
        self.guarded(self.page.scope().evaluate(expression)).await
    }
}
