//! Waits until no scope of a page has anything left to load or finish at this instant of the clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ground_gate_reports::Wait;

use super::animations;
use super::driver::Scope;
use super::probe::probe;
use super::protocol::Idle;
use super::scopes::{in_others, in_scope, unless_navigated};
use super::tab::Tab;
use super::watch::Traffic;
use crate::load::Fault;

/// Real time for a message to cross between processes. One to a port that nobody has opened never arrives.
const MESSAGE_TIMEOUT: Duration = Duration::from_millis(250);

/// Scopes that answer each other so often in one frame are in a loop. The rest waits for the next frame.
const MOST_EXCHANGES: u32 = 200;

/// The same, for each later frame of such a page.
const EXCHANGES_IN_A_LOOP: u32 = 4;

pub(super) fn traffic_of(states: &[(Option<Arc<dyn Scope>>, Idle)]) -> Traffic {
    let idles = || states.iter().map(|(_, idle)| idle);
    Traffic { count: idles().map(|idle| idle.traffic).sum(), owed: idles().map(|idle| idle.owed).sum() }
}

/// The page's state and the others', in the order that is the same in every load. The watch keeps that order.
pub(super) fn in_order(
    tab: &Tab<'_>,
    page: Idle,
    mut others: Vec<(Arc<dyn Scope>, Idle)>,
) -> Vec<(Option<Arc<dyn Scope>>, Idle)> {
    others.sort_by_key(|(scope, idle)| (!scope.is_frame(), idle.order.clone()));
    tab.watch.send_if_modified(|watch| {
        watch.scopes.sort_by_key(|own| others.iter().position(|(scope, _)| scope.id() == own.id()));
        watch.others_due_ms = others.iter().filter_map(|(_, idle)| idle.due_ms()).reduce(f64::min);
        false
    });
    std::iter::once((None, page)).chain(others.into_iter().map(|(scope, idle)| (Some(scope), idle))).collect()
}

/// It waits in real time.
pub(super) async fn settle(tab: &Tab<'_>) -> Result<(), Fault> {
    until_idle(tab).await?;
    animations::adopt_animations(tab).await
}

pub(super) async fn until_idle(tab: &Tab<'_>) -> Result<(), Fault> {
    tab.guarded(async {
        let (mut last, mut exchanges) = (None, 0);
        let mut still_since = Instant::now();
        loop {
            // Read in the same look that found it quiet, or a request that began in between is missed.
            let mut watch = tab.watch.subscribe();
            let ready = watch.wait_for(|watch| watch.is_quiet() || !watch.scopes.is_empty()).await;
            let starts = ready.map(|watch| watch.is_quiet().then_some(watch.starts)).unwrap_or_default();
            let ended = tab.watch.borrow().changes;
            let Some(page) = unless_navigated(probe(tab).settle().await)? else { continue };
            if !tab.watch.borrow().has_had_scopes && !page.held {
                if starts == Some(tab.watch.borrow().starts) {
                    return Ok(());
                }
                continue;
            }

            let states = in_order(tab, page, in_others(tab, async |probe| probe.settle().await).await?);
            let traffic = traffic_of(&states);
            let serving: Vec<_> = states.iter().flat_map(|(_, idle)| &idle.serving).collect();
            let unchanged = last.replace(traffic) == Some(traffic) && tab.watch.borrow().changes == ended;
            if !unchanged || !tab.watch.borrow().is_quiet_but_for(&serving) {
                still_since = Instant::now();
                continue;
            }
            if traffic.owed > tab.watch.borrow().traffic.owed && still_since.elapsed() < MESSAGE_TIMEOUT {
                continue;
            }
            tab.watch.send_modify(|watch| watch.traffic = traffic);
            let Some((scope, _)) = states.iter().find(|(_, idle)| idle.held) else { return Ok(()) };
            let looping = tab.watch.borrow().record.given_up.contains(&Wait::MessageLoop);
            exchanges += 1;
            if exchanges > if looping { EXCHANGES_IN_A_LOOP } else { MOST_EXCHANGES } {
                tab.watch.send_modify(|watch| watch.give_up(Wait::MessageLoop));
                return Ok(());
            }
            match scope {
                Some(scope) => drop(in_scope(tab, scope, async |probe| probe.release().await).await?),
                None => drop(unless_navigated(probe(tab).release().await)?),
            }
            last = None;
        }
    })
    .await
}

/// Waits for a navigation or request later than the `starts`th.
pub(super) async fn started_after(tab: &Tab<'_>, starts: u64) -> Result<(), Fault> {
    let mut watch = tab.watch.subscribe();
    tab.guarded(async { Ok(watch.wait_for(|watch| watch.starts > starts).await.is_ok()) }).await.map(drop)
}

pub(super) fn has_stirred(tab: &Tab<'_>, starts: u64) -> bool {
    let watch = tab.watch.borrow();
    watch.starts != starts || !watch.is_quiet()
}

/// Runs `work` in the page, and then waits for whatever it began to load. `None` if the page navigated away.
pub(super) async fn settled<T>(
    tab: &Tab<'_>,
    work: impl Future<Output = Result<T, Fault>>,
) -> Result<Option<T>, Fault> {
    let starts = tab.watch.borrow().starts;
    let outcome = unless_navigated(work.await)?;
    if outcome.is_none() || has_stirred(tab, starts) {
        settle(tab).await?;
    }
    Ok(outcome)
}
