//! Leaves out the branches of GLSL's `#if` that are certainly not compiled.

use std::collections::HashMap;

use super::tokens::tokens;

/// By how tightly they bind, the loosest first.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<", ">", "<=", ">="], &["+", "-"], &["*"]];
/// How deep macros and brackets may nest.
const MOST_DEPTH: usize = 32;

/// Each macro's text, or `None` where it cannot be told whether it is defined.
type Macros<'a> = HashMap<&'a str, Option<Vec<&'a str>>>;

#[derive(Clone, Copy)]
struct Branch {
    /// `None` if that depends on the driver.
    taken: Option<bool>,
    /// The same for any branch of this `#if` so far.
    any_taken: Option<bool>,
}

/// A condition that cannot be told stays, with all its branches.
pub(super) fn compiled_lines(source: &str) -> Vec<&str> {
    let (mut macros, mut open, mut lines) = (Macros::new(), Vec::<Branch>::new(), Vec::new());
    for line in source.lines() {
        let words = line.trim_start().strip_prefix('#').map(tokens).unwrap_or_default();
        let mut is_kept = true;
        match words[..] {
            [directive @ ("if" | "ifdef" | "ifndef" | "elif" | "else"), ref rest @ ..] => {
                let before = if directive.starts_with("if") {
                    Some(false)
                } else {
                    open.pop().and_then(|it| it.any_taken)
                };
                let holds = match directive {
                    "ifdef" | "ifndef" => rest
                        .first()
                        .and_then(|name| defined(name, &macros))
                        .map(|is| is == (directive == "ifdef")),
                    "else" => Some(true),
                    _ => value_of(rest, &macros, 0).map(|value| value != 0),
                };
                let branch = match before {
                    Some(true) => Branch { taken: Some(false), any_taken: before },
                    Some(false) => Branch { taken: holds, any_taken: holds },
                    None => Branch { taken: None, any_taken: None },
                };
                is_kept = branch.taken.is_none();
                open.push(branch);
            }
            ["endif", ..] => is_kept = open.pop().is_some_and(|it| it.taken.is_none()),
            _ => {}
        }
        if open.iter().any(|it| it.taken == Some(false)) {
            continue;
        }
        let is_certain = open.iter().all(|it| it.taken.is_some());
        match words[..] {
            ["undef", name, ..] if is_certain => drop(macros.remove(name)),
            ["define" | "undef", name, ref text @ ..] => {
                drop(macros.insert(name, is_certain.then(|| text.to_vec())))
            }
            _ => {}
        }
        lines.extend(is_kept.then_some(line));
    }
    lines
}

fn defined(name: &str, macros: &Macros) -> Option<bool> {
    match macros.get(name) {
        Some(text) => text.as_ref().map(|_| true),
        None => (!name.starts_with("GL_") && !name.starts_with("__")).then_some(false),
    }
}

fn value_of(words: &[&str], macros: &Macros, depth: usize) -> Option<i64> {
    if depth > MOST_DEPTH {
        return None;
    }
    let value = |words: &[&str]| value_of(words, macros, depth + 1);
    for operators in OPERATORS {
        let mut brackets = 0;
        let outermost = words.iter().rposition(|word| {
            brackets += i32::from(*word == ")") - i32::from(*word == "(");
            brackets == 0 && operators.contains(word)
        });
        let Some(at) = outermost.filter(|at| *at > 0) else { continue };
        let (left, right) = (value(&words[..at])?, value(&words[at + 1..]));
        return Some(match words[at] {
            "||" => (left != 0 || right? != 0).into(),
            "&&" => (left != 0 && right? != 0).into(),
            "==" => (left == right?).into(),
            "!=" => (left != right?).into(),
            "<" => (left < right?).into(),
            ">" => (left > right?).into(),
            "<=" => (left <= right?).into(),
            ">=" => (left >= right?).into(),
            "+" => left.checked_add(right?)?,
            "-" => left.checked_sub(right?)?,
            _ => left.checked_mul(right?)?,
        });
    }
    match words {
        ["defined", name] | ["defined", "(", name, ")"] => defined(name, macros).map(i64::from),
        ["!", rest @ ..] => value(rest).map(|value| (value == 0).into()),
        ["(", inner @ .., ")"] => value(inner),
        [word] => word.parse().ok().or_else(|| value(macros.get(word)?.as_ref()?)),
        _ => None,
    }
}

#[test]
fn only_branches_that_are_certainly_dead_are_left_out() {
    let source = "#define N 2\n#if N > 1 && !defined( M )\na\n#elif 1\nb\n#else\nc\n#endif\n\
                  #ifdef GL_EXT_x\n#define M\n#endif\n#ifdef M\nd\n#else\ne\n#endif\n#ifndef N\nf\n#endif";
    let code: Vec<_> = compiled_lines(source).into_iter().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(code, ["a", "d", "e"]);
}
