//! Recognises Quartz, Vite and plain static sites, and works out how each is built.

use std::path::{Component, Path, PathBuf};

use regex::Regex;
use serde_json::Value;
use shell_words::quote;

use super::template::{fill, string};
use super::tree::{Tree, depth, spelled};

/// The most pages of a static site that get a case, the home page included.
const MOST_PAGES: usize = 5;
const QUARTZ_CLI: &str = "quartz/bootstrap-cli.mjs";
const ENGINE_SCRIPT: &str = "scripts/build-site.mjs";
/// Where GameCult's sites expect their engine.
const USUAL_ENGINE: &str = "../GameCult-Quartz";

/// Of two kinds in one folder, the first wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Quartz,
    QuartzOverlay,
    Vite,
    Static,
}

pub struct Site {
    pub kind: Kind,
    /// From the repository's root.
    pub folder: PathBuf,
    /// The config's `[build]` and `[serve]` tables.
    pub tables: String,
    /// Built files that get a case beside the home page.
    pub pages: Vec<PathBuf>,
    /// What the user must see to before the config works.
    pub caveat: Option<String>,
}

impl Site {
    fn new(kind: Kind, folder: &Path, tables: String) -> Self {
        Self { kind, folder: folder.into(), tables, pages: Vec::new(), caveat: None }
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = match self.kind {
            Kind::Quartz => "a Quartz site",
            Kind::QuartzOverlay => "a Quartz overlay",
            Kind::Vite => "a Vite site",
            Kind::Static => "a static site",
        };
        write!(f, "{kind} in {}/", spelled(&self.folder))
    }
}

/// The sites under the given folder, shallowest first. An `index.html` inside one of them is a page of it.
pub fn find(tree: &Tree) -> Vec<Site> {
    let with = |name| tree.folders_with(name, &tree.start);
    let mut sites: Vec<Site> = with("quartz.config.ts").map(|folder| quartz(tree, folder)).collect();
    sites.extend(with("package.json").filter_map(|folder| vite(tree, folder)));
    for folder in with("index.html") {
        if !sites.iter().any(|site| folder.starts_with(&site.folder)) {
            sites.push(plain(tree, folder));
        }
    }
    sites.sort_by_key(|site| (depth(&site.folder), site.kind));
    sites
}

fn quartz(tree: &Tree, folder: &Path) -> Site {
    if !tree.has(folder.join(QUARTZ_CLI)) {
        return overlay(tree, folder);
    }
    let content = content_folder(tree, folder);
    let content = spelled(content.strip_prefix(folder).unwrap_or(&content));
    let command =
        format!("{} && node {QUARTZ_CLI} build -d {}", manager(tree, folder).install, quote(&content));
    Site::new(Kind::Quartz, folder, node_build("Quartz", folder, &command, &folder.join("public")))
}

fn overlay(tree: &Tree, folder: &Path) -> Site {
    let found = engine(&tree.root);
    let script = format!("{}/{ENGINE_SCRIPT}", found.as_deref().unwrap_or(USUAL_ENGINE));
    let command = format!(
        "node \"$GROUND_GATE_REPO\"/{} build --overlayDir {} --contentDir {} --outputDir public",
        quote(&script),
        quote(&spelled(folder)),
        quote(&spelled(&content_folder(tree, Path::new("")))),
    );
    let tables =
        fill(include_str!("../../../templates/build-overlay.toml"), &[("command", string(&command))]);
    let caveat = format!(
        "No Quartz engine is beside this repository: clone yours to {USUAL_ENGINE}, or change `command` in the config."
    );
    Site { caveat: found.is_none().then_some(caveat), ..Site::new(Kind::QuartzOverlay, folder, tables) }
}

/// A checkout of the shared engine, from the repository's root: inside it, as CI has it, or beside it.
fn engine(root: &Path) -> Option<String> {
    ["", "../"].into_iter().find_map(|prefix| {
        let entries = root.join(prefix).read_dir().ok()?.flatten();
        let engines = entries
            .filter(|entry| [ENGINE_SCRIPT, QUARTZ_CLI].iter().all(|file| entry.path().join(file).is_file()));
        engines.map(|entry| format!("{prefix}{}", entry.file_name().display())).min()
    })
}

/// Quartz's `content`, or failing that the shallowest folder with a home page.
fn content_folder(tree: &Tree, folder: &Path) -> PathBuf {
    let usual = folder.join("content");
    if tree.root.join(&usual).exists() {
        return usual;
    }
    tree.folders_with("index.md", folder).next().map_or(usual, Path::to_path_buf)
}

fn vite(tree: &Tree, folder: &Path) -> Option<Site> {
    let package = package(tree, folder)?;
    let config = ["ts", "js", "mts", "mjs", "cts", "cjs"]
        .iter()
        .find_map(|extension| tree.text(folder.join(format!("vite.config.{extension}"))));
    if config.is_none()
        && package["devDependencies"]["vite"].is_null()
        && package["dependencies"]["vite"].is_null()
    {
        return None;
    }
    let config = config.unwrap_or_default();
    let root = vite_option(&config, "root").map_or(folder.into(), |(root, _)| joined(folder, root));
    if !tree.has(root.join("index.html")) {
        return None;
    }
    let (out, resolved) = vite_option(&config, "outDir").unwrap_or(("dist", false));
    let output = joined(if resolved { folder } else { &root }, out);

    let Manager { install, run, exec } = manager(tree, folder);
    let command = if package["scripts"]["build"].is_string() {
        format!("{install} && {run} build")
    } else {
        format!("{install} && {exec} vite build")
    };
    let mut tables = node_build("Vite", folder, &command, &output);
    let base = vite_option(&config, "base").map(|(base, _)| base.trim_end_matches('/'));
    if let Some(base) = base.filter(|base| base.starts_with('/')) {
        tables += &fill(include_str!("../../../templates/serve.toml"), &[("base_path", string(base))]);
    }
    Some(Site::new(Kind::Vite, folder, tables))
}

/// An option written as `key: "text"` or `key: resolve(__dirname, "text")`, and whether it was the second.
fn vite_option<'a>(config: &'a str, key: &str) -> Option<(&'a str, bool)> {
    let pattern = format!(r#"\b{key}\s*:\s*([\w.]+\([^'"`]*)?['"`]([^'"`$]*)['"`]"#);
    let pattern = Regex::new(&pattern).expect("the key is a plain word");
    let mut code = config.lines().filter(|line| !line.trim_start().starts_with("//"));
    let found = code.find_map(|line| pattern.captures(line))?;
    Some((found.get(2)?.as_str(), found.get(1).is_some()))
}

fn plain(tree: &Tree, folder: &Path) -> Site {
    let tables =
        fill(include_str!("../../../templates/build-static.toml"), &[("output", string(&spelled(folder)))]);
    let pages = (tree.under(folder).into_iter())
        .filter_map(|file| file.strip_prefix(folder).ok())
        .filter(|page| page.extension() == Some("html".as_ref()))
        .filter(|page| !["index.html", "404.html"].map(Path::new).contains(page));
    let built = |folder| package(tree, folder).is_some_and(|package| package["scripts"]["build"].is_string());
    let caveat = "Its package.json has a build script. If the site needs it, set `command` and `output` in the config.";
    Site {
        pages: pages.take(MOST_PAGES - 1).map(Path::to_path_buf).collect(),
        caveat: folder.ancestors().any(built).then(|| caveat.into()),
        ..Site::new(Kind::Static, folder, tables)
    }
}

fn package(tree: &Tree, folder: &Path) -> Option<Value> {
    serde_json::from_str(tree.text(folder.join("package.json"))?.trim_start_matches('\u{feff}')).ok()
}

fn node_build(tool: &str, folder: &Path, command: &str, output: &Path) -> String {
    let values = [
        ("tool", tool.into()),
        ("dir", string(&spelled(folder))),
        ("command", string(command)),
        ("output", string(&spelled(output))),
    ];
    fill(include_str!("../../../templates/build-node.toml"), &values)
}

/// How a package manager installs, runs a script and runs a package's program.
struct Manager {
    install: &'static str,
    run: &'static str,
    exec: &'static str,
}

/// By the nearest lockfile, which in a workspace lies above the site.
fn manager(tree: &Tree, folder: &Path) -> Manager {
    let managers = [
        ("pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm run", "pnpm exec"),
        // Later versions of yarn still take this flag, as `--immutable`.
        ("yarn.lock", "yarn install --frozen-lockfile", "yarn run", "yarn run"),
        ("package-lock.json", "npm ci", "npm run", "npx"),
    ];
    let locked = |folder: &Path| managers.into_iter().find(|(lockfile, ..)| tree.has(folder.join(lockfile)));
    let (_, install, run, exec) =
        folder.ancestors().find_map(locked).unwrap_or(("", "npm install", "npm run", "npx"));
    Manager { install, run, exec }
}

/// `folder` and then `path`, with `.` and `..` worked out.
fn joined(folder: &Path, path: &str) -> PathBuf {
    let mut joined = folder.to_path_buf();
    for part in Path::new(path).components() {
        match part {
            Component::Normal(name) => joined.push(name),
            Component::ParentDir => drop(joined.pop()),
            _ => {}
        }
    }
    joined
}
