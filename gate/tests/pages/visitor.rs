//! What a page meets: a mouse or a phone, cookies, and answers from files and from other hosts.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use axum::response::Redirect;
use axum::routing::get;
use ground_gate_reports::Verdict;
use serde_json::json;

use crate::whole::layouts;

fn check(case: &str, value: &str, wanted: &str) -> String {
    let name = value.replace(',', "");
    format!("[[check]]\nname = {name:?}\ncase = '{case}'\nvalue = {value:?}\nequals = {wanted:?}\n")
}

#[test]
fn a_desktop_has_a_mouse_and_a_phone_has_a_finger() {
    let config = [
        "path = '/visitor'\nviewports = ['160x90']\nemulate.cookies.user = 'a b'\nsteps = [{ click = 'button' }]\n",
        "[[scenario]]\nname = 'phone'\npath = '/visitor'\nemulate.phone = true\nsteps = [{ tap = 'button' }]\n",
        &check("site", "device().join()", "hover: hover,pointer: fine,desktop,160,user=a b,mouse"),
        &check("phone", "device().join(' ')", "hover: none pointer: coarse mobile 390  touchstart touch"),
    ];
    assert_eq!(layouts(&config.concat()).run_dists(&["--suite", "checks"]).exits(0).report().checks.len(), 2);
}

#[test]
fn the_window_and_the_screen_are_the_size_of_the_viewport() {
    let facts = "[outerWidth, outerHeight, screen.width, screen.height, screenX, screen.orientation.type]\
                 .concat(['display-mode: browser', 'max-device-width: 400px'].map((it) => matchMedia(`(${it})`).matches))";
    let config = [
        "path = '/visitor'\nviewports = ['1300x90@1.5']\n",
        "[[scenario]]\nname = 'phone'\npath = '/visitor'\nviewports = ['390x500']\nemulate.phone = true\n",
        "[[scenario]]\nname = 'resized'\npath = '/visitor'\nsteps = [{ resize = '200x300' }]\n",
        &check("site", &format!("{facts}.join(' ')"), "1300 90 1300 90 0 landscape-primary true false"),
        &check("phone", &format!("{facts}.join('/')"), "390/500/390/500/0/portrait-primary/true/true"),
        &check("resized", &format!("{facts}.join('+')"), "200+300+200+300+0+portrait-primary+true+true"),
    ];
    assert_eq!(layouts(&config.concat()).run_dists(&["--suite", "checks"]).exits(0).report().checks.len(), 3);
}

#[test]
fn routes_and_a_har_answer_pages_and_workers() {
    let entry = |method: &str, sent: &str, url: &str, content| {
        let headers = [json!({ "name": "Content-Encoding", "value": "br" })];
        let request = json!({ "method": method, "url": url, "postData": { "text": sent } });
        json!({ "request": request, "response": { "status": 200, "headers": headers, "content": content } })
    };
    let entries = [
        entry("POST", "1", "https://har.invalid/q", json!({ "text": "one" })),
        entry("POST", "second", "https://har.invalid/q", json!({ "text": "dHdv", "encoding": "base64" })),
        entry("GET", "", "http://localhost/level.css", json!({ "text": "recorded" })),
    ];
    let text = |request: &str| format!("fetch({request}).then((it) => it.text())");
    let worker = format!("{}.then(postMessage)", text("`https://api.invalid/v1/b`"));
    let config = [
        "path = '/visitor'\nviewports = ['160x90']\n[serve]\nhar = ['site.har']\n",
        "[[serve.route]]\nurl = 'https://api.invalid/v1/*'\nfile = 'answer.txt'\n",
        "[[serve.route]]\nurl = '/api/save'\nmethod = 'post'\nstatus = 201\n",
        &check(
            "site",
            &text("'https://api.invalid/v1/a/b?c', { method: 'PUT', credentials: 'include' }"),
            "routed",
        ),
        &check("site", "fetch('/api/save?x', { method: 'POST' }).then((it) => String(it.status))", "201"),
        &check("site", &text("'https://har.invalid/q', { method: 'POST', body: 'second' }"), "two"),
        &check("site", &text("'/level.css'"), ":root { --level: 1 }"),
        &check("site", "self.fromWorker", "routed"),
    ];
    let start = format!(
        "new Worker(URL.createObjectURL(new Blob(['{worker}']))).onmessage = (it) => self.fromWorker = it.data"
    );
    let sandbox = layouts(&format!("steps = [{{ evaluate = {start:?} }}]\n{}", config.concat()));
    sandbox
        .write("answer.txt", "routed")
        .write("site.har", format!("\u{feff}{}", json!({ "log": { "entries": entries } })));
    let report = sandbox.run_dists(&["--suite", "checks"]).exits(0).report();
    assert_eq!((report.checks.len(), report.blocked), (5, vec![]));

    sandbox.write("site.har", "PK").run_dists(&[]).exits(2).says("site.har").says("it is not a HAR");
}

#[test]
fn a_har_answers_only_what_it_recorded_however_a_browser_saved_it() {
    let entry = |path: &str, request: serde_json::Value, status: u16, range: &str, content| {
        let method = if request.is_null() { "GET" } else { "POST" };
        let request =
            json!({ "method": method, "url": format!("https://har.invalid/{path}"), "postData": request });
        let headers =
            Vec::from_iter((status == 206).then(|| json!({ "name": "Content-Range", "value": range })));
        json!({ "request": request, "response": { "status": status, "headers": headers, "content": content } })
    };
    let entries = [
        entry("q", json!({ "text": "{\"a\": 1, \"b\": 2}" }), 200, "", json!({ "text": "json" })),
        entry("q", json!({ "text": "", "_file": "sent" }), 200, "", json!({ "size": -1, "_file": "got" })),
        entry("lost", json!(null), 200, "", json!({ "size": -1 })),
        entry("film", json!(null), 206, "bytes 0-3/10", json!({ "text": "0123" })),
        entry("film", json!(null), 206, "bytes 2-9/10", json!({ "text": "23456789" })),
        entry("part", json!(null), 206, "bytes 6-9/10", json!({ "text": "6789" })),
    ];
    let answers = [
        ("q", "method: 'POST', body: JSON.stringify({ b: 2, a: 1 })", "200 json"),
        ("q", "method: 'POST', body: 'from a file'", "200 to a file"),
        ("q", "method: 'POST', body: 'other'", "refused"),
        ("lost", "", "refused"),
        ("film", "", "200 0123456789"),
        ("film", "headers: { range: 'bytes=3-5' }", "206 345"),
        ("film", "headers: { range: 'bytes=10-' }", "416 "),
        ("part", "headers: { range: 'bytes=-2' }", "206 89"),
        ("part", "headers: { range: 'bytes=1-' }", "refused"),
    ];
    let checks = answers.map(|(path, options, wanted)| {
        let told = "then(async (it) => `${it.status} ${await it.text()}`, () => 'refused')";
        check("site", &format!("fetch('https://har.invalid/{path}', {{ {options} }}).{told}"), wanted)
    });
    let sandbox = layouts(&format!(
        "path = '/visitor'\nviewports = ['160x90']\n[serve]\nhar = ['site.har']\n{}",
        checks.concat()
    ));
    sandbox.write("sent", "from a file").write("got", "to a file");
    sandbox.write("site.har", json!({ "log": { "entries": entries } }).to_string());
    let report = sandbox.run_dists(&["--suite", "checks"]).exits(0).report();
    assert_eq!(report.blocked, ["lost", "part", "q"].map(|path| format!("https://har.invalid/{path}")));
}

#[test]
fn an_allowed_host_is_asked_once_for_all_loads_and_must_answer() {
    let (runtime, asked) = (tokio::runtime::Runtime::new().unwrap(), Arc::new(AtomicU32::new(0)));
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let (host, count) = (listener.local_addr().unwrap(), asked.clone());
    let style = async move || {
        let red = 50 * count.fetch_add(1, Ordering::SeqCst);
        ([("content-type", "text/css")], format!("body {{ background: rgb({red} 0 0) }}"))
    };
    let app = axum::Router::new().route("/old", get(async || Redirect::to("/new"))).route("/new", get(style));
    runtime.spawn(axum::serve(listener, app).into_future());

    let sandbox =
        layouts(&format!("pages = ['same/*']\nviewports = ['160x90']\n[serve]\nallow_hosts = ['{host}']"));
    for side in ["base", "cand"] {
        sandbox.write(&format!("{side}/level.css"), format!("@import 'http://{host}/old';"));
    }
    sandbox.run_dists(&[]).exits(0);
    assert_eq!(asked.load(Ordering::SeqCst), 1);

    drop(runtime);
    let view = sandbox.run_dists(&["--only", "/same/masked"]).view("site");
    assert!(
        view.verdict == Verdict::Incomplete && view.reasons[0].contains("could not be reached"),
        "{view:?}"
    );
}
