//! Small helpers for text.

/// An expression that the gate's own code spells.
pub fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("a valid expression")
}
