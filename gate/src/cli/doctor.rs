//! `ground-gate doctor`: what this machine has, and what to do about what it lacks.

mod self_test;
mod show;

use anyhow::{Context, Result, ensure};
use ground_gate_reports::Verdict;
use ground_gate_scenes::{Browser, Config, Plan, Selection};
use show::show;

use super::flags;
use crate::browser::WebGpu;
use crate::build::Cache;
use crate::load::Lack;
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
    /// Any of chrome and firefox, or all [default: those of the config]
    #[arg(long = "browser", value_delimiter = ',', value_name = "BROWSERS")]
    browsers: Vec<String>,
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
    let selection = Selection { browsers: flags::browsers(&args.browsers)?, ..Selection::default() };
    let plan = config.as_ref().ok().and_then(|config| Plan::new(config, &selection).ok());
    let browsers = match (selection.browsers, plan.map(|plan| plan.browsers())) {
        (named, _) if !named.is_empty() => named,
        (_, Some(planned)) if !planned.is_empty() => Vec::from_iter(planned),
        _ => vec![Browser::default()],
    };
    let allowed = browsing.allow_software.unwrap_or(config.is_ok_and(|config| config.software.allow));
    let (browsing, mut worst) = (Browsing { allow_software: Some(true), ..browsing }, Verdict::Pass);
    for browser in browsers {
        show("browser", &browsing.launch.find(browser)?.display().to_string(), None);
        worst = worst.max(examine((browser, &browsing), allowed, &args).await?);
    }
    Ok(worst)
}

/// Starts the browser as a run would, and draws with it.
async fn examine(
    (browser, browsing): (Browser, &Browsing),
    software_allowed: bool,
    args: &Args,
) -> Result<Verdict> {
    let config = Config::parse("version = 1\ncase = [{ name = 'doctor', frames = 0, suites = ['exact'] }]")
        .map_err(anyhow::Error::msg)?;
    let plan = Plan::new(&config, &Selection { browsers: vec![browser], ..Selection::default() })?;
    let fleets = browsing.start(".".as_ref(), &config, &plan, &|_| ()).await?;
    let fleet = &fleets.0[0];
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
        _ if fleet.abilities.lacks.contains(&Lack::WebGpu) => {
            show("WebGPU", "not judged in this browser", None)
        }
        WebGpu::Absent => show("WebGPU", "no", Some(none)),
        WebGpu::Broken => show("WebGPU", "its canvas does not reach the screen", Some(none)),
    }
    let lacks_gpu = graphics.is_software() || matches!(webgpu, WebGpu::Software(_));
    ensure!(
        !(args.browser.require_gpu && lacks_gpu),
        "--require-gpu needs hardware for WebGL and for WebGPU"
    );
    if args.self_test {
        let loader = loader(fleets, &plan, None, None, &|_| ());
        return self_test::run(&loader, (browser, webgpu > WebGpu::Absent)).await;
    }
    Ok(Verdict::Pass)
}
