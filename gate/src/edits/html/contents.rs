//! What one build holds: its stylesheets and scripts, in files and in pages, and the names that it uses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use ground_gate_server::locked;
use rayon::prelude::*;
use scraper::{ElementRef, Html};

use super::tree::{Role, base_of, role_of};
use crate::edits::build::{Build, Format, extension};
use crate::edits::css::{Sheet, Sheets};
use crate::edits::scripts::Script;
use crate::edits::spelling::Words;

#[derive(Default)]
pub struct Contents {
    pub sheets: Sheets,
    pub scripts: Vec<Script>,
    /// Those of scripts, handlers, templates and data.
    pub script_words: Words,
    /// Those of attributes.
    pub markup_words: Words,
    classes_and_ids: BTreeSet<String>,
}

/// A file, or the text of a `<style>` and the folder that its URLs count from.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone)]
enum Source {
    File(String),
    Text(Arc<str>, String),
}

/// A page, the place of the element in it, and its media.
type Link = (Arc<str>, usize, Option<String>);

#[derive(Default)]
struct Found {
    sheets: BTreeMap<Source, Vec<Link>>,
    scripts: BTreeMap<Arc<str>, BTreeSet<Arc<str>>>,
    contents: Contents,
}

impl Found {
    fn add_page(mut self, build: &Build, page: &str) -> Self {
        let (html, page): (_, Arc<str>) =
            (Html::parse_document(&build.text(page).unwrap_or_default()), page.into());
        let at = base_of(&html, build.url(&page));
        self.contents.sheets.by_page.insert(page.clone(), Vec::new());
        for (place, element) in html.tree.root().descendants().filter_map(ElementRef::wrap).enumerate() {
            let text = || String::from_iter(element.text());
            // A sheet that is for print only until it has loaded is for every medium.
            let media = element.attr("media").filter(|it| *it != "all" && element.attr("onload").is_none());
            let mut add_sheet = |source| {
                self.sheets.entry(source).or_default().push((page.clone(), place, media.map(Into::into)))
            };
            match role_of(element, build, &at) {
                Role::Sheet(file) => add_sheet(Source::File(file)),
                Role::Style => {
                    let folder =
                        page.rsplit_once('/').map(|(folder, _)| folder).filter(|_| text().contains("url("));
                    add_sheet(Source::Text(text().into(), folder.unwrap_or_default().into()));
                }
                Role::Code => drop(self.scripts.entry(text().into()).or_default().insert(page.clone())),
                Role::Data => self.contents.script_words.add(&text()),
                Role::Hint | Role::Other => {}
            }
            let own = element.value();
            self.contents.classes_and_ids.extend(own.classes().chain(own.id()).map(Into::into));
            for (name, value) in own.attrs() {
                let is_code =
                    name.starts_with("on") || name.starts_with("x-") || name.starts_with(['@', ':']);
                let words =
                    if is_code { &mut self.contents.script_words } else { &mut self.contents.markup_words };
                words.add(name);
                words.add(value);
            }
        }
        self
    }

    fn and(mut self, more: Self) -> Self {
        more.sheets
            .into_iter()
            .for_each(|(source, uses)| self.sheets.entry(source).or_default().extend(uses));
        more.scripts
            .into_iter()
            .for_each(|(text, pages)| self.scripts.entry(text).or_default().extend(pages));
        let (mut own, more) = (self.contents, more.contents);
        own.sheets.by_page.extend(more.sheets.by_page);
        own.classes_and_ids.extend(more.classes_and_ids);
        let script_words = own.script_words.and(more.script_words);
        Self {
            contents: Contents { script_words, markup_words: own.markup_words.and(more.markup_words), ..own },
            ..self
        }
    }
}

impl Contents {
    pub fn of(build: &Build) -> Self {
        let pages = build.of_format(Format::Page).into_par_iter();
        let Found { mut sheets, scripts, mut contents } = pages
            .fold(Found::default, |found, page| found.add_page(build, page))
            .reduce(Found::default, Found::and);

        for file in build.of_format(Format::Sheet) {
            sheets.entry(Source::File(file.into())).or_default();
        }
        let parsed = sheets.par_iter().map(|(source, uses)| match source {
            Source::File(file) => Sheet::parse(build, file, build.text(file).as_deref()),
            Source::Text(text, _) => Sheet::parse(build, &uses[0].0, Some(text)),
        });
        let known = Mutex::default();
        contents.sheets.all = parsed.map(|sheet| sheet.sharing(&mut locked(&known))).collect();
        let Sheets { all, by_page, loose } = &mut contents.sheets;
        let (imported, mut in_order) =
            (BTreeSet::from_iter(all.iter().flat_map(|it| &it.imported)), Vec::new());
        for (sheet, (source, uses)) in sheets.into_iter().enumerate() {
            match source {
                Source::File(file) if uses.is_empty() && !imported.contains(&file) => {
                    loose.push((file, sheet))
                }
                _ => {
                    in_order.extend(uses.into_iter().map(|(page, place, media)| (page, place, sheet, media)))
                }
            }
        }
        in_order.sort();
        for (page, _, sheet, media) in in_order {
            by_page.entry(page).or_default().push((sheet, media));
        }

        let in_files = build.of_format(Format::Script).into_iter().map(|file| Script {
            file: file.into(),
            checksum: build.files[file],
            text: build.text(file).map(Into::into),
            pages: BTreeSet::new(),
        });
        let in_pages = scripts.into_iter().map(|(text, pages)| Script {
            file: pages.first().map(ToString::to_string).unwrap_or_default(),
            checksum: blake3::hash(text.as_bytes()),
            text: Some(text),
            pages,
        });
        contents.scripts = in_files.chain(in_pages).collect();
        contents
            .scripts
            .iter()
            .filter_map(|it| it.text.as_ref())
            .for_each(|text| contents.script_words.add(text));
        for data in
            build.files.keys().filter(|file| extension(file) == "json").filter_map(|file| build.text(file))
        {
            contents.script_words.add(&data);
        }
        contents
    }

    /// The classes and ids of its pages and its rules.
    pub fn names(&self) -> BTreeSet<&str> {
        self.sheets.names().into_iter().chain(self.classes_and_ids.iter().map(String::as_str)).collect()
    }
}
