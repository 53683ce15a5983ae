//! Firefox, alone and beside Chrome.

use std::io::ErrorKind;
use std::net::TcpListener;

use ground_gate_reports::{Fate, Verdict, Why};

use crate::support::Sandbox;

/// A case for each page. In its markup and its files, `{{old|new}}` is what each build has.
fn site(config: &str, files: &[(&str, &str)]) -> Sandbox {
    let (sandbox, choice) = (Sandbox::new(), regex::Regex::new(r"\{\{(.*?)\|(.*?)\}\}").unwrap());
    let mut config = format!("version = 1\nsoftware.allow = true\n{config}\n");
    for (file, text) in files {
        let page = file.strip_suffix(".html");
        let head = if page.is_some() { "<!doctype html><title>Page</title><h1>Page</h1>" } else { "" };
        for (side, own) in [("base", "$1"), ("cand", "$2")] {
            sandbox.write(&format!("{side}/{file}"), format!("{head}{}", choice.replace_all(text, own)));
        }
        config.extend(
            page.map(|name| {
                format!("[[case]]\nname = '{name}'\npath = '/{file}'\nviewports = ['320x200']\n")
            }),
        );
    }
    sandbox.write("ground-gate.toml", config);
    sandbox
}

#[test]
fn a_commit_that_breaks_only_firefox_fails_and_chrome_is_said_to_be_unaffected() {
    let site = site(
        "browsers = ['chrome', 'firefox']",
        &[
            ("css.html", "<style>h1{{|:not(:-webkit-any(p))}} { color: teal }</style>"),
            (
                "script.html",
                "<script>document.title = {{'a'|'a' + navigator.userAgentData.brands.slice(9)}}</script>",
            ),
            (
                "hover.html",
                "<style>@supports (-moz-appearance: none) { a:hover { color: {{red|green}} } }</style><a href='#'>Link</a>",
            ),
        ],
    );
    let run = site.run_dists(&[]);
    run.exits(1).reports("In script 320x200@1 firefox. Chrome was not affected.");
    let rows = run.report().views;
    for row in rows.iter().filter(|row| row.verdict != Verdict::Pass) {
        assert_eq!((&*row.browser, row.unaffected.as_deref()), ("Firefox", Some("Chrome")), "{row:#?}");
    }
    for failed in ["css 320x200@1 firefox", "script 320x200@1 firefox", "hover 320x200@1 firefox + hover"] {
        assert!(
            rows.iter().any(|row| row.name.starts_with(failed) && row.verdict == Verdict::Fail),
            "{failed}"
        );
    }
    // The report's own command takes that view alone.
    let again = site.run_dists(&["--only", "css 320x200@1 firefox"]);
    assert_eq!(again.exits(1).report().views.len(), 1);
}

#[test]
fn what_bidi_has_no_command_for_is_seen_and_repeats() {
    let draw =
        "onmessage = ({ data }) => setTimeout(() => postMessage(data + Date.now() + Math.random()), 900)";
    let ask = |url: &str| {
        format!(
            "<script>const w = new Worker({url}); w.onmessage = (e) => document.body.append(e.data); w.postMessage('{{{{a|b}}}}')</script>"
        )
    };
    let fade = "<style>@keyframes in { from { opacity: 0 } } p { animation: in 1s 1s both; color: {{red|blue}} }</style>";
    let site = site(
        "",
        &[
            ("blur.html", "<div style='position: fixed; inset: 0; backdrop-filter: blur({{2|3}}px)'></div>"),
            ("worker.html", &ask("'w.js', { type: 'module' }")),
            ("w.js", draw),
            (
                "turns.html",
                "<style>@keyframes turn { to { rotate: 1turn } }</style><p style='animation: turn 0.7s infinite'>Word{{s|y}}",
            ),
            ("sandbox.html", &format!("<iframe sandbox srcdoc='{fade}<p>Text'></iframe>")),
            (
                "sound.html",
                "<script>onclick = () => new AudioContext().resume().then(() => document.body.append('{{A|B}}'))</script>",
            ),
            (
                "frames.html",
                "{{A|B}}<iframe loading=lazy src=https://a.invalid></iframe><iframe src=mailto:a@a.invalid></iframe>",
            ),
            ("own.html", "<script>import('https://own.example/own.js')</script>"),
            ("own.js", "document.body.append('{{A|B}}')"),
            ("CNAME", "own.example"),
            ("blob.html", &ask(&format!("URL.createObjectURL(new Blob(['{draw}']))"))),
            (
                "details.html",
                "<style>::details-content { opacity: 0; transition: 1s } [open]::details-content { opacity: 1 }</style><details id=d><summary>Q</summary>{{A|B}}</details><script>setTimeout(() => d.open = true, 500)</script>",
            ),
            (
                "closed.html",
                &format!("<div><template shadowrootmode=closed>{fade}<p>Text</p></template></div>"),
            ),
        ],
    );
    site.edit("ground-gate.toml", "viewports", "explore = false\nviewports");
    site.edit("ground-gate.toml", "'/sound.html'", "'/sound.html'\nsteps = [{ click = 'h1' }]");
    let report = site.run_dists(&["--browser", "firefox"]).exits(1).report();
    assert!(report.machine.browser.starts_with("Firefox/"));
    // Each has also repeated itself.
    for row in &report.views {
        assert!(row.is_excusable() && row.differs(), "{row:#?}");
    }
}

#[test]
fn what_firefox_cannot_judge_is_incomplete_by_name_and_no_request_leaves() {
    let outside = TcpListener::bind("127.0.0.1:0").unwrap();
    outside.set_nonblocking(true).unwrap();
    let host = outside.local_addr().unwrap();
    let site = site(
        "[[case]]\nname = 'phone'\npath = '/code.html'\nemulate.phone = true",
        &[
            ("gpu.html", "<script>navigator.gpu?.requestAdapter()</script>"),
            ("code.html", "<script>1; function later() { return {{1|2}} }</script>"),
            ("bar.html", "<style>::-webkit-scrollbar { background: {{red|blue}} }</style>"),
            (
                "away.html",
                &format!(
                    "<img src='http://{host}/a.png'><script>fetch('https://{host}').catch(() => {{}}); new WebSocket('ws://{host}')</script>"
                ),
            ),
        ],
    );
    let run = site.run_dists(&["--browser", "firefox"]);
    run.exits(3);
    for (case, words) in [("gpu", "cannot draw with WebGPU"), ("phone", "cannot lay a page out as a phone")] {
        let row = run.view(case);
        assert!(row.verdict == Verdict::Incomplete && row.reasons.concat().contains(words), "{row:#?}");
    }
    for words in ["which functions ran", "-webkit-"] {
        let says = |why: &Why| matches!(why, Why::Browser { lack } if lack.contains(words));
        assert!(
            run.report().edits.iter().any(|edit| edit.fate == Fate::Unseen && edit.why.iter().any(says)),
            "{words}"
        );
    }
    assert_eq!(run.view("away").verdict, Verdict::Pass);
    assert_eq!(outside.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
