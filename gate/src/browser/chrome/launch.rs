//! Finds and starts one Chrome process.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use async_trait::async_trait;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::process::Chrome;
use crate::browser::driver::{Browser, Kind, Launcher};
use crate::browser::replies::Replies;
use crate::load::{FrameRate, Svg};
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
const START_TIMEOUT: Duration = Duration::from_secs(60);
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
    // A tile in a larger texture, left over from another, is sampled with other rounding.
    "--disallow-non-exact-resource-reuse",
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
const BLINK_SETTINGS: [&str; 6] = [
    // The PDF viewer loads in real time.
    "pluginsEnabled=false",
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

/// Only while frames are timed: the first is reported to hang screenshots on macOS. By the second, no frame begins until
/// the one before it is rasterised, however many cores there are.
const UNPACED: &[&str] = &["--disable-frame-rate-limit", "--disable-main-frame-before-activation"];

/// The policy that keeps animated images on their first frame stops SVG animations too, so a page that has one gets a
/// browser without it. There the probe stops images by CSS, in a Chrome that has that feature.
const SVG_ANIMATIONS: &[&str] =
    &["--blink-settings=imageAnimationPolicy=0", "--enable-blink-features=CSSImageAnimation"];

/// Starts every browser of a run on one renderer.
#[derive(Clone)]
pub(super) struct ChromeLauncher {
    pub launch: Launch,
    pub renderer_flags: &'static [&'static str],
    pub replies: Arc<Replies>,
}

#[async_trait(?Send)]
impl Launcher for ChromeLauncher {
    fn identity(&self) -> String {
        format!("{:?}", (&self.launch, self.renderer_flags, self.replies.checksum()))
    }

    async fn start(&self, Kind { scale, svg, frame_rate }: Kind) -> anyhow::Result<Arc<dyn Browser>> {
        let (launch, mut renderer_flags) = (&self.launch, self.renderer_flags.to_vec());
        renderer_flags.extend(SVG_ANIMATIONS.iter().filter(|_| svg == Svg::Animated));
        renderer_flags.extend(UNPACED.iter().filter(|_| frame_rate == FrameRate::Unlimited));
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
        command.args(FLAGS).args(&renderer_flags).args(if cfg!(target_os = "macos") {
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
        let url = tokio::time::timeout(START_TIMEOUT, listening_url(&mut processes)).await;
        let url = url.context("it did not answer in 60 s").flatten().with_context(failed)?;
        let chrome = Chrome::connect(&url, processes, launch.allow_hosts.clone(), self.replies.clone());
        let chrome = chrome.await.with_context(failed)?;
        refuse_if_old(&program, &chrome.version().await.with_context(failed)?)?;
        Ok(Arc::new(chrome))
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
