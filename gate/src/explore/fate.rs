//! What became of each edit.

use ground_gate_reports::{self as reports, Build, EditKind, Fate, Why};

use super::MOST_VIEWS;
use super::state::{Entry, Exploration, Purpose};
use crate::edits::{Edit, Look};
use crate::load::{Lack, Refused, Sight};

const MOST_VIEWS_NAMED: usize = 5;

/// Why something was not seen, and the views that came nearest.
type Missed<'a> = (Why, Vec<&'a Entry>);

fn reported(edit: &Edit, fate: Fate, why: Option<Why>, views: Vec<String>) -> reports::Edit {
    let [name, what, source] = [&edit.name, &edit.what, &edit.source].map(String::clone);
    let Edit { kind, in_library, .. } = *edit;
    reports::Edit { name, kind, what, source, in_library, views, fate, why, intended: false }
}

/// A request that only one build makes in a view, and that nothing answers.
pub fn refused_request(view: &str, build: Build, Refused { url, host, .. }: &Refused) -> reports::Edit {
    let what = format!("only the {build} asks for {url}");
    let edit = Edit::new(EditKind::Request, &(build, url), what, host.clone());
    reported(&edit, Fate::Unseen, Some(Why::RefusedHost { host: host.clone() }), vec![view.into()])
}

impl Exploration<'_> {
    pub fn fates(&self) -> Vec<reports::Edit> {
        let fate = |(at, edit): (usize, &Edit)| {
            let (fate, why, mut entries) = self.fate(at, edit);
            entries.sort_by_key(|it| !it.looked.differs);
            let mut views = Vec::new();
            for entry in entries {
                views.extend(
                    (views.len() < MOST_VIEWS_NAMED && !views.contains(&entry.row))
                        .then(|| entry.row.clone()),
                );
            }
            reported(edit, fate, why, views)
        };
        self.edits.all.iter().enumerate().map(fate).collect()
    }

    fn fate<'s>(&'s self, at: usize, edit: &'s Edit) -> (Fate, Option<Why>, Vec<&'s Entry>) {
        let seen = self.seen_in(edit);
        if seen.iter().any(|it| it.looked.differs) {
            return (Fate::Differs, None, seen);
        }
        if let Some((why, having)) = self.beyond_its_browsers(edit, &seen) {
            let differs = having.iter().any(|it| it.looked.differs);
            return if differs { (Fate::Differs, None, having) } else { (Fate::Unseen, Some(why), having) };
        }
        let needed = edit.looks.iter().enumerate().filter(|(_, look)| !look.is_extra);
        let missed = needed.filter(|(_, look)| self.showing(edit, look).is_empty());
        let unseen = missed.filter_map(|(nth, look)| self.missed((at, nth), edit, look)).next();
        if let Some((why, nearest)) = unseen.or_else(|| self.blind_spot(edit, &seen)) {
            return (Fate::Unseen, Some(why), nearest);
        }
        if !seen.is_empty() {
            return (Fate::Same, None, seen);
        }
        let aims = || edit.looks.iter().flat_map(|look| &look.aims);
        let best = aims().flat_map(|aim| self.sightings(edit, aim)).map(|(_, seen)| seen.sight).min();
        let why = match best {
            _ if edit.is_metadata => Why::Metadata,
            _ if !edit.pages.is_empty() && !self.entries.iter().any(|it| it.is_on_a_page_of(edit)) => {
                return (Fate::Unseen, Some(Why::LeftOut), seen);
            }
            _ if edit.code.is_some() => return (Fate::Unrun, None, seen),
            _ if edit.file.is_some() => Why::NotRequested,
            Some(Sight::Hidden) => Why::Hidden,
            Some(Sight::Masked) => Why::Masked,
            _ => Why::NoElement,
        };
        (Fate::Unused, Some(why), seen)
    }

    /// If every view that has it is in a browser that cannot show it, or tell whether it ran.
    fn beyond_its_browsers<'s>(&'s self, edit: &Edit, seen: &[&'s Entry]) -> Option<Missed<'s>> {
        let (lack, having) = match edit.code {
            Some(_) if self.entries.iter().any(|it| edit.is_used_in(&it.looked.survey)) => return None,
            Some(_) => (
                Lack::Coverage,
                self.entries.iter().filter(|it| edit.is_loaded_in(&it.looked.survey)).collect(),
            ),
            None => (edit.hidden_by?, seen.to_vec()),
        };
        let first =
            having.first().filter(|_| having.iter().all(|it| it.looked.survey.lacks.contains(&lack)))?;
        Some((Why::Browser { lack: lack.in_words(first.looked.view.browser) }, having))
    }

    /// `None` if all was tried that could show it, and nothing does.
    fn missed<'s>(&'s self, key: (usize, usize), edit: &'s Edit, look: &'s Look) -> Option<Missed<'s>> {
        let leads = [Purpose::Aimed, Purpose::Forced]
            .into_iter()
            .flat_map(|purpose| self.leads(key, edit, look, purpose));
        let parents = Vec::from_iter(leads.map(|lead| &self.entries[lead.it.parent]));
        if !parents.is_empty() {
            return Some((not_taken(&parents), parents));
        }
        let mut attempts = self.attempts.get(&key).into_iter().flatten().map(|name| &self.tried[name]);
        if let Some((why, tried)) = attempts.find_map(|tried| Some((tried.failure.clone()?, tried))) {
            return Some((why, vec![&self.entries[tried.it.parent]]));
        }
        look.aims.iter().find_map(|aim| {
            let there = Vec::from_iter(
                self.sightings(edit, aim).filter(|(_, seen)| seen.sight == Sight::Shown).map(|(it, _)| it),
            );
            let condition = aim.media.beyond().filter(|_| !there.is_empty())?.into();
            Some((Why::Condition { condition }, there))
        })
    }

    /// What keeps the views that had it from proving that it changes nothing.
    fn blind_spot<'s>(&'s self, edit: &Edit, seen: &[&'s Entry]) -> Option<Missed<'s>> {
        if let Some(why) = edit.blind_spot.clone().filter(|why| !seen.is_empty() || *why == Why::HostRules) {
            return Some((why, seen.into()));
        }
        let lacking = |it: &Entry| {
            String::from_iter(
                it.looked.survey.scene.without_glyphs.chars().filter(|c| edit.characters.contains(c)).take(8),
            )
        };
        if let Some(&entry) = seen.iter().find(|it| !lacking(it).is_empty()) {
            return Some((Why::NoGlyph { characters: lacking(entry) }, vec![entry]));
        }
        // Code that waits for data from a host that its own script names.
        let code = edit.code.as_ref().filter(|code| (seen.is_empty() || code.awaits) && !edit.in_library)?;
        let mut loading =
            self.entries.iter().filter(|it| it.looked.survey.scripts.contains(&code.place.script_length));
        loading.find_map(|entry| {
            let refused =
                entry.looked.survey.refused.iter().find(|it| it.is_data && code.script.contains(&it.host))?;
            Some((Why::RefusedHost { host: refused.host.clone() }, vec![entry]))
        })
    }
}

fn not_taken(parents: &[&Entry]) -> Why {
    match parents.iter().any(|it| it.looked.view.case.explore) {
        true => Why::Budget { views: MOST_VIEWS },
        false => Why::NotExplored,
    }
}
