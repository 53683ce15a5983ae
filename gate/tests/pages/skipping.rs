//! A load that is left out must never hide a change.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use ground_gate_reports::{Report, Verdict};

use crate::site_map::site;
use crate::support::{Sandbox, tile_png};

const PAGES: &str = "pages = ['*']\n";

/// Each page with its verdict, and what was left unloaded.
fn rows(report: &Report) -> Vec<(String, Verdict, &'static str)> {
    let row = |row: &ground_gate_reports::ViewRow| {
        let seen = row.seen.clone().unwrap_or_default();
        let left =
            [(seen.not_loaded, "both"), (seen.same_bytes, "same base"), (seen.base_remembered, "known base")];
        (row.path.clone(), row.verdict, left.into_iter().find(|(is, _)| *is).map_or("", |(_, what)| what))
    };
    report.views.iter().filter(|row| row.added.is_none()).map(row).collect()
}

/// Runs the base against itself, so that every page is remembered.
fn remembered(keys: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = site(keys, &Vec::from_iter(files.iter().map(|&(name, text)| (name, text, text))));
    sandbox.run_dists(&[]).exits(0);
    sandbox
}

#[test]
fn only_what_an_edit_reaches_is_loaded_and_fresh_loads_all() {
    let sandbox = site(PAGES, &[("a.html", "A", "A"), ("b.html", "B", "B<!-- edited -->")]);
    let left = |flags: &[&str]| {
        Vec::from_iter(rows(&sandbox.run_dists(flags).exits(0).report()).into_iter().map(|row| row.2))
    };
    assert_eq!(left(&[]), ["same base", ""]);
    sandbox.write("cand/b.html", "B<!-- again -->");
    assert_eq!(left(&[]), ["both", "known base"]);
    assert!(
        fs::read_to_string(sandbox.out().join("report.md"))
            .unwrap()
            .contains("not loaded: both builds give it")
    );
    assert_eq!(left(&["--fresh"]), ["", ""]);
    sandbox.gate(&["cache", "prune", "--all"]).exits(0).says("Forgot");
    assert_eq!(left(&[]), ["same base", ""]);
}

#[test]
fn whatever_a_page_fetched_and_however_it_is_loaded_when_that_changes() {
    let shows = |code: &str| {
        format!("Page<script>const show = (text) => document.body.append(text); {code}</script>")
    };
    let fetches = |url: &str| shows(&format!("fetch('{url}').then((it) => it.text()).then(show)"));
    let pages = [
        ("absent", shows("fetch('in/new.txt').then((it) => show(it.status))")),
        ("cached-1", "<link rel=stylesheet href=in/a.css>One".into()),
        ("cached-2", "<link rel=stylesheet href=in/a.css>Two".into()),
        ("frame", "Page<iframe src=in/frame.html></iframe>".into()),
        ("gone", fetches("in/gone.txt")),
        ("icon", "<link rel=icon href=in/icon.png>Page".into()),
        ("late", shows("setTimeout(() => import('./in/late.js').then((it) => show(it.default)), 2000)")),
        (
            "lazy",
            "Page<div style=height:5000px></div><img loading=lazy width=20 height=20 src=in/lazy.png>".into(),
        ),
        ("query", fetches("in/query.txt?v=1")),
        ("redirect", shows("fetch('in/folder').then((it) => show(it.url))")),
        (
            "service",
            shows(
                "navigator.serviceWorker.register('in/service.js'); navigator.serviceWorker.onmessage = (it) => show(it.data)",
            ),
        ),
        ("unrelated", "Page".into()),
        ("worker", shows("new Worker('in/worker.js').onmessage = (it) => show(it.data)")),
    ];
    let service = "oninstall = (it) => it.waitUntil(Promise.all([fetch('service.txt').then((it) => it.text()), \
        clients.matchAll({ includeUncontrolled: true })]).then(([text, all]) => all.map((it) => it.postMessage(text))))";
    let changes = [
        ("in/b.css", "body { color: red }", "body { color: blue }"),
        ("in/frame.html", "One", "Two"),
        ("in/gone.txt", "One", ""),
        ("in/late.js", "export default 1", "export default 2"),
        ("in/new.txt", "", "New"),
        ("in/query.txt", "One", "Two"),
        ("in/folder/index.html", "One", ""),
        ("in/folder.html", "", "One"),
        ("in/service.txt", "One", "Two"),
        ("in/imported.js", "postMessage(1)", "postMessage(2)"),
    ];
    let names = pages.each_ref().map(|(name, _)| format!("{name}.html"));
    let mut files =
        Vec::from_iter(names.iter().zip(&pages).map(|(name, (_, text))| (&**name, &**text, &**text)));
    files.extend(
        [
            ("in/a.css", "@import 'b.css';"),
            ("in/worker.js", "importScripts('imported.js')"),
            ("in/service.js", service),
        ]
        .map(|(name, text)| (name, text, text)),
    );
    files.extend(changes);
    let sandbox = site("pages = ['*', '!in/**', '!in/']\nfull_page = true\nexplore = false", &files);
    for (side, red) in [("base", 0), ("cand", 255)] {
        sandbox
            .write(&format!("{side}/in/icon.png"), tile_png(red))
            .write(&format!("{side}/in/lazy.png"), tile_png(red));
    }
    sandbox.run(&["--base-dist", "base", "--cand-dist", "base", "--jobs", "1"]).exits(0);
    let rows = rows(&sandbox.run_dists(&[]).report());
    let passed = Vec::from_iter(rows.iter().filter(|row| row.1 != Verdict::Fail).map(|row| &*row.0));
    assert!(rows.len() == pages.len() && passed == ["/unrelated"], "{rows:?}");
}

#[test]
fn a_script_that_only_a_click_loads_is_still_found() {
    let page = "<button onclick=\"import('./lazy.js').then((it) => it.show())\">More</button>";
    let script = "export const show = () => document.body.append('One')";
    let sandbox = remembered(PAGES, &[("a.html", page), ("lazy.js", script)]);
    sandbox.edit("cand/lazy.js", "One", "Two").run_dists(&[]).exits(1).says("+ click button");
}

#[test]
fn a_header_a_route_and_a_mount_can_each_lead_a_page_to_a_file_that_differs() {
    let fetches = |first: &str| {
        format!(
            "Page<script>{first}.then((name) => fetch(name ?? 'same.txt')).then((it) => it.text()).then((text) => document.body.append(text))</script>"
        )
    };
    let ways = [
        (
            "fetch('same.txt').then((it) => it.headers.get('x-next'))",
            "[serve.headers]\nx-next = 'same.txt'",
            "ground-gate.toml",
        ),
        (
            "fetch('api').then((it) => it.text())",
            "[[serve.route]]\nurl = '/api'\nfile = 'm/next.txt'",
            "m/next.txt",
        ),
        ("fetch('m/next.txt').then((it) => it.text())", "[serve.mounts]\n'/m' = 'm'", "m/next.txt"),
    ];
    for (first, keys, file) in ways {
        let page = fetches(first);
        let files = [("a.html", &*page, &*page), ("same.txt", "Same", "Same"), ("other.txt", "One", "Two")];
        let sandbox = site(&format!("{PAGES}explore = false\n{keys}"), &files);
        sandbox.write("m/next.txt", "same.txt").run_dists(&[]).exits(0);
        assert_eq!(rows(&sandbox.run_dists(&[]).report())[0].2, "both", "{keys}");
        sandbox.edit(file, "same.txt", "other.txt").run_dists(&[]).exits(1);
    }
}

#[test]
fn a_page_that_asks_an_allowed_host_is_always_loaded() {
    let (host, runtime) = (Sandbox::new(), tokio::runtime::Runtime::new().unwrap());
    host.write("next.txt", "same.txt");
    let server = ground_gate_server::Server::start(ground_gate_server::Site {
        root: host.dir(),
        ..Default::default()
    });
    let server = runtime.block_on(server).unwrap();
    let read = "then((it) => it.text())";
    let page = format!(
        "Page<script>fetch('http://{}/next.txt').{read}.then(fetch).{read}.then((it) => document.body.append(it))</script>",
        server.addr()
    );
    let files = [("a.html", &*page, &*page), ("same.txt", "Same", "Same"), ("other.txt", "One", "Two")];
    let sandbox =
        site(&format!("{PAGES}explore = false\n[serve]\nallow_hosts = ['{}']", server.addr()), &files);
    sandbox.run_dists(&[]).exits(0);
    host.write("next.txt", "other.txt");
    sandbox.run_dists(&[]).exits(1);
}

#[test]
fn a_check_is_remembered_until_its_page_changes() {
    let check = "[[check]]\nname = 'short'\ncase = 'site'\nvalue = 'document.body.innerText.length'\nmax = 3";
    let sandbox = remembered(check, &[("index.html", "One")]);
    assert!(sandbox.run_dists(&[]).exits(0).check("short").seen.unwrap().not_loaded);
    sandbox.write("cand/index.html", "Longer");
    assert_eq!(sandbox.run_dists(&["--suite", "checks"]).check("short").verdict, Some(Verdict::Fail));
    sandbox
        .write("cand/index.html", "One")
        .edit("ground-gate.toml", "max = 3", "max = 2")
        .run_dists(&[])
        .exits(1);
}

#[test]
fn a_run_that_is_killed_has_remembered_what_it_certified() {
    let stuck = "B<script>for (;;);</script>";
    let sandbox = site(PAGES, &[("a.html", "A", "A"), ("b.html", "B", stuck)]);
    let mut gate = sandbox.command();
    let gate = gate
        .args(["run", "--base-dist", "base", "--cand-dist", "cand", "--jobs", "1"])
        .stderr(Stdio::piped());
    let mut gate = gate.spawn().unwrap();
    assert!(BufReader::new(gate.stderr.take().unwrap()).lines().any(|line| line.unwrap().contains("PASS")));
    gate.kill().and_then(|()| gate.wait()).unwrap();
    assert_eq!(rows(&sandbox.write("cand/b.html", "B ").run_dists(&[]).report())[0].2, "both");
}
