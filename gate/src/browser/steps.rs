//! Takes a page through its case: the load, the frames, and each step, pausing at each pose.

use ground_gate_reports::Wait;
use ground_gate_scenes::{Step, Target, Viewport};

use super::clock::unless_navigated;
use super::driver::{KeyEvent, Mouse};
use super::protocol::StartUp;
use super::{Fault, Tab, keys};

/// Frames that a step is waited for: 30 virtual seconds.
const PATIENCE_FRAMES: u32 = 1800;
/// Frames that a page gets to draw its first canvas: 10 virtual seconds.
const START_UP_FRAMES: u32 = 600;
const DRAG_FRAMES: u32 = 8;

impl Tab<'_> {
    /// Goes on to the case's next pose. Call it once for each of `Case::poses`.
    pub async fn next_pose(&mut self) -> Result<(), Fault> {
        let case = &self.view.case;
        let mut taken = match self.taken {
            Some(taken) => taken,
            None => self.start().await.map(|()| 0)?,
        };
        for step in &case.steps[taken..] {
            taken += 1;
            self.take_step(taken, step).await?;
            if matches!(step, Step::Capture(_)) {
                break;
            }
        }
        self.taken = Some(taken);
        match &case.element {
            Some(selector) => self.locate(&Target::Selector(selector.clone()), false).await.map(drop),
            None => Ok(()),
        }
    }

    /// Takes every step that is left.
    pub async fn finish_steps(&mut self) -> Result<(), Fault> {
        while self.taken.is_none_or(|taken| taken < self.view.case.steps.len()) {
            self.next_pose().await?;
        }
        Ok(())
    }

    /// Loads the page, and steps the case's frames.
    pub(super) async fn begin(&mut self) -> Result<(), Fault> {
        self.load().await?;
        self.taken = Some(0);
        self.frames(self.view.case.frames, None).await
    }

    /// The same, for a load that is about a canvas, whenever that comes.
    pub(super) async fn start(&mut self) -> Result<(), Fault> {
        self.begin().await?;
        self.await_canvas().await.map(drop)
    }

    pub(super) async fn start_up(&self) -> Result<StartUp, Fault> {
        let states = self.in_all(async |probe| probe.start_up().await).await?;
        Ok(StartUp {
            drawn: states.iter().map(|own| own.drawn).sum(),
            waiting: states.iter().any(|own| own.waiting),
            timers_pending: states.iter().any(|own| own.timers_pending),
        })
    }

    /// A page whose first canvas is not drawn, but which may be waiting on a timer, is given time to start, and then
    /// its frames again. Says whether it drew one.
    pub(super) async fn await_canvas(&self) -> Result<bool, Fault> {
        let case = &self.view.case;
        // A case that takes things away, or waits for itself, means to see the page as it is.
        let as_it_is =
            case.frames == 0 || case.allow_blank || case.emulate.hidden || !case.emulate.without.is_empty();
        if as_it_is || !case.steps.iter().all(|step| matches!(step, Step::Capture(_))) {
            return Ok(false);
        }
        let mut state = self.start_up().await?;
        let (before, mut waited) = (state.drawn, 0);
        while match state.drawn {
            0 => state.waiting || state.timers_pending,
            _ => state.waiting && state.timers_pending,
        } {
            if waited >= START_UP_FRAMES {
                self.watch.send_modify(|watch| watch.give_up(Wait::StartUp));
                break;
            }
            waited += self.advance(START_UP_FRAMES - waited, None).await?;
            state = self.start_up().await?;
        }
        if state.drawn > before {
            self.frames(case.frames, None).await?;
        }
        Ok(state.drawn > before)
    }

    /// `number` counts from 1.
    pub(super) async fn take_step(&self, number: usize, step: &Step) -> Result<(), Fault> {
        self.take(step).await.map_err(|fault| match fault {
            Fault::Page(message) | Fault::Threw(message) => Fault::Page(format!("step {number}: {message}")),
            other => other,
        })
    }

    async fn take(&self, step: &Step) -> Result<(), Fault> {
        match step {
            Step::Capture(_) => return Ok(()),
            Step::Goto(path) => return self.goto(path).await,
            Step::Back(pages) => return self.back(*pages as usize).await,
            Step::Frames(count) => return self.frames(*count, None).await,
            Step::SlowFrames { frames, frame_ms } => return self.frames(*frames, Some(*frame_ms)).await,
            Step::GpuFrameMs(ms) => {
                return self.in_all(async |probe| probe.set_gpu_frame_ms(*ms).await).await.map(drop);
            }
            Step::Rest(rests) => return if *rests { self.come_to_rest().await } else { Ok(()) },
            Step::Hidden(hidden) => {
                return self
                    .in_all(async |probe| probe.set_hidden(*hidden).await)
                    .await
                    .and(self.settle().await);
            }
            Step::WaitFor(selector) => {
                let visible = async || Ok(self.probe().is_visible(selector).await?.then_some(()));
                return self.until(&format!("{selector} to be visible"), visible).await;
            }
            Step::WaitUntil(expression) => {
                let holds = format!("(async () => Boolean(await (\n{expression}\n)))().catch(() => false)");
                return self
                    .until(expression, async || Ok(self.evaluate::<bool>(&holds).await?.then_some(())))
                    .await;
            }
            Step::Click(target) | Step::Tap(target) if self.view.case.emulate.phone => {
                let at = self.locate(target, true).await?;
                self.guarded(self.page.tap(at)).await?;
                self.probe().scroll_rested().await?;
            }
            Step::Click(target) | Step::Tap(target) => {
                let at = self.locate(target, true).await?;
                for action in [Mouse::Move, Mouse::Press, Mouse::Release] {
                    self.pointer(action, at).await?;
                }
            }
            Step::Hover(target) => {
                let at = self.locate(target, true).await?;
                self.guarded(self.page.mouse(Mouse::Move, at)).await?
            }
            Step::Drag { from, to, frames } => {
                self.drag(from, to, frames.unwrap_or(DRAG_FRAMES).max(1)).await?
            }
            Step::Wheel { at, by } => {
                let at = self.locate(at, false).await?;
                self.pointer(Mouse::Move, at).await?;
                self.pointer(Mouse::Wheel(*by), at).await?;
                self.probe().scroll_rested().await?;
            }
            Step::Scroll(Target::Point(to)) => self.probe().scroll_to(to[0], to[1]).await?,
            Step::Scroll(target) => drop(self.locate(target, false).await?),
            Step::Key(chord) => self.press(keys::chord(chord).map_err(Fault::Unseen)?).await?,
            Step::Type(text) => self.press(text.chars().flat_map(keys::character).collect()).await?,
            Step::Resize(size) => {
                self.guarded(
                    self.page
                        .resize(Viewport { size: *size, ..self.view.viewport }, self.view.case.emulate.phone),
                )
                .await?;
                self.probe().resized(size.width, size.height).await?;
            }
            Step::Evaluate(script) => self.follow(script).await?,
            Step::LoseContext(selector) => {
                if !self.probe().lose_context(selector).await? {
                    return Err(Fault::Page(format!("{selector} is not a canvas with a WebGL context")));
                }
            }
        }
        self.settle().await?;
        self.frames(1, None).await
    }

    /// Steps frames until `look` finds something.
    async fn until<T>(
        &self,
        what: &str,
        look: impl AsyncFn() -> Result<Option<T>, Fault>,
    ) -> Result<T, Fault> {
        let mut waited = 0;
        loop {
            if let Some(found) = self.settled(look()).await?.flatten() {
                return Ok(found);
            }
            if waited >= PATIENCE_FRAMES {
                return Err(Fault::Page(format!("waited 30 virtual seconds for {what}")));
            }
            waited += self.advance(PATIENCE_FRAMES - waited, None).await?;
        }
    }

    async fn locate(&self, target: &Target, for_pointer: bool) -> Result<[f64; 2], Fault> {
        let selector = match target {
            Target::Point(point) => return Ok(*point),
            Target::Selector(selector) => selector,
        };
        let state = if for_pointer { "visible, enabled and uncovered" } else { "visible" };
        let look = async || self.probe().locate(selector, for_pointer).await;
        let at = self.until(&format!("{selector} to be {state}"), look).await?;
        // It may have been scrolled into view.
        self.settle().await.map(|()| at)
    }

    pub(super) async fn pointer(&self, action: Mouse, at: [f64; 2]) -> Result<(), Fault> {
        match self.view.case.emulate.phone {
            true => self.guarded(self.page.touch(action, at)).await,
            false => self.guarded(self.page.mouse(action, at)).await,
        }
    }

    async fn drag(&self, from: &Target, to: &Target, frames: u32) -> Result<(), Fault> {
        let from = self.locate(from, true).await?;
        self.pointer(Mouse::Move, from).await?;
        self.pointer(Mouse::Press, from).await?;
        let to = self.locate(to, false).await?;
        for frame in 1..=frames {
            self.pointer(Mouse::Drag, along([from, to], frame, frames)).await?;
            self.settle().await?;
            self.frames(1, None).await?;
        }
        if self.view.case.emulate.phone {
            // A finger that rests before it lifts throws no fling, which would run in real time.
            self.probe().scroll_rested().await?;
        }
        self.pointer(Mouse::Release, to).await
    }

    async fn press(&self, events: Vec<KeyEvent>) -> Result<(), Fault> {
        for event in events {
            self.guarded(self.page.key(event)).await?;
        }
        Ok(())
    }

    async fn back(&self, pages: usize) -> Result<(), Fault> {
        let starts = self.watch.borrow().starts;
        if !self.guarded(self.page.go_back(pages)).await? {
            return Err(Fault::Page("there is no page to go back to".into()));
        }
        self.started_after(starts).await?;
        self.settle().await
    }

    /// Runs a script, stepping frames for as long as its promise needs them.
    async fn follow(&self, script: &str) -> Result<(), Fault> {
        if unless_navigated(self.probe().follow(script).await)? == Some(false) {
            return Ok(());
        }
        self.settle().await?;
        let followed = self.until("its promise", async || self.probe().followed().await).await?;
        followed.error.map_or(Ok(()), |error| Err(Fault::Page(format!("its promise rejected: {error}"))))
    }
}

/// The point `step` steps of `steps` along a line.
pub(super) fn along([from, to]: [[f64; 2]; 2], step: u32, steps: u32) -> [f64; 2] {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * f64::from(step) / f64::from(steps))
}
