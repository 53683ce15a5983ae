//! Cases that stand for many pages, and the globs that choose pages and views.

use globset::{GlobBuilder, GlobMatcher};
use percent_encoding::percent_decode_str;

use crate::validate::MAX_VIEWS;
use crate::{Case, Config, Error, View};

/// A page has no `.html` in its URL, and is known by that and by its file. A story is known by its id too.
fn spellings(url: &str) -> Vec<String> {
    let url = url.trim_start_matches('/');
    let plain = percent_decode_str(url).decode_utf8_lossy();
    let others = match url.split_once("iframe.html?id=") {
        Some((folder, query)) => vec![format!("{folder}{}", query.split('&').next().unwrap_or_default())],
        None if url.is_empty() => vec!["index.html".into()],
        None if url.ends_with('/') => vec![format!("{plain}index.html"), plain.trim_end_matches('/').into()],
        None => vec![format!("{plain}.html")],
    };
    [url.into(), plain.into()].into_iter().chain(others).collect()
}

fn is_spelt(url: &str, text: &str) -> bool {
    let text = text.trim_start_matches("./").trim_start_matches('/');
    spellings(url).iter().any(|spelling| spelling == text)
}

#[derive(Clone)]
pub(crate) struct PageGlob(GlobMatcher);

impl PageGlob {
    pub fn new(glob: &str) -> Result<Self, globset::Error> {
        let glob = glob.trim_start_matches('!').trim_start_matches("./").trim_start_matches('/');
        Ok(Self(GlobBuilder::new(glob).literal_separator(true).build()?.compile_matcher()))
    }

    fn matches(&self, url: &str) -> bool {
        spellings(url).iter().any(|spelling| self.0.is_match(spelling))
    }
}

/// What a user gives to `--only` or `--intended`: the name of a case, a view or a row, a page's URL, or a glob over those.
#[derive(Clone)]
pub struct ViewName {
    text: String,
    /// Neither is there for a text such as `/[slug]`, which is a name and no glob.
    names: Option<GlobMatcher>,
    pages: Option<PageGlob>,
}

impl ViewName {
    pub fn new(text: &str) -> Self {
        let is_glob = ["*", "?", "[[]", "[{]", "[}]", "[\\]"].iter().any(|sign| text.contains(sign));
        let names = globset::Glob::new(text).ok().filter(|_| is_glob);
        let pages = PageGlob::new(text).ok().filter(|_| is_glob && !text.starts_with('!'));
        Self { text: text.into(), names: names.map(|glob| glob.compile_matcher()), pages }
    }

    /// Whether it is one of these names, or names this page.
    pub fn is_any_of(&self, names: &[&str], page: Option<&str>) -> bool {
        let is_own = |name: &&str| *name == self.text || self.names.iter().any(|glob| glob.is_match(name));
        let is_page = |url| is_spelt(url, &self.text) || self.pages.iter().any(|glob| glob.matches(url));
        names.iter().any(is_own) || page.is_some_and(is_page)
    }

    /// Whether it names the view as a whole, or this pose of it.
    pub fn names_pose(&self, view: &View, pose: &str) -> bool {
        self.is_any_of(&[&view.case.name, &view.name, &view.row_name(pose)], view.case.page())
    }

    /// Whether it names any pose of the view.
    pub fn names(&self, view: &View) -> bool {
        view.case.poses().into_iter().any(|pose| self.names_pose(view, pose))
    }
}

impl Case {
    /// For a case with `pages`, the one that `Config::with_pages` gave it.
    pub fn page(&self) -> Option<&str> {
        (!self.pages.is_empty()).then_some(&self.path)
    }

    fn for_each_page(&self, urls: &[&str]) -> Result<Vec<Case>, Error> {
        if self.pages.is_empty() {
            return Ok(vec![self.clone()]);
        }
        let compiled = |excluding: bool| -> Vec<_> {
            let globs = self.pages.iter().filter(|glob| glob.starts_with('!') == excluding);
            let compile = |glob: &str| {
                let name = glob.trim_start_matches('!');
                let is_name = urls.iter().any(|url| is_spelt(url, name));
                PageGlob::new(&if is_name { globset::escape(name) } else { glob.into() }).ok()
            };
            globs.filter_map(|glob| Some((glob, compile(glob)?))).collect()
        };
        let (wanted, excluded) = (compiled(false), compiled(true));
        let any = |globs: &[(_, PageGlob)], url| globs.iter().any(|(_, glob)| glob.matches(url));
        let pages = urls.iter().filter(|url| any(&wanted, url) && !any(&excluded, url));
        let cases: Vec<_> = pages.map(|&url| Case { path: url.into(), ..self.clone() }).collect();

        let idle = wanted.iter().find(|(_, glob)| urls.iter().all(|url| !glob.matches(url)));
        let fault = match idle {
            Some((glob, _)) => format!("`{glob}` in `pages` matches no page of either build"),
            None if cases.is_empty() => "`pages` leaves out every page that it matches".into(),
            None => return Ok(cases),
        };
        let found = match urls {
            [] => "The builds have no HTML file: see `output` in [build]".into(),
            _ => format!("The builds' pages begin with {}", urls[..urls.len().min(5)].join(", ")),
        };
        Err(Error::Selection(format!("case `{}`: {fault}. {found}", self.name)))
    }
}

impl Config {
    pub fn has_pages(&self) -> bool {
        self.cases.iter().any(|case| !case.pages.is_empty())
    }

    /// This config with each case that has `pages` repeated, under its own name, for each of the URLs that it takes.
    pub fn with_pages(&self, urls: &[&str]) -> Result<Self, Error> {
        let cases: Result<Vec<_>, _> = self.cases.iter().map(|case| case.for_each_page(urls)).collect();
        let cases: Vec<_> = cases?.into_iter().flatten().collect();
        match cases.iter().map(Case::view_count).sum() {
            0..=MAX_VIEWS => Ok(Self { cases, ..self.clone() }),
            views => Err(Error::Selection(format!(
                "{views} views are past the limit of {MAX_VIEWS}: leave pages out with `!` in `pages`"
            ))),
        }
    }
}

impl Config {
    /// Whether a case with `pages` would take a page at this URL.
    pub fn takes_page(&self, url: &str) -> bool {
        let has = |case: &Case, excluding: bool| {
            let globs = case.pages.iter().filter(|glob| glob.starts_with('!') == excluding);
            globs.filter_map(|glob| PageGlob::new(glob).ok()).any(|glob| glob.matches(url))
        };
        self.cases.iter().any(|case| has(case, false) && !has(case, true))
    }
}
