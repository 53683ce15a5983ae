//! Close-ups: a change before and after, in true colour, at a size that can be read in a pull request.

use std::path::Path;

use anyhow::Result;
use ground_gate_reports::Region;
use image::RgbImage;
use image::imageops::{FilterType, resize};

use super::canvas::{Canvas, Scale};
use super::files::save;
use super::label::labelled;
use super::signed;
use super::tone::Tone;
use crate::judge;
use crate::load::Buffer;

/// The most pixels along a panel's side. A smaller one than the second is enlarged.
const LARGEST: u32 = 1400;
const SMALLEST: u32 = 400;
/// Two wider panels would be shrunk to fit a comment, so they stand one above the other.
const WIDEST_BESIDE: usize = 500;
/// A change of no more levels is easy to miss.
const FAINT: u8 = 24;
const OUTLINE: [u8; 3] = [255, 0, 255];

fn in_true_colour(buffer: &Buffer) -> Canvas {
    Canvas::of(buffer, Tone::Light { gain: 1.0 }, Scale::ONE)
}

fn scaled(canvas: Canvas) -> Canvas {
    let (width, height) = (canvas.width as u32, canvas.height as u32);
    let (up, longest) = (SMALLEST / width.max(height), width.max(height));
    let (size, filter) = match longest {
        _ if up > 1 => ([width * up, height * up], FilterType::Nearest),
        0..=LARGEST => return canvas,
        _ => ([width, height].map(|side| (side * LARGEST / longest).max(1)), FilterType::CatmullRom),
    };
    let image = RgbImage::from_raw(width, height, canvas.pixels.into_flattened()).expect("a canvas is whole");
    let pixels = bytemuck::cast_slice(&resize(&image, size[0], size[1], filter)).to_vec();
    Canvas { width: size[0] as usize, height: size[1] as usize, pixels }
}

/// Draws a line just outside `region`.
fn outline(canvas: &mut Canvas, Region { x, y, width, height }: Region) {
    let is_within = |at: usize, start: u32, length: u32, gap: usize| {
        (start as usize..(start + length) as usize + 2 * gap).contains(&(at + gap))
    };
    let across = canvas.width;
    for (at, pixel) in canvas.pixels.iter_mut().enumerate() {
        let is_in = |gap| is_within(at % across, x, width, gap) && is_within(at / across, y, height, gap);
        if is_in(6) && !is_in(4) {
            *pixel = OUTLINE;
        }
    }
}

fn write(path: &Path, panels: Vec<(&str, Canvas)>) -> Result<()> {
    let titled = |(title, panel): (&str, Canvas)| {
        let panel = scaled(panel);
        let label = labelled(&Canvas::blank(panel.width, 0), title);
        let mut both = Canvas::blank(label.width, label.height + panel.height);
        both.paste(&label, 0, 0);
        both.paste(&panel, 0, label.height);
        both
    };
    let panels = Vec::from_iter(panels.into_iter().map(titled));
    let columns = if panels[0].width <= WIDEST_BESIDE { 2 } else { 1 };
    save(path, &Canvas::grid(&Vec::from_iter(&panels), columns).encode_small()?)
}

/// `focus` is outlined, unless it is most of the picture. A faint change gets a third panel.
pub fn write_pair(path: &Path, sides: [Option<&Buffer>; 2], focus: Option<Region>) -> Result<()> {
    let shown = ["Before", "After"].into_iter().zip(sides);
    let mut panels = Vec::from_iter(shown.filter_map(|(title, side)| Some((title, in_true_colour(side?)))));
    let levels = |panel: usize| panels[panel].1.pixels.as_flattened();
    let is_faint = panels.len() == 2 && levels(0).iter().zip(levels(1)).all(|(a, b)| a.abs_diff(*b) <= FAINT);
    for (_, panel) in &mut panels {
        let is_small = |it: &Region| 3 * it.width as usize * (it.height as usize) < panel.pixels.len();
        focus.filter(is_small).into_iter().for_each(|focus| outline(panel, focus));
    }
    if let [Some(base), Some(cand)] = sides
        && let Some(marks) = is_faint.then(|| judge::marks(base, cand, false)).flatten()
    {
        panels.push(("Amplified: orange lighter, blue darker", signed::canvas(base, cand, marks)));
    }
    write(path, panels)
}

/// A view as the candidate draws it.
pub fn write_alone(path: &Path, screen: &Buffer) -> Result<()> {
    write(path, vec![("", in_true_colour(screen))])
}
