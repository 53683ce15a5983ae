//! The values that must not reach a log, a report or the terminal.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use base64::prelude::*;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;

use crate::text::pattern;

/// The variables that hold headers for a protected base and candidate, a line each.
pub const HEADERS: [&str; 2] = ["GROUND_GATE_BASE_HEADER", "GROUND_GATE_CAND_HEADER"];
const MASK: &[u8] = b"***";
/// Anything shorter is in ordinary text too.
const SHORTEST: usize = 6;

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|AUTHORIZATION|COOKIE|WEBHOOK|PRIVATE|(API|ACCESS)KEY",
        r"|(^|_)(KEYS?|PASS|AUTH|PAT|DSN|HOOK|SALT|JWT)(_|$)|_PWD"
    ))
});
static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^/\s:@]*:([^/\s@]+)@"));
static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S+))"#));

/// Long, and of both cases and digits, as a generated key is.
fn looks_random(value: &str) -> bool {
    let kinds = [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
    value.len() >= 20
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_+=".contains(&byte))
        && kinds.iter().all(|kind| value.as_bytes().iter().any(kind))
}

/// Each secret in every spelling that is looked for, the longest first.
#[derive(Clone, Default)]
pub struct Secrets(Vec<Vec<u8>>);

impl Secrets {
    /// Those of the environment, of `more` variables, and of any of `files` that is like `.env`.
    pub fn find<'a>(more: impl IntoIterator<Item = (&'a String, &'a String)>, files: &[PathBuf]) -> Self {
        let own = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let mut variables =
            Vec::from_iter(own.chain(more.into_iter().map(|(name, value)| (name.clone(), value.clone()))));
        let holds_variables = |file: &&PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            name.contains(".env") || name == ".npmrc" || name == ".dev.vars"
        };
        for bytes in files.iter().filter(holds_variables).filter_map(|file| std::fs::read(file).ok()) {
            for found in ASSIGNMENT.captures_iter(&String::from_utf8_lossy(&bytes)) {
                let (_, [name, value]) = found.extract();
                variables.push((name.into(), value.into()));
            }
        }
        Self::among(&variables)
    }

    fn among(variables: &[(String, String)]) -> Self {
        let mut values = BTreeSet::new();
        for (name, value) in variables {
            let is_path = value.starts_with('/') && std::fs::exists(value).unwrap_or(false);
            if SECRET_NAME.is_match(name) && !is_path || looks_random(value) {
                // A key of several lines may be printed with other line ends, and a header without its scheme.
                values.extend(value.lines().chain([value.as_str()]).map(str::trim));
                values.extend(["Bearer ", "Basic "].iter().filter_map(|scheme| value.strip_prefix(scheme)));
            }
            if HEADERS.contains(&name.as_str()) {
                let headers = value.lines().filter_map(|line| Some(line.split_once(':')?.1.trim()));
                let words = headers.clone().flat_map(|header| header.split([' ', ';']));
                let words = words.map(|word| {
                    word.split_once('=').filter(|(_, it)| it.len() > 1).map_or(word, |(_, it)| it)
                });
                values.extend(words.filter(|word| *word != "Bearer").chain(headers));
            }
            values.extend(URL_PASSWORD.captures_iter(value).map(|found| found.extract::<1>().1[0]));
        }
        let spellings = values.into_iter().filter(|value| value.len() >= SHORTEST).flat_map(|value| {
            let in_json = serde_json::Value::from(value).to_string();
            let in_url = String::from_iter(url::form_urlencoded::byte_serialize(value.as_bytes()));
            let encoded = utf8_percent_encode(value, NON_ALPHANUMERIC).to_string();
            let in_shell = value.replace('\'', r"'\''");
            // Its last letters depend on what follows.
            let in_base64 = BASE64_STANDARD.encode(&value.as_bytes()[..value.len() / 3 * 3]);
            [value.into(), in_json[1..in_json.len() - 1].into(), in_url, encoded, in_shell, in_base64]
        });
        let mut spellings = Vec::from_iter(BTreeSet::from_iter(spellings.map(String::into_bytes)));
        spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        Self(spellings)
    }

    pub fn mask(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.drain(&mut text.as_bytes().to_vec(), true)).into()
    }

    /// Takes the bytes of `stream`, masked. Until it has `ended`, a tail that may begin a secret is left in it.
    pub fn drain(&self, stream: &mut Vec<u8>, ended: bool) -> Vec<u8> {
        let (mut masked, mut at) = (Vec::with_capacity(stream.len()), 0);
        while let rest @ [first, ..] = &stream[at..] {
            let mut secrets = self.0.iter().filter(|secret| secret[0] == *first);
            match secrets.find(|secret| rest.starts_with(secret) || !ended && secret.starts_with(rest)) {
                Some(secret) if secret.len() > rest.len() => break,
                Some(secret) => {
                    masked.extend(MASK);
                    at += secret.len();
                }
                None => {
                    masked.push(*first);
                    at += 1;
                }
            }
        }
        stream.drain(..at);
        masked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets() -> Secrets {
        let variables = [
            ("CMS_TOKEN", "made-up/token"),
            ("DATABASE_URL", "postgres://site:made-up-password@db/site"),
            ("SPACE", "MadeUp0123456789MadeUp"),
            ("SSH_KEY", "first made-up line\nsecond made-up line"),
            ("USE_AUTH", "true"),
            ("GIT_AUTHOR_NAME", "Author"),
        ];
        Secrets::among(&variables.map(|(name, value)| (name.into(), value.into())))
    }

    #[test]
    fn secrets_are_known_by_name_shape_and_place_and_in_each_spelling() {
        let text = "made-up/token made-up%2Ftoken bWFkZS11cC90b2tlbg== site:made-up-password@db \
                    MadeUp0123456789MadeUp second made-up line, true Author";
        assert_eq!(secrets().mask(text), "*** *** ***bg== site:***@db *** ***, true Author");
    }

    #[test]
    fn a_secret_is_masked_wherever_its_stream_is_cut() {
        let text = b"Using made-up/token, made";
        for cut in 0..text.len() {
            let mut stream = text[..cut].to_vec();
            let first = secrets().drain(&mut stream, false);
            stream.extend(&text[cut..]);
            assert_eq!([first, secrets().drain(&mut stream, true)].concat(), b"Using ***, made");
        }
    }
}
