//! Finds a regular expression, or a piece of CSS however a minifier spelled it, and says on which lines.

use anyhow::Result;
use regex::bytes::{Regex, RegexBuilder};

const LONGEST_EXCERPT: usize = 80;

#[derive(Debug)]
pub enum Matcher {
    Regex(Regex),
    /// Plain text, as [`squeeze`] leaves it.
    Loose(String),
}

#[derive(Debug, PartialEq)]
pub struct Hit {
    /// From 1.
    pub line: usize,
    pub excerpt: String,
}

impl Matcher {
    pub fn new(pattern: &str, loose: bool) -> Result<Self> {
        Ok(match loose {
            true => Self::Loose(squeeze(pattern)),
            false => Self::Regex(RegexBuilder::new(pattern).multi_line(true).crlf(true).build()?),
        })
    }

    /// A match may span lines, and is given the first.
    pub fn find(&self, text: &[u8]) -> Vec<Hit> {
        let hit = |line, found: &str| Hit { line, excerpt: found.chars().take(LONGEST_EXCERPT).collect() };
        match self {
            Self::Regex(regex) => {
                let starts = line_starts(text.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::len));
                let found = regex.find_iter(text);
                found
                    .map(|it| hit(line_at(&starts, it.start()), &String::from_utf8_lossy(it.as_bytes())))
                    .collect()
            }
            Self::Loose(wanted) => {
                let lines: Vec<_> = String::from_utf8_lossy(text).lines().map(squeeze).collect();
                let starts = line_starts(lines.iter().map(String::len));
                lines
                    .concat()
                    .match_indices(wanted)
                    .map(|(at, found)| hit(line_at(&starts, at), found))
                    .collect()
            }
        }
    }
}

fn line_starts(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    lengths.scan(0, |next, length| Some(std::mem::replace(next, *next + length))).collect()
}

fn line_at(starts: &[usize], offset: usize) -> usize {
    starts.partition_point(|&start| start <= offset).max(1)
}

/// CSS with its escapes resolved, and without spaces or quotes.
fn squeeze(css: &str) -> String {
    let mut pieces = css.split('\\');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for escaped in pieces {
        let digits = escaped.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
        plain.extend(u32::from_str_radix(&escaped[..digits], 16).ok().and_then(char::from_u32));
        plain.push_str(&escaped[digits..]);
    }
    plain.retain(|letter| !letter.is_whitespace() && !matches!(letter, '"' | '\''));
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(pattern: &str, loose: bool, text: &str) -> Vec<usize> {
        Matcher::new(pattern, loose).unwrap().find(text.as_bytes()).iter().map(|hit| hit.line).collect()
    }

    #[test]
    fn an_expression_sees_lines_whatever_their_endings_and_may_span_them() {
        assert_eq!(lines("^b$", false, "a\r\nb\r\nab\nb"), [2, 4]);
        assert_eq!(lines(r"gradient\([^)]*rgb", false, "\ngradient(\n  rgb"), [2]);
    }

    #[test]
    fn loose_css_survives_a_minifier_but_not_an_edit() {
        let rule = r#":root:has(body[data-slug="Blog/rain"]) { color: rgb(a / b)"#;
        for built in [r"Blog\/rain", r"Blog\2f rain", "'Blog/rain'"] {
            let css = format!("a{{}}\n\n:root:has(body[data-slug={built}]){{\ncolor:rgb(a/b)}}");
            assert_eq!(lines(rule, true, &css), [3], "{built}");
            assert!(lines(rule, true, &css.replace("a/b", "a/c")).is_empty());
        }
    }
}
