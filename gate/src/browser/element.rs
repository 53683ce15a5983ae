//! The screenshots of a case's `element`: each visible match, and what it paints outside its box.

use super::idle::settle;
use super::probe::probe;
use super::protocol::{Showing, Subject};
use super::screenshot::{Screen, gone, take_screen};
use super::stitch::stitch;
use super::strips::Kept;
use super::tab::Tab;
use crate::load::{Buffer, Fault, Rect, Samples, Shot};

const MOST_MATCHES: usize = 200;
/// CSS pixels of room that are left on the screen for an outline or a shadow.
const MARGIN: f64 = 48.0;

/// The pixels outside the element that it changes, on a transparent ground that takes in its box too. Its neighbours
/// are no part of it.
fn outline(with: &Screen, without: &Screen) -> Option<Buffer> {
    let ([width, height], [from, to]) = (with.size, with.corners(with.framing.extent));
    let within = |axis: usize, at: usize| (from[axis]..to[axis]).contains(&(at as i64));
    let points = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
    let is_painted = |&[x, y]: &[usize; 2]| {
        !(within(0, x) && within(1, y)) && without.pixels.get(y * width + x) != with.pixels.get(y * width + x)
    };
    let painted = Vec::from_iter(points.filter(is_painted));
    let [left, top] = [0, 1].map(|axis| {
        let first = painted.iter().map(|point| point[axis]).min();
        first.map(|first| first.min(from[axis].max(0) as usize))
    });
    let [right, bottom] = [0, 1].map(|axis| painted.iter().map(|point| point[axis] + 1).max());
    let (left, top, right, bottom) = (left?, top?, right?, bottom?);
    let mut pixels = vec![[0; 4]; (right - left) * (bottom - top)];
    for [x, y] in painted {
        pixels[(y - top) * (right - left) + x - left] = with.pixels[y * width + x];
    }
    let samples = Samples::U8(pixels.into_flattened());
    Some(Buffer { width: (right - left) as u32, height: (bottom - top) as u32, samples })
}

/// All but the picture of the first match.
pub(super) async fn other_pictures_of(tab: &Tab<'_>, selector: &str, kept: Kept) -> Result<Vec<Shot>, Fault> {
    let count = probe(tab).count_visible(selector).await?;
    if count > MOST_MATCHES {
        return Err(Fault::Unseen(format!(
            "`element` matches {count} elements, past the limit of {MOST_MATCHES}: name what holds them"
        )));
    }
    let mut shots = Vec::new();
    for nth in 0..count {
        let subject = Subject::Element { selector: selector.into(), nth };
        let name = if nth == 0 { "page".into() } else { format!("page match {}", nth + 1) };
        let Some(mut screen) = take_screen(tab, &subject, Showing::Unpinned).await? else { break };
        if nth > 0 {
            shots.extend(stitch(tab, (&name, &subject), screen, kept).await?.0);
            screen = take_screen(tab, &subject, Showing::Unpinned).await?.ok_or_else(gone)?;
        }
        let outlines = outlines(tab, &subject, screen).await?;
        shots.extend(outlines.into_iter().map(|(what, it)| kept.shot(&format!("{name} {what}"), it)));
    }
    Ok(shots)
}

/// One that is too tall for the screen has another at its end. No virtual time passes.
async fn outlines(
    tab: &Tab<'_>,
    subject: &Subject,
    found: Screen,
) -> Result<Vec<(&'static str, Buffer)>, Fault> {
    let (Rect { y, height, .. }, screen_height) =
        (found.framing.extent, found.size[1] as f64 / found.density);
    let margin = MARGIN.min(screen_height / 8.0);
    let without = async || take_screen(tab, subject, Showing::Surroundings).await?.ok_or_else(gone);
    if (y >= margin || found.framing.scroll[1] == 0.0 && y >= 0.0) && y + height + margin <= screen_height {
        return Ok(Vec::from_iter(outline(&found, &without().await?).map(|it| ("outline", it))));
    }
    let end = Some(height + margin - screen_height).filter(|&end| end > -margin);
    let mut outlines = Vec::new();
    for (what, top) in [("outline", -margin)].into_iter().chain(end.map(|end| ("outline at its end", end))) {
        probe(tab).scroll_subject(subject, None, Some(top)).await?;
        settle(tab).await?;
        let with = take_screen(tab, subject, Showing::Unpinned).await?.ok_or_else(gone)?;
        outlines.extend(outline(&with, &without().await?).map(|it| (what, it)));
    }
    probe(tab).scroll_back().await?;
    settle(tab).await.map(|()| outlines)
}
