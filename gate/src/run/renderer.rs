//! Starts the browser for a plan, and refuses a renderer that the user did not allow.

use std::path::Path;

use anyhow::{Result, bail};
use ground_gate_reports::{Machine, Report};
use ground_gate_scenes::{Browser, Config, Plan};

use crate::browser::{Fleet, Fleets, Launch, WebGpu, names_software, start_chrome, start_firefox};
use crate::events::{Event, Listener};
use crate::jobs;
use crate::load::Loader;

#[derive(Debug, Clone, Default)]
pub struct Browsing {
    pub launch: Launch,
    /// Whether a software renderer will do. With `None`, the config decides.
    pub allow_software: Option<bool>,
}

impl Browsing {
    pub fn allows_software(&self, config: &Config) -> bool {
        self.allow_software.unwrap_or(config.software.allow)
    }

    /// WebGL may have had a GPU while a page that chose WebGPU for itself had none.
    pub(super) fn note_software_webgpu(&self, config: &Config, report: &mut Report) {
        let seen = report.views.iter().map(|row| &row.seen).chain(report.checks.iter().map(|row| &row.seen));
        let mut adapters =
            seen.chain(report.perf.iter().map(|row| &row.seen)).flatten().flat_map(|it| &it.adapters);
        if let Some(adapter) = adapters.find(|name| names_software(name)).filter(|_| !report.machine.software)
        {
            let said = format!("WebGPU drew on the software adapter {adapter}.");
            match self.allows_software(config) {
                true => report.warnings.push(said),
                false => report
                    .gaps
                    .push(format!("{said} Install the GPU's Vulkan driver, or pass --allow-software.")),
            }
        }
    }

    /// `root` is where the files of the config's routes are taken from.
    pub async fn start(
        &self,
        root: &Path,
        config: &Config,
        plan: &Plan,
        events: Listener<'_>,
    ) -> Result<Fleets> {
        let start = async |browser| {
            let fleet = match browser {
                Browser::Chrome => start_chrome(self.launch.clone(), config, root, plan).await?,
                Browser::Firefox => start_firefox(self.launch.clone(), config, root, plan).await?,
            };
            self.admit(&fleet, config, plan, events).map(|()| fleet)
        };
        let browsers =
            Some(plan.browsers()).filter(|all| !all.is_empty()).unwrap_or([Browser::default()].into());
        futures::future::try_join_all(browsers.into_iter().map(start)).await.map(Fleets)
    }

    fn admit(&self, fleet: &Fleet, config: &Config, plan: &Plan, events: Listener<'_>) -> Result<()> {
        if fleet.graphics.is_software() {
            fleet.passed_over.iter().for_each(|why| events(Event::Note(why)));
        }
        let renderer = &fleet.graphics.renderer;
        if renderer.is_empty() {
            let remedy = match fleet.abilities.browser {
                Browser::Chrome => "see --chrome-args",
                Browser::Firefox => "on Linux, install libegl1, libgles2, libgl1-mesa-dri and libpci3",
            };
            bail!("the browser has no WebGL at all: {remedy}, and run `ground-gate doctor`");
        }
        if fleet.graphics.is_software() {
            match self.allow_software {
                Some(false) => bail!(
                    "refused the software renderer {renderer}: --require-gpu needs hardware. \
                     Run on a machine with a GPU, or pass --allow-software instead"
                ),
                None if !config.software.allow => bail!(
                    "refused the software renderer {renderer}: its pictures and times are not a GPU's. \
                     Pass --allow-software, or set `allow = true` under [software]"
                ),
                _ => {}
            }
        }
        if let Some(WebGpu::Software(adapter)) = &fleet.webgpu
            && plan.needs_webgpu()
            && !self.allows_software(config)
        {
            bail!(
                "refused the software WebGPU adapter {adapter}: install the GPU's Vulkan driver, or pass --backends webgl or --allow-software"
            );
        }
        events(Event::Note(&format!("{} on {renderer}", fleet.version)));
        Ok(())
    }
}

pub fn machine(fleets: Option<&Fleets>) -> Machine {
    let mut machine = Machine {
        os: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        cores: std::thread::available_parallelism().map_or(1, usize::from),
        ..Machine::default()
    };
    for fleet in fleets.iter().flat_map(|all| &all.0) {
        fleet.describe(&mut machine);
    }
    machine
}

/// Opens as many of the plan's views at once as the cores and the memory allow, unless `jobs` or `megabytes` is given.
pub fn loader<'a>(
    fleet: Fleets,
    plan: &Plan,
    jobs: Option<u16>,
    megabytes: Option<u64>,
    events: Listener<'a>,
) -> Loader<'a, Fleets> {
    let (wanted, megabytes) =
        (jobs.map_or_else(jobs::for_cores, usize::from), megabytes.unwrap_or_else(jobs::default_budget));
    let fit = jobs::that_fit(megabytes, plan.views());
    if fit < wanted {
        events(Event::Note(&format!(
            "Opening {fit} of {wanted} views at once, to stay within {megabytes} MB (--memory)"
        )));
    }
    Loader::new(fleet, wanted.min(fit), megabytes, events)
}
