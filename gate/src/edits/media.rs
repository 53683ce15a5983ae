//! Media queries: whether one holds on a device, and the nearest device on which it does.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use ground_gate_scenes::{Move, Setting, Size, View, Viewport};
use lightningcss::media_query::{
    MediaCondition, MediaFeature, MediaFeatureComparison, MediaFeatureValue, MediaList, MediaType, Operator,
    Qualifier,
};
use lightningcss::values::length::{Length, LengthValue};
use lightningcss::values::resolution::Resolution;

use super::css::spelt;

const SETTINGS: [Setting; 5] =
    [Setting::Phone, Setting::Dark, Setting::Print, Setting::ReducedMotion, Setting::ForcedColors];
const SIDES: std::ops::RangeInclusive<u32> = 100..=2730;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Device {
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    /// In the order of `SETTINGS`.
    pub settings: [bool; 5],
}

#[derive(Debug, Clone, PartialEq)]
pub enum Media {
    All(Vec<Media>),
    Any(Vec<Media>),
    Not(Box<Media>),
    Has(Setting),
    /// The measure is this to the number.
    Is(Measure, Ordering, f64),
    /// Some visitors' devices are so, and no view is.
    Beyond(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Measure {
    Width,
    Height,
    Scale,
    Ratio,
}

impl Device {
    pub const DESKTOP: Self = Self { width: 1280, height: 720, scale: 1.0, settings: [false; 5] };

    pub fn of(view: &View) -> Self {
        let (Viewport { size: Size { width, height }, scale }, mut emulate) =
            (view.viewport, view.case.emulate.clone());
        Self { width, height, scale, settings: SETTINGS.map(|setting| *setting.of(&mut emulate)) }
    }

    /// What makes a view on `from` one on this.
    pub fn moves_from(self, from: Self) -> Vec<Move> {
        let viewport = |Self { width, height, scale, .. }| Viewport { size: Size { width, height }, scale };
        let resize = (viewport(self) != viewport(from)).then(|| Move::Viewport(viewport(self)));
        let changed = (0..SETTINGS.len()).filter(|&at| self.settings[at] != from.settings[at]);
        resize.into_iter().chain(changed.map(|at| Move::Set(SETTINGS[at], self.settings[at]))).collect()
    }
}

impl Media {
    pub const ALWAYS: Self = Self::All(Vec::new());
    const NEVER: Self = Self::Any(Vec::new());

    /// One that does not parse never holds, as in a browser.
    pub fn parse(text: &str) -> Self {
        let mut input = cssparser::ParserInput::new(text);
        let Ok(list) = MediaList::parse(&mut cssparser::Parser::new(&mut input), &Default::default()) else {
            return Self::NEVER;
        };
        let queries = list.media_queries.iter().map(|query| {
            let medium = match query.media_type {
                MediaType::All => Self::ALWAYS,
                MediaType::Print => Self::Has(Setting::Print),
                MediaType::Screen => !Self::Has(Setting::Print),
                MediaType::Custom(_) => Self::NEVER,
            };
            let both = medium.and(query.condition.as_ref().map_or(Self::ALWAYS, Self::of_condition));
            both.being(query.qualifier != Some(Qualifier::Not))
        });
        if list.media_queries.is_empty() { Self::ALWAYS } else { Self::Any(queries.collect()) }
    }

    pub fn all(queries: &[String]) -> Self {
        Self::All(queries.iter().map(|query| Self::parse(query)).collect())
    }

    pub fn at_most(width: u32) -> Self {
        !Self::Is(Measure::Width, Ordering::Greater, width.into())
    }

    pub fn and(self, other: Self) -> Self {
        Self::All(vec![self, other])
    }

    pub fn being(self, holds: bool) -> Self {
        if holds { self } else { !self }
    }

    fn of_condition(condition: &MediaCondition) -> Self {
        match condition {
            MediaCondition::Feature(feature) => Self::of_feature(feature),
            MediaCondition::Not(inner) => !Self::of_condition(inner),
            MediaCondition::Operation { operator, conditions } => {
                let parts = conditions.iter().map(Self::of_condition).collect();
                if *operator == Operator::And { Self::All(parts) } else { Self::Any(parts) }
            }
            MediaCondition::Unknown(_) => Self::NEVER,
        }
    }

    fn of_feature(feature: &MediaFeature) -> Self {
        let (name, bounds) = match feature {
            MediaFeature::Boolean { name } => return !Self::of_keyword(&spelt(name), "none"),
            MediaFeature::Plain { name, value: MediaFeatureValue::Ident(word) } => {
                return Self::of_keyword(&spelt(name), &word.to_ascii_lowercase());
            }
            MediaFeature::Plain { name, value } => {
                (name, vec![(MediaFeatureComparison::Equal, value, false)])
            }
            MediaFeature::Range { name, operator, value } => (name, vec![(*operator, value, false)]),
            MediaFeature::Interval { name, start, start_operator, end, end_operator } => {
                (name, vec![(*start_operator, start, true), (*end_operator, end, false)])
            }
        };
        let measure = match spelt(name).trim_start_matches("-webkit-").trim_start_matches("device-") {
            "width" => Measure::Width,
            "height" => Measure::Height,
            "resolution" | "pixel-ratio" => Measure::Scale,
            "aspect-ratio" => Measure::Ratio,
            _ => return Self::NEVER,
        };
        let bound = |(operator, value, is_reversed): (_, &MediaFeatureValue, bool)| {
            let Some(number) = number(value) else { return Self::Beyond(spelt(feature)) };
            let (ordering, holds) = match operator {
                MediaFeatureComparison::Equal => (Ordering::Equal, true),
                MediaFeatureComparison::GreaterThan => (Ordering::Greater, true),
                MediaFeatureComparison::LessThan => (Ordering::Less, true),
                MediaFeatureComparison::GreaterThanEqual => (Ordering::Less, false),
                MediaFeatureComparison::LessThanEqual => (Ordering::Greater, false),
            };
            Self::Is(measure, if is_reversed { ordering.reverse() } else { ordering }, number).being(holds)
        };
        Self::All(bounds.into_iter().map(bound).collect())
    }

    fn of_keyword(name: &str, word: &str) -> Self {
        let is_off = ["none", "no-preference"].contains(&word);
        match (name.trim_start_matches("any-"), word) {
            ("prefers-color-scheme", "dark" | "light") => Self::Has(Setting::Dark).being(word == "dark"),
            ("prefers-reduced-motion", _) => Self::Has(Setting::ReducedMotion).being(!is_off),
            ("forced-colors", _) => Self::Has(Setting::ForcedColors).being(!is_off),
            ("hover", _) => Self::Has(Setting::Phone).being(is_off),
            ("pointer", "coarse" | "fine") => Self::Has(Setting::Phone).being(word == "coarse"),
            ("orientation", "landscape" | "portrait") => {
                Self::Is(Measure::Ratio, Ordering::Greater, 1.0).being(word == "landscape")
            }
            ("color-gamut", "srgb")
            | ("dynamic-range", "standard")
            | ("display-mode", "browser")
            | ("scripting", "enabled")
            | ("update", "fast") => Self::ALWAYS,
            ("prefers-contrast" | "prefers-reduced-transparency", _) => {
                Self::Beyond(format!("({name})")).being(!is_off)
            }
            ("color-gamut" | "dynamic-range" | "display-mode", _) if !is_off => {
                Self::Beyond(format!("({name}: {word})"))
            }
            _ => Self::NEVER,
        }
    }

    pub fn holds(&self, device: Device) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(device)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(device)),
            Self::Not(inner) => !inner.holds(device),
            Self::Has(setting) => SETTINGS.iter().zip(device.settings).any(|(own, on)| own == setting && on),
            Self::Is(measure, ordering, number) => {
                let [width, height] = [device.width, device.height].map(f64::from);
                [width, height, device.scale, width / height][*measure as usize].total_cmp(number)
                    == *ordering
            }
            Self::Beyond(_) => false,
        }
    }

    fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Self::Not(inner) => inner.leaves(),
            leaf => vec![leaf],
        }
    }

    pub fn widths(&self) -> Vec<f64> {
        let width =
            |leaf: &Self| if let Self::Is(Measure::Width, _, width) = leaf { Some(*width) } else { None };
        self.leaves().into_iter().filter_map(width).collect()
    }

    /// The part of it that no view can meet.
    pub fn beyond(&self) -> Option<&str> {
        self.leaves()
            .into_iter()
            .find_map(|leaf| if let Self::Beyond(text) = leaf { Some(&**text) } else { None })
    }

    /// The device that meets it with the fewest changes to `from`, and then with the smallest.
    pub fn solve(&self, from: Device) -> Option<Device> {
        if self.holds(from) {
            return Some(from);
        }
        let leaves = self.leaves();
        let numbers = |wanted| {
            let of = move |leaf: &&Self| if let Self::Is(own, _, n) = leaf { Some((*own, *n)) } else { None };
            leaves.iter().filter_map(of).filter(move |(own, _)| *own == wanted).map(|(_, number)| number)
        };
        let sides = |own: u32, bounds: Vec<f64>| {
            let near = bounds.into_iter().flat_map(|bound| [bound - 1.0, bound, bound + 1.0]);
            BTreeSet::from_iter(near.map(|side| side as u32).filter(|side| SIDES.contains(side)).chain([own]))
        };
        let for_ratios = numbers(Measure::Ratio).map(|ratio| ratio * f64::from(from.height));
        let widths = sides(from.width, numbers(Measure::Width).chain(for_ratios).collect());
        let for_ratios =
            numbers(Measure::Ratio).map(|ratio| f64::from(*widths.first().unwrap_or(&0)) / ratio);
        let heights = sides(from.height, numbers(Measure::Height).chain(for_ratios).collect());
        let scales = numbers(Measure::Scale).next().map(|_| [2.0, 1.0, 3.0, 1.5]).into_iter().flatten();
        let scales = Vec::from_iter([from.scale].into_iter().chain(scales));

        let mut devices = Vec::new();
        for (&width, &height) in widths.iter().flat_map(|width| heights.iter().map(move |it| (width, it))) {
            devices.extend(scales.iter().map(|&scale| Device { width, height, scale, ..from }));
        }
        for at in (0..SETTINGS.len()).filter(|&at| leaves.contains(&&Self::Has(SETTINGS[at]))) {
            for mut device in devices.clone() {
                device.settings[at] ^= true;
                devices.push(device);
            }
        }
        let distance = |it: &Device| it.width.abs_diff(from.width) + it.height.abs_diff(from.height);
        devices
            .into_iter()
            .filter(|it| self.holds(*it))
            .min_by_key(|it| (it.moves_from(from).len(), distance(it)))
    }
}

impl std::ops::Not for Media {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}

fn number(value: &MediaFeatureValue) -> Option<f64> {
    Some(f64::from(match value {
        MediaFeatureValue::Length(Length::Value(LengthValue::Em(ems) | LengthValue::Rem(ems))) => ems * 16.0,
        MediaFeatureValue::Length(length) => length.to_px()?,
        MediaFeatureValue::Number(number) | MediaFeatureValue::Resolution(Resolution::Dppx(number)) => {
            *number
        }
        MediaFeatureValue::Resolution(Resolution::Dpi(dots)) => dots / 96.0,
        MediaFeatureValue::Ratio(ratio) => ratio.0 / ratio.1,
        _ => return None,
    }))
}
