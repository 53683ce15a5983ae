//! Notes which edits a capture had on its screen, and which ran.

use std::collections::BTreeSet;

use super::driver::Covered;
use super::probe::probe;
use super::protocol::Wanted;
use super::rest::is_due_within;
use super::scopes::in_others;
use super::tab::Tab;
use crate::load::{Fault, Lookout, Place, Spot};

const MINUTE_MS: f64 = 60_000.0;

/// Adds what the page shows now. Of two sightings of a spot, the better stands, and else the later.
pub(super) async fn look_around(tab: &Tab<'_>) -> Result<(), Fault> {
    let Some(lookout) = tab.lookout() else { return Ok(()) };
    let (routes, case) = (tab.side.server.routes(), &tab.view.case);
    let requested = tab.watch.borrow().record.requested.clone();
    let files = BTreeSet::from_iter(requested.iter().filter_map(|path| routes.file(path)));
    let here = lookout
        .spots
        .iter()
        .filter(|(_, pages)| pages.is_empty() || files.iter().any(|file| pages.contains(file.as_str())));
    let here = Vec::from_iter(here.map(|(spot, _)| spot));
    let wanted = Wanted {
        spots: here.iter().map(|spot| Spot::clone(spot)).collect(),
        characters: lookout.characters.iter().collect(),
        unshared: lookout.unshared.iter().cloned().collect(),
        full_page: case.full_page,
        element: case.element.clone(),
    };
    let (mut scene, sightings) = probe(tab).survey(&wanted).await.map_err(|fault| match fault {
        Fault::Threw(text) => Fault::Unseen(format!("the gate could not look for the edits: {text}")),
        other => other,
    })?;
    tab.note(|record| {
        let survey = record.survey.get_or_insert_default();
        scene.without_glyphs += &survey.scene.without_glyphs;
        (survey.page, survey.scene, survey.files) = (routes.file(&scene.path), scene, files);
        for (spot, sighting) in here.into_iter().zip(sightings) {
            let earlier = survey.sightings.get(spot).map(|it| it.sight);
            if let Some(sighting) = sighting.filter(|it| earlier.is_none_or(|earlier| it.sight <= earlier)) {
                survey.sightings.insert(spot.clone(), sighting);
            }
        }
    });
    Ok(())
}

/// Call it when all is captured.
pub(super) async fn finish(tab: &Tab<'_>) -> Result<(), Fault> {
    if tab.view.is_added() {
        let effects = probe(tab).list_effects().await?;
        tab.note(|record| record.effects = Some(blake3::hash(effects.as_bytes())));
    }
    let Some(lookout) = tab.lookout() else { return Ok(()) };
    look_around(tab).await?;
    let mut scripts = Vec::new();
    if tab.covers() {
        scripts = tab.guarded(tab.page.scope().coverage()).await?;
        // A frame's functions are among its page's.
        let of_workers = in_others(tab, async |probe| match probe.1.filter(|scope| !scope.is_frame()) {
            Some(worker) => tab.guarded(worker.coverage()).await,
            None => Ok(Vec::new()),
        });
        scripts.extend(of_workers.await?.into_iter().flat_map(|(_, scripts)| scripts));
    }
    let (has_timers, is_moving) = (is_due_within(tab, MINUTE_MS).await?, is_due_within(tab, 0.0).await?);
    tab.watch.send_modify(|watch| {
        let record = &mut watch.record;
        let has_drawn = record.poses.iter().chain(&record.rest).any(|pose| pose.drawn().next().is_some());
        let survey = record.survey.get_or_insert_default();
        (survey.has_timers, survey.is_drawing) = (has_timers, is_moving && has_drawn);
        (survey.has_asked, survey.refused) = (watch.has_asked, record.refused.clone());
        survey.lacks = tab.lacks;
        for functions in &scripts {
            let length = functions.iter().map(|it| it.span.end).max().unwrap_or(0);
            survey.scripts.insert(length);
            survey.ran.extend(ran_in(lookout, length, functions));
        }
    });
    Ok(())
}

/// The innermost span around a function is its own, or that of one around it that has not run.
fn ran_in<'a>(lookout: &'a Lookout, length: u32, functions: &'a [Covered]) -> impl Iterator<Item = Place> {
    let [first, last] = [0, u32::MAX].map(|offset| Place { script_length: length, offset });
    lookout.functions.range(first..=last).copied().filter(|place| {
        let around = functions.iter().filter(|it| it.span.contains(&place.offset));
        // The top level has the offset 0, and has run if anything has.
        place.offset == 0 || around.min_by_key(|it| (it.span.len(), it.has_run)).is_some_and(|it| it.has_run)
    })
}
