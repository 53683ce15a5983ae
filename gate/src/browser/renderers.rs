//! The ways to start Chrome on a GPU, and the trial that picks one by drawing with it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ground_gate_scenes::{Emulate, Serve};
use serde::Deserialize;

use super::{Chrome, Launch, Served};
use crate::pictures::decode_png;
use crate::process::Scratch;

pub type Flags = &'static [&'static str];

pub(crate) const FORCE_SOFTWARE: &str = "--use-angle=swiftshader";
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
pub const TRIAL_PATIENCE: Duration = Duration::from_secs(30);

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

pub(crate) fn names_software(renderer: &str) -> bool {
    let known = ["swiftshader", "llvmpipe", "lavapipe", "softpipe", "software", "basic render"];
    known.iter().any(|software| renderer.to_lowercase().contains(software))
}

/// What came of WebGPU in a trial.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WebGpu {
    /// There is an adapter, but its canvas did not reach the screen.
    Broken,
    Absent,
    Software(String),
    Hardware(String),
}

impl Chrome {
    /// Draws a canvas with each API, and looks for it in a screenshot. It is an error if WebGL's is not there.
    pub(crate) async fn try_drawing(&self) -> Result<WebGpu> {
        // WebGPU is only there on a page that is served.
        let site = Scratch::new_in(&std::env::temp_dir())?;
        std::fs::write(site.path().join("index.html"), "<!doctype html><body style='margin: 0'>")?;
        let served = Served::start(site.path(), &Serve::default(), site.path()).await?;
        let page = self.driver.open_page(served.server.addr(), &[]).await?;
        page.prepare(&Emulate::default(), "64x32@1".parse().map_err(anyhow::Error::msg)?, &self.user_agent)
            .await?;
        page.navigate(served.url("/")).await?;
        let draw = async |api: &str| {
            let script = format!("({})('{api}')", include_str!("trial.js").trim_end_matches([';', '\n']));
            let adapter = Option::<String>::deserialize(page.scope().evaluate(&script).await?)?;
            let shot = decode_png(&page.screenshot(None).await?).ok().context("it gave no screenshot")?;
            anyhow::Ok((adapter, shot.bytes().starts_with(&[0, 255, 0, 255])))
        };
        // WebGL goes first, since a WebGPU that fails takes every canvas down with it.
        ensure!(draw("webgl").await?.1, "a WebGL canvas did not reach the screen");
        Ok(match tokio::time::timeout(TRIAL_PATIENCE / 2, draw("webgpu")).await {
            Ok(Ok((None, _))) => WebGpu::Absent,
            Ok(Ok((Some(name), true))) if names_software(&name) => WebGpu::Software(name),
            Ok(Ok((Some(name), true))) => WebGpu::Hardware(name),
            _ => WebGpu::Broken,
        })
    }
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
