//! Getting a half-float frame out of a page: the gate's capture, beside base64 through `Runtime.evaluate`.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use ground_gate::internals::{
    Capture, Keep, Launch, MemoryBudget, Reads, Side, Task, hosted, play, read_canvases, start_chrome,
};
use ground_gate_scenes::{Config, Plan};

use crate::table::{Row, Target};
use crate::workshop::Workshop;

const BUFFER: &str = "canvas/float";

pub fn measure(shop: &Workshop) -> Result<Vec<Row>> {
    let (site, size) = (shop.frame_site("transfer", 0.0)?, shop.size());
    let config = format!(
        "version = 1\ntimeout_s = 120\n[[case]]\nname = \"frame\"\npath = \"/frame.html\"\nviewports = [\"{size}@1\"]"
    );
    let config = Config::parse(&config).map_err(anyhow::Error::msg)?;
    let view = config.cases[0].views().remove(0);

    let runtime = tokio::runtime::Runtime::new()?;
    let _inside = runtime.enter();
    let side = runtime.block_on(Side::serve(hosted(&site, &config.serve, &site)))?;
    let fleet = runtime.block_on(start_chrome(Launch::default(), &config, &site, &Plan::default()))?;
    let (keep, budget) = (Keep::Named(&[BUFFER]), MemoryBudget::new(u32::MAX.into(), 1));
    let task = Task::Capture(Capture { keep, reads: Reads::Once, extra: None });
    let tab = runtime.block_on(fleet.open(&side, &view, task.into(), &budget))??;
    runtime.block_on(play(&tab))?;

    let (mut captured, mut by_btoa, mut by_native) = (None, Vec::new(), Vec::new());
    let mut capture = || {
        let capture = runtime.block_on(read_canvases(&tab, keep))?;
        captured = capture.get(BUFFER).and_then(|buffer| buffer.pixels.clone());
        Ok(())
    };
    let evaluate = |encoder: &str, into: &mut Vec<u8>| {
        let text = runtime.block_on(tab.evaluate(&format!("asBase64('{encoder}')")))?;
        *into = BASE64_STANDARD.decode(text.as_str().context("the page gave no text")?)?;
        Ok(())
    };
    let mut post_bare = || {
        let upload = side.server.expect(shop.width as usize * shop.height as usize * 8);
        runtime.block_on(tab.evaluate(&format!("postBare('{}')", upload.path())))?;
        upload.take().map(drop).context("the bare post did not arrive")
    };
    let [gate, btoa, native, bare] = shop.race(
        9,
        [
            &mut capture,
            &mut || evaluate("btoa", &mut by_btoa),
            &mut || evaluate("toBase64", &mut by_native),
            &mut post_bare,
        ],
    )?;

    let (captured, row) = (captured.context("the gate captured no float target")?, shop.width as usize * 8);
    let same = by_btoa == by_native && captured.bytes().chunks(row).eq(by_btoa.rchunks(row));
    ensure!(same, "the routes gave different frames");
    let work = format!("Getting one {size} RGBA16F frame out of the page");
    let beside = |encoder: &str, peer| {
        Row::timed(
            &work,
            &format!("base64 through `evaluate`, by `{encoder}`"),
            [gate, peer],
            Target::Faster(8.0),
        )
    };
    let floor = Row::timed(&work, "only `readPixels` and a bare post", [gate, bare], Target::AtMost(1.5));
    Ok(vec![beside("btoa", btoa), beside("toBase64", native), floor])
}
