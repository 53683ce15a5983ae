//! The views that would show one edit, and a few of them that between them show many.

use std::collections::{BTreeMap, BTreeSet};

use ground_gate_scenes::{Move, Verb};

use super::state::{Entry, Exploration, Purpose, Try};
use crate::edits::{Aim, Edit, Look, Media};
use crate::load::{Hider, Sight, Sighting};

const MOST_ATTEMPTS: usize = 6;
/// An extra look is taken on so many pages.
const PAGES_OF_AN_EXTRA: usize = 2;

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
                .then(|| (2 + rank, from.on(device).then(&way.moves)))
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
        let mut found = Vec::new();
        for first in with(0).filter(is_brought_about).take(1) {
            for second in with(1)
                .filter(|it| it.leads_on() && it.it.acts != first.it.acts || it.it.device != first.it.device)
            {
                let from = if second.it.device == self.entries[second.it.parent].it.device {
                    first.it.device
                } else {
                    second.it.device
                };
                let acts = [&first.it.acts[..], &second.it.acts].concat();
                let both = aim.media.solve(from).map(|device| Try { device, acts, ..second.it.clone() });
                found.extend(both.map(|it| (2 * it.depth(), 1, it)));
            }
        }
        found
    }

    /// Those that have yet to be tried, whether or not their cases may be explored.
    pub(super) fn leads(&self, key: (usize, usize), edit: &Edit, look: &Look, purpose: Purpose) -> Vec<Lead> {
        let attempts =
            Vec::from_iter(self.attempts.get(&key).into_iter().flatten().map(|name| &self.tried[name].it));
        let shown = BTreeSet::from_iter(self.showing(edit, look).into_iter().map(|it| &it.looked.view.path));
        let (is_forced, most) =
            (purpose == Purpose::Forced, if look.is_extra { PAGES_OF_AN_EXTRA } else { MOST_ATTEMPTS });
        let has_state = attempts.iter().any(|it| !it.acts.is_empty());
        let is_done = shown.len() >= if look.is_extra && !has_state { PAGES_OF_AN_EXTRA } else { 1 };
        if is_done || attempts.len() >= most + 2 * usize::from(is_forced) {
            return Vec::new();
        }
        let mut found = Vec::new();
        for aim in &look.aims {
            let open = self
                .sightings(edit, aim)
                .filter(|(it, _)| it.leads_on() && !shown.contains(&it.looked.view.path));
            for (entry, seen) in open {
                let leads = self.leads_from(entry, aim, seen, purpose).into_iter();
                found.extend(leads.map(|(rank, it)| (rank + entry.it.depth(), seen.matches, it)));
            }
            found.extend(if is_forced || look.is_extra { Vec::new() } else { self.by_halves(edit, aim) });
        }
        // An extra look is of what is there at once. And what did not work on one page is not tried on another.
        let is_worthwhile = |rank: usize, it: &Try| match look.is_extra {
            true => rank <= 2 && (it.acts.is_empty() || shown.is_empty()) && rank != 1,
            false => attempts.iter().all(|earlier| (&earlier.acts, earlier.device) != (&it.acts, it.device)),
        };
        let lead = |(rank, matches, it): (usize, usize, Try)| {
            Some(Lead { rank, matches, name: self.new_name(&it).filter(|_| is_worthwhile(rank, &it))?, it })
        };
        found.into_iter().filter_map(lead).collect()
    }

    /// A greedy cover: each look that is open votes for its likeliest leads.
    pub(super) fn cover(&mut self, purpose: Purpose, room: usize) -> Vec<Try> {
        let wants_extras =
            Vec::from_iter(self.edits.all.iter().map(|edit| {
                purpose == Purpose::Extra && !self.seen_in(edit).iter().any(|it| it.looked.differs)
            }));
        let open =
            self.looks().filter(
                |((at, _), _, look)| {
                    if look.is_extra { wants_extras[*at] } else { purpose != Purpose::Extra }
                },
            );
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
