//! The pages of a run's builds: which there are, and which were added, removed or lead elsewhere.

mod broken;
mod crawl;
mod edited;
mod find;
mod links;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
pub use broken::LinkTest;
pub use crawl::{MOST_PAGES, crawl};
pub use find::{files, is_html, url_of};
use ground_gate_scenes::{Config, Route};
use ground_gate_server::Site;
use percent_encoding::percent_decode_str;

/// How many pages of the base are asked what problems a new page may share.
const NEIGHBOURS: usize = 3;

type Files = BTreeMap<String, PathBuf>;

/// What there is to judge of one page.
#[derive(Debug, Clone, PartialEq)]
pub enum Standing {
    Compared,
    /// The base has nothing to compare it with.
    Alone,
    Removed,
    /// The candidate sends its visitor to another host. The base's target comes first, if it has one.
    Leaves(Option<String>, String),
}

#[derive(Debug, Default)]
pub struct Pages {
    /// The base as it was committed, and as it is compared: with the candidate's content, if the config says so.
    committed: Files,
    base: Files,
    candidate: Files,
    /// By the canonical URL of each page that the candidate has lost under any spelling.
    linked_from: BTreeMap<String, Vec<String>>,
    /// By the canonical URL of the page that has them.
    broken_links: BTreeMap<String, BTreeSet<String>>,
    /// Those whose content changed the most, until a view has shown it.
    edited: RefCell<BTreeSet<String>>,
}

impl Pages {
    pub fn find(config: &Config, [committed, base, cand]: [&Site; 3]) -> Result<Self> {
        if !config.has_pages() {
            return Ok(Self::default());
        }
        let mut pages = Self {
            committed: find::pages(committed)?,
            base: find::pages(base)?,
            candidate: find::pages(cand)?,
            ..Self::default()
        };
        let dead = pages.pair_moved();
        if committed.root != base.root {
            pages.edited = edited::most_edited([&pages.committed, &pages.base]).into();
        }
        let kept = BTreeSet::from_iter(pages.candidate.keys().map(|url| links::canonical(url)));
        let gone = &BTreeSet::from_iter(pages.urls().into_iter().map(links::canonical)) - &kept;
        if !gone.is_empty() || !dead.is_empty() {
            let prefix = config.serve.base_path.iter().map(|path| path.trim_matches('/'));
            let prefix =
                String::from_iter(prefix.filter(|path| !path.is_empty()).map(|path| format!("/{path}")));
            let is_broken = |link: &str| {
                let path = link.split('?').next().unwrap_or(link);
                gone.contains(&links::canonical(link))
                    || dead.contains(&*percent_decode_str(path).decode_utf8_lossy())
            };
            pages.linked_from = links::linking_to(is_broken, &cand.root, &prefix)?;
        }
        if gone.contains("") {
            pages.linked_from.entry(String::new()).or_default().insert(0, "the site's own address".into());
        }
        Ok(pages)
    }

    /// Gives `about.html` and `about/index.html` one URL, `/about`, which both builds answer. Says which spellings of
    /// such pages the candidate no longer answers.
    fn pair_moved(&mut self) -> BTreeSet<String> {
        let mut dead = BTreeSet::new();
        let short =
            Vec::from_iter(self.urls().into_iter().filter_map(|url| url.strip_suffix('/')).map(String::from));
        for url in short {
            let folder = format!("{url}/");
            let builds = [&mut self.committed, &mut self.base, &mut self.candidate];
            let has = builds.each_ref().map(|files| [&url, &folder].map(|own| files.contains_key(own)));
            if has.contains(&[true; 2]) || !has.contains(&[true, false]) {
                continue;
            }
            let plain = percent_decode_str(&url).decode_utf8_lossy();
            match has {
                [[true, _], _, [_, true]] => dead.extend([format!("{plain}.html")]),
                [[_, true], _, [true, _]] => {
                    dead.extend([format!("{plain}/"), format!("{plain}/index.html")])
                }
                _ => {}
            }
            for files in builds {
                if let Some(file) = files.remove(&folder) {
                    files.insert(url.clone(), file);
                }
            }
        }
        dead
    }

    /// A link to a page that was removed or moved is left to that page's row.
    pub fn find_broken_links(&mut self, builds: [&Site; 2], routes: &[Route]) -> Result<()> {
        self.broken_links = broken::newly_broken(builds, routes)?;
        for paths in self.broken_links.values_mut() {
            paths.retain(|path| !self.linked_from.contains_key(&links::canonical(path)));
        }
        Ok(())
    }

    /// Of the page that a view of `path` loads.
    pub fn broken_links(&self, path: &str) -> Vec<String> {
        let page =
            links::canonical(&format!("/{}", path.split('#').next().unwrap_or(path).trim_start_matches('/')));
        self.broken_links.get(&page).into_iter().flatten().cloned().collect()
    }

    /// Has the pages that the committed base lacks judged alone.
    pub fn keep_new_pages_apart(&mut self) {
        self.base.retain(|url, _| self.committed.contains_key(url));
    }

    /// Gives each page the URL that it has in `other`, where the two builds may have spelt it in two ways.
    pub fn name_as_in(&mut self, other: &Self) {
        for url in other.urls() {
            let folder = format!("{url}/");
            for files in [&mut self.committed, &mut self.base, &mut self.candidate] {
                if let Some(file) = files.get(&folder).cloned() {
                    files.entry(url.into()).or_insert(file);
                }
            }
        }
    }

    /// The candidate's files that link to a page by a URL that it no longer has.
    pub fn linked_from(&self, url: &str) -> Vec<String> {
        self.linked_from.get(&links::canonical(url)).cloned().unwrap_or_default()
    }

    /// Those of any build, in order.
    pub fn urls(&self) -> Vec<&str> {
        let all = [&self.committed, &self.base, &self.candidate].into_iter().flat_map(Files::keys);
        Vec::from_iter(BTreeSet::from_iter(all.map(String::as_str)))
    }

    /// Whether the page's edited content is yet to be shown. It then counts as shown.
    pub fn take_if_edited(&self, url: &str) -> bool {
        self.edited.borrow_mut().remove(url)
    }

    pub fn is_new(&self, url: &str) -> bool {
        !self.committed.contains_key(url)
    }

    pub fn is_in_candidate(&self, url: &str) -> bool {
        self.candidate.contains_key(url)
    }

    pub fn is_in_both(&self, url: &str) -> bool {
        self.base.contains_key(url) && self.candidate.contains_key(url)
    }

    pub fn standing(&self, url: &str) -> Standing {
        let Some(file) = self.candidate.get(url) else { return Standing::Removed };
        match (self.base.get(url).map(|file| links::leaves_for(file)), links::leaves_for(file)) {
            (None, Some(to)) => Standing::Leaves(Some(to.clone()), to),
            (Some(from), Some(to)) => Standing::Leaves(from, to),
            (Some(None), None) => Standing::Compared,
            (_, None) => Standing::Alone,
        }
    }

    /// The committed base's own version of a page, or else its pages that are nearest to it.
    pub fn forerunners(&self, url: &str) -> Vec<&str> {
        if let Some((own, _)) = self.committed.get_key_value(url) {
            return vec![own];
        }
        let folders = |url: &str| url.trim_end_matches('/').matches('/').count();
        let shared = |other: &str| other.split('/').zip(url.split('/')).take_while(|(a, b)| a == b).count();
        let mut others = Vec::from_iter(self.committed.keys().map(String::as_str));
        others.sort_by_key(|other| (std::cmp::Reverse(shared(other)), folders(other).abs_diff(folders(url))));
        others.truncate(NEIGHBOURS);
        others
    }
}
