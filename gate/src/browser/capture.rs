//! Captures a case: each of its poses, the page at rest, and what shows only for a while on the way there.

use super::Tab;
use super::rest::{LATER, Stretch, TO_REST, length_ms};
use super::strips::Kept;
use super::walk::Views;
use crate::judge::{Buffer, Canvas, Fault, Pose, Role, Samples, Shot};

/// The most canvases that are scrolled to, to have them drawn.
const MOST_SCROLLED_TO: usize = 200;

/// How much of a pose to capture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Keep<'a> {
    /// The pixels of judged buffers, and the checksums of passes.
    Everything,
    /// Only the checksums of judged buffers.
    Checksums,
    /// The pixels of these buffers.
    Named(&'a [&'a str]),
}

impl Keep<'_> {
    /// Nothing is read, and the pose still says what drew.
    pub(crate) const NOTHING: Self = Self::Named(&[]);

    /// Whether it is of all that a visitor sees, rather than of what a check names.
    fn is_whole(self) -> bool {
        !matches!(self, Self::Named(_))
    }

    pub(super) fn reads(self, name: &str, role: Role, canvas: Option<&Canvas>) -> bool {
        match self {
            Self::Everything => canvas.is_none_or(Canvas::is_judged),
            Self::Checksums => role != Role::Pass && canvas.is_none_or(Canvas::is_judged),
            Self::Named(names) => role != Role::Pass && names.contains(&name),
        }
    }
}

/// The screens of a run of stretches, each with the seconds that had passed. Stretches with nothing to do have none.
type Looks = Vec<(u32, Shot)>;

/// Those that show something that neither the look before does, nor `end`.
fn passing<'a>(looks: &'a Looks, end: Option<&'a (u32, Shot)>) -> impl Iterator<Item = Shot> {
    let last = end.map(|(_, shot)| &shot.facts);
    looks.array_windows().filter_map(move |[(_, before), (seconds, shot)]| {
        let is_new = shot.facts != before.facts && Some(&shot.facts) != last;
        is_new.then(|| Shot { name: format!("page {seconds} s later"), ..shot.clone() })
    })
}

impl Tab<'_> {
    /// Takes the page through its case, and adds each pose to the load's coverage, with the page at rest if the case
    /// is judged so. Gives what `also` found after each of those.
    pub(crate) async fn capture_case<T>(
        &mut self,
        (keep, twice): (Keep<'_>, bool),
        also: impl AsyncFn(&Tab) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let case = &self.view.case;
        self.begin().await?;
        let (mut found, mut capture_ms) = (Vec::new(), 0.0);
        for _ in case.poses() {
            self.next_pose().await?;
            let began = self.watch.borrow().elapsed_ms;
            self.record(keep, twice).await?;
            capture_ms = self.watch.borrow().elapsed_ms - began;
            found.push(also(self).await?);
        }
        self.finish_steps().await?;
        if case.is_judged_at_rest() {
            found.push(self.record_at_rest((keep, twice), capture_ms, also).await?);
        } else if self.await_canvas().await? {
            let late = self.pose(keep, twice).await?;
            self.watch.send_modify(|watch| {
                for pose in &mut watch.coverage.poses {
                    *pose = late.clone().after(pose);
                }
            });
            found.pop();
            found.push(also(self).await?);
        }
        Ok(found)
    }

    /// Captures the page as it stands, and adds the pose to the load's coverage.
    pub(crate) async fn record(&self, keep: Keep<'_>, twice: bool) -> Result<(), Fault> {
        let pose = self.pose(keep, twice).await?;
        self.watch.send_modify(|watch| watch.coverage.poses.push(pose));
        Ok(())
    }

    /// A page that has nothing to do in all the time that this would take is at rest as its last pose was captured.
    /// `capture_ms` is how much virtual time that capture took.
    async fn record_at_rest<T>(
        &self,
        (keep, twice): (Keep<'_>, bool),
        capture_ms: f64,
        also: impl AsyncFn(&Tab) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let in_all = length_ms(&TO_REST) + capture_ms.max(0.0) + length_ms(&LATER);
        if !self.watch.borrow().moved_while_scrolled && !self.is_due_within(in_all).await? {
            self.watch.send_modify(|watch| watch.coverage.rest = watch.coverage.poses.last().cloned());
            return also(self).await;
        }
        let looks = self.look_through(&TO_REST).await?;
        let mut shots = Vec::from_iter(passing(&looks, looks.last()));
        self.note_if_restless().await?;
        let mut rest = self.pose(keep, twice).await?;
        let mut found = also(self).await?;
        // Long frames cost a scene that simulates too much.
        if rest.drawn().all(|canvas| !canvas.is_gpu()) {
            shots.extend(passing(&self.look_through(&LATER).await?, None));
            if self.start_up().await?.drawn > rest.drawn().count() {
                rest = self.pose(keep, twice).await?.after(&rest);
                found = also(self).await?;
            }
        }
        shots.iter_mut().for_each(|shot| drop(shot.pixels.take_if(|_| keep == Keep::Checksums)));
        self.watch.send_modify(|watch| {
            watch.coverage.poses.last_mut().into_iter().for_each(|last| last.shots.append(&mut shots));
            watch.coverage.rest = Some(rest);
        });
        Ok(found)
    }

    async fn look_through(&self, stretches: &[Stretch]) -> Result<Looks, Fault> {
        // Under some seeds a screen would be kept, and under others not.
        let is_watched = !self.view.case.stochastic && self.is_due_within(length_ms(stretches)).await?;
        let look = async |seconds, is_due: bool| match is_watched && is_due {
            true => Ok::<_, Fault>(self.glance().await?.map(|shot| (seconds, shot))),
            false => Ok(None),
        };
        let mut looks = Vec::from_iter(look(0, true).await?);
        for stretch in stretches {
            looks.extend(look(stretch.seconds, self.pass(stretch).await?).await?);
        }
        Ok(looks)
    }

    /// Keeps a checksum of what a visitor sees in this frame.
    pub(super) async fn record_frame(&self) -> Result<(), Fault> {
        let (pose, page) = (self.canvases(Keep::Checksums).await?, self.glance().await?);
        let canvases = pose.shots.iter().filter(|shot| shot.role == Role::Canvas);
        let seen = canvases.chain(&page).filter(|shot| !shot.clear);
        let mut checksums: Vec<&str> = seen.map(|shot| &*shot.facts.checksum).collect();
        checksums.sort_unstable();
        self.watch
            .send_modify(|watch| watch.coverage.frames.push(blake3::hash(checksums.concat().as_bytes())));
        Ok(())
    }

    /// The screenshots, with every canvas's picture taken away.
    pub(crate) async fn without_canvases(&self) -> Result<Vec<Shot>, Fault> {
        self.in_all(async |probe| probe.empty_canvases(true).await).await?;
        let shots = self.screenshots(Kept::Parts, false).await?.shots;
        self.in_all(async |probe| probe.empty_canvases(false).await).await.map(|_| shots)
    }

    /// With `twice`, it is read again to see that it holds still. The screenshots come first, since a canvas far
    /// down a page may be drawn only once they have scrolled to it.
    pub(super) async fn pose(&self, keep: Keep<'_>, twice: bool) -> Result<Pose, Fault> {
        let views = match keep {
            Keep::Everything => Some(self.screenshots(Kept::Parts, twice).await?),
            Keep::Checksums => Some(self.screenshots(Kept::Checksums, twice).await?),
            Keep::Named(names) if names.contains(&"page") => {
                Some(self.screenshots(Kept::Whole, twice).await?)
            }
            Keep::Named(_) => None,
        };
        let is_of_page = keep.is_whole() && self.view.case.element.is_none();
        if is_of_page {
            self.scroll_to_undrawn().await?;
        }
        let mut pose = self.canvases(keep).await?;
        if twice && !pose.shots.is_empty() {
            pose.flickered = pose.first_difference(&self.canvases(Keep::Checksums).await?).map(Into::into);
        }
        if let Some(Views { shots, area, flickered }) = views {
            pose.shots.splice(..0, shots);
            pose.area = Some(area);
            pose.flickered = flickered.then(|| "page".into()).or(pose.flickered);
        }
        if is_of_page && !self.view.case.stochastic {
            self.add_label(&mut pose).await?;
        }
        Ok(pose)
    }

    /// A canvas may wait until it is on the screen.
    async fn scroll_to_undrawn(&self) -> Result<(), Fault> {
        let mut visited = 0;
        while visited < MOST_SCROLLED_TO && self.probe().scroll_to_undrawn().await? {
            self.answer_scroll().await?;
            visited += 1;
        }
        if visited > 0 { self.scroll_back().await } else { Ok(()) }
    }

    async fn add_label(&self, pose: &mut Pose) -> Result<(), Fault> {
        if self.probe().request_icons().await? {
            self.settle().await?;
        }
        let label = self.probe().label().await?;
        pose.title = label.title;
        pose.shots.extend(label.icon.map(|rgba| {
            let side = (rgba.len() / 4).isqrt() as u32;
            Shot::new("icon", Role::Icon, Buffer { width: side, height: side, samples: Samples::U8(rgba) })
        }));
        Ok(())
    }
}
