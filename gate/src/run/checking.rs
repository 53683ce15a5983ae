//! A run's checks: those that are remembered, and the loads and rows of the others.

use anyhow::Result;
use ground_gate_reports::CheckRow;

use super::builder::Builder;
use super::drive::Drive;
use super::part::Part;
use crate::browser::Fleets;
use crate::events::Event;
use crate::load::Loader;
use crate::suites::checks::{self, Observations, Subject, remembered};
use crate::suites::memory::Memory;

impl Drive<'_> {
    /// Without a browser, only checks on files can be judged.
    pub(super) async fn check(
        &self,
        part: &Part,
        loader: Option<&Loader<'_, Fleets>>,
        memory: Option<&Memory<'_>>,
    ) -> Result<Vec<CheckRow>> {
        let Builder { project, report_dir, events, .. } = *self.builder;
        let sides = &[
            self.serve(part, self.sites.base.compared()).await?,
            self.serve(part, &self.sites.cand.built).await?,
        ];
        let (mut planned, mut recalled, mut seen) =
            (part.plan.checks.clone(), Vec::new(), <[Observations; 2]>::default());
        if let Some(loader) = loader {
            planned.retain(|check| {
                let Some((row, passed)) =
                    memory.and_then(|it| remembered::recall(it, check, sides.each_ref()))
                else {
                    return true;
                };
                loader.blocked.borrow_mut().extend(passed.blocked);
                recalled.push(row);
                false
            });
            seen = checks::observe(
                loader,
                &planned,
                (&sides[1], Some(&sides[0])),
                (events, self.request.flags.fresh),
            )
            .await?;
        }
        let subjects = [(&self.sites.base.site, &seen[1]), (&self.sites.cand, &seen[0])];
        let [old, new] = subjects.map(|(site, seen)| Subject { tree: project.tree(site), seen });
        let mut rows =
            checks::judge(project.root(), &planned, [&old, &new], loader.map(|loader| &loader.backend))?;
        checks::oracle::illustrate(&planned, &mut rows, new.seen, [project.root(), report_dir])?;
        for judged in planned.iter().zip(&rows) {
            memory.and_then(|memory| remembered::note(memory, judged, new.seen, sides.each_ref()));
        }
        rows.append(&mut recalled);
        rows.sort_by_key(|row| row.order);
        events(Event::Began { stage: "checks", items: rows.len() });
        rows.iter().for_each(|row| events(Event::Done { item: &row.name, verdict: row.verdict }));
        Ok(rows)
    }
}
