//! Which sheets each page has, and the rules of both builds by what they name.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::parse::{Context, Declaration, Rule, Sheet};
use super::{selector, tokens};
use crate::edits::media::Media;
use crate::edits::model::PHONE_WIDTH;
use crate::edits::spelling::Spelling;

/// A lower one is a trick to tell browsers apart.
const NARROWEST_BREAKPOINT: f64 = 200.0;

/// The place of a sheet in `Sheets::all`, and the media that a page takes it for.
pub type Use = (usize, Option<String>);

/// Those of one build.
#[derive(Default)]
pub struct Sheets {
    pub all: Vec<Sheet>,
    pub by_page: BTreeMap<Arc<str>, Vec<Use>>,
    /// The files that no page names, and that scripts may load.
    pub loose: Vec<(String, usize)>,
}

impl Sheets {
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.all.iter().flat_map(|sheet| &sheet.rules)
    }

    /// The words of its selectors that may be a class, an id or an attribute.
    pub fn names(&self) -> BTreeSet<&str> {
        fn of(Rule { selector, .. }: &Rule) -> impl Iterator<Item = &str> {
            let starts = selector.match_indices(['.', '#', '[']).map(|(at, _)| &selector[at + 1..]);
            starts.filter_map(|rest| {
                rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).next()
            })
        }
        self.rules().filter(|rule| !rule.selector.starts_with('@')).flat_map(of).collect()
    }
}

/// Of the base and the candidate, spelt alike.
pub struct Styles<'a> {
    pub sheets: [&'a Sheets; 2],
    /// By sheet.
    pub rules: [Vec<Vec<Rule>>; 2],
    pub spellings: [&'a Spelling; 2],
    /// By a name with its sign, as `.menu`, and by a name in a value.
    selecting: HashMap<String, Vec<At>>,
    using: HashMap<String, Vec<(At, usize)>>,
}

/// A side, a sheet and a rule.
type At = (usize, usize, usize);

impl<'a> Styles<'a> {
    pub fn new(sheets: [&'a Sheets; 2], spellings: [&'a Spelling; 2]) -> Self {
        let rules: [Vec<Vec<Rule>>; 2] = [0, 1].map(|side| {
            let respell = |rule: &Rule| {
                let value = |it: &Declaration| Declaration {
                    identity: spellings[side].apply(&it.identity).into(),
                    ..it.clone()
                };
                let selector = spellings[side].apply(&rule.selector).into();
                let respelt: Arc<[_]> = rule.declarations.iter().map(value).collect();
                let declarations =
                    if respelt == rule.declarations { rule.declarations.clone() } else { respelt };
                Rule { selector, declarations, ..rule.clone() }
            };
            sheets[side].all.par_iter().map(|sheet| sheet.rules.iter().map(respell).collect()).collect()
        });
        let (mut selecting, mut using, mut known) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (side, sheet, own) in [1, 0]
            .into_iter()
            .flat_map(|side| rules[side].iter().enumerate().map(move |(at, it)| (side, at, it)))
        {
            for (at, rule) in own.iter().enumerate().filter(|(_, rule)| !rule.selector.starts_with('@')) {
                if known.insert((&rule.context, &rule.selector)) {
                    for name in selector::names(&rule.selector) {
                        selecting
                            .entry(format!("{}{}", name.sign, name.text))
                            .or_default()
                            .push((side, sheet, at));
                    }
                }
                let refers = |it: &Declaration| {
                    it.value.contains("var(") || it.value.contains("attr(") || it.name.contains("animation")
                };
                for (nth, it) in rule.declarations.iter().enumerate().filter(|(_, it)| refers(it)) {
                    for name in tokens::names_in(&it.value) {
                        using.entry(name).or_default().push(((side, sheet, at), nth));
                    }
                }
            }
        }
        Self { sheets, rules, spellings, selecting, using }
    }

    fn at(&self, (side, sheet, rule): At) -> &Rule {
        &self.rules[side][sheet][rule]
    }

    pub fn has_dark(&self) -> bool {
        let is_dark = |query: &String| query.contains("prefers-color-scheme");
        let follows = |it: &Declaration| it.name == "color-scheme" && it.value.contains("light dark");
        let mut linked = self.sheets[1].by_page.values().flatten().filter_map(|(_, media)| media.as_ref());
        linked.any(is_dark)
            || self.sheets[1]
                .rules()
                .any(|it| it.context.media.iter().any(is_dark) || it.declarations.iter().any(follows))
    }

    /// A phone's width, or less if the site has a breakpoint below that.
    pub fn narrowest(&self) -> u32 {
        let queries = BTreeSet::from_iter(self.sheets[1].rules().flat_map(|rule| &rule.context.media));
        let widths = queries.into_iter().flat_map(|query| Media::parse(query).widths());
        widths
            .filter(|&width| width >= NARROWEST_BREAKPOINT)
            .map(|width| width as u32 - 1)
            .fold(PHONE_WIDTH, u32::min)
    }

    /// `name` begins with its sign.
    pub fn selecting(&self, name: &str) -> impl Iterator<Item = &Rule> {
        self.selecting.get(name).into_iter().flatten().map(|&at| self.at(at))
    }

    /// The rules that draw with a variable, an animation or an attribute, through any other variables.
    pub fn using(&self, name: &str) -> Vec<&Rule> {
        let (mut names, mut seen, mut found) = (vec![name], BTreeSet::new(), Vec::new());
        while let Some(name) = names.pop() {
            for &(at, nth) in self.using.get(name).into_iter().flatten() {
                let rule = self.at(at);
                match rule.declarations[nth].name.as_str() {
                    variable if variable.starts_with("--") => {
                        names.extend(seen.insert(variable).then_some(variable))
                    }
                    _ => found.push(rule),
                }
            }
        }
        found
    }

    /// The rules that these uses of one build's sheets give a page, in order.
    pub fn in_order(&self, side: usize, uses: &[Use]) -> Vec<(Arc<Context>, &Rule)> {
        let mut all = Vec::new();
        for (sheet, media) in uses {
            all.extend(self.rules[side][*sheet].iter().map(|rule| match media {
                Some(media) => {
                    let media = [media].into_iter().chain(&rule.context.media).cloned().collect();
                    (Arc::new(Context { media, ..Context::clone(&rule.context) }), rule)
                }
                None => (rule.context.clone(), rule),
            }));
        }
        all
    }
}
