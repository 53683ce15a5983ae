//! Finds the pages of a site that a server answers for, by its sitemap and its links, and copies them and what they name
//! into a folder. That lets its edits and links be read as a built folder's are. No view is drawn from the copy.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use futures::future::join_all;
use ground_gate_scenes::Config;
use ground_gate_server::{ORIGIN, Reply, Site, Upstream, localised, locked};
use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

use super::find;
use super::links::{attribute, canonical, tags};

pub const MOST_PAGES: usize = 1000;
const MOST_REQUESTS: usize = 10_000;
const AT_ONCE: usize = 6;
const MOST_REDIRECTS: usize = 5;

/// In a sitemap, in `robots.txt`, in a stylesheet, and in a script that loads another.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"<loc>\s*([^<\s]+)|(?im:^sitemap:\s*(\S+))|url\(["']?([^"')\s]+)|["'`]([\w@./-]*/[\w@.-]+\.(?:m?js|css))["'`]"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// A path from the root of the host. It has no query, since there may be endless many, and one may do something.
struct Lead {
    path: String,
    /// Another side has a page there, or a case names it, so it is one here too if it leads anywhere.
    is_known: bool,
    is_link: bool,
    /// Its link had a query, without which it may well lead nowhere.
    is_guess: bool,
}

struct Crawl<'a> {
    site: &'a Site,
    upstream: &'a Upstream,
    follows_links: bool,
    open: VecDeque<Lead>,
    /// The canonical URLs of its pages.
    pages: BTreeSet<String>,
}

impl Crawl<'_> {
    /// `None` for a URL that is not the site's.
    fn path_of(&self, at: &str, written: &str) -> Option<String> {
        let url = Url::parse(ORIGIN).ok()?.join(at).ok()?.join(written).ok()?;
        let origin = url.origin().ascii_serialization();
        let is_own =
            origin == ORIGIN || origin == self.upstream.origin || self.site.origins.contains(&origin);
        (is_own && url.path().starts_with(&format!("{}/", self.site.base_path))).then(|| url.path().into())
    }

    /// As a folder's page with that path has it.
    fn url_of(&self, path: &str) -> String {
        let inner = &path[self.site.base_path.len()..];
        percent_decode_str(inner).decode_utf8().map_or(inner.into(), |name| find::url_of(name[1..].as_ref()))
    }

    /// The path that it ends at within the site, and what that answers.
    async fn fetch(&self, mut path: String) -> Result<(String, Reply), String> {
        let mut reply = self.upstream.get(&path).await?;
        for _ in 0..MOST_REDIRECTS {
            let next = self.path_of(&path, reply.header("location"));
            let Some(next) = next.filter(|_| reply.status.is_redirection()) else { break };
            (reply, path) = (self.upstream.get(&next).await?, next);
        }
        Ok((path, reply))
    }

    /// A file and a folder may want one name. The copy then lacks the later.
    fn copy(&self, path: &str, is_page: bool, body: &[u8]) -> Option<PathBuf> {
        let name = percent_decode_str(path.strip_prefix(&self.site.base_path)?).decode_utf8().ok()?;
        let end = match &*name {
            _ if name.ends_with('/') => "index.html",
            _ if is_page && !find::is_html(name.as_ref().as_ref()) => ".html",
            _ => "",
        };
        // The rules of a host are not applied a second time.
        let is_plain = name.split('/').all(|part| ![".", "..", "_headers", "_redirects"].contains(&part));
        let file = is_plain.then(|| self.site.root.join(format!("{}{end}", name.trim_start_matches('/'))))?;
        std::fs::create_dir_all(file.parent()?).and_then(|()| std::fs::write(&file, body)).ok().map(|()| file)
    }

    fn take(&mut self, lead: Lead, (end, reply): (String, Reply)) {
        if lead.is_guess && !reply.status.is_success() {
            return;
        }
        let (kind, is_there) = (reply.header("content-type"), !reply.status.is_client_error());
        locked(&self.upstream.found)
            .answers
            .insert(lead.path.clone(), ![404, 410].contains(&reply.status.as_u16()));
        let is_page =
            kind.starts_with("text/html") && reply.status.is_success() && (lead.is_link || lead.is_known)
                || lead.is_known && is_there
                || lead.is_link && reply.status.is_server_error();
        let mut named = Vec::new();
        if is_page {
            let path = if lead.is_known { &lead.path } else { &end };
            let (url, html) = (self.url_of(path), localised(&reply.body, &self.site.origins, |_| true));
            if !self.pages.insert(canonical(&url)) {
                return;
            }
            let file = self.copy(path, true, &html).unwrap_or_default();
            locked(&self.upstream.found).pages.insert(url, file);
            for tag in tags(&html) {
                let is_link = tag.name.as_slice() == b"a";
                let urls = ["href", "src", "poster"].into_iter().filter_map(|name| attribute(&tag, name));
                named.extend(urls.filter(|_| !is_link || self.follows_links).map(|url| (url, is_link)));
            }
        } else if reply.status.is_success() && !kind.starts_with("text/html") {
            self.copy(&lead.path, false, &reply.body);
            let is_text = ["text/", "xml", "javascript"].iter().any(|sign| kind.contains(sign));
            for found in NAMED.captures_iter(if is_text {
                str::from_utf8(&reply.body).unwrap_or_default()
            } else {
                ""
            }) {
                let is_listed = found.get(1).or(found.get(2)).is_some();
                let (_, [url]) = found.extract();
                // A sitemap has the address of production, whichever server gives it.
                let listed = Url::parse(url).ok().filter(|_| is_listed).map(|url| url.path().to_owned());
                named.push((listed.unwrap_or(url.into()), is_listed));
            }
        }
        let leads = named.into_iter().filter_map(|(url, is_link)| {
            Some(Lead {
                path: self.path_of(&end, &url)?,
                is_known: false,
                is_link,
                is_guess: is_link && url.contains('?'),
            })
        });
        let leads = Vec::from_iter(leads);
        self.open.extend(leads);
    }

    async fn run(mut self) {
        let mut asked = BTreeSet::from_iter(locked(&self.upstream.found).answers.keys().cloned());
        while self.upstream.lost.get().is_none() {
            let (mut leads, is_full) =
                (Vec::new(), self.pages.len() >= MOST_PAGES || asked.len() >= MOST_REQUESTS);
            while let Some(lead) = self.open.pop_front_if(|_| leads.len() < AT_ONCE) {
                let is_new = lead.is_known
                    && !self.pages.contains(&canonical(&lead.path[self.site.base_path.len()..]));
                let name = lead.path.clone() + if lead.is_guess { "?" } else { "" };
                match !asked.contains(&lead.path) && !asked.contains(&name) || is_new {
                    true if is_full && lead.is_link && !lead.is_known => {
                        locked(&self.upstream.found)
                            .left
                            .insert(lead.path[self.site.base_path.len()..].into());
                    }
                    true if lead.is_known || asked.len() < MOST_REQUESTS => {
                        asked.insert(name);
                        leads.push(lead);
                    }
                    _ => {}
                }
            }
            if leads.is_empty() {
                return;
            }
            let replies = join_all(leads.iter().map(|lead| self.fetch(lead.path.clone()))).await;
            for (lead, reply) in leads.into_iter().zip(replies) {
                match reply {
                    Ok(reply) => self.take(lead, reply),
                    Err(why) => drop(self.upstream.lost.set(why)),
                }
            }
        }
    }
}

/// Each site is also asked for the pages that the others have, so that one which has only lost its links is compared.
pub async fn crawl(sites: &[Site], config: &Config) -> Result<()> {
    let named = config.cases.iter().filter(|case| case.pages.is_empty()).map(|case| case.path.as_str());
    let named = Vec::from_iter(named.filter_map(|path| path.split(['?', '#']).next()).map(String::from));
    let live = sites.iter().filter_map(|site| Some((site, site.upstream.as_ref()?)));
    for (site, upstream) in live.clone().chain(live) {
        let mut known = named.clone();
        for other in sites.iter().filter(|_| config.has_pages()) {
            // A server need not have a folder's page for what is not found.
            known.extend(find::pages(other)?.into_keys().filter(|url| url != "/404"));
        }
        let pages = locked(&upstream.found).pages.keys().map(|url| canonical(url)).collect();
        let mut crawl =
            Crawl { site, upstream, follows_links: config.has_pages(), open: VecDeque::new(), pages };
        let starts = ["/", "/robots.txt", "/sitemap.xml", "/sitemap-index.xml"]
            .into_iter()
            .filter(|_| config.has_pages());
        for (path, is_known) in
            known.iter().map(|path| (path.as_str(), true)).chain(starts.map(|path| (path, path == "/")))
        {
            let path = crawl.path_of("/", &format!("{}/{}", site.base_path, path.trim_start_matches('/')));
            crawl.open.extend(path.map(|path| Lead { path, is_known, is_link: false, is_guess: false }));
        }
        crawl.run().await;
    }
    Ok(())
}
