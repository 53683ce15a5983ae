//! `make ground-gate` on this repository, beside the same with the gate of an earlier commit.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::pages::watch;
use crate::table::{Row, Target};
use crate::workshop::{Workshop, run};

const EARLIER: &str = "5fddad9";
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// It is built once, and kept beside the peers.
fn earlier_gate(shop: &Workshop) -> Result<PathBuf> {
    let home = shop.peers.join(EARLIER);
    if !home.join("bin/ground-gate").exists() {
        let source = format!("file://{}", Path::new(ROOT).canonicalize()?.display());
        let install = ["install", "--locked", "--git", &source, "--rev", EARLIER, "ground-gate", "--root"];
        run(Command::new("cargo").args(install).arg(&home), 0)?;
    }
    Ok(home.join("bin/ground-gate"))
}

pub fn measure(shop: &Workshop) -> Result<Vec<Row>> {
    let own = Path::new(env!("CARGO_BIN_EXE_ground-gate"));
    let earlier = if shop.full { earlier_gate(shop)? } else { own.into() };
    let time = |gate: &Path, flags: &[&str]| {
        let mut command = Command::new(gate);
        command.args(["run", "--repo", ROOT, "--cand", "HEAD", "--out"]).arg(shop.file("report")).args(flags);
        command.args(["--only", "home"].iter().filter(|_| !shop.full));
        command.env("GROUND_GATE_CACHE", shop.file(if gate == own { "own" } else { "earlier" }));
        watch(&mut command, &shop.file("run.log"), 0).map(|(ms, _)| ms)
    };
    let (before, first, again) = (time(&earlier, &[])?, time(own, &[])?, time(own, &[])?);
    let load = [time(own, &["--suite", "load"])?, time(&earlier, &["--suite", "load"])?];
    let beside = format!("The same at {EARLIER}");
    Ok(vec![
        Row::timed("make ground-gate, first run", &beside, [first, before], Target::AtMost(0.6)),
        Row::timed(
            "The same again, with nothing changed",
            &format!("A first run at {EARLIER}"),
            [again, before],
            Target::AtMost(0.1),
        ),
        Row::timed("The load suite on an unchanged ground", &beside, load, Target::AtMost(0.5)),
    ])
}
