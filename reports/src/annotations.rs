//! GitHub's annotations: each failure beside the changed line that most likely caused it.

use crate::Report;
use crate::outline::{Outline, Status};
use crate::text::{clipped, visible};

/// GitHub shows no more errors of one step.
const MOST: usize = 10;

fn escaped(text: &str, signs: &[char]) -> String {
    let spell = |c: char| if signs.contains(&c) { format!("%{:02X}", c as u32) } else { c.into() };
    visible(&clipped(text, 600)).chars().map(spell).collect()
}

/// Workflow commands, a line each. They need no token, so a pull request from a fork gets them too.
pub fn annotations(report: &Report) -> Vec<String> {
    let outline = Outline::of(report);
    let failed = outline.select(|entry| entry.status == Status::Fail);
    let commands = failed.into_iter().filter_map(|entry| {
        let source = entry.line.as_ref()?;
        let line = source.line.map(|line| format!(",line={line}")).unwrap_or_default();
        let message = escaped(&format!("{}. {} {}", entry.headline, entry.place, entry.advice), &['%']);
        Some(format!(
            "::error file={}{line},title=ground-gate::{message}",
            escaped(&source.path, &['%', ':', ','])
        ))
    });
    commands.take(MOST).collect()
}
