//! What the views so far have shown.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ground_gate_reports::Why;
use ground_gate_scenes::{Browser, Move, Verb, View};

use crate::edits::{Aim, Device, Edit, Edits, Look};
use crate::load::{Sight, Sighting, Spot, Survey};
use crate::secrets::Secrets;

/// A view, and what its candidate showed.
pub struct Looked {
    pub view: View,
    pub survey: Survey,
    pub differs: bool,
    /// Both builds have its page, and nothing went wrong in it.
    pub is_comparable: bool,
    /// Its links to routes that are no files, from the site's root.
    pub routes: Vec<String>,
}

pub enum Outcome {
    Compared(Looked),
    /// It was left out, as it would only have shown again what a view of the config does.
    Needless(Looked),
    /// Neither build could take its steps.
    Impossible,
    Uncomparable,
    /// Its browser cannot take it, and why.
    Beyond(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Aimed,
    Extra,
    Guess,
    Forced,
    /// Another browser has the same view.
    Twin,
}

/// A view that could be added.
#[derive(Clone, PartialEq)]
pub(super) struct Try {
    /// The place of the config's view that it departs from.
    pub parent: usize,
    pub open: Option<String>,
    pub device: Device,
    pub acts: Vec<Move>,
}

pub(super) struct Tried {
    pub it: Try,
    pub purpose: Purpose,
    /// Why it showed nothing, if that is no sign that there was nothing to show.
    pub failure: Option<Why>,
}

pub(super) struct Entry {
    pub looked: Looked,
    /// What gives this view.
    pub it: Try,
    /// As its media queries have it.
    pub device: Device,
    /// The row that stands for it.
    pub row: String,
}

pub struct Exploration<'a> {
    pub(super) edits: &'a Edits,
    /// The name of a view is in the report as it is.
    secrets: &'a Secrets,
    /// The config's views come first.
    pub(super) entries: Vec<Entry>,
    by_spot: BTreeMap<Arc<Spot>, Vec<usize>>,
    /// By name.
    pub(super) tried: BTreeMap<String, Tried>,
    /// By the places of an edit and its look, the names of the views that were taken for it.
    pub(super) attempts: BTreeMap<(usize, usize), Vec<String>>,
    /// Each kind of guess, with the parents that it was made on.
    pub(super) guessed: BTreeMap<String, BTreeSet<usize>>,
}

impl Try {
    /// `open` replaces its path, and anything else is done after what it does already.
    pub fn then(&self, moves: &[Move]) -> Self {
        let mut next = self.clone();
        for each in moves {
            match each {
                Move::Open(path) => next.open = Some(path.clone()),
                act => next.acts.push(act.clone()),
            }
        }
        next
    }

    pub fn on(&self, device: Device) -> Self {
        Self { device, ..self.clone() }
    }

    /// How many controls it uses.
    pub fn depth(&self) -> usize {
        self.acts.iter().filter(|it| !matches!(it, Move::Act(Verb::Type | Verb::Key, _))).count()
    }
}

impl<'a> Exploration<'a> {
    pub fn new(edits: &'a Edits, secrets: &'a Secrets, configured: Vec<Looked>) -> Self {
        let (entries, by_spot, tried, attempts, guessed) = Default::default();
        let mut new = Self { edits, secrets, entries, by_spot, tried, attempts, guessed };
        for (parent, looked) in configured.into_iter().enumerate() {
            let it = Try { parent, open: None, device: Device::of(&looked.view), acts: Vec::new() };
            new.enter(looked.view.name.clone(), it, looked);
        }
        new
    }

    fn enter(&mut self, row: String, it: Try, looked: Looked) {
        for spot in looked.survey.sightings.keys() {
            self.by_spot.entry(spot.clone()).or_default().push(self.entries.len());
        }
        let [width, height] = looked.survey.scene.size;
        self.entries.push(Entry { device: Device { width, height, ..it.device }, looked, it, row });
    }

    pub(super) fn parent(&self, it: &Try) -> &Looked {
        &self.entries[it.parent].looked
    }

    pub(super) fn moves(&self, it: &Try) -> Vec<Move> {
        let device = it.device.moves_from(self.entries[it.parent].it.device);
        it.open.iter().cloned().map(Move::Open).chain(device).chain(it.acts.iter().cloned()).collect()
    }

    /// That of its view, if it is one that has yet to be taken.
    pub(super) fn new_name(&self, it: &Try) -> Option<String> {
        let moves = self.moves(it);
        let name = self.parent(it).view.name_with(&moves);
        let is_public = |it: &Move| it.is_nameable() && self.secrets.mask(&it.to_string()) == it.to_string();
        (!moves.is_empty() && moves.iter().all(is_public) && !self.tried.contains_key(&name)).then_some(name)
    }

    /// Less is better: a view that does not differ already, and a plain and short one.
    pub(super) fn cost(&self, it: &Try) -> impl Ord + use<> {
        let Looked { view, survey, differs, .. } = self.parent(it);
        let Device { width, height, scale, .. } = it.device;
        let pixels = f64::from(width * height) * f64::from(survey.scene.screens) * scale * scale;
        let is_special =
            view.case.stochastic || view.case.emulate.hidden || !view.case.emulate.without.is_empty();
        (
            is_special,
            *differs,
            view.case.steps.len(),
            view.case.page().is_none(),
            self.moves(it).len(),
            pixels as u64,
            it.parent,
        )
    }

    pub(super) fn begin(&mut self, it: Try, purpose: Purpose) -> View {
        let view = self.parent(&it).view.with(&self.moves(&it));
        self.tried.insert(view.name.clone(), Tried { it, purpose, failure: None });
        view
    }

    /// The same try in each other browser that has its parent.
    pub(super) fn twins(&self, it: &Try) -> Vec<Try> {
        let own = &self.parent(it).view;
        let names = Browser::ALL.map(|browser| own.name_in(browser));
        let configured = self.entries.iter().map(|entry| &entry.looked).take_while(|it| !it.view.is_added());
        let others = configured.enumerate().filter(|(at, other)| {
            *at != it.parent && other.is_comparable && names.contains(&other.view.name)
        });
        others
            .map(|(parent, _)| Try { parent, ..it.clone() })
            .filter(|twin| self.new_name(twin).is_some())
            .collect()
    }

    pub(super) fn is_twin(&self, entry: &Entry) -> bool {
        self.tried.get(&entry.looked.view.name).is_some_and(|tried| tried.purpose == Purpose::Twin)
    }

    pub fn add(&mut self, name: &str, outcome: Outcome) {
        let Some(tried) = self.tried.get_mut(name) else { return };
        let it = tried.it.clone();
        match outcome {
            Outcome::Compared(looked) => self.enter(name.into(), it, looked),
            Outcome::Needless(looked) => {
                let Looked { view, differs, .. } = self.parent(&it);
                let (row, differs) = (view.name.clone(), *differs);
                self.enter(row, it, Looked { differs, ..looked });
            }
            Outcome::Impossible => {}
            Outcome::Uncomparable => tried.failure = Some(Why::Uncomparable { view: name.into() }),
            Outcome::Beyond(lack) => tried.failure = Some(Why::Browser { lack }),
        }
    }

    /// Whether a guess that differs would only show again what a view of the config does: that of the page that it is
    /// on, if its input did the same in both builds, or that of a page that it went to.
    pub fn is_needless(&self, view: &View, survey: &Survey, has_same_effects: bool) -> bool {
        let Some(Tried { it, purpose: Purpose::Guess, .. }) = self.tried.get(&view.name) else {
            return false;
        };
        let parent = self.parent(it);
        let went_to = |page: &String| {
            let was_fetched = survey.files.contains(page) && !parent.survey.files.contains(page);
            parent.survey.page.as_ref() != Some(page) && (survey.page.as_ref() == Some(page) || was_fetched)
        };
        let configured = self.entries.iter().map(|it| &it.looked).filter(|it| !it.view.is_added());
        let mut changed =
            configured.filter(|it| it.differs || !it.is_comparable).filter_map(|it| it.survey.page.as_ref());
        let is_known = if parent.differs { has_same_effects } else { changed.any(went_to) };

        let is_shown = |spot| survey.sightings.get(spot).is_some_and(|it| it.sight == Sight::Shown);
        let mut open =
            self.looks().filter(|(_, edit, look)| !look.is_extra && self.showing(edit, look).is_empty());
        is_known
            && !open.any(|(.., look)| {
                look.aims.iter().any(|aim| aim.media.holds(it.device) && is_shown(&aim.spot))
            })
    }

    pub(super) fn looks(&self) -> impl Iterator<Item = ((usize, usize), &'a Edit, &'a Look)> + use<'a> {
        let edits = self.edits.all.iter().enumerate();
        edits.flat_map(|(at, edit)| {
            edit.looks.iter().enumerate().map(move |(nth, look)| ((at, nth), edit, look))
        })
    }

    /// The views of an edit's pages that have anything of an aim's spot.
    pub(super) fn sightings<'s>(
        &'s self,
        edit: &'s Edit,
        aim: &'s Aim,
    ) -> impl Iterator<Item = (&'s Entry, &'s Sighting)> {
        let entries = self.by_spot.get(&aim.spot).into_iter().flatten().map(|&at| &self.entries[at]);
        entries.filter(|it| it.is_on_a_page_of(edit)).map(|it| (it, &it.looked.survey.sightings[&aim.spot]))
    }

    pub(super) fn showing<'s>(&'s self, edit: &'s Edit, look: &'s Look) -> Vec<&'s Entry> {
        let of_aim = |aim: &'s Aim| {
            let shown = self
                .sightings(edit, aim)
                .filter(|(it, seen)| seen.sight == Sight::Shown && aim.media.holds(it.device));
            shown.map(|(it, _)| it)
        };
        look.aims.iter().flat_map(of_aim).collect()
    }

    /// The views that showed any part of it, or ran it.
    pub(super) fn seen_in<'s>(&'s self, edit: &'s Edit) -> Vec<&'s Entry> {
        let has_it = |it: &&Entry| edit.is_used_in(&it.looked.survey);
        self.entries
            .iter()
            .filter(has_it)
            .chain(edit.looks.iter().flat_map(|look| self.showing(edit, look)))
            .collect()
    }
}

impl Entry {
    pub fn is_on_a_page_of(&self, edit: &Edit) -> bool {
        edit.may_be_in(&self.looked.survey)
    }

    /// Whether a visitor could go on from here, and both builds be compared.
    pub fn leads_on(&self) -> bool {
        self.looked.is_comparable && self.it.depth() < 4
    }
}
