//! Sets a tab up for its view, and takes it from page to page.

use std::sync::Arc;

use super::driver::Audience;
use super::idle;
use super::idle::settle;
use super::probe::{window_script, worker_script};
use super::protocol::Settings;
use super::tab::Tab;
use crate::load::{Fault, Task};

pub(super) async fn prepare(tab: &Tab<'_>) -> Result<(), Fault> {
    let (heard, clock, settings) = (tab.watch.clone(), tab.watch.subscribe(), settings(tab));
    let covers = tab.covers();
    tab.page.listen(Audience {
        hear: Arc::new(move |event| heard.send_modify(|watch| watch.hear(event))),
        worker_script: Arc::new(move || worker_script(&settings.for_worker(clock.borrow().elapsed_ms))),
        covers,
        confirms: tab.view.case.emulate.confirm,
    });
    if let Some((tap, prelude)) = tab.tap.as_ref().zip(tab.page.worker_prelude()) {
        tap.start_workers_with(prelude);
    }
    if covers {
        tab.guarded(tab.page.scope().start_coverage()).await?;
    }
    // A tab that is used again has lost only its cookies.
    if tab.loads == 1 || !tab.view.case.emulate.cookies.is_empty() {
        tab.guarded(tab.page.prepare(&tab.view.case.emulate, tab.view.viewport)).await?;
    }
    if tab.loads == 1 && !matches!(tab.spec.task, Task::Visit(_)) {
        tab.guarded(tab.page.freeze_animations()).await?;
    }
    if tab.spec.stuck_at.is_some() {
        tab.guarded(tab.page.debug()).await?;
    }
    Ok(())
}

fn settings(tab: &Tab<'_>) -> Settings {
    Settings::new(tab.view, tab.spec, tab.side.scaling.clone())
}

/// Loads the view's path. Preset storage is set for the first document only, so that later ones find what the page left
/// there.
pub(super) async fn load(tab: &Tab<'_>) -> Result<(), Fault> {
    let mut settings = settings(tab);
    tab.guarded(tab.page.preload(window_script(&settings))).await?;
    goto(tab, &tab.view.path).await?;
    (settings.local_storage, settings.session_storage) = Default::default();
    tab.guarded(tab.page.preload(window_script(&settings))).await
}

pub(super) async fn goto(tab: &Tab<'_>, path: &str) -> Result<(), Fault> {
    match tab.guarded(tab.page.navigate(tab.side.url(path))).await? {
        None => settle(tab).await,
        Some(error) => Err(Fault::Page(format!("{path} did not load: {error}"))),
    }
}

pub(super) async fn back(tab: &Tab<'_>, pages: usize) -> Result<(), Fault> {
    let starts = tab.watch.borrow().starts;
    if !tab.guarded(tab.page.go_back(pages)).await? {
        return Err(Fault::Page("there is no page to go back to".into()));
    }
    idle::started_after(tab, starts).await?;
    settle(tab).await
}
