//! What a build or git printed: kept without its secrets, and quoted for an error message.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, PipeWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::LazyLock;

use ground_gate_reports::plain;
use regex::Regex;
use tokio::sync::oneshot;

use crate::secrets::Secrets;
use crate::text::pattern;

const MOST_BYTES_READ: u64 = 4 << 20;
const LAST_LINES: usize = 12;
const MOST_ERRORS: usize = 4;
const LINES_AFTER_ERROR: usize = 3;
const LONGEST_LINE: usize = 300;

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[A-Za-z]"));
static STACK_FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s+(at|from) .*(:\d+|\))"));
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(^|[\s\[(])(\w*(error|exception)|err!|fatal|failed|panicked|cannot|can't|could not|unable to)($|[\s:\]!,\[])",
        r"|not found|no such file|permission denied|[✘✖✗]"
    ))
});

/// A pipe whose bytes go to each of `files` as they come, masked. The receiver is told when it has been closed.
pub fn pipe_to(mut files: Vec<File>, secrets: Secrets) -> io::Result<(PipeWriter, oneshot::Receiver<()>)> {
    let (mut reader, writer) = crate::process::alone(io::pipe)?;
    let (tell, closed) = oneshot::channel();
    std::thread::spawn(move || {
        let (mut chunk, mut stream) = ([0; 1 << 14], Vec::new());
        loop {
            let count = reader.read(&mut chunk).unwrap_or(0);
            stream.extend(&chunk[..count]);
            let masked = secrets.drain(&mut stream, count == 0);
            // On a full disk the build is still read, so that it does not block.
            files.iter_mut().for_each(|file| drop(file.write_all(&masked)));
            if count == 0 {
                break tell.send(());
            }
        }
    });
    Ok((writer, closed))
}

/// The log at `path`, quoted.
pub fn excerpt(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MOST_BYTES_READ)))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(quote(&bytes))
}

/// The first errors of `output` and its last lines, each on a new line behind a bar. Neither a terminal nor a CI
/// runner takes one for a command.
pub fn quote(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    let text = COLOUR.replace_all(&text, "");
    let tells = |line: &&str| !line.trim().is_empty() && !STACK_FRAME.is_match(line);
    let lines = Vec::from_iter(text.split(['\n', '\r']).filter(tells));
    let is_error =
        |line: &str| ERROR.is_match(line) && !line.starts_with("$ ") && !line.to_lowercase().contains("warn");
    let errors = (0..lines.len()).filter(|&at| is_error(lines[at])).take(MOST_ERRORS);
    let around = errors.flat_map(|at| at.saturating_sub(1)..=at + LINES_AFTER_ERROR);
    let shown = BTreeSet::from_iter(around.chain(lines.len().saturating_sub(LAST_LINES)..lines.len()));
    let mut quoted = String::new();
    for (at, line) in lines.iter().enumerate().filter(|(at, _)| shown.contains(at)) {
        if at > 0 && !shown.contains(&(at - 1)) {
            quoted += "\n  | …";
        }
        let line = String::from_iter(line.chars().take(LONGEST_LINE)).replace(char::is_control, " ");
        quoted += &format!("\n  | {}", plain(&line));
    }
    quoted
}

#[test]
fn the_cause_is_quoted_however_much_follows_it() {
    let (before, frames) = ("npm warn failed to fund\n".repeat(40), "    at run (a.js:1:2)\n".repeat(40));
    let log =
        format!("{before}TypeError: no title\n  in post.md\n{frames}{}##vso[done]", "Tidying\n".repeat(40));
    let quoted = quote(log.as_bytes());
    assert!(quoted.contains("| TypeError: no title\n  |   in post.md") && quoted.ends_with(r"##vso\[done]"));
    assert!(quoted.lines().count() < 25 && !quoted.contains("a.js"), "{quoted}");
}
