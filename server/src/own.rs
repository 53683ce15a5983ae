//! The site's own address in production, by which its pages may name its files.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::ORIGIN;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// A URL where an attribute or `url(` begins with it.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)(\b(?:href|src|srcset|poster|action)=["']?|url\(["']?)(?:https?:)?//([\w.:-]+)([^\s"'<>)?#]*)"#,
    )
});
static STATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)(?:<loc>\s*|rel=["']?canonical["']?\s+href=["']?|og:url["']?\s+content=["']?)(https?://[\w.:-]+)"#,
    )
});

/// What a build says that its origin is: in `CNAME`, its sitemap or its home page.
pub fn stated_origin(root: &Path) -> Option<String> {
    let domain = std::fs::read_to_string(root.join("CNAME")).unwrap_or_default();
    let domain = domain
        .split_whitespace()
        .next()
        .map(|domain| format!("https://{}", domain.trim_start_matches('\u{feff}')));
    let stated = |file: &str| {
        let text = std::fs::read(root.join(file)).ok()?;
        String::from_utf8(STATED.captures(&text)?[1].into()).ok().filter(|origin| origin != ORIGIN)
    };
    domain.or_else(|| ["sitemap.xml", "sitemap-index.xml", "index.html"].into_iter().find_map(stated))
}

/// A page with its references to `origins` turned to the gate's, where their paths are the site's. They are then of the
/// page's own origin, as they are for a visitor.
pub fn localised(html: &[u8], origins: &[String], is_within: impl Fn(&str) -> bool) -> Vec<u8> {
    let replace = |found: &Captures| {
        let is_own = origins
            .iter()
            .any(|origin| origin.split("://").last().is_some_and(|host| host.as_bytes() == &found[2]));
        match is_own
            && is_within(str::from_utf8(&found[3]).ok().filter(|path| !path.is_empty()).unwrap_or("/"))
        {
            true => [&found[1], ORIGIN.as_bytes(), &found[3]].concat(),
            false => found[0].to_vec(),
        }
    };
    REFERENCE.replace_all(html, replace).into()
}
