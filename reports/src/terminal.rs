//! The closing text of a run: what did not pass, then the verdict and the path of the report.

use std::path::Path;

use crate::outline::{Outline, Status};
use crate::text::clipped;
use crate::{Report, plain};

const MAX_CHARS: usize = 2000;

/// Its last line is the verdict and `report_md`, with no line break after it.
pub fn summary(report: &Report, report_md: &Path) -> String {
    let outline = Outline::of(report);
    let mut lines = Vec::new();
    for entry in outline.select(|entry| entry.status <= Status::Incomplete) {
        lines.push(format!("{} {} {}", entry.status.word(), entry.suite.noun(), entry.title()));
        for reason in [&entry.gist].into_iter().chain(entry.reasons.iter().skip(1)) {
            lines.extend(clipped(reason, MAX_CHARS).lines().map(|line| format!("    {line}")));
        }
    }
    lines.extend(
        outline.facts.iter().filter(|fact| fact.name == "Wins").map(|fact| format!("wins: {}", fact.text)),
    );
    let unrun = outline.facts.iter().filter(|fact| fact.name.ends_with("never ran"));
    lines.extend(unrun.map(|fact| format!("never ran: {}", fact.text)));
    lines.extend(outline.gaps.iter().map(|gap| format!("INCOMPLETE run: {gap}")));
    lines.extend(outline.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.push(outline.tally);
    lines.push(format!("{} {}", report.verdict, report_md.display()));
    lines.iter().map(|line| plain(line)).collect::<Vec<_>>().join("\n")
}
