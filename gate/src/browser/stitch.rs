//! Scrolls through what is larger than the screen, as a visitor would, and joins the screens.

use ground_gate_reports::Region;

use super::buffers::MAX_PIXELS;
use super::idle::{has_stirred, settle};
use super::probe::probe;
use super::protocol::{Showing, Subject};
use super::rest;
use super::rest::SCROLL_FRAME_MS;
use super::screenshot::{Screen, copy, gone, take_screen, take_screen_if};
use super::strips::{Kept, Strips};
use super::tab::Tab;
use crate::load::{Fault, Shot};

/// The most screens in one picture.
const MOST_SCREENS: usize = 2000;
/// A page that grows so many times just as its end comes into view has no end.
const MOST_EXTENSIONS: usize = 25;
/// Tries at scrolling to one place, for a page that is still laying itself out.
const TRIES: usize = 3;

/// Scroll positions and sizes are each rounded, so the last CSS pixel may be out of reach.
fn is_at_end(screen: &Screen, axis: usize, reached: usize) -> bool {
    reached as f64 + screen.density.ceil() >= screen.subject_size()[axis] as f64
}

fn is_at_start(screen: &Screen) -> bool {
    [0, 1].iter().all(|&axis| screen.span(axis).1.contains(&0))
}

fn shows_all(screen: &Screen) -> bool {
    is_at_start(screen) && [0, 1].iter().all(|&axis| screen.span(axis).1.end >= screen.subject_size()[axis])
}

fn refuse_if_too_large(screen: &Screen, kept: Kept) -> Result<(), Fault> {
    let (size, extent) = (screen.subject_size(), screen.framing.extent);
    let screens = |axis: usize| size[axis].div_ceil(screen.size[axis]);
    let limit = match kept {
        _ if screens(0) * screens(1) > MOST_SCREENS => format!("{MOST_SCREENS} screens"),
        Kept::Whole if (size[0] * size[1]) as u64 > MAX_PIXELS => "67 million pixels for a check".into(),
        _ if (size[0] * screen.size[1]) as u64 > MAX_PIXELS => "67 million pixels in a row of screens".into(),
        _ => return Ok(()),
    };
    let (width, height) = (extent.width, extent.height);
    Err(Fault::Unseen(format!(
        "a screenshot of {width}x{height} is past the limit of {limit}: capture an element"
    )))
}

/// The parts of the subject's picture, then each screen that shows something that those do not; and the area of
/// the document that it takes.
pub(super) async fn stitch(
    tab: &Tab<'_>,
    (name, subject): (&str, &Subject),
    found: Screen,
    kept: Kept,
) -> Result<(Vec<Shot>, Region), Fault> {
    refuse_if_too_large(&found, kept)?;
    let (scrolls, is_element) = (!shows_all(&found), matches!(subject, Subject::Element { .. }));
    // A check reads only the joined picture.
    let keeps_screens = scrolls && !is_element && kept != Kept::Whole;
    let (mut area, mut others) = (found.area(), Vec::new());
    let mut keep = |what: &str, screen: Option<Screen>| {
        let shot = |screen: Screen| kept.shot(&format!("{name} {what}"), screen.into_buffer()).packed();
        others.extend(screen.filter(|_| keeps_screens).map(shot));
    };

    let mut screen = found;
    if scrolls && !is_at_start(&screen) {
        let showing = if is_element { Showing::Unpinned } else { Showing::All };
        let start = scroll_to(tab, subject, &screen, [Some(0), Some(0)], showing).await?;
        keep("before scrolling", Some(std::mem::replace(&mut screen, start)));
    } else if keeps_screens && *subject == Subject::Document {
        // The first screen gets the time to fade in that the others do.
        let starts = tab.watch.borrow().starts;
        rest::answer_scroll(tab).await?;
        let may_change = tab.watch.borrow().moved_while_scrolled || has_stirred(tab, starts);
        if may_change && let Some(later) = screen_unless_same(tab, subject, &screen, Showing::All).await? {
            keep("as it first appears", Some(std::mem::replace(&mut screen, later)));
        }
    }
    // Whether anything is fixed or sticky, and whether the last screen showed it.
    let (mut has_pinned, mut showed_pinned) = (false, false);
    if keeps_screens
        && let Some(uncovered) = take_screen_if(tab, subject, Showing::Unpinned, |it| it.unpinned).await?
    {
        (has_pinned, showed_pinned) = (true, uncovered.pixels != screen.pixels);
        keep("uncovered", Some(uncovered).filter(|_| showed_pinned));
    }
    let mut strips = Strips::new(name, kept, screen.subject_size()[0]);
    let mut extensions = 0;
    for number in 2.. {
        screen = add_band(tab, subject, screen, &mut strips).await?;
        let height = screen.subject_size()[1];
        if strips.rows >= height {
            break;
        }
        let between = match keeps_screens {
            true => scroll_halfway(tab, subject, &screen, has_pinned).await?,
            false => None,
        };
        screen = scroll_to(tab, subject, &screen, [Some(0), Some(strips.rows)], Showing::Unpinned).await?;
        refuse_if_too_large(&screen, kept)?;
        has_pinned = screen.framing.unpinned;
        let pinned = match keeps_screens && has_pinned {
            true => screen_unless_same(tab, subject, &screen, Showing::All).await?,
            false => None,
        };
        let was_shown = std::mem::replace(&mut showed_pinned, pinned.is_some());
        keep(&format!("screen {}.5", number - 1), between.filter(|_| was_shown || showed_pinned));
        let is_last = screen.span(1).1.end >= screen.subject_size()[1];
        keep(&if is_last { "at its end".into() } else { format!("screen {number}") }, pinned);

        let was_near_end = strips.rows + 3 * screen.size[1] >= height;
        extensions += usize::from(was_near_end && screen.subject_size()[1] > height + screen.size[1] / 4);
        if extensions > MOST_EXTENSIONS {
            let why = "the page grows whenever it is scrolled to its end";
            return Err(Fault::Unseen(format!(
                "{why}: take `full_page` off it, or `remove` what loads more"
            )));
        }
    }
    area.height = screen.area().height;
    if keeps_screens && probe(tab).scroll_to_covered_bar(subject).await? {
        settle(tab).await?;
        keep("over its own bar", take_screen(tab, subject, Showing::All).await?);
    }
    if scrolls {
        scroll_back(tab).await?;
    }
    Ok((strips.finish().into_iter().chain(others).collect(), area))
}

pub(super) async fn scroll_back(tab: &Tab<'_>) -> Result<(), Fault> {
    probe(tab).scroll_back().await?;
    settle(tab).await?;
    rest::frames_unrecorded(tab, &[None]).await
}

/// Stops half a screen further down, where what is pinned may show what it does at no whole screen. Every page
/// stops there, so that one whose pinned element is invisible keeps the same time as one that has none.
async fn scroll_halfway(
    tab: &Tab<'_>,
    subject: &Subject,
    last: &Screen,
    looks: bool,
) -> Result<Option<Screen>, Fault> {
    let shown = last.span(1).1;
    let middle = (shown.start.midpoint(shown.end) as f64 / last.density).floor();
    probe(tab).scroll_subject(subject, None, Some(middle)).await?;
    rest::frames_after_scroll(tab, &[None, Some(SCROLL_FRAME_MS)]).await?;
    if looks { take_screen(tab, subject, Showing::All).await } else { Ok(None) }
}

async fn screen_unless_same(
    tab: &Tab<'_>,
    subject: &Subject,
    other: &Screen,
    showing: Showing,
) -> Result<Option<Screen>, Fault> {
    Ok(take_screen(tab, subject, showing).await?.filter(|screen| screen.pixels != other.pixels))
}

/// Adds the rows that `screen` has next, scrolling across them if they are wider. Gives the last screen.
async fn add_band(
    tab: &Tab<'_>,
    subject: &Subject,
    mut screen: Screen,
    strips: &mut Strips,
) -> Result<Screen, Fault> {
    let (width, y) = (strips.width, strips.rows);
    let end = match screen.span(1).1.end {
        end if end > y => end,
        // What no scrolling reaches is left transparent.
        _ => screen.subject_size()[1].min(y + screen.size[1]),
    };
    let mut band = vec![[0; 4]; width * end.saturating_sub(y)];
    let mut x = copy(&screen, &mut band, width, [0, y]);
    while x < width && !is_at_end(&screen, 0, x) {
        screen = scroll_to(tab, subject, &screen, [Some(x), None], Showing::Unpinned).await?;
        x = Some(copy(&screen, &mut band, width, [x, y])).filter(|&end| end > x).unwrap_or(width);
    }
    strips.add(&band);
    Ok(screen)
}

/// Scrolls to a pixel of the subject's picture, lets the page answer, and captures the screen. An element may have
/// parts that no visitor can scroll to. A page may not.
async fn scroll_to(
    tab: &Tab<'_>,
    subject: &Subject,
    last: &Screen,
    to: [Option<usize>; 2],
    showing: Showing,
) -> Result<Screen, Fault> {
    // One CSS pixel short, so that rounding skips nothing.
    let [x, y] = to.map(|pixel| pixel.map(|pixel| (pixel as f64 / last.density - 1.0).max(0.0)));
    let x = x.filter(|&x| x > 0.0 || last.span(0).1.start > 0);
    for _ in 0..TRIES {
        probe(tab).scroll_subject(subject, x, y).await?;
        rest::answer_scroll(tab).await?;
        let screen = take_screen(tab, subject, showing).await?.ok_or_else(gone)?;
        let has = |axis: usize| {
            to[axis]
                .is_none_or(|pixel| screen.span(axis).1.contains(&pixel) || is_at_end(&screen, axis, pixel))
        };
        if has(0) && has(1) || matches!(subject, Subject::Element { .. }) {
            return Ok(screen);
        }
    }
    let at = y.or(x).unwrap_or(0.0).round();
    Err(Fault::Unseen(format!(
        "the page would not stay scrolled to {at} px: take `full_page` off it, and scroll by steps"
    )))
}
