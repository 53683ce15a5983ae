//! Which of a candidate's problems are new. A rebuild renames files and moves lines, and that makes none new.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use ground_gate_reports::Problem;
use regex::{Captures, Regex};

use crate::load::LoadRecord;
use crate::text::pattern;

/// Stack frames, `:12:34`, `line 12`, and the short names that a minifier deals out.
static POSITIONS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?-u)\n[ \t]*(?:at|in) (?u:.)*|(?::\d+){2}|(?<file>\.[a-z]+)(?::\d+)+|\b(?i:line|lineno|column|colno)[ :=\x22]{1,3}\d+",
        r"|(?<before>[ :(])[A-Za-z_$][\w$]?(?<after>\.[a-z]\w\w| is not )"
    ))
});
/// A version in a query, a UUID, an integrity hash, and a part of a file's name or path that may be a hash.
static HASHES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?-u)[?&](?:v|t|h|ver|version|hash|rev|dpl)=[\w.-]+|\?[0-9a-f]{6,}\b|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        r"|sha\d+-[\w+/=]+|[-._/](?<part>[\w-]{8}(?:_\w{4,7})?|[\w-]{21}|[A-Za-z0-9]{6,64})(?<end>(?:\.[a-z][a-z0-9]*)+\b|/)"
    ))
});

/// Words, perhaps in camel case and perhaps numbered. About one random hash in 200 reads so.
static WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:[A-Za-z][a-z]*[aeiouy][a-z]+[-_]?|[A-Z][a-z]+[aeiouy][-_]?)+(?:[0-9]+[A-Zx]?)?$|^[a-z_-]+[0-9]*$",
    )
});

fn is_hash(part: &str) -> bool {
    part.bytes().all(|byte| byte.is_ascii_hexdigit()) || !WORDS.is_match(part)
}

fn without_positions(text: &str) -> String {
    POSITIONS.replace_all(text, "${file}${before}${after}").into()
}

fn without_hashes(text: &str) -> String {
    let once = |text: &str| {
        let replace = |found: &Captures| match found.name("part") {
            Some(part) if is_hash(part.as_str()) => format!("-#{}", &found["end"]),
            Some(_) => found[0].to_owned(),
            None => String::new(),
        };
        HASHES.replace_all(text, replace).into_owned()
    };
    // A folder's match takes the slash that the match of a file in it would begin with.
    once(&once(&text.replace('/', "//")))
}

type Groups<'a> = BTreeMap<(Problem, String), (BTreeSet<String>, Vec<&'a (Problem, String)>)>;

/// Problems that differ only in hashes, with how many different ones each group has.
fn grouped(load: &LoadRecord) -> Groups<'_> {
    let mut groups = Groups::new();
    for noted in &load.problems {
        let text = without_positions(&noted.1);
        let (texts, members) = groups.entry((noted.0, without_hashes(&text))).or_default();
        if texts.insert(text) {
            members.push(noted);
        }
    }
    groups
}

/// The problems of `candidate` that no load of the base has, or has as many of.
pub fn new<'a, 'b>(
    candidate: &'a LoadRecord,
    bases: impl Iterator<Item = &'b LoadRecord>,
) -> Vec<&'a (Problem, String)> {
    let old: Vec<_> = bases.map(grouped).collect();
    let mut new = BTreeSet::new();
    for (key, (texts, members)) in grouped(candidate) {
        let known = || old.iter().filter_map(|groups| groups.get(&key)).map(|(texts, _)| texts);
        if known().all(|known| known.len() < texts.len()) {
            let is_known = |text: &str| known().any(|known| known.contains(&without_positions(text)));
            new.extend(members.into_iter().filter(|(_, text)| !is_known(text)));
        }
    }
    candidate.problems.iter().filter(|noted| new.contains(noted)).collect()
}

/// Whether anything went wrong in the candidate, and not in the base.
pub fn has_gone_wrong(candidate: &LoadRecord, base: &LoadRecord) -> bool {
    candidate.stopped.is_some() || !new(candidate, std::iter::once(base)).is_empty()
}

/// Whether the candidate has a problem that counts only where it is new, and that `base` has not.
pub fn has_new_problems(candidate: &LoadRecord, base: &LoadRecord) -> bool {
    new(candidate, std::iter::once(base)).iter().any(|(problem, _)| *problem != Problem::Error)
}
