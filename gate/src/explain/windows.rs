//! Chooses the parts of a page that show its changes at a size that can be read.

use ground_gate_reports::Region;
use image::{ImageBuffer, Rgba, RgbaImage, imageops};

use crate::load::{Buffer, Rect, Samples, Shot};

const MOST_WINDOWS: usize = 4;
/// In CSS pixels: the tallest change that is shown whole, what is shown around it, and the smallest window.
const TALLEST: f64 = 400.0;
const MARGIN: f64 = 48.0;
const SMALLEST: [f64; 2] = [440.0, 160.0];
/// An element that moved less is shown where it was, so that the move can be seen.
const FAR: f64 = 100.0;
/// A change of more levels is plain to see.
const PLAIN: u8 = 24;

/// A screenshot, in parts that stand one above another.
#[derive(Clone, Copy)]
pub struct Tall<'a>(pub &'a [&'a Shot]);

impl Tall<'_> {
    fn size(self) -> [u32; 2] {
        [self.0.first().map_or(0, |part| part.facts.width), self.0.iter().map(|part| part.facts.height).sum()]
    }

    /// What lies outside it is grey.
    pub fn crop(self, Region { x, y, width, height }: Region, shift: i64) -> Buffer {
        let mut crop = RgbaImage::from_pixel(width, height, Rgba([128, 128, 128, 255]));
        let mut top = shift - i64::from(y);
        for part in self.0 {
            let is_in = top < i64::from(height) && top + i64::from(part.facts.height) > 0;
            if let Some(buffer) = is_in.then(|| part.buffer()).flatten()
                && let Some(own) =
                    ImageBuffer::<Rgba<u8>, _>::from_raw(buffer.width, buffer.height, buffer.bytes())
            {
                imageops::replace(&mut crop, &own, -i64::from(x), top);
            }
            top += i64::from(part.facts.height);
        }
        Buffer { width, height, samples: Samples::U8(crop.into_raw()) }
    }
}

/// In pixels of the candidate's screenshot.
pub struct Window {
    pub region: Region,
    /// How much higher the same place is in the base's.
    pub shift: i64,
    /// What to point at.
    pub focus: Region,
    /// The places of the causes that it shows.
    pub causes: Vec<usize>,
}

fn union(a: Region, b: Region) -> Region {
    let (x, y) = (a.x.min(b.x), a.y.min(b.y));
    Region {
        x,
        y,
        width: (a.x + a.width).max(b.x + b.width) - x,
        height: (a.y + a.height).max(b.y + b.height) - y,
    }
}

/// The box of the first `rows` that differ within a region: plainly, if any do.
fn first_difference([old, new]: [Tall; 2], within: Region, shift: i64, rows: u32) -> Option<Region> {
    let in_band = |top: u32, least: u8| {
        let band = Region { y: top, height: (4 * rows).min(within.y + within.height - top), ..within };
        let (old, new) = (old.crop(band, shift), new.crop(band, 0));
        let pixels = old.bytes().chunks(4).zip(new.bytes().chunks(4)).zip(0..);
        let differing = pixels.filter(|((a, b), _)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > least));
        let mut dots = differing.map(|(_, at)| Region {
            x: band.x + at % band.width,
            y: top + at / band.width,
            width: 1,
            height: 1,
        });
        let first = dots.next()?;
        Some(dots.take_while(|dot| dot.y < first.y + rows).fold(first, union))
    };
    let tops = || (within.y..within.y + within.height).step_by(4 * rows as usize);
    [PLAIN, 0].into_iter().find_map(|least| tops().find_map(|top| in_band(top, least)))
}

/// `boxes` are of causes, by their places, the most telling first. One with none may be anywhere. `area` is the part of
/// the document in the candidate's screenshot.
pub fn windows(pages: [Tall; 2], area: Region, boxes: &[(usize, Option<[Rect; 2]>)]) -> Vec<Window> {
    let [width, height] = [0, 1].map(|axis| pages[0].size()[axis].max(pages[1].size()[axis]));
    let density = f64::from(pages[1].size()[0]) / f64::from(area.width.max(1));
    let (whole, pixels) =
        (Region { x: 0, y: 0, width, height }, |length: f64| (length * density).round() as u32);
    let on_page = |it: Rect, down: f64| {
        let [left, right] =
            [it.x - 4.0, it.x + it.width + 4.0].map(|x| pixels(x - f64::from(area.x)).min(width));
        let [top, bottom] =
            [it.y - 4.0, it.y + it.height + 4.0].map(|y| pixels(y + down - f64::from(area.y)).min(height));
        Region { x: left, y: top, width: right - left, height: bottom - top }
    };
    let tallest = pixels(TALLEST).max(1);
    let locate = |own: Option<[Rect; 2]>| {
        let moved = own.map(|[old, new]| new.y - old.y).filter(|moved| moved.abs() > FAR).unwrap_or(0.0);
        let within = own.map_or(whole, |[old, new]| union(on_page(old, moved), on_page(new, 0.0)));
        let shift = (moved * density).round() as i64;
        let found = first_difference(pages, within, shift, tallest)?;
        Some((if own.is_some() && within.height <= tallest { within } else { found }, shift))
    };
    let mut windows: Vec<Window> = Vec::new();
    for (at, (focus, shift)) in boxes.iter().filter_map(|&(at, own)| Some((at, locate(own)?))) {
        let is_near = |it: &&mut Window| it.shift == shift && union(it.region, focus).height <= tallest;
        match windows.iter_mut().find(is_near) {
            Some(window) => {
                window.region = union(window.region, focus);
                window.causes.push(at);
            }
            None => windows.push(Window { region: focus, shift, focus, causes: vec![at] }),
        }
    }
    if windows.is_empty() {
        windows.extend(locate(None).map(|(focus, shift)| Window {
            region: focus,
            shift,
            focus,
            causes: Vec::new(),
        }));
    }
    windows.truncate(MOST_WINDOWS);
    for Window { region, .. } in &mut windows {
        let widen = |start: u32, length: u32, least: f64, all: u32| {
            let wanted = (length + 2 * pixels(MARGIN)).max(pixels(least)).min(all);
            ((start + length / 2).saturating_sub(wanted / 2).min(all - wanted), wanted)
        };
        (region.x, region.width) = widen(region.x, region.width, SMALLEST[0], width);
        (region.y, region.height) = widen(region.y, region.height, SMALLEST[1], height);
    }
    windows
}
