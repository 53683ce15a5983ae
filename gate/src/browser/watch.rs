//! Listens to one page: what it is still loading, and all that goes into the record of its load.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::SystemTime;

use ground_gate_reports::{Gap, Problem, Wait};
use ground_gate_scenes::Case;
use ground_gate_server::ORIGIN;
use regex::RegexSet;

use super::Replies;
use super::driver::{Content, PageEvent, Request, Resource, Scope, UNRECORDED};
use super::protocol::Told;
use super::replies::host_of;
use crate::load::{Fault, FrameRate, LoadRecord, LoadSpec, Milestone, Refused, Shot, Svg};

/// The most different problems that are kept of one load. One more makes it INCOMPLETE.
const MOST_PROBLEMS: usize = 1000;
/// A page that asks for one path so many times in a row, within one frame, is never going to stop.
const MOST_IN_A_ROW: u32 = 100;
const MOST_BLOCKED: usize = 200;
const MOST_REQUESTED: usize = 10_000;
/// The most characters kept of a problem or a URL.
const LONGEST_TEXT: usize = 2000;
/// Parts of the browser's names for errors that are no doing of the page's.
const OF_THE_NETWORK: [&str; 8] =
    ["CONNECTION", "CERT", "SSL", "EMPTY_RESPONSE", "NAME_NOT", "TIMED_OUT", "INTERNET", "ADDRESS"];

#[derive(Debug, Default)]
pub struct Watch {
    pub record: LoadRecord,
    /// Rises whenever a request or a navigation starts.
    pub starts: u64,
    /// Rises whenever a request ends too, and whenever a scope comes, goes, sleeps or wakes.
    pub changes: u64,
    pub fault: Option<Fault>,
    /// Frames of other origins, and workers.
    pub scopes: Vec<Arc<dyn Scope>>,
    pub has_had_scopes: bool,
    pub(super) traffic: Traffic,
    /// How soon any of the scopes has something to do.
    pub others_due_ms: Option<f64>,
    /// Frames stepped in this load.
    pub frames: u64,
    pub has_stepped: bool,
    /// On the clock of the page's document.
    pub elapsed_ms: f64,
    /// Long frames are being stepped to bring the page to rest.
    pub resting: bool,
    /// Frames that followed a scroll of the gate's own had something to do.
    pub moved_while_scrolled: bool,
    /// The ids of the animations that the browser has made since they were last taken.
    pub new_animations: Vec<String>,
    /// The bytes of the canvases and targets that this load has kept.
    pub kept_bytes: u64,
    pub gpu_call: Option<String>,
    /// The browser lets SVG animations run.
    runs_svg: bool,
    /// The browser has no limit on its frame rate. It may then begin no frame again after a view transition.
    unpaced: bool,
    /// The URLs that the gate has posted buffers to.
    pub uploads: Vec<String>,
    /// Of a load in real time, since they were last taken.
    pub milestones: Vec<Milestone>,
    /// The PNGs of a film since they were last taken, each with the time that it came.
    pub filmed: Vec<(SystemTime, Vec<u8>)>,
    /// The screens of a `watch` step, for the next pose.
    pub watched: Vec<Shot>,
    /// A dialog with an OK has opened.
    pub has_asked: bool,
    main_frame: String,
    expected_status: Option<u16>,
    ignored: RegexSet,
    replies: Arc<Replies>,
    loading_frames: BTreeSet<String>,
    requests: BTreeMap<String, Request>,
    /// In this frame, how often each path was requested as the last request for it ended.
    in_a_row: BTreeMap<String, u32>,
    /// The ids of workers that sleep on shared memory.
    parked: BTreeSet<String>,
    script_urls: BTreeMap<String, String>,
    /// The ids of requests that were answered with an error status.
    refusals: BTreeSet<String>,
}

impl Watch {
    pub fn new(main_frame: &str, case: &Case, spec: LoadSpec, replies: Arc<Replies>) -> Self {
        Self {
            main_frame: main_frame.into(),
            expected_status: case.status,
            ignored: RegexSet::new(&case.ignore_errors).unwrap_or_default(),
            replies,
            // Timed arms must share one browser.
            runs_svg: spec.svg == Svg::Animated || spec.is_measured(),
            unpaced: spec.frame_rate == FrameRate::Unlimited,
            ..Self::default()
        }
    }

    pub fn is_quiet(&self) -> bool {
        self.waiting_for().is_none() && self.loading_frames.is_empty()
    }

    /// Whether all that is open is requests that a service worker has taken, and is waiting to answer.
    pub fn is_quiet_but_for(&self, serving: &[&String]) -> bool {
        let mut open =
            self.requests.values().filter(|request| request.resource != Resource::Endless).peekable();
        self.is_quiet() || open.peek().is_some() && open.all(|request| serving.contains(&&request.url))
    }

    pub fn awake(&self) -> impl Iterator<Item = &Arc<dyn Scope>> {
        self.scopes.iter().filter(|scope| !self.parked.contains(&scope.id()))
    }

    pub fn begin_frame(&mut self) {
        self.has_stepped = true;
        self.in_a_row.clear();
    }

    pub fn end_frames(&mut self, frames: u32, frame_ms: f64) {
        self.frames += u64::from(frames);
        self.elapsed_ms += f64::from(frames) * frame_ms;
    }

    fn add_scope(&mut self, scope: Arc<dyn Scope>) {
        (self.starts, self.has_had_scopes) = (self.starts + 1, true);
        self.scopes.push(scope);
    }

    /// The probe puts a `fetch` that polls on the clock. It cannot do that for an image or an `XMLHttpRequest`.
    fn note_if_polling(&mut self, url: &str) {
        let path = |url: &'_ str| short(url).split('?').next().unwrap_or_default().to_owned();
        let own = path(url);
        // The end of one request can be told after the start of the next.
        let mut open = self.requests.values().filter(|request| path(&request.url) == own);
        if !url.starts_with("http") || open.nth(1).is_some() {
            return;
        }
        let count = self.in_a_row.entry(own.clone()).or_default();
        *count += 1;
        if *count > MOST_IN_A_ROW {
            let why =
                format!("the page is never idle: it asks for {own:.200} again as soon as each answer comes");
            self.fault.get_or_insert(Fault::Unseen(format!("{why}. Have it wait on a timer in between")));
        }
    }

    /// A request that is to end, and has not.
    pub fn waiting_for(&self) -> Option<&str> {
        let mut requests = self.requests.values();
        requests.find(|request| request.resource != Resource::Endless).map(|request| short(&request.url))
    }

    pub fn give_up(&mut self, wait: Wait) {
        self.record.given_up.insert(wait);
    }

    pub fn hear(&mut self, event: PageEvent) {
        let starts = self.starts;
        let ends = matches!(&event, PageEvent::Ended { id, .. } if self.requests.contains_key(id));
        self.act_on(event);
        self.changes += u64::from(ends || self.starts != starts);
    }

    fn act_on(&mut self, event: PageEvent) {
        match event {
            PageEvent::WorkerStarted { scope } => self.add_scope(scope),
            PageEvent::ScopeGone { id } => {
                self.starts += u64::from(self.scopes.iter().any(|scope| scope.id() == id));
                self.scopes.retain(|scope| scope.id() != id);
                self.requests.retain(|_, request| request.frame != id);
            }
            PageEvent::FramesGone => self.scopes.retain(|scope| !scope.is_frame()),
            PageEvent::ScriptParsed { id, url } => drop(self.script_urls.insert(id, url)),
            // The probe's own script has no URL.
            PageEvent::Paused { calls } => {
                self.record.stuck_in = calls.into_iter().find_map(|(function, script, line, column)| {
                    let url = self.script_urls.get(&script).filter(|url| !url.is_empty())?;
                    Some(format!("{function} ({:.200}:{line}:{column})", short(url)).trim_start().into())
                });
            }
            PageEvent::Navigating => self.starts += 1,
            PageEvent::FrameLoading { frame } => {
                self.starts += 1;
                self.loading_frames.insert(frame);
            }
            PageEvent::FrameLoaded { frame } => drop(self.loading_frames.remove(&frame)),
            PageEvent::FrameDetached { frame } => {
                self.loading_frames.remove(&frame);
                self.requests.retain(|_, request| request.frame != frame);
            }
            // Requests of a document that is gone never end.
            PageEvent::FrameNavigated { frame, loader } => {
                let whole_page = frame == self.main_frame;
                if whole_page {
                    self.elapsed_ms = 0.0;
                }
                self.requests
                    .retain(|_, request| request.loader == loader || !whole_page && request.frame != frame);
                self.loading_frames.retain(|loading| !whole_page || *loading == frame);
                self.starts += 1;
            }
            PageEvent::Requested { id, mut request } => {
                request.url = self.replies.in_build(&request.url).unwrap_or(request.url);
                if request.url.starts_with(ORIGIN) && self.record.requested.len() < MOST_REQUESTED {
                    self.record
                        .requested
                        .extend(short(&request.url).split(['?', '#']).next().map(Into::into));
                }
                if self.uploads.contains(&request.url) || request.url == format!("{ORIGIN}/favicon.ico") {
                    return;
                }
                self.note_host(&request.url);
                self.note_if_polling(&request.url);
                self.starts += u64::from(request.resource != Resource::Endless);
                self.requests.insert(id, request);
            }
            PageEvent::SocketOpened { url } => self.note_host(&url),
            PageEvent::Answered { id, url, status } => self.answered(&id, &url, status),
            PageEvent::Received { id, bytes } => {
                let counted = |request: &Request| {
                    request.url.starts_with("http") && request.resource != Resource::Endless
                };
                if self.requests.get(&id).is_some_and(counted) {
                    self.record.bytes_fetched += bytes;
                }
            }
            PageEvent::Ended { id, error } => {
                let Some(request) = self.requests.remove(&id) else { return };
                let was_refused = self.refusals.contains(&id);
                if self.replies.is_blocked(&request.url) || error.as_deref() == Some(UNRECORDED) {
                    self.note_blocked(&request);
                } else if let Some(error) = error.filter(|_| self.is_judged(&request) && !was_refused) {
                    self.failed(&request, &error);
                }
            }
            PageEvent::AnimationCreated { id } => self.new_animations.push(id),
            PageEvent::AnimationCancelled { id } => self.new_animations.retain(|own| *own != id),
            PageEvent::Threw { text } => self.note(Problem::Error, &text),
            PageEvent::Refused { text } if self.uploads.iter().any(|url| text.contains(url)) => {}
            PageEvent::Refused { text } => {
                self.note(Problem::ConsoleError, &format!("the browser says: {text}"))
            }
            PageEvent::Told { json, from } => {
                serde_json::from_str(&json).into_iter().for_each(|told| self.told(told, &from))
            }
            PageEvent::Dialog { kind, message } => {
                self.has_asked |= kind == "confirm" || kind == "prompt";
                self.note(Problem::Dialog, &format!("a dialog opened ({kind}): {message}"));
            }
            PageEvent::Filmed { png, .. } => self.filmed.push((SystemTime::now(), png)),
            PageEvent::Beyond { why } => drop(self.fault.get_or_insert(Fault::Unseen(why))),
            PageEvent::Crashed => {
                self.fault =
                    Some(Fault::Died("the page's process crashed, most often for want of memory".into()));
            }
            PageEvent::Detached => drop(self.fault.get_or_insert(Fault::Died("the browser died".into()))),
        }
    }

    fn told(&mut self, told: Told, from: &Arc<dyn Scope>) {
        match told {
            Told::ForeignFrame => self.add_scope(from.clone()),
            Told::Parked { parked: true } => drop(self.parked.insert(from.id())),
            Told::Parked { parked: false } => self.starts += u64::from(self.parked.remove(&from.id())),
            Told::Milestone { milestone } => self.milestones.push(milestone),
            Told::GpuCall { call } => self.gpu_call = Some(call),
            Told::SvgAnimation if self.runs_svg => {}
            Told::SvgAnimation => {
                self.record.needs_svg = true;
                self.fault.get_or_insert(Fault::Unseen("this browser does not run SVG animations".into()));
            }
            Told::ViewTransition if !self.unpaced => {}
            Told::ViewTransition => {
                self.record.needs_pacing = true;
                self.fault.get_or_insert(Fault::Unseen("this browser does not run view transitions".into()));
            }
            Told::Problem { problem, text } => self.note(problem, &text),
            Told::Gap { gap: gap @ Gap::ScriptNeverRan { .. } }
                if self.ignored.is_match(&gap.to_string()) => {}
            Told::Gap { gap } => self.note_gap(gap),
            Told::GaveUp { wait } => self.give_up(wait),
            Told::ConsoleFull => {
                let limit = "the page's console output is past the limit of 100,000 lines or 32 MB: log less";
                self.fault = Some(Fault::Unseen(limit.into()));
            }
        }
    }

    /// What the case ignores is dropped first, so that it takes no room from what it does not.
    fn note(&mut self, problem: Problem, text: &str) {
        let noted = (problem, text.chars().take(LONGEST_TEXT).collect());
        if self.ignored.is_match(text) || self.record.problems.contains(&noted) {
            return;
        }
        if self.record.problems.len() < MOST_PROBLEMS {
            self.record.problems.push(noted);
        } else {
            self.note_gap(Gap::TooManyProblems { limit: MOST_PROBLEMS });
        }
    }

    fn note_gap(&mut self, gap: Gap) {
        if !self.record.gaps.contains(&gap) {
            self.record.gaps.push(gap);
        }
    }

    fn answered(&mut self, id: &str, url: &str, status: u64) {
        self.refusals.extend((status >= 400).then(|| id.to_owned()));
        let Some(request) = self.requests.get(id) else { return };
        let is_page = request.resource == Resource::Document && request.frame == self.main_frame;
        let answer = format!("{} answered {status}", short(url));
        if request.content == Content::Stylesheet
            && url.starts_with(ORIGIN)
            && !self.ignored.is_match(&answer)
        {
            self.record.stylesheets.insert(short(url).chars().take(LONGEST_TEXT).collect(), status != 404);
        }
        match self.expected_status.filter(|_| is_page) {
            Some(expected) if u64::from(expected) != status => {
                self.note(Problem::Error, &format!("{answer}, not {expected}"));
            }
            None if status >= 400 && is_page => self.note(Problem::Error, &answer),
            None if status >= 400 && self.is_judged(request) => self.note(Problem::FailedRequest, &answer),
            _ => {}
        }
    }

    fn failed(&mut self, Request { url, content, .. }: &Request, error: &str) {
        let text = format!("{} failed with {error}", short(url));
        let by_script = matches!(content, Content::Data | Content::Beacon);
        if url.starts_with(ORIGIN) || by_script && self.replies.is_allowed(url) {
            self.note(Problem::FailedRequest, &text);
        } else if self.replies.is_allowed(url)
            && OF_THE_NETWORK.iter().any(|sign| error.contains(sign))
            && !self.ignored.is_match(&text)
        {
            self.note_gap(Gap::Unreachable { url: url.chars().take(LONGEST_TEXT).collect() });
        }
    }

    /// Whether its failure would be the site's doing, and would be heard in every load.
    fn is_judged(&self, request: &Request) -> bool {
        request.resource != Resource::BrowsersOwn && !self.replies.is_blocked(&request.url)
    }

    /// The build's server is what refuses a host. This only keeps the lists.
    fn note_host(&mut self, url: &str) {
        self.record.from_hosts.extend(self.replies.is_allowed(url).then(|| url.into()));
        if self.replies.is_blocked(url) {
            self.list_as_blocked(url);
        }
    }

    fn list_as_blocked(&mut self, url: &str) {
        if self.record.blocked.len() < MOST_BLOCKED {
            self.record.blocked.insert(url.chars().take(LONGEST_TEXT).collect());
        }
    }

    fn note_blocked(&mut self, Request { url, content, is_get, resource, frame, .. }: &Request) {
        self.list_as_blocked(url);
        // Where the page itself goes is the target of a link.
        let is_link = *resource == Resource::Document && *frame == self.main_frame;
        let (is_data, is_drawn) =
            (*content == Content::Data, *is_get && *resource != Resource::BrowsersOwn && !is_link);
        if let Some(host) = host_of(url).filter(|_| is_drawn && self.record.refused.len() < MOST_BLOCKED) {
            let url = url.split(|c| c == '#' || is_data && c == '?').next().unwrap_or(url);
            self.record.refused.insert(Refused {
                url: url.chars().take(LONGEST_TEXT).collect(),
                host,
                is_data,
            });
        }
        if matches!(content, Content::Script | Content::Stylesheet | Content::Font) {
            self.record.refused_assets.extend(host_of(url));
        }
        let hosts = match content {
            Content::Script => &mut self.record.refused_scripts,
            Content::Data => &mut self.record.refused_data,
            _ => return,
        };
        hosts.extend(host_of(url));
    }
}

pub fn short(url: &str) -> &str {
    url.strip_prefix(ORIGIN).filter(|path| path.starts_with('/')).unwrap_or(url)
}

/// The messages of all scopes, as of the last look.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Traffic {
    pub count: u64,
    pub owed: i64,
}
