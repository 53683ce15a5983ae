use ground_gate_reports::Problem;

use crate::judge::problems;
use crate::load::LoadRecord;

fn new(base: &[&str], candidate: &[&str]) -> Vec<String> {
    let [base, candidate] = [base, candidate].map(|texts| LoadRecord {
        problems: texts.iter().map(|&text| (Problem::ConsoleError, text.into())).collect(),
        ..LoadRecord::default()
    });
    problems::new(&candidate, [&base].into_iter()).into_iter().map(|(_, text)| text.clone()).collect()
}

#[test]
fn a_rebuild_makes_no_old_problem_new() {
    let renamed = [
        ("/assets/index-BxK3a9Qz.js answered 404", "/assets/index-C_dE-fgh.js answered 404"),
        ("/main.3f9a1c07.chunk.css answered 404", "/main.12345678.chunk.css answered 404"),
        ("/chunk-5FQGJX7Z.js answered 404", "/chunk-ABKDEFGH.js answered 404"),
        ("/_astro/hero.Dk3s_0Za_Z1x9Qp.webp answered 404", "/_astro/hero.B7-xkQ2a_2gHt4n.webp answered 404"),
        ("/app.abc123.js answered 404", "/app.def456.js answered 404"),
        (
            "/static/9f86d081884c7d65/a-1a2b3c4d.js answered 404",
            "/static/60303ae22b998861/a-5e6f7a8b.js answered 404",
        ),
        ("/a.css?v=17 answered 404", "/a.css?v=18 answered 404"),
        ("failed at http://localhost/app.js:10:4", "failed at http://localhost/app.js:212:1800"),
        ("bad shader in app.js:10, line 4", "bad shader in app.js:11, line 19"),
        ("Error: no XR\n    at t (/a.js:1:2)", "Error: no XR\n    at Qe (/a.js:1:9)\n    at /b.js:3:3"),
        ("TypeError: t.start is not a function", "TypeError: Qe.start is not a function"),
        (
            "blob:http://localhost/0b1c2d3e-aaaa-4bbb-8ccc-123456789abc failed",
            "blob:http://localhost/ffffffff-1111-4222-9333-cba987654321 failed",
        ),
    ];
    for (old, renamed) in renamed {
        assert_eq!(new(&[old], &[renamed]), [""; 0]);
    }
}

#[test]
fn another_file_status_or_message_is_new() {
    let others = [
        ("/img/hero-portrait.png answered 404", "/img/hero-backdrop.png answered 404"),
        ("/img/photo1.png answered 404", "/img/photo2.png answered 404"),
        ("/fonts/Inter-SemiBold.woff2 answered 404", "/fonts/Inter-BoldCond.woff2 answered 404"),
        ("/js/MainMenu.js answered 404", "/js/Checkout3D.js answered 404"),
        ("/index-BxK3a9Qz.js answered 404", "/about-BxK3a9Qz.js answered 404"),
        ("/index-BxK3a9Qz.js answered 404", "/index-BxK3a9Qz.css answered 404"),
        ("/a.js answered 404", "/a.js answered 500"),
        ("/api?page=1 answered 404", "/api?page=2 answered 404"),
        ("TypeError: t.start is not a function", "TypeError: t.stop is not a function"),
        ("expected 3 lights", "expected 4 lights"),
    ];
    for (old, other) in others {
        assert_eq!(new(&[old], &[other]), [other]);
    }
}

#[test]
fn one_more_file_of_a_hashed_name_is_new() {
    let [one, two] = ["/chunk-5FQGJX7Z.js answered 404", "/chunk-7GQ2KD4M.js answered 404"];
    assert_eq!(new(&[one], &[one, two]), [two]);
    assert_eq!(new(&[one, two], &[two]), [""; 0]);
}
