//! Mutations for any site: each float literal of a shader, and each float uniform, scaled in turn by the probe.
//! Then some of its style rules and listeners are broken.

mod files;
pub mod outcome;
mod planted;
mod search;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use ground_gate_reports::Verdict;
use ground_gate_scenes::View;
use outcome::Scaled;

use self::files::Files;
pub use self::search::{Search, Stop};
use super::Rig;
use crate::events::Event;
use crate::load::{Scaling, ShaderValue, Side, Task};

impl Rig<'_> {
    /// Keeps each outcome in `search` as it comes, so that nothing is lost if this is dropped.
    pub async fn search(&mut self, only: &[String], search: &mut Search) -> Result<()> {
        let Search { factor, class, .. } = *search;
        let filtered = !search.files.is_empty();
        let files = filtered.then(|| Files::read(&self.site.built.site, &search.files)).transpose()?;
        let mut views = self.plan(only)?.exact;
        // Cheap views go first, since the first view tried catches most mutants.
        views.sort_by_key(|view| {
            let (size, scale) = (view.viewport.size, view.viewport.scale);
            (view.case.steps.len(), (f64::from(size.width * size.height) * scale * scale) as u64)
        });
        self.prepare(&views).await?;
        let mut values: Vec<(ShaderValue, Vec<&View>)> = Vec::new();
        for view in &views {
            let load = self.loader.load(&self.served, view, Task::ListShaderValues.into()).await?;
            for value in load.stopped.map_or(Ok(load.shader_values), Err)? {
                match values.iter_mut().find(|(known, _)| *known == value) {
                    Some((_, users)) => users.push(view),
                    None => values.push((value, vec![view])),
                }
            }
        }
        let all = values.len();
        values.retain(|(value, _)| files.as_ref().is_none_or(|files| files.hold(value)));
        search.in_other_files = all - values.len();
        search.values = Some(values.iter().map(|(value, _)| value.clone()).collect());

        (self.loader.events)(Event::Began { stage: "generated", items: values.len() });
        let one = async |value: ShaderValue, users: Vec<&View>| {
            let scaled =
                Side { scaling: Some(Scaling { value: value.clone(), factor }), ..self.served.clone() };
            let mut caught_by = None;
            for view in users {
                let rows = self.compare(&scaled, view, class);
                caught_by =
                    rows.await?.into_iter().find(|row| row.verdict == Verdict::Fail).map(|row| row.name);
                if caught_by.is_some() {
                    break;
                }
            }
            let scaled = Scaled { value, caught_by };
            let outcome = if scaled.caught_by.is_some() { "caught" } else { "survived" };
            (self.loader.events)(Event::Done {
                item: &format!("{outcome}: {}", scaled.name()),
                verdict: None,
            });
            anyhow::Ok(scaled)
        };
        // A survivor takes many times as long as the rest, and must not hold them up.
        let each = stream::iter(values)
            .enumerate()
            .map(async |(at, (value, users))| one(value, users).await.map(|scaled| (at, scaled)));
        let mut outcomes = std::pin::pin!(each.buffer_unordered(2 * self.loader.jobs));
        while let Some((at, scaled)) = outcomes.try_next().await? {
            search.caught_by.insert(at, scaled.caught_by);
        }
        self.plant_sample(&views, search).await
    }
}
