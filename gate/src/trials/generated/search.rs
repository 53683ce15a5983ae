//! The state of `audit --generate`, from which a report can be made at any moment.

use std::collections::BTreeMap;

use ground_gate_reports::{Class, Verdict};
use serde::Serialize;

use super::outcome::{Generated, Scaled, name};
use super::planted::Planted;
use crate::load::ShaderValue;
use crate::trials::audit::Audit;
use crate::trials::{Setting, table};

pub struct Search {
    pub(super) factor: f64,
    pub(super) class: Class,
    /// Globs of the built files whose numbers are tried. With none, all are.
    pub(super) files: Vec<String>,
    /// The numbers to try, once every view has listed its own.
    pub(super) values: Option<Vec<ShaderValue>>,
    /// How many more the views use, from other files.
    pub(super) in_other_files: usize,
    /// By the place of a number that was tried: the view that caught it.
    pub(super) caught_by: BTreeMap<usize, Option<String>>,
    pub(super) planted: Vec<Planted>,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    TimeAllowance,
    /// By a signal or an error.
    Interrupted,
}

/// What `audit.json` holds after `--generate`.
#[derive(Serialize)]
pub struct Findings {
    #[serde(flatten)]
    pub audit: Audit,
    files: Vec<String>,
    in_other_files: usize,
    stopped: Option<Stop>,
    /// Null if it stopped before the numbers were listed.
    untried: Option<Vec<ShaderValue>>,
}

impl Search {
    pub fn new(factor: f64, class: Class, files: Vec<String>) -> Self {
        Self {
            factor,
            class,
            files,
            values: None,
            in_other_files: 0,
            caught_by: BTreeMap::new(),
            planted: Vec::new(),
        }
    }

    pub fn has_listed(&self) -> bool {
        self.values.is_some()
    }

    fn values(&self) -> impl Iterator<Item = (&ShaderValue, Option<&Option<String>>)> {
        self.values.iter().flatten().enumerate().map(|(at, value)| (value, self.caught_by.get(&at)))
    }

    pub(super) fn generated(&self) -> Generated {
        let tried = self
            .values()
            .filter_map(|(value, by)| Some(Scaled { value: value.clone(), caught_by: by?.clone() }));
        Generated {
            factor: self.factor,
            class: self.class,
            mutants: tried.collect(),
            planted: self.planted.clone(),
        }
    }

    /// An audit that was stopped is INCOMPLETE, whatever it had caught.
    pub fn findings(&self, setting: Setting, stopped: Option<Stop>) -> Findings {
        let mut audit = Audit::new(setting, Vec::new(), Some(self.generated()));
        if stopped.is_some() {
            audit.verdict = Verdict::Incomplete;
        }
        let untried = self.values().filter(|(_, outcome)| outcome.is_none()).map(|(value, _)| value.clone());
        let untried = self.has_listed().then(|| untried.collect());
        Findings { audit, files: self.files.clone(), in_other_files: self.in_other_files, stopped, untried }
    }
}

impl Findings {
    /// What was caught, and then what was left out.
    pub fn tally(&self) -> Vec<String> {
        let tried = self.audit.generated.as_ref().map_or(0, |generated| generated.mutants.len());
        let left_out = self.stopped.is_some() || self.in_other_files > 0;
        let mut lines = if self.audit.generated.iter().all(Generated::is_empty) && left_out {
            Vec::new()
        } else {
            self.audit.tally()
        };
        if self.in_other_files > 0 {
            let (others, files) = (self.in_other_files, self.files.join(", "));
            lines.push(match self.untried.as_ref().map_or(0, Vec::len) + tried {
                0 => format!("None of the {others} numbers that the views run is in {files}: widen --files."),
                kept => format!("{kept} of the {} numbers that the views run are in {files}.", kept + others),
            });
        }
        let left = match &self.untried {
            Some(untried) => format!("with {} of {} numbers untried", untried.len(), untried.len() + tried),
            None => "before the numbers were listed".into(),
        };
        lines.extend(self.stopped.map(|stop| match stop {
            Stop::TimeAllowance => {
                format!("The time allowance ran out {left}: allow more, or narrow --files or --only.")
            }
            Stop::Interrupted => format!("The audit was interrupted {left}."),
        }));
        lines
    }

    pub fn markdown(&self) -> String {
        let tally = Vec::from_iter(self.tally().iter().map(|line| ground_gate_reports::markdown_text(line)));
        let mut text = self.audit.markdown(&tally);
        if let Some(untried) = self.untried.as_ref().filter(|untried| !untried.is_empty()) {
            let names = untried.iter().map(|value| [name(value)]);
            text += &format!("\n## Generated and not tried\n\n{}", table(["Number"], names));
        }
        text
    }
}
