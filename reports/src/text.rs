//! Keeps text from pages, configs and commits inert in terminals, CI logs, Markdown and URLs.

/// One line that is safe in a terminal and a CI log: control and bidirectional characters are spelt out, and
/// workflow commands are broken by a backslash.
pub fn plain(text: &str) -> String {
    defused(&visible(text))
}

/// One line that is inert anywhere in Markdown, table cells included. Only what could be markup is escaped, so
/// the source stays readable and searchable.
pub fn markdown_text(text: &str) -> String {
    let text = visible(text);
    let text = text.trim();
    let marker = block_marker(text);
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let (before, after) = (text[..at].chars().next_back(), rest.chars().next());
        let between = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let escaped = match c {
            '`' | '|' => true,
            '\\' => after.is_none_or(|next| next.is_ascii_punctuation()),
            '*' => !between(|c| c == ' '),
            '_' => !between(char::is_alphanumeric),
            '(' => before == Some(']'),
            '#' if before == Some(' ') && rest.bytes().all(|byte| byte == b'#') => true,
            '~' | '$' => text.find(c) != text.rfind(c),
            _ => marker == Some(at),
        };
        match c {
            '<' if !matches!(after, Some(' ' | '=')) => out.push_str("&lt;"),
            '&' if starts_with_entity_name(rest) => out.push_str("&amp;"),
            // GitHub notifies `@name` even after a backslash, but not across a word joiner.
            '@' if !before.is_some_and(char::is_alphanumeric) && after.is_some_and(char::is_alphabetic) => {
                out.push_str("@&#8288;");
            }
            // It would link to the issue of that number, and leave a trace there.
            '#' if !escaped && after.is_some_and(|c| c.is_ascii_digit()) && is_whole_number(rest) => {
                out.push_str("#&#8288;");
            }
            _ if escaped => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    defused(&out)
}

/// A fenced Markdown block that no line of `text` can close.
pub(crate) fn code_block(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let lines: Vec<_> = text.lines().map(plain).collect();
    format!("{fence}{language}\n{}\n{fence}", lines.join("\n"))
}

/// A file of the report as a URL that can only be relative.
pub(crate) fn url(path: &str) -> String {
    let encoded = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.trim_start_matches('/').bytes().map(encoded).collect()
}

/// At most `limit` characters, then an ellipsis.
pub(crate) fn clipped(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Spells out the characters that move the cursor, break the line, reorder text or are not valid in XML.
pub(crate) fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders || matches!(c, '\u{fffe}' | '\u{ffff}') {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// Markdown drops the added backslashes again. `a::before` is no command, and is left alone.
fn defused(line: &str) -> String {
    let mut out = String::with_capacity(line.len());
    for c in line.chars() {
        let opens_command = match c {
            ':' => out.strip_suffix(':').is_some_and(|head| !head.ends_with(char::is_alphanumeric)),
            '[' => out.ends_with("##") || out.ends_with("##vso") || out.ends_with("##teamcity"),
            _ => false,
        };
        if opens_command {
            out.push('\\');
        }
        out.push(c);
    }
    out
}

/// The place of the character that would open a heading, quote, list, rule or link definition.
fn block_marker(text: &str) -> Option<usize> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let opens = match &text.as_bytes()[digits..] {
        [b'.' | b')'] | [b'.' | b')', b' ', ..] => digits > 0,
        [b'-' | b'+', next, ..] if next.is_ascii_alphanumeric() => false,
        [b'#' | b'>' | b'[' | b'=' | b'-' | b'+', ..] => digits == 0,
        _ => false,
    };
    opens.then_some(digits)
}

fn starts_with_entity_name(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c == '#' || c.is_ascii_alphanumeric());
    rest.len() < text.len() && rest.starts_with(';')
}

fn is_whole_number(text: &str) -> bool {
    !text.starts_with('0')
        && !text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(char::is_alphabetic)
}
