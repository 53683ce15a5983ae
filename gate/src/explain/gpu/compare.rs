//! Goes through the aligned passes and draws of two builds, and notes what differs.

use std::collections::HashMap;

use ground_gate_reports::{Cause, CauseKind};

use super::findings::{Finding, Findings, Rank, Spot};
use super::shader::hash_of;
use super::trace::{Draw, FactKind, Pass, Trace};
use super::{align, values};

/// A draw that has no partner in the other build.
struct Lone<'a> {
    side: usize,
    draw: &'a Draw,
    spot: Spot<'a>,
}

struct Comparison<'a> {
    traces: [&'a Trace; 2],
    findings: Findings,
    lone: Vec<Lone<'a>>,
    /// By the hashes of two shaders.
    diffs: HashMap<[u64; 2], Vec<String>>,
}

/// The likeliest cause first.
pub(super) fn differences(traces: [&Trace; 2]) -> Vec<Finding> {
    if traces.iter().any(|trace| trace.passes.is_empty()) {
        return Vec::new();
    }
    let mut comparison =
        Comparison { traces, findings: Findings::default(), lone: Vec::new(), diffs: HashMap::new() };
    let passes = align::passes(traces);
    for &[old, new] in &passes.pairs {
        comparison.passes([&traces[0].passes[old], &traces[1].passes[new]], new);
    }
    // Up to this frame the record has gaps, so a pass may only seem to be missing.
    let horizon = traces.iter().flat_map(|it| &it.passes).filter(|it| !it.whole).map(|it| it.frame).max();
    for (side, left) in passes.left.iter().enumerate() {
        for &at in left.iter().filter(|&&at| Some(traces[side].passes[at].frame) > horizon) {
            let next = passes.pairs.get(passes.pairs.partition_point(|pair| pair[0] < at));
            let pass = &traces[side].passes[at];
            comparison.add_lone(
                side,
                pass,
                if side == 1 { at } else { next.map_or(usize::MAX, |pair| pair[1]) },
                0..pass.draws.len(),
            );
        }
    }
    comparison.lone_draws();
    comparison.findings.ranked()
}

impl<'a> Comparison<'a> {
    fn spot(&self, side: usize, pass: &'a Pass, order: usize, draw: &'a Draw) -> Spot<'a> {
        let trace = self.traces[side];
        let program = if trace.is_shaded(draw) { &*trace.program(draw).name } else { "" };
        Spot { order, pass, program, stack: draw.stack.filter(|_| side == 1) }
    }

    fn add_lone(
        &mut self,
        side: usize,
        pass: &'a Pass,
        order: usize,
        draws: impl IntoIterator<Item = usize>,
    ) {
        for draw in draws.into_iter().map(|at| &pass.draws[at]) {
            self.lone.push(Lone { side, draw, spot: self.spot(side, pass, order, draw) });
        }
    }

    fn passes(&mut self, passes: [&'a Pass; 2], order: usize) {
        if passes[0].hash == passes[1].hash {
            return;
        }
        let alignment = align::draws(self.traces, passes);
        let pairs = alignment.pairs.iter().map(|pair| [0, 1].map(|side| &passes[side].draws[pair[side]]));
        let changed: Vec<_> = pairs.filter(|[old, new]| old.hash != new.hash).collect();
        // Values that only changed places may be the doing of a wrong pairing, so they count only if nothing else does.
        let moved =
            align::moved_names(self.traces, [0, 1].map(|side| changed.iter().map(move |pair| pair[side])));
        for &draws in &changed {
            let spot = self.spot(1, passes[1], order, draws[1]);
            self.code(draws, spot);
            self.facts(draws, spot, |name| moved.is_empty() || moved.contains_key(&name));
        }
        if passes.iter().all(|pass| pass.whole) {
            for (side, left) in alignment.left.into_iter().enumerate() {
                self.add_lone(side, passes[side], order, left);
            }
        }
        // Changed draws may be sorted otherwise because of the change.
        let swapped = alignment.pairs.windows(2).find(|two| two[0][0] > two[1][0]);
        if let Some(two) =
            swapped.filter(|_| changed.is_empty() && self.lone.last().is_none_or(|it| it.spot.order != order))
        {
            let spot = Spot { program: "", ..self.spot(1, passes[1], order, &passes[1].draws[two[0][1]]) };
            let describe = || Some(Cause::new(CauseKind::Draws, "the same, in another order", [None, None]));
            self.findings.add(hash_of(("order", &spot.pass.name)), Rank::Order, spot, describe);
        }
    }

    /// The shader of two draws, and how much they draw.
    fn code(&mut self, draws: [&Draw; 2], spot: Spot) {
        let ([old, new], [base, candidate]) = (draws, self.traces);
        let name = if spot.program.is_empty() { "a program" } else { spot.program };
        if old.shader != new.shader {
            let diff = self
                .diffs
                .entry([old.shader, new.shader])
                .or_insert_with(|| base.shader(old).diff(candidate.shader(new)));
            let describe = || {
                let names = [base.program(old), candidate.program(new)].map(|it| it.name.clone());
                let is_other = names[0] != names[1] && !names.contains(&String::new());
                let mut cause = match is_other {
                    true => Cause::new(CauseKind::Shader, "replaced,", names.map(Some)),
                    false => Cause::new(CauseKind::Shader, format!("of {name}"), [None, None]),
                };
                cause.diff.clone_from(diff);
                Some(cause)
            };
            let spot = Spot { stack: candidate.program(new).stack, ..spot };
            self.findings.add(hash_of(&diff), Rank::Shader, spot, describe);
        }
        if old.call != new.call {
            let describe =
                || Some(Cause::new(CauseKind::Draws, "resized,", draws.map(|it| Some(it.call.clone()))));
            self.findings.add(hash_of(("resized", new.shader)), Rank::Draws, spot, describe);
        }
    }

    /// What both draws depend on. What only one has follows from its shader or its state.
    fn facts(&mut self, [old, new]: [&Draw; 2], spot: Spot, counts: impl Fn(u64) -> bool) {
        let [base, candidate] = self.traces;
        for (at, &after) in new.facts.iter().enumerate() {
            let key = candidate.keys[after];
            let is_partner = |fact: &&usize| base.keys[**fact].name == key.name;
            let Some(&before) =
                old.facts.get(at).filter(is_partner).or_else(|| old.facts.iter().find(is_partner))
            else {
                continue;
            };
            if base.keys[before] == key || !counts(key.name) {
                continue;
            }
            let fact = &candidate.facts[after];
            // A generated name, such as `nodeUniform3`, may stand for something else in another shader.
            let is_unsure = old.shader != new.shader && fact.name.ends_with(|it: char| it.is_ascii_digit());
            let matters = match fact.kind {
                FactKind::Uniform => candidate.shader(new).reads(&fact.name),
                FactKind::Buffer => old.call == new.call,
                FactKind::Texture | FactKind::State => true,
            };
            if matters && !is_unsure {
                let spot = Spot { stack: fact.stack.or(spot.stack), ..spot };
                let label = fact.label.as_ref().filter(|_| fact.kind == FactKind::Texture);
                let key = label.map_or(key.name, hash_of);
                self.findings.add(key, Rank::of(fact), spot, || values::changed([&base.facts[before], fact]));
            }
        }
    }

    /// A draw that is lone in both builds has only gone to another pass, or could not be paired.
    fn lone_draws(&mut self) {
        let key = |lone: &Lone| hash_of((lone.spot.pass.frame, lone.draw.shader, &lone.draw.call));
        let mut surplus = HashMap::<u64, [usize; 2]>::new();
        for lone in &self.lone {
            surplus.entry(key(lone)).or_default()[lone.side] += 1;
        }
        self.lone.sort_by_key(|lone| lone.spot.order);
        for lone @ &Lone { side, draw, spot } in &self.lone {
            let counts = surplus.entry(key(lone)).or_default();
            if counts[side] <= counts[1 - side] {
                continue;
            }
            counts[side] -= 1;
            let trace = self.traces[side];
            let describe = || {
                let what = match trace.is_shaded(draw) {
                    true => draw.call.clone(),
                    false => format!("a {} of {}", trace.program(draw).name, draw.call),
                };
                Some(Cause::new(
                    CauseKind::Draws,
                    format!("{} {what}", ["removed", "added"][side]),
                    [None, None],
                ))
            };
            // The clear of a new pass says less than its draws do.
            let rank = if trace.is_shaded(draw) { Rank::Draws } else { Rank::Order };
            self.findings.add(hash_of((side, draw.shader, &draw.call)), rank, spot, describe);
        }
    }
}
