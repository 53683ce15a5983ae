//! The processes of one browser: all on one renderer, some of each `Kind`, restarted when they die.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use async_trait::async_trait;
use ground_gate_reports::Machine;
use ground_gate_scenes::View;
use ground_gate_server::locked;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::timeout;

use super::driver::{Abilities, Browser, Kind, Launcher};
use super::renderer::{Graphics, WebGpu};
use super::replies::Replies;
use super::tab::Tab;
use super::tab_pool::TabPool;
use super::watch::Watch;
use super::{navigate, renderer, tasks};
use crate::load::{Backend, Fault, Lack, LoadRecord, LoadSpec, MemoryBudget, Refusal, Side, TabUse, Task};

pub const DEFAULT_TIMEOUT_S: u64 = 60;

pub struct Fleet {
    launcher: Box<dyn Launcher>,
    browsers: Mutex<Vec<(Kind, Arc<dyn Browser>)>>,
    pool: TabPool,
    pub abilities: Abilities,
    seats: Option<Arc<Semaphore>>,
    replies: Arc<Replies>,
    /// Real time for a load, a frame or a capture.
    timeout: Duration,
    pub graphics: Graphics,
    pub version: String,
    /// `None` where it was not tried, as on the software renderer.
    pub webgpu: Option<WebGpu>,
    /// Each way of starting that did not work, in words.
    pub passed_over: Vec<String>,
}

impl Fleet {
    pub(super) async fn start(
        launcher: Box<dyn Launcher>,
        scale: f64,
        replies: Arc<Replies>,
        timeout_s: Option<u64>,
    ) -> Result<Self> {
        let browser = launcher.start(Kind::plain(scale)).await?;
        Ok(Self {
            graphics: renderer::graphics(&*browser).await?,
            version: browser.version().await?,
            abilities: launcher.abilities(),
            seats: launcher.abilities().seats.map(|seats| Arc::new(Semaphore::new(seats))),
            launcher,
            browsers: Mutex::new(vec![(Kind::plain(scale), browser)]),
            pool: TabPool::default(),
            replies,
            timeout: Duration::from_secs(timeout_s.unwrap_or(DEFAULT_TIMEOUT_S)),
            webgpu: None,
            passed_over: Vec::new(),
        })
    }

    async fn browser(&self, kind: Kind) -> Result<Arc<dyn Browser>> {
        let mut browsers = self.browsers.lock().await;
        browsers.retain(|(_, browser)| browser.is_alive());
        // A tab with a seat holds on to its browser.
        let is_free = |browser: &Arc<dyn Browser>| self.seats.is_none() || Arc::strong_count(browser) == 1;
        if let Some((_, browser)) = browsers.iter().find(|(own, browser)| *own == kind && is_free(browser)) {
            return Ok(browser.clone());
        }
        let browser = self.launcher.start(kind).await?;
        browsers.push((kind, browser.clone()));
        Ok(browser)
    }

    pub async fn try_drawing(&self, scale: f64) -> Result<WebGpu> {
        renderer::try_drawing(&*self.browser(Kind::plain(scale)).await?).await
    }

    /// A blank tab, ready to load the view. The inner error is that of one load, and the outer ends the run.
    pub async fn open<'a>(
        &self,
        side: &'a Side,
        view: &'a View,
        spec: LoadSpec<'a>,
        budget: &'a MemoryBudget,
    ) -> Result<Result<Tab<'a>, Fault>> {
        if let Some(lack) = self.lack(view) {
            return Ok(Err(Fault::Unseen(lack.in_words(view.browser))));
        }
        let seat = match self.seats.clone() {
            Some(seats) => Some(seats.acquire_owned().await?),
            None => None,
        };
        let is_timed = matches!(spec.task, Task::Time(_) | Task::Visit(_));
        let kind = Kind { scale: view.viewport.scale, svg: spec.svg, frame_rate: spec.frame_rate, is_timed };
        let browser = self.browser(kind).await?;
        let used = self.pool.take(side, view, spec);
        let needs_tap = side.site.upstream.is_some() || !matches!(spec.task, Task::Time(_));
        let tap = if needs_tap && used.is_none() { Some(side.server.tap().await?) } else { None };
        // With the build's server as the proxy, both builds have one origin, and no request can leave.
        let proxy = tap.as_ref().map_or(side.server.addr(), |tap| tap.addr);
        let opening = timeout(self.timeout.max(Duration::from_secs(60)), browser.open_page(proxy));
        let open = async {
            let (page, tap, loads) = match used {
                Some(used) => used,
                None => {
                    (opening.await.map_err(|_| Fault::Died("the browser stopped answering".into()))??, tap, 0)
                }
            };
            tap.iter().for_each(|tap| tap.begin(view.is_added()));
            let watch = Watch::new(page.main_frame(), &view.case, spec, self.replies.clone());
            let (watch, loads) = (Arc::new(tokio::sync::watch::Sender::new(watch)), loads + 1);
            let (lacks, seat) = (self.abilities.lacks, seat.map(|seat| (browser.clone(), seat)));
            let tab =
                Tab { view, side, spec, page, tap, watch, timeout: self.timeout, budget, loads, lacks, seat };
            navigate::prepare(&tab).await.map(|()| tab)
        };
        Ok(open.await)
    }

    /// Lets go of each browser that is still running but no longer answers, so that the next one is new.
    async fn retire_the_deaf(&self) {
        let browsers = self.browsers.lock().await.clone();
        for (_, browser) in browsers {
            if !matches!(timeout(Duration::from_secs(10), browser.version()).await, Ok(Ok(_))) {
                self.browsers.lock().await.retain(|(_, own)| !Arc::ptr_eq(own, &browser));
            }
        }
        self.pool.clear();
    }

    /// From now on, a request whose URL begins in one of these ways goes to its build. A browser learns that as it starts.
    pub async fn serve_from_builds(&self, starts: Vec<String>) {
        if std::mem::replace(&mut *locked(&self.replies.own), starts.clone()) != starts {
            self.pool.clear();
            self.browsers.lock().await.clear();
        }
    }

    /// All that sets these browsers apart from others.
    pub fn identity(&self) -> String {
        format!("{:?}", (&self.version, self.launcher.identity(), &self.graphics))
    }

    /// Adds the browser and its renderer to a report's description of the machine.
    pub fn describe(&self, machine: &mut Machine) {
        machine.software |= self.graphics.is_software();
        if !machine.browser.is_empty() {
            return machine.others.push([self.version.clone(), self.graphics.renderer.clone()]);
        }
        machine.browser = self.version.clone();
        machine.renderer = self.graphics.renderer.clone();
        machine.webgpu = self.webgpu.as_ref().map(|webgpu| match webgpu {
            WebGpu::Hardware(name) | WebGpu::Software(name) => name.clone(),
            WebGpu::Absent => "none: pages were judged without it".into(),
            WebGpu::Broken => "turned off, since it could not draw: pages were judged without it".into(),
        });
    }
}

#[async_trait(?Send)]
impl Backend for Fleet {
    async fn attempt(
        &self,
        side: &Side,
        view: &View,
        spec: LoadSpec<'_>,
        budget: &MemoryBudget,
    ) -> Result<LoadRecord> {
        let _exploring = view.is_added().then(|| self.replies.exploring.clone());
        let record = match self.open(side, view, spec, budget).await? {
            Ok(tab) => {
                let stopped = tasks::perform(&tab).await.err();
                let answers = tab.answers();
                let record = LoadRecord {
                    stopped,
                    answers,
                    in_used_tab: tab.loads > 1,
                    ..tab.watch.borrow().record.clone()
                };
                if spec.tab == TabUse::Shared && record.stopped.is_none() {
                    self.pool.keep(tab).await;
                }
                record
            }
            Err(Fault::Refused { message, kind: Refusal::Emulation, .. }) => {
                bail!(
                    "case `{}`: the browser cannot emulate it ({message}): see its `emulate`",
                    view.case.name
                )
            }
            Err(fault) => LoadRecord { stopped: Some(fault), ..LoadRecord::default() },
        };
        if matches!(record.stopped, Some(Fault::Died(_))) {
            self.retire_the_deaf().await;
        }
        Ok(record)
    }

    fn lack(&self, view: &View) -> Option<Lack> {
        self.abilities.lacks.iter().copied().find(|lack| lack.rules_out(view))
    }

    fn is_software(&self) -> bool {
        self.graphics.is_software()
    }

    async fn busy_share(&self) -> f64 {
        crate::host::busy_share(Duration::from_millis(200)).await
    }
}
