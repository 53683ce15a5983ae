//! Makes the builds of one run.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ground_gate_reports::Side;
use ground_gate_scenes::Build;

use super::{Origin, Project, Site};
use crate::browser::DEFAULT_TIMEOUT_S;
use crate::build::{self, Asking, Batch, BuildFailed, Built, Content, Live, Source};
use crate::events::{Event, Listener};
use crate::load::hosted;

const CONTENT_NEEDS_CODE: &str = "the base cannot build the candidate's content. If that needs a picture or data \
    from another folder, add the folder to `content` in [build]. If it needs the candidate's code, land the code \
    first, or take `content` out for this change and declare the pages with Gate-Intended";

/// One side of a run, before it is built.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub origin: &'a Origin,
    /// `None` for a ready folder.
    pub source: Option<&'a Source>,
    pub recipe: &'a Build,
}

impl Order<'_> {
    /// Whether both are one folder, or one recipe for the same files.
    pub(super) fn is_like(&self, other: &Order) -> bool {
        match (self.origin, other.origin, self.source.zip(other.source)) {
            (Origin::Folder(own), Origin::Folder(its), _) => own == its,
            (.., sources) => {
                self.recipe == other.recipe
                    && sources.is_some_and(|(own, its)| own.side().content == its.side().content)
            }
        }
    }
}

pub struct Builder<'a> {
    pub project: &'a Project,
    pub batch: Batch,
    pub report_dir: &'a Path,
    pub events: Listener<'a>,
}

/// A base, built with the candidate's content.
pub(super) struct WithContent {
    pub site: Site,
    /// The content came with code of its own, which this build lacks.
    pub lacks_code: bool,
}

/// With `resume`, the batch that an earlier run of the same `orders` made, if that is still good.
pub fn batch_for(project: &Project, orders: &[Order], resume: bool) -> Result<Batch> {
    let mut sides = String::new();
    for Order { origin, source, recipe } in orders {
        let files = match origin {
            Origin::Folder(dir) => build::checksum(dir).ok(),
            Origin::Url(url, _) => Some(url.to_string()),
            Origin::Ref(_) => source.map(|source| source.side().content),
        };
        sides += &format!("{:?}", (files, recipe));
    }
    let mut commanded = orders
        .iter()
        .filter(|order| resume && order.recipe.command.is_some() && project.config.serve.command.is_none());
    let earlier = commanded.find_map(|order| Some((order.source?, order.recipe)));
    let earlier = earlier.map(|built| Batch::resume(project.repo()?, built, &sides)).transpose()?;
    earlier.flatten().map_or_else(|| Batch::new(project.repo().ok(), &sides), Ok)
}

impl Builder<'_> {
    /// Its log goes to `logs/<role>.log` in the report's folder.
    pub async fn build(&self, role: &str, Order { origin, source, recipe }: Order<'_>) -> Result<Site> {
        let (project, log) = (self.project, format!("logs/{role}.log"));
        let (built, side) = match (origin, source, &project.config.serve.command) {
            (Origin::Url(url, variable), ..) => {
                let base_path = &self.base_path();
                let live = Live::at(url, variable, self.asking(base_path)).await?;
                (
                    Built::of_server(live)?,
                    Side { name: url.to_string(), content: url.to_string(), ..Side::default() },
                )
            }
            (Origin::Folder(dir), _, None) => build::ready(dir, project.root())?,
            (Origin::Folder(dir), _, Some(command)) => {
                let real = dir.canonicalize().with_context(|| format!("cannot open {}", dir.display()))?;
                let side = Side {
                    name: dir.display().to_string(),
                    content: real.display().to_string(),
                    ..Side::default()
                };
                (Built::of_server(self.start(role, command, (&real, recipe)).await?)?, side)
            }
            (Origin::Ref(name), None, _) => bail!("{name} was not resolved"),
            (_, Some(source), None) => {
                let built =
                    build::build(project.repo()?, (source, recipe), &self.batch, &self.report_dir.join(&log))
                        .await?;
                (built, Side { log: Some(log), ..source.side() })
            }
            (_, Some(source), Some(command)) => {
                let checkout =
                    build::build_in_place(project.repo()?, (source, recipe), &self.report_dir.join(&log))
                        .await?;
                let mut live = self.start(role, command, (&checkout.dir(recipe)?, recipe)).await?;
                live.checkout = Some(checkout.into());
                (Built::of_server(live)?, Side { log: Some(log), ..source.side() })
            }
        };
        let cached = if built.cached { " (cached)" } else { "" };
        (self.events)(Event::Done { item: &format!("{role} {}{cached}", side.name), verdict: None });
        Ok(Site { built, side, source: source.cloned() })
    }

    fn base_path(&self) -> String {
        hosted(Path::new(""), &self.project.config.serve, Path::new("")).base_path
    }

    fn asking<'p>(&self, base_path: &'p str) -> Asking<'p> {
        Asking {
            base_path,
            timeout: Duration::from_secs(self.project.config.timeout_s.unwrap_or(DEFAULT_TIMEOUT_S)),
        }
    }

    /// Its log goes to `logs/<role>-server.log`.
    async fn start(&self, role: &str, command: &str, place: (&Path, &Build)) -> Result<Live> {
        let (log, base_path) = (self.report_dir.join(format!("logs/{role}-server.log")), self.base_path());
        let live = Live::start(command, place, self.asking(&base_path), (&log, self.project.secrets())).await;
        live.with_context(|| format!("cannot serve the {role}"))
    }

    pub(super) async fn build_source(&self, role: &str, source: &Source, recipe: &Build) -> Result<Site> {
        self.build(role, Order { origin: &Origin::Ref(source.side().name), source: Some(source), recipe })
            .await
    }

    /// Builds `base` with what all of `globs` call content in `cand`. `None` if its own build is that already.
    pub(super) async fn with_content(
        &self,
        (role, recipe): (&str, &Build),
        [base, cand]: [&Source; 2],
        globs: &[&[String]],
        warnings: &mut Vec<String>,
    ) -> Result<Option<WithContent>> {
        if globs.iter().any(|globs| globs.is_empty()) {
            return Ok(None);
        }
        let (project, role) = (self.project, format!("{role}-with-content"));
        let (old, new) = (project.repo()?.list(base)?, project.repo()?.list(cand)?);
        let mut content = Content::new(globs, [&old, &new])?;
        warnings.extend(content.review(
            [&old, &new],
            &project.config.build,
            project.config_in_repo()?.as_deref(),
        )?);
        let mut new_code = content.new_code(&old);
        loop {
            let Some(source) = project.repo()?.with_content(base, cand, &content)? else { return Ok(None) };
            match self.build_source(&role, &source, recipe).await {
                Ok(mut site) => {
                    // The commit that was built is in no repository of the user's.
                    site.side.commit = base.side().commit;
                    return Ok(Some(WithContent { site, lacks_code: !new_code.is_empty() }));
                }
                Err(error) if !error.is::<BuildFailed>() => return Err(error),
                Err(error) if new_code.is_empty() => return Err(error.context(CONTENT_NEEDS_CODE)),
                Err(_) => {
                    let names = new_code.join(", ");
                    warnings.push(format!(
                        "The new content cannot be built without {names}, so the base was given that too."
                    ));
                    content.take_in(&std::mem::take(&mut new_code));
                }
            }
        }
    }
}
