//! Finds the changed line of the repository that a cause most likely comes from, by the words that they share.
//!
//! Source maps seldom reach styles, templates and shaders, and most sites build none.

use std::collections::BTreeSet;
use std::time::Duration;

use ground_gate_reports::{Cause, CauseKind, Source};
use similar::{DiffTag, TextDiff};

/// A longer line is minified or data, and names nothing.
const LONGEST_LINE: usize = 400;
/// How far above a line its selector, tag or key is looked for.
const MOST_CONTEXT: usize = 60;
const MOST_LINES_OF_A_FILE: usize = 2000;

type Words = BTreeSet<String>;

fn words(text: &str) -> Words {
    let all = text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
    all.filter(|word| word.contains(char::is_alphanumeric)).map(str::to_lowercase).collect()
}

struct Line {
    source: Source,
    own: Words,
    /// Those of the lines that it is nested in.
    around: Words,
    /// Those of the lines that it took the place of.
    replaced: Words,
    is_removed: bool,
}

/// What differs between the two commits.
#[derive(Default)]
pub struct Diff {
    lines: Vec<Line>,
    files: Vec<String>,
    /// Where each run of changed lines begins.
    hunks: Vec<Source>,
}

/// Words to look for, and how much they count.
struct Clue {
    words: Words,
    weight: f64,
    /// They may be in what a line is nested in, as a selector is.
    is_around: bool,
}

fn around(lines: &[&str], at: usize) -> Words {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut depth, mut found) = (indent(lines[at]), Words::new());
    for line in lines[..at].iter().rev().take(MOST_CONTEXT).filter(|line| !line.trim().is_empty()) {
        if indent(line) < depth
            || indent(line) == depth && line.trim_end().ends_with(',') && !found.is_empty()
        {
            depth = indent(line);
            found.extend(words(line));
        }
    }
    found
}

impl Diff {
    /// `texts` are the base's and the candidate's, where a build has the file and it is text.
    pub fn add(&mut self, path: &str, texts: [Option<&str>; 2]) {
        self.files.push(path.into());
        let source =
            |line: Option<usize>| Source { path: path.into(), line: line.filter(|_| texts[1].is_some()) };
        let [old, new] = texts.map(|text| Vec::from_iter(text.unwrap_or_default().lines()));
        let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&old, &new);
        let before = self.lines.len();
        for (_, removed, added) in
            diff.ops().iter().map(|op| op.as_tag_tuple()).filter(|op| op.0 != DiffTag::Equal)
        {
            let start = Some((added.start + 1).min(new.len()).max(1));
            self.hunks.push(source(start));
            let replaced = words(&old[removed.clone()].iter().take(8).copied().collect::<Vec<_>>().join(" "));
            let all = added.map(|at| (&new, at, false)).chain(removed.map(|at| (&old, at, true)));
            let room = (before + MOST_LINES_OF_A_FILE).saturating_sub(self.lines.len());
            let named = all.filter(|(lines, at, _)| lines[*at].len() <= LONGEST_LINE).take(room);
            self.lines.extend(named.map(|(lines, at, is_removed)| Line {
                source: source(if is_removed { start } else { Some(at + 1) }),
                own: words(lines[at]),
                around: around(lines, at),
                replaced: replaced.clone(),
                is_removed,
            }));
        }
        self.hunks.extend((texts == [None; 2]).then(|| source(None)));
    }

    /// `old` are words that the line's place had before.
    fn best(&self, clues: &[Clue], old: &Words) -> Option<Source> {
        let share = |clue: &Words, has: &dyn Fn(&String) -> bool| {
            clue.iter().filter(|word| has(word)).count() as f64 / clue.len().max(1) as f64
        };
        let score = |line: &Line| {
            let in_line = |clue: &Clue| share(&clue.words, &|word| line.own.contains(word));
            clues.iter().any(|clue| in_line(clue) > 0.5).then_some(())?;
            let near =
                |clue: &Clue| share(&clue.words, &|it| line.own.contains(it) || line.around.contains(it));
            let matched =
                clues.iter().map(|it| it.weight * if it.is_around { near(it) } else { in_line(it) });
            let total = matched.sum::<f64>() + share(old, &|word| line.replaced.contains(word));
            // A rule of another selector that sets the same property is no match.
            clues.iter().all(|it| !it.is_around || it.words.is_empty() || near(it) > 0.0).then_some(())?;
            Some(total - 0.1 * f64::from(line.is_removed) - 0.001 * line.own.len() as f64)
        };
        let scored = self.lines.iter().rev().filter_map(|line| Some((score(line)?, line)));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, line)| line.source.clone())
    }

    fn file_named_in(&self, text: &str) -> Option<Source> {
        let names = BTreeSet::from_iter(text.split(['/', ' ', '"', ',', '?']));
        let is_named =
            |source: &&Source| source.path.rsplit('/').next().is_some_and(|name| names.contains(name));
        self.hunks.iter().find(is_named).cloned()
    }

    /// If the commits differ in one place, it can be no other.
    pub fn only_place(&self) -> Option<Source> {
        self.hunks.first().filter(|_| self.hunks.len() == 1 && self.files.len() == 1).cloned()
    }

    pub fn of_cause(&self, cause: &Cause) -> Option<Source> {
        let clue = |words, weight| Clue { words, weight, is_around: false };
        let [old, new] =
            [&cause.base, &cause.candidate].map(|value| words(value.as_deref().unwrap_or_default()));
        // A selector's tags and media say little.
        let names = |text: &str| words(&String::from_iter(text.split(['.', '#']).skip(1).map(first_word)));
        let mut clues = Vec::new();
        match cause.kind {
            CauseKind::Moved | CauseKind::Size => return None,
            CauseKind::Shader => {
                let first =
                    |sign: char| cause.diff.iter().find_map(|line| line.strip_prefix(sign)).map(words);
                return self.best(&[clue(first('+').or(first('-'))?, 2.0)], &first('-').unwrap_or_default());
            }
            CauseKind::Style => {
                let rule = cause.within.as_deref().and_then(|within| within.strip_prefix("the rule "));
                let selector =
                    names(rule.map_or("", |rule| rule.rsplit_once(" of ").map_or(rule, |it| it.0)));
                // `gap` sets `column-gap`, and `margin` sets `margin-top`.
                let first = cause.properties().split(", ").next().unwrap_or_default();
                let spellings = [Some(first), first.split('-').next(), first.rsplit('-').next()];
                let spellings = BTreeSet::from_iter(spellings.into_iter().flatten());
                clues.extend(
                    spellings.into_iter().map(|it| clue(words(it), if it == first { 1.5 } else { 1.0 })),
                );
                clues.push(Clue { words: selector, weight: 2.0, is_around: true });
            }
            CauseKind::Text => {
                clues.push(clue(Some(&new - &old).filter(|it| !it.is_empty()).unwrap_or(&old - &new), 2.0));
            }
            CauseKind::Element => {
                let name = cause.element.as_deref().and_then(|it| it.split('"').nth(1));
                clues.extend([clue(name.map_or(&old | &new, words), 2.0), clue(names(&cause.subject), 1.0)]);
            }
            _ => {
                let files = format!("{} {}", cause.subject, cause.candidate.as_deref().unwrap_or_default());
                if let Some(file) = self.file_named_in(&files) {
                    return Some(file);
                }
                clues.extend([clue(words(&first_word(&cause.subject)), 1.0), clue(&new - &old, 1.0)]);
            }
        }
        self.best(&clues, &old)
    }

    /// For a broken link, a title or an error: the line that has the words of `name`.
    pub fn of_name(&self, name: &str) -> Option<Source> {
        self.best(&[Clue { words: words(name), weight: 1.0, is_around: false }], &Words::new())
    }

    /// For an error whose stack names a script.
    pub fn of_error(&self, text: &str) -> Option<Source> {
        let name = text.split(": ").last()?.split(" is not ").next().filter(|name| !name.contains(' '));
        name.and_then(|name| self.of_name(name))
            .or_else(|| self.file_named_in(&text.replace([':', '(', ')'], " ")))
    }
}

fn first_word(text: &str) -> String {
    text.chars().take_while(|&c| c.is_alphanumeric() || "-_".contains(c)).chain([' ']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blamed(cause: Cause) -> Option<String> {
        let mut diff = Diff::default();
        let sheet = ".menu {\n  gap: 1rem;\n}\n.bar,\n.tabs {\n  color: red;\n  gap: 1rem;\n}\n";
        diff.add("site.scss", [Some(sheet), Some(&sheet.replace("1rem", "2rem"))]);
        let menu = "const links = [\n  { label: 'Labor' },\n]\n";
        diff.add("Menu.tsx", [Some(menu), Some(&menu.replace("Labor", "Bifrost"))]);
        diff.add("post.md", [None, Some("Bifrost\n")]);
        diff.add("static/logo.png", [None, None]);
        diff.of_cause(&cause).map(|source| source.to_string())
    }

    #[test]
    fn a_cause_is_traced_to_its_own_line_among_lines_that_look_alike() {
        let values = |old: &str, new: &str| [old, new].map(|it| Some(it.to_owned()));
        let gap = |rule: &str| Cause {
            within: Some(format!("the rule {rule} of /index.css")),
            ..Cause::new(CauseKind::Style, "column-gap, row-gap of div", values("16px", "32px"))
        };
        assert_eq!(blamed(gap(".menu")).unwrap(), "site.scss:2");
        assert_eq!(blamed(gap(".bar")).unwrap(), "site.scss:7");
        assert_eq!(blamed(gap(".of-a-library")), None);
        let text = Cause::new(CauseKind::Text, "a", values("\"Labor\"", "\"Bifrost\""));
        assert_eq!(blamed(text).unwrap(), "Menu.tsx:2");
        assert_eq!(
            blamed(Cause::new(CauseKind::Image, "/logo.png of img", [None, None])).unwrap(),
            "static/logo.png"
        );
    }
}
