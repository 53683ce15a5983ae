//! What a build tool spells anew each time: the hashes in the names of files, and scoped names of classes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::build::Build;
use super::html::Contents;

fn is_of_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_of_word(c)).filter(|word| !word.is_empty())
}

#[derive(Default)]
pub struct Words(HashSet<Box<str>>);

impl Words {
    pub fn add(&mut self, text: &str) {
        for word in words(text).filter(|word| word.len() < 100) {
            if !self.0.contains(word) {
                self.0.insert(word.into());
            }
        }
    }

    pub fn and(mut self, mut more: Self) -> Self {
        if self.0.len() < more.0.len() {
            std::mem::swap(&mut self, &mut more);
        }
        self.0.extend(more.0);
        self
    }

    /// Each word of the name.
    pub fn has(&self, name: &str) -> bool {
        words(name).all(|word| self.0.contains(word))
    }

    /// The name, or a start of it that a script could add to, as in `"is-" + state`.
    pub fn may_make(&self, name: &str) -> bool {
        self.has(name)
            || name.match_indices(['-', '_']).any(|(at, _)| at > 0 && self.0.contains(&name[..=at]))
    }
}

/// Rewrites one build's text, so that the other's reads the same where only such names differ.
#[derive(Default)]
pub struct Spelling(HashMap<String, String>);

impl Spelling {
    pub fn of(builds: [&Build; 2], contents: [&Contents; 2]) -> [Self; 2] {
        let parts = builds.map(|build| BTreeSet::from_iter(build.files.keys().flat_map(|file| words(file))));
        let hashes = |own: usize| {
            let only_own = parts[own].difference(&parts[1 - own]);
            HashMap::from_iter(only_own.flat_map(|part| without_hash(part)))
        };
        let mut base = hashes(0);
        base.extend(renames(contents));
        [Self(base), Self(hashes(1))]
    }

    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.0.is_empty() || words(text).all(|word| !self.0.contains_key(word)) {
            return text.into();
        }
        let respell = |piece: &'a str| {
            let word = piece.trim_end_matches(|c| !is_of_word(c));
            [self.0.get(word).map_or(word, String::as_str), &piece[word.len()..]]
        };
        String::from_iter(text.split_inclusive(|c| !is_of_word(c)).flat_map(respell)).into()
    }
}

/// For a part of a file's name that is a hash or ends in one: it and the hash, each with what it becomes.
fn without_hash(part: &str) -> Vec<(String, String)> {
    let is_hash = |text: &str| {
        let is_plain =
            text.split(['-', '_']).all(|word| word.chars().skip(1).all(|c| c.is_ascii_lowercase()));
        text.len() >= 6 && !is_plain || text.len() >= 8 && text.chars().all(|c| c.is_ascii_hexdigit())
    };
    // Rollup's has eight characters, which may be dashes.
    let rollups = part.len().checked_sub(9).filter(|&at| at > 0 && part.as_bytes()[at] == b'-');
    let dash = rollups.or(part.rfind('-').filter(|_| part.len() > 9)).filter(|&at| is_hash(&part[at + 1..]));
    match dash {
        Some(at) if part.len() != 21 || rollups.is_some() => {
            vec![(part.into(), format!("{}-#", &part[..at])), (part[at + 1..].into(), "#".into())]
        }
        _ if is_hash(part) => vec![(part.into(), "#".into())],
        _ => Vec::new(),
    }
}

/// Names that only the base has, each with the candidate's name for it. Each must be gone from the markup and scripts too,
/// or a rule has lost its elements. Any pairing of such names is sound, since every use is then compared.
fn renames(contents: [&Contents; 2]) -> Vec<(String, String)> {
    let uses = |side: &Contents, name: &str| side.script_words.has(name) || side.markup_words.has(name);
    let styled = contents.map(|side| side.sheets.names());
    let mut unpaired = [0, 1].map(|own| {
        let only_own = styled[own].difference(&styled[1 - own]).copied();
        let is_word = |name: &&str| name.chars().all(is_of_word);
        BTreeSet::from_iter(
            only_own
                .filter(is_word)
                .filter(|name| uses(contents[own], name) && !uses(contents[1 - own], name)),
        )
    });
    let blanks =
        unpaired.each_ref().map(|names| Spelling(names.iter().map(|&it| (it.into(), "#".into())).collect()));
    let mut pairs = Vec::new();
    for with_declarations in [true, false] {
        let [old, new] = [0, 1].map(|own| {
            let mut shapes: BTreeMap<&str, (usize, blake3::Hasher)> = BTreeMap::new();
            for (at, rule) in contents[own].sheets.rules().enumerate() {
                for name in words(&rule.selector).filter_map(|word| unpaired[own].get(word)) {
                    let shape = &mut shapes.entry(name).or_insert_with(|| (at, blake3::Hasher::new())).1;
                    shape.update(blanks[own].apply(&rule.selector).as_bytes());
                    for it in rule.declarations.iter().filter(|_| with_declarations) {
                        shape.update(it.name.as_bytes()).update(it.identity.as_bytes());
                    }
                }
            }
            let mut alike: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
            for (name, (first, shape)) in shapes {
                alike.entry(*shape.finalize().as_bytes()).or_default().insert((first, name));
            }
            alike
        });
        for (shape, names) in old {
            for ((_, old), (_, new)) in names.iter().zip(new.get(&shape).into_iter().flatten()) {
                unpaired[0].remove(old);
                unpaired[1].remove(new);
                pairs.push((old.to_string(), new.to_string()));
            }
        }
    }
    pairs
}
