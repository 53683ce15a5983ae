//! Pairs the buffers of two captures, scores those that differ, and holds them to a class.

use ground_gate_reports::{BufferFacts, BufferRow, Class, Elements, Limits};
use ground_gate_scenes::Case;

use crate::browser::{Capture, Captured, Role};
use crate::judge;

/// A row for each buffer of either capture: the judged ones, then the passes.
pub fn pair(base: &Capture, cand: &Capture, case: &Case) -> Vec<BufferRow> {
    let repassed = only_passes_changed(base, cand);
    let mut rows = Vec::new();
    for passes in [false, true] {
        let of_kind = |capture: &'_ Capture| -> Vec<Captured> {
            capture.buffers.iter().filter(|buffer| (buffer.role == Role::Pass) == passes).cloned().collect()
        };
        let (base, cand) = (of_kind(base), of_kind(cand));
        let new = cand.iter().filter(|buffer| base.iter().all(|old| old.name != buffer.name));
        for Captured { name, role, .. } in base.iter().chain(new) {
            let [base, cand] = [&base, &cand].map(|side| side.iter().find(|buffer| buffer.name == *name));
            let judged = !(passes || repassed && *role == Role::Float);
            let changed =
                base.zip(cand).filter(|(base, cand)| judged && base.facts.checksum != cand.facts.checksum);
            let score = changed.and_then(|(base, cand)| {
                judge::score(base.pixels.as_ref()?, cand.pixels.as_ref()?, pick_node(case, name))
            });
            let [base, candidate] = [base, cand].map(|side| side.map(|buffer| buffer.facts.clone()));
            rows.push(BufferRow { name: name.clone(), judged, base, candidate, score, pictures: None });
        }
    }
    rows
}

fn pick_node(case: &Case, buffer: &str) -> Option<[bool; 4]> {
    let channels = case.buffers.iter().find(|named| named.name == buffer)?.pick_node.as_ref()?;
    Some(['r', 'g', 'b', 'a'].map(|channel| channels.contains(channel)))
}

/// A pass added or removed can make another target the last float one. That is no change if all else is the same,
/// and the shorter chain's float targets are still there, unchanged, in the longer.
pub fn only_passes_changed(base: &Capture, cand: &Capture) -> bool {
    let (shorter, longer) = if base.passes < cand.passes { (base, cand) } else { (cand, base) };
    let finals = |capture: &Capture| -> Vec<BufferFacts> {
        capture
            .judged()
            .filter(|buffer| buffer.role != Role::Float)
            .map(|buffer| buffer.facts.clone())
            .collect()
    };
    let mut floats = shorter.buffers.iter().filter(|buffer| buffer.role == Role::Float);
    base.passes != cand.passes
        && finals(base) == finals(cand)
        && floats.all(|float| longer.buffers.iter().any(|buffer| buffer.facts == float.facts))
}

/// The first pass, in the order drawn, whose contents the other build has nowhere.
pub fn first_diverged(base: &Capture, cand: &Capture) -> Option<String> {
    let missing_from = |own: &Capture, other: &Capture| {
        let drawn = |role| own.buffers.iter().filter(move |buffer| buffer.role == role);
        let mut in_order = drawn(Role::Pass).chain(drawn(Role::Canvas));
        in_order
            .find(|pass| other.buffers.iter().all(|buffer| buffer.facts != pass.facts))
            .map(|pass| pass.name.clone())
    };
    missing_from(cand, base).or_else(|| missing_from(base, cand))
}

/// A sentence for each way in which judged buffers break the class.
pub fn class_reasons(buffers: &[BufferRow], class: Class, limits: &Limits) -> Vec<String> {
    let mut reasons = Vec::new();
    for row in buffers.iter().filter(|row| row.differs()) {
        let clauses = match (&row.base, &row.candidate) {
            (Some(base), Some(cand)) => {
                let pixels = match &row.score {
                    Some(score) => judge::breaches(score, base.format, class, limits),
                    None if shape(base) != shape(cand) => {
                        vec![format!(
                            "it is {} in the base and {} in the candidate",
                            shape(base),
                            shape(cand)
                        )]
                    }
                    None if base.checksum != cand.checksum => vec!["its contents differ".into()],
                    None => Vec::new(),
                };
                counts(base.elements, cand.elements).into_iter().chain(pixels).collect()
            }
            (Some(_), None) => vec!["only the base has this buffer".into()],
            (None, _) => vec!["only the candidate has this buffer".into()],
        };
        if !clauses.is_empty() {
            reasons.push(format!("{}: {}.", row.name, clauses.join("; ")));
        }
    }
    reasons
}

fn shape(facts: &BufferFacts) -> String {
    format!("{}x{} {:?}", facts.width, facts.height, facts.format).to_lowercase()
}

fn counts(base: Elements, cand: Elements) -> Option<String> {
    let kinds = [
        ("points", base.points, cand.points),
        ("lines", base.lines, cand.lines),
        ("triangles", base.triangles, cand.triangles),
    ];
    let changed = kinds.into_iter().filter(|(_, base, cand)| base != cand);
    let changes: Vec<_> = changed.map(|(kind, base, cand)| format!("{base} {kind} became {cand}")).collect();
    (base != cand)
        .then(|| format!("the drawn elements differ ({}), which no class allows", changes.join(", ")))
}
