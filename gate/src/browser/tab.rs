//! One load of one view: a page in a browser context of its own, stepped on the virtual clock.

use std::sync::Arc;
use std::time::Duration;

use ground_gate_scenes::View;
use serde::de::DeserializeOwned;
use tokio::sync::watch;

use super::driver::{Audience, Injected, Page};
use super::probe::{self, Purpose};
use super::protocol::Settings;
use super::spares::{Spare, kind_of};
use super::watch::Watch;
use super::{Chrome, Fault, Room, Served};
use crate::judge::Coverage;

/// How a load is taken, beyond its `Purpose`, whose fields are fixed by the first release.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Manner {
    /// Each place in a script that calls `Math.random` has a stream of its own.
    pub random_by_site: bool,
    /// The load goes on when it meets an SVG animation.
    pub runs_svg: bool,
    /// An earlier load was stuck in a script after so many frames, and this one is to find where.
    pub stuck_at: Option<u64>,
    /// It may be in a tab that an earlier page has left.
    pub in_spare: bool,
    /// It records what explains a difference.
    pub explains: bool,
    /// Its screenshots have every canvas's picture taken away.
    pub empties_canvases: bool,
    /// It runs in real time, under a probe that only watches.
    pub live: bool,
    /// It adds up the GPU's memory.
    pub weighs: bool,
    /// Its browser has no limit on its frame rate.
    pub unpaced: bool,
    /// Which random numbers it gets. Only a stochastic case has another than 0.
    pub seed: u32,
}

pub struct Tab<'a> {
    pub view: &'a View,
    pub(super) served: &'a Served,
    pub(super) page: Page,
    pub(super) watch: Arc<watch::Sender<Watch>>,
    pub(super) purpose: Purpose,
    pub(super) manner: Manner,
    pub(super) patience: Duration,
    /// How many of the case's steps have been taken; `None` before the load.
    pub(super) taken: Option<usize>,
    /// The probe.
    pub(super) injected: Option<Injected>,
    /// In this tab, this one included.
    pub(super) loads: u32,
    /// What limits the buffers that it keeps.
    pub(crate) room: Option<Arc<Room>>,
}

impl<'a> Tab<'a> {
    /// Opens a blank page, ready to load the view.
    pub async fn open(
        chrome: &Chrome,
        served: &'a Served,
        view: &'a View,
        purpose: Purpose,
        patience: Duration,
    ) -> Result<Self, Fault> {
        // This caller has no second browser to turn to, so the load goes on in the one that it gave.
        Self::open_as(
            chrome,
            served,
            view,
            (purpose, Manner { runs_svg: true, ..Manner::default() }),
            patience,
        )
        .await
    }

    pub(crate) async fn open_as(
        chrome: &Chrome,
        served: &'a Served,
        view: &'a View,
        (purpose, manner): (Purpose, Manner),
        patience: Duration,
    ) -> Result<Self, Fault> {
        // With the build's server as the proxy, both builds have one origin, and no request can leave.
        let opening = chrome.driver.open_page(served.server.addr(), &chrome.allow_hosts);
        let (page, injected, loads) =
            match manner.in_spare.then(|| served.spares.take(&kind_of(chrome, view))).flatten() {
                Some(Spare { page, injected, loads, .. }) => (page, injected, loads + 1),
                None => {
                    let opened = tokio::time::timeout(patience.max(Duration::from_secs(60)), opening).await;
                    (opened.map_err(|_| Fault::Died("the browser stopped answering".into()))??, None, 1)
                }
            };

        let watch =
            Arc::new(watch::Sender::new(Watch::new(page.main_frame(), &view.case, chrome.replies.clone())));
        // Timed arms must share one browser.
        watch.send_modify(|watch| watch.runs_svg = manner.runs_svg || purpose.real_spin);
        watch.send_modify(|watch| watch.unpaced = manner.unpaced);
        let (heard, clock, settings) =
            (watch.clone(), watch.subscribe(), Settings::new(&view.case, &purpose, manner));
        page.listen(Audience {
            hear: Arc::new(move |event| heard.send_modify(|watch| watch.hear(event))),
            worker_script: Arc::new(move || {
                probe::worker_script(&settings.for_worker(clock.borrow().elapsed_ms))
            }),
        });

        let tab = Self {
            view,
            served,
            page,
            watch,
            purpose,
            manner,
            patience,
            taken: None,
            injected,
            loads,
            room: None,
        };
        tab.guarded(tab.page.prepare(&view.case.emulate, view.viewport, &chrome.user_agent)).await?;
        if !manner.live {
            tab.guarded(tab.page.freeze_animations()).await?;
        }
        if manner.stuck_at.is_some() {
            tab.guarded(tab.page.debug()).await?;
        }
        Ok(tab)
    }

    /// Loads the view's path. Preset storage is set for the first document only, so that later ones find what the
    /// page left there.
    pub(super) async fn load(&mut self) -> Result<(), Fault> {
        let mut settings = Settings::new(&self.view.case, &self.purpose, self.manner);
        let has_presets = !(settings.local_storage.is_empty() && settings.session_storage.is_empty());
        if self.injected.is_none() || has_presets || self.manner.seed != 0 {
            self.inject(&settings).await?;
        }
        self.goto(&self.view.path).await?;
        if has_presets {
            (settings.local_storage, settings.session_storage) = Default::default();
            self.inject(&settings).await?;
        }
        Ok(())
    }

    async fn inject(&mut self, settings: &Settings) -> Result<(), Fault> {
        if let Some(earlier) = self.injected.take() {
            self.guarded(self.page.withdraw(earlier)).await?;
        }
        self.injected = Some(self.guarded(self.page.inject(probe::script(settings))).await?);
        Ok(())
    }

    pub(super) async fn goto(&self, path: &str) -> Result<(), Fault> {
        match self.guarded(self.page.navigate(self.served.url(path))).await? {
            None => self.settle().await,
            Some(error) => Err(Fault::Page(format!("{path} did not load: {error}"))),
        }
    }

    /// What this load has seen so far.
    pub(crate) fn coverage(&self) -> Coverage {
        Coverage { in_used_tab: self.loads > 1, ..self.watch.borrow().coverage.clone() }
    }

    /// The value of an expression, once its promise, if it is one, has settled.
    pub async fn evaluate<T: DeserializeOwned>(&self, expression: &str) -> Result<T, Fault> {
        self.probe().evaluate(expression).await
    }
}
