//! Expands a case into views: one for each viewport, backend and combination of its matrix.

use std::sync::Arc;

use serde_json::Value;
use url::form_urlencoded::byte_serialize;

use crate::{Backend, Browser, Case, Config, Move, Software, Step, Viewport};

/// One way to load a case.
#[derive(Debug, Clone)]
pub struct View {
    /// The same on every machine: it has the viewport as the config gives it.
    pub name: String,
    pub case: Arc<Case>,
    /// From the site's root, with the query of its backend and matrix values.
    pub path: String,
    pub viewport: Viewport,
    pub backend: Option<Backend>,
    pub browser: Browser,
    pub matrix: Vec<(String, String)>,
    /// Its place in the unsharded run.
    pub order: usize,
    /// For a view that the gate added, how it departs from the config's.
    pub moves: Vec<Move>,
}

impl View {
    /// The name of this view at one of its poses.
    pub fn row_name(&self, pose: &str) -> String {
        if pose.is_empty() { self.name.clone() } else { format!("{} {pose}", self.name) }
    }

    /// The names that select it: its case's, its own, and that of each pose.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let poses = self.case.poses().into_iter().map(|pose| self.row_name(pose));
        [self.case.name.clone(), self.name.clone()].into_iter().chain(poses)
    }

    /// What its name has for its browser: nothing for the default.
    fn suffix(browser: Browser) -> String {
        if browser == Browser::default() { String::new() } else { format!(" {}", browser.name()) }
    }

    /// The name that the same view has in a browser.
    pub fn name_in(&self, browser: Browser) -> String {
        let moves = &self.name_with(&self.moves)[self.name.len()..];
        let own = format!("{}{moves}", Self::suffix(self.browser));
        format!("{}{}{moves}", self.name.strip_suffix(&own).unwrap_or(&self.name), Self::suffix(browser))
    }

    /// This view as a software renderer takes it.
    pub fn shrink(&mut self, software: &Software) {
        let smaller = |size| software.sizes.get(&size).copied().unwrap_or(size);
        self.viewport.size = smaller(self.viewport.size);
        let case = Arc::make_mut(&mut self.case);
        case.perf.frames = case.perf.frames.min(software.perf_frames.unwrap_or(u32::MAX));
        case.perf.renders = case.perf.renders.min(software.perf_renders.unwrap_or(u32::MAX));
        for step in &mut case.steps {
            if let Step::Resize(size) = step {
                *size = smaller(*size);
            }
        }
    }
}

impl Config {
    /// Cases, then scenarios.
    pub(crate) fn all_cases(&self) -> impl Iterator<Item = &Case> + Clone {
        self.cases.iter().chain(&self.scenarios)
    }

    pub fn case(&self, name: &str) -> Option<&Case> {
        self.all_cases().find(|case| case.name == name)
    }

    /// The names of cases, scenarios and checks.
    pub(crate) fn selectable(&self) -> impl Iterator<Item = &str> {
        let mut cases = Vec::from_iter(self.all_cases().map(|case| case.name.as_str()));
        // A case with `pages` is there once for each.
        cases.dedup();
        cases.into_iter().chain(self.checks.iter().map(|check| check.name.as_str()))
    }
}

impl Case {
    /// The names of its poses. A case with no `capture` step has one, with no name.
    pub fn poses(&self) -> Vec<&str> {
        let named = self.steps.iter().filter_map(|step| match step {
            Step::Capture(pose) => Some(pose.as_str()),
            _ => None,
        });
        let named: Vec<&str> = named.collect();
        if named.is_empty() { vec![""] } else { named }
    }

    /// Whether the page is captured once more after its last pose. Steps after that pose are not there to be seen.
    pub fn is_judged_at_rest(&self) -> bool {
        let is_capture = |step: &Step| matches!(step, Step::Capture(_));
        self.at_rest == Some(true)
            && (!self.steps.iter().any(is_capture) || self.steps.last().is_some_and(is_capture))
    }

    /// Its own, and those that its steps ask for.
    pub fn all_frames(&self) -> u64 {
        let of_step = |step: &Step| match *step {
            Step::Frames(frames)
            | Step::Drag { frames: Some(frames), .. }
            | Step::SlowFrames { frames, .. } => frames,
            _ => 0,
        };
        self.steps.iter().map(of_step).chain([self.frames]).map(u64::from).sum()
    }

    /// The place of a pose, or of the last.
    pub fn pose_index(&self, pose: Option<&str>) -> usize {
        let poses = self.poses();
        poses.iter().position(|name| Some(*name) == pose).unwrap_or(poses.len() - 1)
    }

    pub(crate) fn view_count(&self) -> usize {
        let axes = self.matrix.values().filter_map(Value::as_array).map(Vec::len);
        axes.chain([self.viewports.len(), self.backends.len().max(1)]).fold(1, usize::saturating_mul)
    }

    /// One browser's views after another's, less those of a browser that the case is not for.
    pub fn views_in(&self, browsers: &[Browser]) -> Vec<View> {
        let takes =
            |it: &Browser| browsers.contains(it) && (self.browsers.is_empty() || self.browsers.contains(it));
        let views = self.views();
        let of = |browser| {
            views.iter().map(move |view| View { name: view.name_in(browser), browser, ..view.clone() })
        };
        Browser::ALL.into_iter().filter(takes).flat_map(of).collect()
    }

    /// All that a name can stand for, whichever browsers a run has.
    pub fn nameable_views(&self) -> Vec<View> {
        Self { browsers: Vec::new(), ..self.clone() }.views_in(&Browser::ALL)
    }

    /// In the default browser.
    pub fn views(&self) -> Vec<View> {
        let case = Arc::new(self.clone());
        let mut backends: Vec<_> = self.backends.keys().copied().map(Some).collect();
        if backends.is_empty() {
            backends.push(None);
        }
        let combinations = self.combinations();
        let mut views = Vec::new();
        for &viewport in &self.viewports {
            for &backend in &backends {
                views.extend(combinations.iter().map(|matrix| view(&case, viewport, backend, matrix)));
            }
        }
        views
    }

    /// The last key varies fastest.
    fn combinations(&self) -> Vec<Vec<(String, String)>> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.matrix.iter().fold(vec![vec![]], |so_far, (key, values)| {
            let values = values.as_array().into_iter().flatten();
            let extend = |start: &Vec<_>, value| [start.clone(), vec![(key.clone(), text(value))]].concat();
            so_far.iter().flat_map(|start| values.clone().map(move |value| extend(start, value))).collect()
        })
    }
}

fn view(case: &Arc<Case>, viewport: Viewport, backend: Option<Backend>, matrix: &[(String, String)]) -> View {
    let encode = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
    let pairs: Vec<String> =
        matrix.iter().map(|(key, value)| format!("{}={}", encode(key), encode(value))).collect();
    let mut name = vec![case.name.clone()];
    name.extend(case.page().map(str::to_owned).into_iter().chain([viewport.to_string()]));
    name.extend(backend.map(|backend| backend.name().to_owned()));
    name.extend(pairs.iter().cloned());

    let (path, fragment) = case.path.split_at(case.path.find('#').unwrap_or(case.path.len()));
    let mut path = path.to_owned();
    let selector = backend.map(|backend| case.backends[&backend].trim_start_matches(['?', '&']));
    for query in
        selector.into_iter().chain(pairs.iter().map(String::as_str)).filter(|query| !query.is_empty())
    {
        path.push(if path.contains('?') { '&' } else { '?' });
        path.push_str(query);
    }
    let (path, matrix) = (path + fragment, matrix.to_vec());
    View {
        name: name.join(" "),
        case: case.clone(),
        path,
        viewport,
        backend,
        browser: Browser::default(),
        matrix,
        order: 0,
        moves: Vec::new(),
    }
}
