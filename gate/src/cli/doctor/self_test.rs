//! `doctor --self-test`: whether this renderer draws a known picture and repeats it, and how noisy its timings are.

use std::path::Path;

use anyhow::{Context, Result};
use ground_gate_reports::{Options, Verdict};
use ground_gate_scenes::{Browser, Config, Plan, Selection, Suite, View};
use include_dir::{Dir, include_dir};

use super::show::show;
use crate::judge::Policy;
use crate::judge::perf::median;
use crate::load::{Capture, Keep, LoadRecord, Loader, Reads, Side, Task, hosted};
use crate::process::Scratch;
use crate::suites::perf;

static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/self-test");
const LOADS: usize = 5;
/// The size of the chart at the top left of each canvas.
const CHART: [u8; 2] = [80, 90];

/// `tested` is the loader's browser, and whether that has WebGPU.
pub async fn run(loader: &Loader<'_>, tested: (Browser, bool)) -> Result<Verdict> {
    let site = Scratch::new_in(&std::env::temp_dir())?;
    SITE.extract(site.path())?;
    run_on(loader, site.path(), tested).await
}

async fn run_on(loader: &Loader<'_>, site: &Path, (browser, has_webgpu): (Browser, bool)) -> Result<Verdict> {
    let config = Config::parse(&std::fs::read_to_string(site.join("ground-gate.toml"))?)
        .map_err(anyhow::Error::msg)?;
    let only = if has_webgpu { Vec::new() } else { vec!["WebGL".into()] };
    let plan = Plan::new(&config, &Selection { only, browsers: vec![browser], ..Selection::default() })?;
    let serve = || Side::serve(hosted(site, &config.serve, site));
    let (base, candidate, control) = tokio::try_join!(serve(), serve(), serve())?;

    let mut worst = Verdict::Pass;
    for view in &plan.exact {
        let loads = loads(loader, &base, view).await?;
        let wrong =
            loads.iter().find_map(|load| ["canvas", "page"].iter().find_map(|name| wrong_pixel(load, name)));
        let advice = wrong
            .is_some()
            .then_some("No verdict on it can be trusted. Try --force-software, and report this.");
        show(&format!("{} pixels", view.case.name), wrong.as_deref().unwrap_or("the chart is right"), advice);
        let first = loads[0].digest().filter(|_| loads[0].problems.is_empty());
        let repeats = loads.iter().filter(|load| first.is_some() && load.digest() == first).count();
        let advice =
            (repeats < LOADS).then_some("Runs will be INCOMPLETE. Try --force-software, and report this.");
        show(&view.case.name, &format!("{repeats} of {LOADS} loads drew the first one's picture"), advice);
        worst = worst.max(if repeats < LOADS || wrong.is_some() { Verdict::Fail } else { Verdict::Pass });
    }

    if worst == Verdict::Fail || plan.perf.iter().any(|view| view.browser != browser) {
        return Ok(worst);
    }

    let options = Options { rounds: 7, certify: 0.1, ..Options::default() };
    let mut policy = Policy::new(options, &config);
    policy.perf_views = plan.perf.len();
    let outcome =
        perf::run(loader, &policy, (Suite::Perf, true), &plan.perf, [&base, &candidate, &control]).await?;
    for row in outcome.rows {
        for metric in row.metrics.iter().filter(|metric| ["gpuMs", "frameMs"].contains(&&*metric.name)) {
            let samples = &metric.samples;
            let apart = samples.base.iter().zip(&samples.candidate).map(|(a, b)| 100.0 * (a / b).ln().abs());
            let (apart, rounds) = (median(&Vec::from_iter(apart)), samples.base.len());
            let found = format!(
                "{:.2} ms; two loads are {apart:.1}% apart, at the median of {rounds} rounds",
                median(&samples.base)
            );
            show(&format!("{} {}", row.case, metric.name), &found, None);
        }
        let advice = Some(row.reasons.join("\n")).filter(|_| row.verdict != Verdict::Pass);
        show(&format!("{} speed", row.case), &format!("{} against itself", row.verdict), advice.as_deref());
        worst = worst.max(row.verdict);
    }
    outcome.warnings.iter().for_each(|warning| show("host", "busy", Some(warning)));
    Ok(worst)
}

async fn loads(loader: &Loader<'_>, side: &Side, view: &View) -> Result<Vec<LoadRecord>> {
    let (capture, mut loads) =
        (Capture { keep: Keep::Everything, reads: Reads::Twice, extra: None }, Vec::new());
    for _ in 0..LOADS {
        let load = loader.load(side, view, Task::Capture(capture).into()).await?;
        let whole = load.stopped.clone().map_or(Ok(load), Err);
        loads.push(whole.with_context(|| format!("the self-test's {} page did not load", view.case.name))?);
    }
    Ok(loads)
}

/// Says where a buffer first departs from the chart, whose red rises to the right and whose green rises downwards.
fn wrong_pixel(load: &LoadRecord, name: &str) -> Option<String> {
    let Some(buffer) = load.pose(0).and_then(|pose| pose.get(name)?.buffer()) else {
        return Some(format!("the {name} could not be read"));
    };
    let mut points = (0..CHART[1]).flat_map(|y| (0..CHART[0]).map(move |x| (x, y)));
    points.find_map(|(x, y)| {
        let (at, wanted) = (usize::from(y) * buffer.width as usize + usize::from(x), [3 * x, 2 * y, 40, 255]);
        let found = buffer.bytes().get(4 * at..4 * at + 4).unwrap_or_default();
        (found != wanted).then(|| format!("the {name} has {found:?} at {x}, {y}, and should have {wanted:?}"))
    })
}

/// A fault in a shader stands in for one in a driver: every load has the same pixel wrong, by one level.
#[tokio::test]
async fn a_picture_that_repeats_and_is_wrong_fails() {
    use crate::browser::{FORCE_SOFTWARE, Launch, start_chrome};

    let site = tempfile::tempdir().unwrap();
    SITE.extract(site.path()).unwrap();
    let shader = SITE.get_file("waves.frag").unwrap().contents_utf8().unwrap();
    let wrong = shader.replace("40.0, 255.0", "floor(place) == vec2(7.0, 80.0) ? 41.0 : 40.0, 255.0");
    std::fs::write(site.path().join("waves.frag"), wrong).unwrap();
    let config = Config::parse(SITE.get_file("ground-gate.toml").unwrap().contents_utf8().unwrap()).unwrap();
    let launch = Launch { args: vec![FORCE_SOFTWARE.into()], ..Launch::default() };
    let fleet = start_chrome(launch, &config, site.path(), &Plan::default()).await.unwrap();
    let loader = Loader::new(fleet, 1, 1000, &|_| {});
    assert_eq!(run_on(&loader, site.path(), (Browser::Chrome, false)).await.unwrap(), Verdict::Fail);

    let side = Side::serve(hosted(site.path(), &config.serve, site.path())).await.unwrap();
    let mut found = Vec::new();
    for view in Plan::new(&config, &Selection::default()).unwrap().exact {
        found.push(wrong_pixel(&loads(&loader, &side, &view).await.unwrap()[0], "page"));
    }
    let wanted = "the page has [21, 160, 41, 255] at 7, 80, and should have [21, 160, 40, 255]";
    assert_eq!(found, [Some(wanted.into()), None]);
}
