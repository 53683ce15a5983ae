//! The steps of the composite action as a runner would call them, and the make targets.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use crate::changed_site;
use crate::support::{Outcome, Sandbox};

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// Prints its arguments, each in brackets.
const ECHO: &str = "printf '[%s]' \"$@\"";

fn program(repo: &Sandbox, path: &str, script: &str) {
    repo.write(&format!("../{path}"), format!("#!/bin/sh\n{script}"));
    fs::set_permissions(repo.beside(path), fs::Permissions::from_mode(0o755)).unwrap();
}

fn path_with_programs(repo: &Sandbox) -> String {
    format!("{}:{}", repo.beside("bin").display(), std::env::var("PATH").unwrap())
}

pub fn step(repo: &Sandbox, name: &str, variables: &[(&str, &str)]) -> Outcome {
    let installed = repo.beside("ground-gate/bin/ground-gate");
    if !installed.exists() {
        fs::create_dir_all(installed.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_ground-gate"), installed).unwrap();
    }
    let mut command = repo.isolated(format!("{ROOT}/scripts/action.sh"));
    command.env("RUNNER_TEMP", repo.beside("")).env("GITHUB_OUTPUT", repo.beside("outputs"));
    command.env("GITHUB_STEP_SUMMARY", repo.beside("summary")).env("INPUT_OUT", repo.out());
    command.env("PATH", path_with_programs(repo));
    repo.outcome(command.arg(name).envs(variables.iter().copied()).output().unwrap())
}

/// The base of a run that needs no browser.
#[track_caller]
pub fn base(repo: &Sandbox, variables: &[(&str, &str)]) -> String {
    let run = step(repo, "gate", &[variables, &[("INPUT_ONLY", "tidy")]].concat());
    run.exits(0).report().base.commit.unwrap()
}

pub fn clone_of(origin: &Sandbox) -> Sandbox {
    let clone = Sandbox::new();
    clone.git(&["clone", "-q", &format!("file://{}", origin.dir().display()), "."]);
    clone
}

#[test]
fn the_action_passes_its_inputs_on_and_gives_the_verdict_and_a_job_summary() {
    let repo = changed_site();
    repo.commit("Change a page");
    let step = |inputs: &[(&str, &str)]| step(&repo, "gate", inputs);
    step(&[("INPUT_BASE", "0000000"), ("INPUT_ONLY", "b")]).exits(1);
    step(&[("INPUT_ONLY", "b"), ("INPUT_INTENDED", "b"), ("INPUT_ARGS", "--suite\nexact")]).exits(0);
    step(&[("INPUT_BASE", "$(touch ran)")]).exits(2).says("$(touch ran)");
    assert_eq!(repo.read("../outputs"), "verdict=FAIL\nverdict=PASS\nverdict=\n");
    assert!(repo.read("../summary").contains("b 128x96@1"));
}

#[test]
fn globs_and_jobs_reach_the_gate_as_text_and_the_token_does_not() {
    let repo = changed_site();
    program(&repo, "ground-gate/bin/ground-gate", &format!("{ECHO}; env"));
    let inputs =
        [("INPUT_BASE", "HEAD"), ("INPUT_INTENDED", "*"), ("INPUT_JOBS", "3"), ("INPUT_TOKEN", "s3cret")];
    assert!(!step(&repo, "gate", &inputs).says("[--intended=*][--jobs=3]").stdout.contains("s3cret"));

    repo.write("index.html", "Words").gate(&["init", "--make"]).exits(0);
    program(&repo, "bin/ground-gate", ECHO);
    program(&repo, "bin/cargo", ECHO);
    for folder in [repo.dir(), ROOT.into()] {
        let mut make = repo.isolated("make");
        make.current_dir(folder).env("PATH", path_with_programs(&repo));
        let made = make.args(["ground-gate", "INTENDED=*", "JOBS=3", "INTENDED_WITHIN=0.1", "ANY_COUNTS=1"]);
        let made = repo.outcome(made.args(["EXPECT=a:gpuMs=win", "ACCEPT=a:bytes=1%"]).output().unwrap());
        made.exits(0).says("[--intended][*]").says("[--jobs][3]").says("[--intended-within][0.1]");
        made.says("[--any-counts=1]").says("[--expect][a:gpuMs=win]").says("[--accept][a:bytes=1%]");
    }
}

#[test]
fn a_pull_request_is_compared_with_what_it_is_merged_into() {
    let repo = changed_site();
    let lagging = repo.commit("Begin");
    let main = repo.write("a.html", "Other").commit("Reword\n\nGate-Intended: a");
    repo.git(&["update-ref", "refs/remotes/origin/main", &main]);
    repo.git(&["checkout", "-q", "--detach", &lagging]);
    let head = repo.write("c.html", "Other").commit("Propose");
    repo.git(&["checkout", "-q", "--detach", &main]);
    repo.git(&["merge", "-q", "--no-edit", &head]);
    let event = [("EVENT_BASE", &*lagging), ("EVENT_HEAD", &head), ("GITHUB_BASE_REF", "main")];
    assert_eq!(base(&repo, &event), main);
    assert_eq!(base(&repo, &[&event[..], &[("INPUT_BASE", &lagging)]].concat()), main);
    assert_eq!(base(&repo, &[&event[..], &[("INPUT_BASE", &head)]].concat()), head);

    // The branch itself is checked out, and its last commit merges main.
    repo.git(&["checkout", "-q", "--detach", &head]);
    repo.git(&["merge", "-q", "--no-edit", &main]);
    let head = repo.git(&["rev-parse", "HEAD"]);
    assert_eq!(base(&repo, &[event[0], ("EVENT_HEAD", &head), event[2]]), main);
}

#[test]
fn a_base_that_was_force_pushed_away_is_fetched_and_a_new_branch_is_judged_whole() {
    let origin = changed_site();
    let before = origin.commit("Change a page");
    origin.git(&["commit", "-q", "--amend", "-m", "Change a page, reworded"]);
    let clone = clone_of(&origin);
    assert_eq!(base(&clone, &[("EVENT_BASE", &before)]), before);
    step(&clone, "gate", &[("EVENT_BASE", &"1".repeat(40))]).exits(2).says("force-push");

    let folders = [("INPUT_ARGS", "--base-dist=.\n--only=tidy"), ("EVENT_BASE", &"1".repeat(40))];
    step(&clone, "gate", &folders).exits(0);

    let fork = clone.git(&["rev-parse", "HEAD"]);
    clone.commit("One");
    clone.commit("Two");
    assert_eq!(base(&clone, &[("EVENT_BASE", &"0".repeat(40)), ("EVENT_DEFAULT_BRANCH", "main")]), fork);
}

#[test]
fn a_merge_queue_is_compared_with_its_target_and_not_with_the_entry_ahead() {
    let repo = changed_site();
    let target = repo.commit("Begin");
    repo.git(&["update-ref", "refs/remotes/origin/main", &target]);
    let ahead = repo.commit("Merge the first pull request");
    repo.commit("Merge the second");
    let event = [
        ("GITHUB_EVENT_NAME", "merge_group"),
        ("EVENT_QUEUE", "refs/heads/main"),
        ("EVENT_BASE", &ahead),
        ("INPUT_SINCE_DEPLOY", "true"),
    ];
    assert_eq!(base(&repo, &event), target);
}

#[test]
fn the_commits_of_a_squashed_pull_request_are_fetched() {
    let origin = changed_site();
    let before = origin.git(&["rev-parse", "HEAD"]);
    origin.commit("Reword\n\nGate-Intended: b");
    let tip = origin.write("b.html", "Oops").commit("Tidy");
    origin.git(&["update-ref", "refs/pull/7/head", &tip]);
    origin.git(&["reset", "--soft", &before]);
    origin.commit("Reword (#7)\n\n* Reword\n\nGate-Intended: b\n\n* Tidy");
    step(&clone_of(&origin), "gate", &[("EVENT_BASE", &before), ("INPUT_ONLY", "b")]).exits(1);
}

#[test]
#[ignore = "make soak"]
fn the_lfs_files_of_the_base_are_fetched_before_the_gate_runs() {
    let origin = changed_site();
    origin.git(&["lfs", "install", "--local"]);
    origin.git(&["lfs", "track", "*.bin"]);
    let before = origin.write("a.bin", "Old").commit("Add data");
    origin.write("a.bin", "New").commit("Replace it");
    let clone = clone_of(&origin);
    program(&clone, "ground-gate/bin/ground-gate", "cat .git/lfs/objects/*/*/*");
    step(&clone, "gate", &[("EVENT_BASE", &before), ("INPUT_TOKEN", "s3cret")]).exits(0).says("Old");
}

#[test]
fn the_saved_cache_is_the_one_that_the_gate_used_less_its_old_entries() {
    let repo = changed_site();
    repo.commit("Change a page");
    let runner = [("GROUND_GATE_CACHE", ""), ("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")];
    step(&repo, "key", &runner).exits(0);
    let outputs = repo.read("../outputs");
    let output = |name| outputs.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    assert!(output("cache-key=").starts_with(output("cache-prefix=")));

    step(&repo, "gate", &[&runner[..], &[("INPUT_ONLY", "a")]].concat()).exits(0);
    let entries =
        || Vec::from_iter(fs::read_dir(output("cache=")).unwrap().flatten().map(|entry| entry.path()));
    let before = entries();
    let oldest = fs::File::open(before.iter().find(|path| !path.ends_with(".gitignore")).unwrap()).unwrap();
    oldest.set_modified(SystemTime::now() - Duration::from_secs(200_000)).unwrap();
    step(&repo, "prune", &runner).exits(0);
    assert!(before.len() > 1 && entries().len() == before.len() - 1, "{before:?}");
}
