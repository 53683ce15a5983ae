//! `init --workflow` leaves one way to deploy, behind the gate.

use crate::support::{Outcome, Sandbox};

const DEPLOY: &str = ".github/workflows/deploy.yml";
const OWN: &str = ".github/workflows/ground-gate.yml";
const PAGES: &str = "name: Deploy
on:
  push:
    branches: [main]
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci
      - run: npm run build
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist

  # Goes live.
  deploy:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/deploy-pages@v4
";
const VITE: [(&str, &str); 3] = [
    ("package.json", r#"{ "scripts": { "build": "vite build" } }"#),
    ("package-lock.json", ""),
    (
        "ground-gate.toml",
        "version = 1\nbuild = { command = 'npm ci && npm run build', output = 'dist' }\n[[case]]\nname = 'a'",
    ),
];

fn init(files: &[(&str, &str)]) -> (Sandbox, Outcome) {
    let repo = Sandbox::new();
    files.iter().fold(&repo, |repo, (path, text)| repo.write(path, text)).commit("Begin");
    let said = crate::init::run_init(&repo, &["--workflow"]);
    said.exits(0);
    (repo, said)
}

fn with_deploy(workflow: &str) -> (Sandbox, Outcome) {
    let (repo, said) = init(&[&VITE[..], &[(DEPLOY, workflow)]].concat());
    assert!(repo.read(OWN).contains("merge_group") && !repo.read(OWN).contains("deploy-pages"));
    (repo, said)
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}

#[test]
fn a_pages_workflow_deploys_the_files_that_passed_however_it_was_saved() {
    for saved in [PAGES.into(), format!("\u{feff}{}", PAGES.replace('\n', "\r\n"))] {
        let (repo, _) = with_deploy(&saved);
        let written = repo.read(DEPLOY);
        let text = written.replace("\r\n", "\n");
        assert_eq!(written.matches("\r\n").count() == text.lines().count(), saved != PAGES);
        has(
            &text,
            &[
                "# Goes live.\n  deploy:\n    needs: ground-gate\n",
                "setup-node@v6",
                "node-version: 24",
                "concurrency:",
            ],
        );
        assert!(text.matches("/judged-site").count() == 2 && !text.contains("npm run build"), "{text}");

        repo.gate(&["init", "--workflow"]).exits(0).says("which runs the gate");
        assert_eq!(repo.read(DEPLOY), written);
    }
}

#[test]
fn a_build_of_its_own_is_kept_and_waits_for_the_gate() {
    let (repo, said) = with_deploy(&PAGES.replace("run: npm ci", "run: npm ci && node fetch-posts.js"));
    said.says("deploys a second build");
    has(&repo.read(DEPLOY), &["needs: [build, ground-gate]", "fetch-posts.js"]);
}

#[test]
fn a_reusable_workflow_is_called_behind_the_gate() {
    let (repo, _) = with_deploy(
        "on: push\njobs:\n    site:\n        uses: owner/engine/.github/workflows/pages.yml@main\n",
    );
    has(
        &repo.read(DEPLOY),
        &["\n    ground-gate:\n", "    site:\n        needs: ground-gate\n        uses:"],
    );
}

#[test]
fn a_workflow_that_cannot_be_edited_safely_is_left_with_the_lines_to_add() {
    let inline = "on: push\njobs: { site: { steps: [{ uses: actions/deploy-pages@v4 }] } }\n";
    for workflow in [inline, &PAGES.replace("needs: build", "needs: build\n    if: always()")] {
        let (repo, said) = with_deploy(workflow);
        said.says("deploys with no gate").says("uses: OWNER/ground-gate@main");
        assert_eq!(repo.read(DEPLOY), workflow);
    }
}

#[test]
fn a_host_that_deploys_by_itself_gets_no_second_deploy() {
    let (repo, said) = init(&[("index.html", ""), ("netlify.toml", "")]);
    said.says("require the check");
    assert!(!repo.read(OWN).contains("deploy-pages"));
}

#[test]
fn generators_and_pnpm_are_installed_before_the_gate() {
    let before_the_gate = |files: &[(&str, &str)], parts: &[&str]| {
        has(init(files).0.read(OWN).split_once("uses: OWNER").unwrap().0, parts);
    };
    let hugo = [("hugo.toml", "title = 'Site'"), (".tool-versions", "hugo extended_0.139.4")];
    before_the_gate(&hugo, &["gohugoio/hugo", "HUGO_VERSION: \"0.139.4\""]);
    before_the_gate(
        &[("_config.yml", ""), (".ruby-version", "3.2.5\n")],
        &["ruby-version: \"3.2.5\"", "gem install"],
    );
    before_the_gate(&[("mkdocs.yml", "")], &["pip install"]);
    let pnpm = [VITE[0], ("pnpm-lock.yaml", "lockfileVersion: '6.0'")];
    before_the_gate(&pnpm, &["setup-node", "npm install --global pnpm@8"]);
}
