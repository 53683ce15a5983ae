//! Places in a build where `audit` can break a rule or a listener.

use anyhow::Result;
use ground_gate_server::Site;
use scraper::Html;

use super::build::{Build, Format, format_of};
use super::css::{needed_names, rule_starts};
use super::html::Contents;
use super::model::brief;
use super::on_deep_stack;
use super::scripts::handler_starts;

const IN_A_RULE: &str = "filter:invert(1)!important;outline:3px solid #f0f!important;";
const IN_A_LISTENER: &str = "return;";

pub struct Planting {
    pub file: String,
    pub what: String,
    /// The byte of the file before which `text` goes.
    pub at: usize,
    pub text: &'static str,
}

/// Those in rules, less the rules that nothing in the site could match, and those in listeners.
pub fn plantings(site: &Site) -> Result<[Vec<Planting>; 2]> {
    on_deep_stack(|| {
        let build = Build::list(site)?;
        let contents = Contents::of(&build);
        let may_match = |selector: &str| {
            needed_names(selector)
                .all(|name| contents.script_words.may_make(&name) || contents.markup_words.has(&name))
        };
        let (mut rules, mut listeners, mut known) =
            (Vec::new(), Vec::new(), std::collections::HashSet::new());
        for file in build.files.keys().filter(|file| format_of(file) != Format::Other) {
            let Some(whole) = build.bytes(file).and_then(|bytes| String::from_utf8(bytes).ok()) else {
                continue;
            };
            for (format, text) in
                parts(file, &whole).into_iter().filter(|(_, text)| known.insert(text.clone()))
            {
                let Some(start) = whole.find(&text) else { continue };
                let planting = |what: String, at: usize, text| Planting {
                    file: file.clone(),
                    what,
                    at: start + at,
                    text,
                };
                if format == Format::Sheet {
                    let live = rule_starts(&text).into_iter().filter(|(selector, _)| may_match(selector));
                    rules.extend(
                        live.map(|(it, at)| {
                            planting(format!("the rule {} inverts", brief(&it)), at, IN_A_RULE)
                        }),
                    );
                } else if format == Format::Script {
                    let found = handler_starts(&text).into_iter();
                    listeners.extend(
                        found.map(|(it, at)| {
                            planting(format!("{} does nothing", brief(&it)), at, IN_A_LISTENER)
                        }),
                    );
                }
            }
        }
        Ok([rules, listeners])
    })?
}

/// The styles and scripts of a file.
fn parts(file: &str, text: &str) -> Vec<(Format, String)> {
    if format_of(file) != Format::Page {
        return vec![(format_of(file), text.into())];
    }
    let html = Html::parse_document(text);
    let inline = html.root_element().descendent_elements().filter_map(|element| {
        let formats = [("style", Format::Sheet), ("script", Format::Script)];
        let (_, format) = formats.into_iter().find(|(tag, _)| *tag == element.value().name())?;
        Some((format, element.text().collect()))
    });
    inline.collect()
}
