//! The browsers of a run: all on one renderer, one for each scale factor, restarted when they die.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use ground_gate_reports::Machine;
use tokio::sync::Mutex;

use super::renderers::{Flags, SOFTWARE, TRIAL_PATIENCE, WebGpu, hardware_ways, pinned};
use super::{Chrome, Graphics, Launch, Manner, Replies, Room};
use crate::jobs;

/// Only while frames are timed: the first is reported to hang screenshots on macOS. By the second, no frame begins until
/// the one before it is rasterised, however many cores there are.
const UNPACED: Flags = &["--disable-frame-rate-limit", "--disable-main-frame-before-activation"];

/// The policy that keeps animated images on their first frame stops SVG animations too, so a page that has one gets a
/// browser without it. There the probe stops images by CSS, in a Chrome that has that feature.
const SVG_ANIMATIONS: &[&str] =
    &["--blink-settings=imageAnimationPolicy=0", "--enable-blink-features=CSSImageAnimation"];

const NO_WEBGPU: &str = "--disable-features=WebGPUService";

/// A scale factor, whether SVG animations run, and whether the frame rate has no limit.
type Kind = (f64, bool, bool);

pub struct Fleet {
    launch: Launch,
    flags: Flags,
    browsers: Mutex<Vec<(Kind, Arc<Chrome>)>>,
    pub(crate) replies: Arc<Replies>,
    /// How many views to have open at once.
    pub(crate) jobs: usize,
    pub(crate) room: Arc<Room>,
    pub graphics: Graphics,
    pub version: String,
    /// `None` where it was not tried, as on the software renderer.
    pub(crate) webgpu: Option<WebGpu>,
    /// Each way of starting that did not work, in words.
    pub(crate) passed_over: Vec<String>,
}

impl Fleet {
    /// Starts a browser for `scale` on the hardware renderer, or on a software one where there is no other.
    pub async fn start(launch: Launch, scale: f64) -> anyhow::Result<Self> {
        let replies = Replies::from_hosts(&launch.allow_hosts);
        Self::start_replying(launch, scale, replies.into(), false).await
    }

    /// Takes the way of starting that draws best. Any page may use WebGPU, but only `needs_webgpu` puts a working one
    /// before a GPU for WebGL.
    pub(crate) async fn start_replying(
        launch: Launch,
        scale: f64,
        replies: Arc<Replies>,
        needs_webgpu: bool,
    ) -> anyhow::Result<Self> {
        launch.find()?;
        let (mut best, mut passed_over) = (None::<Self>, Vec::new());
        for flags in hardware_ways(&launch) {
            let trial = async {
                let mut fleet = Self::start_with(launch.clone(), flags, scale, replies.clone()).await?;
                let is_taken = !fleet.graphics.is_software() || pinned(&launch).is_some();
                ensure!(is_taken, "it found no GPU");
                let webgpu = fleet.webgpu.insert(fleet.browser(scale).await?.try_drawing().await?);
                ensure!(!needs_webgpu || *webgpu > WebGpu::Absent, "it could not draw with WebGPU");
                Ok(fleet)
            };
            match tokio::time::timeout(TRIAL_PATIENCE, trial).await.context("it hung").flatten() {
                Ok(fleet) if best.as_ref().is_none_or(|best| fleet.rank() > best.rank()) => {
                    best = Some(fleet)
                }
                Ok(_) => {}
                Err(error) => {
                    passed_over.push(format!("Chrome with {} was passed over: {error:#}", flags.join(" ")))
                }
            }
            if best.as_ref().is_some_and(|best| matches!(best.rank(), (true, Some(WebGpu::Hardware(_))))) {
                break;
            }
        }
        let fleet = match best {
            // A page can do without WebGPU, and not with one that loses its device.
            Some(mut fleet) if fleet.webgpu == Some(WebGpu::Broken) => {
                fleet.launch.args.push(NO_WEBGPU.into());
                fleet.browsers.get_mut().clear();
                fleet
            }
            Some(fleet) => fleet,
            // A named back end would override the software renderer's too.
            None if pinned(&launch).is_some() && !passed_over.is_empty() => {
                bail!(
                    "no way of starting the browser worked: change --chrome-args. {}",
                    passed_over.join(". ")
                )
            }
            None => Self::start_with(launch, SOFTWARE, scale, replies).await?,
        };
        Ok(Self { passed_over, ..fleet })
    }

    /// Some drivers have WebGL 2 by one way of starting and not by another.
    fn rank(&self) -> (bool, &Option<WebGpu>) {
        (self.graphics.webgl2, &self.webgpu)
    }

    async fn start_with(
        launch: Launch,
        flags: Flags,
        scale: f64,
        replies: Arc<Replies>,
    ) -> anyhow::Result<Self> {
        let chrome = Chrome::start_with(&launch, flags, scale, replies.clone()).await?;
        let (graphics, version) = (chrome.graphics().await?, chrome.version.clone());
        Ok(Self {
            launch,
            flags,
            browsers: Mutex::new(vec![((scale, false, false), Arc::new(chrome))]),
            replies,
            jobs: jobs::for_cores(),
            room: Arc::new(Room::new(jobs::default_budget(), jobs::for_cores())),
            graphics,
            version,
            webgpu: None,
            passed_over: Vec::new(),
        })
    }

    /// A live browser for this scale factor.
    pub async fn browser(&self, scale: f64) -> anyhow::Result<Arc<Chrome>> {
        self.browser_for(scale, Manner::default()).await
    }

    pub(crate) async fn browser_for(&self, scale: f64, manner: Manner) -> anyhow::Result<Arc<Chrome>> {
        let kind @ (_, runs_svg, unpaced) = (scale, manner.runs_svg, manner.unpaced);
        let mut browsers = self.browsers.lock().await;
        browsers.retain(|(_, chrome)| chrome.is_alive());
        if let Some((_, chrome)) = browsers.iter().find(|(own, _)| *own == kind) {
            return Ok(chrome.clone());
        }
        let flags =
            [self.flags, if runs_svg { SVG_ANIMATIONS } else { &[] }, if unpaced { UNPACED } else { &[] }]
                .concat();
        let chrome = Arc::new(Chrome::start_with(&self.launch, &flags, scale, self.replies.clone()).await?);
        browsers.push((kind, chrome.clone()));
        Ok(chrome)
    }

    /// Lets go of a browser that is still running but no longer answers, so that the next one is new.
    pub async fn retire_if_deaf(&self, chrome: &Arc<Chrome>) {
        let answer = chrome.driver.version();
        if !matches!(tokio::time::timeout(Duration::from_secs(10), answer).await, Ok(Ok(_))) {
            self.browsers.lock().await.retain(|(_, own)| !Arc::ptr_eq(own, chrome));
        }
    }

    /// All that sets these browsers apart from others.
    pub(crate) fn identity(&self) -> String {
        format!("{:?}", (&self.version, &self.launch, self.flags, &self.graphics, self.replies.checksum()))
    }

    /// Adds the browser and its renderer to a report's account of the machine.
    pub fn describe(&self, machine: &mut Machine) {
        machine.browser = self.version.clone();
        machine.renderer = self.graphics.renderer.clone();
        machine.software = self.graphics.is_software();
        machine.webgpu = self.webgpu.as_ref().map(|webgpu| match webgpu {
            WebGpu::Hardware(name) | WebGpu::Software(name) => name.clone(),
            WebGpu::Absent => "none: pages were judged without it".into(),
            WebGpu::Broken => "turned off, since it could not draw: pages were judged without it".into(),
        });
    }
}
