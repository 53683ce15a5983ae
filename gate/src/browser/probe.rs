//! Joins the probe's modules into the one script that runs before any of a page's own.

use std::sync::LazyLock;

use ground_gate_scenes::{Case, Emulate, NamedBuffer};
use include_dir::{Dir, include_dir};
use regex::Regex;
use serde::{Deserialize, Serialize};

static MODULES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/browser/probe");

/// The probe, in an expression.
pub const PROBE: &str = "window[Symbol.for('ground-gate')]";
/// The binding through which the probe tells the gate things.
pub const BINDING: &str = "__groundGateTell";

/// A number that the probe can scale.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Knob {
    Uniform {
        uniform: String,
    },
    /// The `nth` float literal of every line of shader source with this text.
    Literal {
        line: String,
        nth: usize,
        literal: String,
    },
}

#[derive(Debug, Clone, Serialize)]
pub struct Scaling {
    pub knob: Knob,
    pub factor: f64,
}

/// What a load is for.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Purpose {
    /// Buffers will be captured, so each drawn canvas is kept.
    pub pictures: bool,
    pub time_passes: bool,
    /// A busy-wait on the clock takes real time.
    pub real_spin: bool,
    /// List the knobs that the page uses.
    pub survey: bool,
    pub scaling: Option<Scaling>,
}

#[derive(Serialize)]
struct Settings<'a> {
    emulate: &'a Emulate,
    masks: &'a [String],
    buffers: &'a [NamedBuffer],
    #[serde(flatten)]
    purpose: &'a Purpose,
}

/// An injected script cannot import, so the modules share one scope, each after those that it imports.
static BUNDLE: LazyLock<String> = LazyLock::new(|| {
    let syntax = Regex::new(r#"(?ms)^import \{.*?\} from "\./(.*?)";$|^export "#).expect("a valid pattern");
    let mut bundle = String::new();
    append("main.js", &syntax, &mut Vec::new(), &mut bundle);
    bundle
});

fn append(name: &'static str, syntax: &Regex, done: &mut Vec<&'static str>, bundle: &mut String) {
    if done.contains(&name) {
        return;
    }
    done.push(name);
    let source = MODULES.get_file(name).and_then(|file| file.contents_utf8()).expect("a module of the probe");
    for import in syntax.captures_iter(source).filter_map(|found| found.get(1)) {
        append(import.as_str(), syntax, done, bundle);
    }
    bundle.push_str(&syntax.replace_all(source, ""));
}

pub fn script(case: &Case, emulate: &Emulate, purpose: &Purpose) -> String {
    let settings =
        serde_json::json!(Settings { emulate, masks: &case.masks, buffers: &case.buffers, purpose });
    format!("((settings) => {{\n'use strict';\n{}}})({settings});", *BUNDLE)
}
