//! Sites that a server answers for: a build's own, and one at a URL.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use ground_gate_reports::Verdict;

use crate::support::{Outcome, Sandbox};

const CONFIG: &str = "version = 1\nsoftware.allow = true\n[[case]]\nname = 'site'\npages = ['**']\nviewports = ['200x100']\nframes = 2\n";
const TOKEN: &str = "open-sesame-4711";

/// With `base/` and `cand/`, whose server is in `mode`.
fn servers(mode: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (side, mode) in [("base", ""), ("cand", mode)] {
        sandbox
            .write(&format!("{side}/server.mjs"), include_str!("server.mjs"))
            .write(&format!("{side}/mode"), mode);
    }
    sandbox.write("ground-gate.toml", CONFIG);
    sandbox
}

/// Runs two commits by `[serve] command`, and sees that neither a server nor its daemon is left.
fn by_command(mode: &str, limits: &str) -> Outcome {
    let repo = servers("");
    let pids = repo.beside("pids");
    let serve = format!("[build]\ndir = 'cand'\nenv.PIDS = {pids:?}\n[serve]\ncommand = 'node server.mjs'");
    repo.write("ground-gate.toml", format!("{limits}\n{CONFIG}{serve}")).commit("Begin");
    let run = repo.write("cand/mode", mode).run(&[]);
    let pids = std::fs::read_to_string(pids).unwrap();
    let is_running =
        |pid: &str| std::fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|words| !words.is_empty());
    let is_clear = |_| {
        !pids.split_whitespace().any(is_running) || {
            std::thread::sleep(Duration::from_millis(100));
            false
        }
    };
    assert!((0..100).any(is_clear), "one of {pids} is left");
    run
}

fn verdicts(run: &Outcome) -> Vec<(String, Verdict)> {
    run.report()
        .views
        .into_iter()
        .filter(|row| row.added.is_none())
        .map(|row| (row.path, row.verdict))
        .collect()
}

fn only_the_shop_fails(run: &Outcome) {
    let expected = [
        ("/", Verdict::Pass),
        ("/list", Verdict::Pass),
        ("/listed", Verdict::Pass),
        ("/shop", Verdict::Fail),
    ];
    assert_eq!(verdicts(run.exits(1)), expected.map(|(path, verdict)| (path.to_owned(), verdict)));
}

#[test]
fn a_route_that_only_a_server_renders_is_found_and_fails_when_broken() {
    assert_eq!(verdicts(by_command("harmless", "").exits(0)).len(), 4);
    only_the_shop_fails(by_command("changed", "").reports("color"));
    only_the_shop_fails(by_command("broken", "").reports("500"));
}

#[test]
fn what_a_server_answers_only_to_a_click_is_compared() {
    by_command("dearer", "").exits(1).reports("site /list 200x100@1 + click");
}

#[test]
fn one_folder_against_itself_has_one_server() {
    let sandbox = servers("");
    sandbox.write("ground-gate.toml", format!("{CONFIG}[serve]\ncommand = 'node server.mjs'"));
    assert_eq!(verdicts(sandbox.run(&["--base-dist", "base", "--cand-dist", "base"]).exits(0)).len(), 4);
}

#[test]
fn a_server_that_goes_wrong_is_an_error_and_leaves_nothing_running() {
    by_command("mute", "timeout_s = 5").exits(2).says("did not answer on $PORT");
    by_command("own port", "timeout_s = 5").exits(2).says("did not answer on $PORT");
    by_command("500", "").exits(2).says("answers / with 500");
    by_command("dies", "").exits(2).says("the candidate's server failed");
}

/// It ends when this is dropped.
struct Running(Child, String);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn start(sandbox: &Sandbox, side: &str, token: Option<&str>) -> Running {
    let mut node = sandbox.isolated("node");
    node.arg("server.mjs").current_dir(sandbox.dir().join(side)).envs(token.map(|token| ("TOKEN", token)));
    let mut child = node.env_remove("PORT").stdout(Stdio::piped()).spawn().unwrap();
    let port = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    Running(child, format!("{}://127.0.0.1:{port}", if token.is_some() { "https" } else { "http" }))
}

#[test]
fn two_urls_are_compared_and_a_token_for_one_on_tls_is_kept_nowhere() {
    let sandbox = servers("changed");
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    sandbox.outcome(sandbox.isolated("openssl").args(request.split(' ')).output().unwrap()).exits(0);
    let (base, cand) = (start(&sandbox, "base", None), start(&sandbox, "cand", Some(TOKEN)));
    let header = format!("Authorization: Bearer {TOKEN}");
    let run = |variables: &[(&str, &str)]| {
        let mut gate = sandbox.command();
        gate.args(["run", "--base-url", &base.1, "--cand-url", &cand.1, "--out"]).arg(sandbox.out());
        sandbox.outcome(gate.envs(variables.iter().copied()).output().unwrap())
    };
    let variables = [("SSL_CERT_FILE", "cert.pem"), ("GROUND_GATE_CAND_HEADER", &header)];
    run(&variables[1..]).exits(2).says("cannot reach");
    run(&variables[..1]).exits(2).says("401").says("GROUND_GATE_CAND_HEADER");
    let outcome = run(&variables);
    only_the_shop_fails(outcome.reports("POST /visit").reports("no sources to check"));

    let kept = [sandbox.out(), sandbox.beside("cache")].into_iter().flat_map(walkdir::WalkDir::new).flatten();
    let mut texts = Vec::from_iter(kept.filter_map(|file| std::fs::read(file.path()).ok()));
    texts.extend([outcome.stdout.into_bytes(), outcome.stderr.into_bytes()]);
    assert!(texts.iter().all(|text| !String::from_utf8_lossy(text).contains(TOKEN)));
    let requests = sandbox.read("base/requests");
    assert!(!requests.contains("POST") && !sandbox.read("cand/requests").contains("POST"));
    assert_eq!(requests.matches("/tile.svg").count(), 2, "once to find it, and once for every load");

    sandbox.write(
        "ground-gate.toml",
        CONFIG.replace("pages = ['**']", "path = '/shop'\nsteps = [{ click = 'button' }]"),
    );
    run(&variables).exits(1);
    assert!(sandbox.read("cand/requests").contains("POST /buy"));
}
