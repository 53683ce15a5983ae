//! Writes the pictures of each view, and one sheet for each sweep.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use ground_gate_reports::{BufferRow, Sweep, ViewRow};
use ground_gate_scenes::View;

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
const ALIGNED: &str = "page, aligned";

/// Text as part of a file's name.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").chars().take(60).collect()
}

fn sides(pair: &Paired) -> [Option<Arc<Buffer>>; 2] {
    pair.shots.each_ref().map(|shot| shot.as_ref()?.buffer())
}

/// Gives each row its pictures and the measures that come from them. For a view of a matrix, returns a cell for each row.
pub fn illustrate(rows: &mut [ViewRow], poses: &[Vec<Paired>], dir: &Path) -> Result<Vec<Thumbnail>> {
    let mut cells = Vec::new();
    for (pose, (row, pairs)) in rows.iter_mut().zip(poses).enumerate() {
        let stem = format!("images/{}.{pose}", row.order);
        if row.buffers.iter().any(BufferRow::differs) {
            row.page.iter_mut().for_each(|page| page.change = judge::change(pairs));
            show_differences(row, pairs, (dir, &stem))?;
            show_aligned(row, pairs, (dir, &stem))?;
        } else if let Some([_, Some(page)]) = pairs.iter().rfind(|pair| pair.row.name == "page").map(sides) {
            let file = format!("{stem}-{}-small.png", slug(&row.name));
            pictures::sheet::write_small(&dir.join(&file), &page)?;
            row.thumbnail = Some(file);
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

fn show_differences(row: &mut ViewRow, pairs: &[Paired], (dir, stem): (&Path, &str)) -> Result<()> {
    let (mut later_parts, mut most_noticed) = (0, None);
    let is_plain =
        |buffer: &BufferRow| buffer.differs() && buffer.score.as_ref().is_none_or(|score| score.flips > 0);
    let has_plain_picture =
        |pair: &Paired| pair.role == Role::Page && !pair.row.is_extra_screen() && is_plain(&pair.row);
    let mut extra_screens = if pairs.iter().any(has_plain_picture) { 0 } else { MOST_EXTRA_SCREENS };
    for (at, (buffer, pair)) in
        row.buffers.iter_mut().zip(pairs).enumerate().filter(|(_, (buffer, _))| buffer.differs())
    {
        let is_pictured = !buffer.is_extra_screen() || extra_screens > 0;
        extra_screens -= usize::from(is_pictured && buffer.is_extra_screen());
        // A declared change may be held to a perceptual error.
        if !is_pictured && !row.intended {
            continue;
        }
        let is_later_part = pair.role == Role::Page && buffer.name.contains(" part ");
        later_parts += usize::from(is_later_part);
        let [old, new] = sides(pair);
        let score = buffer.score.as_mut().filter(|score| score.differing > 0 && pair.role != Role::Pick);
        if let (Some(score), Some(old), Some(new)) = (score, &old, &new) {
            let is_shown = matches!(pair.role, Role::Page | Role::Canvas);
            score.perceptual_mean = is_shown.then(|| pictures::perceptual_mean(old, new)).flatten();
            // A visitor sees the page, of which a canvas is a part, behind which are its float targets.
            let rank = (
                pair.role == Role::Page,
                is_shown,
                score.perceptual_mean.unwrap_or(0.0) * score.pixels as f64,
            );
            if is_pictured && most_noticed.is_none_or(|most| rank > most) {
                (most_noticed, row.extent) = (Some(rank), Some(explain::extent(&buffer.name, [old, new])));
            }
        }
        if is_pictured && (!is_later_part || later_parts <= MOST_LATER_PARTS) {
            let stem = format!("{stem}.{at}-{}-{}", slug(&row.name), slug(&buffer.name));
            let pick = pair.role == Role::Pick;
            buffer.pictures =
                Some(pictures::write_difference(dir, &stem, old.as_deref(), new.as_deref(), pick)?);
        }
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

/// Adds a buffer that only explains: the page with what moved put back in line.
fn show_aligned(row: &mut ViewRow, pairs: &[Paired], (dir, stem): (&Path, &str)) -> Result<()> {
    let first_pose = || {
        let mut parts = pairs.iter().filter(|pair| pair.is_part_of_page());
        parts.next().into_iter().chain(parts.take_while(|pair| pair.row.name != "page"))
    };
    if !first_pose().any(|pair| pair.row.differs()) {
        return Ok(());
    }
    let [old, new] =
        [0, 1].map(|side| Vec::from_iter(first_pose().filter_map(|pair| pair.shots[side].as_ref())));
    let Some([old, new]) = explain::aligned([&old, &new]) else { return Ok(()) };
    let stem = format!("{stem}-{}-aligned", slug(&row.name));
    let pictures = Some(pictures::write_difference(dir, &stem, Some(&old), Some(&new), false)?);
    let score = judge::score(&old, &new, None);
    let mut extent = explain::extent(ALIGNED, [&old, &new]);
    // Neither the rows that were left out nor the grey of a gap is the page's.
    (extent.share, extent.one_way) = (0.0, false);
    row.extent = Some(extent).filter(|extent| extent.regions > 0);
    row.buffers.push(BufferRow { name: ALIGNED.into(), score, pictures, ..BufferRow::default() });
    Ok(())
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
