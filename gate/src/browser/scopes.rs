//! Asks the probe in a page, in its frames of other origins and in its workers.

use std::sync::Arc;

use futures::future::try_join_all;

use super::driver::Scope;
use super::probe::{Probe, probe};
use super::tab::Tab;
use crate::load::{Fault, Refusal};

/// A navigation takes the document away from under whatever was running in it.
pub(super) fn unless_navigated<T>(outcome: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match outcome {
        Err(Fault::Refused { kind: Refusal::Navigated, .. }) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Does `work` in one of the other scopes. `None` if that ends first, or goes to sleep on shared memory.
pub(super) async fn in_scope<T>(
    tab: &Tab<'_>,
    scope: &Arc<dyn Scope>,
    work: impl AsyncFnOnce(Probe) -> Result<T, Fault>,
) -> Result<Option<T>, Fault> {
    let (mut watch, id) = (tab.watch.subscribe(), scope.id());
    tokio::select! {
        biased;
        _ = watch.wait_for(|watch| watch.awake().all(|scope| scope.id() != id)) => Ok(None),
        outcome = work(Probe(tab, Some(scope))) => match outcome {
            Err(Fault::Refused { .. }) => Ok(None),
            Err(Fault::Threw(text)) => Err(Fault::Unseen(format!("the probe could not follow {}: {text}", scope.url()))),
            outcome => outcome.map(Some),
        },
    }
}

/// Does `work` in all the other scopes at once.
pub(super) async fn in_others<T>(
    tab: &Tab<'_>,
    work: impl AsyncFn(Probe) -> Result<T, Fault>,
) -> Result<Vec<(Arc<dyn Scope>, T)>, Fault> {
    let scopes = tab.awake_scopes();
    let outcomes = try_join_all(scopes.iter().map(|scope| in_scope(tab, scope, &work))).await?;
    Ok(scopes.into_iter().zip(outcomes).filter_map(|(scope, outcome)| Some((scope, outcome?))).collect())
}

/// Does `work` in the page, and then in the other scopes.
pub(super) async fn in_all<T>(
    tab: &Tab<'_>,
    work: impl AsyncFn(Probe) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    let own = work(probe(tab)).await?;
    Ok(std::iter::once(own)
        .chain(in_others(tab, work).await?.into_iter().map(|(_, outcome)| outcome))
        .collect())
}
