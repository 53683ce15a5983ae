//! What came of each scaled value.

use ground_gate_reports::Class;
use serde::Serialize;

use super::planted::{self, Planted};
use crate::load::ShaderValue;
use crate::trials::table;

#[derive(Debug, Serialize)]
pub struct Generated {
    pub factor: f64,
    pub class: Class,
    pub mutants: Vec<Scaled>,
    pub planted: Vec<Planted>,
}

impl Generated {
    pub fn survivors(&self) -> impl Iterator<Item = &Scaled> {
        self.mutants.iter().filter(|mutant| mutant.caught_by.is_none())
    }

    pub fn is_empty(&self) -> bool {
        self.mutants.is_empty() && self.planted.is_empty()
    }

    pub fn survivor_names(&self) -> impl Iterator<Item = String> {
        let planted = self.planted.iter().filter(|it| it.caught_by.is_none()).map(Planted::name);
        self.survivors().map(Scaled::name).chain(planted)
    }

    pub fn tally(&self) -> String {
        let Self { factor, class, mutants, planted } = self;
        let (all, caught) = (mutants.len(), mutants.len() - self.survivors().count());
        let scaled = (all > 0).then(|| {
            format!("{class} caught {caught} of {all} numbers scaled by {factor} ({}%).", 100 * caught / all)
        });
        let nothing = "Nothing could be generated: the site has no style rule, no listener, and no shader with a float.";
        scaled
            .into_iter()
            .chain(planted::tally(planted))
            .reduce(|a, b| format!("{a} {b}"))
            .unwrap_or(nothing.into())
    }
}

#[derive(Debug, Serialize)]
pub struct Scaled {
    #[serde(flatten)]
    pub value: ShaderValue,
    /// The first view that failed. A survivor has none.
    pub caught_by: Option<String>,
}

impl Scaled {
    pub fn name(&self) -> String {
        name(&self.value)
    }
}

pub fn name(value: &ShaderValue) -> String {
    match value {
        ShaderValue::Uniform { uniform } => format!("uniform {uniform}"),
        ShaderValue::Literal { line, nth, literal } => {
            format!("{literal}, literal {} of: {line:.160}", nth + 1)
        }
    }
}

pub fn markdown(generated: &Generated) -> String {
    let mut text = String::new();
    if generated.survivors().next().is_some() {
        text += "\n## Generated survivors\n\n";
        text += "Either the number cannot change the picture, or no view shows what it changes: add a case that does.\n\n";
        text += &table(["Number"], generated.survivors().map(|mutant| [mutant.name()]));
    }
    let caught =
        generated.mutants.iter().filter_map(|mutant| Some([mutant.caught_by.clone()?, mutant.name()]));
    if caught.clone().next().is_some() {
        text += &format!("\n## Generated and caught\n\n{}", table(["By", "Number"], caught));
    }
    text + &planted::markdown(&generated.planted)
}
