//! Finds the edits: what differs between two builds in what a browser gets. An edit only says where to look.

mod assets;
mod build;
mod css;
mod html;
mod media;
mod model;
mod planting;
mod scripts;
mod spelling;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use build::Build;
use ground_gate_reports::EditKind;
use ground_gate_scenes::View;
use ground_gate_server::Site;
pub use media::{Device, Media};
pub use model::{Aim, Edit, Look, PHONE_WIDTH};
pub use planting::{Planting, plantings};
use spelling::Spelling;
pub use spelling::Words;

use crate::load::{Lookout, Sight, Survey};

/// The parsers recurse, and only what they use of a stack takes memory.
const STACK_BYTES: usize = 1 << 30;
const MOST_THREADS: usize = 4;

#[derive(Default)]
pub struct Edits {
    pub all: Vec<Edit>,
    /// Those of the candidate's scripts.
    pub script_words: Words,
    /// Those of the base's scripts and markup.
    pub old_words: Words,
    /// The site has a dark theme that follows the visitor's setting.
    pub has_dark: bool,
    unshared: BTreeSet<String>,
}

/// Runs `work` where a parser has room.
fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()?.install(work))
}

/// Of the base and the candidate.
pub fn find(sites: [&Site; 2]) -> Result<Edits> {
    on_deep_stack(|| {
        let (base, cand) = rayon::join(|| Build::list(sites[0]), || Build::list(sites[1]));
        let (base, cand) = (base?, cand?);
        let [old, new] = sites.map(|site| site.upstream.as_ref().map(|server| &server.origin));
        let mut edits =
            if base.files == cand.files && old == new { Edits::default() } else { compare([&base, &cand]) };
        edits.all.extend((old != new).then(assets::of_server));
        Ok(edits)
    })?
}

fn compare(builds: [&Build; 2]) -> Edits {
    let (old, new) = rayon::join(|| html::Contents::of(builds[0]), || html::Contents::of(builds[1]));
    let spellings = Spelling::of(builds, [&old, &new]);
    let (sides, spellings) = ([&old, &new], spellings.each_ref());
    let styles = css::Styles::new(sides.map(|side| &side.sheets), spellings);
    let has_dark = styles.has_dark() || new.script_words.has("prefers-color-scheme");
    let may_appear =
        |name: &str| sides.iter().any(|it| it.script_words.may_make(name) || it.markup_words.has(name));
    let aiming =
        css::Aiming { styles: &styles, may_appear: &may_appear, has_dark, narrowest: styles.narrowest() };

    let (mut all, of_scripts) = rayon::join(
        || {
            let mut all = css::edits(&aiming);
            all.extend(html::edits(builds, spellings, &aiming, &new.script_words));
            all
        },
        || {
            scripts::edits(
                builds[1],
                sides.map(|side| &side.scripts[..]),
                spellings,
                &aiming,
                &new.script_words,
            )
        },
    );
    all.extend(of_scripts);
    all.extend(assets::edits(builds, spellings, &new.script_words));
    let unshared = old.names().symmetric_difference(&new.names()).map(|&name| name.to_owned()).collect();
    let old_words = old.script_words.and(old.markup_words);
    Edits { all: model::merged(all), script_words: new.script_words, old_words, has_dark, unshared }
}

impl Edits {
    /// The names of those that a view showed, ran or fetched, and of those in its own markup.
    pub fn met_in(&self, view: &View, survey: &Survey) -> Vec<&str> {
        let [width, height] = survey.scene.size;
        let device = Device { width, height, ..Device::of(view) };
        let is_shown = |aim: &Aim| {
            survey.sightings.get(&aim.spot).is_some_and(|it| it.sight == Sight::Shown)
                && aim.media.holds(device)
        };
        let is_met = |edit: &&Edit| {
            edit.is_used_in(survey)
                || edit.may_be_in(survey)
                    && !edit.is_metadata
                    && (edit.kind == EditKind::Element
                        || edit.looks.iter().flat_map(|look| &look.aims).any(is_shown))
        };
        self.all.iter().filter(is_met).map(|edit| edit.name.as_str()).collect()
    }

    /// `None` if there is nothing to look out for.
    pub fn lookout(&self) -> Option<Arc<Lookout>> {
        let mut spots: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for edit in &self.all {
            for aim in edit.looks.iter().flat_map(|look| &look.aims) {
                let pages = spots.entry(aim.spot.clone()).or_insert_with(|| edit.pages.clone());
                model::add_pages(pages, &edit.pages);
            }
        }
        let functions = self.all.iter().filter_map(|edit| Some(edit.code.as_ref()?.place)).collect();
        let characters = self.all.iter().flat_map(|edit| edit.characters.iter().copied()).collect();
        let unshared =
            self.unshared.iter().chain(self.all.iter().flat_map(|edit| &edit.classes)).cloned().collect();
        let lookout = Lookout { spots, functions, characters, unshared };
        (!self.all.is_empty()).then(|| Arc::new(lookout))
    }
}

#[cfg(test)]
mod tests;
