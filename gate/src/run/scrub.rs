//! Takes secrets, and the queries of URLs, out of a report. It is uploaded, and its summary may be public.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use ground_gate_reports::Report;
use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::secrets::Secrets;

/// Fields that hold the gate's own words, or names from the config, by which a report is judged again.
const OWN: [&str; 9] =
    ["kind", "name", "case", "check", "rerun", "options", "base_options", "commit", "tree"];

static URL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?<start>\b[a-z]+://|(?:^|[\s"'(=])\.{0,2}/)(?<path>[^\s?#"']*)(?<rest>(?:\?|#[^\s"'=]*=)[^\s"']*[^\s"'.,;:)])?"#;
    Regex::new(pattern).expect("a valid pattern")
});
static USER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"://[^\s/?#@]+@").expect("a valid pattern"));
static POSITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(:\d+){2}$").expect("a valid pattern"));

/// A query becomes four digits of its checksum, so that two that differ still do. `kept` ones are the config's own.
fn without_queries(text: &str, kept: &BTreeSet<String>) -> String {
    let replace = |found: &Captures| {
        let Some(rest) = found.name("rest").map(|rest| rest.as_str()) else { return found[0].to_owned() };
        let (query, position) = rest.split_at(POSITION.find(rest).map_or(rest.len(), |it| it.start()));
        if kept.contains(query) {
            return found[0].to_owned();
        }
        let digits = blake3::hash(query.as_bytes()).to_hex();
        format!("{}?…{}{position}", &found[0][..found[0].len() - rest.len()], &digits[..4])
    };
    URL.replace_all(&USER.replace_all(text, "://"), replace).into()
}

/// Whether scrubbing would leave it as it is.
pub(super) fn is_public(text: &str, secrets: &Secrets) -> bool {
    secrets.mask(&without_queries(text, &BTreeSet::new())) == text
}

fn clean(value: &mut Value, scrubbed: &impl Fn(&str) -> String) -> bool {
    let any =
        |values: Vec<&mut Value>| values.into_iter().fold(false, |any, value| clean(value, scrubbed) | any);
    match value {
        Value::String(text) => std::mem::replace(text, scrubbed(text)) != *text,
        Value::Array(items) => any(items.iter_mut().collect()),
        Value::Object(fields) => any(fields
            .iter_mut()
            .filter(|(key, _)| !OWN.contains(&key.as_str()))
            .map(|(_, value)| value)
            .collect()),
        _ => false,
    }
}

fn clean_part<T: Serialize + DeserializeOwned>(
    part: &mut T,
    scrubbed: &impl Fn(&str) -> String,
) -> Result<()> {
    let mut value = serde_json::to_value(&*part)?;
    if clean(&mut value, scrubbed) {
        *part = serde_json::from_value(value).context("cannot take the secrets out of the report")?;
    }
    Ok(())
}

pub(super) fn scrub(report: &mut Report, secrets: &Secrets) -> Result<()> {
    let hosts_and_paths =
        report.blocked.iter().filter_map(|url| url.split(['?', '#']).next()).map(String::from);
    report.blocked = Vec::from_iter(BTreeSet::from_iter(hosts_and_paths));
    let query = |path: &str| path.find('?').map(|at| path[at..].to_owned());
    let urls = report.views.iter().flat_map(|row| row.page.iter().map(|page| &page.url).chain([&row.path]));
    let kept = BTreeSet::from_iter(urls.filter_map(|url| query(url)));
    let files = Vec::from_iter(report.files_mut().map(|name| name.clone()));

    let scrubbed = |text: &str| secrets.mask(&without_queries(text, &kept));
    // A row at a time, since a tree of JSON is many times the size of what it stands for.
    let mut views = std::mem::take(&mut report.views);
    views.iter_mut().try_for_each(|row| clean_part(row, &scrubbed))?;
    clean_part(report, &scrubbed)?;
    report.views = views;
    report.files_mut().zip(files).for_each(|(name, own)| *name = own);
    Ok(())
}

#[test]
fn queries_and_users_leave_urls_and_other_text_stays() {
    let scrubbed = |text| without_queries(text, &BTreeSet::from(["?id=a".into()]));
    for text in [
        "/api?key=made-up answered 404",
        "url(\"https://a.test/b.png?made-up\")",
        "wss://u:made-up@a.test/#t=made-up",
    ] {
        assert!(!scrubbed(text).contains("made-up"), "{}", scrubbed(text));
    }
    assert!(scrubbed("at run (/a.js?v=1:12:3)").ends_with(":12:3)"));
    assert_ne!(scrubbed("/a.png?v=1"), scrubbed("/a.png?v=2"));
    for text in
        ["Is it 1/2? Yes", "Is it at /docs? No", "site /iframe.html?id=a 9x9", "/docs#part", "a ? b : c"]
    {
        assert_eq!(scrubbed(text), text);
    }
}
