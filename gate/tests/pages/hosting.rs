//! What a site's host does besides serving its files.

use crate::site_map::site;

const PAGES: &str = "pages = ['*']\n";
const SCRIPTED: &str = "<p>Wait</p><script>document.querySelector('p').append(crossOriginIsolated)</script>";

#[test]
fn a_change_to_the_hosts_rules_alone_is_judged_by_what_it_does() {
    let isolated =
        "/*\n  Cross-Origin-Opener-Policy: same-origin\n  Cross-Origin-Embedder-Policy: require-corp\n";
    for (file, base, cand, code) in [
        ("_headers", "", "/*\n  Content-Security-Policy: script-src 'self'\n", 1),
        ("_headers", isolated, "", 1),
        ("_headers", "", "\u{feff}# Harmless\r\n/*\r\n  X-Robots-Tag: none\r\n", 0),
        ("_redirects", "", "/a /b 301!\n", 1),
        ("_redirects", "", "/gone /b 301\n/* /a.html 200\n", 0),
        ("_redirects", "", "/a /b 302 Country=nz\n", 3),
    ] {
        let sandbox = site(PAGES, &[("a.html", SCRIPTED, SCRIPTED), ("b.html", "B", "B")]);
        let run =
            sandbox.write(&format!("base/{file}"), base).write(&format!("cand/{file}"), cand).run_dists(&[]);
        assert_eq!(run.code, code, "{cand}\n{}", run.stdout);
    }
}

#[test]
fn a_url_of_the_sites_own_origin_is_answered_by_each_build() {
    let page = "<link rel=stylesheet href='https://own.example/a.css'>Words<script>import('https://own.example/a.js')</script>";
    let files = [
        ("CNAME", "own.example\n"),
        ("index.html", page),
        ("a.css", "* { color: red }"),
        ("a.js", "document.body.append(1)"),
    ];
    let sandbox = site(PAGES, &files.map(|(name, text)| (name, text, text)));
    assert!(sandbox.run_dists(&[]).exits(0).report().blocked.is_empty());
    sandbox.write("cand/a.js", "document.body.append(2)").run_dists(&[]).exits(1);
    sandbox.write("cand/a.js", files[3].1).write("cand/a.css", "* { color: blue }").run_dists(&[]).exits(1);
}

#[test]
fn a_link_in_the_output_is_followed_within_the_project() {
    let sandbox = site(PAGES, &[("index.html", "Words", "Words")]);
    for side in ["base", "cand"] {
        sandbox.write(&format!("{side}-pages/a.html"), side);
        std::os::unix::fs::symlink(
            format!("../{side}-pages/a.html"),
            sandbox.dir().join(side).join("a.html"),
        )
        .unwrap();
    }
    sandbox.run_dists(&[]).exits(1).reports("/a");
}
