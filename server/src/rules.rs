//! A build's `_redirects` and `_headers`, as Netlify and Cloudflare Pages document them.

use std::path::Path;

use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use regex::{Captures, Regex};

/// Where the two hosts disagree, and it is not known which has the site, Netlify's way is taken.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Host {
    #[default]
    Unknown,
    Netlify,
    Cloudflare,
}

/// A path with `*` for any text, and `:name` for one part.
#[derive(Debug)]
enum Pattern {
    Is(String),
    Like(Regex),
}

#[derive(Debug)]
pub(crate) struct Redirect {
    line: String,
    from: Pattern,
    /// Each parameter that a request must have, with the name that its value gets.
    query: Vec<(String, String)>,
    to: String,
    pub status: StatusCode,
    /// It applies even where the build has a file.
    pub is_forced: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Rules {
    host: Host,
    redirects: Vec<Redirect>,
    headers: Vec<(Pattern, Vec<Header>)>,
    /// The lines that ask for what only the host has: a domain, a proxy, a visitor's country or role.
    unapplied: Vec<String>,
    /// `None` if the build has neither file.
    pub checksum: Option<blake3::Hash>,
}

/// With no value, it is taken away.
type Header = (HeaderName, Option<String>);
type Values = Vec<(String, String)>;

impl Pattern {
    /// Netlify takes no notice of a slash at the end.
    fn new(text: &str, host: Host) -> Option<Self> {
        let text = if host == Host::Cloudflare { text } else { text.trim_end_matches('/') };
        if !text.contains(['*', ':']) {
            return Some(Self::Is(text.into()));
        }
        let slash = if host == Host::Cloudflare { "" } else { "/?" };
        let escaped = regex::escape(text).replacen(
            r"/\*",
            &format!("(?:/|{}$)\\*", if slash.is_empty() { "/" } else { "" }),
            1,
        );
        let named = Regex::new(r":([A-Za-z]\w*)").ok()?.replace_all(&escaped, "(?<$1>[^/]+)").replacen(
            r"\*",
            "(?<splat>.*)",
            1,
        );
        Regex::new(&format!("^{}{slash}$", named.replace(r"\*", ".*"))).ok().map(Self::Like)
    }

    fn values(&self, path: &str, host: Host) -> Option<Values> {
        match self {
            Self::Is(own) => {
                (own == path || host != Host::Cloudflare && own == path.trim_end_matches('/')).then(Vec::new)
            }
            Self::Like(pattern) => {
                let found: Captures = pattern.captures(path)?;
                let names = pattern.capture_names().flatten();
                Some(
                    names
                        .filter_map(|name| Some((format!(":{name}"), found.name(name)?.as_str().into())))
                        .collect(),
                )
            }
        }
    }
}

fn filled(text: &str, mut values: Values) -> String {
    values.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    values.iter().fold(text.into(), |text: String, (name, value)| text.replace(name, value))
}

impl Redirect {
    fn parse(line: &str, host: Host) -> Option<Self> {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#')).peekable();
        let from = Pattern::new(words.next().filter(|from| from.starts_with('/'))?, host)?;
        let parameters = std::iter::from_fn(|| words.next_if(|word| !word.contains('/')));
        let query = parameters
            .map(|it| it.split_once('=').map(|(key, name)| (key.into(), name.into())))
            .collect::<Option<_>>()?;
        let (to, status) = (
            words.next()?.to_owned(),
            words.next().unwrap_or(if host == Host::Cloudflare { "302" } else { "301" }),
        );
        let (code, is_forced) =
            (status.trim_end_matches('!').parse::<StatusCode>().ok()?, status.ends_with('!'));
        let is_proxy = !code.is_redirection() && (!to.starts_with('/') || to.starts_with("/.netlify/"));
        let is_forced = is_forced || host == Host::Cloudflare && code.is_redirection();
        (words.next().is_none() && !is_proxy).then(|| Self {
            line: line.into(),
            from,
            query,
            to,
            status: code,
            is_forced,
        })
    }

    pub fn has_query(&self) -> bool {
        !self.query.is_empty()
    }

    /// Where it sends a request, if it takes it.
    fn target(&self, path: &str, query: &str, host: Host) -> Option<String> {
        let mut values = self.from.values(path, host)?;
        for (key, name) in &self.query {
            let value =
                query.split('&').find_map(|pair| pair.strip_prefix(key.as_str())?.strip_prefix('='))?;
            (name.starts_with(':') || name == value).then(|| values.push((name.clone(), value.into())))?;
        }
        let keeps_query = !query.is_empty() && self.query.is_empty() && !self.to.contains(['?', '#']);
        Some(filled(&self.to, values) + &if keeps_query { format!("?{query}") } else { String::new() })
    }
}

impl Rules {
    pub fn read(root: &Path, host: Host) -> Self {
        let files = ["_redirects", "_headers"].map(|name| std::fs::read(root.join(name)).ok());
        let checksum =
            files.iter().any(Option::is_some).then(|| blake3::hash(format!("{host:?}{files:?}").as_bytes()));
        let [redirects, headers] =
            files.map(|bytes| String::from_utf8_lossy(&bytes.unwrap_or_default()).replace('\u{feff}', ""));
        let lines = |text: &'_ str| {
            Vec::from_iter(
                text.lines()
                    .map(str::trim)
                    .filter(|it| !it.is_empty() && !it.starts_with('#'))
                    .map(String::from),
            )
        };
        let mut rules = Self { host, checksum, ..Self::default() };
        for line in lines(&redirects) {
            match Redirect::parse(&line, host) {
                Some(rule) => rules.redirects.push(rule),
                None => rules.unapplied.push(line),
            }
        }
        let mut is_applied = false;
        for line in lines(&headers) {
            let (name, value) = match line.strip_prefix('!') {
                Some(name) => (name, None),
                None => line
                    .split_once(':')
                    .map_or((&*line, None), |(name, value)| (name, Some(value.trim().to_owned()))),
            };
            match (rules.headers.last_mut(), name.trim().parse()) {
                _ if line.starts_with('/') || line.starts_with("https://") || line.starts_with("http://") => {
                    let pattern = Pattern::new(&line, host).filter(|_| line.starts_with('/'));
                    is_applied = pattern.is_some();
                    rules.headers.extend(pattern.map(|pattern| (pattern, Vec::new())));
                }
                // Netlify asks for that password, and sends no such header.
                (Some((_, own)), Ok(name)) if is_applied && name != "basic-auth" => own.push((name, value)),
                // A secret is no part of an answer.
                _ => rules.unapplied.push(blake3::hash(line.as_bytes()).to_string()),
            }
        }
        rules
    }

    /// The first rule that takes a request, and where it sends it.
    pub fn redirect(&self, path: &str, query: &str, has_file: bool) -> Option<(&Redirect, String)> {
        let taken = |rule| Some((rule, Redirect::target(rule, path, query, self.host)?));
        // Netlify passes over one that would only add or drop a slash.
        let is_loop = |to: &str| {
            self.host != Host::Cloudflare && to.trim_end_matches('/') == path.trim_end_matches('/')
        };
        let mut rules = self.redirects.iter().filter(|rule| rule.is_forced || !has_file).filter_map(taken);
        rules.find(|(rule, to)| !rule.status.is_redirection() || !is_loop(to))
    }

    /// Whether a rule that only the host can apply is for this path.
    pub fn may_take(&self, path: &str) -> bool {
        let mut sources =
            self.unapplied.iter().filter_map(|line| Pattern::new(line.split_whitespace().next()?, self.host));
        sources.any(|from| from.values(path, self.host).is_some())
    }

    /// Every rule that takes the path counts, and values of one name are joined.
    pub fn add_headers(&self, path: &str, headers: &mut HeaderMap) {
        let mut own = HeaderMap::<String>::default();
        for (values, lines) in
            self.headers.iter().filter_map(|(pattern, lines)| Some((pattern.values(path, self.host)?, lines)))
        {
            for (name, value) in lines {
                headers.remove(name);
                let earlier = own.remove(name).map(|earlier| format!("{earlier}, ")).unwrap_or_default();
                own.extend(
                    value
                        .iter()
                        .map(|value| (name.clone(), earlier.clone() + &filled(value, values.clone()))),
                );
            }
        }
        headers.extend(
            own.iter().filter_map(|(name, value)| Some((name.clone(), HeaderValue::from_str(value).ok()?))),
        );
    }

    /// The lines that the host may apply otherwise than the gate does, given the paths of the build's pages.
    pub fn in_doubt(&self, pages: &[String]) -> Vec<&str> {
        let hides_a_page = |rule: &&Redirect| {
            let is_open = self.host == Host::Unknown && !rule.is_forced && rule.status.is_redirection();
            is_open && pages.iter().any(|path| rule.from.values(path, self.host).is_some())
        };
        self.redirects
            .iter()
            .filter(hides_a_page)
            .map(|rule| &rule.line)
            .chain(&self.unapplied)
            .map(String::as_str)
            .collect()
    }
}
