//! The views that the gate adds.

use std::sync::{Arc, Mutex};

use ground_gate_reports::Verdict;

use super::{both, found, site};

#[test]
fn a_rule_is_seen_on_the_device_and_in_the_state_that_it_names() {
    found(&[
        ("narrow", "<style>@media (max-width: [200|150]px) { p { color: red } }</style><p>Text", "200x120@1"),
        (
            "dark",
            "<style>@media (prefers-color-scheme: dark) { i { color: [red|blue] } }</style><i>Text",
            "dark",
        ),
        (
            "print",
            "<style>@media print { [nav|main] { display: none } }</style><nav>Menu</nav><main>Text",
            "print",
        ),
        (
            "forced",
            "<style>@media (forced-colors) { b { border: [1|2]px solid } }</style><b>Text",
            "forced colours",
        ),
        (
            "menu",
            "<style>ul { display: none; color: [red|blue] } nav:hover ul { display: block }</style><nav>A<ul><li>B",
            "hover nav",
        ),
        (
            "focus",
            "<style>:root { --ring: [red|blue] } a:focus-visible { outline: solid var(--ring) }</style><a href=#a id=a>Link",
            "focus a#a",
        ),
        (
            "second",
            "<style>u:hover { color: [red|blue] } #logo { color: gray }</style><p><u id=logo>A</u></p><u id=more>B</u>",
            "hover u#more",
        ),
        ("press", "<style>.on:active { color: red }</style><b class='[on|]'>Buy</b>", "press b"),
    ]);
}

#[test]
fn a_hidden_element_is_opened_as_a_visitor_would_and_forced_if_nothing_does() {
    let list = format!(
        "<div style='height: 30px; width: 60px; overflow: auto'>{}<p id=last>[A|B]</div>",
        "<p>Item".repeat(5)
    );
    found(&[
        ("details", "<details><summary>More</summary>Ships in [two|three] days</details>", "click summary"),
        (
            "choice",
            "<select id=size style='width: 80px'><option>A<option>B<option>[Large|Larg]</select>",
            "force into view select#size",
        ),
        (
            "code",
            "<pre style='overflow: auto; width: 200px'><code>install --with-a-very-long-line-of-many-flags --[yes|no!]",
            "force into view pre",
        ),
        ("list", &list, "scroll to p#last"),
        (
            "error",
            "<p id=failed hidden>[Try again|undefined]</p><script>onoffline = () => failed.hidden = false</script>",
            "force into view p#failed",
        ),
    ]);
}

#[test]
fn a_script_is_followed_through_controls_dialogs_and_time() {
    let report = found(&[
        (
            "dead",
            "<button id=buy>Buy</button><script>buy.addEventListener('[click|clik]', () => buy.remove())</script>",
            "click button#buy",
        ),
        (
            "search",
            "<input id=q><script>q.oninput = () => q.value.[trim|strip]()</script>",
            "focus input#q + type shop",
        ),
        (
            "ask",
            "<button id=wipe>Wipe</button><script>wipe.onclick = () => confirm('Sure?') && wipe.after('[Done|NaN]')</script>",
            "answer OK + click button#wipe",
        ),
        (
            "late",
            "<script>setTimeout(() => document.body.append('[Hello|null]'), 40000)</script>",
            "a minute",
        ),
    ]);
    assert!(
        report.edits.iter().all(|edit| edit.fate == ground_gate_reports::Fate::Differs),
        "{:#?}",
        report.edits
    );
}

#[test]
fn an_added_view_can_be_run_by_its_name_kept_as_a_case_and_turned_off() {
    let sandbox = site("", [("index", "<style>b:hover { color: [red|blue] }</style><b>Buy</b>")]);
    let run = sandbox.run_dists(&[]);
    let added =
        run.exits(1).reports("1 edit: 1 seen. The gate added 1 view").view("site / 240x120@1 + hover b");
    let rerun = shell_words::split(&added.rerun).unwrap();
    let alone = sandbox.run(&Vec::from_iter(rerun[2..].iter().map(String::as_str))).exits(1).report();
    assert_eq!(Vec::from_iter(alone.views.iter().map(|row| &row.name)), [&added.name]);

    let config = sandbox.read("ground-gate.toml") + "explore = false\n";
    sandbox.write("ground-gate.toml", &config);
    sandbox
        .run_dists(&[])
        .exits(0)
        .reports("1 edit: 1 not seen.")
        .reports("adds no views of its own to site");
    sandbox.write("ground-gate.toml", config + &added.added.unwrap());
    assert_eq!(sandbox.run_dists(&[]).exits(1).view("site-240x120-1-hover-b").verdict, Verdict::Fail);
}

#[test]
fn a_route_that_is_no_file_is_opened_and_a_page_that_no_case_takes_is_not() {
    let app = "<a href=/about>About</a><script>location.pathname == '/about' && document.body.append('[Us|null]')</script>";
    let sandbox = site("[serve]\nspa = true", [("index", app), ("terms", "[Free|Paid]")]);
    let run = sandbox.edit("ground-gate.toml", "pages = ['**']", "").run_dists(&[]);
    assert_eq!(run.view("site 240x120@1 + open /about").verdict, Verdict::Fail);
    run.reports("1 not seen").reports("no case takes its page");
}

#[test]
fn a_link_to_a_part_that_is_gone_and_a_broken_link_of_a_script_fail() {
    let made = "<nav id=menu></nav><script>menu.innerHTML = '<a href=/[terms|tersm]>Terms</a>'</script>";
    let pages =
        [("index", "<a href=terms#fees>Fees</a>"), ("terms", "<p id=[fees|costs]>Fees"), ("menu", made)];
    let run = site("", pages).run_dists(&[]);
    assert_eq!(run.exits(1).view("site / 240x120@1").broken_links, ["/terms#fees"]);
    assert_eq!(run.view("site /menu 240x120@1").broken_links, ["/tersm"]);
    let added = Vec::from_iter(run.report().views.into_iter().filter(|row| row.added.is_some()));
    assert!(!added.is_empty() && added.iter().all(|row| row.verdict == Verdict::Pass));
}

#[test]
fn exploring_sends_an_allowed_host_nothing_but_get_and_opens_no_window() {
    let (runtime, asked) = (tokio::runtime::Runtime::new().unwrap(), Arc::new(Mutex::new(Vec::new())));
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let (host, log) = (listener.local_addr().unwrap(), asked.clone());
    let note = move |method: axum::http::Method, uri: axum::http::Uri| {
        log.lock().unwrap().push(format!("{method} {uri}"));
        async {}
    };
    runtime.spawn(axum::serve(listener, axum::Router::new().fallback(note)).into_future());
    let sandbox = site(
        &format!("[serve]\nallow_hosts = ['{host}']"),
        [("index", "<button>Order</button><script src=a.js></script>")],
    );
    let ask = |method| {
        format!("fetch('http://{host}/order', {{ method: '{method}', mode: 'no-cors' }}).catch(() => [0|1]);")
    };
    let script = format!(
        "{} {} open('http://{host}/window'); navigator.sendBeacon('http://{host}/beacon'); location = 'http://{host}/away'",
        ask("POST"),
        ask("GET")
    );
    both(&sandbox, "a.js", &format!("document.querySelector('button').onclick = () => {{ {script} }}"));
    sandbox.run_dists(&[]).exits(0).view("site / 240x120@1 + click button");
    assert_eq!(*asked.lock().unwrap(), ["GET /order"]);
}

#[test]
fn a_key_that_a_script_names_is_pressed_and_a_script_that_is_gone_is_missed() {
    let keys = "<script>onkeydown = (event) => event.ctrlKey && event.key == '[k|j]' && document.body.append('Search')</script>";
    let sandbox = site(
        "",
        [
            ("keys", keys),
            ("lazy", "<button id=map>Map</button><script>map.onclick = () => import('./map.js')</script>"),
        ],
    );
    let run = sandbox.write("base/map.js", "").run_dists(&[]);
    for name in ["site /keys 240x120@1 + key Control+k", "site /lazy 240x120@1 + click button#map"] {
        assert_eq!(run.view(name).verdict, Verdict::Fail);
    }
}

#[test]
fn on_a_page_that_differs_only_a_control_that_does_something_else_gets_a_row() {
    let page =
        "<p>[Old|New] <button id=a>A</button><button id=b>B</button><button id=made-up-token>C</button>
        <script>a.onclick = () => a.remove(); b.[onclick|onclik] = () => b.remove()</script>";
    let sandbox = site("", [("index", page)]);
    sandbox.write(
        "base/index.html",
        sandbox.read("base/index.html").replace("made-up-token>", "made-up-token onclick=remove()>"),
    );
    let args = ["run", "--base-dist", "base", "--cand-dist", "cand", "--out", "../out"];
    let run =
        sandbox.outcome(sandbox.command().env("API_TOKEN", "made-up-token").args(args).output().unwrap());
    let names = Vec::from_iter(run.exits(1).report().views.into_iter().map(|row| row.name));
    assert_eq!(names, ["site / 240x120@1", "site / 240x120@1 + click button#b"]);
}

#[test]
fn what_a_script_or_an_attribute_does_to_a_style_is_seen_in_its_state() {
    let made =
        |markup: &str| format!("<script>document.body.insertAdjacentHTML('beforeend', '{markup}')</script>");
    let utility = "<style>.pad { margin: 2px } @media print { .loud { color: red } }</style>";
    found(&[
        ("class", &format!("{utility}{}", made("<i class=\"pad[ loud|]\">Buy</i>")), "print"),
        ("made", &made("<style>b:hover { color: [red|blue] }</style><b>Buy</b>"), "hover b"),
        (
            "tip",
            "<style>u:hover::after { content: attr(data-tip) }</style><u data-tip=[Help|null]>?</u>",
            "hover u",
        ),
        (
            "first",
            "<style>s { color: [red|blue] } @media (min-width: 220px) { s { color: gray } }</style><s>Old</s>",
            "219x120@1",
        ),
        (
            "off",
            "<button id=go style='all: unset' [|disabled] onclick=this.remove()>Go</button>",
            "click button#go",
        ),
    ]);
}

#[test]
fn a_listener_for_a_double_or_a_right_click_is_set_off() {
    found(&[
        ("twice", "<p id=a>Text<script>a.ondblclick = () => a.append('[A|B]')</script>", "double-click p#a"),
        (
            "menu",
            "<p id=b>Text<script>b.addEventListener('contextmenu', () => b.append('[C|D]'))</script>",
            "right-click p#b",
        ),
    ]);
}
