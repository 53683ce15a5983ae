//! Whole runs of the exact suite: beside Playwright Test, and beside itself at a tenth of the views.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ground_gate::internals::Launch;
use ground_gate_server::{Server, Site};

use crate::table::{Row, Target};
use crate::workshop::{SOURCES, Workshop};

/// The gate on two ready folders, under a config of these cases.
pub fn gate(shop: &Workshop, cases: &str, [base, cand]: [&Path; 2]) -> Result<Command> {
    fs::write(shop.file("ground-gate.toml"), format!("version = 1\n{cases}"))?;
    let mut command = shop.gate();
    command.args([
        "run",
        "--config",
        "ground-gate.toml",
        "--suite",
        "exact",
        "--allow-software",
        "--out",
        "report",
    ]);
    command.arg("--base-dist").arg(base).arg("--cand-dist").arg(cand);
    Ok(command)
}

/// Two builds of so many articles, whose files all differ and whose pictures do not.
pub fn articles(shop: &Workshop, pages: usize) -> Result<[PathBuf; 2]> {
    let article = fs::read_to_string(Path::new(SOURCES).join("site/article.html"))?;
    let sites = ["base", "candidate"].map(|side| shop.file(&format!("{side}-{pages}")));
    for site in &sites {
        fs::create_dir_all(site)?;
        for number in 0..pages {
            let page = article.replace("NUMBER", &number.to_string());
            fs::write(site.join(format!("{number}.html")), format!("{page}<!-- {} -->", site.display()))?;
        }
    }
    Ok(sites)
}

fn peak_rows(work: &str, peak: Option<f64>, few: Option<(&str, f64)>) -> Vec<Row> {
    let row = |(beside, peer, most): (&str, f64, f64)| {
        let work = format!("Peak memory of the gate's process, {work}");
        Some(Row {
            work,
            beside: beside.into(),
            figures: [peak?, peer],
            unit: "MB",
            target: Target::AtMost(most),
        })
    };
    few.map(|(beside, peer)| (beside, peer, 1.25))
        .into_iter()
        .chain([("The limit", 400.0, 1.0)])
        .filter_map(row)
        .collect()
}

/// A run of so many pages is its own average, so each is taken once.
pub fn beside_playwright(shop: &Workshop) -> Result<Vec<Row>> {
    let few = if shop.full { 20 } else { 1 };
    let pages = 10 * few;
    let measure = |pages| {
        let [base, cand] = articles(shop, pages)?;
        watch(
            &mut gate(shop, "[[case]]\nname = 'site'\npages = ['**']", [&base, &cand])?,
            &shop.file("run.log"),
        )
    };
    let ((few_ms, few_peak), (first_ms, peak), (again_ms, _)) =
        (measure(few)?, measure(pages)?, measure(pages)?);

    let [site, _] = articles(shop, pages)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let server = runtime.block_on(Server::start(Site { root: site, ..Site::default() }))?;
    let browser = Launch::default().find()?;
    let playwright = |snapshots: &str| {
        let mut command = shop.node();
        command.args(["node_modules/@playwright/test/cli.js", "test", "--update-snapshots", snapshots]);
        command.env("BENCH_BROWSER", &browser).env("BENCH_URL", format!("http://{}", server.addr()));
        command.env("BENCH_DIR", shop.file("playwright")).env("BENCH_PAGES", pages.to_string());
        watch(&mut command, &shop.file("playwright.log")).map(|(ms, _)| ms)
    };
    let (recording_ms, comparing_ms) = (playwright("all")?, playwright("none")?);
    let (first, itself) = (format!("A first run over {pages} static pages"), format!("Itself with {few}"));
    let both = [first_ms, recording_ms + comparing_ms];
    let mut rows = vec![
        Row::timed(&first, "Playwright Test, recording and then comparing", both, Target::AtMost(0.5)),
        Row::timed(
            "The same, with the base seen",
            "Its comparing alone",
            [again_ms, comparing_ms],
            Target::AtMost(0.5),
        ),
        Row::timed(&first, &itself, [first_ms, few_ms], Target::AtMost(11.0)),
    ];
    rows.extend(peak_rows(&format!("{pages} pages"), peak, few_peak.map(|peak| (&*itself, peak))));
    Ok(rows)
}

/// The worst case: a line is added at the top, so every part differs, and is aligned.
pub fn tall_page(shop: &Workshop) -> Result<Vec<Row>> {
    let (article, height) = (
        fs::read_to_string(Path::new(SOURCES).join("site/article.html"))?,
        if shop.full { 50_000 } else { 1000 },
    );
    let articles =
        String::from_iter((0..height / 300).map(|number| article.replace("NUMBER", &number.to_string())));
    let sites = ["tall-base", "tall-candidate"].map(|side| shop.file(side));
    for (site, added) in sites.iter().zip(["", "A line"]) {
        fs::create_dir(site)?;
        fs::write(
            site.join("index.html"),
            format!("<!doctype html><div style='height: {height}px; overflow: hidden'>{added}{articles}"),
        )?;
    }
    let mut gate = gate(shop, "[[case]]\nname = 'tall'\nfull_page = true", [&sites[0], &sites[1]])?;
    let (_, peak) = watch(gate.args(["--intended", "tall"]), &shop.file("run.log"))?;
    Ok(peak_rows(&format!("a changed page of {height} px"), peak, None))
}

pub fn at_scale(shop: &Workshop) -> Result<Vec<Row>> {
    let sites = [shop.frame_site("base", 0.0)?, shop.frame_site("candidate", 0.01)?];
    let few = if shop.full { 4 } else { 1 };
    let measure = |views: usize| {
        let (size, numbers) = (shop.size(), Vec::from_iter(0..views));
        let case = format!(
            "[[case]]\nname = \"frame\"\npath = \"/frame.html\"\nviewports = [\"{size}@1\"]\nmatrix.view = {numbers:?}"
        );
        watch(
            gate(shop, &case, [&sites[0], &sites[1]])?.args(["--intended", "frame", "--fresh"]),
            &shop.file("run.log"),
        )
    };
    let ((few_ms, few_peak), (many_ms, many_peak)) = (measure(few)?, measure(10 * few)?);
    let (work, beside) = (format!("{} views at {}", 10 * few, shop.size()), format!("Itself with {few}"));
    let mut rows = vec![Row::timed(&work, &beside, [many_ms, few_ms], Target::AtMost(11.0))];
    rows.extend(peak_rows(&work, many_peak, few_peak.map(|peak| (&*beside, peak))));
    Ok(rows)
}

/// The milliseconds that a command takes and, on Linux, the peak megabytes of its own process.
fn watch(command: &mut Command, log: &Path) -> Result<(f64, Option<f64>)> {
    let (start, file) = (Instant::now(), fs::File::create(log)?);
    let mut child = command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kibibytes =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        peak = kibibytes.and_then(|text| text.parse().ok()).map(|size: f64| size * 1024.0 / 1e6).or(peak);
        std::thread::sleep(Duration::from_millis(10));
    }
    ensure!(child.wait()?.success(), "the run did not pass:\n{}", fs::read_to_string(log)?);
    Ok((start.elapsed().as_secs_f64() * 1e3, peak))
}
