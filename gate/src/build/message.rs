//! Finds trailers in the middle of a commit message, where a squash merge leaves them and git does not look.

use std::sync::LazyLock;

use regex::Regex;

const INDENT: &str = "    ";

static TRAILER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([A-Za-z0-9-]+)[ \t]*:(.*)$").expect("a valid expression"));
/// One commit as `git merge --squash` quotes it: a header, then its message, indented.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^commit [0-9a-f]{40,64}\b.*\n(?:[A-Z]\w*: .*\n)+((?:(?:    .*)?\n)+)")
        .expect("a valid expression")
});

static FOR_THE_GATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^[\s*>-]*(gate-[a-z].*)").expect("a valid expression"));

/// With those of fenced blocks left empty.
fn unfenced_lines(message: &str) -> Vec<&str> {
    let mut fenced = false;
    let lines = message.lines().map(|line| {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        fenced ^= is_fence;
        if fenced || is_fence { "" } else { line.trim_end() }
    });
    lines.collect()
}

/// The keys and values of each paragraph that is all trailers. A mention in a sentence, in a fenced block or in an
/// indented example declares nothing.
pub fn squashed_trailers(message: &str) -> Vec<(String, String)> {
    let lines = unfenced_lines(message);
    let paragraphs = lines.split(|line| line.is_empty()).skip(1);
    let mut found = Vec::from_iter(paragraphs.filter_map(trailers).flatten());
    for quoted in QUOTED.captures_iter(&(lines.join("\n") + "\n\n")) {
        let inner: Vec<_> = quoted[1].lines().map(|line| line.strip_prefix(INDENT).unwrap_or(line)).collect();
        found.extend(squashed_trailers(inner.join("\n").trim_start()));
    }
    found
}

/// The lines that begin with `Gate-`, behind any indent or bullet.
pub fn lines_for_the_gate(message: &str) -> Vec<String> {
    message.lines().filter_map(|line| Some(FOR_THE_GATE.captures(line)?[1].trim_end().into())).collect()
}

/// Whether `message` lists a commit with this subject, as a squash does.
pub fn lists(message: &str, subject: &str) -> bool {
    message.lines().skip(1).any(|line| line.trim().trim_start_matches("* ") == subject.trim())
}

/// Whether it is a squash that lists a commit which came after one with a trailer for the gate.
pub fn goes_on_after_declaring(message: &str) -> bool {
    let lines = || message.lines().skip(1);
    let is_plain = |line: &&str| !FOR_THE_GATE.is_match(line);
    // GitHub lists the oldest first, and git the newest.
    let quoted = Vec::from_iter(QUOTED.captures_iter(message).map(|it| it[1].to_owned()));
    lines().skip_while(is_plain).any(|line| line.starts_with("* "))
        || quoted.iter().skip(1).any(|inner| !inner.lines().all(|line| is_plain(&line)))
}

/// The keys and unfolded values of a paragraph, unless it has any other line.
fn trailers(paragraph: &[&str]) -> Option<Vec<(String, String)>> {
    let mut found: Vec<(String, String)> = Vec::new();
    for line in paragraph.iter().filter(|line| !line.starts_with("(cherry picked from commit ")) {
        if line.starts_with([' ', '\t']) {
            found.last_mut()?.1 += &format!(" {}", line.trim());
        } else {
            let parts = TRAILER.captures(line)?;
            found.push((parts[1].into(), parts[2].trim().into()));
        }
    }
    Some(found)
}
