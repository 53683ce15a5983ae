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
fn two_runs_at_once_share_a_build_and_keep_their_own_verdicts() {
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
    assert_eq!(builds(&repo), 2);
}

#[test]
fn a_build_that_hangs_times_out() {
    site("build = { command = 'sleep 600', timeout_s = 1 }")
        .run(&["--only", "words"])
        .exits(2)
        .says("timeout_s");
}
