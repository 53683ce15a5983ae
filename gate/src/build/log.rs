//! Quotes what a build or git printed, for an error message.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

const TAIL_BYTES: u64 = 8192;
const TAIL_LINES: usize = 20;

/// The end of the log at `path`, quoted.
pub fn tail(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(quote(&bytes))
}

/// The last lines of `output`, each on a new line behind a bar and without control codes, so that neither a
/// terminal nor a CI runner takes one for a command.
pub fn quote(output: &[u8]) -> String {
    let colours = regex::Regex::new(r"\x1b\[[0-9;]*[A-Za-z]").expect("a valid expression");
    let text = String::from_utf8_lossy(output);
    let text = colours.replace_all(&text, "");
    let lines: Vec<_> = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(TAIL_LINES)..];
    last.iter().flat_map(|line| ["\n  | ".to_owned(), line.replace(char::is_control, " ")]).collect()
}
