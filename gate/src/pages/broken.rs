//! The links that lead nowhere in the candidate, and are not such links of the base.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use ground_gate_scenes::Route;
use ground_gate_server::{ORIGIN, Routes, Site};
use percent_encoding::percent_decode_str;
use url::Url;

use super::find::{files, is_html, url_of};
use super::links::{anchors, canonical, named_parts};

struct Broken {
    /// Its canonical URL.
    page: String,
    written: String,
    /// From the site's root.
    path: String,
}

/// Which links lead nowhere in one build.
pub struct LinkTest {
    served: Routes,
    base_path: String,
    /// What the config's routes answer.
    rules: Vec<String>,
}

impl LinkTest {
    pub fn new(site: &Site, routes: &[Route]) -> Result<Self> {
        let rules = routes.iter().map(|route| route.url.as_str()).filter(|rule| rule.starts_with('/'));
        Ok(Self {
            served: site.routes()?,
            base_path: site.base_path.clone(),
            rules: rules.map(Into::into).collect(),
        })
    }

    /// What is outside `base_path` may be another site's.
    pub fn is_broken(&self, path: &str) -> bool {
        let has_rule = |rule: &String| match rule.split_once(['*', ':', '?']) {
            Some((start, _)) => path.starts_with(start),
            None => canonical(path) == canonical(rule),
        };
        path.strip_prefix(&self.base_path).is_some_and(|inner| inner.starts_with('/'))
            && !self.served.answers(path)
            && !self.rules.iter().any(has_rule)
    }
}

/// `earlier` is the build in which a link to a part of a page counts as having led somewhere.
fn broken_in(site: &Site, earlier: &Site, routes: &[Route]) -> Result<Vec<Broken>> {
    let (test, before) = (LinkTest::new(site, routes)?, earlier.routes()?);
    let (mut known, mut parts, mut broken) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    let parts_of = |root: &Path, served: &Routes, path: &str| {
        Some(named_parts(
            &std::fs::read(root.join(served.file(path).filter(|it| is_html(it.as_ref()))?)).ok()?,
        ))
    };
    for file in files(&site.root)?.iter().filter(|file| is_html(file)) {
        let own = url_of(file);
        let at = Url::parse(&format!("{ORIGIN}{}{own}", site.base_path))?;
        for (written, url) in anchors(&std::fs::read(site.root.join(file))?, &at) {
            let (path, page) = (url.path(), canonical(&own));
            let Some(inner) = path.strip_prefix(&site.base_path) else { continue };
            if *known.entry(path.to_owned()).or_insert_with(|| test.is_broken(path)) {
                broken.push(Broken { page, written, path: inner.into() });
            } else if let Some(part) = url.fragment().map(|it| percent_decode_str(it).decode_utf8_lossy()) {
                let both =
                    || parts_of(&earlier.root, &before, path).zip(parts_of(&site.root, &test.served, path));
                let Some((old, new)) = parts.entry(path.to_owned()).or_insert_with(both) else { continue };
                // A script may make a part, or take the fragment for something else.
                let is_for_part = old.names.contains(&*part)
                    || !new.has_script && !["", "top"].contains(&&*part) && !part.starts_with(":~:");
                if is_for_part && !new.names.contains(&*part) {
                    broken.push(Broken { page, written, path: format!("{inner}#{part}") });
                }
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
    let now = broken_in(cand, base, routes)?;
    let before = if now.is_empty() { Vec::new() } else { broken_in(base, base, routes)? };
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
