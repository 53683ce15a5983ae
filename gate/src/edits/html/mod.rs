//! The edits of elements, and what else the pages of a build hold.

mod aim;
mod contents;
mod diff;
mod tree;

pub use aim::of_whole_page;
pub use contents::Contents;
use ground_gate_reports::EditKind;
use rayon::prelude::*;

use super::build::{Build, Format, format_of};
use super::css::Aiming;
use super::model::{Edit, merged};
use super::spelling::{Spelling, Words};

/// A page with more is one edit.
const MOST_EDITS: usize = 300;
/// Pages are compared so many at a time, which bounds the memory of edits that all of them share.
const AT_ONCE: usize = 64;

/// Of the pages that both builds have. `words` are those of the candidate's scripts.
pub fn edits(builds: [&Build; 2], spellings: [&Spelling; 2], aiming: &Aiming, words: &Words) -> Vec<Edit> {
    let [old, new] = builds.map(|build| &build.files);
    let has_other_assets = old
        .iter()
        .any(|(file, checksum)| format_of(file) == Format::Other && new.get(file) != Some(checksum));
    let mut pages = builds[1].of_format(Format::Page);
    pages.retain(|page| old.get(*page).is_some_and(|own| has_other_assets || *own != new[*page]));
    let of_page = |&page: &&str| {
        let [before, now] = [0, 1].map(|side| tree::read(builds[side], page, spellings[side]));
        let differences = before.as_ref().zip(now.as_ref()).map(|(old, new)| diff::differences(old, new));
        let mut edits = match differences.filter(|all| all.len() <= MOST_EDITS) {
            Some(all) => all.iter().map(|it| aim::edit(it, page, aiming, words)).collect(),
            None if old[page] == new[page] => Vec::new(),
            None => {
                let edit = Edit::new(
                    EditKind::Element,
                    &(old[page], new[page]),
                    "the whole page".into(),
                    page.into(),
                );
                vec![aim::of_whole_page(edit)]
            }
        };
        edits.iter_mut().for_each(|edit| edit.pages = [page.into()].into());
        edits
    };
    merged(
        pages.chunks(AT_ONCE).flat_map(|pages| Vec::from_par_iter(pages.par_iter().flat_map_iter(of_page))),
    )
}
