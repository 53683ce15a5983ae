//! The configs of a run's commits. The run's own is the working tree's, but a commit does not get to judge itself: each
//! side is built by its own `[build]`, and what the base's config would have judged is still judged.

use anyhow::Result;
use ground_gate_scenes::{Build, Config};

use super::fixtures::Fixtures;
use super::{Project, config_changes};
use crate::build::{Key, Source, Trailers};

/// The config as one commit has it.
struct Committed {
    config: Config,
    text: String,
}

/// The base's config, or that of the last commit to declare a change, where the candidate's is another.
pub(super) struct Held {
    /// Its paths lead to its own commit's fixtures.
    pub config: Config,
    fixtures: Fixtures,
}

impl Held {
    /// Whether it judges a view as `other` does, given the same case.
    pub fn has_setting_of(&self, other: &Config) -> bool {
        let setting = |it: &Config| {
            format!("{:?}", (&it.class, it.any_counts, &it.limits, &it.serve, &it.software, &it.perf))
        };
        self.fixtures.changed.is_empty() && setting(&self.config) == setting(other)
    }
}

pub(super) struct Configs<'a> {
    project: &'a Project,
    /// For the base, and for the candidate.
    pub recipes: [Build; 2],
    /// The `[build]` of the candidate's commit, if it has one.
    committed_recipe: Option<Build>,
    recipes_differ: bool,
    is_change_declared: bool,
    pub held: Option<Held>,
    pub warnings: Vec<String>,
}

/// Only what can change the files that are built.
fn makes_same_files(a: &Build, b: &Build) -> bool {
    let plain = |it: &Build| Build { content: Vec::new(), timeout_s: None, ..it.clone() };
    plain(a) == plain(b)
}

impl<'a> Configs<'a> {
    /// `flag` is `--config-change`.
    pub fn of(
        project: &'a Project,
        commits: Option<[&Source; 2]>,
        trailers: &Trailers,
        flag: Option<bool>,
    ) -> Result<Self> {
        let own = &project.config.build;
        let mut configs = Self {
            project,
            recipes: [own.for_base(), own.for_candidate()],
            committed_recipe: None,
            recipes_differ: false,
            is_change_declared: false,
            held: None,
            warnings: Vec::new(),
        };
        let Some([base, cand]) = commits else { return Ok(configs) };
        let new = configs.read(cand)?.and_then(Result::ok);
        configs.committed_recipe = new.as_ref().map(|it| it.config.build.clone());
        let old = match configs.read(base)? {
            Some(Ok(old)) => old,
            Some(Err(why)) => {
                configs
                    .warnings
                    .push(format!("The base's config cannot be read, so it judged nothing: {why}"));
                return Ok(configs);
            }
            None => return Ok(configs),
        };

        let declaring = if flag.is_none() { trailers.affirming(Key::ConfigChange)? } else { Vec::new() };
        let declared = (!declaring.is_empty())
            .then(|| project.repo()?.as_declared([base, cand], &declaring))
            .transpose()?;
        let excuse = match (flag, declaring.last()) {
            (Some(true), _) => Some("--config-change allows it".to_owned()),
            (None, _) if cand.is_worktree() => Some(
                "That is allowed in the working tree, but a commit is judged by the base's config too".into(),
            ),
            (_, trailer) => trailer.map(|it| format!("Gate-Config-Change in {} allows it", it.origin())),
        };
        configs.is_change_declared = excuse.is_some();
        let excuses_all = flag.unwrap_or(cand.is_worktree());
        let since =
            declared.as_ref().map(|source| configs.read(source)).transpose()?.flatten().and_then(Result::ok);

        let agreed = if excuses_all { Some(own) } else { since.as_ref().map(|it| &it.config.build) };
        configs.give_own_recipes(&old.config.build, agreed);
        if let Some((excuse, (changes, _))) = excuse.zip(configs.changes((base, &old), (cand, new.as_ref()))?)
        {
            configs.warnings.extend(config_changes::told(&changes, &excuse));
        }
        let held = match (&declared, since) {
            _ if excuses_all => None,
            (Some(source), since) => since.map(|since| (source, since)),
            (None, _) => Some((base, old)),
        };
        if let Some((source, held)) = held {
            configs.hold_to((source, held), (cand, new.as_ref()))?;
        }
        Ok(configs)
    }

    /// `None` if the commit has no config.
    fn read(&self, source: &Source) -> Result<Option<Result<Committed, String>>> {
        let Some(path) = self.project.config_in_repo()? else { return Ok(None) };
        let text = self
            .project
            .repo()?
            .read(source, &path)?
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(text.map(|text| Ok(Committed { config: Config::parse(&text)?, text })))
    }

    /// `[build.base]` changes what the candidate is compared with, so a new one counts only from an `agreed` config.
    fn give_own_recipes(&mut self, old: &Build, agreed: Option<&Build>) {
        let own = &self.project.config.build;
        let new = self.committed_recipe.as_ref().unwrap_or(own);
        self.recipes_differ = !makes_same_files(old, new);
        if self.recipes_differ {
            let base = agreed.and_then(|it| it.base.clone()).filter(|it| Some(it) != old.base.as_ref());
            let old = Build { base, timeout_s: own.timeout_s, ..old.clone() };
            self.recipes = [old.for_base(), new.for_candidate()];
        }
    }

    /// What the run's config and fixtures have changed of `old`, unless the two commits have the same.
    fn changes(
        &self,
        (source, old): (&Source, &Committed),
        (cand, new): (&Source, Option<&Committed>),
    ) -> Result<Option<(Vec<String>, Fixtures)>> {
        let fixtures = Fixtures::of(self.project.repo()?, &old.config, [source, cand])?;
        if fixtures.changed.is_empty() && new.is_some_and(|new| new.text == old.text) {
            return Ok(None);
        }
        let mut changes = config_changes::between(&old.text, &self.project.text);
        changes.extend(fixtures.changed.iter().map(|path| format!("the fixture {path} is changed")));
        Ok(Some((changes, fixtures)))
    }

    fn hold_to(
        &mut self,
        (source, held): (&Source, Committed),
        cand: (&Source, Option<&Committed>),
    ) -> Result<()> {
        let Some((changes, fixtures)) = self.changes((source, &held), cand)? else { return Ok(()) };
        let still = format!("What the config of {} would have judged was judged too", source.side().name);
        self.warnings.extend(config_changes::told(&changes, &still));
        let mut config = fixtures.relocate(held.config);
        // These two are of the machine.
        (config.software.allow, config.timeout_s) =
            (self.project.config.software.allow, self.project.config.timeout_s);
        config.perf.time_allowance_s = self.project.config.perf.time_allowance_s;
        self.held = Some(Held { config, fixtures });
        Ok(())
    }

    pub fn recipes_differ(&self) -> bool {
        self.recipes_differ
    }

    pub fn is_change_declared(&self) -> bool {
        self.is_change_declared
    }

    /// How a commit between the two sides is built.
    pub fn recipe_of(&self, source: &Source) -> Result<Build> {
        let own = self.read(source)?.and_then(Result::ok).map(|it| it.config.build);
        let differs =
            |own: &Build| self.committed_recipe.as_ref().is_none_or(|new| !makes_same_files(own, new));
        Ok(own.filter(differs).as_ref().unwrap_or(&self.recipes[1]).for_candidate())
    }

    /// The globs of `content` in each config that has a say.
    pub fn content(&self) -> Vec<&[String]> {
        let configs = [&self.project.config].into_iter().chain(self.held.as_ref().map(|held| &held.config));
        configs.map(|config| config.build.content.as_slice()).collect()
    }
}
