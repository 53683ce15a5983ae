//! Finds the line of the site's own source in a call stack, through source maps.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use ground_gate_server::{ORIGIN, Site};
use percent_encoding::percent_decode_str;
use regex::Regex;
use sourcemap::DecodedMap;
use url::Url;

/// A script or a map that is larger is not read.
const MOST_BYTES: u64 = 64 << 20;

static LIBRARY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)node_modules/|\bvendor\b|\.min\.m?js$|(^|/)(three|babylon|pixi)(\.\w+)*\.m?js$").unwrap()
});

pub struct Places<'a> {
    site: &'a Site,
    maps: HashMap<Url, Option<(Url, DecodedMap)>>,
}

impl<'a> Places<'a> {
    pub fn new(site: &'a Site) -> Self {
        Self { site, maps: HashMap::new() }
    }

    /// The innermost call that is in no library, as `file:line:column`.
    pub fn own_call(&mut self, stack: &[String]) -> Option<String> {
        stack.iter().find_map(|call| {
            let (rest, column) = call.rsplit_once(':')?;
            let (url, line) = rest.rsplit_once(':')?;
            let (url, line, column) =
                (Url::parse(url).ok()?, line.parse::<u32>().ok()?, column.parse::<u32>().ok()?);
            let (file, line, column) = self.original(&url, line, column)?;
            (!LIBRARY.is_match(&file)).then(|| format!("{file}:{line}:{column}"))
        })
    }

    /// The `file:line:column` that a place in a script was made from, and whether that is a library's.
    pub fn source(&mut self, script: &Url, line: u32, column: u32) -> Option<(String, bool)> {
        let (file, line, column) = self.original(script, line, column)?;
        Some((format!("{file}:{line}:{column}"), LIBRARY.is_match(&file)))
    }

    /// `None` for a script that is not the site's own.
    fn original(&mut self, url: &Url, line: u32, column: u32) -> Option<(String, u32, u32)> {
        let is_mounted = |(prefix, _): &(String, PathBuf)| {
            self.in_site(url).starts_with(&format!("{}/", prefix.trim_matches('/')))
        };
        if !url.as_str().starts_with(ORIGIN) || self.site.mounts.iter().any(is_mounted) {
            return None;
        }
        if !self.maps.contains_key(url) {
            self.maps.insert(url.clone(), self.map_of(url));
        }
        let Some((map_url, map)) = &self.maps[url] else {
            let path = self.in_site(url);
            let index = if path.is_empty() || path.ends_with('/') { "index.html" } else { "" };
            return Some((path + index, line, column));
        };
        let token = map.lookup_token(line.checked_sub(1)?, column.checked_sub(1)?)?;
        let source = token.get_source()?;
        let file = map_url.join(source).map_or(source.to_owned(), |url| self.in_site(&url));
        Some((file, token.get_src_line().checked_add(1)?, token.get_src_col().checked_add(1)?))
    }

    fn in_site(&self, url: &Url) -> String {
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        let base = format!("{}/", self.site.base_path.trim_end_matches('/'));
        path.strip_prefix(&base).unwrap_or(&path).trim_start_matches('/').to_owned()
    }

    /// Nothing outside the site's folder is read, by whatever path or link.
    fn read(&self, url: &Url) -> Option<Vec<u8>> {
        let root = self.site.root.canonicalize().ok()?;
        let path = root.join(self.in_site(url)).canonicalize().ok()?;
        let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MOST_BYTES);
        (url.as_str().starts_with(ORIGIN) && path.starts_with(&root) && is_small)
            .then(|| std::fs::read(path).ok())?
    }

    fn map_of(&self, script: &Url) -> Option<(Url, DecodedMap)> {
        let text = String::from_utf8(self.read(script)?).ok()?;
        let named = text.rsplit_once("//# sourceMappingURL=")?.1.split_whitespace().next()?;
        if named.starts_with("data:") {
            let plain = format!("data:application/json;base64,{}", named.split_once("base64,")?.1);
            return Some((script.clone(), sourcemap::decode_data_url(&plain).ok()?));
        }
        let url = script.join(named).ok()?;
        let map = sourcemap::decode_slice(&self.read(&url)?).ok()?;
        Some((url, map))
    }
}

#[test]
fn a_map_is_read_only_inside_the_site() {
    let folder = tempfile::tempdir().unwrap();
    let site = Site { root: folder.path().join("site"), base_path: "/docs".into(), ..Site::default() };
    let map = r#"{"version":3,"sources":["../node_modules/lib.js","../src/app.ts"],"names":[],"mappings":"AAAA;ACSE"}"#;
    std::fs::create_dir_all(site.root.join("js")).unwrap();
    std::fs::write(folder.path().join("outside.map"), map).unwrap();
    std::fs::write(site.root.join("js/a.map"), map).unwrap();
    for (script, named) in [("a", "a.map"), ("b", "..%2F..%2Foutside.map")] {
        std::fs::write(
            site.root.join(format!("js/{script}.js")),
            format!("f()\ng()\n//# sourceMappingURL={named}"),
        )
        .unwrap();
    }
    let place = |script| {
        Places::new(&site).own_call(&[1, 2].map(|line| format!("{ORIGIN}/docs/js/{script}.js:{line}:1")))
    };
    assert_eq!(place("a").as_deref(), Some("src/app.ts:10:3"));
    assert_eq!(place("b").as_deref(), Some("js/b.js:1:1"));
}
