//! `run --watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use ground_gate_reports::{Verdict, load};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::Sandbox;

#[test]
fn each_save_has_its_verdict_in_one_browser_and_a_broken_config_is_waited_out() {
    let repo = Sandbox::new();
    let config =
        "version = 1\nsoftware.allow = true\n[[case]]\nname = 'site'\npages = ['**']\nviewports = ['128x96']";
    repo.write("a.html", "A").write("b.html", "B").write("ground-gate.toml", config).commit("Begin");
    let mut gate = repo.command();
    let gate =
        gate.args(["run", "--watch", "--out"]).arg(repo.out()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut gate = gate.spawn().unwrap();
    let mut lines = BufReader::new(gate.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut next_run = || String::from_iter(lines.by_ref().take_while(|line| !line.starts_with("Watching")));
    let rows = || {
        let views = load(&repo.out()).unwrap().views;
        Vec::from_iter(views.into_iter().map(|row| (row.verdict, row.seen.unwrap().not_loaded)))
    };
    let has_new_browser = |log: String| log.contains("Chrome/");
    assert!(has_new_browser(next_run()));

    repo.write("b.html", "Other");
    assert!(!has_new_browser(next_run()));
    assert_eq!(rows(), [(Verdict::Pass, true), (Verdict::Fail, false)]);
    repo.write("ground-gate.toml", "version =");
    assert!(next_run().contains("error") && load(&repo.out()).is_err());
    repo.write("b.html", "B").write("ground-gate.toml", config);
    while next_run().contains("error") {}
    assert_eq!(rows(), [(Verdict::Pass, true); 2]);

    kill_process(Pid::from_child(&gate), Signal::INT).unwrap();
    assert_eq!(gate.wait().unwrap().code(), Some(2));
}
