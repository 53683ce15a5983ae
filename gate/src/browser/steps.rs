//! Takes a page through its case: the load, the frames, and each step, pausing at each pose.

use ground_gate_reports::Wait;
use ground_gate_scenes::{Step, Target, Viewport};

use super::driver::{KeyEvent, Mouse};
use super::idle::settle;
use super::probe::probe;
use super::protocol::StartUp;
use super::scopes::{in_all, unless_navigated};
use super::tab::Tab;
use super::{clock, idle, keys, looks, navigate, rest};
use crate::load::Fault;

/// Frames that a step is waited for: 30 virtual seconds.
const STEP_TIMEOUT_FRAMES: u32 = 1800;
/// In an added view, whose steps name only what was there when the gate looked.
const ADDED_TIMEOUT_FRAMES: u32 = 120;
/// Frames that a page gets to draw its first canvas: 10 virtual seconds.
const START_UP_FRAMES: u32 = 600;
const DRAG_FRAMES: u32 = 8;

/// How far a page has been taken through its case.
pub(super) struct Steps<'a> {
    tab: &'a Tab<'a>,
    taken: usize,
}

impl<'a> Steps<'a> {
    /// Loads the page, and steps the case's frames.
    pub async fn begin(tab: &'a Tab<'a>) -> Result<Self, Fault> {
        navigate::load(tab).await?;
        clock::frames(tab, tab.view.case.frames, None).await.map(|()| Self { tab, taken: 0 })
    }

    /// The same, for a load that is about a canvas, whenever that comes.
    pub async fn begin_with_canvas(tab: &'a Tab<'a>) -> Result<Self, Fault> {
        let steps = Self::begin(tab).await?;
        await_canvas(tab).await.map(|_| steps)
    }

    /// Goes on to the case's next pose. Call it once for each of `Case::poses`.
    pub async fn next_pose(&mut self) -> Result<(), Fault> {
        let case = &self.tab.view.case;
        for step in &case.steps[self.taken..] {
            self.taken += 1;
            take_step(self.tab, self.taken, step).await?;
            if matches!(step, Step::Capture(_)) {
                break;
            }
        }
        match &case.element {
            Some(selector) => locate(self.tab, &Target::Selector(selector.clone()), false).await.map(drop),
            None => Ok(()),
        }
    }

    /// Takes every step that is left.
    pub async fn finish(mut self) -> Result<(), Fault> {
        while self.taken < self.tab.view.case.steps.len() {
            self.next_pose().await?;
        }
        Ok(())
    }
}

/// Takes the page through its whole case.
pub async fn play(tab: &Tab<'_>) -> Result<(), Fault> {
    let mut steps = Steps::begin_with_canvas(tab).await?;
    steps.next_pose().await?;
    steps.finish().await
}

pub(super) async fn start_up(tab: &Tab<'_>) -> Result<StartUp, Fault> {
    let states = in_all(tab, async |probe| probe.start_up().await).await?;
    Ok(StartUp {
        drawn: states.iter().map(|own| own.drawn).sum(),
        waiting: states.iter().any(|own| own.waiting),
        timers_pending: states.iter().any(|own| own.timers_pending),
    })
}

/// A page whose first canvas is not drawn, but which may be waiting on a timer, is given time to start, and then
/// its frames again. Says whether it drew one.
pub(super) async fn await_canvas(tab: &Tab<'_>) -> Result<bool, Fault> {
    let case = &tab.view.case;
    // A case that takes things away, or waits for itself, means to see the page as it is.
    let as_it_is =
        case.frames == 0 || case.allow_blank || case.emulate.hidden || !case.emulate.without.is_empty();
    if as_it_is || !case.steps.iter().all(|step| matches!(step, Step::Capture(_))) {
        return Ok(false);
    }
    let mut state = start_up(tab).await?;
    let (before, mut waited) = (state.drawn, 0);
    while match state.drawn {
        0 => state.waiting || state.timers_pending,
        _ => state.waiting && state.timers_pending,
    } {
        if waited >= START_UP_FRAMES {
            tab.watch.send_modify(|watch| watch.give_up(Wait::StartUp));
            break;
        }
        waited += clock::advance(tab, START_UP_FRAMES - waited, None).await?;
        state = start_up(tab).await?;
    }
    if state.drawn > before {
        clock::frames(tab, case.frames, None).await?;
    }
    Ok(state.drawn > before)
}

/// `number` counts from 1.
pub(super) async fn take_step(tab: &Tab<'_>, number: usize, step: &Step) -> Result<(), Fault> {
    tab.tap.iter().for_each(ground_gate_server::Tap::note_step);
    take(tab, step).await.map_err(|fault| match fault {
        Fault::Page(message) | Fault::Threw(message) => Fault::Page(format!("step {number}: {message}")),
        other => other,
    })
}

async fn take(tab: &Tab<'_>, step: &Step) -> Result<(), Fault> {
    match step {
        Step::Capture(_) => return Ok(()),
        Step::Goto(path) => return navigate::goto(tab, path).await,
        Step::Back(pages) => return navigate::back(tab, *pages as usize).await,
        Step::Frames(count) => return clock::frames(tab, *count, None).await,
        Step::SlowFrames { frames, frame_ms } => return clock::frames(tab, *frames, Some(*frame_ms)).await,
        Step::GpuFrameMs(ms) => {
            return in_all(tab, async |probe| probe.set_gpu_frame_ms(*ms).await).await.map(drop);
        }
        Step::Rest(rests) => return if *rests { rest::come_to_rest(tab).await } else { Ok(()) },
        Step::Hidden(hidden) => {
            return in_all(tab, async |probe| probe.set_hidden(*hidden).await).await.and(settle(tab).await);
        }
        Step::WaitFor(selector) => {
            let visible = async || Ok(probe(tab).is_visible(selector).await?.then_some(()));
            return until(tab, (&format!("{selector} to be visible"), STEP_TIMEOUT_FRAMES), visible).await;
        }
        Step::WaitUntil(expression) => {
            let holds = format!("(async () => Boolean(await (\n{expression}\n)))().catch(() => false)");
            return until(tab, (expression, STEP_TIMEOUT_FRAMES), async || {
                Ok(probe(tab).evaluate::<bool>(&holds).await?.then_some(()))
            })
            .await;
        }
        Step::Click(target) | Step::Tap(target) if tab.view.case.emulate.phone => {
            let at = locate(tab, target, true).await?;
            // The browser tells a tap from a long press by real time, so both ends are sent at once.
            tokio::try_join!(biased; pointer(tab, Mouse::Press, at), pointer(tab, Mouse::Release, at))?;
            probe(tab).scroll_rested().await?;
        }
        Step::Click(target) | Step::Tap(target) => {
            let at = locate(tab, target, true).await?;
            for action in [Mouse::Move, Mouse::Press, Mouse::Release] {
                pointer(tab, action, at).await?;
            }
        }
        Step::DoubleClick(target) | Step::RightClick(target) => {
            let at = locate(tab, target, true).await?;
            let click =
                if matches!(step, Step::DoubleClick(_)) { Mouse::DoubleClick } else { Mouse::RightClick };
            for action in [Mouse::Move, click] {
                tab.guarded(tab.page.mouse(action, at)).await?;
            }
        }
        Step::Hover(target) => {
            let at = locate(tab, target, true).await?;
            tab.guarded(tab.page.mouse(Mouse::Move, at)).await?
        }
        Step::Press(target) => {
            let at = locate(tab, target, true).await?;
            pointer(tab, Mouse::Move, at).await?;
            pointer(tab, Mouse::Press, at).await?;
        }
        Step::Focus(selector) => {
            let focused = async || Ok(probe(tab).focus(selector).await?.then_some(()));
            until(tab, (&format!("{selector} to take the focus"), element_timeout(tab)), focused).await?;
        }
        Step::Show(selector) => {
            let shown = async || Ok(probe(tab).show(selector).await?.then_some(()));
            until(tab, (&format!("{selector} to be in the page"), element_timeout(tab)), shown).await?;
        }
        Step::Watch(seconds) => return looks::watch(tab, *seconds).await,
        Step::Drag { from, to, frames } => drag(tab, from, to, frames.unwrap_or(DRAG_FRAMES).max(1)).await?,
        Step::Wheel { at, by } => {
            let at = locate(tab, at, false).await?;
            pointer(tab, Mouse::Move, at).await?;
            pointer(tab, Mouse::Wheel(*by), at).await?;
            probe(tab).scroll_rested().await?;
        }
        Step::Scroll(Target::Point(to)) => probe(tab).scroll_to(to[0], to[1]).await?,
        Step::Scroll(target) => drop(locate(tab, target, false).await?),
        Step::Key(chord) => press(tab, keys::chord(chord).map_err(Fault::Unseen)?).await?,
        Step::Type(text) => press(tab, text.chars().flat_map(keys::character).collect()).await?,
        Step::Resize(size) => {
            let viewport = Viewport { size: *size, ..tab.view.viewport };
            tab.guarded(tab.page.resize(&tab.view.case.emulate, viewport)).await?;
            probe(tab).resized(size.width, size.height).await?;
        }
        Step::Evaluate(script) => follow(tab, script).await?,
        Step::LoseContext(selector) => {
            if !probe(tab).lose_context(selector).await? {
                return Err(Fault::Page(format!("{selector} is not a canvas with a WebGL context")));
            }
        }
    }
    settle(tab).await?;
    clock::frames(tab, 1, None).await
}

fn element_timeout(tab: &Tab<'_>) -> u32 {
    if tab.view.is_added() { ADDED_TIMEOUT_FRAMES } else { STEP_TIMEOUT_FRAMES }
}

/// Steps frames until `look` finds something.
async fn until<T>(
    tab: &Tab<'_>,
    (what, most): (&str, u32),
    look: impl AsyncFn() -> Result<Option<T>, Fault>,
) -> Result<T, Fault> {
    let mut waited = 0;
    loop {
        if let Some(found) = idle::settled(tab, look()).await?.flatten() {
            return Ok(found);
        }
        if waited >= most {
            return Err(Fault::Page(format!("waited {} virtual seconds for {what}", most / 60)));
        }
        waited += clock::advance(tab, most - waited, None).await?;
    }
}

async fn locate(tab: &Tab<'_>, target: &Target, for_pointer: bool) -> Result<[f64; 2], Fault> {
    let selector = match target {
        Target::Point(point) => return Ok(*point),
        Target::Selector(selector) => selector,
    };
    let state = if for_pointer { "visible, enabled and uncovered" } else { "visible" };
    let look = async || probe(tab).locate(selector, for_pointer).await;
    let at = until(tab, (&format!("{selector} to be {state}"), element_timeout(tab)), look).await?;
    // It may have been scrolled into view.
    settle(tab).await.map(|()| at)
}

pub(super) async fn pointer(tab: &Tab<'_>, action: Mouse, at: [f64; 2]) -> Result<(), Fault> {
    match tab.view.case.emulate.phone {
        true => tab.guarded(tab.page.touch(action, at)).await,
        false => tab.guarded(tab.page.mouse(action, at)).await,
    }
}

async fn drag(tab: &Tab<'_>, from: &Target, to: &Target, frames: u32) -> Result<(), Fault> {
    let from = locate(tab, from, true).await?;
    pointer(tab, Mouse::Move, from).await?;
    pointer(tab, Mouse::Press, from).await?;
    let to = locate(tab, to, false).await?;
    for frame in 1..=frames {
        pointer(tab, Mouse::Drag, along([from, to], frame, frames)).await?;
        settle(tab).await?;
        clock::frames(tab, 1, None).await?;
    }
    if tab.view.case.emulate.phone {
        // A finger that rests before it lifts throws no fling, which would run in real time.
        probe(tab).scroll_rested().await?;
    }
    pointer(tab, Mouse::Release, to).await
}

async fn press(tab: &Tab<'_>, events: Vec<KeyEvent>) -> Result<(), Fault> {
    for event in events {
        tab.guarded(tab.page.key(event)).await?;
    }
    Ok(())
}

/// Runs a script, stepping frames for as long as its promise needs them.
async fn follow(tab: &Tab<'_>, script: &str) -> Result<(), Fault> {
    if unless_navigated(probe(tab).follow(script).await)? == Some(false) {
        return Ok(());
    }
    settle(tab).await?;
    let followed =
        until(tab, ("its promise", STEP_TIMEOUT_FRAMES), async || probe(tab).followed().await).await?;
    followed.error.map_or(Ok(()), |error| Err(Fault::Page(format!("its promise rejected: {error}"))))
}

/// The point `step` steps of `steps` along a line.
pub(super) fn along([from, to]: [[f64; 2]; 2], step: u32, steps: u32) -> [f64; 2] {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * f64::from(step) / f64::from(steps))
}
