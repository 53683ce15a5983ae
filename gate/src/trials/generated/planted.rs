//! Breaks a sample of a site's style rules and listeners, one at a time, and follows each change as a run does.

use anyhow::Result;
use ground_gate_reports::{Class, Verdict, ViewRow};
use ground_gate_scenes::View;
use serde::Serialize;

use super::Search;
use crate::edits::{self, Planting};
use crate::events::Event;
use crate::load::Side;
use crate::pages::{LinkTest, Pages};
use crate::process::Scratch;
use crate::suites::checks::files::Globs;
use crate::suites::exact::{Builds, Follow, Outcome, Sides};
use crate::trials::mutant::Mutant;
use crate::trials::{Rig, table};

/// Of rules, and of listeners. Each costs up to a whole run.
const MOST_OF_A_KIND: usize = 10;

#[derive(Debug, Clone, Serialize)]
pub struct Planted {
    pub what: String,
    pub file: String,
    /// The first view that failed. A survivor has none.
    pub caught_by: Option<String>,
    /// For a survivor, what a report would have said of the edit.
    pub edit: Option<ground_gate_reports::Edit>,
}

impl Planted {
    pub fn name(&self) -> String {
        format!("{} in {}", self.what, self.file)
    }
}

pub fn tally(planted: &[Planted]) -> Option<String> {
    let (all, caught) = (planted.len(), planted.iter().filter(|it| it.caught_by.is_some()).count());
    (all > 0).then(|| format!("The gate caught {caught} of {all} broken style rules and listeners."))
}

pub fn markdown(planted: &[Planted]) -> String {
    let row = |it: &Planted| {
        let fate =
            it.edit.as_ref().map(|edit| edit.why.as_ref().map_or(edit.fate.to_string(), ToString::to_string));
        let outcome = it.caught_by.as_ref().map(|view| format!("caught by {view}"));
        [it.name(), outcome.unwrap_or(format!("SURVIVED: {}", fate.unwrap_or("it is no edit".into())))]
    };
    match planted {
        [] => String::new(),
        _ => format!(
            "\n## Broken style rules and listeners\n\n{}",
            table(["Change", "Outcome"], planted.iter().map(row))
        ),
    }
}

impl Rig<'_> {
    /// `views` must have been prepared.
    pub(super) async fn plant_sample(&self, views: &[View], search: &mut Search) -> Result<()> {
        let globs = (!search.files.is_empty()).then(|| Globs::new(&search.files, &[])).transpose()?;
        let mut sample = Vec::new();
        for mut kind in edits::plantings(&self.served.site)? {
            kind.retain(|it| globs.as_ref().is_none_or(|globs| globs.matches(&it.file)));
            let step = kind.len().div_ceil(MOST_OF_A_KIND).max(1);
            sample.extend(kind.into_iter().step_by(step));
        }
        (self.loader.events)(Event::Began { stage: "rules and listeners", items: sample.len() });
        for planting in sample {
            let planted = self.follow_planted(planting, views, search.class).await?;
            let outcome = if planted.caught_by.is_some() { "caught" } else { "survived" };
            (self.loader.events)(Event::Done {
                item: &format!("{outcome}: {}", planted.name()),
                verdict: None,
            });
            search.planted.push(planted);
        }
        Ok(())
    }

    async fn follow_planted(&self, planting: Planting, views: &[View], class: Class) -> Result<Planted> {
        let Planting { file, what, at, text } = planting;
        let mut whole = std::fs::read_to_string(self.site.built.site.join(&file))?;
        whole.insert_str(at, text);
        let mutant = Mutant::with(&self.site.built.site, [(file.clone().into(), whole)])?;
        let served = self.project.serve(&mutant.site).await?;
        let edits = edits::find([&self.served.site, &served.site])?;
        let (cand, mut outcome) = (&Side { lookout: edits.lookout(), ..served }, Outcome::default());
        let failed = |rows: &[ViewRow]| {
            rows.iter().find(|row| row.verdict == Verdict::Fail).map(|row| row.name.clone())
        };

        self.loader.surveys.take();
        for view in views {
            outcome.rows.extend(self.compare(cand, view, class).await?);
            if let caught_by @ Some(_) = failed(&outcome.rows) {
                return Ok(Planted { what, file, caught_by, edit: None });
            }
        }
        let pictures = Scratch::new_in(&std::env::temp_dir())?;
        std::fs::create_dir(pictures.path().join("images"))?;
        let pages = Pages::default();
        let follow = Follow {
            loader: &self.loader,
            policy: &self.policy(class),
            builds: Builds::plain(Sides { base: &self.served, cand }, &pages),
            edits: &edits,
            links: &LinkTest::new(&cand.site, &self.config.serve.routes)?,
            secrets: &self.project.secrets(),
            first_order: views.len(),
            report_dir: pictures.path(),
        };
        let edit = follow.run(views, &mut outcome).await?.edits.into_iter().next();
        let caught_by = failed(&outcome.rows);
        Ok(Planted { what, file, edit: edit.filter(|_| caught_by.is_none()), caught_by })
    }
}
