//! An edit, and where a view must look to see it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ground_gate_reports::{EditKind, Why};
use ground_gate_scenes::Setting;

use super::media::{Device, Media};
use crate::load::{Lack, Place, Spot, Survey};

pub const PHONE_WIDTH: u32 = 390;
const LONGEST_TEXT: usize = 70;
/// Of an edit that is on many pages, so many of its places are looked for.
const MOST_AIMS: usize = 8;

#[derive(Debug, Clone)]
pub struct Edit {
    pub name: String,
    pub kind: EditKind,
    pub what: String,
    pub source: String,
    pub in_library: bool,
    /// The files of the pages that it is on. With none, it may be on any.
    pub pages: BTreeSet<Arc<str>>,
    pub looks: Vec<Look>,
    pub code: Option<Code>,
    /// It is seen where this file is asked for.
    pub file: Option<String>,
    /// It may change what any control of its pages does.
    pub affects_controls: bool,
    /// Those of its text that only one build has, and that a machine may have no font for.
    pub characters: BTreeSet<char>,
    /// What a view that shows it, and does not differ, may still have missed.
    pub blind_spot: Option<Why>,
    /// A browser with this lack shows nothing of it.
    pub hidden_by: Option<Lack>,
    pub is_metadata: bool,
    /// The base has no such element, so to force it into view would differ whatever it is.
    pub is_new_element: bool,
    /// The classes that its element gained or lost. A step that named one might find another element in each build.
    pub classes: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Code {
    pub place: Place,
    /// It may have stopped halfway.
    pub awaits: bool,
    /// The keys that it names, in either build.
    pub keys: BTreeSet<String>,
    pub script: Arc<str>,
    pub file: String,
}

/// One thing to see. Any of its aims will do.
#[derive(Debug, Clone)]
pub struct Look {
    pub aims: Vec<Aim>,
    /// The edit counts as seen without it. It is taken if no view has shown a difference.
    pub is_extra: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Aim {
    pub spot: Arc<Spot>,
    pub media: Media,
    /// A script could make an element for it.
    pub may_appear: bool,
    /// A visitor must do something, such as hover.
    pub has_state: bool,
}

impl Edit {
    /// `difference` is all that sets it apart from other edits, and nothing that another build would spell otherwise.
    pub fn new(kind: EditKind, difference: &impl std::fmt::Debug, what: String, source: String) -> Self {
        Self {
            name: format!(
                "edit:{}",
                &blake3::hash(format!("{kind:?}{difference:?}").as_bytes()).to_hex()[..10]
            ),
            kind,
            what,
            source,
            in_library: false,
            pages: BTreeSet::new(),
            looks: Vec::new(),
            code: None,
            file: None,
            affects_controls: false,
            characters: BTreeSet::new(),
            blind_spot: None,
            hidden_by: None,
            is_metadata: false,
            is_new_element: false,
            classes: Vec::new(),
        }
    }

    /// Whether a load asked for one of its pages.
    pub fn may_be_in(&self, survey: &Survey) -> bool {
        self.pages.is_empty() || survey.files.iter().any(|file| self.pages.contains(file.as_str()))
    }

    /// Whether a load ran it, or asked for its file.
    pub fn is_used_in(&self, survey: &Survey) -> bool {
        // With no coverage, all that is known to run is the top level of a script that was loaded.
        let is_top = |code: &Code| {
            code.place.offset == 0 && survey.lacks.contains(&Lack::Coverage) && self.is_loaded_in(survey)
        };
        self.code.as_ref().is_some_and(|code| survey.ran.contains(&code.place) || is_top(code))
            || self.file.as_ref().is_some_and(|file| survey.files.contains(file))
    }

    /// Whether a load had its script or its file.
    pub fn is_loaded_in(&self, survey: &Survey) -> bool {
        let has = |code: &Code| match survey.lacks.contains(&Lack::Coverage) {
            false => survey.scripts.contains(&code.place.script_length),
            true if self.pages.is_empty() => survey.files.contains(&code.file),
            true => self.may_be_in(survey),
        };
        self.code.as_ref().is_some_and(has)
            || self.file.as_ref().is_some_and(|file| survey.files.contains(file))
    }
}

impl Aim {
    /// At elements that are in the markup.
    pub fn at(spot: Spot, media: Media) -> Self {
        Self { spot: Arc::new(spot), media, may_appear: false, has_state: false }
    }

    /// At the page as a whole.
    pub fn page(media: Media) -> Self {
        Self::at(Spot { selector: ":root".into(), ..Spot::default() }, media)
    }

    pub fn and(&self, media: Media) -> Self {
        Self { media: self.media.clone().and(media), ..self.clone() }
    }
}

impl Look {
    pub fn at(aims: Vec<Aim>) -> Self {
        Self { aims, is_extra: false }
    }

    /// The same aims under a further condition, where they can meet it.
    pub fn extra(&self, media: impl Fn(&Aim) -> Option<Media>) -> Option<Self> {
        let aims = self.aims.iter().filter_map(|aim| Some(aim.and(media(aim)?)));
        let aims = Vec::from_iter(aims.filter(|aim| aim.media.solve(Device::DESKTOP).is_some()));
        (!aims.is_empty()).then_some(Self { aims, is_extra: true })
    }

    /// What changes nothing on a wide screen may on a narrow one, where other rules hold and less fits.
    pub fn at_its_narrowest(&self, width: u32) -> Option<Self> {
        let phone = Device { width, ..Device::DESKTOP };
        self.extra(|aim| Some(Media::at_most(aim.media.solve(phone)?.width)))
    }

    pub fn in_the_dark(&self) -> Option<Self> {
        self.extra(|_| Some(Media::Has(Setting::Dark)))
    }
}

/// No pages stand for all of them.
pub fn add_pages(pages: &mut BTreeSet<Arc<str>>, more: &BTreeSet<Arc<str>>) {
    match pages.is_empty() || more.is_empty() {
        true => pages.clear(),
        false => pages.extend(more.iter().cloned()),
    }
}

/// One edit for each name, on all of its pages.
pub fn merged(edits: impl IntoIterator<Item = Edit>) -> Vec<Edit> {
    let (mut all, mut places) = (Vec::<Edit>::new(), BTreeMap::new());
    for edit in edits {
        let at = *places.entry(edit.name.clone()).or_insert(all.len());
        let Some(first) = all.get_mut(at) else {
            all.push(edit);
            continue;
        };
        add_pages(&mut first.pages, &edit.pages);
        for (look, more) in first.looks.iter_mut().zip(edit.looks) {
            for aim in more.aims {
                if look.aims.len() < MOST_AIMS && !look.aims.contains(&aim) {
                    look.aims.push(aim);
                }
            }
        }
    }
    all
}

/// Whole words only, since half of a secret would not be masked.
pub fn brief(text: &str) -> String {
    if text.chars().count() <= LONGEST_TEXT {
        return text.into();
    }
    let start = String::from_iter(text.chars().take(LONGEST_TEXT));
    format!("{}…", start.rsplit_once([' ', ',', '(']).map_or("", |(words, _)| words))
}

/// The characters past Latin that only one of the texts has.
pub fn rare_characters(texts: [&str; 2]) -> BTreeSet<char> {
    let [old, new] = texts.map(|text| BTreeSet::from_iter(text.chars().filter(|&c| c > '\u{24f}')));
    &old ^ &new
}
