//! Captures the page as it stands: its screenshots, canvases, title and icon.

use ground_gate_reports::Region;

use super::idle::settle;
use super::probe::probe;
use super::protocol::{Showing, Subject};
use super::scopes::in_all;
use super::screenshot::{gone, take_screen};
use super::stitch::stitch;
use super::strips::Kept;
use super::tab::Tab;
use super::{buffers, element, rest, screenshot, stitch};
use crate::load::{Buffer, Fault, Keep, Pose, Reads, Role, Samples, Shot};

/// The most canvases that are scrolled to, to have them drawn.
const MOST_SCROLLED_TO: usize = 200;

/// The screenshots of one pose.
struct Views {
    /// `page` is the first.
    shots: Vec<Shot>,
    area: Region,
    /// The screen was not the same when it was captured again.
    flickered: bool,
}

async fn screenshots(tab: &Tab<'_>, kept: Kept, reads: Reads) -> Result<Views, Fault> {
    let case = &tab.view.case;
    let (subject, showing) = match screenshot::first_match(tab) {
        Some(element) => (element, Showing::Unpinned),
        None if case.full_page => (Subject::Document, Showing::All),
        None => (Subject::Viewport, Showing::All),
    };
    let take = async || take_screen(tab, &subject, showing).await?.ok_or_else(gone);
    let found = take().await?;
    let flickered = reads == Reads::Twice && take().await?.pixels != found.pixels;
    if subject == Subject::Viewport {
        let area = found.area();
        return Ok(Views { shots: vec![kept.shot("page", found.into_buffer())], area, flickered });
    }
    let scrollbar = found.scrollbar().filter(|_| subject == Subject::Document);
    let (mut shots, area) = stitch(tab, ("page", &subject), found, kept).await?;
    shots.extend(scrollbar.map(|it| kept.shot("page scrollbar", it)));
    if let Some(selector) = case.element.as_ref().filter(|_| kept != Kept::Whole) {
        shots.extend(element::other_pictures_of(tab, selector, kept).await?);
    }
    if case.full_page
        && let Some(found) = take_screen(tab, &Subject::Scroller, Showing::All).await?
    {
        shots.extend(stitch(tab, ("page scroller", &Subject::Scroller), found, kept).await?.0);
    }
    Ok(Views { shots, area, flickered })
}

/// The screenshots come first, since a canvas far down a page may be drawn only once they have scrolled to it.
pub(super) async fn read_pose(tab: &Tab<'_>, keep: Keep<'_>, reads: Reads) -> Result<Pose, Fault> {
    let views = match keep {
        Keep::Everything => Some(screenshots(tab, Kept::Parts, reads).await?),
        Keep::Checksums | Keep::Passes => Some(screenshots(tab, Kept::Checksums, reads).await?),
        Keep::Named(names) if names.contains(&"page") => Some(screenshots(tab, Kept::Whole, reads).await?),
        Keep::Named(_) => None,
    };
    let is_of_page = keep.is_whole() && tab.view.case.element.is_none();
    if is_of_page {
        scroll_to_undrawn(tab).await?;
    }
    let mut pose = buffers::read_canvases(tab, keep).await?;
    if reads == Reads::Twice && !pose.shots.is_empty() {
        pose.flickered =
            pose.first_difference(&buffers::read_canvases(tab, Keep::Checksums).await?).map(Into::into);
    }
    if let Some(Views { shots, area, flickered }) = views {
        pose.shots.splice(..0, shots);
        pose.area = Some(area);
        pose.flickered = flickered.then(|| "page".into()).or(pose.flickered);
    }
    if is_of_page && !tab.view.case.stochastic {
        add_label(tab, &mut pose).await?;
    }
    Ok(pose)
}

/// A canvas may wait until it is on the screen.
async fn scroll_to_undrawn(tab: &Tab<'_>) -> Result<(), Fault> {
    let mut visited = 0;
    while visited < MOST_SCROLLED_TO && probe(tab).scroll_to_undrawn().await? {
        rest::answer_scroll(tab).await?;
        visited += 1;
    }
    if visited > 0 { stitch::scroll_back(tab).await } else { Ok(()) }
}

async fn add_label(tab: &Tab<'_>, pose: &mut Pose) -> Result<(), Fault> {
    if probe(tab).request_icons().await? {
        settle(tab).await?;
    }
    let label = probe(tab).label().await?;
    pose.title = label.title;
    pose.shots.extend(label.icon.map(|rgba| {
        let side = (rgba.len() / 4).isqrt() as u32;
        Shot::new("icon", Role::Icon, Buffer { width: side, height: side, samples: Samples::U8(rgba) })
    }));
    Ok(())
}

/// The screenshots, with every canvas's picture taken away.
pub async fn without_canvases(tab: &Tab<'_>) -> Result<Vec<Shot>, Fault> {
    in_all(tab, async |probe| probe.empty_canvases(true).await).await?;
    let shots = screenshots(tab, Kept::Parts, Reads::Once).await?.shots;
    in_all(tab, async |probe| probe.empty_canvases(false).await).await.map(|_| shots)
}

/// Adds a pose to the load's record that has only these buffers, and still says what drew.
pub(super) async fn record_named(tab: &Tab<'_>, names: &[&str]) -> Result<(), Fault> {
    let pose = read_pose(tab, Keep::Named(names), Reads::Once).await?;
    tab.note(|record| record.poses.push(pose));
    Ok(())
}
