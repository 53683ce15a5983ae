//! What one load gave the GPU: as the probe sends it, and with its scopes put together.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use serde::Deserialize;

use super::shader::{Shader, hash_of};

/// The passes of one scope that reach the picture. Its draws name their parts by their place in these lists.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScopeTrace {
    /// In the order that they ran, which puts each after those that feed it.
    passes: Vec<TracedPass>,
    facts: Vec<Fact>,
    programs: Vec<Program>,
    /// Each call as `url:line:column`, the innermost first.
    stacks: Vec<Vec<String>>,
    /// The URLs of the bitmaps that a worker decoded, by checksum.
    #[cfg_attr(test, ts(type = "Record<string, string>"))]
    decoded: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TracedPass {
    name: String,
    frame: u64,
    /// None of its draws was left out.
    whole: bool,
    draws: Vec<TracedDraw>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct TracedDraw {
    program: usize,
    call: String,
    /// Counted from 1. A 0 stands for what the draw before it has in that place.
    facts: Vec<usize>,
    stack: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Program {
    pub name: String,
    /// Each stage's name, with its entry point in WGSL, and its source. A clear or a copy has none.
    pub stages: Vec<(String, String)>,
    pub stack: Option<usize>,
}

/// One thing that a draw depends on.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Fact {
    pub kind: FactKind,
    pub name: String,
    /// For a uniform, `F`, `I` or `U` and its bytes in base64. For a texture or buffer, a checksum.
    pub value: String,
    /// The numbers in one element of a uniform.
    pub width: Option<usize>,
    /// A URL or a label. `#checksum label` stands for the URL of a bitmap, if a worker decoded it.
    pub label: Option<String>,
    pub stack: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum FactKind {
    Uniform,
    Texture,
    Buffer,
    State,
}

/// What one load gave the GPU, up to one pose. The default is a record that failed, which explains nothing.
#[derive(Debug, Default)]
pub struct Trace {
    pub(super) passes: Vec<Pass>,
    pub(super) facts: Vec<Fact>,
    /// For each fact.
    pub(super) keys: Vec<FactKey>,
    pub(super) programs: Vec<(Program, Shader)>,
    pub(super) stacks: Vec<Vec<String>>,
}

/// Hashes that hold across the two builds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct FactKey {
    pub name: u64,
    pub value: u64,
}

#[derive(Debug)]
pub(super) struct Pass {
    pub name: String,
    pub frame: u64,
    pub whole: bool,
    pub draws: Vec<Draw>,
    /// The hashes of its shaders.
    pub shaders: BTreeSet<u64>,
    /// Of all its draws.
    pub hash: u64,
}

#[derive(Debug)]
pub(super) struct Draw {
    pub program: usize,
    pub call: String,
    pub facts: Vec<usize>,
    pub stack: Option<usize>,
    /// The hash of its shader, or of what it clears.
    pub shader: u64,
    /// Of all that it depends on.
    pub hash: u64,
}

impl Trace {
    /// From each scope's JSON. `None` if any failed, since its draws would look removed.
    pub fn read(scopes: &[Option<String>]) -> Option<Self> {
        let parsed = scopes.iter().map(|text| serde_json::from_str(text.as_ref()?).ok());
        let mut scopes: Vec<ScopeTrace> = parsed.collect::<Option<_>>()?;
        let decoded = BTreeMap::from_iter(scopes.iter_mut().flat_map(|it| std::mem::take(&mut it.decoded)));
        let mut trace = Self::default();
        for scope in scopes {
            trace.add(scope)?;
        }
        for fact in &mut trace.facts {
            let Some(unresolved) = fact.label.as_ref().and_then(|it| it.strip_prefix('#')) else { continue };
            let (checksum, own) = unresolved.split_once(' ').unzip();
            fact.label = decoded.get(checksum.unwrap_or(unresolved)).cloned().or(own.map(Into::into));
        }
        Some(trace)
    }

    fn add(&mut self, scope: ScopeTrace) -> Option<()> {
        let (facts, programs, stacks) = (self.facts.len(), self.programs.len(), self.stacks.len());
        let moved = |stack: Option<usize>| stack.map(|at| at.saturating_add(stacks));
        self.stacks.extend(scope.stacks);
        for fact in scope.facts {
            let name = hash_of((fact.kind, &fact.name));
            self.keys.push(FactKey { name, value: hash_of((name, &fact.value)) });
            self.facts.push(Fact { stack: moved(fact.stack), ..fact });
        }
        for program in scope.programs {
            let shader = Shader::new(&program.stages);
            self.programs.push((Program { stack: moved(program.stack), ..program }, shader));
        }
        for TracedPass { name, frame, whole, draws: traced } in scope.passes {
            let mut draws: Vec<Draw> = Vec::with_capacity(traced.len());
            for TracedDraw { program, call, facts: mut own, stack } in traced {
                let mut sum = 0u64;
                for (at, fact) in own.iter_mut().enumerate() {
                    *fact = if *fact == 0 {
                        *draws.last()?.facts.get(at)?
                    } else {
                        facts.checked_add(*fact - 1)?
                    };
                    sum = sum.wrapping_add(self.keys.get(*fact)?.value);
                }
                let program = programs.checked_add(program)?;
                let (described, code) = self.programs.get(program)?;
                let shader =
                    if described.stages.is_empty() { hash_of((&described.name, &call)) } else { code.hash };
                let hash = hash_of((shader, &call, sum));
                draws.push(Draw { program, call, facts: own, stack: moved(stack), shader, hash });
            }
            let shaders = draws.iter().map(|draw| draw.shader).collect();
            let hash = hash_of(Vec::from_iter(draws.iter().map(|draw| draw.hash)));
            self.passes.push(Pass { name, frame, whole, draws, shaders, hash });
        }
        Some(())
    }

    pub(super) fn program(&self, draw: &Draw) -> &Program {
        &self.programs[draw.program].0
    }

    pub(super) fn shader(&self, draw: &Draw) -> &Shader {
        &self.programs[draw.program].1
    }

    /// Whether it runs a shader, as a clear or a copy does not.
    pub(super) fn is_shaded(&self, draw: &Draw) -> bool {
        !self.program(draw).stages.is_empty()
    }

    pub(super) fn keys_of(&self, draw: &Draw) -> impl Iterator<Item = FactKey> {
        draw.facts.iter().map(|&fact| self.keys[fact])
    }
}
