//! The builds of a run, their pages, and the plan for those.

use std::path::Path;

use anyhow::{Context, Result};
use ground_gate_reports::Report;
use ground_gate_scenes::{Config, Plan, Selection, Serve, View};
use ground_gate_server::{locked, stated_origin};

use super::Site;
use super::builder::{Builder, Order, WithContent};
use super::configs::Configs;
use crate::build::{BuildFailed, Built, Source};
use crate::pages::{MOST_PAGES, Pages, crawl};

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
    pub fn compared(&self) -> &Built {
        &self.with_content.as_ref().map_or(&self.site, |it| &it.site).built
    }

    /// As it was committed, if that is not what is compared.
    pub fn committed(&self) -> Option<&Built> {
        self.with_content.as_ref().map(|_| &self.site.built)
    }

    /// With the candidate, each by its role.
    fn all<'a>(&'a self, cand: &'a Site) -> impl Iterator<Item = (&'static str, &'a Built)> {
        [("base", self.compared()), ("candidate", &cand.built)]
            .into_iter()
            .chain(self.committed().map(|it| ("base", it)))
    }

    /// An error if a server has left a request unanswered.
    pub fn ensure_sound(&self, cand: &Site) -> Result<()> {
        let mut live = self.all(cand).filter_map(|(role, built)| Some((role, built.live.as_ref()?)));
        live.try_for_each(|(role, live)| {
            live.ensure_sound().with_context(|| format!("the {role}'s server failed"))
        })
    }

    /// `root` is where the config's mounts are taken from.
    pub async fn pages(&self, cand: &Site, (config, serve): (&Config, &Serve), root: &Path) -> Result<Pages> {
        crawl(&Vec::from_iter(self.all(cand).map(|(_, built)| built.hosted(serve, root))), config).await?;
        self.ensure_sound(cand)?;
        let sites = [&self.site.built, self.compared(), &cand.built].map(|built| built.hosted(serve, root));
        let mut pages = Pages::find(config, sites.each_ref())?;
        if self.with_content.as_ref().is_some_and(|it| it.lacks_code) {
            pages.keep_new_pages_apart();
        }
        pages.find_broken_links([&sites[0], &sites[2]], &config.serve.routes)?;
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
        // Some servers refuse to start twice in one folder.
        let (site, built) = if builder.project.config.serve.command.is_some() && base.is_like(&cand) {
            drop(site);
            let built = builder.build("candidate", cand).await?;
            let twin = Built::of_server(built.built.live.as_ref().expect("a command serves it").twin())?;
            let side = base.source.map_or(built.side.clone(), Source::side);
            (Site { built: twin, side, source: base.source.cloned() }, built)
        } else {
            tokio::try_join!(site, builder.build("candidate", cand))?
        };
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

    /// With the site's origins in production. They are the base's, so that a commit which gets its address wrong fails.
    pub fn serve(&self, config: &Config) -> Serve {
        let stated = || Vec::from_iter(stated_origin(&self.base.site.built.site));
        let mut origins = config.serve.origins.clone().unwrap_or_else(stated);
        let at_urls = self
            .base
            .all(&self.cand)
            .filter_map(|(_, built)| built.live.as_ref().filter(|live| !live.is_own()));
        origins.extend(at_urls.map(|live| live.upstream.origin.clone()));
        Serve { origins: Some(origins), ..config.serve.clone() }
    }

    /// Says what could not be judged of the sides that a server answers for.
    pub fn add_caveats(&self, config: &Config, report: &mut Report) {
        for (role, live) in
            self.base.all(&self.cand).take(2).filter_map(|(role, it)| Some((role, it.live.as_ref()?)))
        {
            report.not_verified.push(format!(
                "What the {role}'s server has that no sitemap, link or case leads to, or only a query does. Edits and checks on built files cover only \
                 what was found{}.",
                if live.is_own() { "" } else { ", and it has no sources to check, or commits to declare a change" }
            ));
            let withheld = Vec::from_iter(locked(&live.upstream.withheld).iter().take(5).cloned()).join(", ");
            report.not_verified.extend((!withheld.is_empty()).then(|| {
                format!("What the {role} answers to {withheld}: only a step of your own may send more than GET and HEAD.")
            }));
            let left = locked(&live.upstream.found).left.iter().find(|url| config.takes_page(url)).cloned();
            report.gaps.extend(left.map(|url| {
                format!("The {role} has more than the {MOST_PAGES} pages that the gate looks for, such as {url}. Narrow `pages`, or name cases.")
            }));
        }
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
