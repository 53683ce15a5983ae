//! Starts one Chrome process.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use async_trait::async_trait;
use ground_gate_scenes::Browser::Chrome as CHROME;

use super::process::Chrome;
use crate::browser::driver::{Abilities, Browser, Kind, Launcher};
use crate::browser::launch::{self, Launch};
use crate::browser::replies::Replies;
use crate::load::{FrameRate, Svg};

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
pub const FORCE_SOFTWARE: &str = "--use-angle=swiftshader";
/// The first with all that the probe uses: it reads half-float 2D canvases.
const OLDEST_VERSION: u32 = 137;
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
const BLINK_SETTINGS: &[&str] = &[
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

/// Only while frames are timed: the first is reported to hang screenshots on macOS. By the second, no frame begins until
/// the one before it is rasterised, however many cores there are.
const UNPACED: &[&str] = &["--disable-frame-rate-limit", "--disable-main-frame-before-activation"];

/// A headless Chrome still draws its window and toolbar, which in software is a third of a load. A window that fills a
/// tiny screen has no toolbar, and shows next to none of its page. The page is told that it is in an ordinary tab.
const TINY_SCREEN: &[&str] = &["--screen-info={32x32}", "--blink-settings=displayModeOverride=1"];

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

    fn abilities(&self) -> Abilities {
        Abilities { browser: CHROME, lacks: &[], seats: None }
    }

    async fn start(
        &self,
        Kind { scale, svg, frame_rate, is_timed }: Kind,
    ) -> anyhow::Result<Arc<dyn Browser>> {
        let (launch, mut renderer_flags) = (&self.launch, self.renderer_flags.to_vec());
        renderer_flags.extend(SVG_ANIMATIONS.iter().filter(|_| svg == Svg::Animated));
        renderer_flags.extend(UNPACED.iter().filter(|_| frame_rate == FrameRate::Unlimited));
        let is_software = renderer_flags.contains(&FORCE_SOFTWARE);
        let fills_screen = cfg!(target_os = "linux") && is_software && !launch.headed && !is_timed;
        renderer_flags.extend(TINY_SCREEN.iter().filter(|_| fills_screen));
        let (program, profile) = (launch.find(CHROME)?, launch::new_profile(CHROME)?);
        let hosts = launch.allow_hosts.iter().filter_map(|host| host.split(':').next());
        let resolvable: String = hosts.map(|host| format!(", EXCLUDE {host}")).collect();

        let mut command = tokio::process::Command::new(&program);
        command.args(FLAGS).args(&renderer_flags).args(if cfg!(target_os = "macos") {
            MACOS_FLAGS
        } else {
            &[]
        });
        command.arg(format!("--user-data-dir={}", profile.display()));
        command.arg(format!("--force-device-scale-factor={scale}"));
        command.arg(format!("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1{resolvable}"));
        command.args((!launch.headed).then_some("--headless"));
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.args(is_small(Path::new("/dev/shm")).then_some("--disable-dev-shm-usage"));
        command.args(&launch.args);
        // Chrome heeds only the last list of each kind.
        for (name, own) in [("--blink-settings=", BLINK_SETTINGS), ("--disable-features=", DISABLED_FEATURES)]
        {
            let flags = renderer_flags.iter().copied().chain(launch.args.iter().map(String::as_str));
            let more = flags.filter_map(|flag| flag.strip_prefix(name));
            command.arg(format!("{name}{}", Vec::from_iter(own.iter().copied().chain(more)).join(",")));
        }

        let failed = || launch::did_not_start(&program);
        let (processes, url) = launch::spawn(command, &profile, &ADVICE).await.with_context(failed)?;
        let (hosts, replies) = (launch.allow_hosts.clone(), self.replies.clone());
        let chrome =
            Chrome::connect(&url, processes, hosts, replies, fills_screen).await.with_context(failed)?;
        launch::refuse_if_old(
            &program,
            &chrome.version().await.with_context(failed)?,
            CHROME,
            OLDEST_VERSION,
        )?;
        Ok(Arc::new(chrome))
    }
}

fn is_small(shared_memory: &Path) -> bool {
    rustix::fs::statvfs(shared_memory).is_ok_and(|disk| disk.f_bavail * disk.f_frsize < ENOUGH_SHARED_MEMORY)
}
