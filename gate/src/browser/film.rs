//! Times what no script can: the browser's painting and compositing of a frame that the page is done with.
//!
//! Chrome films the view, very small. The probe puts a mark in the frame, and the frame is on the screen once a picture
//! of the film has that mark.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::measure;
use super::probe::probe;
use super::tab::Tab;
use crate::load::{Fault, FrameTiming, Mark};
use crate::pictures::decode_png;

/// The longer side of a picture, in pixels.
const SIDE: u32 = 64;
const TIMEOUT: Duration = Duration::from_secs(10);

/// The filming of one load's motion.
#[derive(Default)]
pub struct Film {
    /// The frames whose painting is to be timed.
    frames: Vec<u32>,
    has_timed: bool,
    rolling: bool,
    given_up: bool,
}

impl Film {
    pub fn of(frames: &[u32]) -> Self {
        Self { frames: frames.into(), ..Self::default() }
    }

    /// Whether a frame was waited for in vain, or none could be marked.
    pub fn has_failed(&self) -> bool {
        self.given_up || !self.has_timed && !self.frames.is_empty()
    }

    /// Steps this frame of the case's motion. If it is one of the film's, waits until it is on the screen.
    pub async fn measure(&mut self, tab: &Tab<'_>, frame: u32) -> Result<FrameTiming, Fault> {
        if self.given_up || !self.frames.contains(&frame) {
            return measure::measure_frame(tab, Some(frame), false).await;
        }
        let mut others_ms = probe(tab).set_filming(true).await?;
        if tab.view.case.perf.drag.is_some() {
            measure::drag_to(tab, Some(frame)).await?;
            others_ms += probe(tab).set_filming(true).await?;
        }
        if !self.rolling {
            self.given_up = !start_film(tab).await?;
        }
        tab.watch.send_modify(|watch| watch.filmed.clear());
        let mut timing = measure::measure_dragged(tab, Some(frame), false).await?;
        let shown_ms = match &timing.mark {
            Some(mark) if !self.given_up => self.until_shown(tab, mark).await?,
            _ => None,
        };
        others_ms += probe(tab).set_filming(false).await?;
        timing.paint_ms = shown_ms.map(|ms| ms + others_ms);
        self.has_timed |= shown_ms.is_some();

        // Chrome films at most every 10 ms, so a picture of another frame would hold up that of the next.
        self.rolling = !self.given_up
            && others_ms == 0.0
            && self.frames.contains(&(frame + 1))
            && tab.view.case.perf.drag.is_none();
        if !self.rolling {
            tab.guarded(tab.page.stop_filming()).await?;
        }
        Ok(timing)
    }

    /// The milliseconds that a marked frame takes to reach the film.
    async fn until_shown(&mut self, tab: &Tab<'_>, mark: &Mark) -> Result<Option<f64>, Fault> {
        let came = await_picture(tab, |png| has_mark(png, mark)).await?;
        // Now and then a picture is lost. A new film then has the mark at once, and the frame is left out.
        if came.is_none() {
            tab.guarded(tab.page.stop_filming()).await?;
            self.given_up = !start_film(tab).await? || picture(tab, |png| has_mark(png, mark)).is_none();
        }
        let handed_over = UNIX_EPOCH + Duration::from_secs_f64(mark.epoch_ms / 1000.0);
        Ok(came.map(|at| at.duration_since(handed_over).unwrap_or_default().as_secs_f64() * 1000.0))
    }
}

/// A film begins with the view as it stands. Says whether that picture came.
async fn start_film(tab: &Tab<'_>) -> Result<bool, Fault> {
    tab.watch.send_modify(|watch| watch.filmed.clear());
    tab.guarded(tab.page.start_filming(SIDE)).await?;
    Ok(await_picture(tab, |_| true).await?.is_some())
}

fn picture(tab: &Tab<'_>, is_wanted: impl Fn(&[u8]) -> bool) -> Option<SystemTime> {
    tab.watch.borrow().filmed.iter().find(|(_, png)| is_wanted(png)).map(|(came, _)| *came)
}

/// When the film got a picture that is wanted, if it does in time.
async fn await_picture(
    tab: &Tab<'_>,
    is_wanted: impl Fn(&[u8]) -> bool,
) -> Result<Option<SystemTime>, Fault> {
    let mut watch = tab.watch.subscribe();
    let wait =
        watch.wait_for(|watch| watch.fault.is_some() || watch.filmed.iter().any(|(_, png)| is_wanted(png)));
    drop(tokio::time::timeout(TIMEOUT, wait).await);
    let fault = tab.watch.borrow().fault.clone();
    fault.map_or(Ok(picture(tab, is_wanted)), Err)
}

/// The film's scaling blurs a mark's edges, and may leave a black border.
fn has_mark(png: &[u8], mark: &Mark) -> bool {
    let Ok(picture) = decode_png(png) else { return false };
    let is_mark = |pixel: [f64; 4]| {
        pixel.iter().zip(mark.colour).all(|(seen, own)| (seen - f64::from(own)).abs() < 96.0)
    };
    (0..picture.height.min(3)).any(|y| (0..picture.width.min(3)).any(|x| is_mark(picture.pixel(x, y))))
}
