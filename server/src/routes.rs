//! Turns a URL's path into a file as GitHub Pages does, or as the build's own rules say, never leaving the served folders.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use axum::http::StatusCode;
use percent_encoding::percent_decode_str;

use crate::answers::Checksums;
use crate::rules::Rules;
use crate::{Error, Site, Upstream, locked};

const MOST_REDIRECTS: usize = 10;

#[derive(Debug)]
pub(crate) enum Route {
    File(PathBuf),
    /// A folder with an index, asked for without its trailing slash.
    AddSlash,
    Redirect(StatusCode, String),
    /// With the site's own page for that, if it has one.
    Error(StatusCode, Option<PathBuf>),
}

/// What a site answers each path with.
#[derive(Debug)]
pub struct Routes {
    site: Folder,
    /// The longest prefix first.
    mounts: Vec<Folder>,
    spa: bool,
    pub(crate) checksums: Checksums,
    pub(crate) rules: Rules,
    pub(crate) upstream: Option<Upstream>,
}

impl Routes {
    pub(crate) fn new(site: &Site) -> Result<Self, Error> {
        let mut mounts = Vec::new();
        for (prefix, path) in &site.mounts {
            mounts.push(Folder::new(prefix, path)?);
            mounts.push(Folder::new(&format!("{}/{prefix}", site.base_path), path)?);
        }
        mounts.sort_by_key(|mount| Reverse(mount.prefix.len()));
        Ok(Self {
            site: Folder::new(&site.base_path, &site.root)?,
            mounts,
            spa: site.spa,
            checksums: Checksums::default(),
            rules: Rules::read(&site.root, site.host),
            upstream: site.upstream.clone(),
        })
    }

    /// Where a path leads within the build. `None` if it leaves it, and an error if it goes round.
    fn follow(&self, url_path: &str, navigation: bool) -> Option<Route> {
        let mut path = url_path.to_owned();
        for _ in 0..MOST_REDIRECTS {
            path = match self.find(&path, "", navigation) {
                Route::AddSlash => path + "/",
                Route::Redirect(_, to) => to
                    .split(['?', '#'])
                    .next()
                    .filter(|to| to.starts_with('/') && !to.starts_with("//"))?
                    .into(),
                end => return Some(end),
            };
        }
        Some(Route::Error(StatusCode::LOOP_DETECTED, None))
    }

    /// Whether a visitor who follows a link to a path gets anything but an error, as far as is known.
    pub fn answers(&self, url_path: &str) -> bool {
        match &self.upstream {
            Some(upstream) => locked(&upstream.found).answers.get(url_path) != Some(&false),
            None => {
                !matches!(self.follow(url_path, true), Some(Route::Error(..)))
                    || self.rules.may_take(url_path)
            }
        }
    }

    /// The build's own file that answers a path, from its root.
    pub fn file(&self, url_path: &str) -> Option<String> {
        let Route::File(path) = self.follow(url_path, false)? else { return None };
        Some(path.strip_prefix(&self.site.root).ok()?.to_string_lossy().into())
    }

    /// Whether a path has no file, and is left to the script of a page.
    pub fn is_app_route(&self, url_path: &str) -> bool {
        matches!(self.find(url_path, "", true), Route::File(_)) && self.own(url_path).is_none()
    }

    /// The lines of `_redirects` and `_headers` that the host may apply otherwise, given the paths of the build's pages.
    pub fn rules_in_doubt(&self, pages: &[String]) -> Vec<&str> {
        self.rules.in_doubt(pages)
    }

    /// What is outside the base path may be another site's.
    pub(crate) fn is_within(&self, url_path: &str) -> bool {
        segments(url_path).starts_with(&self.site.prefix)
    }

    pub(crate) fn is_mounted(&self, url_path: &str) -> bool {
        self.mounts.iter().any(|folder| folder.find(&segments(url_path), url_path.ends_with('/')).is_some())
    }

    fn own(&self, url_path: &str) -> Option<Route> {
        let (names, slash) = (segments(url_path), url_path.ends_with('/'));
        self.mounts.iter().chain([&self.site]).find_map(|folder| folder.find(&names, slash))
    }

    /// `navigation` says that the browser wants a page, whatever the path looks like.
    pub(crate) fn find(&self, url_path: &str, query: &str, navigation: bool) -> Route {
        let (names, own) = (segments(url_path), self.own(url_path));
        let not_found = || Route::Error(StatusCode::NOT_FOUND, self.site.file("404.html"));
        if let Some((rule, to)) = self.rules.redirect(url_path, query, own.is_some()) {
            let path = to.split('?').next().unwrap_or_default();
            return match (
                rule.status,
                self.own(&format!("{}/", path.trim_end_matches('/'))).or(self.own(path)),
            ) {
                (status, _) if status.is_redirection() => Route::Redirect(status, to),
                (StatusCode::OK, Some(Route::File(file))) => Route::File(file),
                (status, Some(Route::File(file))) => Route::Error(status, Some(file)),
                _ => not_found(),
            };
        }
        let is_page = navigation || names.last().is_none_or(|name| !name.contains('.'));
        let falls_back = self.spa && is_page && names.starts_with(&self.site.prefix);
        own.or_else(|| falls_back.then(|| self.site.file("index.html"))?.map(Route::File))
            .unwrap_or_else(not_found)
    }
}

/// A folder, served under a URL prefix.
#[derive(Debug)]
struct Folder {
    prefix: Vec<String>,
    /// Canonical.
    root: PathBuf,
}

impl Folder {
    fn new(prefix: &str, path: &Path) -> Result<Self, Error> {
        let root = path
            .canonicalize()
            .and_then(|root| if root.is_dir() { Ok(root) } else { Err(io::ErrorKind::NotADirectory.into()) })
            .map_err(|source| Error::Folder { path: path.to_owned(), source })?;
        Ok(Self { prefix: segments(prefix), root })
    }

    fn find(&self, names: &[String], slash: bool) -> Option<Route> {
        let names = names.strip_prefix(self.prefix.as_slice())?;
        if names.iter().any(|name| name == ".." || name.contains('/')) {
            return None;
        }
        let path: PathBuf = names.iter().collect();
        let index = || self.file(path.join("index.html"));
        if slash {
            return index().map(Route::File);
        }
        let page = self.file(&path).or_else(|| self.file(path.with_added_extension("html")));
        page.map(Route::File).or_else(|| index().map(|_| Route::AddSlash))
    }

    /// The file at `relative`, if it is spelt so, and lies in this folder and outside `.git` once links are followed.
    fn file(&self, relative: impl AsRef<Path>) -> Option<PathBuf> {
        let path = self.root.join(&relative);
        let real = path.canonicalize().ok()?;
        let private =
            real.strip_prefix(&self.root).ok()?.iter().any(|name| name.eq_ignore_ascii_case(".git"));
        let mut parts = path.ancestors().take(relative.as_ref().iter().count());
        (!private && real.is_file() && parts.all(is_spelt_so)).then_some(path)
    }
}

/// Some file systems find a name in any case. Only where another case is found too need the folder be read.
fn is_spelt_so(path: &Path) -> bool {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return true };
    let text = name.to_string_lossy();
    let mut others = [text.to_uppercase(), text.to_lowercase()].into_iter().filter(|other| *other != text);
    others.all(|other| !folder.join(other).exists())
        || folder.read_dir().is_ok_and(|entries| entries.flatten().any(|entry| entry.file_name() == name))
}

fn segments(url_path: &str) -> Vec<String> {
    let decode = |name| percent_decode_str(name).decode_utf8_lossy().into_owned();
    url_path.split('/').filter(|name| !name.is_empty()).map(decode).collect()
}
