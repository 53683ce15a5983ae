//! A vendored file must equal its upstream at the commit that its first line names.

use anyhow::Result;
use ground_gate_scenes::Pin;

use super::Tree;
use super::tree::{Finding, Unseen, without_bom};
use crate::build::Repo;

pub fn verify(pin: &Pin, tree: &Tree) -> Result<Finding> {
    let Pin { file, checkout, path } = pin;
    let (repo, source) = tree.source()?;
    let vendored = repo.read(source, file)?.ok_or_else(|| Unseen(format!("there is no file {file}")))?;
    let vendored = lines(&vendored);
    let (header, body) = vendored.split_first().map_or((&[][..], &[][..]), |(header, body)| (header, body));
    let header = String::from_utf8_lossy(header);

    let commit = match (named_commit(&header), checkout.is_empty()) {
        (Some(commit), false) => commit,
        (Some(commit), true) => {
            let advice = "name a checkout of its upstream in the config";
            return Err(Unseen(format!("{file} is pinned to {commit:.7}: {advice}")).into());
        }
        (None, false) => {
            let failure = format!("the first line of {file} names no commit");
            return Ok(Finding::judged("no pin".to_owned(), Some(failure), Vec::new()));
        }
        (None, true) => {
            let reason = format!("{file} is not vendored: its first line names no commit");
            return Ok(Finding { inapplicable: Some(reason), ..Finding::default() });
        }
    };

    let upstream = Repo::open(&repo.root().join(checkout)).map_err(|_| {
        Unseen(format!("{checkout} is not a git checkout: clone the upstream of {file} there"))
    })?;
    let pinned = upstream
        .resolve(commit)
        .map_err(|_| Unseen(format!("{checkout} lacks the commit {commit}: run `git fetch` there")))?;
    let Some(original) = upstream.read(&pinned, path)? else {
        let failure = format!("{checkout} has no {path} at {commit:.7}");
        return Ok(Finding::judged(format!("not in {commit:.7}"), Some(failure), Vec::new()));
    };

    let original = lines(&original);
    Ok(match (0..body.len().max(original.len())).find(|&at| body.get(at) != original.get(at)) {
        None => Finding::judged(format!("equal at {commit:.7}"), None, Vec::new()),
        Some(at) => {
            let failure = format!("{file}:{} differs from {path} at {commit:.7}", at + 2);
            Finding::judged(format!("differs from {commit:.7}"), Some(failure), Vec::new())
        }
    })
}

/// Git may store one copy with CRLF and the other without.
fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    let lines = without_bom(bytes).split(|&byte| byte == b'\n');
    lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect()
}

/// The longest word that could be a commit's id.
fn named_commit(line: &str) -> Option<&str> {
    let words = line.split(|letter: char| !letter.is_alphanumeric());
    let ids = words.filter(|word| word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit()));
    ids.max_by_key(|id| id.len())
}
