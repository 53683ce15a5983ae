//! `init` on each kind of site. The site generators are stand-ins that check their arguments.

use ground_gate_scenes::Config;

use crate::support::Sandbox;

/// Writes `index.html` into the folder after `--outputDir`, or `public`, from the `index.md` of the content folder.
const QUARTZ: &str = r#"import fs from "node:fs";
const after = (flag) => process.argv.includes(flag) && process.argv[process.argv.indexOf(flag) + 1];
const out = after("--outputDir") || "public";
fs.mkdirSync(out);
fs.copyFileSync(`${after("--contentDir") || after("-d")}/index.md`, `${out}/index.html`);"#;
const WORKFLOW: &str = ".github/workflows/ground-gate.yml";
const LOCK: &str = r#"{ "lockfileVersion": 3, "packages": { "": {} } }"#;

/// The config that `init` writes passes the site as it is, and exits with `code` after a change to `page`.
fn works(repo: &Sandbox, kind: &str, page: &str, code: i32) {
    repo.write(".npmrc", "offline=true\naudit=false\nupdate-notifier=false\n").write(page, "Words");
    repo.commit("Add the site");
    repo.gate(&["init"]).exits(0).says(&format!("Found {kind}"));
    repo.run(&[]).exits(0);
    repo.write(page, "Other words").run(&[]).exits(code);
}

/// A repository with these files, and the config that `init --workflow ARGS` writes for it.
fn init(files: &[(&str, &str)], args: &[&str]) -> (Sandbox, Config) {
    let repo = Sandbox::new();
    repo.git(&["init", "-q", "-b", "v4"]);
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.gate(&[&["init", "--workflow"], args].concat()).exits(0);
    let config = Config::parse(&repo.read("ground-gate.toml")).unwrap();
    (repo, config)
}

#[track_caller]
fn builds(config: &Config, command: &str, output: &str, content: &[&str]) {
    let build = &config.build;
    assert_eq!((build.command.as_deref(), build.output.as_deref()), (Some(command), Some(output)));
    assert_eq!(build.content, content);
}

#[test]
#[ignore = "make soak"]
fn vendored_quartz() {
    let repo = Sandbox::new();
    repo.write("quartz.config.ts", "").write("quartz/bootstrap-cli.mjs", QUARTZ);
    repo.write("package.json", "{}").write("package-lock.json", LOCK);
    works(&repo, "a Quartz site", "content/index.md", 0);
    let theme = format!("{QUARTZ} fs.appendFileSync(`${{out}}/index.html`, 'Footer');");
    repo.write("quartz/bootstrap-cli.mjs", theme).run(&[]).exits(1);
}

#[test]
#[ignore = "make soak"]
fn a_quartz_overlay_on_a_shared_engine() {
    let repo = Sandbox::new();
    repo.write("../engine/scripts/build-site.mjs", QUARTZ).write("../engine/quartz/bootstrap-cli.mjs", "");
    repo.write("site/quartz.config.ts", "");
    works(&repo, "a Quartz overlay", "Our notes/index.md", 0);
}

#[test]
fn vite_with_a_base_path() {
    let repo = Sandbox::new();
    repo.write("package.json", r#"{ "scripts": { "build": "mkdir out && cp index.html out" } }"#);
    repo.write("vite.config.js", "export default {\n  base: '/app/',\n  build: { outDir: 'out' },\n};");
    works(repo.write("package-lock.json", LOCK), "a Vite site", "index.html", 1);
    assert!(repo.read("ground-gate.toml").contains(r#"base_path = "/app""#));
}

#[test]
fn nothing_is_overwritten() {
    let repo = Sandbox::new();
    repo.gate(&["init"]).exits(2).says("found no site");
    let own = ["ground-gate.toml", WORKFLOW, "quartz/styles/ground.scss"];
    for file in own {
        repo.write(file, "Mine");
    }
    repo.write("quartz.config.ts", "").write("Makefile", "all:\n\ttrue").commit("Add the site");
    for _ in 0..2 {
        repo.gate(&["init", "--ground", "--make", "--workflow"]).exits(0).says("Kept ground-gate.toml");
    }
    assert_eq!(own.map(|file| repo.read(file)), ["Mine"; 3]);
    assert!(repo.read("quartz/static/ground/cloud.frag.glsl").contains("void main"));
    assert!(repo.read("Makefile").starts_with("all:\n\ttrue\n"));
    assert_eq!(repo.read("Makefile").matches("\nground-gate:").count(), 1);

    std::fs::remove_file(repo.dir().join("ground-gate.toml")).unwrap();
    repo.gate(&["init", "--ground"]).exits(0).says("to `afterBody`");
    repo.gate(&["list"]).exits(0).says("luminance");
}

#[test]
fn every_page_is_taken_whole_and_at_its_real_size() {
    let (repo, config) = init(&[("docs/index.html", "")], &[]);
    assert!(config.cases[0].pages == ["**"] && config.cases[0].full_page && config.software.sizes.is_empty());
    let workflow = repo.read(WORKFLOW);
    assert!(workflow.contains("save-site") && !workflow.contains("setup-node"), "{workflow}");
}

#[test]
fn quartz_is_built_by_the_projects_script_manager_and_node() {
    let scripts = r#"{ "scripts": { "docs": "npx quartz build --serve -d docs", "build": "pnpm run build:site",
        "build:site": "npx quartz build -d 'Our [notes]' --output=out" }, "engines": { "node": ">=22" } }"#;
    let files = [
        ("package.json", scripts),
        ("pnpm-lock.yaml", ""),
        (".node-version", "22.16.0"),
        ("quartz.config.ts", "  baseUrl: \"owner.github.io/garden\","),
        ("quartz/bootstrap-cli.mjs", ""),
        ("content/.gitkeep", ""),
        ("Our [notes]/index.md", ""),
        ("Our [notes]/theme.css", ""),
    ];
    let (repo, config) = init(&files, &[]);
    let command = "pnpm install --frozen-lockfile && pnpm run build";
    builds(&config, command, "out", &["Our [[]notes[]]/**"]);
    assert!(repo.read("ground-gate.toml").contains("base_path = \"/garden\""));
    let workflow = repo.read(WORKFLOW);
    for text in ["branches: [\"v4\"]", "file: \".node-version\"", "pnpm@10"] {
        assert!(workflow.contains(text), "no {text} in {workflow}");
    }
}

#[test]
fn quartz_5_installs_its_plugins() {
    let stock = r#"{ "scripts": { "profile": "0x ./quartz/bootstrap-cli.mjs build", "prebuild": "true" } }"#;
    let notes = [("quartz.config.yaml", ""), ("quartz.lock.json", ""), ("content/index.md", "")];
    let own = [("package.json", stock), ("package-lock.json", ""), ("quartz/bootstrap-cli.mjs", "")];
    let (repo, config) = init(&[notes, own].concat(), &[]);
    let cli = "node quartz/bootstrap-cli.mjs";
    builds(
        &config,
        &format!("npm ci && {cli} plugin install && {cli} build -d content"),
        "public",
        &["content/**"],
    );
    repo.gate(&["init", "--ground"]).exits(2).says("Quartz 4");

    assert!(init(&notes, &[]).1.build.command.unwrap().contains("build -d ../content -o ../public"));
}

#[test]
fn astro_takes_its_collections_and_markdown_pages_as_content() {
    let files = [
        ("web/package.json", r#"{ "scripts": { "build": "astro check && astro build" } }"#),
        ("bun.lock", ""),
        ("web/astro.config.mjs", "export default { base: 'docs', outDir: './built' };"),
        ("web/src/content.config.ts", "glob({ pattern: '*.md', base: './src/data/blog' })"),
        ("web/src/data/blog/a.md", ""),
        ("web/src/pages/about.md", ""),
        ("web/src/pages/index.astro", ""),
    ];
    let (repo, config) = init(&files, &[]);
    let content = ["web/src/data/blog/**", "web/src/pages/**/*.md"];
    builds(&config, "bun install --frozen-lockfile && bun run build", "web/built", &content);
    assert!(repo.read("ground-gate.toml").contains("base_path = \"/docs\""));
    assert!(repo.read(WORKFLOW).contains("setup-bun"));
}

#[test]
fn a_storybook_is_taken_when_it_is_alone_or_asked_for() {
    let package = r#"{ "packageManager": "yarn@4.0.0", "devDependencies": { "vite": "8" },
        "scripts": { "build": "vite build", "build-storybook": "storybook build -o book" } }"#;
    let files = [("package.json", package), ("index.html", "")];
    builds(&init(&files, &[]).1, "yarn install && yarn run build", "dist", &[]);
    for (_, config) in [init(&files, &["--storybook"]), init(&files[..1], &[])] {
        builds(&config, "yarn install && yarn run build-storybook", "book", &[]);
        assert!(config.cases[0].pages == ["**"] && !config.cases[0].full_page);
    }
}

#[test]
fn the_output_of_a_build_script_is_found() {
    let config = |script: &str, files: &[(&str, &str)]| {
        let package = format!(r#"{{ "scripts": {{ "build": {script:?} }} }}"#);
        init(&[files, &[("package.json", &package)]].concat(), &[]).1
    };
    let (command, page) = ("npm install && npm run build", "<script src='js/app.js'></script>");
    builds(&config("esbuild app.js --outdir=www/js", &[("www/index.html", page)]), command, "www", &[]);
    let copied = "esbuild app.js --outfile=dist/js/app.js && cp index.html dist";
    builds(&config(copied, &[("index.html", page)]), command, "dist", &[]);
    assert_eq!(config("esbuild app.js --outdir=js", &[("index.html", page)]).cases[0].pages.len(), 2);
    let generator = [("make.mjs", "write(`_site/${post}.html`)"), ("posts/a.md", "")];
    builds(&config("node make.mjs", &generator), command, "_site", &["posts/**"]);
    builds(&config("npx @11ty/eleventy", &generator[1..]), command, "_site", &["posts/**"]);
    builds(&config("esbuild app.js --outdir=assets && hugo -d www", &[]), command, "www", &[]);
    // A library's build makes no pages.
    assert_eq!(config("tsc --outDir dist", &[("demo/index.html", "")]).build.command, None);
}

#[test]
fn what_a_workflow_takes_from_the_site_stays_text() {
    let files = [("_config.yml", ""), (".ruby-version", "\"${{ github.token }}\" #b")];
    let workflow = init(&files, &[]).0.read(WORKFLOW);
    assert!(workflow.contains(r#"ruby-version: "\"${{ '${{' }} github.token }}\" #b""#), "{workflow}");
}

#[test]
fn the_workflow_deploys_the_remotes_default_branch() {
    let origin = Sandbox::new();
    origin.write("index.html", "").commit("Begin");
    origin.git(&["checkout", "-qb", "live"]);
    let clone = Sandbox::new();
    clone.git(&["clone", "-q", "-b", "main", origin.dir().to_str().unwrap(), "."]);
    clone.gate(&["init", "--workflow"]).exits(0);
    assert!(clone.read(WORKFLOW).contains("branches: [\"live\"]"));
}
