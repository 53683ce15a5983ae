//! What must not reach a report, a log, the cache or the terminal.

use crate::support::Sandbox;

const CONFIG: &str =
    "version = 1\nsoftware.allow = true\n[[case]]\nname = 'home'\nviewports = ['256x96']\n[build]\n";

/// Runs the gate with a secret in its environment, and gives all that it wrote.
fn everything_written(repo: &Sandbox, code: i32) -> String {
    let mut command = repo.command();
    command.args(["run", "--out", "../out"]).env("CMS_TOKEN", "hush-variable");
    let run = repo.outcome(command.env("GITHUB_STEP_SUMMARY", "../summary").output().unwrap());
    let files =
        ["out", "cache", "summary"].into_iter().flat_map(|name| walkdir::WalkDir::new(repo.beside(name)));
    // The cache holds the site itself.
    let files = files.flatten().filter(|file| !file.path().ends_with("site/index.html"));
    let texts = files.filter_map(|file| std::fs::read_to_string(file.path()).ok());
    String::from_iter(texts) + &run.exits(code).stdout + &run.stderr
}

#[test]
fn a_build_that_prints_secrets_and_commands_shows_neither() {
    let repo = Sandbox::new();
    let script =
        r#"echo "Using $CMS_TOKEN"; cat "$GROUND_GATE_REPO/.env"; printf '##[error]a\n##vso[b]\n\033[2Jc\n'"#;
    repo.write("ground-gate.toml", format!("{CONFIG}command = 'sh build.sh'")).write("index.html", "Words");
    repo.write(".gitignore", ".env")
        .write(".env", "API_KEY=hush-file\n")
        .write("build.sh", script)
        .commit("Begin");
    let written = everything_written(&repo, 0);
    assert!(written.contains("Using ***\nAPI_KEY=***") && !written.contains("hush-"), "{written}");

    repo.write("build.sh", format!("{script}; exit 1"));
    assert!(!everything_written(&repo, 2).contains("hush-"));
    let shown = repo.run(&[]).exits(2).says("error]a").stderr.clone();
    assert!(["##[", "##vso[", "\u{1b}"].iter().all(|command| !shown.contains(command)), "{shown}");
}

#[test]
fn queries_and_passwords_stay_out_of_the_report() {
    let repo = Sandbox::new();
    let page = |password: &str, more: &str| format!("<input type=password value={password}>{more}");
    repo.write("ground-gate.toml", CONFIG).write("index.html", page("hush-a", "")).commit("Begin");
    let requests = "<img src='/gone.png?key=hush-own'><img src='https://cdn.invalid/a.png?key=hush-other'>";
    repo.write("index.html", page("hush-longer", requests));
    let written = everything_written(&repo, 1);
    assert!(written.contains("/gone.png") && written.contains("cdn.invalid/a.png"));
    assert!(!written.contains("hush-"), "{}", written.lines().find(|line| line.contains("hush-")).unwrap());
}
