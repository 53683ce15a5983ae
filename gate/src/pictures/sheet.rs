//! Contact sheets: base, candidate and heatmap side by side, for one buffer or for a whole matrix.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use super::canvas::{Canvas, Scale};
use super::files::save;
use super::label::labelled;
use super::tone::Tone;
use crate::judge::{self, Mark};
use crate::load::Buffer;

/// The colour of each [`Mark`].
pub(super) const HEAT: [[u8; 3]; 3] = [[0, 0, 0], [0, 0, 255], [255, 0, 0]];
/// The room for each of the three panels.
pub(super) const SHEET_PANEL: [usize; 2] = [480, 960];
const THUMBNAIL_PANEL: [usize; 2] = [160, 120];
const SMALL: [usize; 2] = [256, 256];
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
    let panels = panels(sides, marks.as_deref(), Tone::new(&sides, false), THUMBNAIL_PANEL);
    Thumbnail(Canvas::grid(&panels.each_ref(), 3))
}

/// Writes the thumbnails as one PNG, row by row, each over its label. With any label there is also a key.
pub fn write_sweep(path: &Path, cells: &[Thumbnail], labels: &[String], columns: usize) -> Result<()> {
    let label = |at: usize| labels.get(at).map_or("", String::as_str);
    let cells: Vec<_> = cells.iter().enumerate().map(|(at, cell)| labelled(&cell.0, label(at))).collect();
    let grid = Canvas::grid(&Vec::from_iter(&cells), columns);
    let key =
        if labels.is_empty() { "" } else { "Each cell: base, candidate, heatmap (blue drift, red flip)" };
    save(path, &labelled(&grid, key).encode()?)
}

/// Writes the top of a screenshot, small enough for a gallery.
pub fn write_small(path: &Path, page: &Buffer) -> Result<()> {
    let (width, height) = (page.width as usize, (page.height as usize).min(2 * page.width as usize));
    let scale = Scale { up: 1, ..Scale::to_fit([width, height], SMALL) };
    let pixels: &[[u8; 4]] = bytemuck::cast_slice(page.bytes());
    let mean = |columns: Range<usize>, rows: Range<usize>| {
        let (mut sum, count) = ([0; 3], columns.len() * rows.len());
        for [r, g, b, _] in rows.flat_map(|y| &pixels[y * width..][columns.clone()]) {
            sum = [sum[0] + *r as usize, sum[1] + *g as usize, sum[2] + *b as usize];
        }
        sum.map(|sum| (sum / count) as u8)
    };
    save(path, &Canvas::scaled([width, height], scale, mean).encode()?)
}

pub(super) fn contact_sheet(sides: [Option<&Buffer>; 2], marks: Option<&[Mark]>, tone: Tone) -> Canvas {
    let side = |name: &str, buffer: Option<&Buffer>| match buffer {
        Some(Buffer { width, height, .. }) => format!("{name} {width}x{height}{}", tone.caveat()),
        None => format!("{name}: none"),
    };
    let heat = if marks.is_some() { "Heatmap: blue drift, red flip" } else { "No heatmap" };
    let labels = [side("Base", sides[0]), side("Candidate", sides[1]), heat.into()];
    let panels = panels(sides, marks, tone, SHEET_PANEL);
    Canvas::grid(&[0, 1, 2].map(|at| labelled(&panels[at], &labels[at])).each_ref(), 3)
}

/// All three panels share one scale. One that is missing stays grey.
fn panels(sides: [Option<&Buffer>; 2], marks: Option<&[Mark]>, tone: Tone, room: [usize; 2]) -> [Canvas; 3] {
    let size = sides.iter().flatten().fold([1, 1], |[width, height], buffer| {
        [width.max(buffer.width as usize), height.max(buffer.height as usize)]
    });
    let scale = Scale::to_fit(size, room);
    let [base, cand] = sides.map(|side| side.map(|buffer| Canvas::of(buffer, tone, scale)));
    let heat = sides[0].and(marks).map(|marks| heat(marks, size, scale));
    let blank = || Canvas::blank(scale.apply(size[0]), scale.apply(size[1]));
    [base, cand, heat].map(|panel| panel.unwrap_or_else(blank))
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

#[test]
fn a_sweep_carries_a_label_under_each_cell() {
    let dir = tempfile::tempdir().unwrap();
    let white =
        Buffer { width: 160, height: 120, samples: crate::load::Samples::U8(vec![255; 160 * 120 * 4]) };
    let (path, cell) = (dir.path().join("sweep.png"), thumbnail(&white, &white));
    write_sweep(&path, &[cell.clone(), cell], &["gloss=0".into(), "gloss=0 gloss=0".into()], 2).unwrap();
    let sweep = super::read(&path).unwrap();
    let ink = |left: u32, rows: std::ops::Range<u32>| {
        rows.flat_map(|y| (left..left + 500).map(move |x| (x, y)))
            .filter(|&(x, y)| sweep.pixel(x, y)[0] == 20.0)
            .count()
    };
    assert!(ink(0, 132..156) > 0 && ink(500, 132..156) == 2 * ink(0, 132..156));
    assert!(ink(0, 160..sweep.height) > 0, "the key");
}
