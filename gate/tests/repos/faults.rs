//! Signals, dying browsers and full disks.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use ground_gate_reports::Verdict;
use rustix::process::{Pid, Signal, kill_process};

use crate::site;
use crate::support::{Outcome, Sandbox};

/// Starts a run whose temporary folder is in the sandbox, so that its processes can be told from all others.
fn start(repo: &Sandbox) -> Child {
    fs::create_dir_all(repo.beside("tmp")).unwrap();
    let mut command = repo.command();
    command.env("TMPDIR", repo.beside("tmp")).args(["run", "--out"]).arg(repo.out());
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The id and command line of each living process that names a path in the sandbox.
fn processes(repo: &Sandbox) -> Vec<(Pid, String)> {
    let listing = Command::new("ps").args(["-A", "-ww", "-o", "pid=", "-o", "args="]).output().unwrap();
    let (listing, root) = (String::from_utf8_lossy(&listing.stdout), repo.beside("").display().to_string());
    let ours =
        listing.lines().filter(|line| line.contains(&root)).filter_map(|line| line.trim().split_once(' '));
    ours.map(|(pid, args)| (Pid::from_raw(pid.parse().unwrap()).unwrap(), args.into())).collect()
}

/// The browser's main process, once it is there.
fn browser(repo: &Sandbox) -> Option<Pid> {
    let is_main = |args: &str| args.contains("--user-data-dir") && !args.contains("--type=");
    processes(repo)
        .into_iter()
        .filter(|(_, args)| is_main(args))
        .map(|(pid, _)| pid)
        .min_by_key(|pid| pid.as_raw_pid())
}

#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let held = (0..2400).any(|_| holds() || (std::thread::sleep(Duration::from_millis(50)), false).1);
    assert!(held, "waited in vain for {what}");
}

fn leaves_nothing_after(signal: Signal) {
    let repo = site(
        "build.command = 'if [ -e \"$GROUND_GATE_REPO/../hold\" ]; then echo Waiting; tail -f \"$GROUND_GATE_REPO/../hold\"; fi'",
    );
    repo.run(&["--only", "words"]).exits(0);
    fs::write(repo.beside("hold"), "").unwrap();
    repo.write("notes.txt", "A new candidate");
    let mut gate = start(&repo);
    let building = || processes(&repo).iter().any(|(_, args)| args.starts_with("tail"));
    eventually("a build and a browser", || building() && browser(&repo).is_some());

    kill_process(Pid::from_child(&gate), signal).unwrap();
    assert_eq!(gate.wait().unwrap().code(), (signal != Signal::KILL).then_some(2));
    eventually("every process to end", || processes(&repo).is_empty());
    assert_eq!(fs::read_dir(repo.beside("tmp")).unwrap().count(), 0);
    assert!(!repo.out().join("report.json").exists(), "the last run's PASS is still there");
    if signal != Signal::KILL {
        assert!(repo.read("../out/report.md").contains("cancelled"));
        let logs = fs::read_dir(repo.out().join("logs")).unwrap().flatten();
        assert!(logs.map(|log| fs::read_to_string(log.path()).unwrap()).any(|log| log.contains("Waiting\n")));
    }

    fs::remove_file(repo.beside("hold")).unwrap();
    repo.outcome(start(&repo).wait_with_output().unwrap()).exits(0);
    assert_eq!(processes(&repo), []);
}

#[test]
fn ctrl_c_leaves_nothing() {
    leaves_nothing_after(Signal::INT);
}

#[test]
fn sigterm_leaves_nothing() {
    leaves_nothing_after(Signal::TERM);
}

#[test]
fn sigkill_leaves_nothing() {
    leaves_nothing_after(Signal::KILL);
}

#[test]
fn a_browser_that_dies_is_restarted_and_the_view_retried() {
    let held = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let host = held.local_addr().unwrap();
    let repo = site(&format!(
        "serve.allow_hosts = ['{host}']\n[[case]]\nname = 'held'\npath = '/held'\nviewports = ['128x96']"
    ));
    repo.write("held.html", format!("Words<script>fetch('http://{host}/').catch(() => {{}})</script>"));
    repo.commit("Add a page that waits for the test");
    let gate = start(&repo);
    let request = held.accept().unwrap();
    kill_process(browser(&repo).unwrap(), Signal::KILL).unwrap();
    drop((request, held));

    let run = repo.outcome(gate.wait_with_output().unwrap());
    run.exits(0).says("trying it again");
    assert!(run.view("held").notes.iter().any(|note| note.contains("died once")));
    assert_eq!(run.view("home").verdict, Verdict::Pass);
}

#[test]
fn a_browser_that_will_not_start_gives_its_words_and_takes_the_last_pass_away() {
    let repo = site("");
    fs::create_dir(repo.out()).unwrap();
    fs::write(repo.out().join("notes.txt"), "Mine").unwrap();
    repo.run(&["--only", "words"]).exits(0);

    repo.write("browser", "#!/bin/sh\necho 'libnss3.so is missing' >&2\nexit 127\n");
    assert!(repo.isolated("chmod").args(["+x", "browser"]).status().unwrap().success());
    let run = repo.run(&["--chrome", "./browser"]);
    run.exits(2).says("libnss3.so is missing").reports("libnss3.so is missing");
    assert!(!run.out.join("report.json").exists() && !run.markdown().contains("PASS"));
    assert_eq!(fs::read_to_string(run.out.join("notes.txt")).unwrap(), "Mine");
    repo.run(&["--chrome", "./absent"]).exits(2).says("there is no browser");
}

/// Runs the gate in a mount namespace of its own, where `folder` is a disk of `size`.
#[cfg(target_os = "linux")]
fn with_small_disk(repo: &Sandbox, folder: &std::path::Path, size: &str) -> Outcome {
    fs::create_dir_all(folder).unwrap();
    let script = r#"mount -t tmpfs -o "size=$1" none "$2" && exec "$3" run --out "$4""#;
    let mut command = repo.isolated("unshare");
    command.args(["--mount", "--map-root-user", "sh", "-c", script, "sh", size]);
    command.arg(folder).arg(env!("CARGO_BIN_EXE_ground-gate")).arg(repo.out());
    repo.outcome(command.output().unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named_wherever_it_is() {
    let repo = site("build.command = 'head -c 4000000 /dev/zero > large.bin'");
    with_small_disk(&repo, &repo.beside("cache"), "1m").exits(2).says("is full");
    with_small_disk(&repo, &repo.out(), "16k").exits(2).says("No space left");
}

#[test]
#[cfg(target_os = "linux")]
fn a_small_dev_shm_is_done_without() {
    let repo = site("");
    repo.edit("ground-gate.toml", "128x96", "1280x720");
    with_small_disk(&repo, "/dev/shm".as_ref(), "64k").exits(0);
}
