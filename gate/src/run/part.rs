//! What one config judges of a run. The run's own config has a part, and the base's has one for what that leaves out.

use anyhow::Result;
use ground_gate_reports::{Edit, Options, Report, Verdict, Why, merge_edits};
use ground_gate_scenes::{Config, Plan, Selection, Serve, Suite};

use super::configs::Held;
use super::sites::{self, Sites};
use super::{Project, caveats};
use crate::judge::Policy;
use crate::pages::Pages;

/// No plan has so many views. Rows are numbered from a multiple of it, so that no two pictures have one name.
pub(super) const ORDERS_APART: usize = 1_000_000;

pub(super) struct Part {
    /// With a case for each page.
    pub config: Config,
    /// As both builds are served.
    pub serve: Serve,
    pub pages: Pages,
    pub policy: Policy,
    pub plan: Plan,
}

impl Part {
    /// With no plan yet.
    pub async fn new(project: &Project, config: &Config, sites: &Sites, options: Options) -> Result<Self> {
        let mut serve = sites.serve(config);
        let pages = sites.base.pages(&sites.cand, (config, &serve), project.root()).await?;
        // A server says what its address is only once it has been asked.
        if sites.base.site.built.live.is_some() {
            serve = sites.serve(config);
        }
        let config = config.with_pages(&pages.urls())?;
        Ok(Self { policy: Policy::new(options, &config), config, serve, pages, plan: Plan::default() })
    }

    pub fn first_order(&self) -> usize {
        self.plan.exact.first().map_or(0, |view| view.order / ORDERS_APART * ORDERS_APART)
    }

    fn knows(&self, name: &str) -> bool {
        let everything =
            Selection { only: vec![name.into()], suites: Suite::ALL.into(), ..Selection::default() };
        Plan::new(&self.config, &everything).is_ok()
    }

    fn take(&mut self, plan: Plan) {
        self.plan = plan;
        sites::drop_missing_pages(&mut self.plan, &self.pages);
        self.policy.perf_views = self.plan.perf.len();
    }
}

/// Gives both parts their plans, and says what the selection and the run's config leave unseen.
pub(super) fn plan(
    own: &mut Part,
    held: Option<(&mut Part, &Held)>,
    selection: &Selection,
) -> Result<Vec<String>> {
    let narrowed = |config: &Config, keeps: &dyn Fn(&String) -> bool| {
        let only = Vec::from_iter(selection.only.iter().filter(|name| keeps(name)).cloned());
        match only.is_empty() && !selection.only.is_empty() {
            true => Ok(Plan::default()),
            false => Plan::new(config, &Selection { only, ..selection.clone() }),
        }
    };
    let is_own = |name: &String| held.as_ref().is_none_or(|(held, _)| own.knows(name) || !held.knows(name));
    let plan = narrowed(&own.config, &is_own)?;
    let unseen = caveats::not_verified(&own.config, selection, &plan);
    own.take(plan);
    if let Some((part, held)) = held {
        let mut plan = narrowed(&part.config, &|name| part.knows(name)).unwrap_or_default();
        if held.has_setting_of(&own.config) {
            plan.leave_out(&own.plan);
        }
        plan.exact.iter_mut().chain(&mut plan.perf).for_each(|view| view.order += ORDERS_APART);
        plan.checks.iter_mut().for_each(|row| row.order += ORDERS_APART);
        part.take(plan);
    }
    Ok(unseen)
}

/// Of two rows with one name the worse stands. Gives the names of those of `more` that stand and did not pass.
fn keep_worse<R>(
    rows: &mut Vec<R>,
    more: Vec<R>,
    of: impl Fn(&mut R) -> (String, Option<Verdict>, &mut usize),
) -> Vec<String> {
    let mut failed = Vec::new();
    for mut row in more {
        let (name, verdict, order) = of(&mut row);
        match rows.iter_mut().position(|own| of(own).0 == name) {
            Some(at) => {
                let (_, own_verdict, own_order) = of(&mut rows[at]);
                if verdict <= own_verdict {
                    continue;
                }
                *order = *own_order;
                rows[at] = row;
            }
            None => rows.push(row),
        }
        failed.extend((verdict > Some(Verdict::Pass)).then_some(name));
    }
    failed
}

/// Adds what the base's config found.
pub(super) fn fold_in(report: &mut Report, mut held: Report) {
    held.views.iter_mut().for_each(|row| row.by_base_config = true);
    held.perf.iter_mut().for_each(|row| row.by_base_config = true);
    let mut failed = keep_worse(&mut report.views, held.views, |row| {
        (row.name.clone(), Some(row.verdict), &mut row.order)
    });
    failed.extend(keep_worse(&mut report.checks, held.checks, |row| {
        (row.name.clone(), row.verdict, &mut row.order)
    }));
    failed.extend(keep_worse(&mut report.perf, held.perf, |row| {
        let suite = if row.load.is_some() { "load" } else { "speed" };
        (format!("the {suite} of {}", row.name), Some(row.verdict), &mut row.order)
    }));
    if let [first, more @ ..] = &failed[..] {
        let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        report.warnings.push(format!(
            "It is the base's config that does not pass {first}{more}. If the config is meant to judge less, \
             add the trailer `Gate-Config-Change: true`, or pass --config-change."
        ));
    }
    if report.machine.browser.is_empty() {
        report.machine = held.machine;
    }
    // An edit that a case of the run's own config may not explore is still the base's config's to see.
    let explored =
        |edit: &Edit| edit.why != Some(Why::NotExplored) || held.edits.iter().all(|it| it.name != edit.name);
    report.edits.retain(explored);
    merge_edits(&mut report.edits, held.edits);
    report.gaps.append(&mut held.gaps);
    report.base_options = Some(held.options);
}
