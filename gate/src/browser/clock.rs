//! Steps one clock across a page and its other scopes, and waits until all of them are idle.

use std::time::{Duration, Instant};

use futures::future::try_join_all;
use ground_gate_reports::Wait;

use super::driver::{Scope, is_navigation};
use super::protocol::{Idle, Probe};
use super::watch::Watch;
use super::{Fault, Tab};

const FRAME_MS: f64 = 1000.0 / 60.0;
/// Real time for a message to cross between processes. One to a port that nobody has opened never arrives.
const MESSAGE_PATIENCE: Duration = Duration::from_millis(250);
/// Scopes that answer each other so often in one frame are in a loop. The rest waits for the next frame.
const MOST_EXCHANGES: u32 = 200;
/// The same, for each later frame of such a page.
const EXCHANGES_IN_A_LOOP: u32 = 4;

/// The messages of all scopes, as of the last look.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Traffic {
    count: u64,
    owed: i64,
}

impl Traffic {
    fn of(states: &[(Option<Scope>, Idle)]) -> Self {
        let (count, owed) = (
            states.iter().map(|(_, idle)| idle.traffic).sum(),
            states.iter().map(|(_, idle)| idle.owed).sum(),
        );
        Self { count, owed }
    }
}

/// A navigation takes the document away from under whatever was running in it.
pub(super) fn unless_navigated<T>(outcome: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match outcome {
        Err(fault) if is_navigation(&fault) => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Tab<'_> {
    /// Copies, so that the watch is not held while they are asked.
    pub(super) fn awake_scopes(&self) -> Vec<Scope> {
        self.watch.borrow().awake().cloned().collect()
    }

    /// Does `work` in one of the other scopes. `None` if that ends first, or goes to sleep on shared memory.
    pub(super) async fn in_scope<T>(
        &self,
        scope: &Scope,
        work: impl AsyncFnOnce(Probe) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        let (mut watch, id) = (self.watch.subscribe(), scope.id());
        tokio::select! {
            biased;
            _ = watch.wait_for(|watch| watch.awake().all(|scope| scope.id() != id)) => Ok(None),
            outcome = work(self.probe_in(Some(scope))) => match outcome {
                Err(Fault::Refused { .. }) => Ok(None),
                Err(Fault::Threw(text)) => Err(Fault::Unseen(format!("the probe could not follow {}: {text}", scope.url))),
                outcome => outcome.map(Some),
            },
        }
    }

    /// Does `work` in all the other scopes at once.
    pub(super) async fn in_others<T>(
        &self,
        work: impl AsyncFn(Probe) -> Result<T, Fault>,
    ) -> Result<Vec<(Scope, T)>, Fault> {
        let scopes = self.awake_scopes();
        let outcomes = try_join_all(scopes.iter().map(|scope| self.in_scope(scope, &work))).await?;
        Ok(scopes.into_iter().zip(outcomes).filter_map(|(scope, outcome)| Some((scope, outcome?))).collect())
    }

    /// Does `work` in the page, and then in the other scopes.
    pub(super) async fn in_all<T>(
        &self,
        work: impl AsyncFn(Probe) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let own = work(self.probe()).await?;
        Ok(std::iter::once(own)
            .chain(self.in_others(work).await?.into_iter().map(|(_, outcome)| outcome))
            .collect())
    }

    /// The page's state and the others', in the order that is the same in every load. The watch keeps that order.
    fn in_order(&self, page: Idle, mut others: Vec<(Scope, Idle)>) -> Vec<(Option<Scope>, Idle)> {
        others.sort_by_key(|(scope, idle)| (!scope.is_frame(), idle.order.clone()));
        self.watch.send_if_modified(|watch| {
            watch.scopes.sort_by_key(|own| others.iter().position(|(scope, _)| scope.id() == own.id()));
            watch.others_due_ms = others.iter().filter_map(|(_, idle)| idle.due_ms()).reduce(f64::min);
            false
        });
        std::iter::once((None, page))
            .chain(others.into_iter().map(|(scope, idle)| (Some(scope), idle)))
            .collect()
    }

    /// Waits, in real time, until no scope has anything left to load or finish at this instant of the clock.
    pub(super) async fn settle(&self) -> Result<(), Fault> {
        self.until_idle().await?;
        self.adopt_animations().await
    }

    async fn until_idle(&self) -> Result<(), Fault> {
        self.guarded(async {
            let (mut last, mut exchanges) = (None, 0);
            let mut still_since = Instant::now();
            loop {
                // Read in the same look that found it quiet, or a request that began in between is missed.
                let mut watch = self.watch.subscribe();
                let ready = watch.wait_for(|watch| watch.is_quiet() || !watch.scopes.is_empty()).await;
                let starts = ready.map(|watch| watch.is_quiet().then_some(watch.starts)).unwrap_or_default();
                let ended = self.watch.borrow().changes;
                let Some(page) = unless_navigated(self.probe().settle().await)? else { continue };
                if !self.watch.borrow().has_had_scopes && !page.held {
                    if starts == Some(self.watch.borrow().starts) {
                        return Ok(());
                    }
                    continue;
                }

                let states = self.in_order(page, self.in_others(async |probe| probe.settle().await).await?);
                let traffic = Traffic::of(&states);
                let serving: Vec<_> = states.iter().flat_map(|(_, idle)| &idle.serving).collect();
                let unchanged =
                    last.replace(traffic) == Some(traffic) && self.watch.borrow().changes == ended;
                if !unchanged || !self.watch.borrow().is_quiet_but_for(&serving) {
                    still_since = Instant::now();
                    continue;
                }
                if traffic.owed > self.watch.borrow().traffic.owed && still_since.elapsed() < MESSAGE_PATIENCE
                {
                    continue;
                }
                self.watch.send_modify(|watch| watch.traffic = traffic);
                let Some((scope, _)) = states.iter().find(|(_, idle)| idle.held) else { return Ok(()) };
                let looping = self.watch.borrow().coverage.given_up.contains(&Wait::MessageLoop);
                exchanges += 1;
                if exchanges > if looping { EXCHANGES_IN_A_LOOP } else { MOST_EXCHANGES } {
                    self.watch.send_modify(|watch| watch.give_up(Wait::MessageLoop));
                    return Ok(());
                }
                match scope {
                    Some(scope) => drop(self.in_scope(scope, async |probe| probe.release().await).await?),
                    None => drop(unless_navigated(self.probe().release().await)?),
                }
                last = None;
            }
        })
        .await
    }

    /// Waits for a navigation or request later than the `starts`th.
    pub(super) async fn started_after(&self, starts: u64) -> Result<(), Fault> {
        let mut watch = self.watch.subscribe();
        self.guarded(async { Ok(watch.wait_for(|watch| watch.starts > starts).await.is_ok()) })
            .await
            .map(drop)
    }

    fn has_stirred(&self, starts: u64) -> bool {
        let watch = self.watch.borrow();
        watch.starts != starts || !watch.is_quiet()
    }

    /// Runs `work` in the page, and then waits for whatever it began to load. `None` if the page navigated away.
    pub(super) async fn settled<T>(
        &self,
        work: impl Future<Output = Result<T, Fault>>,
    ) -> Result<Option<T>, Fault> {
        let starts = self.watch.borrow().starts;
        let outcome = unless_navigated(work.await)?;
        if outcome.is_none() || self.has_stirred(starts) {
            self.settle().await?;
        }
        Ok(outcome)
    }

    /// Steps one frame, or up to `most` if they have nothing to do, and says how many went by.
    pub(super) async fn advance(&self, most: u32, frame_ms: Option<f64>) -> Result<u32, Fault> {
        let (starts, due_ms) = (self.watch.borrow().starts, self.watch.borrow().others_due_ms);
        let until_due = due_ms.map_or(most, |ms| (ms / frame_ms.unwrap_or(FRAME_MS)) as u32);
        let traced = self.purpose.pictures && self.view.case.every_frame && !self.watch.borrow().resting;
        let most = if traced { 1 } else { most.min(until_due).max(1) };
        self.watch.send_modify(Watch::begin_frame);
        let stepped = unless_navigated(self.probe().advance(most, frame_ms).await)?;
        let frames = stepped.as_ref().map_or(1, |stepped| stepped.frames);
        self.follow_page(starts, frames, frame_ms, stepped.map(|stepped| stepped.idle)).await?;
        if traced {
            self.record_frame().await?;
        }
        Ok(frames)
    }

    /// Steps the other scopes by the frames that the page has just had, and settles all if anything passed between them.
    pub(super) async fn follow_page(
        &self,
        starts: u64,
        frames: u32,
        frame_ms: Option<f64>,
        page: Option<Idle>,
    ) -> Result<(), Fault> {
        let others = self.in_others(async |probe| probe.catch_up(frames, frame_ms).await).await?;
        self.watch.send_modify(|watch| watch.end_frames(frames, frame_ms.unwrap_or(FRAME_MS)));
        // What a frame of another origin posts to its parent is not seen to leave.
        let has_frames = others.iter().any(|(scope, _)| scope.is_frame());
        let is_still = page.map(|page| self.in_order(page, others)).is_some_and(|states| {
            Traffic::of(&states) == self.watch.borrow().traffic && states.iter().all(|(_, idle)| !idle.held)
        });
        if has_frames || !is_still || self.has_stirred(starts) {
            self.until_idle().await?;
        }
        self.adopt_animations().await
    }

    pub(crate) async fn frames(&self, mut count: u32, frame_ms: Option<f64>) -> Result<(), Fault> {
        while count > 0 {
            count = count.saturating_sub(self.advance(count, frame_ms).await?);
        }
        Ok(())
    }
}
