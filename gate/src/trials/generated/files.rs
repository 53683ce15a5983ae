//! Tells which numbers come from some of a site's files. A shader reaches the GPU as a string that names no file,
//! so they are known by their text.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use regex::Regex;

use crate::build;
use crate::load::ShaderValue;
use crate::suites::checks::files::Globs;

/// The characters at a literal that must be in a file, if a script put its line together from pieces.
const PIECE: usize = 20;

/// The text of the built files that the globs match.
pub(super) struct Files {
    text: String,
    /// Without white space, which a bundler changes.
    packed: String,
}

impl Files {
    pub fn read(site: &Path, patterns: &[String]) -> Result<Self> {
        let mut text = String::new();
        for pattern in patterns {
            let (globs, mut matched) = (Globs::new(std::slice::from_ref(pattern), &[])?, false);
            for entry in build::walk(site) {
                let entry = entry?;
                if entry.path().is_file()
                    && globs.matches(&entry.path().strip_prefix(site)?.to_string_lossy())
                {
                    matched = true;
                    text += &String::from_utf8_lossy(&fs::read(entry.path())?);
                }
            }
            ensure!(
                matched,
                "--files: no built file is {pattern:?}. Give a glob from the root of the built site"
            );
        }
        Ok(Self::of(&text))
    }

    fn of(text: &str) -> Self {
        let text =
            ["\\n", "\\r", "\\t"].iter().fold(text.to_owned(), |text, escape| text.replace(escape, " "));
        Self { packed: packed(&text), text }
    }

    /// Whether the files declare the uniform, or have the literal's line.
    pub fn hold(&self, value: &ShaderValue) -> bool {
        match value {
            ShaderValue::Uniform { uniform } => {
                let name = regex::escape(uniform.split(['.', '[']).next().unwrap_or_default());
                Regex::new(&format!(r"\buniform\s[^;()]*\b{name}\s*[;,\[]"))
                    .is_ok_and(|it| it.is_match(&self.text))
            }
            ShaderValue::Literal { line, literal, .. } => {
                // A minifier may drop a comment, and a script may supply the literal itself.
                let line = packed(line.split("//").next().unwrap_or_default());
                let touching = |(at, _): (usize, &str)| at.saturating_sub(PIECE)..=at + literal.len();
                let mut pieces =
                    line.match_indices(literal).flat_map(touching).filter_map(|at| line.get(at..at + PIECE));
                self.packed.contains(&line) || pieces.any(|piece| self.packed.contains(piece))
            }
        }
    }
}

fn packed(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn a_number_is_found_in_a_bundle_and_in_a_template() {
    let files = Files::of(
        r#"a="uniform vec3 sun,\n\tlamps[2];\nx\t=\ty*0.5;";b=`const float CLOUD_DENSITY = ${d};`;moon=1;"#,
    );
    let literal = |line: &str, literal: &str| ShaderValue::Literal {
        line: line.into(),
        nth: 0,
        literal: literal.into(),
    };
    let uniform = |name: &str| ShaderValue::Uniform { uniform: name.into() };
    let held = [
        literal("x = y * 0.5; // half", "0.5"),
        literal("const float CLOUD_DENSITY = 2.25;", "2.25"),
        uniform("sun"),
        uniform("lamps[1].colour"),
    ];
    let others = [
        literal("x = z * 0.5;", "0.5"),
        literal("const float FOG = 2.25;", "2.25"),
        uniform("moon"),
        uniform("su"),
    ];
    assert_eq!(held.map(|value| files.hold(&value)), [true; 4]);
    assert_eq!(others.map(|value| files.hold(&value)), [false; 4]);
}
