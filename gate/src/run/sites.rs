//! The builds of a run, their pages, and the plan for those.

use std::path::Path;

use anyhow::Result;
use ground_gate_scenes::{Config, Plan, Selection, View};

use super::Site;
use super::builder::{Builder, Order, WithContent};
use super::configs::Configs;
use crate::build::{BuildFailed, Source};
use crate::load::hosted;
use crate::pages::Pages;

const OWN_RECIPE_FAILED: &str = "the base cannot be built by its own [build], which the candidate changes. If that \
    change is the repair, add the trailer `Gate-Config-Change: true`, and both are built by the candidate's";

/// What a candidate is compared with.
pub(super) struct Reference {
    pub site: Site,
    /// Where the config asks for that, and the two differ in their content.
    with_content: Option<WithContent>,
}

impl Reference {
    /// A commit that declared a change.
    pub async fn declared(
        builder: &Builder<'_>,
        configs: &Configs<'_>,
        [source, cand]: [&Source; 2],
    ) -> Result<Self> {
        let role = format!("declared-{}", source.side().name.replace(' ', "-"));
        let recipe = configs.recipe_of(source)?;
        let (site, globs) = (builder.build_source(&role, source, &recipe).await?, configs.content());
        let with_content =
            builder.with_content((&role, &recipe), [source, cand], &globs, &mut Vec::new()).await?;
        Ok(Self { site, with_content })
    }

    /// What the candidate's pages are compared with.
    pub fn compared(&self) -> &Path {
        &self.with_content.as_ref().map_or(&self.site, |it| &it.site).built.site
    }

    /// As it was committed, if that is not what is compared.
    pub fn committed(&self) -> Option<&Path> {
        self.with_content.as_ref().map(|_| self.site.built.site.as_path())
    }

    /// `root` is where the config's mounts are taken from.
    pub fn pages(&self, cand: &Site, config: &Config, root: &Path) -> Result<Pages> {
        let [own, cand] = [&self.site, cand].map(|site| site.built.site.as_path());
        let mut pages = Pages::find(config, [own, self.compared(), cand])?;
        if self.with_content.as_ref().is_some_and(|it| it.lacks_code) {
            pages.keep_new_pages_apart();
        }
        let builds = [own, cand].map(|site| hosted(site, &config.serve, root));
        pages.find_broken_links(builds.each_ref(), &config.serve.routes)?;
        Ok(pages)
    }
}

pub(super) struct Sites {
    pub base: Reference,
    pub cand: Site,
    pub warnings: Vec<String>,
}

impl Sites {
    pub async fn build(
        builder: &Builder<'_>,
        configs: &Configs<'_>,
        [base, cand]: [Order<'_>; 2],
    ) -> Result<Self> {
        let (mut warnings, shared) = (Vec::new(), builder.project.config.build.for_base());
        let mut recipe = base.recipe;
        let site = async {
            match builder.build("base", base).await {
                Err(error) if error.is::<BuildFailed>() && *recipe != shared && configs.recipes_differ() => {
                    if !configs.is_change_declared() {
                        return Err(error.context(OWN_RECIPE_FAILED));
                    }
                    warnings
                        .push("The base's own [build] failed, so it was built by the candidate's.".into());
                    recipe = &shared;
                    builder.build("base", Order { recipe, ..base }).await
                }
                built => built,
            }
        };
        let (site, built) = tokio::try_join!(site, builder.build("candidate", cand))?;
        let with_content = match base.source.zip(cand.source) {
            Some(sources) => {
                builder
                    .with_content(("base", recipe), sources.into(), &configs.content(), &mut warnings)
                    .await?
            }
            None => None,
        };
        Ok(Self { base: Reference { site, with_content }, cand: built, warnings })
    }
}

/// The plan as far as it is known before the builds. A name may be a page's, so none narrows a config with pages.
pub fn early_plan(config: &Config, selection: &Selection) -> Result<Plan> {
    let only = if config.has_pages() { Vec::new() } else { selection.only.clone() };
    Ok(Plan::new(config, &Selection { only, ..selection.clone() })?)
}

/// Only the exact suite has a row for a page that one build lacks. A check bounds the candidate alone.
pub(super) fn drop_missing_pages(plan: &mut Plan, pages: &Pages) {
    let holds =
        |view: &View, test: fn(&Pages, &str) -> bool| view.case.page().is_none_or(|url| test(pages, url));
    plan.perf.retain(|view| holds(view, Pages::is_in_both));
    plan.checks.retain(|row| row.view.iter().all(|view| holds(view, Pages::is_in_candidate)));
}
