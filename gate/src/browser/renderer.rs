//! What a browser draws with, and whether that reaches the screen.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ground_gate_scenes::{Emulate, Serve};
use serde::Deserialize;

use super::driver::Browser;
use crate::load::{Side, hosted};
use crate::pictures::decode_png;
use crate::process::Scratch;

const TIMEOUT: Duration = Duration::from_secs(60);
const WEBGPU_TIMEOUT: Duration = Duration::from_secs(15);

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
        self.renderer.is_empty() || names_software(&self.renderer)
    }
}

pub fn names_software(renderer: &str) -> bool {
    let known = ["swiftshader", "llvmpipe", "lavapipe", "softpipe", "software", "basic render"];
    known.iter().any(|software| renderer.to_lowercase().contains(software))
}

/// What came of WebGPU in a trial.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum WebGpu {
    /// There is an adapter, but its canvas did not reach the screen.
    Broken,
    Absent,
    Software(String),
    Hardware(String),
}

pub(super) async fn graphics(browser: &dyn Browser) -> Result<Graphics> {
    // This page asks for nothing, so it needs no server.
    let ask = async {
        let page = browser.open_page(([127, 0, 0, 1], 0).into()).await?;
        anyhow::Ok(Graphics::deserialize(
            page.scope().evaluate(include_str!("../../probe/renderer.js")).await?,
        )?)
    };
    let answer = tokio::time::timeout(TIMEOUT, ask).await.context("no answer in 60 s").flatten();
    answer.context("the browser started, but could not open a blank page: see its memory and disk")
}

/// Draws a canvas with each API, and looks for it in a screenshot. It is an error if WebGL's is not there.
pub(super) async fn try_drawing(browser: &dyn Browser) -> Result<WebGpu> {
    // WebGPU is only there on a page that is served.
    let site = Scratch::new_in(&std::env::temp_dir())?;
    std::fs::write(site.path().join("index.html"), "<!doctype html><body style='margin: 0'>")?;
    let side = Side::serve(hosted(site.path(), &Serve::default(), site.path())).await?;
    let page = browser.open_page(side.server.addr()).await?;
    page.prepare(&Emulate::default(), "64x32@1".parse().map_err(anyhow::Error::msg)?).await?;
    page.navigate(side.url("/")).await?;
    let draw = async |api: &str| {
        let script =
            format!("({})('{api}')", include_str!("../../probe/trial.js").trim_end_matches([';', '\n']));
        let adapter = Option::<String>::deserialize(page.scope().evaluate(&script).await?)?;
        let shot = decode_png(&page.screenshot(None).await?).ok().context("it gave no screenshot")?;
        anyhow::Ok((adapter, shot.bytes().starts_with(&[0, 255, 0, 255])))
    };
    // WebGL goes first, since a WebGPU that fails takes every canvas down with it.
    ensure!(draw("webgl").await?.1, "a WebGL canvas did not reach the screen");
    Ok(match tokio::time::timeout(WEBGPU_TIMEOUT, draw("webgpu")).await {
        Ok(Ok((None, _))) => WebGpu::Absent,
        Ok(Ok((Some(name), true))) if names_software(&name) => WebGpu::Software(name),
        Ok(Ok((Some(name), true))) => WebGpu::Hardware(name),
        _ => WebGpu::Broken,
    })
}
