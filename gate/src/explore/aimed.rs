//! The views that would show one edit, and a few of them that between them show many.

use std::collections::{BTreeMap, BTreeSet};

use ground_gate_scenes::{Move, Verb};

use super::state::{Entry, Exploration, Purpose, Try};
use crate::edits::{Aim, Edit, Look, Media};
use crate::load::{Hider, Sight, Sighting};

const MOST_ATTEMPTS: usize = 6;
/// An extra look is taken on so many pages, or for a state such as hover, on so many elements.
const PAGES_OF_AN_EXTRA: usize = 2;
const ELEMENTS_OF_AN_EXTRA: usize = 3;
/// The rank of the first way to an element. Before it come another device on which it is shown, and one on which it is hidden.
const FIRST_WAY: usize = 2;

/// A view that may show a look. The lowest rank is the likeliest.
pub(super) struct Lead {
    rank: usize,
    matches: usize,
    name: String,
    pub it: Try,
}

impl Exploration<'_> {
    fn leads_from(&self, entry: &Entry, aim: &Aim, seen: &Sighting, purpose: Purpose) -> Vec<(usize, Try)> {
        let from = &entry.it;
        if !aim.media.holds(entry.device) {
            let there = aim
                .media
                .solve(from.device)
                .filter(|_| seen.sight < Sight::Masked && purpose != Purpose::Forced);
            return Vec::from_iter(there.map(|device| (seen.sight as usize, from.on(device))));
        }
        if purpose == Purpose::Forced {
            let force = |hider: &Hider| from.then(&[Move::Act(Verb::Show, hider.selector.clone())]);
            let may_open = |hider: &&Hider| {
                hider
                    .names
                    .as_ref()
                    .is_none_or(|names| names.iter().any(|name| self.edits.script_words.has(name)))
            };
            return Vec::from_iter(seen.hider.iter().filter(may_open).map(|hider| (0, force(hider))));
        }
        let ways = seen.ways.iter().enumerate().filter_map(|(rank, way)| {
            let needed =
                way.media.as_ref().map_or(Media::ALWAYS, |(query, holds)| Media::parse(query).being(*holds));
            let device = aim.media.clone().and(needed).solve(from.device)?;
            (!way.moves.iter().any(|own| from.acts.contains(own)))
                .then(|| (FIRST_WAY + rank, from.on(device).then(&way.moves)))
        });
        ways.collect()
    }

    /// What made the first half of a selector match on one page, as a theme's switch does, is done on a page that has the
    /// second half.
    fn by_halves(&self, edit: &Edit, aim: &Aim) -> Vec<(usize, usize, Try)> {
        let with = |half: usize| {
            self.sightings(edit, aim).filter(move |(_, seen)| seen.halves[half]).map(|(it, _)| it)
        };
        let is_brought_about = |it: &&Entry| {
            it.looked.view.is_added()
                && with(0).all(|plain| plain.looked.view.is_added() || plain.it.parent != it.it.parent)
        };
        let Some(first) = with(0).find(is_brought_about) else { return Vec::new() };
        let lead = |second: &Entry| {
            let has_own_device = second.it.device != self.entries[second.it.parent].it.device;
            let device = aim.media.solve(if has_own_device { second.it.device } else { first.it.device })?;
            let it =
                Try { device, acts: [&first.it.acts[..], &second.it.acts].concat(), ..second.it.clone() };
            Some((FIRST_WAY * it.depth(), 1, it))
        };
        let is_apart =
            |it: &&Entry| it.leads_on() && !first.it.acts.iter().any(|act| it.it.acts.contains(act));
        with(1).filter(is_apart).filter_map(lead).collect()
    }

    /// Those that have yet to be tried, whether or not their cases may be explored.
    pub(super) fn leads(&self, key: (usize, usize), edit: &Edit, look: &Look, purpose: Purpose) -> Vec<Lead> {
        let attempts = self.attempts.get(&key).into_iter().flatten().map(|name| &self.tried[name].it);
        let (attempts, showing) = (Vec::from_iter(attempts), self.showing(edit, look));
        let pages = BTreeSet::from_iter(showing.iter().map(|it| &it.looked.view.path));
        let has_state = look.aims.iter().any(|aim| aim.has_state);
        let (shown, enough, most) = match (look.is_extra, has_state) {
            (false, _) => (showing.len(), 1, MOST_ATTEMPTS + 2 * usize::from(purpose == Purpose::Forced)),
            (true, false) => (pages.len(), PAGES_OF_AN_EXTRA, PAGES_OF_AN_EXTRA),
            (true, true) => (
                showing.iter().filter(|it| !self.is_twin(it)).count(),
                ELEMENTS_OF_AN_EXTRA,
                ELEMENTS_OF_AN_EXTRA,
            ),
        };
        if shown >= enough || attempts.len() >= most || purpose == Purpose::Forced && edit.is_new_element {
            return Vec::new();
        }
        let mut found = Vec::new();
        for aim in &look.aims {
            for (entry, seen) in self.sightings(edit, aim).filter(|(it, _)| it.leads_on()) {
                let leads = self.leads_from(entry, aim, seen, purpose).into_iter();
                found.extend(leads.map(|(rank, it)| (rank + entry.it.depth(), seen.matches, it)));
            }
            if purpose == Purpose::Aimed {
                found.extend(self.by_halves(edit, aim));
            }
        }
        let is_repeat = |it: &Try| {
            let mut earlier = attempts.iter().copied().chain(showing.iter().map(|it| &it.it));
            earlier.any(|earlier| (&earlier.acts, earlier.device) == (&it.acts, it.device))
        };
        // What did not work on one page is not tried on another. An extra look goes no further than it must.
        let is_worthwhile = |rank: usize, it: &Try| match (look.is_extra, has_state) {
            (false, _) => !is_repeat(it),
            (true, false) => rank == 0 && !pages.contains(&self.parent(it).view.path),
            (true, true) => it.depth() <= 1 && !is_repeat(it),
        };
        let lead = |(rank, matches, it): (usize, usize, Try)| {
            Some(Lead { rank, matches, name: self.new_name(&it).filter(|_| is_worthwhile(rank, &it))?, it })
        };
        found.into_iter().filter_map(lead).collect()
    }

    /// A greedy cover: each look that is open votes for its likeliest leads.
    pub(super) fn cover(&mut self, purpose: Purpose, room: usize) -> Vec<Try> {
        let wants_extras =
            |edit| purpose == Purpose::Extra && self.seen_in(edit).iter().all(|it| !it.looked.differs);
        let wants_extras = Vec::from_iter(self.edits.all.iter().map(wants_extras));
        let is_open =
            |at: usize, look: &Look| if look.is_extra { wants_extras[at] } else { purpose != Purpose::Extra };
        let open = self.looks().filter(|((at, _), _, look)| is_open(*at, look));
        let mut voters =
            Vec::from_iter(open.map(|(key, edit, look)| (key, self.leads(key, edit, look, purpose))));
        voters.retain_mut(|(_, leads)| {
            leads.retain(|lead| self.parent(&lead.it).view.case.explore);
            let best = leads.iter().map(|lead| lead.rank).min();
            leads.retain(|lead| Some(lead.rank) == best);
            leads.sort_by(|a, b| (&a.name, b.matches).cmp(&(&b.name, a.matches)));
            leads.dedup_by(|a, b| a.name == b.name);
            best.is_some()
        });

        let mut chosen = Vec::new();
        while chosen.len() < room {
            let mut votes: BTreeMap<&str, (usize, usize, &Try)> = BTreeMap::new();
            for lead in voters.iter().flat_map(|(_, leads)| leads) {
                let (looks, matches, _) = votes.entry(&lead.name).or_insert((0, 0, &lead.it));
                // An edit that changed nothing is likeliest to on the page that has most of it.
                (*looks, *matches) =
                    (*looks + 1, *matches + if purpose == Purpose::Extra { lead.matches } else { 0 });
            }
            let best = votes.into_iter().min_by_key(|(_, (looks, matches, it))| {
                (std::cmp::Reverse((*looks, *matches)), self.cost(it))
            });
            let Some((name, it)) = best.map(|(name, (.., it))| (name.to_owned(), it.clone())) else { break };
            for (key, _) in voters.extract_if(.., |(_, leads)| leads.iter().any(|lead| lead.name == name)) {
                self.attempts.entry(key).or_default().push(name.clone());
            }
            chosen.push(it);
        }
        chosen
    }
}
