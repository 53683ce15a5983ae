//! Whole runs of the exact suite: beside Playwright Test, and beside itself at a tenth of the views.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ground_gate::browser::Launch;
use ground_gate_server::{Server, Site};

use crate::table::{Row, Target};
use crate::workshop::{SOURCES, Workshop, run};

/// The gate on two ready folders, under a config of these cases.
fn gate(shop: &Workshop, cases: &str, [base, cand]: [&Path; 2]) -> Result<Command> {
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

pub fn beside_playwright(shop: &Workshop) -> Result<Vec<Row>> {
    let (pages, site) = (if shop.full { 12 } else { 2 }, shop.file("articles"));
    let article = fs::read_to_string(Path::new(SOURCES).join("site/article.html"))?;
    let mut cases = String::new();
    fs::create_dir(&site)?;
    for number in 0..pages {
        fs::write(site.join(format!("{number}.html")), article.replace("NUMBER", &number.to_string()))?;
        cases += &format!("[[case]]\nname = \"page-{number}\"\npath = \"/{number}.html\"\n");
    }
    let mut gate = gate(shop, &cases, [&site, &site])?;

    let runtime = tokio::runtime::Runtime::new()?;
    let server = runtime.block_on(Server::start(Site { root: site, ..Site::default() }))?;
    let browser = Launch::default().find()?;
    let playwright = |snapshots: &str| {
        let mut command = shop.node();
        command.args(["node_modules/@playwright/test/cli.js", "test", "--update-snapshots", snapshots]);
        command.env("BENCH_BROWSER", &browser).env("BENCH_URL", format!("http://{}", server.addr()));
        run(command.env("BENCH_DIR", shop.file("playwright")).env("BENCH_PAGES", pages.to_string()), 0)
    };
    let mut record_and_compare = || playwright("all").and_then(|_| playwright("none")).map(drop);
    let figures = shop.race(3, [&mut || run(&mut gate, 0).map(drop), &mut record_and_compare])?;
    let work = format!("An exact run over {pages} static pages, control included");
    Ok(vec![Row::timed(&work, "Playwright Test, recording and then comparing", figures, Target::AtMost(1.0))])
}

pub fn at_scale(shop: &Workshop) -> Result<Vec<Row>> {
    let sites = [shop.frame_site("base", 0.0)?, shop.frame_site("candidate", 0.01)?];
    let few = if shop.full { 4 } else { 1 };
    let measure = |views: usize| {
        let (size, numbers) = (shop.size(), Vec::from_iter(0..views));
        let case = format!(
            "[[case]]\nname = \"frame\"\npath = \"/frame.html\"\nviewports = [\"{size}@1\"]\nmatrix.view = {numbers:?}"
        );
        watch(gate(shop, &case, [&sites[0], &sites[1]])?.args(["--intended", "frame"]), &shop.file("run.log"))
    };
    let ((few_ms, few_peak), (many_ms, many_peak)) = (measure(few)?, measure(10 * few)?);
    let (work, beside) = (format!("{} views at {}", 10 * few, shop.size()), format!("Itself with {few}"));
    let mut rows = vec![Row::timed(&work, &beside, [many_ms, few_ms], Target::AtMost(11.0))];
    if let Some((many_peak, few_peak)) = many_peak.zip(few_peak) {
        for (beside, peer, most) in [(beside, few_peak, 1.25), ("The limit".into(), 400.0, 1.0)] {
            let work = format!("Peak memory of the gate's process, {work}");
            rows.push(Row {
                work,
                beside,
                figures: [many_peak, peer],
                unit: "MB",
                target: Target::AtMost(most),
            });
        }
    }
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
