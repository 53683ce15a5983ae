//! A build's path, its files' times and its day make no difference.

use std::process::Stdio;

use crate::site;

#[test]
fn every_build_sees_one_path_and_the_same_file_times_and_has_them_to_itself() {
    let repo = site("build = { command = 'sh build.sh', output = 'public' }");
    let script = "set -e; mkdir public; git diff-index --quiet HEAD; sleep 0.1\n\
        node -p 'process.cwd() + fs.statSync(\"index.html\").mtimeMs' > public/index.html";
    repo.write("build.sh", script).commit("Show the path and a time");
    let commits = ["One", "Two", "Three"].map(|text| repo.write("notes.txt", text).commit(text));
    let start = |cand: &String| {
        let mut command = repo.command();
        command.args(["run", "--only", "words", "--base", "HEAD~3", "--cand", cand]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for run in commits.each_ref().map(start) {
        repo.outcome(run.wait_with_output().unwrap()).exits(0).says("The two builds are the same");
    }
}

#[test]
fn a_compiler_that_keeps_its_output_elsewhere_still_sees_a_change() {
    let kept = "\"$GROUND_GATE_REPO/../kept\"";
    let repo = site(&format!(
        "build.command = '[ {kept} -nt main.c ] || cp main.c {kept}; cp {kept} index.html; sleep 0.05'"
    ));
    repo.write("main.c", "Words").commit("Add code");
    repo.run(&["--only", "words"]).exits(0);
    repo.write("main.c", "Broken").run(&["--only", "words"]).exits(1);
}

/// A time zone's file: its header, the counts of its one offset and its one name, and those.
fn zone(hours: i32) -> Vec<u8> {
    let numbers = [0, 0, 0, 0, 1, 4, hours * 3600].map(i32::to_be_bytes);
    [&b"TZif"[..], &[0; 16], numbers.as_flattened(), b"\0\0ZON\0"].concat()
}

#[test]
fn a_site_is_built_again_on_another_day_or_with_another_tool() {
    let repo = site("build.command = 'true'");
    repo.write("../bin/tool", "Version 1");
    let path = format!("{}:{}", repo.beside("bin").display(), std::env::var("PATH").unwrap());
    let is_cached = |hours| {
        let mut command = repo.write("../zone", zone(hours)).command();
        command.args(["run", "--only", "words"]).env("PATH", &path).env("TZ", repo.beside("zone"));
        repo.outcome(command.output().unwrap()).exits(0).stderr.matches("(cached)").count() == 2
    };
    assert_eq!([-12, -12, 12].map(is_cached), [false, true, false]);
    repo.write("../bin/tool", "Version 1.1");
    assert!(!is_cached(12));
}

#[test]
fn npx_finds_the_packages_own_program_in_every_build() {
    let repo = site("build.command = 'npx --offline --cache \"$GROUND_GATE_REPO/../npm\" tool'");
    repo.write("package.json", r#"{ "name": "site", "version": "1.0.0", "bin": { "tool": "./tool.sh" } }"#);
    repo.write("tool.sh", "#!/bin/sh\n").commit("Add a program that git does not hold executable");
    repo.write("notes.txt", "").run(&["--only", "words"]).exits(0);
}
