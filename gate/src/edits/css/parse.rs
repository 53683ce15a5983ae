//! A stylesheet as a flat list of rules, each of one selector, spelt in one way.

use std::collections::HashSet;
use std::sync::{Arc, RwLock};

use lightningcss::declaration::DeclarationBlock;
use lightningcss::error::{ParserError, SelectorError};
use lightningcss::rules::style::StyleRule;
use lightningcss::rules::{CssRule, CssRuleList, Location};
use lightningcss::stylesheet::{MinifyOptions, ParserOptions, PrinterOptions, StyleAttribute, StyleSheet};
use lightningcss::traits::ToCss;
use url::Url;

use super::selector::nested_in;
use super::tokens::{replaced, urls};
use crate::edits::build::{Build, is_too_deep};

pub const UNPARSED: &str = "@unparsed";
const LONGEST_RULE: usize = 2000;
const MOST_IMPORTS: usize = 4;
/// Nesting can double a selector at each level.
const LONGEST_SELECTOR: usize = 20_000;

/// The at-rules around a rule.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Context {
    pub media: Vec<String>,
    pub supports: Vec<String>,
    pub others: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub context: Arc<Context>,
    /// Or the head of an at-rule, whose one declaration is then all of it.
    pub selector: String,
    pub specificity: u32,
    pub declarations: Arc<[Declaration]>,
    pub file: Arc<str>,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Declaration {
    pub name: String,
    pub value: String,
    /// The value, with the contents of each file in place of its URL.
    pub identity: String,
    pub files: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Sheet {
    pub rules: Vec<Rule>,
    pub imported: Vec<String>,
}

fn minified() -> PrinterOptions<'static> {
    PrinterOptions { minify: true, ..PrinterOptions::default() }
}

pub fn spelt(value: &impl ToCss) -> String {
    value.to_css_string(minified()).unwrap_or_default()
}

fn lenient<'a>() -> ParserOptions<'a> {
    ParserOptions { error_recovery: true, ..ParserOptions::default() }
}

fn declaration(build: &Build, at: &Url, name: &str, value: String) -> Declaration {
    let found = urls(&value);
    let files = found.iter().filter_map(|(_, url)| build.resolve(at, url)).collect();
    let identity = replaced(&value, found.into_iter().map(|(span, url)| (span, build.identity(at, &url))));
    Declaration { name: name.into(), value, identity, files }
}

fn declarations(build: &Build, at: &Url, block: &DeclarationBlock) -> Vec<Declaration> {
    let one = |(property, is_important): (&lightningcss::properties::Property, bool)| {
        let text = property.to_css_string(is_important, minified()).ok()?;
        let (name, value) = text.split_once(':')?;
        Some(declaration(build, at, name, value.trim().into()))
    };
    block.iter().filter_map(one).collect()
}

/// Those of a `style` attribute.
pub fn declarations_in(build: &Build, at: &Url, text: &str) -> Vec<Declaration> {
    match (!is_too_deep(text)).then(|| StyleAttribute::parse(text, ParserOptions::default())) {
        Some(Ok(mut style)) => {
            style.minify(MinifyOptions::default());
            declarations(build, at, &style.declarations)
        }
        _ => vec![declaration(build, at, "style", text.replace(['(', '[', '{'], " "))],
    }
}

struct Reader<'a> {
    build: &'a Build<'a>,
    file: Arc<str>,
    at: Url,
    imports: usize,
    sheet: &'a mut Sheet,
}

impl Sheet {
    /// `text` is that of `file`, or of a `<style>` in it. It is `None` for a file that is too large.
    pub fn parse(build: &Build, file: &str, text: Option<&str>) -> Self {
        let mut sheet = Self::default();
        let mut reader =
            Reader { build, file: file.into(), at: build.url(file), imports: 0, sheet: &mut sheet };
        reader.read(text, &Arc::default());
        sheet
    }

    /// Takes from `known` the declarations that other sheets have. Pages with styles of their own repeat most rules.
    pub fn sharing(mut self, known: &mut HashSet<Arc<[Declaration]>>) -> Self {
        for Rule { declarations, .. } in &mut self.rules {
            match known.get(declarations) {
                Some(same) => *declarations = same.clone(),
                None => drop(known.insert(declarations.clone())),
            }
        }
        self
    }
}

impl Reader<'_> {
    fn read(&mut self, text: Option<&str>, context: &Arc<Context>) {
        let (warnings, start) =
            (Arc::new(RwLock::new(Vec::new())), Location { source_index: 0, line: 0, column: 1 });
        let options = ParserOptions { warnings: Some(warnings.clone()), ..lenient() };
        let parsed = text.filter(|text| !is_too_deep(text)).and_then(|text| {
            let mut sheet = StyleSheet::parse(text, options).ok()?;
            sheet.minify(MinifyOptions::default()).ok().map(|()| (sheet, text))
        });
        let Some((sheet, text)) = parsed else {
            let checksum =
                text.map(|text| blake3::hash(text.as_bytes())).or(self.build.files.get(&*self.file).copied());
            return self.add_at_rule(context, UNPARSED, format!("{checksum:?}"), start);
        };
        self.add_all(&sheet.rules, context, None);

        // What the parser dropped, a browser may take.
        let (lines, mut dropped) = (line_starts(text), blake3::Hasher::new());
        for warning in warnings.read().iter().flat_map(|all| all.iter()) {
            let is_kept = matches!(
                warning.kind,
                ParserError::AtRuleInvalid(_)
                    | ParserError::SelectorError(
                        SelectorError::UnsupportedPseudoClass(_) | SelectorError::UnsupportedPseudoElement(_)
                    )
            );
            let Some(at) = warning.loc.as_ref().filter(|_| !is_kept) else { continue };
            let (before, after) = text.split_at(offset(text, &lines, at.line, at.column));
            let is_inside = |byte: &u8| *byte != b'}';
            let start = before.bytes().rev().take(LONGEST_RULE).take_while(is_inside).count();
            let rule = before.bytes().skip(before.len() - start).chain(after.bytes().take(LONGEST_RULE));
            let rule = rule.take_while(is_inside).filter(|byte| !byte.is_ascii_whitespace() && *byte != b';');
            dropped.update(&Vec::from_iter(rule));
        }
        if dropped.count() > 0 {
            self.add_at_rule(context, UNPARSED, dropped.finalize().to_string(), start);
        }
    }

    fn add(
        &mut self,
        context: &Arc<Context>,
        (selector, specificity): (String, u32),
        it: Arc<[Declaration]>,
        at: Location,
    ) {
        let (context, file, line) = (context.clone(), self.file.clone(), at.line + 1);
        self.sheet.rules.push(Rule { context, selector, specificity, declarations: it, file, line });
    }

    fn add_at_rule(&mut self, context: &Arc<Context>, head: &str, text: String, at: Location) {
        let all = [declaration(self.build, &self.at, "", text)];
        self.add(context, (head.into(), 0), all.into(), at);
    }

    fn add_style(&mut self, rule: &StyleRule, context: &Arc<Context>, parent: Option<&str>) {
        let whole = |own: String| parent.map(|parent| nested_in(&own, parent)).unwrap_or(own);
        let selectors =
            Vec::from_iter(rule.selectors.0.iter().map(|it| (whole(spelt(it)), it.specificity())));
        let list = Vec::from_iter(selectors.iter().map(|(selector, _)| selector.as_str())).join(",");
        if parent.is_some() && list.len() > LONGEST_SELECTOR {
            return self.add_at_rule(
                context,
                UNPARSED,
                format!("{:?}", (&rule.declarations, &rule.rules)),
                rule.loc,
            );
        }
        let own: Arc<[_]> = declarations(self.build, &self.at, &rule.declarations).into();
        for selector in selectors.into_iter().filter(|_| !own.is_empty()) {
            self.add(context, selector, own.clone(), rule.loc);
        }
        self.add_all(&rule.rules, context, Some(&list));
    }

    fn add_all(&mut self, rules: &CssRuleList, context: &Arc<Context>, parent: Option<&str>) {
        let with = |list: fn(&mut Context) -> &mut Vec<String>, text: String| {
            let mut inner = Context::clone(context);
            list(&mut inner).push(text);
            Arc::new(inner)
        };
        let other = |name: &str, text: Option<String>| {
            with(|it| &mut it.others, format!("@{name} {}", text.unwrap_or_default()).trim_end().into())
        };
        for rule in &rules.0 {
            match rule {
                CssRule::Style(it) => self.add_style(it, context, parent),
                CssRule::Nesting(it) => self.add_style(&it.style, context, parent),
                CssRule::NestedDeclarations(it) => {
                    let own = declarations(self.build, &self.at, &it.declarations).into();
                    self.add(context, (nested_in("&", parent.unwrap_or(":root")), 0), own, it.loc);
                }
                CssRule::Media(it) => {
                    self.add_all(&it.rules, &with(|it| &mut it.media, spelt(&it.query)), parent)
                }
                CssRule::Supports(it) => {
                    self.add_all(&it.rules, &with(|it| &mut it.supports, spelt(&it.condition)), parent);
                }
                CssRule::LayerBlock(it) => {
                    self.add_all(&it.rules, &other("layer", it.name.as_ref().map(spelt)), parent)
                }
                CssRule::Container(it) => {
                    let head = it.name.iter().map(spelt).chain(it.condition.iter().map(spelt));
                    self.add_all(
                        &it.rules,
                        &other("container", Some(Vec::from_iter(head).join(" "))),
                        parent,
                    );
                }
                CssRule::StartingStyle(it) => self.add_all(&it.rules, &other("starting-style", None), parent),
                CssRule::Scope(it) => {
                    let start = it.scope_start.as_ref().map(spelt);
                    let inner = other("scope", it.scope_end.as_ref().map(spelt));
                    self.add_all(&it.rules, &inner, start.as_deref().or(parent));
                }
                CssRule::Import(it) => match self.build.resolve(&self.at, &it.url) {
                    Some(file) if self.imports < MOST_IMPORTS && file != *self.file => {
                        let media = Some(spelt(&it.media)).filter(|_| !it.media.media_queries.is_empty());
                        let inner = media.map_or(context.clone(), |media| with(|it| &mut it.media, media));
                        let (build, at, text) = (self.build, self.build.url(&file), self.build.text(&file));
                        self.sheet.imported.push(file.clone());
                        Reader { build, file: file.into(), at, imports: self.imports + 1, sheet: self.sheet }
                            .read(text.as_deref(), &inner);
                    }
                    _ => self.add_at_rule(context, &spelt(rule), String::new(), it.loc),
                },
                CssRule::Ignored | CssRule::MozDocument(_) => {}
                _ => {
                    let text = spelt(rule);
                    let head = match rule {
                        CssRule::Keyframes(it) => format!("@keyframes {}", spelt(&it.name)),
                        // A face is known by all but its files.
                        CssRule::FontFace(_) => text
                            .split(['{', ';', '}'])
                            .filter(|it| {
                                it.starts_with('@')
                                    || it.starts_with("font-") && !it.starts_with("font-display")
                                    || it.starts_with("unicode-range")
                            })
                            .collect::<Vec<_>>()
                            .join(" "),
                        _ => text.split('{').next().unwrap_or_default().into(),
                    };
                    let line = match rule {
                        CssRule::Keyframes(it) => it.loc.line,
                        CssRule::FontFace(it) => it.loc.line,
                        _ => 0,
                    };
                    self.add_at_rule(context, &head, text, Location { source_index: 0, line, column: 1 });
                }
            }
        }
    }
}

fn line_starts(text: &str) -> Vec<usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect()
}

/// A column counts characters, so this is the byte of that place, or one a little before it.
fn offset(text: &str, lines: &[usize], line: u32, column: u32) -> usize {
    text.ceil_char_boundary(lines.get(line as usize).unwrap_or(&0) + (column as usize).saturating_sub(1))
}

/// Each style rule of a text, with the place just inside its brace.
pub fn rule_starts(text: &str) -> Vec<(String, usize)> {
    fn walk(rules: &CssRuleList, found: &mut Vec<(String, Location)>) {
        for rule in &rules.0 {
            match rule {
                CssRule::Style(it) => found.push((spelt(&it.selectors), it.loc)),
                CssRule::Media(it) => walk(&it.rules, found),
                CssRule::Supports(it) => walk(&it.rules, found),
                CssRule::LayerBlock(it) => walk(&it.rules, found),
                _ => {}
            }
        }
    }
    let mut found = Vec::new();
    if let Some(Ok(sheet)) = (!is_too_deep(text)).then(|| StyleSheet::parse(text, lenient())) {
        walk(&sheet.rules, &mut found);
    }
    let lines = line_starts(text);
    let inside = |(selector, at): (String, Location)| {
        let start = offset(text, &lines, at.line, at.column);
        Some((selector, start + text[start..].find('{')? + 1))
    };
    found.into_iter().filter_map(inside).collect()
}
