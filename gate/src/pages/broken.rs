//! The links that lead nowhere in the candidate, and are not such links of the base.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use ground_gate_scenes::Route;
use ground_gate_server::{ORIGIN, Site};
use url::Url;

use super::find::{files, is_html, url_of};
use super::links::{anchors, canonical};

struct Broken {
    /// Its canonical URL.
    page: String,
    written: String,
    /// From the site's root.
    path: String,
}

/// What is outside `base_path` may be another site's.
fn broken_in(site: &Site, routes: &[Route]) -> Result<Vec<Broken>> {
    let redirects = std::fs::read_to_string(site.root.join("_redirects")).unwrap_or_default();
    let rules = redirects.lines().filter_map(|line| line.split_whitespace().next());
    let rules = Vec::from_iter(rules.chain(routes.iter().map(|route| route.url.as_str())));
    let has_rule = |path: &str| {
        rules.iter().filter(|rule| rule.starts_with('/')).any(|rule| match rule.split_once(['*', ':', '?']) {
            Some((start, _)) => path.starts_with(start),
            None => canonical(path) == canonical(rule),
        })
    };
    let (answers, mut known, mut broken) = (site.link_test()?, BTreeMap::new(), Vec::new());
    for file in files(&site.root)?.iter().filter(|file| is_html(file)) {
        let own = url_of(file);
        let at = Url::parse(&format!("{ORIGIN}{}{own}", site.base_path))?;
        for (written, path) in anchors(&std::fs::read(site.root.join(file))?, &at) {
            let Some(inner) = path.strip_prefix(&site.base_path).filter(|it| it.starts_with('/')) else {
                continue;
            };
            if !*known.entry(path.clone()).or_insert_with(|| answers(&path) || has_rule(&path)) {
                broken.push(Broken { page: canonical(&own), written, path: inner.into() });
            }
        }
    }
    Ok(broken)
}

/// By the canonical URL of each page, the paths of its new broken links.
pub(super) fn newly_broken(
    [base, cand]: [&Site; 2],
    routes: &[Route],
) -> Result<BTreeMap<String, BTreeSet<String>>> {
    let now = broken_in(cand, routes)?;
    let before = if now.is_empty() { Vec::new() } else { broken_in(base, routes)? };
    let paths = BTreeSet::from_iter(before.iter().map(|link| canonical(&link.path)));
    // A relative link in a footer has another path on each new page.
    let written = BTreeSet::from_iter(before.iter().map(|link| &link.written));
    let mut new: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for link in
        now.iter().filter(|link| !paths.contains(&canonical(&link.path)) && !written.contains(&link.written))
    {
        new.entry(link.page.clone()).or_default().insert(link.path.clone());
    }
    Ok(new)
}
