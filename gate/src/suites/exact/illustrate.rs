//! Writes the pictures of each view, and one sheet for each sweep.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use ground_gate_reports::{BufferRow, Pictures, Score, Sweep, ViewRow};
use ground_gate_scenes::View;

use super::close_ups;
use super::explain::split_at_rest;
use super::rows::Judged;
use crate::explain;
use crate::judge::distribution::Means;
use crate::judge::{self, Paired};
use crate::load::{Buffer, Role};
use crate::pictures::{self, Thumbnail};

/// A sweep of more views than this would not be readable on one sheet.
const MOST_CELLS: usize = 144;
/// Of a tall page's parts after the first, so many get pictures. What moves near its top changes them all.
const MOST_LATER_PARTS: usize = 2;
/// Where the page's own picture does not show a change, so many of its extra screens do.
const MOST_EXTRA_SCREENS: usize = 2;
/// The first so many passes that differ get pictures.
const MOST_PASSES: usize = 8;
/// Once the folder has so many bytes of whole screenshots, a change gets only its close-ups.
const SCREENSHOT_BYTES: u64 = 6_000_000;
/// A change of no more levels is easy to miss.
const FAINT: f64 = 24.0;
const ALIGNED: &str = "page, aligned";

/// Text as part of a file's name.
pub(super) fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").chars().take(60).collect()
}

pub(super) fn sides(pair: &Paired) -> [Option<Arc<Buffer>>; 2] {
    pair.shots.each_ref().map(|shot| shot.as_ref()?.buffer())
}

/// Gives each row its pictures and the measures that come from them. For a view of a matrix, returns a cell for each row.
pub fn illustrate(
    Judged { rows, poses, boxes, content, .. }: &mut Judged,
    dir: &Path,
) -> Result<Vec<Thumbnail>> {
    let mut cells = Vec::new();
    for (pose, row) in rows.iter_mut().enumerate() {
        let (stem, pairs) =
            (format!("images/{}.{pose}", row.order), poses.get(pose).map_or(&[][..], Vec::as_slice));
        let (place, boxes) = ((dir, stem.as_str()), boxes.get(pose).map_or(&[][..], Vec::as_slice));
        let differs = row.buffers.iter().any(BufferRow::differs);
        if differs {
            measure(row, pairs);
        }
        if differs && row.same_as.is_none() {
            let is_aligned = show_aligned(row, pairs, place)?;
            show_differences(row, pairs, is_aligned, place)?;
            close_ups::of_change(row, pairs, boxes, place)?;
        } else if row.content_edited {
            close_ups::of_change(row, content, boxes, place)?;
        } else if let Some([_, Some(page)]) = pairs.iter().rfind(|pair| pair.row.name == "page").map(sides) {
            let file = format!("{stem}-{}-small.png", slug(&row.name));
            pictures::sheet::write_small(&dir.join(&file), &page)?;
            row.thumbnail = Some(file);
            close_ups::of_page(row, pairs, place)?;
        }
        let first = |role| pairs.iter().find(|pair| pair.role == role).map(sides).unwrap_or_default();
        if !row.matrix.is_empty()
            && row.distribution.is_none()
            && let ([Some(old), Some(new)], _) | (_, [Some(old), Some(new)]) =
                (first(Role::Canvas), first(Role::Page))
        {
            cells.push(pictures::thumbnail(&old, &new));
        }
    }
    Ok(cells)
}

/// The places of the buffers that differ, less the extra screens of a page whose own picture shows the change.
fn telling(pairs: &[Paired]) -> Vec<usize> {
    let is_plain =
        |buffer: &BufferRow| buffer.differs() && buffer.score.as_ref().is_none_or(|score| score.flips > 0);
    let has_plain_picture =
        |pair: &Paired| pair.role == Role::Page && !pair.row.is_extra_screen() && is_plain(&pair.row);
    let room = if pairs.iter().any(has_plain_picture) { 0 } else { MOST_EXTRA_SCREENS };
    let differing = (0..pairs.len()).filter(|&at| pairs[at].row.differs());
    let (extra, mut own): (Vec<_>, Vec<_>) = differing.partition(|&at| pairs[at].row.is_extra_screen());
    own.extend(extra.into_iter().take(room));
    own.sort();
    own
}

/// The place of an earlier buffer with the same two pictures, as the page at rest mostly has.
fn twin(pairs: &[Paired], at: usize) -> Option<usize> {
    let facts = |at: usize| (pairs[at].role, &pairs[at].row.base, &pairs[at].row.candidate);
    (0..at).find(|&earlier| pairs[earlier].role == Role::Page && facts(earlier) == facts(at))
}

/// Gives the row its perceptual errors, and the extent of what a visitor would notice first.
fn measure(row: &mut ViewRow, pairs: &[Paired]) {
    let (telling, mut most_noticed) = (telling(pairs), None);
    // A declared change may be held to a perceptual error.
    for (at, pair) in pairs.iter().enumerate().filter(|(at, _)| row.intended || telling.contains(at)) {
        let known = twin(pairs, at).and_then(|at| row.buffers[at].score.as_ref()?.perceptual_mean);
        let score =
            row.buffers[at].score.as_mut().filter(|score| score.differing > 0 && pair.role != Role::Pick);
        let Some((score, [Some(old), Some(new)])) = score.map(|score| (score, sides(pair))) else { continue };
        let is_shown = matches!(pair.role, Role::Page | Role::Canvas);
        score.perceptual_mean =
            known.or_else(|| is_shown.then(|| pictures::perceptual_mean(&old, &new)).flatten());
        // A visitor sees the page, of which a canvas is a part, behind which are its float targets.
        let rank =
            (pair.role == Role::Page, is_shown, score.perceptual_mean.unwrap_or(0.0) * score.pixels as f64);
        if row.same_as.is_none() && telling.contains(&at) && most_noticed.is_none_or(|most| rank > most) {
            (most_noticed, row.extent) = (Some(rank), Some(explain::extent(&pair.row.name, [&old, &new])));
        }
    }
}

/// `None` if the folder has its share of them.
fn screenshots(
    (dir, stem): (&Path, &str),
    sides: [Option<&Buffer>; 2],
    score: Option<&Score>,
) -> Result<Option<Pictures>> {
    let is_screenshot = |name: &str| name.contains("-screenshot-");
    let is_faint = score.is_some_and(|score| score.max_distance.is_some_and(|levels| levels <= FAINT));
    let has_room = close_ups::sizes(dir, is_screenshot).sum::<u64>() < SCREENSHOT_BYTES;
    has_room
        .then(|| pictures::write_screenshots(dir, &format!("{stem}-screenshot"), sides, is_faint))
        .transpose()
}

/// With `is_aligned`, the page has its pictures already.
fn show_differences(
    row: &mut ViewRow,
    pairs: &[Paired],
    is_aligned: bool,
    (dir, stem): (&Path, &str),
) -> Result<()> {
    let is_kept =
        |at: &usize| pairs[*at].role == Role::Pass && sides(&pairs[*at]).iter().any(Option::is_some);
    let mut later_parts = 0;
    for at in telling(pairs).into_iter().chain((0..pairs.len()).filter(is_kept).take(MOST_PASSES)) {
        let (pair, buffer) = (&pairs[at], &mut row.buffers[at]);
        later_parts += usize::from(pair.role == Role::Page && buffer.name.contains(" part "));
        let is_repeat = is_aligned && !buffer.is_extra_screen() || twin(pairs, at).is_some();
        if pair.role == Role::Page
            && (is_repeat || buffer.name.contains(" part ") && later_parts > MOST_LATER_PARTS)
        {
            continue;
        }
        let (stem, [old, new]) =
            (format!("{stem}.{at}-{}-{}", slug(&row.name), slug(&buffer.name)), sides(pair));
        let [old, new] = [old.as_deref(), new.as_deref()];
        buffer.pictures = match pair.role {
            Role::Page => screenshots((dir, &stem), [old, new], buffer.score.as_ref())?,
            role => Some(pictures::write_difference(dir, &stem, old, new, role == Role::Pick)?),
        };
    }
    Ok(())
}

/// Gives each row of a stochastic view a buffer that only explains for each pair of mean pictures, the most changed first.
pub fn show_means(rows: &mut [ViewRow], means: &[Vec<Means>], dir: &Path) -> Result<()> {
    for (pose, (row, means)) in rows.iter_mut().zip(means).enumerate() {
        let Some(found) = &mut row.distribution else { continue };
        let mut shown = Vec::new();
        for (at, Means { name, role, pictures: [old, new] }) in means.iter().enumerate() {
            let spread = found.buffers.iter_mut().find(|spread| spread.name == *name);
            let moved = spread.as_ref().map(|spread| spread.moved.clone()).unwrap_or_default();
            if let Some(spread) =
                spread.filter(|_| !moved.is_empty() && matches!(role, Role::Page | Role::Canvas))
            {
                spread.perceptual_mean = pictures::perceptual_mean(old, new);
            }
            let stem = format!("images/{}.{pose}.{at}-{}-{}-mean", row.order, slug(&row.name), slug(name));
            let pictures = Some(pictures::write_means(dir, &stem, [old, new], &moved)?);
            shown.push((
                moved.len(),
                BufferRow { name: format!("{name}, mean"), pictures, ..BufferRow::default() },
            ));
        }
        shown.sort_by_key(|(moved, _)| std::cmp::Reverse(*moved));
        row.buffers.extend(shown.into_iter().map(|(_, buffer)| buffer));
    }
    Ok(())
}

/// Adds a buffer that only explains: the page with what moved put back in line. Says whether it did.
fn show_aligned(row: &mut ViewRow, pairs: &[Paired], (dir, stem): (&Path, &str)) -> Result<bool> {
    let aligned =
        close_ups::parts(split_at_rest(pairs).0).and_then(|[old, new]| explain::aligned([&old, &new]));
    let Some([old, new]) = aligned else { return Ok(false) };
    let stem = format!("{stem}-{}-aligned", slug(&row.name));
    let score = judge::score(&old, &new, None);
    let pictures = screenshots((dir, &stem), [Some(&old), Some(&new)], score.as_ref())?;
    let mut extent = explain::extent(ALIGNED, [&old, &new]);
    // Neither the rows that were left out nor the grey of a gap is the page's.
    (extent.share, extent.one_way) = (0.0, false);
    row.extent = Some(extent).filter(|extent| extent.regions > 0);
    row.buffers.push(BufferRow { name: ALIGNED.into(), score, pictures, ..BufferRow::default() });
    Ok(true)
}

/// The cells of one case, gathered as its views are judged.
#[derive(Default)]
pub struct SweepSheet {
    cells: Vec<Thumbnail>,
    views: Vec<String>,
    labels: Vec<String>,
    differs: bool,
}

impl SweepSheet {
    pub fn add(&mut self, rows: &[ViewRow], cells: Vec<Thumbnail>) {
        for (row, cell) in rows.iter().zip(cells).take(MOST_CELLS - self.cells.len()) {
            self.differs |= row.differs();
            self.views.push(row.name.clone());
            self.labels.push(
                Vec::from_iter(row.matrix.iter().map(|(key, value)| format!("{key}={value}"))).join(" "),
            );
            self.cells.push(cell);
        }
    }

    /// Writes the sheet, if anything in it differs. Each of its rows runs along the matrix's last key.
    pub fn write(self, last: &View, dir: &Path) -> Result<Option<Sweep>> {
        if !self.differs || self.cells.len() < 2 {
            return Ok(None);
        }
        let across =
            last.case.matrix.values().next_back().and_then(|values| values.as_array()).map_or(1, Vec::len);
        let columns = (across * last.case.poses().len()).min(6).min(self.cells.len());
        let sheet = format!("images/{}-{}-sweep.png", last.order, slug(&last.case.name));
        pictures::sheet::write_sweep(&dir.join(&sheet), &self.cells, &self.labels, columns)?;
        Ok(Some(Sweep { case: last.case.name.clone(), sheet, views: self.views, columns }))
    }
}
