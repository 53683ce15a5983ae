//! Contact sheets: base, candidate and heatmap side by side, for one buffer or for a whole matrix.

use std::path::Path;

use anyhow::Result;

use super::canvas::{Canvas, Scale};
use super::tone::Tone;
use crate::judge::{self, Buffer, Mark};

/// The colour of each [`Mark`].
pub(super) const HEAT: [[u8; 3]; 3] = [[0, 0, 0], [0, 0, 255], [255, 0, 0]];
/// The room for each of the three panels.
const SHEET_PANEL: [usize; 2] = [480, 960];
const THUMBNAIL_PANEL: [usize; 2] = [160, 120];
/// Marks that cover less than one pixel in this many are drawn larger.
const SPARSE: usize = 200;
/// The pixels added around such a mark.
const HALO: usize = 2;

/// A small contact sheet of one view: at most 496x128.
#[derive(Debug, Clone)]
pub struct Thumbnail(Canvas);

pub fn thumbnail(base: &Buffer, cand: &Buffer) -> Thumbnail {
    let sides = [base, cand].map(|buffer| Some(buffer).filter(|buffer| buffer.pixels() > 0));
    let marks = judge::marks(base, cand, false);
    Thumbnail(panels(sides, marks.as_deref(), Tone::new(&sides, false), THUMBNAIL_PANEL))
}

/// Writes the thumbnails as one PNG, row by row.
pub fn write_sweep(path: &Path, cells: &[Thumbnail], columns: usize) -> Result<()> {
    let cells: Vec<_> = cells.iter().map(|cell| &cell.0).collect();
    super::save(path, &Canvas::grid(&cells, columns).encode()?)
}

pub(super) fn contact_sheet(sides: [Option<&Buffer>; 2], marks: Option<&[Mark]>, tone: Tone) -> Canvas {
    panels(sides, marks, tone, SHEET_PANEL)
}

/// All three panels share one scale. One that is missing stays grey.
fn panels(sides: [Option<&Buffer>; 2], marks: Option<&[Mark]>, tone: Tone, room: [usize; 2]) -> Canvas {
    let size = sides.iter().flatten().fold([1, 1], |[width, height], buffer| {
        [width.max(buffer.width as usize), height.max(buffer.height as usize)]
    });
    let scale = Scale::to_fit(size, room);
    let [base, cand] = sides.map(|side| side.map(|buffer| Canvas::of(buffer, tone, scale)));
    let heat = sides[0].and(marks).map(|marks| heat(marks, size, scale));
    let blank = Canvas::blank(1, 1);
    Canvas::grid(&[&base, &cand, &heat].map(|panel| panel.as_ref().unwrap_or(&blank)), 3)
}

/// Each pixel takes the worst mark that it covers, so none is lost in the reduction.
fn heat(marks: &[Mark], size: [usize; 2], scale: Scale) -> Canvas {
    let mut canvas = Canvas::scaled(size, scale, |columns, rows| {
        let covered = rows.flat_map(|y| &marks[y * size[0]..][columns.clone()]);
        HEAT[covered.max().map_or(0, |&mark| mark as usize)]
    });
    let (width, height) = (canvas.width, canvas.height);
    let marked = canvas.pixels.iter().copied().zip(0_usize..).filter(|(colour, _)| *colour != HEAT[0]);
    let mut marked: Vec<_> = marked.collect();
    if marked.len() * SPARSE < width * height {
        // Red sorts after blue, and so is drawn over it.
        marked.sort_unstable();
        for (colour, index) in marked {
            let around = |at: usize, length: usize| at.saturating_sub(HALO)..length.min(at + HALO + 1);
            for y in around(index / width, height) {
                canvas.pixels[y * width..][around(index % width, width)].fill(colour);
            }
        }
    }
    canvas
}
