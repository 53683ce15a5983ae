//! One screen of the page as a visitor sees it, with a frame in place of each masked element.

use ground_gate_reports::Region;

use super::probe::probe;
use super::protocol::{Framing, Showing, Subject};
use super::scopes::{in_all, in_others};
use super::strips::{Kept, Strips};
use super::tab::Tab;
use crate::load::{Buffer, Extra, Fault, Rect, Samples, Shot};
use crate::pictures::decode_png;

const FRAME_COLOUR: [u8; 4] = [255, 0, 255, 255];

/// A screenshot, and where in it the subject is.
pub(super) struct Screen {
    pub pixels: Vec<[u8; 4]>,
    pub size: [usize; 2],
    pub framing: Framing,
    /// Its pixels to a CSS pixel.
    pub density: f64,
}

impl Screen {
    fn rounded(&self, css: [f64; 2]) -> [i64; 2] {
        css.map(|length| (length * self.density).round() as i64)
    }

    /// Where a box's top left and bottom right fall in the screenshot.
    pub fn corners(&self, Rect { x, y, width, height }: Rect) -> [[i64; 2]; 2] {
        let (x, y) = (x - self.framing.origin[0], y - self.framing.origin[1]);
        [self.rounded([x, y]), self.rounded([x + width, y + height])]
    }

    /// The size of the whole subject.
    pub fn subject_size(&self) -> [usize; 2] {
        self.rounded([self.framing.extent.width, self.framing.extent.height]).map(|side| side as usize)
    }

    /// Along an axis: where the subject begins in the screenshot, and the span of the subject that is in it.
    pub fn span(&self, axis: usize) -> (i64, std::ops::Range<usize>) {
        let start = self.corners(self.framing.extent)[0][axis];
        let [from, to] = self.corners(self.framing.shown).map(|corner| {
            let in_subject = corner[axis].clamp(0, self.size[axis] as i64) - start;
            (in_subject.max(0) as usize).min(self.subject_size()[axis])
        });
        (start, from..to)
    }

    /// The part of the document that the subject takes.
    pub fn area(&self) -> Region {
        let Framing { extent: Rect { x, y, width, height }, scroll: [left, top], .. } = self.framing;
        Region { x: (x + left) as u32, y: (y + top) as u32, width: width as u32, height: height as u32 }
    }

    pub fn into_buffer(self) -> Buffer {
        let [width, height] = self.size.map(|side| side as u32);
        Buffer { width, height, samples: Samples::U8(self.pixels.into_flattened()) }
    }

    /// The viewport's upright scrollbar, or else its level one.
    pub fn scrollbar(&self) -> Option<Buffer> {
        let ([width, height], thickness) = (self.size, self.rounded(self.framing.scrollbars));
        let (left, top) = match thickness.map(|pixels| pixels.max(0) as usize) {
            [0, 0] => return None,
            [0, level] => (0, height.saturating_sub(level)),
            [upright, _] => (width.saturating_sub(upright), 0),
        };
        let rows = self.pixels.chunks_exact(width).skip(top);
        let samples = Samples::U8(rows.flat_map(|row| row[left..].as_flattened()).copied().collect());
        Some(Buffer { width: (width - left) as u32, height: (height - top) as u32, samples })
    }

    fn draw_frame(&mut self, around: Rect) {
        let ([[left, top], [right, bottom]], [width, height]) = (self.corners(around), self.size);
        let within = |from: i64, to: i64, end: usize| from.max(0)..to.min(end as i64);
        for y in within(top, bottom, height) {
            let is_edge = |x: &i64| y == top || y == bottom - 1 || *x == left || *x == right - 1;
            for x in within(left, right, width).filter(is_edge) {
                self.pixels[y as usize * width + x as usize] = FRAME_COLOUR;
            }
        }
    }
}

/// `None` if the page has no such subject.
pub(super) async fn take_screen(
    tab: &Tab<'_>,
    subject: &Subject,
    showing: Showing,
) -> Result<Option<Screen>, Fault> {
    take_screen_if(tab, subject, showing, |_| true).await
}

/// The same, or `None` if how the page stands makes a screenshot needless.
pub(super) async fn take_screen_if(
    tab: &Tab<'_>,
    subject: &Subject,
    showing: Showing,
    is_needed: fn(&Framing) -> bool,
) -> Result<Option<Screen>, Fault> {
    if tab.spec.has(Extra::EmptyCanvases) {
        in_all(tab, async |probe| probe.empty_canvases(true).await).await?;
    }
    in_others(tab, async |probe| probe.hold_still().await).await?;
    let Some(framing) = probe(tab).prepare_screenshot(subject, showing).await? else {
        return Ok(None);
    };
    let clip = framing.clip.map(|clip| (clip, framing.zoom));
    let png = if is_needed(&framing) { Some(tab.guarded(tab.page.screenshot(clip)).await?) } else { None };
    if framing.restyled {
        probe(tab).finish_screenshot().await?;
    }
    let Some(png) = png else { return Ok(None) };
    let decoded = tokio::task::spawn_blocking(move || decode_png(&png)).await;
    let unread = |why: String| Fault::Unseen(format!("the screenshot could not be read: {why}"));
    let buffer =
        decoded.map_err(anyhow::Error::from).flatten().map_err(|error| unread(format!("{error:#}")))?;
    let Samples::U8(samples) = buffer.samples else { return Err(unread("it is not 8-bit".into())) };

    let (density, frames) = (tab.view.viewport.scale * framing.zoom, framing.frames.clone());
    let size = [buffer.width as usize, buffer.height as usize];
    let mut screen = Screen { pixels: bytemuck::cast_vec(samples), size, framing, density };
    frames.into_iter().for_each(|frame| screen.draw_frame(frame));
    Ok(Some(screen))
}

pub(super) fn gone() -> Fault {
    Fault::Unseen("the element to capture left the page while it was captured".into())
}

/// Copies what the screen has of a band of the subject, `width` wide, from the point `[x, y]` on. Gives where it ends.
pub fn copy(screen: &Screen, band: &mut [[u8; 4]], width: usize, [x, y]: [usize; 2]) -> usize {
    let ((left, across), (top, down)) = (screen.span(0), screen.span(1));
    let (from, to) = (x.max(across.start).min(width), across.end.min(width).max(x));
    for (y, row) in (y..).zip(band.chunks_exact_mut(width)).filter(|(y, _)| down.contains(y) && from < to) {
        let start = (y as i64 + top) as usize * screen.size[0] + (from as i64 + left) as usize;
        row[from..to].copy_from_slice(&screen.pixels[start..start + to - from]);
    }
    to
}

pub(super) fn first_match(tab: &Tab<'_>) -> Option<Subject> {
    tab.view.case.element.clone().map(|selector| Subject::Element { selector, nth: 0 })
}

/// What the screen shows of the case's subject now, with no scrolling.
pub(super) async fn glance(tab: &Tab<'_>) -> Result<Option<Shot>, Fault> {
    let Some(screen) = take_screen(tab, &first_match(tab).unwrap_or(Subject::Viewport), Showing::All).await?
    else {
        return Ok(None);
    };
    let (across, down) = (screen.span(0).1, screen.span(1).1);
    let mut strips = Strips::new("page", Kept::Whole, across.end);
    let mut band = vec![[0; 4]; strips.width * down.len()];
    copy(&screen, &mut band, strips.width, [0, down.start]);
    strips.add(&band);
    Ok(strips.finish().pop())
}
