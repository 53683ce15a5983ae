//! Turns a URL's path into a file as GitHub Pages does, never leaving the served folders.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::answers::Checksums;
use crate::{Error, Site};

#[derive(Debug)]
pub(crate) enum Route {
    File(PathBuf),
    /// A folder with an index, asked for without its trailing slash.
    AddSlash,
    /// With the site's own page for that, if it has one.
    NotFound(Option<PathBuf>),
}

/// What a site answers each path with.
#[derive(Debug)]
pub struct Routes {
    site: Folder,
    /// The longest prefix first.
    mounts: Vec<Folder>,
    spa: bool,
    pub(crate) checksums: Checksums,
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
        })
    }

    /// Whether a visitor who follows a link to a path gets anything but a 404.
    pub fn answers(&self, url_path: &str) -> bool {
        !matches!(self.find(url_path, true), Route::NotFound(_))
    }

    /// The build's own file that answers a path, from its root.
    pub fn file(&self, url_path: &str) -> Option<String> {
        match self.find(url_path, false) {
            Route::File(path) => Some(path.strip_prefix(&self.site.root).ok()?.to_string_lossy().into()),
            Route::AddSlash => self.file(&format!("{url_path}/")),
            Route::NotFound(_) => None,
        }
    }

    /// Whether a path has no file, and is left to the script of `index.html`.
    pub fn is_app_route(&self, url_path: &str) -> bool {
        self.answers(url_path) && self.own(url_path).is_none()
    }

    fn own(&self, url_path: &str) -> Option<Route> {
        let (names, slash) = (segments(url_path), url_path.ends_with('/'));
        self.mounts.iter().chain([&self.site]).find_map(|folder| folder.find(&names, slash))
    }

    /// `navigation` says that the browser wants a page, whatever the path looks like.
    pub(crate) fn find(&self, url_path: &str, navigation: bool) -> Route {
        let names = segments(url_path);
        let is_page = navigation || names.last().is_none_or(|name| !name.contains('.'));
        let falls_back = self.spa && is_page && names.starts_with(&self.site.prefix);
        self.own(url_path)
            .or_else(|| falls_back.then(|| self.site.file("index.html"))?.map(Route::File))
            .unwrap_or_else(|| Route::NotFound(self.site.file("404.html")))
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
