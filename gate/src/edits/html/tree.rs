//! A page as a tree of elements, without its styles, its code and what is only spelling.

use std::collections::{BTreeMap, BTreeSet};

use scraper::{ElementRef, Html};
use url::Url;

use crate::edits::build::Build;
use crate::edits::css::{Declaration, declarations_in};
use crate::edits::spelling::Spelling;

/// Chrome's parser goes no deeper.
const MOST_DEPTH: usize = 512;
const HINTS: [&str; 5] = ["preload", "modulepreload", "prefetch", "preconnect", "dns-prefetch"];

pub struct Node {
    pub tag: String,
    /// By name: as it is written, and as it is compared.
    pub attributes: BTreeMap<String, (String, String)>,
    pub style: Vec<Declaration>,
    /// Its own, with a line break in place of each child that has text on both sides.
    pub text: String,
    pub children: Vec<Node>,
    /// Of all that is in it.
    pub checksum: blake3::Hash,
}

pub enum Role {
    /// A link to a stylesheet of the build.
    Sheet(String),
    Style,
    Code,
    /// A script element that holds no code.
    Data,
    /// It only makes a load faster.
    Hint,
    Other,
}

pub fn role_of(element: ElementRef, build: &Build, at: &Url) -> Role {
    let rel = element.attr("rel").unwrap_or_default().to_ascii_lowercase();
    let kind = element.attr("type").unwrap_or_default().to_ascii_lowercase();
    let is_sheet =
        rel.contains("stylesheet") || element.attr("as") == Some("style") && element.attr("onload").is_some();
    match element.value().name() {
        "link" if is_sheet => {
            element.attr("href").and_then(|url| build.resolve(at, url)).map_or(Role::Other, Role::Sheet)
        }
        "link" if HINTS.contains(&rel.trim()) => Role::Hint,
        "style" => Role::Style,
        "script" if element.attr("src").is_some() => Role::Other,
        "script" if kind.is_empty() || kind == "module" || kind.contains("javascript") => Role::Code,
        "script" => Role::Data,
        _ => Role::Other,
    }
}

pub fn base_of(html: &Html, own: Url) -> Url {
    let base = html.root_element().descendent_elements().find(|it| it.value().name() == "base");
    base.and_then(|base| own.join(base.attr("href")?).ok()).unwrap_or(own)
}

/// `None` if the page is past the limit.
pub fn read(build: &Build, page: &str, spelling: &Spelling) -> Option<Node> {
    let html = Html::parse_document(&build.text(page)?);
    let reader = Reader { build, at: base_of(&html, build.url(page)), spelling };
    reader.node(html.root_element(), 0, false)
}

struct Reader<'a> {
    build: &'a Build<'a>,
    at: Url,
    spelling: &'a Spelling,
}

impl Reader<'_> {
    fn identity(&self, tag: &str, name: &str, value: &str) -> String {
        let of_url = |url: &str| self.build.identity(&self.at, url);
        match (tag, name) {
            // Its functions are compared apart.
            ("script", "src") => match self.build.resolve(&self.at, value) {
                Some(file) => self.spelling.apply(&file).into(),
                None => value.into(),
            },
            ("a" | "area", "href") => value.into(),
            (_, "src" | "href" | "poster" | "data") => of_url(value.trim()),
            (_, "srcset") => value.split_whitespace().map(|it| of_url(it.trim_matches(','))).collect(),
            (_, "class") => {
                Vec::from_iter(BTreeSet::from_iter(self.spelling.apply(value).split_whitespace())).join(" ")
            }
            _ => self.spelling.apply(value).into(),
        }
    }

    fn node(&self, element: ElementRef, depth: usize, keeps_spaces: bool) -> Option<Node> {
        let (tag, role) = (element.value().name(), role_of(element, self.build, &self.at));
        if matches!(role, Role::Sheet(_) | Role::Style | Role::Hint) {
            return None;
        }
        let compared =
            element.value().attrs().filter(|(name, _)| !["style", "nonce", "integrity"].contains(name));
        let attribute = |(name, value): (&str, &str)| {
            (self.spelling.apply(name).into_owned(), (value.to_owned(), self.identity(tag, name, value)))
        };
        let attributes = BTreeMap::from_iter(compared.map(attribute));
        let style =
            element.attr("style").map(|it| declarations_in(self.build, &self.at, it)).unwrap_or_default();
        let keeps_spaces = keeps_spaces || ["pre", "textarea"].contains(&tag);

        let (mut text, mut children) = (String::new(), Vec::new());
        // A template's children are in a fragment.
        let inner = element.children().find(|child| child.value().is_fragment()).unwrap_or(*element);
        for child in inner.children().filter(|_| !matches!(role, Role::Code)) {
            match (child.value().as_text(), ElementRef::wrap(child)) {
                (Some(own), _) => text.push_str(own),
                (_, Some(child)) if depth >= MOST_DEPTH => text.extend(child.text()),
                (_, Some(child)) => {
                    children.extend(self.node(child, depth + 1, keeps_spaces));
                    text.push('\0');
                }
                _ => {}
            }
        }
        let tidy = |run: &str| {
            if keeps_spaces { run.into() } else { Vec::from_iter(run.split_ascii_whitespace()).join(" ") }
        };
        let text =
            Vec::from_iter(text.split('\0').map(tidy).filter(|run: &String| !run.is_empty())).join("\n");
        let text = if matches!(role, Role::Data) { self.spelling.apply(&text).into() } else { text };

        let mut node = Node { tag: tag.into(), attributes, style, text, children, checksum: [0; 32].into() };
        let mut all = blake3::Hasher::new();
        all.update(node.own_identity().as_bytes());
        for child in &node.children {
            all.update(child.checksum.as_bytes());
        }
        node.checksum = all.finalize();
        Some(node)
    }
}

impl Node {
    /// As it is compared.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(|(_, identity)| identity.as_str())
    }

    /// All but its children.
    pub fn own_identity(&self) -> String {
        let attributes = self.attributes.iter().flat_map(|(name, (_, identity))| [name, identity]);
        let style = self.style.iter().flat_map(|it| [&it.name, &it.identity]);
        let parts = [&self.tag, &self.text].into_iter().chain(attributes).chain(style);
        Vec::from_iter(parts.map(String::as_str)).join("\0")
    }

    /// The text in it, in no order.
    pub fn all_text(&self) -> String {
        self.children.iter().map(Self::all_text).fold(self.text.clone(), |all, more| all + &more)
    }
}
