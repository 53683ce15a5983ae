//! Where a site's files link to, and where a page sends its visitor.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use ground_gate_server::ORIGIN;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

use super::find::{files, is_html, url_of};

/// A string that is a path, as a menu that a script builds has it: from the root, from its folder, or to an HTML file.
static QUOTED_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"["'`](\.{0,2}/[^\s"'`<>\\]+|[\w%/-]+\.html?(?:[?#][^\s"'`<>\\]*)?)\\?["'`]"#;
    Regex::new(pattern).expect("a valid pattern")
});
/// A string that a script goes to, whatever it looks like.
static GONE_TO: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:location(?:\.href)?\s*=|location\.(?:assign|replace)\(|window\.open\()\s*["'`]([^\s"'`<>]+)["'`]"#;
    Regex::new(pattern).expect("a valid pattern")
});

fn paths_in(script: &str) -> Vec<String> {
    // JSON may escape a slash.
    let script = script.replace("\\/", "/");
    let found = QUOTED_PATH.captures_iter(&script).chain(GONE_TO.captures_iter(&script));
    found.map(|found| found[1].into()).collect()
}

/// The paths in a page's own scripts, handlers and data.
fn scripted_paths(html: &[u8]) -> Vec<String> {
    let (mut paths, mut in_script) = (Vec::new(), false);
    for token in tokens(html) {
        match token {
            Token::StartTag(tag) => {
                in_script = tag.name.as_slice() == b"script";
                for (name, value) in &tag.attributes {
                    let value = String::from_utf8_lossy(value);
                    let is_address = name.as_slice() == b"data-href" || name.as_slice() == b"formaction";
                    let is_option = tag.name.as_slice() == b"option" && name.as_slice() == b"value";
                    paths.extend(paths_in(&if is_address || is_option {
                        format!("'{value}'")
                    } else {
                        value.into()
                    }));
                }
            }
            Token::String(text) if in_script => paths.extend(paths_in(&String::from_utf8_lossy(&text))),
            _ => in_script = false,
        }
    }
    paths
}

fn tokens(html: &[u8]) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

pub(super) fn tags(html: &[u8]) -> Vec<StartTag<()>> {
    tokens(html).filter_map(|token| if let Token::StartTag(tag) = token { Some(tag) } else { None }).collect()
}

pub(super) fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value).into_owned())
}

fn is(tag: &StartTag<()>, name: &str, value: &str) -> bool {
    attribute(tag, name).is_some_and(|own| own.eq_ignore_ascii_case(value))
}

/// The target of `<meta http-equiv="refresh" content="0; url=...">`.
fn refresh(tag: &StartTag<()>) -> Option<String> {
    let content = attribute(tag, "content").filter(|_| is(tag, "http-equiv", "refresh"))?;
    let target = content.split_once([';', ','])?.1.trim();
    let named = target.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case("url"));
    Some(named.map_or(target, |(_, url)| url).trim().trim_matches(['\'', '"']).into())
}

/// The URL on another host that a page sends its visitor on to at once, as a generator's aliases do.
pub(super) fn leaves_for(file: &Path) -> Option<String> {
    let tags = tags(&std::fs::read(file).ok()?);
    let at_once =
        |tag: &&StartTag<()>| attribute(tag, "content").is_some_and(|text| text.trim().starts_with('0'));
    // A page may send on only those who have no scripts.
    let mut for_all = tags.iter().take_while(|tag| tag.name.as_slice() != b"noscript").filter(at_once);
    for_all.find_map(refresh).filter(|url| Url::parse(url).is_ok() || url.starts_with("//"))
}

/// One form for all the ways to write the URL of a page.
pub(super) fn canonical(url: &str) -> String {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let path = percent_decode_str(path).decode_utf8_lossy();
    let page = path.strip_suffix("/index.html").or(path.strip_suffix(".html")).unwrap_or(&path);
    let story = query.split('&').find(|pair| pair.starts_with("id=")).filter(|_| page.ends_with("/iframe"));
    format!("{}{}", page.trim_end_matches('/'), story.map(|id| format!("?{id}")).unwrap_or_default())
}

/// By the canonical URL of its page, the files under `root` that have a link that `is_broken`.
pub(super) fn linking_to(
    is_broken: impl Fn(&str) -> bool,
    root: &Path,
    base_path: &str,
) -> Result<BTreeMap<String, Vec<String>>> {
    let domain = std::fs::read_to_string(root.join("CNAME")).unwrap_or_default();
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for file in files(root)? {
        let is_script =
            file.extension().is_some_and(|own| ["js", "mjs", "json"].iter().any(|known| own == *known));
        if !is_html(&file) && !is_script {
            continue;
        }
        let (bytes, own) = (std::fs::read(root.join(&file))?, url_of(&file));
        let at = Url::parse(&format!("{ORIGIN}{base_path}{own}"))?;
        let paths = match is_script {
            // Any other path counts from the page that runs the script, which is likeliest beside it or at the root.
            true => {
                let (paths, root) =
                    (paths_in(&String::from_utf8_lossy(&bytes)), at.join(&format!("{base_path}/"))?);
                let is_page = |path: &&String| !path.starts_with('.') || path.contains(".htm");
                let urls = paths.iter().filter(is_page).flat_map(|path| [at.join(path), root.join(path)]);
                urls.flatten().filter(|url| url.origin() == at.origin()).collect()
            }
            false => links(&bytes, at, domain.trim()),
        };
        let in_site = |url: &Url| {
            let link = url[url::Position::BeforePath..url::Position::AfterQuery].strip_prefix(base_path);
            link.filter(|link| is_broken(link)).map(canonical)
        };
        for target in BTreeSet::from_iter(paths.iter().filter_map(in_site)) {
            found.entry(target).or_default().push(own.clone());
        }
    }
    Ok(found)
}

fn base_of(tags: &[StartTag<()>], at: Url) -> Url {
    let base =
        tags.iter().filter(|tag| tag.name.as_slice() == b"base").find_map(|tag| attribute(tag, "href"));
    base.and_then(|href| at.join(&href).ok()).unwrap_or(at)
}

/// The links that a visitor can follow to the page's own origin, each as it is written and with its URL.
pub(super) fn anchors(html: &[u8], at: &Url) -> Vec<(String, Url)> {
    let tags = tags(html);
    let base = base_of(&tags, at.clone());
    let written = tags.iter().filter(|tag| matches!(tag.name.as_slice(), b"a" | b"area"));
    // A template in the page has links that a script fills in.
    let written = written.filter_map(|tag| attribute(tag, "href")).filter(|href| !href.contains('{'));
    let own = |href: String| {
        let url = base.join(&href).ok().filter(|url| url.origin() == at.origin())?;
        Some((href, url))
    };
    written.filter_map(own).collect()
}

/// What the fragment of a link to a page can name.
pub(super) struct Parts {
    pub names: BTreeSet<String>,
    pub has_script: bool,
}

pub(super) fn named_parts(html: &[u8]) -> Parts {
    let tags = tags(html);
    let names =
        tags.iter().flat_map(|tag| [attribute(tag, "id"), attribute(tag, "name")]).flatten().collect();
    Parts { names, has_script: tags.iter().any(|tag| tag.name.as_slice() == b"script") }
}

/// A page's links within its site. That has the host of `domain`, or the one that the page calls its own.
fn links(html: &[u8], at: Url, domain: &str) -> Vec<Url> {
    let tags = tags(html);
    let base = base_of(&tags, at);
    let own = tags.iter().filter(|tag| is(tag, "rel", "canonical") || is(tag, "property", "og:url"));
    let own = own.filter_map(|tag| base.join(&attribute(tag, "href").or(attribute(tag, "content"))?).ok());
    let hosts = Vec::from_iter(own.chain(ORIGIN.parse()).filter_map(|url| url.host_str().map(str::to_owned)));
    let written = tags.iter().filter_map(|tag| match tag.name.as_slice() {
        b"a" | b"area" => attribute(tag, "href"),
        b"iframe" | b"frame" => attribute(tag, "src"),
        b"form" => attribute(tag, "action"),
        _ => refresh(tag),
    });
    let is_own =
        |url: &Url| url.host_str().is_some_and(|host| host == domain || hosts.iter().any(|own| own == host));
    written.chain(scripted_paths(html)).filter_map(|href| base.join(&href).ok()).filter(is_own).collect()
}
