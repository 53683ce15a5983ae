//! A `package.json`: its scripts, and the package manager that runs them.

use std::path::Path;

use serde_json::Value;
use shell_words::quote;

use super::tree::Tree;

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

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.json["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys()).map(String::as_str)
    }

    pub fn script(&self, name: &str) -> Option<Script> {
        let words_of = |name: &str| {
            let text = self.json["scripts"][name].as_str()?;
            Some(shell_words::split(text).unwrap_or_else(|_| text.split(' ').map(str::to_owned).collect()))
        };
        let (mut words, mut seen) = (words_of(name)?, vec![name]);
        // `npm run a`, `yarn a` and `run-s a:*` bring in the words of other scripts.
        let names = |words: &[String], other: &str| {
            let runs = ["run", "yarn", "pnpm", "run-s", "run-p", "npm-run-all"];
            let commands = words.split(|word| ["&&", "||", ";", "|", "&"].contains(&word.as_str()));
            let mut given =
                commands.flat_map(|words| words.iter().skip_while(|word| !runs.contains(&word.as_str())));
            given.any(|word| {
                word == other
                    || word.strip_suffix(":*").is_some_and(|stem| other.starts_with(&format!("{stem}:")))
            })
        };
        while let Some(other) = self.names().find(|other| !seen.contains(other) && names(&words, other)) {
            seen.push(other);
            words.push("&&".into());
            words.extend(words_of(other).unwrap_or_default());
        }
        Some(Script { name: name.into(), words })
    }

    /// The script that runs a program's `build` and then ends: `build` itself, else another that is named for it.
    pub fn script_building_with(&self, programs: &[&str]) -> Option<Script> {
        let is_hook = |name: &str| name.starts_with("pre") || name.starts_with("post");
        let mut names: Vec<_> =
            self.names().filter(|name| name.contains("build") && !is_hook(name)).collect();
        names.sort_by_key(|name| name.len());
        let mut scripts = names.into_iter().filter_map(|name| self.script(name));
        scripts.find(|script| script.builds_with(programs) && script.ends())
    }

    /// The same, or failing that a `build` script, which may run the program from a file.
    pub fn build_script(&self, programs: &[&str]) -> Option<Script> {
        self.script_building_with(programs).or_else(|| self.script("build").filter(Script::ends))
    }
}

/// A script, with the scripts that it runs.
pub struct Script {
    name: String,
    pub words: Vec<String>,
}

impl Script {
    pub fn builds_with(&self, programs: &[&str]) -> bool {
        let is_program = |word: &str| programs.contains(&word.rsplit('/').next().unwrap_or(word));
        self.words.windows(2).any(|pair| is_program(&pair[0]) && pair[1] == "build")
    }

    pub fn ends(&self) -> bool {
        !self.words.iter().any(|word| ["--serve", "--watch", "-w"].contains(&word.as_str()))
    }

    /// The value of a flag, as `-o dist` or `-o=dist`.
    pub fn flag(&self, names: &[&str]) -> Option<&str> {
        value(&self.words, names)
    }

    /// The same, among the arguments of one of `programs`.
    pub fn flag_of(&self, programs: &[&str], names: &[&str]) -> Option<&str> {
        let runs = |words: &&[String]| words.iter().any(|word| programs.iter().any(|it| word.ends_with(it)));
        self.words.split(|word| word == "&&").filter(runs).find_map(|words| value(words, names))
    }
}

fn value<'a>(words: &'a [String], names: &[&str]) -> Option<&'a str> {
    words.iter().enumerate().find_map(|(at, word)| match word.split_once('=') {
        Some((name, value)) => names.contains(&name).then_some(value),
        None => words.get(at + 1).filter(|_| names.contains(&word.as_str())).map(String::as_str),
    })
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

    pub fn run(&self, script: &Script) -> String {
        format!("{} run {}", self.name, quote(&script.name))
    }
}
