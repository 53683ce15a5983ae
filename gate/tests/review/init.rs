//! `init` on each kind of site. The site generators are stand-ins.

use ground_gate_scenes::Config;

use crate::support::{Outcome, Sandbox};

/// Writes `index.html` into the folder after `--outputDir`, or `public`, from the `index.md` of the content folder.
const QUARTZ: &str = r#"import fs from "node:fs";
const after = (flag) => process.argv.includes(flag) && process.argv[process.argv.indexOf(flag) + 1];
const out = after("--outputDir") || "public";
fs.mkdirSync(out);
fs.copyFileSync(`${after("--contentDir") || after("-d")}/index.md`, `${out}/index.html`);"#;
const WORKFLOW: &str = ".github/workflows/ground-gate.yml";
pub const LOCK: &str = r#"{ "lockfileVersion": 3, "packages": { "": {} } }"#;

/// `ground-gate init ARGS`, whose builds reach no host.
pub fn run_init(repo: &Sandbox, args: &[&str]) -> Outcome {
    let offline = [
        ("npm_config_offline", "true"),
        ("npm_config_audit", "false"),
        ("npm_config_update_notifier", "false"),
    ];
    let (mut command, settings) = (repo.command(), repo.beside("gitconfig"));
    std::fs::write(&settings, "[protocol \"https\"]\nallow = never").unwrap();
    repo.outcome(
        command.envs(offline).env("GIT_CONFIG_GLOBAL", settings).arg("init").args(args).output().unwrap(),
    )
}

/// The config that `init` writes passes the site as it is, and exits with `code` after a change to `page`.
fn works(repo: &Sandbox, kind: &str, page: &str, code: i32) {
    repo.write(".npmrc", "offline=true\naudit=false\nupdate-notifier=false\n").write(page, "Words");
    repo.commit("Add the site");
    run_init(repo, &[]).exits(0).says(&format!("Found {kind}")).says("PASS against itself");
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
    run_init(&repo, &[&["--workflow"], args].concat()).exits(0);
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

fn package(scripts: &str) -> String {
    format!(r#"{{ "scripts": {{ {scripts} }} }}"#)
}

#[test]
fn the_output_the_base_path_and_a_phone_layout_are_found_by_looking() {
    let repo = Sandbox::new();
    let build = r#""build": "mkdir -p odd/place && cp a.css odd/place && cat head index.html > odd/place/index.html""#;
    repo.write("package.json", package(build))
        .write("a.css", "@media (max-width: 600px) { body { color: red } }");
    repo.write(
        "head",
        "<meta name=viewport content='width=device-width'><link rel=stylesheet href=/app/a.css>",
    );
    works(repo.write("package-lock.json", LOCK), "`npm run build`", "index.html", 1);
    let config = Config::parse(&repo.read("ground-gate.toml")).unwrap();
    builds(&config, "npm ci && npm run build", "odd/place", &[]);
    assert!(config.serve.base_path.as_deref() == Some("/app") && config.cases[1].emulate.phone);
}

#[test]
fn a_server_is_found_and_what_it_cannot_repeat_is_masked() {
    let server = r#"require("http").createServer((_, reply) => {
        reply.setHeader("content-type", "text/html");
        reply.end(`<h1>${require("fs").readFileSync("words")}</h1><p id=now>${Math.random()}</p>`);
    }).listen(process.env.PORT, "127.0.0.1");"#;
    let repo = Sandbox::new();
    repo.write("package.json", package(r#""build": "true", "start": "node server.js""#))
        .write("server.js", server);
    works(repo.write("package-lock.json", LOCK), "`npm run build`", "words", 1);
    let config = Config::parse(&repo.read("ground-gate.toml")).unwrap();
    assert!(config.serve.command.as_deref() == Some("npm run start") && config.cases[0].masks == ["p#now"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_host_of_styles_is_allowed_if_it_answers() {
    let listen = async || tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (listener, silent) = (listen().await, listen().await.local_addr().unwrap());
    let host = listener.local_addr().unwrap();
    let styles =
        axum::Router::new().fallback(async || ([("content-type", "text/css")], "body { color: red }"));
    tokio::spawn(axum::serve(listener, styles).into_future());
    let page = String::from_iter(
        [host, silent].map(|host| format!("<link rel=stylesheet href='http://{host}/a.css'>Words")),
    );
    let (repo, config) = tokio::task::block_in_place(|| init(&[("index.html", &page)], &[]));
    assert_eq!(config.serve.allow_hosts, [host.to_string()]);
    assert!(repo.read("ground-gate.toml").contains(&format!("allow them too: [\"{silent}\"]")));
}

#[test]
fn a_project_that_cannot_be_read_gets_a_line_to_fill_in() {
    let scripts = package(
        r#""build": "echo No compiler && false", "build:deploy": "touch \"$GROUND_GATE_REPO\"/deployed""#,
    );
    for files in [&[("package.json", &*scripts), ("index.html", "Its source")][..], &[("notes.txt", "")]] {
        let (repo, config) = init(files, &[]);
        assert_eq!(config.build.output.as_deref(), Some("FILL-IN"));
        assert!(!repo.dir().join("deployed").exists());
    }
}

#[test]
fn nothing_is_overwritten() {
    let repo = Sandbox::new();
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
    run_init(&repo, &["--ground"]).exits(0).says("to `afterBody`");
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
    builds(&config, command, "FILL-IN", &["Our [[]notes[]]/**"]);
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
        "FILL-IN",
        &["content/**"],
    );
    repo.gate(&["init", "--ground"]).exits(2).says("Quartz 4");

    assert!(init(&notes, &[]).1.build.command.unwrap().contains("build -d ../content -o ../public"));
}

#[test]
fn a_storybook_is_taken_when_it_is_alone_or_asked_for() {
    let stories = r#""build-storybook": "cp -r storybook book""#;
    let (both, alone) =
        (package(&format!(r#""build": "mkdir dist && cp index.html dist", {stories}"#)), package(stories));
    let files = [
        ("storybook/index.html", "Stories"),
        ("storybook/index.json", r#"{ "entries": {} }"#),
        ("index.html", "Words"),
    ];
    let config = |package, args| init(&[&files[..], &[("package.json", package)]].concat(), args).1;
    builds(&config(&both, &[]), "npm install && npm run build", "dist", &[]);
    for config in [config(&both, &["--storybook"]), config(&alone, &[])] {
        builds(&config, "npm install && npm run build-storybook", "book", &[]);
        assert!(config.cases[0].pages == ["**"] && !config.cases[0].full_page);
    }
}

#[test]
fn a_build_that_makes_no_pages_is_passed_over() {
    let config = |scripts: &str, files: &[(&str, &str)]| {
        init(&[files, &[("package.json", &package(scripts))]].concat(), &[]).1
    };
    let (library, page) =
        (r#""build": "mkdir -p www/js && touch www/js/app.js""#, "<script src='js/app.js'></script>Words");
    builds(&config(library, &[("www/index.html", page)]), "npm install && npm run build", "www", &[]);
    assert_eq!(config(library, &[("demo/index.html", "Words")]).build.command, None);
    let docs =
        format!(r#"{library}, "docs:build": "mkdir guide/.out && cp guide/index.md guide/.out/index.html""#);
    let files = [("guide/index.md", "Words"), ("posts/a.md", ""), ("README.md", "")];
    builds(
        &config(&docs, &files),
        "npm install && npm run docs:build",
        "guide/.out",
        &["posts/**", "guide/**/*.md"],
    );
}

#[test]
fn a_site_in_no_repository_is_built_in_a_copy() {
    let folder = Sandbox::new();
    folder.write("package.json", package(r#""build": "mkdir dist && echo Words > dist/index.html""#));
    run_init(&folder, &[]).exits(0).says("PASS against itself").says("git init");
    assert!(
        folder.read("ground-gate.toml").contains("output = \"dist\"") && !folder.dir().join("dist").exists()
    );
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
