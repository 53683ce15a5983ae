//! Errors in a config or a selection, and the suggestions that go with them.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no config at {}: write one with `ground-gate init`, or name one with --config", .0.display())]
    Missing(PathBuf),
    #[error("cannot read {} as UTF-8 text", path.display())]
    Unreadable { path: PathBuf, source: std::io::Error },
    #[error("{}: {problem}", path.display())]
    Invalid { path: PathBuf, problem: String },
    #[error("{0}")]
    Selection(String),
}

/// The closest of `known`, if it is close enough to be what was meant.
pub(crate) fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |known: &str| strsim::jaro_winkler(&name.to_lowercase(), &known.to_lowercase());
    (known.into_iter().filter(|known| likeness(known) > 0.8))
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Says that there is no `kind` called `name`, and what there is.
pub fn unknown_name<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 40;
    let known: Vec<&str> = known.into_iter().collect();
    let next = match closest(name, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if known.is_empty() => "the config has none".into(),
        None if known.len() > MOST_LISTED => "`ground-gate list` prints them".into(),
        None => format!("choose from {}", known.join(", ")),
    };
    format!("there is no {kind} `{name}`: {next}")
}
