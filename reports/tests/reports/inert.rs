//! Text from pages, configs and commits stays text, as real parsers read each format.

use std::path::Path;

use ground_gate_reports::{Report, html, junit, markdown, markdown_text, plain, summary};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event, Options, Parser};
use serde_json::Value;

use crate::SCHEMA_1;

const HOSTILE: &str =
    "::error::a|b </script><img src=x> *c* ``` [d](e) \u{1b}[31m\u{202e}\r##[group]\u{ffff}{{script}}";

/// The markup of a page as GitHub's dialect reads it, and its text.
fn parsed(page: &str) -> (Vec<String>, String) {
    let dialect = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH
        | Options::ENABLE_GFM;
    let (mut markup, mut text) = (Vec::new(), String::new());
    for event in Parser::new_ext(page, dialect) {
        match event {
            Event::Text(part) => text.push_str(&part),
            other => markup.push(format!("{other:?}")),
        }
    }
    (markup, text)
}

/// The sample, with `text` before each of its free texts.
fn saying(text: &str) -> Report {
    fn spread(value: &mut Value, key: &str, text: &str) {
        const FREE: &str = "name case check label subject renderer browser os reasons notes first_diverged rerun about \
            value base_value limit reason details message from class_from matrix views warnings not_verified blocked manual";
        match value {
            Value::String(own) if FREE.split(' ').any(|free| free == key) => own.insert_str(0, text),
            Value::Array(items) => items.iter_mut().for_each(|item| spread(item, key, text)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| spread(field, key, text)),
            _ => {}
        }
    }
    let mut report = serde_json::from_str(SCHEMA_1).unwrap();
    spread(&mut report, "", text);
    serde_json::from_value(report).unwrap()
}

#[track_caller]
fn assert_safe_in_a_log(text: &str) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{text}");
    assert!(!text.contains("##[") && !text.lines().any(|line| line.trim_start().starts_with("::")), "{text}");
}

#[test]
fn hostile_text_adds_no_markup_to_report_md() {
    for end in ["", "\n```\n::warning::\n# "] {
        let page = markdown(&saying(&format!("{HOSTILE}{end}")));
        let tame = markdown(&saying(&format!("tame{}", end.replace(|c| c != '\n', "x"))));
        let (markup, text) = parsed(&page);
        assert_eq!(markup, parsed(&tame).0);
        assert!(
            text.contains(r"::error::a|b </script><img src=x> *c* ``` [d](e) \u{1b}[31m\u{202e}\r##[group]")
        );
        assert_safe_in_a_log(&page);
    }
}

#[test]
fn hostile_text_stays_text_in_the_terminal_in_junit_and_in_html() {
    let report = saying(&format!("{HOSTILE}\n::warning::"));
    assert_safe_in_a_log(&summary(&report, Path::new("report.md")));

    let xml = junit(&report);
    assert_safe_in_a_log(&xml);
    let document = roxmltree::Document::parse(&xml).unwrap();
    let name = plain(&report.views[0].name);
    assert!(document.descendants().any(|node| node.attribute("name") == Some(&name)));

    assert_eq!(html(&report).matches('<').count(), html(&saying("tame")).matches('<').count());
}

#[test]
fn ordinary_text_is_left_as_it_is() {
    for text in [
        "ERROR: 0:12: 'cloud_density' : undeclared identifier",
        "home 1277x719@1.5 gloss=0.3 (HEAD~1) a < b && c * d, v[0] > -1",
        r"-0.5 of std::vector in C:\site, 100% été",
    ] {
        assert_eq!(markdown_text(text), text);
        assert_eq!(plain(text), text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_reads_back_the_same(text in r"([-+*_`~$#:;&|<>=!^@.()\[\]\\/ 1aé]|amp;|::|\]\(){1,12}") {
        let text = text.trim();
        prop_assume!(!text.is_empty());
        for frame in ["X", "- X", "- [ ] X", "> X", "## X", "| h |\n| - |\n| X |"] {
            let (markup, read) = parsed(&frame.replace('X', &markdown_text(text)));
            let (expected_markup, expected) = parsed(frame);
            prop_assert_eq!(markup, expected_markup);
            prop_assert_eq!(read.replace('\u{2060}', ""), expected.replace('X', text));
        }
        assert_safe_in_a_log(&plain(text));
        assert_safe_in_a_log(&markdown_text(text));
    }
}
