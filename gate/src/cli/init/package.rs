//! A `package.json`: its scripts, and the package manager that runs them.

use std::path::Path;

use serde_json::Value;
use shell_words::quote;

use super::deploys::DEPLOYS;
use super::tree::Tree;
use crate::text::pattern;

pub struct Package<'a> {
    pub tree: &'a Tree,
    pub folder: &'a Path,
    pub json: Value,
}

impl<'a> Package<'a> {
    pub fn read(tree: &'a Tree, folder: &'a Path) -> Option<Self> {
        let text = tree.text(folder.join("package.json"))?;
        Some(Self { tree, folder, json: serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()? })
    }

    pub fn depends_on(&self, name: &str) -> bool {
        ["dependencies", "devDependencies"].iter().any(|list| !self.json[list][name].is_null())
    }

    /// A script, followed by the scripts that it runs.
    pub fn script(&self, name: &str) -> Option<String> {
        let scripts = self.json["scripts"].as_object()?;
        let (mut text, mut seen) = (scripts.get(name)?.as_str()?.to_owned(), vec![name]);
        let runs = |text: &str, other: &str| {
            let [other, stem] = [other, other.split(':').next().unwrap_or(other)].map(regex::escape);
            pattern(&format!(r"\b(run|yarn|pnpm|run-[sp]|run-all) ([^&|;]* )?({other}|{stem}:\*)([\s&|;]|$)"))
                .is_match(text)
        };
        while let Some((other, more)) =
            scripts.iter().find(|(it, _)| !seen.contains(&it.as_str()) && runs(&text, it))
        {
            seen.push(other);
            text = format!("{text} && {}", more.as_str().unwrap_or_default());
        }
        Some(text)
    }

    /// The command and the text of `build`, then of scripts that are named like it. One that deploys, or never ends, is left out.
    pub fn builds(&self) -> Vec<(String, String)> {
        let mut names = Vec::from_iter(self.json["scripts"].as_object().into_iter().flat_map(|it| it.keys()));
        names.retain(|name| {
            pattern("build|generate").is_match(name) && !pattern("^(pre|post)").is_match(name)
        });
        names.sort_by_key(|name| name.len());
        let (manager, unfit) =
            (Manager::of(self.tree, self.folder), pattern(r"deploy|publish|--serve|--watch| -w\b"));
        let build = |name: &String| {
            let text = self
                .script(name)
                .filter(|it| !DEPLOYS.is_match(it) && !unfit.is_match(&format!("{name} {it}")))?;
            Some((format!("{} && {} run {}", manager.install, manager.name, quote(name)), text))
        };
        names.into_iter().filter_map(build).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Manager {
    pub name: &'static str,
    lockfiles: &'static [&'static str],
    pub install: &'static str,
}

const NPM: Manager =
    Manager { name: "npm", lockfiles: &["package-lock.json", "npm-shrinkwrap.json"], install: "npm ci" };
const MANAGERS: [Manager; 4] = [
    Manager { name: "pnpm", lockfiles: &["pnpm-lock.yaml"], install: "pnpm install --frozen-lockfile" },
    // Later versions of yarn still take this flag, as `--immutable`.
    Manager { name: "yarn", lockfiles: &["yarn.lock"], install: "yarn install --frozen-lockfile" },
    Manager { name: "bun", lockfiles: &["bun.lock", "bun.lockb"], install: "bun install --frozen-lockfile" },
    NPM,
];

impl Manager {
    /// By the nearest `packageManager`, else the nearest lockfile. In a workspace they lie above the site.
    pub fn of(tree: &Tree, folder: &Path) -> Self {
        let locks =
            |manager: &Self, folder: &Path| manager.lockfiles.iter().any(|file| tree.has(folder.join(file)));
        let chosen = |folder: &Path| {
            let json = Package::read(tree, folder).map(|package| package.json).unwrap_or_default();
            let declared = json["packageManager"].as_str().and_then(|it| it.split('@').next());
            let declared = MANAGERS.into_iter().find(|manager| Some(manager.name) == declared);
            declared.or_else(|| MANAGERS.into_iter().find(|manager| locks(manager, folder)))
        };
        let manager = folder.ancestors().find_map(chosen).unwrap_or(NPM);
        if folder.ancestors().any(|folder| locks(&manager, folder)) {
            return manager;
        }
        let install = manager.install.strip_suffix(" --frozen-lockfile").unwrap_or("npm install");
        Self { install, ..manager }
    }
}
