//! Views that the gate adds: a view of the config, and what is done otherwise. The name of one says all of that, so it can
//! be run again by name.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Browser, Case, Config, Emulate, Step, Suite, Target, View, Viewport};

const BETWEEN: &str = " + ";
const WATCHED_SECONDS: u32 = 60;
const LATER_FRAMES: u32 = 240;
const SELECT_ALL: &str = "getSelection().selectAllChildren(document.body)";

/// One way in which an added view departs from the config's.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Move {
    /// Loads this path in place of the view's own.
    Open(String),
    Viewport(Viewport),
    Set(Setting, bool),
    WholePage,
    /// With a selector, or for `Type` and `Key`, with what is typed.
    Act(Verb, String),
    SelectAll,
    Watch,
    Frames,
}

/// A switch of `Emulate`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Phone,
    Dark,
    Print,
    ReducedMotion,
    ForcedColors,
    Confirm,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verb {
    Click,
    Hover,
    Focus,
    Press,
    Drag,
    Wheel,
    Scroll,
    Show,
    Type,
    Key,
    DoubleClick,
    RightClick,
}

const VERBS: [(Verb, &str); 12] = [
    (Verb::Click, "click"),
    (Verb::Hover, "hover"),
    (Verb::Focus, "focus"),
    (Verb::Press, "press"),
    (Verb::Drag, "drag"),
    (Verb::Wheel, "wheel"),
    (Verb::Scroll, "scroll to"),
    (Verb::Show, "force into view"),
    (Verb::Type, "type"),
    (Verb::Key, "key"),
    (Verb::DoubleClick, "double-click"),
    (Verb::RightClick, "right-click"),
];

const WORDS: [(Move, &str); 16] = [
    (Move::Set(Setting::Phone, true), "phone"),
    (Move::Set(Setting::Phone, false), "desktop"),
    (Move::Set(Setting::Dark, true), "dark"),
    (Move::Set(Setting::Dark, false), "light"),
    (Move::Set(Setting::Print, true), "print"),
    (Move::Set(Setting::Print, false), "screen"),
    (Move::Set(Setting::ReducedMotion, true), "reduced motion"),
    (Move::Set(Setting::ReducedMotion, false), "full motion"),
    (Move::Set(Setting::ForcedColors, true), "forced colours"),
    (Move::Set(Setting::ForcedColors, false), "own colours"),
    (Move::Set(Setting::Confirm, true), "answer OK"),
    (Move::Set(Setting::Confirm, false), "answer Cancel"),
    (Move::WholePage, "whole page"),
    (Move::SelectAll, "select all"),
    (Move::Watch, "a minute"),
    (Move::Frames, "more frames"),
];

impl Setting {
    pub fn of(self, emulate: &mut Emulate) -> &mut bool {
        match self {
            Self::Phone => &mut emulate.phone,
            Self::Dark => &mut emulate.dark,
            Self::Print => &mut emulate.print,
            Self::ReducedMotion => &mut emulate.reduced_motion,
            Self::ForcedColors => &mut emulate.forced_colors,
            Self::Confirm => &mut emulate.confirm,
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open(path) => write!(f, "open {path}"),
            Self::Viewport(viewport) => viewport.fmt(f),
            Self::Act(verb, what) => write!(f, "{} {what}", VERBS[*verb as usize].1),
            _ => WORDS.iter().filter(|(own, _)| own == self).try_for_each(|(_, words)| f.write_str(words)),
        }
    }
}

impl FromStr for Move {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let after = |word: &str| Some(text.strip_prefix(word)?.strip_prefix(' ')?.to_owned());
        let plain = WORDS.into_iter().find(|(_, words)| *words == text).map(|(own, _)| own);
        let act = || VERBS.into_iter().find_map(|(verb, word)| Some(Self::Act(verb, after(word)?)));
        let open = || after("open").filter(|path| path.starts_with('/')).map(Self::Open);
        plain.or_else(act).or_else(open).map_or_else(|| text.parse().map(Self::Viewport), Ok)
    }
}

impl TryFrom<String> for Move {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl Move {
    /// It can stand in a view's name, and that in a list of names.
    pub fn is_nameable(&self) -> bool {
        let text = self.to_string();
        !text.contains(BETWEEN) && !text.contains([',', '*', '?']) && !text.contains(char::is_control)
    }

    fn step(&self) -> Option<Step> {
        Some(match self.clone() {
            Self::Act(verb, what) => match verb {
                Verb::Click => Step::Click(Target::Selector(what)),
                Verb::DoubleClick => Step::DoubleClick(Target::Selector(what)),
                Verb::RightClick => Step::RightClick(Target::Selector(what)),
                Verb::Hover => Step::Hover(Target::Selector(what)),
                Verb::Focus => Step::Focus(what),
                Verb::Press => Step::Press(Target::Selector(what)),
                Verb::Drag => {
                    Step::Drag { from: Target::Selector(what), to: Target::Point([20.0; 2]), frames: None }
                }
                Verb::Wheel => Step::Wheel { at: Target::Selector(what), by: [0.0, 120.0] },
                Verb::Scroll => Step::Scroll(Target::Selector(what)),
                Verb::Show => Step::Show(what),
                Verb::Type => Step::Type(what),
                Verb::Key => Step::Key(what),
            },
            Self::SelectAll => Step::Evaluate(SELECT_ALL.into()),
            Self::Watch => Step::Watch(WATCHED_SECONDS),
            Self::Frames => Step::Frames(LATER_FRAMES),
            Self::Open(_) | Self::Viewport(_) | Self::Set(..) | Self::WholePage => return None,
        })
    }
}

impl View {
    pub fn is_added(&self) -> bool {
        !self.moves.is_empty()
    }

    pub fn name_with(&self, moves: &[Move]) -> String {
        moves.iter().fold(self.name.clone(), |name, each| format!("{name}{BETWEEN}{each}"))
    }

    /// This view of the config with `moves`. One with steps takes a single screen, as scrolling would undo a hover.
    pub fn with(&self, moves: &[Move]) -> Self {
        let (mut view, mut case) = (self.clone(), Case::clone(&self.case));
        case.steps.retain(|step| !matches!(step, Step::Capture(_)));
        for each in moves {
            match each {
                Move::Open(path) => {
                    (view.path, case.path) = (path.clone(), path.clone());
                    (case.pages, case.status) = (Vec::new(), None);
                }
                Move::Viewport(viewport) => view.viewport = *viewport,
                Move::Set(setting, on) => *setting.of(&mut case.emulate) = *on,
                Move::WholePage => case.full_page = true,
                Move::Act(Verb::Show, _) => {
                    case.full_page = moves.iter().all(|it| !matches!(it, Move::Act(Verb::Hover, _)))
                }
                _ => case.full_page = false,
            }
            // The gate found the element on a page at rest. Typing follows a focus at once.
            let needs_rest = matches!(each, Move::Act(verb, _) if !matches!(verb, Verb::Type | Verb::Key));
            if let Some(step) = each.step() {
                case.steps.extend(needs_rest.then_some(Step::Rest(true)).into_iter().chain([step]));
            }
        }
        let is_wait = matches!(moves.last(), Some(Move::Watch | Move::Frames));
        (case.at_rest, case.allow_blank, case.every_frame) = (Some(!is_wait), true, false);
        (case.suites, case.viewports) = (vec![Suite::Exact], vec![view.viewport]);
        Self {
            name: self.name_with(moves),
            case: Arc::new(case),
            moves: moves.into(),
            matrix: Vec::new(),
            ..view
        }
    }

    /// A `[[case]]` that takes this view.
    pub fn as_case(&self) -> String {
        let case = &self.case;
        let words = self.name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let (mut emulate, plain) = (json!(case.emulate), json!(Emulate::default()));
        emulate.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, value| plain[key] != *value));
        let keys = json!({
            "name": Vec::from_iter(words).join("-"), "path": self.path, "viewports": [self.viewport.to_string()],
            "suites": ["exact"], "frames": case.frames, "at_rest": case.at_rest, "full_page": case.full_page,
            "element": case.element, "emulate": emulate, "masks": case.masks, "hide": case.hide, "remove": case.remove,
            "status": case.status, "ignore_errors": case.ignore_errors, "stochastic": case.stochastic,
            "steps": case.steps, "browsers": Vec::from_iter((self.browser != Browser::default()).then(|| self.browser.name())),
        });
        let is_set = |value: &Value| ![json!(false), json!([]), json!({})].contains(value);
        let lines = keys.as_object().into_iter().flatten().filter(|(_, value)| is_set(value));
        let lines = lines.filter_map(|(key, value)| Some(format!("{key} = {}\n", as_toml(value)?)));
        format!("[[case]]\n{}", String::from_iter(lines))
    }
}

/// TOML has no null.
fn as_toml(value: &Value) -> Option<toml::Value> {
    Some(match value {
        Value::Array(items) => toml::Value::Array(items.iter().filter_map(as_toml).collect()),
        Value::Object(keys) => toml::Value::Table(
            keys.iter().filter_map(|(key, value)| Some((key.clone(), as_toml(value)?))).collect(),
        ),
        plain => toml::Value::deserialize(plain).ok()?,
    })
}

impl Config {
    /// The added view that has this name.
    pub fn added_view(&self, name: &str) -> Option<View> {
        name.match_indices(BETWEEN).find_map(|(at, _)| {
            let moves: Result<Vec<Move>, _> =
                name[at + BETWEEN.len()..].split(BETWEEN).map(str::parse).collect();
            let moves = moves.ok()?;
            let own =
                self.cases.iter().flat_map(Case::nameable_views).find(|view| view.name == name[..at])?;
            Some(own.with(&moves))
        })
    }
}
