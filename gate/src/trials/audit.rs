//! Plants each mutation that the config lists, and says what the gate made of it.

use std::fmt::Write;

use anyhow::{Context, Result, bail};
use futures::{StreamExt, TryStreamExt, stream};
use ground_gate_reports::{Class, Verdict, plain};
use ground_gate_scenes::{Mutation, Plan, PlannedCheck, View};
use serde::Serialize;

use super::generated::outcome::{self, Generated};
use super::mutant::{Mutant, Place};
use super::{Rig, Setting, table, unsound};
use crate::events::Event;
use crate::load::Backend;
use crate::run::parsed;
use crate::suites::checks::files::Tree;
use crate::suites::checks::{self, Subject};

/// What `audit.json` holds.
#[derive(Debug, Serialize)]
pub struct Audit {
    pub schema: u32,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub setting: Setting,
    pub listed: Vec<Listed>,
    pub generated: Option<Generated>,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    pub expected: Verdict,
    pub verdict: Verdict,
    /// The views and checks that gave the verdict, unless that is PASS.
    pub by: Vec<String>,
    /// The first of their reasons.
    pub reason: Option<String>,
    /// The names in `only` that did not give the verdict expected.
    pub missed_by: Vec<String>,
}

/// A view or a check, with the names in `only` that would choose it.
struct Row {
    name: String,
    names: Vec<String>,
    verdict: Verdict,
    reason: String,
}

impl Listed {
    pub fn held(&self) -> bool {
        self.verdict == self.expected && self.missed_by.is_empty()
    }

    pub fn outcome(&self) -> String {
        match (self.held(), self.verdict) {
            (true, Verdict::Fail) => "caught".into(),
            (true, verdict) => format!("{verdict}, as expected"),
            (false, Verdict::Pass) => "SURVIVED".into(),
            (false, verdict) if verdict == self.expected => format!("SURVIVED {}", self.missed_by.join(", ")),
            (false, verdict) => format!("{verdict}, NOT {}", self.expected),
        }
    }

    fn new(mutation: &Mutation, rows: &[Row]) -> Self {
        let expected = mutation.expect.as_deref().map(str::to_ascii_uppercase);
        let expected = [Verdict::Pass, Verdict::Incomplete]
            .into_iter()
            .find(|verdict| Some(verdict.to_string()) == expected)
            .unwrap_or(Verdict::Fail);
        let verdict_of =
            |name| rows.iter().filter(|row| row.names.contains(name)).map(|row| row.verdict).max();
        let verdict = rows.iter().map(|row| row.verdict).max().unwrap_or(Verdict::Incomplete);
        let mut deciding = rows.iter().filter(|row| row.verdict == verdict && verdict != Verdict::Pass);
        Self {
            name: mutation.name.clone(),
            expected,
            verdict,
            by: deciding.clone().map(|row| row.name.clone()).collect(),
            reason: deciding.next().map(|row| row.reason.clone()),
            missed_by: mutation
                .only
                .iter()
                .filter(|name| verdict_of(*name) != Some(expected))
                .cloned()
                .collect(),
        }
    }
}

fn place(mutation: &Mutation) -> Place<'_> {
    Place { file: &mutation.file, find: &mutation.find }
}

impl Rig<'_> {
    /// Every mutation is found in the site, and the site passes what they name, before the first is planted.
    pub async fn audit(&mut self, mutations: &[&Mutation]) -> Result<Vec<Listed>> {
        let mut plans = Vec::new();
        for mutation in mutations {
            let plan = place(mutation).locate(&self.site.built.site).and_then(|_| self.plan(&mutation.only));
            plans.push(plan.with_context(|| format!("the mutation `{}`", plain(&mutation.name)))?);
        }
        let names = mutations.iter().flat_map(|mutation| mutation.only.clone());
        let everything = mutations.iter().any(|mutation| mutation.only.is_empty());
        let whole = self.plan(&names.filter(|_| !everything).collect::<Vec<_>>())?;
        self.prepare(&whole.exact).await?;
        let [before, _] =
            checks::observe(&self.loader, &whole.checks, (&self.served, None), (self.loader.events, true))
                .await?;
        let unchanged = Subject { tree: self.project.tree(&self.site), seen: &before };
        let rows = self.check_rows(&whole.checks, &unchanged, &unchanged)?;
        if let Some(row) = rows.iter().find(|row| row.verdict != Verdict::Pass) {
            bail!(unsound(&row.name, row.verdict, &row.reason));
        }

        (self.loader.events)(Event::Began { stage: "mutations", items: mutations.len() });
        let one = async |(mutation, plan): (&&Mutation, &Plan)| {
            let listed = Listed::new(mutation, &self.plant(mutation, plan, &unchanged).await?);
            let item = format!("{}: {}", listed.name, listed.outcome());
            (self.loader.events)(Event::Done { item: &item, verdict: None });
            Ok(listed)
        };
        let each = stream::iter(mutations.iter().zip(&plans)).map(one);
        // A check on pass times must have the machine to itself.
        let timed = whole.checks.iter().any(|row| row.check.pass_ms.is_some());
        let alone = timed && !self.loader.backend.is_software();
        each.buffered(if alone { 1 } else { self.loader.jobs }).try_collect().await
    }

    async fn plant(&self, mutation: &Mutation, plan: &Plan, unchanged: &Subject<'_>) -> Result<Vec<Row>> {
        let mutant = Mutant::new(&self.site.built.site, place(mutation), &mutation.replace)?;
        let served = self.project.serve(&mutant.site).await?;
        let class: Class = parsed(&mutation.class)?.unwrap_or_default();
        let mut rows = Vec::new();
        for view in &plan.exact {
            let judged = self.compare(&served, view, class).await?;
            rows.extend(judged.into_iter().map(|row| Row {
                names: vec![row.case, view.name.clone(), row.name.clone()],
                name: row.name,
                verdict: row.verdict,
                reason: row.reasons.into_iter().next().unwrap_or_default(),
            }));
        }
        let [seen, _] = checks::observe(&self.loader, &plan.checks, (&served, None), (&|_| (), true)).await?;
        let mutated =
            Subject { tree: Tree { site: &mutant.site, ..self.project.tree(&self.site) }, seen: &seen };
        rows.extend(self.check_rows(&plan.checks, unchanged, &mutated)?);
        Ok(rows)
    }

    /// The checks that apply.
    fn check_rows(&self, planned: &[PlannedCheck], base: &Subject, cand: &Subject) -> Result<Vec<Row>> {
        let judged = checks::judge(self.project.root(), planned, [base, cand], Some(&self.loader.backend))?;
        let rows = judged.into_iter().zip(planned).filter_map(|(row, planned)| {
            let names =
                planned.view.iter().flat_map(View::names).chain([row.check, row.name.clone()]).collect();
            Some(Row { name: row.name, names, verdict: row.verdict?, reason: row.reason.unwrap_or_default() })
        });
        Ok(rows.collect())
    }
}

impl Audit {
    /// Only a listed mutation can fail an audit: a generated one may be unable to change the picture.
    pub fn new(setting: Setting, listed: Vec<Listed>, generated: Option<Generated>) -> Self {
        let verdict = match listed.iter().all(Listed::held) {
            false => Verdict::Fail,
            true if generated.as_ref().is_some_and(Generated::is_empty) => Verdict::Incomplete,
            true => Verdict::Pass,
        };
        Self { schema: 1, verdict, setting, listed, generated }
    }

    /// A sentence for each kind of mutation that was planted.
    pub fn tally(&self) -> Vec<String> {
        let held = self.listed.iter().filter(|listed| listed.held()).count();
        let listed = format!("{held} of {} listed mutations gave the verdict expected.", self.listed.len());
        let listed = Some(listed).filter(|_| !self.listed.is_empty());
        listed.into_iter().chain(self.generated.as_ref().map(Generated::tally)).collect()
    }

    pub fn markdown(&self, tally: &[String]) -> String {
        let (verdict, tally, setting) = (self.verdict, tally.join(" "), self.setting.markdown());
        let mut text = format!("# ground-gate audit: {verdict}\n\n{tally}\n\n{setting}\n");
        if !self.listed.is_empty() {
            let mut listed: Vec<_> = self.listed.iter().collect();
            listed.sort_by_key(|listed| listed.held());
            let rows = listed.into_iter().map(|listed| {
                let more = listed.by.len().checked_sub(4).map(|more| format!("{} more", more + 1));
                let by: Vec<_> = listed.by.iter().take(3).cloned().chain(more).collect();
                [
                    listed.name.clone(),
                    listed.outcome(),
                    by.join(", "),
                    listed.reason.clone().unwrap_or_default(),
                ]
            });
            let _ = write!(
                text,
                "\n## Listed mutations\n\n{}",
                table(["Mutation", "Outcome", "By", "Why"], rows)
            );
        }
        text + &self.generated.as_ref().map(outcome::markdown).unwrap_or_default()
    }
}
