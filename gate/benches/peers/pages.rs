//! Whole runs of the exact suite: beside Playwright Test, and beside itself at a tenth of the views.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ground_gate::internals::Launch;
use ground_gate_server::{Server, Site};

use crate::floor::bare_loads;
use crate::table::{Row, Target};
use crate::workshop::{SOURCES, Workshop, copy_files};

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

const PAGES: &str = "[[case]]\nname = 'site'\npages = ['**']\n";

/// The milliseconds that Playwright Test takes to record a site, and then to compare it.
fn playwright(shop: &Workshop, site: &Path, pages: usize, full_page: bool) -> Result<[f64; 2]> {
    let runtime = tokio::runtime::Runtime::new()?;
    let server = runtime.block_on(Server::start(Site { root: site.into(), ..Site::default() }))?;
    let browser = Launch::default().find(ground_gate_scenes::Browser::Chrome)?;
    let run = |snapshots: &str| {
        let mut command = shop.node();
        command.args(["node_modules/@playwright/test/cli.js", "test", "--update-snapshots", snapshots]);
        command.env("BENCH_BROWSER", &browser).env("BENCH_URL", format!("http://{}", server.addr()));
        command.env("BENCH_DIR", shop.file("playwright")).env("BENCH_PAGES", pages.to_string());
        command.env("BENCH_FULL_PAGE", full_page.to_string());
        watch(&mut command, &shop.file("playwright.log"), 0).map(|(ms, _)| ms)
    };
    Ok([run("all")?, run("none")?])
}

fn append(site: &Path, pages: usize, text: &str) -> Result<()> {
    let mut files = (0..pages).map(|number| site.join(format!("{number}.html")));
    files.try_for_each(|page| Ok(fs::write(&page, fs::read_to_string(&page)? + text)?))
}

/// A run in which a line was added to one page of a base that has been seen.
fn one_edited(shop: &Workshop, base: &Path, pages: usize) -> Result<(f64, Option<f64>)> {
    let cand = shop.file(&format!("edited-{pages}"));
    copy_files(base, &cand)?;
    append(&cand, 1, "<p>Another line</p>")?;
    watch(&mut gate(shop, PAGES, [base, &cand])?, &shop.file("run.log"), 1)
}

/// A run of so many pages is its own average, so each is taken once.
pub fn beside_playwright(shop: &Workshop) -> Result<Vec<Row>> {
    let pages = if shop.full { 200 } else { 4 };
    let [base, cand] = articles(shop, pages)?;
    let (first_ms, peak) = watch(&mut gate(shop, PAGES, [&base, &cand])?, &shop.file("run.log"), 0)?;
    let (edited_ms, _) = one_edited(shop, &base, pages)?;
    append(&cand, pages, "<style>h1 { color: yellow }</style>")?;
    let (changed_ms, _) = watch(gate(shop, PAGES, [&base, &cand])?.arg("--fresh"), &shop.file("run.log"), 1)?;
    // A page that differs is loaded three times in each build, and once more in each at a phone's width.
    let floors = [bare_loads(&base, 8, 1, 1)?, bare_loads(&base, 4, pages / 2, 1)?];
    let [recording_ms, comparing_ms] = playwright(shop, &base, pages, false)?;
    let row = |work: &str, beside, times, most| {
        Row::timed(&format!("{pages} pages, {work}"), beside, times, Target::AtMost(most))
    };
    let mut rows = vec![
        row("one edited, base seen", "Playwright Test's comparing", [edited_ms, comparing_ms], 0.04),
        row("the browser's part of that", "The same", [floors[0], comparing_ms], 0.04),
        row("first run", "Its recording and comparing", [first_ms, recording_ms + comparing_ms], 0.2),
        row("the browser's part of that", "The same", [floors[1], recording_ms + comparing_ms], 0.2),
        row("all changed by one rule", "That first run", [changed_ms, first_ms], 2.0),
    ];
    rows.extend(peak_rows(&format!("{pages} pages"), peak, None));
    Ok(rows)
}

pub fn full_pages(shop: &Workshop) -> Result<Vec<Row>> {
    let pages = if shop.full { 200 } else { 1 };
    let [base, cand] = articles(shop, pages)?;
    for site in [&base, &cand] {
        append(site, pages, "<style>main { height: 3300px; grid: repeat(3, 1fr) / 1fr }</style>")?;
    }
    let (own_ms, _) = watch(
        &mut gate(shop, &format!("{PAGES}full_page = true"), [&base, &cand])?,
        &shop.file("run.log"),
        0,
    )?;
    let floor_ms = bare_loads(&base, 4, pages.div_ceil(2), 5)?;
    let peer_ms = playwright(shop, &base, pages, true)?.iter().sum();
    let row = |work: &str, beside, ms| {
        Row::timed(
            &format!("{pages} pages of five screens, {work}"),
            beside,
            [ms, peer_ms],
            Target::AtMost(0.5),
        )
    };
    Ok(vec![
        row("first run", "Playwright Test's fullPage, recording and comparing", own_ms),
        row("the browser's part of that", "The same", floor_ms),
    ])
}

pub fn many_pages(shop: &Workshop) -> Result<Vec<Row>> {
    let few = if shop.full { 200 } else { 2 };
    let measure = |pages| {
        let [base, _] = articles(shop, pages)?;
        one_edited(shop, &base, pages).and_then(|_| one_edited(shop, &base, pages))
    };
    let ((few_ms, few_peak), (many_ms, many_peak)) = (measure(few)?, measure(10 * few)?);
    let (work, beside) = (format!("{} pages, one edited, base seen", 10 * few), format!("Itself with {few}"));
    let mut rows = vec![Row::timed(&work, &beside, [many_ms, few_ms], Target::AtMost(3.0))];
    rows.extend(peak_rows(&work, many_peak, few_peak.map(|peak| (&*beside, peak))));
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
    let (_, peak) = watch(gate.args(["--intended", "tall"]), &shop.file("run.log"), 0)?;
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
            0,
        )
    };
    let ((few_ms, few_peak), (many_ms, many_peak)) = (measure(few)?, measure(10 * few)?);
    let (work, beside) = (format!("{} views at {}", 10 * few, shop.size()), format!("Itself with {few}"));
    let mut rows = vec![Row::timed(&work, &beside, [many_ms, few_ms], Target::AtMost(11.0))];
    rows.extend(peak_rows(&work, many_peak, few_peak.map(|peak| (&*beside, peak))));
    Ok(rows)
}

/// The milliseconds that a command takes and, on Linux, the peak megabytes of its own process.
pub fn watch(command: &mut Command, log: &Path, code: i32) -> Result<(f64, Option<f64>)> {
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
    ensure!(
        child.wait()?.code() == Some(code),
        "the run did not exit with {code}:\n{}",
        fs::read_to_string(log)?
    );
    Ok((start.elapsed().as_secs_f64() * 1e3, peak))
}
