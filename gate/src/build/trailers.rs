//! What the commits between the base and the candidate declare in their `Gate-` trailers.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use ground_gate_reports::Class;
use ground_gate_scenes::unknown_name;

use super::message::{lines_for_the_gate, squashed_trailers};
use super::{Repo, Source};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Class,
    Intended,
    IntendedWithin,
    AnyCounts,
    Expect,
    Accept,
    ConfigChange,
}

const KEYS: [(Key, &str); 7] = [
    (Key::Class, "Gate-Class"),
    (Key::Intended, "Gate-Intended"),
    (Key::IntendedWithin, "Gate-Intended-Within"),
    (Key::AnyCounts, "Gate-Any-Counts"),
    (Key::Expect, "Gate-Expect"),
    (Key::Accept, "Gate-Accept"),
    (Key::ConfigChange, "Gate-Config-Change"),
];

fn key_named(name: &str) -> Option<(Key, &'static str)> {
    KEYS.into_iter().find(|(_, own)| own.eq_ignore_ascii_case(name))
}

/// One item of a trailer's list.
#[derive(Debug, Clone, PartialEq)]
pub struct Trailer {
    pub key: Key,
    pub value: String,
    /// The commit of the range that holds it.
    pub commit: String,
    /// The commit that it was written for, if `commit` is a squash of that and others.
    pub original: Option<String>,
}

impl Trailer {
    /// In words.
    pub fn origin(&self) -> String {
        format!("the trailer of {:.7}", self.commit)
    }

    fn parsed<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Result<T> {
        let name = KEYS.iter().find(|(key, _)| *key == self.key).map_or("", |(_, name)| name);
        let flag = name.replace("Gate-", "--").to_lowercase();
        parse(&self.value).map_err(|why| {
            anyhow!(
                "{name} of commit {:.7}: {why}. Reword the commit, or override it with {flag}",
                self.commit
            )
        })
    }
}

/// The trailers of a range, oldest first.
#[derive(Debug, Default)]
pub struct Trailers {
    all: Vec<Trailer>,
    pub warnings: Vec<String>,
}

impl Trailers {
    pub fn with(&self, key: Key) -> impl Iterator<Item = &Trailer> {
        self.all.iter().filter(move |trailer| trailer.key == key)
    }

    /// The loosest, and where it comes from in words.
    pub fn class(&self) -> Result<Option<(Class, String)>> {
        let parse = |it: &Trailer| Ok((it.parsed(str::parse::<Class>)?, it.origin()));
        let classes = self.with(Key::Class).map(parse).collect::<Result<Vec<_>>>()?;
        Ok(classes.into_iter().rev().max_by_key(|(class, _)| *class))
    }

    /// The loosest bound on INTENDED views, and where it comes from in words.
    pub fn intended_within(&self) -> Result<Option<(f64, String)>> {
        let parse = |it: &Trailer| Ok((it.parsed(perceptual_limit)?, it.origin()));
        let limits = self.with(Key::IntendedWithin).map(parse).collect::<Result<Vec<_>>>()?;
        Ok(limits.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)))
    }

    /// Those with this key that say `true`.
    pub fn affirming(&self, key: Key) -> Result<Vec<&Trailer>> {
        let truth = |value: &str| match value.to_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(true),
            "false" | "no" | "0" => Ok(false),
            _ => Err(format!("`{value}` is neither true nor false")),
        };
        self.with(key).filter_map(|it| it.parsed(truth).map(|is| is.then_some(it)).transpose()).collect()
    }
}

/// A commit's message, and what it declares.
pub(super) struct Declaring {
    pub commit: String,
    pub message: String,
    pub items: Vec<(Key, String)>,
    /// The base has a commit with the same changes.
    is_copy: bool,
    untaken: Vec<String>,
}

impl Declaring {
    const FORMAT: &str =
        "--format=%H %m%n%(trailers:only,unfold,separator=%x1F,key_value_separator=%x1E)%n%B";

    fn parse(record: &str) -> Option<Self> {
        let mut lines = record.splitn(3, '\n');
        let ((commit, mark), at_end, message) =
            (lines.next()?.split_once(' ')?, lines.next()?, lines.next()?);
        let at_end = at_end.split('\x1f').filter_map(|it| it.split_once('\x1e'));
        let mut found = squashed_trailers(message);
        found.extend(at_end.map(|(name, value)| (name.into(), value.into())));

        // A trailer at the end of a message is found both ways.
        let (mut items, mut met) = (Vec::new(), BTreeSet::new());
        for (key, list) in found.iter().filter_map(|(name, list)| Some((key_named(name)?.0, list))) {
            let listed = list.split(',').map(str::trim).filter(|item| !item.is_empty());
            items.extend(listed.filter(|item| met.insert((key, *item))).map(|item| (key, item.into())));
        }
        let why_untaken = |line: &str| {
            let (name, value) = line.split_once(':').unwrap_or((line.split(' ').next()?, ""));
            let (name, value) = (name.trim(), value.trim());
            let is_own = |(own, list): &(String, String)| {
                own.eq_ignore_ascii_case(name)
                    && !list.is_empty()
                    && list.starts_with(value)
                    && line.contains(':')
            };
            let why = match key_named(name) {
                None => unknown_name("trailer", name, KEYS.map(|(_, name)| name)),
                Some(_) if found.iter().any(is_own) => return None,
                Some((_, name)) => {
                    format!("write `{name}: VALUE` in a paragraph of nothing but trailers, below the subject")
                }
            };
            Some(format!("In commit {commit:.7}, `{line:.100}` declares nothing: {why}"))
        };
        let untaken = lines_for_the_gate(message).iter().filter_map(|line| why_untaken(line)).collect();
        Some(Self { commit: commit.into(), message: message.into(), items, is_copy: mark == "=", untaken })
    }
}

impl Repo {
    /// The commits that `args` select for `git log`, oldest first.
    pub(super) fn declaring(&self, args: &[&str]) -> Result<Vec<Declaring>> {
        let log = self.log(&[&["-z", Declaring::FORMAT, "--topo-order", "--reverse"], args].concat())?;
        Ok(log.split('\0').filter_map(Declaring::parse).collect())
    }

    /// Reads the commits that `cand` has and `base` lacks.
    pub fn trailers(&self, base: &Source, cand: &Source) -> Result<Trailers> {
        let mut trailers = Trailers::default();
        let (Some(base), Some(cand)) = (&base.snapshot.commit, &cand.snapshot.commit) else {
            return Ok(trailers);
        };
        // Where a shallow clone cuts the two histories apart, the range would take in commits older than the
        // base, and their declarations with them. Only the candidate's own can be trusted.
        let cut = self.git.shallow().is_some() && self.git.call(&["merge-base", base, cand]).bytes().is_err();
        let count = if cut { "--max-count=1" } else { "--max-count=-1" };
        // After a rebase and a force-push, the range holds copies of commits that the base has. What those declared
        // is work.
        let base_only = self.log(&["-z", "--format=%B", count, &format!("{cand}..{base}")])?;
        let base_only = BTreeSet::from_iter(base_only.split('\0').map(str::trim_end));

        for own in self.declaring(&[count, "--cherry-mark", "--right-only", &format!("{base}...{cand}")])? {
            if own.is_copy && base_only.contains(own.message.trim_end()) {
                continue;
            }
            let originals = self.squashed_into(&own, cand, &mut trailers.warnings)?;
            for item @ (key, value) in &own.items {
                let by =
                    originals.iter().filter(|it| it.items.contains(item)).map(|it| Some(it.commit.clone()));
                let mut by = Vec::from_iter(by);
                by.extend(by.is_empty().then_some(None));
                let trailer = |original| Trailer {
                    key: *key,
                    value: value.clone(),
                    commit: own.commit.clone(),
                    original,
                };
                trailers.all.extend(by.into_iter().map(trailer));
            }
            trailers.warnings.extend(own.untaken);
        }
        Ok(trailers)
    }
}

pub fn perceptual_limit(text: &str) -> Result<f64, String> {
    let limit = text.trim().parse().ok().filter(|limit| (0.0..=1.0).contains(limit));
    limit.ok_or_else(|| {
        format!("`{text}` is not a perceptual error: write a number from 0 to 1, such as 0.02")
    })
}
