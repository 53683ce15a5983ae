//! Views for edits that do not say where they show: each kind of control once, other devices, routes, and later on.

use std::collections::{BTreeMap, BTreeSet};

use ground_gate_reports::EditKind;
use ground_gate_scenes::{Move, Setting, Verb};

use super::state::{Entry, Exploration, Try};
use crate::edits::{Aim, Device, Edit, Look, Media, PHONE_WIDTH};

/// A guess uses no more controls, one after another.
const DEEPEST: usize = 2;
/// Pages of different layouts may hide different controls from a wide screen.
const MOST_NARROW_PAGES: usize = 2;
const MOST_QUERIES: usize = 6;
const MOST_KEYS: usize = 4;

/// The lowest rank is taken first.
struct Guess {
    rank: usize,
    kind: String,
    it: Try,
}

/// What some edits say of the controls that lead to them.
#[derive(Default)]
struct Hints<'a> {
    words: BTreeSet<String>,
    keys: BTreeSet<&'a String>,
    /// One of them is more than markup.
    may_act_later: bool,
}

/// Some of the config's views, with the hints of the edits that reach those.
type Reaches<'a> = BTreeMap<BTreeSet<usize>, Hints<'a>>;

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| word.len() > 3).map(str::to_ascii_lowercase)
}

impl Exploration<'_> {
    /// A script could make its element, or show it.
    fn is_hunted(&self, edit: &Edit, look: &Look) -> bool {
        let could_show = |aim: &Aim| {
            let mut sightings = self.sightings(edit, aim).filter(|(_, seen)| seen.matches > 0).peekable();
            let is_possible = aim.media.solve(Device::DESKTOP).is_some();
            is_possible
                && if sightings.peek().is_none() {
                    aim.may_appear
                } else {
                    sightings.any(|(_, seen)| seen.hider.is_some())
                }
        };
        !look.is_extra && self.showing(edit, look).is_empty() && look.aims.iter().any(could_show)
    }

    fn reaches(&self) -> Reaches<'_> {
        let mut reaches = Reaches::new();
        for edit in &self.edits.all {
            if !edit.affects_controls && !edit.looks.iter().any(|look| self.is_hunted(edit, look)) {
                continue;
            }
            let parents = |has: &dyn Fn(&Entry) -> bool| {
                BTreeSet::from_iter(self.entries.iter().filter(|it| has(it)).map(|it| it.it.parent))
            };
            let loading = parents(&|it| edit.is_loaded_in(&it.looked.survey));
            let reach = if loading.is_empty() { parents(&|it| it.is_on_a_page_of(edit)) } else { loading };
            let hints = reaches.entry(reach).or_default();
            hints.may_act_later |= edit.kind != EditKind::Element;
            hints.words.extend(words(&edit.what));
            hints.keys.extend(edit.code.iter().flat_map(|code| &code.keys));
        }
        reaches
    }

    /// What can be done in a view as it stands.
    fn uses(entry: &Entry, hints: &Hints) -> Vec<Guess> {
        let (from, survey) = (&entry.it, &entry.looked.survey);
        let mut found = Vec::new();
        let mut guess = |rank, kind: &str, it| found.push(Guess { rank, kind: kind.into(), it });
        let confirm = Move::Set(Setting::Confirm, true);
        if survey.has_asked && !from.acts.contains(&confirm) {
            let acts = [&[confirm], &from.acts[..]].concat();
            guess(0, &format!("{acts:?}"), Try { acts, ..from.clone() });
        }
        if from.acts.len() > DEEPEST || from.depth() >= DEEPEST {
            return found;
        }
        for control in &survey.scene.controls {
            let mut named =
                control.moves.iter().flat_map(|it| Vec::from_iter(words(&it.to_string()).skip(1)));
            let is_hinted = named.any(|word| hints.words.contains(&word));
            let rank = 2 + 2 * from.depth() + 4 * usize::from(control.is_repeat) - 2 * usize::from(is_hinted);
            guess(rank, &control.kind, from.then(&control.moves));
        }
        // Escape closes what a click has opened.
        let follows_click = matches!(from.acts[..], [Move::Act(Verb::Click, _)]);
        for key in hints
            .keys
            .iter()
            .take(MOST_KEYS)
            .filter(|key| from.acts.is_empty() || follows_click && **key == "Escape")
        {
            let it = from.then(&[Move::Act(Verb::Key, key.to_string())]);
            guess(3 + 4 * from.depth(), &format!("{:?}", it.acts), it);
        }
        found
    }

    /// Where else, on what else and when else a view with no steps can be taken.
    fn variations(&self, entry: &Entry, hints: &Hints) -> Vec<Guess> {
        let (from, survey) = (&entry.it, &entry.looked.survey);
        let mut found = Vec::new();
        let mut guess = |rank, kind: &str, it| found.push(Guess { rank, kind: kind.into(), it });
        if !from.acts.is_empty() {
            return found;
        }
        for route in entry.looked.routes.iter().filter(|route| **route != self.parent(from).view.path) {
            guess(2, route, from.then(&[Move::Open(route.clone())]));
        }
        if from.device != self.entries[from.parent].it.device {
            return found;
        }
        if from.device.width > PHONE_WIDTH {
            let layout = BTreeSet::from_iter(survey.scene.controls.iter().map(|it| &it.kind));
            guess(1, &format!("narrow {layout:?}"), from.on(Device { width: PHONE_WIDTH, ..from.device }));
        }
        if from.device.width < 1024 {
            let Device { width, height, .. } = Device::DESKTOP;
            guess(3, "wide", from.on(Device { width, height, scale: 1.0, ..from.device }));
        }
        let dark = self.edits.has_dark.then_some(Media::Has(Setting::Dark));
        for media in
            dark.into_iter().chain(survey.scene.queries.iter().take(MOST_QUERIES).map(|it| Media::parse(it)))
        {
            let other = media.clone().being(!media.holds(entry.device)).solve(from.device);
            if let Some(device) = other {
                let rank = if device.width == from.device.width { 1 } else { 5 };
                guess(rank, &format!("{:?}", device.moves_from(from.device)), from.on(device));
            }
        }
        // These could only differ again.
        if !entry.looked.differs {
            let is_cut_off = survey.scene.screens > 1 && !entry.looked.view.case.full_page;
            let later = [
                (survey.has_timers && hints.may_act_later, Move::Watch),
                (survey.is_drawing && hints.may_act_later, Move::Frames),
                (is_cut_off, Move::WholePage),
            ];
            for (_, own) in later.into_iter().filter(|(has, _)| *has) {
                guess(1, &format!("{own} {:?}", from.open), from.then(&[own]));
            }
        }
        found
    }

    /// Each with the views that it would be enough to have tried it on.
    fn guesses(&self) -> Vec<(Guess, BTreeSet<usize>)> {
        let mut all = Vec::new();
        for (reach, hints) in self.reaches() {
            let is_open = |entry: &&Entry| {
                let case = &entry.looked.view.case;
                entry.leads_on() && reach.contains(&entry.it.parent) && case.explore && !case.stochastic
            };
            // A control that a view has from the start is no find of one with steps.
            let mut guesses = Vec::from_iter(
                self.entries
                    .iter()
                    .filter(is_open)
                    .flat_map(|it| Self::uses(it, &hints).into_iter().chain(self.variations(it, &hints))),
            );
            guesses.sort_by_cached_key(|guess| (guess.it.depth(), self.cost(&guess.it)));
            let mut kinds = BTreeSet::new();
            guesses.retain(|guess| self.is_untried(guess, &reach) && kinds.insert(guess.kind.clone()));
            all.extend(guesses.into_iter().map(|guess| (guess, reach.clone())));
        }
        all.sort_by_key(|(guess, reach)| (guess.rank, reach.len()));
        all
    }

    fn is_untried(&self, guess: &Guess, reach: &BTreeSet<usize>) -> bool {
        let was_made = |parents: &BTreeSet<usize>| !parents.is_disjoint(reach);
        let narrow =
            self.guessed.iter().filter(|(kind, parents)| kind.starts_with("narrow") && was_made(parents));
        !self.guessed.get(&guess.kind).is_some_and(was_made)
            && (!guess.kind.starts_with("narrow") || narrow.count() < MOST_NARROW_PAGES)
    }

    pub(super) fn guess(&mut self, room: usize) -> Vec<Try> {
        let mut chosen = Vec::new();
        for (guess, reach) in self.guesses() {
            if chosen.len() < room && self.is_untried(&guess, &reach) {
                self.guessed.entry(guess.kind).or_default().insert(guess.it.parent);
                let is_new = self.new_name(&guess.it).is_some() && !chosen.contains(&guess.it);
                chosen.extend(is_new.then_some(guess.it));
            }
        }
        chosen
    }

    /// The guesses that there was no room for.
    pub fn untried(&self) -> Vec<String> {
        let names = self.guesses().into_iter().filter_map(|(guess, _)| self.new_name(&guess.it));
        Vec::from_iter(BTreeSet::from_iter(names))
    }
}
