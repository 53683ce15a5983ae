//! The record that every load returns: what the gate saw of it, and what it did not.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use ground_gate_reports::{Gap, Problem, Wait};
use ground_gate_server::Answers;

use super::fault::Fault;
use super::milestones::Visit;
use super::pose::Pose;
use super::shader_values::ShaderValue;
use super::survey::{Refused, Survey};
use super::timing::{LongRun, Sample};

#[derive(Debug, Clone, Default)]
pub struct LoadRecord {
    pub stopped: Option<Fault>,
    /// The browser died under the first try.
    pub retried: bool,
    /// Another page was in its tab before. Such a load may show that nothing changed, and never that something did.
    pub in_used_tab: bool,
    /// Each once, less those that the case ignores.
    pub problems: Vec<(Problem, String)>,
    pub gaps: Vec<Gap>,
    pub given_up: BTreeSet<Wait>,
    /// URLs outside the build that the page asked for.
    pub blocked: BTreeSet<String>,
    /// The hosts of those that were for scripts, and of those that scripts made.
    pub refused_scripts: BTreeSet<String>,
    pub refused_data: BTreeSet<String>,
    /// The hosts of those that were for scripts, styles and fonts.
    pub refused_assets: BTreeSet<String>,
    pub refused: BTreeSet<Refused>,
    /// The paths of the site that it asked for.
    pub requested: BTreeSet<String>,
    /// Each request that reached the build, and each that a cache answered.
    pub answers: Answers,
    /// For an added view, a checksum of what its input did to the elements.
    pub effects: Option<blake3::Hash>,
    /// For a side that has a lookout.
    pub survey: Option<Survey>,
    /// The paths of the site's own stylesheets, and whether each was there.
    pub stylesheets: BTreeMap<String, bool>,
    /// URLs that it asked allowed hosts for.
    pub from_hosts: BTreeSet<String>,
    pub bytes_fetched: u64,
    pub poses: Vec<Pose>,
    /// The page once it had come to rest after its last pose, if the case asks for that.
    pub rest: Option<Pose>,
    /// A checksum of each frame, if the case asks for that.
    pub frames: Vec<blake3::Hash>,
    /// It stopped at an SVG animation, which its browser does not run.
    pub needs_svg: bool,
    /// The load stopped at a view transition, which needs a browser with a limit on its frame rate.
    pub needs_pacing: bool,
    /// It was stuck in a script after so many frames.
    pub stuck_at: Option<u64>,
    /// The function and the place of that script.
    pub stuck_in: Option<String>,
    /// Each of these is what one `Task` finds.
    pub shader_values: Vec<ShaderValue>,
    pub sample: Option<Sample>,
    pub largest_paint_delay: Duration,
    pub visit: Option<Visit>,
    pub long_run: Option<LongRun>,
}

impl LoadRecord {
    /// `None` if the load stopped short, even after that pose. The page at rest comes after the last.
    pub fn pose(&self, index: usize) -> Option<&Pose> {
        self.poses.iter().chain(&self.rest).nth(index).filter(|_| self.stopped.is_none())
    }

    /// Whether the page at rest differs from its last pose.
    pub fn moved_after(&self, last: usize) -> bool {
        self.pose(last).zip(self.pose(last + 1)).is_some_and(|(a, b)| a.first_difference(b).is_some())
    }

    /// Whether a timer was still to fire at the end.
    pub fn has_timers_pending(&self) -> bool {
        self.rest.as_ref().or(self.poses.last()).is_some_and(|pose| pose.timers_pending)
    }

    pub fn refused_hosts(&self) -> BTreeSet<&String> {
        self.refused_scripts.union(&self.refused_data).collect()
    }

    /// A stylesheet that answered 404, if no more of them loaded than did that.
    pub fn missing_styles(&self) -> Option<&String> {
        let missing = Vec::from_iter(self.stylesheets.iter().filter(|(_, found)| !**found));
        missing.first().filter(|_| 2 * missing.len() >= self.stylesheets.len()).map(|(path, _)| *path)
    }

    pub fn has_error(&self) -> bool {
        self.problems.iter().any(|(problem, _)| *problem == Problem::Error)
    }

    /// A checksum of all that a verdict rests on: two loads with the same one can stand in for each other. `None` for a
    /// load that stopped short or did not hold still.
    pub fn digest(&self) -> Option<blake3::Hash> {
        let Self { stopped, problems, gaps, given_up, blocked, from_hosts, poses, rest, frames, .. } = self;
        let mut all =
            format!("{:?}", (BTreeSet::from_iter(problems), gaps, given_up, blocked, from_hosts, frames));
        all += &format!("{:?}", (&self.refused_scripts, &self.refused_data, self.missing_styles()));
        for pose in poses.iter().chain(rest) {
            let Pose { canvases, shots: _, passes, area, scrolling, ungoverned, .. } = pose;
            let shots =
                pose.judged().map(|shot| (&shot.name, shot.role, shot.canvas, shot.layers, &shot.facts));
            let counted = (&pose.title, passes, pose.animating, pose.timers_pending, pose.random_calls);
            all += &format!("{:?}", (canvases, Vec::from_iter(shots), area, scrolling, ungoverned, counted));
        }
        let is_sound = stopped.is_none() && poses.iter().chain(rest).all(|pose| pose.flickered.is_none());
        is_sound.then(|| blake3::hash(all.as_bytes()))
    }

    /// The most that the page scrolled sideways at any pose.
    pub fn sideways(&self) -> u32 {
        let poses = self.poses.iter().chain(&self.rest);
        poses.filter_map(|pose| Some(pose.scrolling?.sideways)).max().unwrap_or(0)
    }

    pub fn is_blank(&self) -> bool {
        self.poses.iter().chain(&self.rest).all(Pose::is_blank)
    }
}
