//! Takes a page through its case: the load, the frames, and each step, pausing at each pose.

use ground_gate_scenes::{Step, Target};
use serde_json::{Value, json};

use super::probe::PROBE;
use super::tab::unless_navigated;
use super::{Fault, Tab, keys};

/// Frames that a step, or a page's start-up, is waited for: 30 virtual seconds.
const PATIENCE_FRAMES: u32 = 1800;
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
            self.take(step).await.map_err(|fault| match fault {
                Fault::Page(message) | Fault::Threw(message) => {
                    Fault::Page(format!("step {taken}: {message}"))
                }
                other => other,
            })?;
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

    /// A page whose first canvas is not drawn after its frames, but which may be waiting on a timer, is given
    /// time to start, and then its frames again.
    async fn start(&self) -> Result<(), Fault> {
        let case = &self.view.case;
        self.load().await?;
        self.frames(case.frames, None).await?;
        // A case that takes things away, or waits for itself, means to see the page as it is.
        let as_it_is =
            case.frames == 0 || case.allow_blank || case.emulate.hidden || !case.emulate.without.is_empty();
        if as_it_is || !case.steps.iter().all(|step| matches!(step, Step::Capture(_))) {
            return Ok(());
        }
        let mut waited = 0;
        while waited < PATIENCE_FRAMES / 3 && self.ask("isStarting", json!([])).await? {
            waited += self.advance(PATIENCE_FRAMES / 3 - waited, None).await?;
        }
        if waited > 0 && self.ask("hasStarted", json!([])).await? {
            self.frames(case.frames, None).await?;
        }
        Ok(())
    }

    async fn take(&self, step: &Step) -> Result<(), Fault> {
        match step {
            Step::Capture(_) => return Ok(()),
            Step::Goto(path) => return self.goto(path).await,
            Step::Back(pages) => return self.back(*pages as usize).await,
            Step::Frames(count) => return self.frames(*count, None).await,
            Step::SlowFrames { frames, frame_ms } => return self.frames(*frames, Some(*frame_ms)).await,
            Step::GpuFrameMs(ms) => return self.ask("setGpuFrameMs", json!([ms])).await,
            Step::Hidden(hidden) => {
                return self.ask::<()>("setHidden", json!([hidden])).await.and(self.settle().await);
            }
            Step::WaitFor(selector) => {
                let visible =
                    async || Ok(self.ask::<bool>("isVisible", json!([selector])).await?.then_some(()));
                return self.until(&format!("{selector} to be visible"), visible).await;
            }
            Step::WaitUntil(expression) => {
                let holds = format!("(async () => Boolean(await (\n{expression}\n)))().catch(() => false)");
                return self
                    .until(expression, async || Ok(self.evaluate::<bool>(&holds).await?.then_some(())))
                    .await;
            }
            Step::Click(target) => {
                let at = self.locate(target, true).await?;
                for (kind, held) in [("mouseMoved", false), ("mousePressed", true), ("mouseReleased", false)]
                {
                    self.pointer(kind, at, held).await?;
                }
            }
            Step::Hover(target) => {
                self.pointer("mouseMoved", self.locate(target, true).await?, false).await?
            }
            Step::Drag { from, to, frames } => {
                self.drag(from, to, frames.unwrap_or(DRAG_FRAMES).max(1)).await?
            }
            Step::Wheel { at, by: [dx, dy] } => {
                let [x, y] = self.locate(at, false).await?;
                self.pointer("mouseMoved", [x, y], false).await?;
                let wheel = json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": dx, "deltaY": dy});
                self.call("Input.dispatchMouseEvent", wheel).await?;
                self.ask::<()>("scrollRested", json!([])).await?;
            }
            Step::Scroll(Target::Point(to)) => self.ask("scrollTo", json!(to)).await?,
            Step::Scroll(target) => drop(self.locate(target, false).await?),
            Step::Key(chord) => self.press(keys::chord(chord).map_err(Fault::Unseen)?).await?,
            Step::Type(text) => self.press(text.chars().flat_map(keys::character).collect()).await?,
            Step::Resize(size) => {
                self.resize(*size).await?;
                self.ask::<()>("resized", json!([size.width, size.height])).await?;
            }
            Step::Evaluate(script) => self.follow(script).await?,
            Step::LoseContext(selector) => {
                if !self.ask::<bool>("loseContext", json!([selector])).await? {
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
        let look = async || self.ask("locate", json!([selector, for_pointer])).await;
        let at = self.until(&format!("{selector} to be {state}"), look).await?;
        // It may have been scrolled into view.
        self.settle().await.map(|()| at)
    }

    /// `held` is whether the left button is down after the event.
    pub(super) async fn pointer(&self, kind: &str, [x, y]: [f64; 2], held: bool) -> Result<(), Fault> {
        let moved = kind == "mouseMoved";
        let button = if moved && !held { "none" } else { "left" };
        let event = json!({"type": kind, "x": x, "y": y, "button": button, "buttons": u8::from(held), "clickCount": u8::from(!moved)});
        self.call("Input.dispatchMouseEvent", event).await.map(drop)
    }

    async fn drag(&self, from: &Target, to: &Target, frames: u32) -> Result<(), Fault> {
        let from = self.locate(from, true).await?;
        self.pointer("mouseMoved", from, false).await?;
        self.pointer("mousePressed", from, true).await?;
        let to = self.locate(to, false).await?;
        for frame in 1..=frames {
            self.pointer("mouseMoved", along([from, to], frame, frames), true).await?;
            self.settle().await?;
            self.frames(1, None).await?;
        }
        self.pointer("mouseReleased", to, false).await
    }

    async fn press(&self, events: Vec<Value>) -> Result<(), Fault> {
        for event in events {
            self.call("Input.dispatchKeyEvent", event).await?;
        }
        Ok(())
    }

    async fn back(&self, pages: usize) -> Result<(), Fault> {
        let history = self.call("Page.getNavigationHistory", json!({})).await?;
        // The first entry is the blank page that the tab opened with.
        let index = (history["currentIndex"].as_u64().unwrap_or(0) as usize).saturating_sub(pages);
        if index == 0 {
            return Err(Fault::Page("there is no page to go back to".into()));
        }
        let starts = self.watch.borrow().starts;
        self.call("Page.navigateToHistoryEntry", json!({"entryId": history["entries"][index]["id"]})).await?;
        self.started_after(starts).await?;
        self.settle().await
    }

    /// Runs a script, stepping frames for as long as its promise needs them.
    async fn follow(&self, script: &str) -> Result<(), Fault> {
        let result = unless_navigated(self.run("Runtime.evaluate", json!({"expression": script})).await)?;
        let Some(promise) = result.filter(|result| result["subtype"] == "promise") else { return Ok(()) };
        let follow = format!("function () {{ {PROBE}.follow(this); }}");
        let call = json!({"objectId": promise["objectId"], "functionDeclaration": follow});
        unless_navigated(self.run("Runtime.callFunctionOn", call).await)?;
        self.settle().await?;
        let outcome: Value =
            self.until("its promise", async || self.ask("followed", json!([])).await).await?;
        outcome["error"]
            .as_str()
            .map_or(Ok(()), |error| Err(Fault::Page(format!("its promise rejected: {error}"))))
    }
}

/// The point `step` steps of `steps` along a line.
pub(super) fn along([from, to]: [[f64; 2]; 2], step: u32, steps: u32) -> [f64; 2] {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * f64::from(step) / f64::from(steps))
}
