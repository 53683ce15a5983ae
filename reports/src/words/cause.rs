//! The line for each cause, and the sentence for how much changed.

use std::fmt::{Display, Formatter, Result};

use crate::outline::figures::{counted, percent};
use crate::{Cause, CauseKind, Extent, Source};

/// Side by side, a change of up to so many 8-bit levels is hard to see, and of up to the second easy to miss.
const SLIGHT_LEVELS: [f64; 2] = [8.0, 24.0];

/// An element may have no text of its own.
fn before_comma(value: &str) -> String {
    if value == "\"\"" { String::new() } else { format!("{value}, ") }
}

impl Display for Cause {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let (noun, counted_in) = match self.kind {
            CauseKind::Moved => return write!(f, "Only moved: {}", self.subject),
            CauseKind::Uniform => ("Uniform", "draw"),
            CauseKind::Shader => ("Shader", "draw"),
            CauseKind::Texture => ("Texture", "draw"),
            CauseKind::Buffer => ("Buffer", "draw"),
            CauseKind::State => ("State", "draw"),
            CauseKind::Draws => ("Draws:", "draw"),
            CauseKind::Text => ("Text of", "element"),
            CauseKind::Style => ("Style", "element"),
            CauseKind::Image => ("Image", "element"),
            CauseKind::Font => ("Font", "element"),
            CauseKind::Attribute => ("Attribute", "element"),
            CauseKind::Element => ("Element", "element"),
            CauseKind::Size => ("Size of", "element"),
        };
        write!(f, "{noun} {}", self.subject)?;
        match (&self.base, &self.candidate) {
            (Some(base), Some(candidate)) => write!(f, " {base} -> {candidate}"),
            (Some(base), None) => write!(f, " {}only in the base", before_comma(base)),
            (None, Some(candidate)) => write!(f, " {}only in the candidate", before_comma(candidate)),
            (None, None) if self.kind == CauseKind::Draws => Ok(()),
            (None, None) => f.write_str(" changed"),
        }?;
        self.within.iter().try_for_each(|within| write!(f, ", in {within}"))?;
        let place = self.source.as_ref().map(Source::to_string).or(self.place.clone());
        place.iter().try_for_each(|place| write!(f, ", at {place}"))?;
        if self.count > 1 { write!(f, " ({})", counted(self.count, counted_in)) } else { Ok(()) }
    }
}

impl Cause {
    /// As one would tell a colleague, with no place and no count.
    pub fn headline(&self) -> String {
        let element = self.element.as_deref().map(|words| match words.strip_prefix("the ") {
            Some(rest) => format!("The {rest}"),
            None => words.to_owned(),
        });
        let value = |text: &String| super::colour::named(text).unwrap_or_else(|| text.clone());
        let property = self.properties();
        match (self.kind, element, self.base.as_ref().map(value), self.candidate.as_ref().map(value)) {
            (CauseKind::Element, Some(it), None, _) => format!("{it} is new"),
            (CauseKind::Element, Some(it), ..) => format!("{it} is gone"),
            (CauseKind::Text, _, Some(old), Some(new)) => format!("The text {old} now reads {new}"),
            (CauseKind::Style, Some(it), Some(old), Some(new)) => {
                format!("{it}: {property} went from {old} to {new}")
            }
            (CauseKind::Style, Some(it), None, Some(new)) => format!("{it}: {property} is now {new}"),
            (CauseKind::Style, Some(it), Some(old), None) => format!("{it}: {property} is no longer {old}"),
            _ => Self { within: None, place: None, source: None, count: 1, ..self.clone() }.to_string(),
        }
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(&self.path)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

impl Display for Extent {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.brightness.filter(|change| self.one_way && *change != 0.0) {
            Some(change) if change > 9.0 => f.write_str("Much brighter"),
            Some(change) => {
                write!(f, "{} {}", percent(change.abs()), if change > 0.0 { "brighter" } else { "darker" })
            }
            None => f.write_str("Changed"),
        }?;
        match self.regions {
            _ if self.share > 0.8 => f.write_str(" all over"),
            count @ 1..=3 => write!(f, " in {}", ["one region", "two regions", "three regions"][count - 1]),
            count => write!(f, " in {count} regions"),
        }?;
        let seen = match self.most_levels {
            levels if levels < 1.0 => "too slight for a screen to show",
            levels if levels <= SLIGHT_LEVELS[0] => "hard to see",
            levels if levels <= SLIGHT_LEVELS[1] => "easy to miss",
            _ => "plain to see",
        };
        write!(f, "; {seen}.")
    }
}
