//! Starts one Firefox process.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use async_trait::async_trait;
use ground_gate_scenes::Browser::Firefox as FIREFOX;
use ground_gate_scenes::{Config, Plan};

use super::process::Firefox;
use crate::browser::chrome::FORCE_SOFTWARE;
use crate::browser::driver::{Abilities, Browser, Kind, Launcher};
use crate::browser::fleet::Fleet;
use crate::browser::launch::{self, Launch};
use crate::browser::replies::Replies;
use crate::load::Lack;

/// The oldest that the gate was tried in.
const OLDEST_VERSION: u32 = 153;
const MOST_PROCESSES: usize = 4;
const ADVICE: [(&str, &str); 1] = [(
    "snap to be installed",
    "This is Ubuntu's stub for a snap, and no browser. Install Mozilla's .deb of Firefox",
)];

/// The page that stands in for a frame that did not load fills itself in real time.
const BLANK_ERROR_PAGES: &str =
    r#"@-moz-document regexp("about:(\\w+error|blocked).*") { :root { display: none !important } }"#;

struct FirefoxLauncher {
    launch: Launch,
    replies: Arc<Replies>,
}

pub async fn start_firefox(launch: Launch, config: &Config, root: &Path, plan: &Plan) -> Result<Fleet> {
    let replies = Arc::new(Replies::load(&config.serve, root)?);
    let first = plan.views().find(|view| view.browser == FIREFOX);
    let launcher = FirefoxLauncher { launch, replies: replies.clone() };
    Fleet::start(Box::new(launcher), first.map_or(1.0, |view| view.viewport.scale), replies, config.timeout_s)
        .await
}

fn user_js(scale: f64) -> Result<String> {
    let mut prefs: toml::Table = include_str!("prefs.toml").parse()?;
    // BiDi's own ratio leaves a canvas's size in device pixels as it was.
    prefs.insert("layout.css.devPixelsPerPx".into(), scale.to_string().into());
    Ok(prefs.iter().map(|(name, value)| format!("user_pref({name:?}, {value});\n")).collect())
}

#[async_trait(?Send)]
impl Launcher for FirefoxLauncher {
    fn identity(&self) -> String {
        format!("{:?}", (&self.launch, self.replies.checksum()))
    }

    /// A screenshot is of the window, and only one window has the focus.
    fn abilities(&self) -> Abilities {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Abilities {
            browser: FIREFOX,
            lacks: &[Lack::WebGpu, Lack::Phone, Lack::WebkitParts, Lack::Coverage, Lack::Debugger],
            seats: Some((cores / 2).clamp(1, MOST_PROCESSES)),
        }
    }

    async fn start(&self, Kind { scale, .. }: Kind) -> Result<Arc<dyn Browser>> {
        let (program, profile) = (self.launch.find(FIREFOX)?, launch::new_profile(FIREFOX)?);
        std::fs::write(profile.join("user.js"), user_js(scale)?)?;
        std::fs::create_dir(profile.join("chrome"))?;
        std::fs::write(profile.join("chrome/userContent.css"), BLANK_ERROR_PAGES)?;
        let mut command = tokio::process::Command::new(&program);
        command.args([
            "--no-remote",
            "--remote-debugging-port=0",
            "--remote-allow-system-access",
            "--profile",
        ]);
        command.arg(&profile).args((!self.launch.headed).then_some("--headless"));
        command.envs([("MOZ_WEBGL_FORCE_EGL", "1"), ("MOZ_CRASHREPORTER_DISABLE", "1")]);
        command.envs(
            self.launch
                .args
                .iter()
                .any(|arg| arg == FORCE_SOFTWARE)
                .then_some(("LIBGL_ALWAYS_SOFTWARE", "1")),
        );

        let failed = || launch::did_not_start(&program);
        let (processes, url) = launch::spawn(command, &profile, &ADVICE).await.with_context(failed)?;
        let firefox = Firefox::connect(&url, processes, self.replies.clone()).await.with_context(failed)?;
        launch::refuse_if_old(&program, &firefox.version, FIREFOX, OLDEST_VERSION)?;
        firefox.prepare().await.with_context(failed)?;
        Ok(Arc::new(firefox))
    }
}
