//! The gate, on its default settings, on small sites that use real libraries from npm.

#[path = "../support/mod.rs"]
mod support;

use ground_gate_reports::{Reason, Verdict};
use include_dir::{Dir, include_dir};

use support::{Sandbox, tile_png};

static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/libraries/site");
const NPM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/libraries/node_modules");
const THREE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../node_modules/three");

fn site(name: &str, more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (level, side) in ["base", "cand"].into_iter().enumerate() {
        sandbox.write(&format!("{side}/level.js"), format!("globalThis.level = {level};"));
        SITE.extract(sandbox.dir().join(side)).unwrap();
        for at in 0..3 {
            sandbox.write(&format!("{side}/tile-{at}.png"), tile_png(100 * at));
        }
        let worker = std::fs::read(format!("{NPM}/msw/lib/mockServiceWorker.js")).unwrap();
        sandbox.write(&format!("{side}/mockServiceWorker.js"), worker);
    }
    let serve = format!("serve.mounts = {{ '/npm' = '{NPM}', '/three' = '{THREE}' }}");
    let case = format!("[[case]]\nname = '{name}'\npath = '/?site={name}'\nexplore = false");
    sandbox.write("ground-gate.toml", format!("version = 1\nsoftware.allow = true\n{serve}\n{case}\n{more}"));
    sandbox
}

/// It fails on the difference alone, so each build has also agreed with a second load of itself.
fn fails_on_the_change(sandbox: &Sandbox, name: &str) {
    let view = sandbox.run_dists(&[]).view(name);
    let only_differs = view.because.iter().all(|reason| matches!(reason, Reason::Differs { .. }));
    assert!(view.verdict == Verdict::Fail && only_differs, "{:#?}", view.reasons);
}

fn holds(name: &str, browser: &str) {
    let no_change = "file = 'level.js'\nfind = ';'\nreplace = '; '\nexpect = 'PASS'";
    let repeats: String = (0..20).map(|n| format!("[[mutation]]\nname = '{n}'\n{no_change}\n")).collect();
    let sandbox = site(name, &format!("browsers = ['{browser}']\n{repeats}"));
    fails_on_the_change(&sandbox, name);
    // An audit loads the base and its control once for all twenty comparisons.
    sandbox.gate(&["audit", "--cand-dist", "base"]).exits(0).says("20 of 20");
}

#[test]
fn pixi_and_msw_repeat_and_fail_on_one_level() {
    for name in ["pixi", "msw"] {
        fails_on_the_change(&site(name, "viewports = ['160x100']"), name);
    }
}

macro_rules! libraries {
    ($($test:ident: $site:literal $(in $browser:literal)?,)*) => {
        $(#[test] #[ignore = "make soak"] fn $test() { holds($site, [$($browser,)? "chrome"][0]) })*
    };
}

libraries! {
    three_on_webgl: "threeWebgl",
    three_on_webgpu: "threeWebgpu",
    three_with_draco: "threeDraco",
    three_in_a_worker: "threeWorker",
    pixi: "pixi",
    babylon: "babylon",
    maplibre: "maplibre",
    echarts: "echarts",
    msw: "msw",
    three_in_firefox: "threeWebgl" in "firefox",
    three_in_a_worker_in_firefox: "threeWorker" in "firefox",
    pixi_in_firefox: "pixi" in "firefox",
    maplibre_in_firefox: "maplibre" in "firefox",
    msw_in_firefox: "msw" in "firefox",
}
