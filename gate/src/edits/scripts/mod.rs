//! The edits of functions. Those of all changed scripts are compared as one pool, since a bundler moves them between files.

mod functions;
mod pairing;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use functions::handler_starts;
use functions::{Function, Parsed};
use ground_gate_reports::EditKind;
use rayon::prelude::*;

use super::build::Build;
use super::css::Aiming;
use super::model::{Code, Edit, Look, brief};
use super::spelling::{Spelling, Words};
use crate::explain::Places;
use crate::load::Place;

/// A script with more changed functions is one edit.
const MOST_EDITS: usize = 1000;
const MOST_KEYS: usize = 4;
const MOST_LISTS: usize = 200;

pub struct Script {
    /// Its own, or the first of its pages.
    pub file: String,
    pub checksum: blake3::Hash,
    /// `None` for one that is past the limit.
    pub text: Option<Arc<str>>,
    /// For a script in pages, those.
    pub pages: BTreeSet<Arc<str>>,
}

/// Of the base's scripts and the candidate's. `words` are those of the latter.
pub fn edits(
    cand: &Build,
    scripts: [&[Script]; 2],
    spellings: [&Spelling; 2],
    aiming: &Aiming,
    words: &Words,
) -> Vec<Edit> {
    let changed = [0, 1].map(|side| {
        let known = std::collections::HashSet::<_>::from_iter(scripts[1 - side].iter().map(|it| it.checksum));
        let mut own = Vec::from_iter(scripts[side].iter().filter(|it| !known.contains(&it.checksum)));
        own.sort_by_cached_key(|script| spellings[side].apply(&script.file));
        own
    });
    let parse = |side: usize| {
        let one = |script: &&Script| Parsed::of(script.text.as_deref()?, spellings[side]);
        Vec::from_par_iter(changed[side].par_iter().map(one))
    };
    let parsed: [_; 2] = rayon::join(|| parse(0), || parse(1)).into();
    let [gone, new] = pairing::unpaired(&parsed);
    let functions = |side: usize, at: usize, own: &[usize]| -> Vec<&Function> {
        parsed[side][at].iter().flat_map(|it| own.iter().map(|&nth| &it.functions[nth])).collect()
    };
    let of_old = Vec::from_iter(gone.iter().enumerate().flat_map(|(at, own)| functions(0, at, own)));
    let old_characters = BTreeSet::from_iter(of_old.iter().flat_map(|it| it.characters.iter().copied()));
    let of_new = new.iter().enumerate().flat_map(|(at, own)| functions(1, at, own));
    let lists = ClassLists::new(&of_old, &Vec::from_iter(of_new));
    let old_keys = BTreeSet::from_iter(of_old.iter().flat_map(|it| it.keys()));

    let (mut edits, mut places) = (Vec::new(), Places::new(cand.site));
    for (at, script) in changed[1].iter().enumerate() {
        let mut own = functions(1, at, &new[at]);
        let Some(text) = script.text.as_ref().filter(|_| parsed[1][at].is_some() && own.len() <= MOST_EDITS)
        else {
            edits.push(of_whole(script, !own.is_empty()));
            continue;
        };
        let (script_length, mut cursor) = (text.encode_utf16().count() as u32, Cursor::default());
        own.sort_by_key(|function| function.start);
        for function in own {
            cursor.move_to(text, function.start as usize);
            let url = script.pages.is_empty().then(|| cand.url(&script.file));
            let mapped = url.and_then(|url| places.source(&url, cursor.line + 1, cursor.column + 1));
            let (source, in_library) = mapped.unwrap_or((script.file.clone(), false));
            let what = match function.name.as_str() {
                _ if function.parent.is_none() => "the top level of a script".into(),
                "" => "a function with no name".into(),
                name => format!("the function {}", brief(name)),
            };
            let keys =
                function.keys().chain(old_keys.iter().take(MOST_KEYS).cloned()).take(MOST_KEYS).collect();
            let place = Place { script_length, offset: cursor.offset };
            let identity = (spellings[1].apply(&script.file), function.checksum, function.nth_alike);
            edits.push(Edit {
                in_library,
                pages: script.pages.clone(),
                code: Some(Code {
                    place,
                    awaits: function.awaits,
                    keys,
                    script: text.clone(),
                    file: script.file.clone(),
                }),
                looks: lists.looks(function, aiming),
                affects_controls: true,
                characters: &function.characters - &old_characters,
                ..Edit::new(EditKind::Function, &identity, what, source)
            });
        }
    }
    // A script may be loaded only when a control is used.
    let is_missed =
        |file: &str| !cand.files.contains_key(file) && words.has(file.rsplit('/').next().unwrap_or(file));
    for script in scripts[0].iter().filter(|it| it.pages.is_empty() && is_missed(&it.file)) {
        let edit =
            Edit::new(EditKind::Script, &script.file, "a script that is gone".into(), script.file.clone());
        edits.push(Edit { file: Some(script.file.clone()), affects_controls: true, ..edit });
    }
    edits
}

/// The strings of changed functions that only one build has. A class that one lost may be for a hover or a phone.
struct ClassLists<'a> {
    old: Vec<BTreeSet<&'a str>>,
    new: BTreeSet<&'a str>,
}

impl<'a> ClassLists<'a> {
    fn new(old: &[&'a Function], new: &[&'a Function]) -> Self {
        let [old, new] =
            [old, new].map(|all| BTreeSet::from_iter(all.iter().flat_map(|it| &it.strings).map(|it| &**it)));
        let lists = old.difference(&new).take(MOST_LISTS).map(|list| list.split_whitespace().collect());
        Self { old: lists.collect(), new: new.difference(&old).take(MOST_LISTS).copied().collect() }
    }

    fn looks(&self, function: &Function, aiming: &Aiming) -> Vec<Look> {
        let of_list = |list: &str| {
            let new = BTreeSet::from_iter(list.split_whitespace());
            let nearest = self.old.iter().filter(|old| !old.is_disjoint(&new));
            let old = nearest.min_by_key(|old| old.symmetric_difference(&new).count());
            old.map(|old| aiming.for_classes([old, &new])).unwrap_or_default()
        };
        function.strings.iter().filter(|it| self.new.contains(&***it)).flat_map(|it| of_list(it)).collect()
    }
}

fn of_whole(script: &Script, was_parsed: bool) -> Edit {
    let what =
        if was_parsed { "most of a script" } else { "a script that does not parse, or is past the limit" };
    let code = script.text.clone().filter(|_| !script.pages.is_empty()).map(|text| {
        let place = Place { script_length: text.encode_utf16().count() as u32, offset: 0 };
        Code { place, awaits: true, keys: BTreeSet::new(), script: text, file: script.file.clone() }
    });
    let edit = Edit::new(EditKind::Script, &script.checksum, what.into(), script.file.clone());
    let file = code.is_none().then(|| script.file.clone());
    Edit { pages: script.pages.clone(), code, file, affects_controls: true, ..edit }
}

/// A place in a script, counted as a browser counts: in UTF-16 code units, from 0.
#[derive(Default)]
struct Cursor {
    byte: usize,
    offset: u32,
    line: u32,
    column: u32,
}

impl Cursor {
    fn move_to(&mut self, text: &str, byte: usize) {
        for c in text[self.byte..byte].chars() {
            self.offset += c.len_utf16() as u32;
            (self.line, self.column) =
                if c == '\n' { (self.line + 1, 0) } else { (self.line, self.column + c.len_utf16() as u32) };
        }
        self.byte = byte;
    }
}
