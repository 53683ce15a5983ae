//! The cache of builds: reuse, damage, pruning, and two runs at once.

use std::fs;
use std::process::Stdio;

use crate::site;
use crate::support::Sandbox;

/// A site whose every build adds a line to a file outside it.
fn counted() -> Sandbox {
    site("build.command = 'echo built >> \"$GROUND_GATE_REPO/../builds\"'")
}

fn builds(repo: &Sandbox) -> usize {
    fs::read_to_string(repo.beside("builds")).unwrap().lines().count()
}

#[test]
fn a_build_is_reused_until_it_is_damaged_changed_or_pruned() {
    let repo = counted();
    let run = || repo.run(&["--cand", "HEAD", "--only", "words"]);
    run().exits(0);
    run().exits(0).says("(cached)");
    assert_eq!(builds(&repo), 1);

    let entries = fs::read_dir(repo.beside("cache/builds-v1")).unwrap().flatten();
    let entry = entries.map(|entry| entry.path()).find(|path| path.is_dir()).unwrap();
    fs::write(entry.join("site/index.html"), "Broken").unwrap();
    let log = run().exits(0).out.join("logs/base.log");
    assert!(fs::read_to_string(log).unwrap().contains("set aside"));
    fs::write(entry.join("entry.json"), "{\"sou").unwrap();
    run().exits(0);
    assert_eq!(builds(&repo), 3);

    repo.edit("ground-gate.toml", "echo built", "echo rebuilt");
    run().exits(0);
    assert_eq!(builds(&repo), 4);

    repo.gate(&["cache", "prune"]).exits(0).says("Removed 0 builds");
    repo.gate(&["cache", "prune", "--all"]).exits(0).says("Removed 2 builds");
    assert!(!entry.exists());
}

#[test]
fn runs_at_once_keep_their_own_verdicts() {
    let repo = counted();
    repo.write("index.html", "Other words");
    let start = |cand: &str| {
        let mut command = repo.command();
        command.args(["run", "--cand", cand]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let runs = [start("HEAD"), start("WORKTREE"), start("WORKTREE")];
    let ends = runs.map(|run| repo.outcome(run.wait_with_output().unwrap()));
    for (end, code) in ends.iter().zip([0, 1, 1]) {
        end.exits(code);
    }
    assert_ne!(ends[1].stdout.lines().last(), ends[2].stdout.lines().last());
}

#[test]
fn a_build_that_hangs_times_out() {
    site("build = { command = 'sleep 600', timeout_s = 1 }")
        .run(&["--only", "words"])
        .exits(2)
        .says("timeout_s");
}

#[test]
fn a_base_is_never_older_than_what_it_is_compared_with() {
    let repo = site("build.command = 'cat \"$GROUND_GATE_REPO/../tool\" extra > index.html'");
    fs::write(repo.beside("tool"), "Version 1").unwrap();
    repo.write("extra", "").commit("Use a tool");
    repo.write("notes.txt", "One").run(&[]).exits(0);
    // The tool drifts, and then a commit draws what the old one did.
    fs::write(repo.beside("tool"), "Version").unwrap();
    repo.write("notes.txt", "Two").run(&[]).exits(0);
    repo.write("extra", " 1").run(&[]).exits(1);
}

#[test]
fn another_environment_or_ignored_file_has_both_built_again() {
    let repo = counted();
    repo.write(".gitignore", ".env").commit("Ignore the settings");
    let run = |mode: &str, flags: &[&str]| {
        let mut command = repo.command();
        command.args(["run", "--only", "words", "--out", "../out"]).args(flags).env("MODE", mode);
        repo.outcome(command.output().unwrap()).exits(0);
        builds(&repo)
    };
    assert_eq!([run("a", &[]), run("a", &[]), run("b", &[]), run("b", &["--fresh"])], [1, 1, 2, 3]);
    repo.write(".env", "A=1");
    assert_eq!([run("b", &[]), run("b", &[])], [4, 4]);
}
