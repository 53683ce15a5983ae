//! What the connections to all browsers share.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::LazyLock;
use std::time::Instant;

use ground_gate_reports::plain;
use regex::Regex;

/// With `GROUND_GATE_DEBUG=protocol`, writes the start of each message to standard error.
pub fn log(direction: &str, session: Option<&str>, name: &dyn Display, body: &dyn Display) {
    static SINCE: LazyLock<Option<Instant>> = LazyLock::new(|| {
        std::env::var("GROUND_GATE_DEBUG").is_ok_and(|topic| topic == "protocol").then(Instant::now)
    });
    if let Some(since) = *SINCE {
        let (seconds, session, body) =
            (since.elapsed().as_secs_f64(), session.unwrap_or("browser"), body.to_string());
        eprintln!("{seconds:8.3} {session:.7} {direction} {name} {}", plain(&format!("{body:.400}")));
    }
}

/// A page's text can hold half of a surrogate pair, which JSON parsers refuse. Its error must still be heard.
pub fn without_surrogates(json: &str) -> Cow<'_, str> {
    static SURROGATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\\ud[89a-f][0-9a-f]{2}").expect("a valid pattern"));
    SURROGATE.replace_all(json, r"\ufffd")
}
