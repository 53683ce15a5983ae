//! `ground-gate doctor`: what this machine has, and what to do about what it lacks.

mod self_test;
mod show;

use anyhow::{Context, Result, ensure};
use ground_gate_reports::Verdict;
use ground_gate_scenes::{Config, Plan, Selection};
use show::show;

use super::flags;
use crate::browser::WebGpu;
use crate::build::Cache;
use crate::run::{Browsing, loader};

/// What the gate or its subjects use of WebGL, each with what is lost without it.
const EXTENSIONS: [(&str, &str, &str); 2] = [
    ("float targets", "EXT_color_buffer_float", "Only 8-bit buffers can be judged. Update the GPU's driver."),
    (
        "timer queries",
        "EXT_disjoint_timer_query_webgl2",
        "Nothing to do: the gate times frames by waiting for the GPU.",
    ),
];

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    #[command(flatten)]
    place: flags::Where,
    #[command(flatten)]
    browser: flags::Browser,
    /// Also check, in about a minute, that pictures repeat and how noisy timings are
    #[arg(long)]
    self_test: bool,
}

fn show_feature(what: &str, found: bool, advice: &str) {
    show(what, if found { "yes" } else { "no" }, (!found).then_some(advice));
}

/// An error only if the gate could not run a page here, or lacks the GPU that it is told to require.
pub async fn run(args: Args) -> Result<Verdict> {
    match which::which("git") {
        Ok(git) => show("git", &git.display().to_string(), None),
        Err(_) => show(
            "git",
            "not found",
            Some("Install git, or compare folders with --base-dist and --cand-dist."),
        ),
    }
    match Cache::locate() {
        Ok(cache) => show("build cache", &cache.dir().display().to_string(), None),
        Err(error) => show("build cache", "not usable", Some(&format!("{error:#}"))),
    }
    let config = args.place.find().and_then(|place| place.open()).map(|project| project.config);
    match &config {
        Ok(config) => {
            show("config", &format!("{} cases, {} checks", config.cases.len(), config.checks.len()), None)
        }
        Err(error) => show("config", "not usable", Some(&format!("{error:#}"))),
    }

    let browsing = args.browser.browsing()?;
    let allowed = browsing.allow_software.unwrap_or(config.is_ok_and(|config| config.software.allow));
    show("browser", &browsing.launch.find()?.display().to_string(), None);
    examine(Browsing { allow_software: Some(true), ..browsing }, allowed, &args).await
}

/// Starts the browser as a run would, and draws with it.
async fn examine(browsing: Browsing, software_allowed: bool, args: &Args) -> Result<Verdict> {
    let config =
        Config::parse("version = 1\ncase = [{ name = 'doctor', frames = 0 }]").map_err(anyhow::Error::msg)?;
    let plan = Plan::new(&config, &Selection::default())?;
    let fleet = browsing.start(".".as_ref(), &config, &plan, &|_| ()).await?;
    let graphics = &fleet.graphics;
    show("version", &fleet.version, None);
    for why in &fleet.passed_over {
        show("flags", why, Some("Nothing to do if the renderer below is your GPU."));
    }
    let on_software = match software_allowed {
        true => "This is software. Runs will say so, and will not judge time budgets.",
        false => {
            "This is software, which runs will refuse. Pass --allow-software, or install the GPU's driver."
        }
    };
    show("renderer", &graphics.renderer, graphics.is_software().then_some(on_software));
    show_feature(
        "WebGL2",
        graphics.webgl2,
        "Only WebGL 1 and 2D pages can be gated. Update the GPU's driver.",
    );
    for (what, extension, advice) in EXTENSIONS {
        show_feature(what, graphics.extensions.iter().any(|own| own == extension), advice);
    }

    let webgpu = match fleet.webgpu.clone() {
        Some(tried) => tried,
        None => fleet.try_drawing(1.0).await.context("the browser could not draw a page")?,
    };
    let none = "Pass --backends webgl, or install a Vulkan driver and a newer Chrome.";
    match &webgpu {
        WebGpu::Hardware(adapter) => show("WebGPU", adapter, None),
        WebGpu::Software(adapter) => show("WebGPU", adapter, Some(on_software)),
        WebGpu::Absent => show("WebGPU", "no", Some(none)),
        WebGpu::Broken => show("WebGPU", "its canvas does not reach the screen", Some(none)),
    }
    let lacks_gpu = graphics.is_software() || matches!(webgpu, WebGpu::Software(_));
    ensure!(
        !(args.browser.require_gpu && lacks_gpu),
        "--require-gpu needs hardware for WebGL and for WebGPU"
    );
    if args.self_test {
        return self_test::run(&loader(fleet, &plan, None, None, &|_| ()), webgpu > WebGpu::Absent).await;
    }
    Ok(Verdict::Pass)
}
