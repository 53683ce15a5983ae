//! The sentence for each reason. Every format of a report takes its words from here.

mod breach;
mod cause;
mod check;
mod colour;
mod distribution;
mod edit;
mod perf;

use std::fmt::{Display, Formatter, Result};

pub use check::rounded;

use crate::outline::figures::number;
use crate::{Api, Breach, Build, Class, Gap, Reason, Remedy, ScrollChange, Wait};

const MOST_NAMED: usize = 5;

fn joined<T: Display>(items: &[T], between: &str) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(between)
}

pub(crate) fn first_few(names: &[String]) -> String {
    let (named, more) = names.split_at(names.len().min(MOST_NAMED));
    let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
    named.join(", ") + &more
}

impl Display for Reason {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let blank = "Give the case more frames, or set allow_blank if that is meant.";
        match self {
            Self::PageError { text } | Self::Stopped { text } => write!(f, "In the candidate, {text}"),
            Self::NewProblem { text, .. } => write!(
                f,
                "In the candidate, and not the base: {}. If it is expected, list it in the case's ignore_errors.",
                text.trim_end().trim_end_matches('.')
            ),
            Self::Died { text, .. } => write!(f, "The candidate was not seen: twice, {text}"),
            Self::NotSeen { build, text } => write!(f, "The {build} was not seen: {text}"),
            Self::Unseen { gap } => write!(f, "Not certified: {gap}."),
            Self::Unsteady { build, buffer, between_loads } => {
                let between = if *between_loads { "two loads" } else { "two reads of one load" };
                match build {
                    Build::Base => write!(
                        f,
                        "The base cannot repeat itself: {buffer} differs between {between}. \
                         Mask what varies, or take its source of noise away."
                    ),
                    Build::Candidate => {
                        write!(f, "The candidate became unstable: {buffer} differs between {between}.")
                    }
                }
            }
            Self::BlankView => {
                write!(f, "The view is blank: every judged buffer is one flat colour. {blank}")
            }
            Self::BlankCanvas { canvas, drawn } => {
                let how = if *drawn { "is one flat colour" } else { "has nothing drawn into it" };
                write!(f, "The page has a canvas that is blank: {canvas} {how}. {blank}")
            }
            Self::EmptyPick { buffer } => {
                write!(f, "{buffer}: the pick buffer is empty, and certifies nothing.")
            }
            Self::MissingPass { buffer, pass, passes } => {
                let passes = if passes.is_empty() { "none".into() } else { passes.join(", ") };
                write!(f, "{buffer}: neither build draws a pass named {pass}. The passes are: {passes}.")
            }
            Self::WrongApi { wanted, drew, only_candidate } => write!(
                f,
                "This view is for {wanted}, and the candidate drew with {}{}",
                if drew.is_empty() { "no canvas".into() } else { joined(drew, " and ") },
                match only_candidate {
                    true => ", where the base did not.",
                    false => ". See its query in the case's backends, and run `ground-gate doctor`.",
                }
            ),
            Self::Differs { buffer, breaches, remedy } => {
                match (&breaches[..], breach::what_has(buffer)) {
                    ([Breach::OnlyIn { build }], Some(what)) => {
                        write!(f, "{buffer}: only the {build} {what}.")?
                    }
                    _ => write!(f, "{buffer}: {}.", joined(breaches, "; "))?,
                }
                remedy.as_ref().map_or(Ok(()), |remedy| write!(f, " {remedy}"))
            }
            Self::FrameDiffers { frame, class } => {
                let unjudged = if *class == Class::Ulp { ", and ULP cannot judge a checksum" } else { "" };
                write!(f, "Frame {frame} is the first that differs{unjudged}. To see it, capture that frame.")
            }
            Self::Scrolls { change } => write!(f, "{change}. If that is meant, name the view in --intended."),
            Self::Title { base, candidate } => write!(
                f,
                "The title is now {candidate:?}, and was {base:?}. If that is meant, name the view in --intended."
            ),
            Self::ColourSpaces { base, candidate } => write!(
                f,
                "A canvas is now shown in {candidate}, and was in {base}, which a wide-gamut or HDR screen tells apart. \
                 If that is meant, run `ground-gate accept`."
            ),
            Self::Leaves { base, candidate } => {
                let before =
                    base.as_ref().map_or("was a page of its own".into(), |url| format!("led to {url}"));
                write!(
                    f,
                    "This page now leads to {candidate}, and {before}. If that is meant, name it in --intended."
                )
            }
            Self::PastIntended { buffer, error: Some(error), limit } => write!(
                f,
                "{buffer}: the mean perceptual error is {}, and --intended-within allows {limit}.",
                number(*error)
            ),
            Self::PastIntended { buffer, .. } => write!(
                f,
                "{buffer}: it has no perceptual error to hold to --intended-within, as when its size has changed."
            ),
            Self::StillLinked { from } => write!(
                f,
                "This page was removed, and is still linked from {}. Remove the links, or bring it back.",
                first_few(from)
            ),
            Self::LinkedAsItWas { from } => write!(
                f,
                "This page's file moved, and its old URL, which now answers 404, is linked from {}. Correct the links.",
                first_few(from)
            ),
            Self::BrokenLinks { to } => write!(
                f,
                "This page now links to {}, which the site does not have. Correct the link, or if it is meant, run `ground-gate accept`.",
                first_few(to)
            ),
            Self::Check { check } => check.fmt(f),
            Self::Perf { perf } => perf.fmt(f),
            Self::Distribution { distribution } => distribution.fmt(f),
            Self::Stored { text, .. } => f.write_str(text),
        }
    }
}

impl Display for ScrollChange {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Sideways { base: 0, candidate } => {
                write!(f, "The page now scrolls sideways, by {candidate} px")
            }
            Self::Sideways { base, candidate } => {
                write!(f, "The page scrolls sideways by {candidate} px, and did by {base} px")
            }
            Self::Stopped => f.write_str("The page no longer scrolls down"),
        }
    }
}

impl Display for Remedy {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Ulp => f.write_str("This view would pass with --class ULP."),
            Self::AnyCounts => f.write_str("This view would pass with --any-counts."),
            Self::UlpAndAnyCounts => f.write_str("This view would pass with --class ULP --any-counts."),
            Self::Intended { case } => {
                write!(f, "If the change is meant, run `ground-gate accept`, or name {case} in --intended.")
            }
        }
    }
}

impl Display for Gap {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::ScriptNeverRan { script } => write!(
                f,
                "{} never ran, as it or an import did not load: see allow_hosts and ignore_errors",
                script.as_ref().map_or("an inline module".into(), |path| format!("the script {path}"))
            ),
            Self::WorkerCanvas => f.write_str(
                "a canvas went to a worker that has ended or sleeps on shared memory: mask the canvas to judge the rest",
            ),
            Self::Unreachable { url } => write!(
                f,
                "the page drew without {url}, as its host could not be reached: \
                 run again, answer it with a route, or list it in ignore_errors"
            ),
            Self::RefusedHost { error, hosts } => write!(
                f,
                "the page was refused what it asked of {}, and then had an {error}. \
                 To let it load that, add `allow_hosts = {hosts:?}` under [serve], or answer it with a route",
                joined(hosts, " and ")
            ),
            Self::Unstyled { stylesheet } => {
                let folder = stylesheet.split_inclusive('/').take(2).collect::<String>();
                let folder = folder.strip_suffix('/').filter(|name| !name.is_empty()).unwrap_or("/its-folder");
                write!(
                    f,
                    "the page is unstyled, as {stylesheet} answered 404 in both builds. If the site is built for a \
                     folder, set `base_path = {folder:?}` under [serve]; if visitors lack it too, list it in ignore_errors"
                )
            }
            Self::Video => f.write_str("a live video stream plays outside the virtual clock: mask it to judge the rest"),
            Self::TooManyProblems { limit } => write!(
                f,
                "the page has more than {limit} different errors, so a new one could hide among them: \
                 list those that are expected in ignore_errors"
            ),
        }
    }
}

impl Display for Wait {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::NeverIdle => "the page to fall idle",
            Self::MessageLoop => "the page and its workers to stop answering each other",
            Self::ServiceWorker => "a service worker to become active",
            Self::Video => "a video to load",
            Self::Rest => "the picture to come to rest, after 5 virtual seconds",
            Self::SlowBody => "the body of a response that the page made itself",
            Self::StartUp => "the page's timers to draw a first canvas",
        })
    }
}

impl Display for Build {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(if *self == Self::Base { "base" } else { "candidate" })
    }
}

impl Display for Api {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::Webgl => "WebGL",
            Self::Webgl2 => "WebGL2",
            Self::Webgpu => "WebGPU",
            Self::Canvas2d => "a 2D canvas",
            Self::Bitmaprenderer => "a bitmap canvas",
        })
    }
}
