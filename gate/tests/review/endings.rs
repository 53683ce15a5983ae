//! What a command leaves when it cannot give a verdict, or nobody reads it.

use crate::changed_site;

#[test]
fn no_pass_outlives_a_run_that_could_not_start_and_the_summary_says_why() {
    let repo = changed_site();
    let config = repo.read("ground-gate.toml");
    let resized = format!("{config}steps = [{{ resize = '9000x9000' }}]");
    let faults = [
        (&*config, "--class=roughly", "roughly"),
        (&config, "--base=nowhere", "nowhere"),
        ("version = 1\ncolour = 2", "--jobs=1", "colour"),
        (&resized, "--jobs=1", "8192"),
    ];
    for (text, flag, cause) in faults {
        repo.write("ground-gate.toml", &config).run(&["--only", "tidy"]).exits(0);
        let mut command = repo.write("ground-gate.toml", text).command();
        command.args(["run", "--out", "../out", flag]).env("GITHUB_STEP_SUMMARY", "../summary");
        let run = repo.outcome(command.output().unwrap());
        assert!(
            !run.exits(2).reports(cause).markdown().contains("PASS") && !run.out.join("report.json").exists()
        );
        assert!(repo.read("../summary").contains(cause));
    }
}

#[test]
fn each_shard_has_its_own_folder() {
    let repo = changed_site();
    let ends = ["1/2", "2/2"]
        .map(|shard| repo.gate(&["run", "--only", "tidy", "--shard", shard]).exits(0).stdout.clone());
    let [first, second] = ends.each_ref().map(|said| said.split_whitespace().last().unwrap());
    assert!(
        first != second && [first, second].iter().all(|report| repo.dir().join(report).exists()),
        "{ends:?}"
    );
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let repo = changed_site();
    for args in [&["run", "--only", "tidy"][..], &["list"], &["schema"], &["completions", "bash"], &["cache"]]
    {
        let closed = || std::io::pipe().unwrap().1;
        let status = repo.command().args(args).stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(status.code(), Some(0), "{args:?}");
    }
}
