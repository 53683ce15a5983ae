//! Finds and starts one Chrome process.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::driver::Driver;
use super::replies::Replies;
use crate::process::Group;

/// One name or path to a line, with `~` for the home folder. `scripts/setup.sh` reads the same list.
const PROGRAMS: &str = include_str!("programs.txt");
/// Chrome makes a socket in its temporary folder, and dies if the socket's path is past 103 bytes on macOS or 107 on Linux.
const LONGEST_TMPDIR: usize = 28;
/// What Chrome may say as it fails to start, and what to do about it.
const ADVICE: [(&str, &str); 2] = [
    (
        "No usable sandbox",
        "Ubuntu keeps its sandbox from a browser with no AppArmor profile. Install Google Chrome's .deb, which has one; \
         or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; \
         or, if you trust both builds, pass --chrome-args=--no-sandbox",
    ),
    (
        "snap to be installed",
        "This is Ubuntu's stub for a snap, and no browser. Install Google Chrome's .deb from google.com/chrome, \
         or run `sudo snap install chromium`",
    ),
];
/// The first with all that the probe uses: it reads half-float 2D canvases.
const OLDEST_VERSION: u32 = 137;
const START_PATIENCE: Duration = Duration::from_secs(60);
/// Below this, a page's frames can exhaust `/dev/shm` and crash it. Docker's default is 64 MB.
const ENOUGH_SHARED_MEMORY: u64 = 1 << 30;

const FLAGS: &[&str] = &[
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    // Nothing but the page uses the network.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    // Chrome reads the first of these, and its headless shell the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    // Nothing moves, fades or is throttled in real time.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-smooth-scrolling",
    "--disable-threaded-animation",
    "--disable-gpu-vsync",
    // The same content gives the same pixels, whatever was drawn before it.
    "--force-color-profile=srgb",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-lcd-text",
    // Every frame of a page is in the process that the probe was put in.
    "--disable-site-isolation-trials",
    "--disable-back-forward-cache",
    "--disable-domain-blocking-for-3d-apis",
    "--disable-gpu-process-crash-limit",
    // The first lets WebGPU draw in software, and on Linux. The others take back what it adds that visitors lack.
    "--enable-unsafe-webgpu",
    "--disable-dawn-features=allow_unsafe_apis",
    "--disable-blink-features=WebGPUExperimentalFeatures",
];
/// By default macOS lays scrollbars over the page and fades them in real time. This sets its preference for one process.
const MACOS_FLAGS: &[&str] = &["-AppleShowScrollBars", "Always"];

/// Images stay on their first frame. A desktop has a mouse, though a headless browser finds none.
const BLINK_SETTINGS: [&str; 5] = [
    "imageAnimationPolicy=2",
    "primaryHoverType=2",
    "availableHoverTypes=2",
    "primaryPointerType=4",
    "availablePointerTypes=4",
];

const DISABLED_FEATURES: &[&str] = &[
    "AutofillServerCommunication",
    "HttpsUpgrades",
    "IsolateSandboxedIframes",
    // On macOS each start would leave a copy of the app, which only a browser that quits by itself deletes.
    "MacAppCodeSignClone",
    "MediaRouter",
    "OptimizationHints",
    "PaintHolding",
    "SpareRendererForSitePerProcess",
    "Translate",
    // A tab would build a new frame and compositor for each page.
    "RenderDocument",
    // Each window would start a renderer for its own toolbar.
    "InitialWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
];

/// How the user wants Chrome started.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    pub program: Option<PathBuf>,
    pub args: Vec<String>,
    pub headed: bool,
    pub allow_hosts: Vec<String>,
}

impl Launch {
    pub fn find(&self) -> anyhow::Result<PathBuf> {
        match &self.program {
            Some(program) => which::which(program).ok().with_context(|| {
                format!("there is no browser at {}: correct --chrome or GROUND_GATE_CHROME", program.display())
            }),
            None => PROGRAMS.lines().find_map(|name| which::which(at_home(name)).ok()).context(
                "found no Chrome or Chromium: install one (`apt-get install chromium`), or name it with --chrome",
            ),
        }
    }
}

/// What a browser draws with.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Graphics {
    /// Empty when there is no WebGL at all.
    pub renderer: String,
    pub webgl2: bool,
    pub extensions: Vec<String>,
}

impl Graphics {
    pub fn is_software(&self) -> bool {
        self.renderer.is_empty() || super::names_software(&self.renderer)
    }
}

/// A running browser. Dropping it ends its processes and deletes its profile.
pub struct Chrome {
    pub(super) driver: Driver,
    pub(super) allow_hosts: Vec<String>,
    /// Of its DevTools, which no other browser has.
    pub(super) address: String,
    pub(super) replies: Arc<Replies>,
    pub version: String,
    pub user_agent: String,
    _processes: Group,
}

impl Chrome {
    /// `scale` is fixed for the process: emulation alone gives pages the wrong size in device pixels.
    pub async fn start(launch: &Launch, renderer_flags: &[&str], scale: f64) -> anyhow::Result<Self> {
        Self::start_with(launch, renderer_flags, scale, Replies::from_hosts(&launch.allow_hosts).into()).await
    }

    pub(super) async fn start_with(
        launch: &Launch,
        renderer_flags: &[&str],
        scale: f64,
        replies: Arc<Replies>,
    ) -> anyhow::Result<Self> {
        let program = launch.find()?;
        let parent = Some(std::env::temp_dir()).filter(|dir| dir.as_os_str().len() <= LONGEST_TMPDIR);
        let profile = tempfile::Builder::new()
            .prefix("ground-gate-chrome-")
            .tempdir_in(parent.unwrap_or("/tmp".into()));
        let profile = profile
            .context("cannot make a folder for the browser's profile: see TMPDIR and its disk")?
            .keep();
        let hosts = launch.allow_hosts.iter().filter_map(|host| host.split(':').next());
        let resolvable: String = hosts.map(|host| format!(", EXCLUDE {host}")).collect();

        let mut command = tokio::process::Command::new(&program);
        command.args(FLAGS).args(renderer_flags).args(if cfg!(target_os = "macos") {
            MACOS_FLAGS
        } else {
            &[]
        });
        let own = renderer_flags.iter().filter_map(|flag| flag.strip_prefix("--blink-settings="));
        command.arg(format!(
            "--blink-settings={}",
            Vec::from_iter(BLINK_SETTINGS.into_iter().chain(own)).join(",")
        ));
        command.arg(format!("--user-data-dir={}", profile.display()));
        command.arg(format!("--force-device-scale-factor={scale}"));
        command.arg(format!("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1{resolvable}"));
        command.args((!launch.headed).then_some("--headless"));
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.args(is_small(Path::new("/dev/shm")).then_some("--disable-dev-shm-usage"));
        // What Chrome leaves in the temporary folder goes with its profile.
        command.args(&launch.args).env("TMPDIR", &profile);
        // Chrome heeds only the last such list.
        let more = launch.args.iter().filter_map(|flag| flag.strip_prefix("--disable-features="));
        let disabled = Vec::from_iter(DISABLED_FEATURES.iter().copied().chain(more));
        command.arg(format!("--disable-features={}", disabled.join(",")));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());

        let failed =
            || format!("the browser {} did not start; `ground-gate doctor` may say why", program.display());
        let mut processes = Group::spawn(command, Some(&profile)).with_context(failed)?;
        let url = tokio::time::timeout(START_PATIENCE, listening_url(&mut processes)).await;
        let url = url.context("it did not answer in 60 s").flatten().with_context(failed)?;
        let driver = Driver::connect(&url, replies.clone()).await.with_context(failed)?;
        let (version, user_agent) = driver.version().await.with_context(failed)?;
        refuse_if_old(&program, &version)?;
        Ok(Self {
            driver,
            allow_hosts: launch.allow_hosts.clone(),
            address: url,
            replies,
            version,
            user_agent,
            _processes: processes,
        })
    }

    pub fn is_alive(&self) -> bool {
        self.driver.is_connected()
    }

    pub async fn graphics(&self) -> anyhow::Result<Graphics> {
        let ask = async {
            let answer = self.driver.evaluate_in_blank_page(include_str!("renderer.js")).await?;
            anyhow::Ok(Graphics::deserialize(answer)?)
        };
        let answer = tokio::time::timeout(START_PATIENCE, ask).await.context("no answer in 60 s").flatten();
        answer.context("the browser started, but could not open a blank page: see its memory and disk")
    }
}

/// `version` is as `Chrome/140.0.7339.80`.
fn refuse_if_old(program: &Path, version: &str) -> anyhow::Result<()> {
    let major = version.split(['/', '.']).nth(1).and_then(|major| major.parse::<u32>().ok());
    if major.is_some_and(|major| major < OLDEST_VERSION) {
        let program = program.display();
        bail!(
            "{program} is {version}, and the oldest that works is {OLDEST_VERSION}: update it, or name another with --chrome"
        );
    }
    Ok(())
}

fn at_home(name: &str) -> PathBuf {
    let home = name.strip_prefix("~/").zip(std::env::home_dir());
    home.map_or(name.into(), |(rest, home)| home.join(rest))
}

fn is_small(shared_memory: &Path) -> bool {
    rustix::fs::statvfs(shared_memory).is_ok_and(|disk| disk.f_bavail * disk.f_frsize < ENOUGH_SHARED_MEMORY)
}

/// Reads Chrome's log until it names its address, and drains it from then on.
async fn listening_url(processes: &mut Group) -> anyhow::Result<String> {
    let mut log = BufReader::new(processes.child.stderr.take().context("its log is not piped")?);
    let mut said = Vec::new();
    let mut line = Vec::new();
    while log.read_until(b'\n', &mut line).await? > 0 {
        let text = String::from_utf8_lossy(&std::mem::take(&mut line)).trim().to_owned();
        if let Some(url) = text.strip_prefix("DevTools listening on ") {
            tokio::spawn(async move { tokio::io::copy(&mut log, &mut tokio::io::sink()).await });
            return Ok(url.into());
        }
        said.push(text);
    }
    let status = processes.child.wait().await?;
    if let Some((sign, advice)) = ADVICE.iter().find(|(sign, _)| said.iter().any(|line| line.contains(sign)))
    {
        bail!("it says \"{sign}\". {advice}");
    }
    bail!("it ended with {status}, saying: {}", said[said.len().saturating_sub(8)..].join(" / "))
}

#[test]
fn an_old_browser_is_refused_by_name() {
    let refusal =
        refuse_if_old(Path::new("/opt/chrome"), "HeadlessChrome/136.0.7103.25").unwrap_err().to_string();
    assert!(
        refusal.starts_with("/opt/chrome is HeadlessChrome/136.0.7103.25, and the oldest that works is 137")
    );
    assert!(refuse_if_old(Path::new("/opt/chrome"), "Chrome/137.0.7151.55").is_ok());
}
