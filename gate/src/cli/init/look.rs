//! Builds a site in a checkout, and sees what that leaves: a folder of pages, or a server to start.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use ground_gate_server::ORIGIN;
use url::Url;
use walkdir::WalkDir;

use super::content;
use super::files::say;
use super::package::{Manager, Package};
use super::site::Site;
use super::tree::{Tree, depth, spelled};
use crate::build::{self, Asking, Checkout, Live, Repo, WORKTREE};
use crate::secrets::Secrets;
use crate::text::pattern;

/// What tools install, or keep for themselves.
const NOT_OUTPUT: [&str; 8] =
    ["node_modules", ".git", ".next", ".nuxt", ".svelte-kit", ".cache", "vendor", "coverage"];
const SERVER_ENTRIES: [&str; 3] = ["server/index.mjs", "server/entry.mjs", "server/server.mjs"];
const TO_START: Duration = Duration::from_secs(30);

/// A site as it was built, for as long as this lives.
pub struct Seen {
    /// What `--base-dist` takes.
    pub dist: PathBuf,
    _checkout: Option<Checkout>,
}

/// Shallowest first, from `root`.
fn files(root: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(root).sort_by_file_name().into_iter();
    let entries =
        entries.filter_entry(|it| it.depth() == 0 || NOT_OUTPUT.iter().all(|name| it.file_name() != *name));
    let files = entries.flatten().filter(|it| it.file_type().is_file());
    let mut files =
        Vec::from_iter(files.filter_map(|it| Some(it.path().strip_prefix(root).ok()?.to_owned())));
    files.sort_by_key(|file| depth(file));
    files
}

/// The paths of the scripts and styles that a page names, as if it were at the root.
fn assets(html: &str) -> Vec<String> {
    let named = pattern(r#"(?:href|src)=["']?([^"'\s>]+\.(?:m?js|css))\b"#);
    let url = |written: &str| Url::parse(ORIGIN).ok()?.join(written).ok().map(|url| url.path().to_owned());
    named.captures_iter(html).filter_map(|found| url(&found[1])).collect()
}

/// `/a`, then `/a/b`, for `/a/b/c`.
fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').skip(1).map(|(at, _)| &path[..at])
}

fn text(file: PathBuf) -> String {
    std::fs::read_to_string(file).unwrap_or_default()
}

/// `None` if its build makes no site, as that of a library does not. `log` is a file to write to.
pub async fn look(tree: &Tree, repo: &Repo, site: &mut Site, log: &Path) -> Result<Option<Seen>> {
    if site.build.command.is_none() {
        return Ok(Some(read_folder(tree, site, &tree.root, None)));
    }
    say(&format!("Trying {site}"));
    let source = repo.resolve(WORKTREE)?;
    let checkout = build::build_in_place(repo, (&source, &site.build), log).await?;
    let (root, all) = (checkout.path().to_owned(), files(checkout.path()));
    let made = Vec::from_iter(all.iter().filter(|file| !tree.has(file)));

    let entry = made.iter().find(|file| SERVER_ENTRIES.iter().any(|end| file.ends_with(end)));
    let homes = Vec::from_iter(all.iter().filter(|file| file.ends_with("index.html")));
    // A bundle may be written into a folder of committed pages.
    let loads_made = |home: &&&PathBuf| {
        assets(&text(root.join(home))).iter().any(|path| made.contains(&&home.with_file_name(&path[1..])))
    };
    let home = homes.iter().find(|home| made.contains(home)).or_else(|| homes.iter().find(loads_made));
    if let Some(output) = home.and_then(|home| home.parent()).filter(|_| entry.is_none()).map(spelled) {
        say(&format!("It leaves pages in {output}/"));
        site.build.output = Some(output);
        return Ok(Some(read_folder(tree, site, &root, Some(checkout))));
    }

    let dist = checkout.dir(&site.build)?;
    let entry = entry.and_then(|file| root.join(file).strip_prefix(&dist).map(spelled).ok());
    let entry = entry.map(|file| format!("node {}", shell_words::quote(&file)));
    for command in entry.into_iter().chain(starts(tree, site)) {
        let (asking, logged) = (Asking { base_path: "", timeout: TO_START }, (log, Secrets::default()));
        let Ok(live) = Live::start(&command, (&dist, &site.build), asking, logged).await else { continue };
        if read_server(site, &live).await.unwrap_or(false) {
            say(&format!("`{command}` serves it"));
            (site.serve.command, site.build.output) = (Some(command), None);
            site.build.content = content::usual(tree, &site.folder);
            return Ok(Some(Seen { dist, _checkout: Some(checkout) }));
        }
    }
    Ok(None)
}

/// The scripts that serve what was built. A server for development would show something else than visitors get.
fn starts(tree: &Tree, site: &Site) -> Vec<String> {
    let (package, manager) = (Package::read(tree, &site.folder), Manager::of(tree, &site.folder).name);
    let start = |name: &str| {
        let words = package.as_ref()?.script(name)?;
        let port = match (words.contains("preview"), manager) {
            (false, _) => "",
            (true, "npm") => " -- --port $PORT",
            (true, _) => " --port $PORT",
        };
        (!pattern(r"\b(dev|develop|watch|nodemon|ng serve|wrangler)\b|^vite$").is_match(&words))
            .then(|| format!("{manager} run {name}{port}"))
    };
    ["start", "preview"].into_iter().filter_map(start).collect()
}

/// Whether a page asks for a phone's width, and it or one of its `styles` has rules for a width.
fn suits_phones(home: &str, styles: impl IntoIterator<Item = String>) -> bool {
    let query = pattern(r"@media[^{]*width");
    home.contains("device-width")
        && (query.is_match(home) || styles.into_iter().any(|css| query.is_match(&css)))
}

fn read_folder(tree: &Tree, site: &mut Site, root: &Path, checkout: Option<Checkout>) -> Seen {
    let dist = root.join(site.build.output.as_deref().unwrap_or("."));
    let (all, home) = (files(&dist), text(dist.join("index.html")));
    let of_kind = |kind| all.iter().filter(move |file| file.extension().is_some_and(|it| it == kind));
    site.has_phone_layout = suits_phones(&home, of_kind("css").map(|file| text(dist.join(file))));

    // A 404 page names its files from the root of the host, even where the others do not.
    let has = |path: &str| dist.join(&path[1..]).is_file();
    let named = assets(&(home + &text(dist.join("404.html"))));
    let mut missing = named.iter().filter(|path| !has(path));
    let base = missing.find_map(|path| prefixes(path).find(|it| has(&path[it.len()..])));
    site.serve.base_path = base.map(String::from);

    if site.build.content.is_empty() && site.build.command.is_some() {
        let names = of_kind("html").flat_map(|page| [page.file_stem(), page.iter().nth_back(1)]).flatten();
        site.build.content = content::with_pages(tree, &site.folder, &BTreeSet::from_iter(names));
    }
    Seen { dist, _checkout: checkout }
}

/// Whether it has a home page.
async fn read_server(site: &mut Site, live: &Live) -> Result<bool, String> {
    let get = async |path: &str| {
        let reply = live.upstream.get(path).await?;
        Ok::<_, String>((reply.status, String::from_utf8_lossy(&reply.body).into_owned()))
    };
    let (mut status, mut home) = get("/").await?;
    let first = assets(&home).into_iter().next().unwrap_or_default();
    for prefix in prefixes(&first) {
        if status.is_client_error() {
            (status, home) = get(prefix).await?;
            site.serve.base_path = Some(prefix.to_owned()).filter(|_| !status.is_client_error());
        }
    }
    let mut styles = Vec::new();
    for path in assets(&home).iter().filter(|path| path.ends_with(".css")) {
        styles.push(get(path).await?.1);
    }
    site.has_phone_layout = suits_phones(&home, styles);
    Ok(status.is_redirection() || status.is_success() && home.contains('<'))
}
