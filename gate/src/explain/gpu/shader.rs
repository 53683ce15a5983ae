//! A program's GLSL or WGSL as the statements that can run, with comments and spacing taken out.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::preprocess::compiled_lines;
use super::tokens::tokens;

const MOST_DIFF_LINES: usize = 8;
const MOST_LINE_LENGTH: usize = 200;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"//.*|/\*(?s:.*?)\*/|\\\r?\n").unwrap());

#[derive(Debug)]
pub(super) struct Shader {
    /// Two shaders that differ only in what cannot run have the same.
    pub hash: u64,
    stages: Vec<Vec<Line>>,
    /// The words that some stage has more than once, and so does not only declare.
    used: HashSet<String>,
}

#[derive(Debug)]
struct Line {
    text: String,
    hash: u64,
}

/// The declarations at the top of a source, each as its statements. A directive outside braces is one too.
fn declarations(source: &str) -> Vec<Vec<String>> {
    let source = COMMENT.replace_all(source, " ");
    let (mut all, mut statements, mut text) = (Vec::new(), Vec::new(), String::new());
    let (mut braces, mut brackets) = (0, 0);
    let tidy = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for line in compiled_lines(&source) {
        if line.trim_start().starts_with('#') {
            if braces > 0 {
                statements.push(tidy(line))
            } else {
                all.push(vec![tidy(line)])
            }
            continue;
        }
        for letter in line.chars().chain([' ']) {
            text.push(letter);
            brackets += i32::from(letter == '(') - i32::from(letter == ')');
            braces += i32::from(letter == '{') - i32::from(letter == '}');
            if matches!(letter, '{' | '}') || letter == ';' && brackets <= 0 {
                statements.push(tidy(&std::mem::take(&mut text)));
                all.extend((braces <= 0).then(|| std::mem::take(&mut statements)));
            }
        }
    }
    statements.push(tidy(&text));
    all.push(statements);
    all
}

/// The name by which alone a declaration can matter, given its first statement.
fn declared<'a>(words: &[&'a str], is_wgsl: bool) -> Option<&'a str> {
    let after = |word: &str| words.get(words.iter().position(|it| *it == word)? + 1).copied();
    let before =
        |marks: &[&str]| Some(words[words.iter().position(|it| marks.contains(it))?.checked_sub(1)?]);
    match words {
        ["#", "define", name, ..] | ["struct", name, ..] => Some(name),
        ["#", ..] => None,
        _ if is_wgsl => after("fn").or_else(|| before(&[":", "="])),
        ["const", ..] if words.iter().filter(|it| **it == "=").count() == 1 => {
            before(&["=", "["]).filter(|_| !words.contains(&"["))
        }
        [.., ")", "{"] => before(&["("]),
        _ => None,
    }
}

/// three.js names a buffer by a serial number, which an unrelated object made earlier moves.
fn without_serial(word: &str) -> &str {
    if word.starts_with("NodeBuffer_") { "NodeBuffer" } else { word }
}

impl Shader {
    pub fn new(sources: &[(String, String)]) -> Self {
        let mut used = HashSet::new();
        let stages: Vec<_> =
            sources.iter().map(|(stage, source)| live_lines(stage, source, &mut used)).collect();
        let hash = hash_of(Vec::from_iter(stages.iter().flatten().map(|line| line.hash)));
        Self { hash, stages, used }
    }

    /// A block lists all its members as active, whether or not the code reads them.
    pub fn reads(&self, uniform: &str) -> bool {
        let member = uniform.rsplit('.').next().and_then(|last| last.split('[').next());
        member.is_some_and(|member| self.used.contains(member))
    }

    /// The first few lines that differ, those of the last stage first.
    pub fn diff(&self, candidate: &Self) -> Vec<String> {
        let deadline = Instant::now() + Duration::from_secs(1);
        let mut hunks = Vec::new();
        for (old, new) in self.stages.iter().zip(&candidate.stages).rev() {
            let [a, b] = [old, new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.hash)));
            for change in capture_diff_slices_deadline(Algorithm::Myers, &a, &b, Some(deadline)) {
                let (tag, removed, added) = change.as_tag_tuple();
                let sides = [("-", &old[removed]), ("+", &new[added])];
                let hunk = Vec::from_iter(sides.iter().flat_map(|(sign, lines)| {
                    let shown = lines.iter().take(MOST_DIFF_LINES / 2);
                    shown.map(move |line| format!("{sign} {line:.MOST_LINE_LENGTH$}", line = line.text))
                }));
                if tag != DiffTag::Equal && hunks.len() < MOST_DIFF_LINES && !hunks.contains(&hunk) {
                    hunks.push(hunk);
                }
            }
        }
        let mut lines = hunks.concat();
        if lines.len() > MOST_DIFF_LINES {
            lines.splice(MOST_DIFF_LINES.., ["  ...".to_owned()]);
        }
        lines
    }
}

/// The statements that the stage's entry point can reach. Adds the words that they use.
fn live_lines(stage: &str, source: &str, used: &mut HashSet<String>) -> Vec<Line> {
    let entry = stage.split_once(' ').map(|(_, entry)| entry);
    let declarations = declarations(source);
    let words: Vec<Vec<_>> =
        declarations.iter().map(|it| it.iter().map(|text| tokens(text)).collect()).collect();
    let (mut named, mut due) = (HashMap::<&str, Vec<usize>>::new(), Vec::new());
    for (at, statements) in words.iter().enumerate() {
        match declared(&statements[0], entry.is_some()) {
            // In GLSL, a variable may follow the brace of its struct.
            Some(_)
                if statements[0][0] == "struct"
                    && entry.is_none()
                    && words.get(at + 1).is_some_and(|next| next[0].len() > 1) =>
            {
                due.push(at)
            }
            Some(name) if name != entry.unwrap_or("main") => named.entry(name).or_default().push(at),
            _ => due.push(at),
        }
    }
    let (mut is_live, mut seen) = (vec![false; words.len()], HashSet::new());
    while let Some(at) = due.pop() {
        is_live[at] = true;
        for &word in words[at].iter().flatten() {
            if seen.insert(word) {
                due.extend(named.remove(word).unwrap_or_default());
            } else if !used.contains(word) {
                used.insert(word.to_owned());
            }
        }
    }
    let live = declarations.iter().zip(&words).zip(is_live).filter(|(_, is_live)| *is_live);
    let statements = live.flat_map(|((texts, words), _)| texts.iter().zip(words));
    let line = |(text, words): (&String, &Vec<&str>)| Line {
        text: text.clone(),
        hash: hash_of(Vec::from_iter(words.iter().map(|word| without_serial(word)))),
    };
    statements.filter(|(_, words)| !matches!(words[..], [] | [";"])).map(line).collect()
}

pub(super) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[test]
fn a_diff_has_only_code_that_can_run() {
    let shader = |source: &str| Shader::new(&[("fragment".into(), source.into())]);
    let base = shader(
        "#define SHADER_NAME a\nfloat idle() { return 1.; }\nfloat f() { return 2.; }\nvoid main() { c = f(); }",
    );
    let same = "#define SHADER_NAME b\nfloat idle() { return 3.; }\nfloat f(){return\n2. ;} // Two\nvoid main() { c = f(); }";
    assert_eq!(base.hash, shader(same).hash);
    assert_eq!(base.diff(&shader(&same.replace("2. ;", "4.;"))), ["- return 2.;", "+ return 4.;"]);
}
