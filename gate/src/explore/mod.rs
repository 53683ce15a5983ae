//! Chooses the views to add, and gives each edit its fate. Both follow from the edits and the surveys alone.

mod aimed;
mod fate;
mod guesses;
mod state;

pub use fate::refused_request;
use ground_gate_scenes::View;
pub use state::{Exploration, Looked, Outcome};
use state::{Purpose, Try};

use crate::edits::{Edit, Edits};
use crate::load::Survey;

/// The most views that a run adds in one browser, and of those, the most for an edit that was seen already, and for no edit in particular.
pub const MOST_VIEWS: usize = 64;
const MOST_EXTRAS: usize = 12;
const MOST_GUESSES: usize = 28;
/// What one view finds may make others needless. This is not the number of jobs, so that every machine takes the same.
const AT_ONCE: usize = 6;

/// Whether an edit may show on a page that has the same bytes in both builds, once a control is used or a script has
/// loaded it. `surveys` are of the pages that were loaded.
pub fn needs_every_page<'a>(edits: &Edits, surveys: impl Iterator<Item = &'a Survey> + Clone) -> bool {
    let is_loaded = |edit: &Edit| surveys.clone().any(|survey| edit.is_loaded_in(survey));
    let mut anywhere = edits.all.iter().filter(|edit| edit.pages.is_empty());
    anywhere.any(|edit| !edit.looks.is_empty() || edit.affects_controls && !is_loaded(edit))
}

impl Exploration<'_> {
    /// The views to take next, each of which `add` must then be told of. With none, the exploration is over.
    pub fn next_views(&mut self) -> Vec<View> {
        let stages = [
            (Purpose::Aimed, MOST_VIEWS),
            (Purpose::Extra, MOST_EXTRAS),
            (Purpose::Guess, MOST_GUESSES),
            (Purpose::Forced, MOST_VIEWS),
        ];
        for (purpose, most) in stages {
            let taken = |purpose| self.tried.values().filter(|it| it.purpose == purpose).count();
            let room =
                AT_ONCE.min(most - taken(purpose)).min(MOST_VIEWS + taken(Purpose::Twin) - self.tried.len());
            let tries: Vec<Try> = match purpose {
                Purpose::Guess => self.guess(room),
                _ => self.cover(purpose, room),
            };
            if !tries.is_empty() {
                let mut views = Vec::from_iter(tries.iter().map(|it| self.begin(it.clone(), purpose)));
                for it in &tries {
                    views.extend(self.twins(it).into_iter().map(|twin| self.begin(twin, Purpose::Twin)));
                }
                return views;
            }
        }
        Vec::new()
    }
}
