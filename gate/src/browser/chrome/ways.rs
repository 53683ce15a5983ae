//! The ways to start Chrome on a GPU, and the trial that picks one by drawing with it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ground_gate_scenes::{Browser, Config, Plan};

use super::launch::{ChromeLauncher, FORCE_SOFTWARE};
use crate::browser::fleet::Fleet;
use crate::browser::launch::Launch;
use crate::browser::renderer::WebGpu;
use crate::browser::replies::Replies;

pub type Flags = &'static [&'static str];

/// On Linux a WebGPU canvas needs the compositor on Vulkan, and loses its device without.
const ON_VULKAN: &str = "--enable-features=Vulkan";
/// In the order that they are tried.
const ON_LINUX: [Flags; 5] = [
    &[
        "--enable-gpu",
        "--use-angle=vulkan",
        "--enable-features=Vulkan,VulkanFromANGLE,DefaultANGLEVulkan",
        "--disable-vulkan-surface",
    ],
    &["--enable-gpu", "--use-angle=gl-egl", ON_VULKAN, "--disable-vulkan-surface"],
    &["--enable-gpu", "--use-angle=vulkan"],
    &["--enable-gpu", "--use-angle=gl-egl"],
    NATIVE,
];
const NATIVE: Flags = &["--enable-gpu"];
/// Page content is still rasterised on the CPU, which is faster.
pub const SOFTWARE: Flags = &[
    FORCE_SOFTWARE,
    "--enable-unsafe-swiftshader",
    ON_VULKAN,
    "--use-vulkan=swiftshader",
    "--disable-gpu-rasterization",
];
/// For a browser to start and draw, before the next way is tried.
pub const TRIAL_TIMEOUT: Duration = Duration::from_secs(30);

/// The back end of ANGLE that the user has named, if any. A renderer on it is taken, software or not.
pub fn pinned(launch: &Launch) -> Option<&str> {
    launch.args.iter().rev().map(String::as_str).find(|arg| arg.starts_with("--use-angle="))
}

/// A server's display adapter has a node in `dri` too, but no render node.
fn has_device(dev: &Path) -> bool {
    let mut nodes = std::fs::read_dir(dev.join("dri")).into_iter().flatten().flatten();
    nodes.any(|node| node.file_name().to_string_lossy().starts_with("renderD"))
        || ["nvidiactl", "dxg"].iter().any(|name| dev.join(name).exists())
}

/// What to try before the software renderer.
pub fn hardware_ways(launch: &Launch) -> Vec<Flags> {
    let mut ways = if cfg!(target_os = "linux") { ON_LINUX.to_vec() } else { vec![NATIVE] };
    match pinned(launch) {
        Some(FORCE_SOFTWARE) => ways.clear(),
        Some(angle) if ways.iter().any(|flags| flags.contains(&angle)) => {
            ways.retain(|flags| flags.contains(&angle))
        }
        None if cfg!(target_os = "linux") && !has_device(Path::new("/dev")) => ways.clear(),
        _ => {}
    }
    ways
}

const NO_WEBGPU: &str = "--disable-features=WebGPUService";

/// Takes the way of starting that draws best, and the software renderer where there is no other. Any page may use WebGPU,
/// but only a plan that asks for it puts a working one before a GPU for WebGL.
pub async fn start_chrome(mut launch: Launch, config: &Config, root: &Path, plan: &Plan) -> Result<Fleet> {
    launch.allow_hosts.clone_from(&config.serve.allow_hosts);
    let replies = Arc::new(Replies::load(&config.serve, root)?);
    launch.find(Browser::Chrome)?;
    let scale = plan.views().next().map_or(1.0, |view| view.viewport.scale);
    let start = async |launch: &Launch, renderer_flags| {
        let launcher = ChromeLauncher { launch: launch.clone(), renderer_flags, replies: replies.clone() };
        Fleet::start(Box::new(launcher), scale, replies.clone(), config.timeout_s).await
    };
    // Some drivers have WebGL 2 by one way of starting and not by another.
    let rank = |fleet: &Fleet| (fleet.graphics.webgl2, fleet.webgpu.clone());
    let (mut best, mut passed_over) = (None::<(Fleet, Flags)>, Vec::new());
    for flags in hardware_ways(&launch) {
        let trial = async {
            let mut fleet = start(&launch, flags).await?;
            ensure!(!fleet.graphics.is_software() || pinned(&launch).is_some(), "it found no GPU");
            fleet.webgpu = Some(fleet.try_drawing(scale).await?);
            ensure!(
                !plan.needs_webgpu() || fleet.webgpu > Some(WebGpu::Absent),
                "it could not draw with WebGPU"
            );
            Ok(fleet)
        };
        match tokio::time::timeout(TRIAL_TIMEOUT, trial).await.context("it hung").flatten() {
            Ok(fleet) if best.as_ref().is_none_or(|(best, _)| rank(&fleet) > rank(best)) => {
                best = Some((fleet, flags))
            }
            Ok(_) => {}
            Err(error) => {
                passed_over.push(format!("Chrome with {} was passed over: {error:#}", flags.join(" ")))
            }
        }
        if best.as_ref().is_some_and(|(best, _)| matches!(rank(best), (true, Some(WebGpu::Hardware(_))))) {
            break;
        }
    }
    let mut fleet = match best {
        // A page can do without WebGPU, and not with one that loses its device.
        Some((fleet, flags)) if fleet.webgpu == Some(WebGpu::Broken) => {
            launch.args.push(NO_WEBGPU.into());
            let mut without = start(&launch, flags).await?;
            without.webgpu = fleet.webgpu;
            without
        }
        Some((fleet, _)) => fleet,
        // A named back end would override the software renderer's too.
        None if pinned(&launch).is_some() && !passed_over.is_empty() => {
            bail!("no way of starting the browser worked: change --chrome-args. {}", passed_over.join(". "))
        }
        None => start(&launch, SOFTWARE).await?,
    };
    fleet.passed_over = passed_over;
    Ok(fleet)
}

#[test]
fn a_named_back_end_narrows_the_ways() {
    let ways = |arg: &str| hardware_ways(&Launch { args: vec![arg.into()], ..Launch::default() });
    assert_eq!(ways(FORCE_SOFTWARE), [] as [Flags; 0]);
    assert_eq!(
        ways("--use-angle=gl-egl"),
        if cfg!(target_os = "linux") { vec![ON_LINUX[1], ON_LINUX[3]] } else { vec![NATIVE] }
    );
}

#[test]
fn a_display_adapter_with_no_render_node_is_no_gpu() {
    let dev = tempfile::tempdir().unwrap();
    std::fs::create_dir(dev.path().join("dri")).unwrap();
    for (node, is_gpu) in [("card0", false), ("renderD128", true)] {
        std::fs::write(dev.path().join("dri").join(node), "").unwrap();
        assert_eq!(has_device(dev.path()), is_gpu);
    }
}
