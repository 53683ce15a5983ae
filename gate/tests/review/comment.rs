//! The comment on a pull request and its pictures, against a stand-in that is held to GitHub's OpenAPI description.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use ground_gate_reports::{Verdict, ViewRow};
use regex::Regex;
use serde_json::{Value, json};

use crate::action::{ROOT, step};
use crate::changed_site;
use crate::support::{Outcome, Sandbox};

struct GitHub {
    process: Child,
    url: String,
}

impl GitHub {
    fn with(mut state: Value) -> Self {
        state["head"] = state.get("head").cloned().unwrap_or(json!("abc"));
        let mut node = Command::new("node");
        node.current_dir(ROOT)
            .args(["gate/tests/review/github.mjs", "target/tools/openapi/api.github.com.json"]);
        let mut process =
            node.arg(state.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let url =
            BufReader::new(process.stdout.take().unwrap()).lines().next().expect("run `make test`").unwrap();
        Self { process, url }
    }

    /// Runs the action's step for the report of `repo`, in a pull request from `origin`.
    fn comment(&self, repo: &Sandbox, origin: &str, token: &str) -> Outcome {
        let pull = json!({ "number": 7, "head": { "sha": "abc", "repo": { "full_name": origin } } });
        repo.write("../event.json", json!({ "pull_request": pull }).to_string());
        let [event, out] = [repo.beside("event.json"), repo.out()].map(|path| path.display().to_string());
        let variables = [
            ("INPUT_COMMENT", &*out),
            ("INPUT_TOKEN", token),
            ("GITHUB_EVENT_PATH", &event),
            ("GITHUB_API_URL", &self.url),
            ("GITHUB_SERVER_URL", "https://github.invalid"),
            ("GITHUB_REPOSITORY", "owner/site"),
            ("GITHUB_WORKFLOW", "Gate"),
            ("GITHUB_JOB", "comment"),
            ("GITHUB_RUN_ID", "5"),
            ("no_proxy", "127.0.0.1"),
        ];
        step(repo, "comment", &variables)
    }

    fn own(&self, repo: &Sandbox) -> Outcome {
        self.comment(repo, "owner/site", "made-up")
    }

    /// Every request and reply so far must have been as the description has it.
    fn state(&self) -> Value {
        let got = Command::new("curl")
            .args(["--silent", "--noproxy", "*", &format!("{}/state", self.url)])
            .output();
        let state: Value = serde_json::from_slice(&got.unwrap().stdout).unwrap();
        assert_eq!(state["faults"], json!([]));
        state
    }

    fn bodies(&self) -> Vec<String> {
        self.state()["comments"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["body"].as_str().unwrap().into())
            .collect()
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        // This closes its pipe first.
        let _ = self.process.wait();
    }
}

fn failed_run() -> Sandbox {
    let repo = changed_site();
    repo.write("b.html", "Page b, @everyone #1").run(&["--only", "b"]).exits(1);
    repo
}

#[test]
fn one_comment_shows_the_pictures_and_is_kept_up_to_date_among_many() {
    let repo = failed_run();
    let sha = "a".repeat(40);
    let old = |number: u32| format!("refs/ground-gate/{number}-00000000");
    let github = GitHub::with(json!({
        "comments": Value::from_iter((0..130).map(|id| json!({ "id": id, "body": "Fine", "user": { "type": "User" } }))),
        "refs": { old(1): sha, old(2): sha, old(3): sha, "refs/heads/main": sha },
        "closed": { "1": "2020-01-01T00:00:00Z", "2": "2999-01-01T00:00:00Z" },
    }));
    github.own(&repo).exits(0);
    let (state, body) = (github.state(), github.bodies().remove(130));
    assert!(body.contains("# ground-gate: FAIL") && body.contains("@&#8288;everyone #&#8288;1"), "{body}");
    let shown =
        Regex::new(r"!\[.*\]\(https://github.invalid/owner/site/blob/(\w+)/1.png\?raw=true\)").unwrap();
    let commit = &shown.captures(&body).expect(&body)[1];
    let object = |id: &Value| &state["objects"][id.as_str().unwrap()];
    let blob = object(&object(&state["objects"][commit]["tree"])["tree"][0]["sha"]);
    let close_up =
        repo.out().join(&ground_gate_reports::load(&repo.out()).unwrap().views[0].close_ups[0].file);
    assert_eq!(
        BASE64_STANDARD.decode(blob["content"].as_str().unwrap()).unwrap(),
        fs::read(close_up).unwrap()
    );
    let refs = state["refs"].as_object().unwrap();
    assert!(
        refs.len() == 4 && !refs.contains_key(&old(1)) && refs.values().any(|id| id == commit),
        "{refs:?}"
    );

    repo.write("b.html", "Another").run(&["--only", "b"]).exits(1);
    github.own(&repo).exits(0);
    assert!(
        github.bodies()[130].contains("Another")
            && github.state()["refs"].as_object().unwrap().values().all(|id| id != commit)
    );
    fs::remove_dir_all(repo.out()).unwrap();
    github.own(&repo).exits(0);
    let bodies = github.bodies();
    assert!(bodies.len() == 131 && bodies[130].contains("could not run") && !bodies[130].contains("FAIL"));
    assert_eq!(github.state()["refs"].as_object().unwrap().len(), 3);

    // Someone's own comment that begins as the gate's does.
    let github = GitHub::with(json!({ "comments": [{ "id": 1, "body": body, "user": { "type": "User" } }] }));
    github.own(&repo).exits(0);
    assert!(github.bodies().len() == 2 && github.bodies()[0] == body);
}

#[test]
fn a_fork_a_refused_token_and_a_rate_limit_never_fail_the_pull_request() {
    let repo = failed_run();
    let read_only = GitHub::with(json!({ "refuses": [""] }));
    read_only.comment(&repo, "other/site", "made-up").exits(0).says("from a fork gets no comment");
    read_only.own(&repo).exits(0).says("`pull-requests: write`");
    assert!(
        !read_only.comment(&repo, "owner/site", "expired").exits(0).says("401").stdout.contains("expired")
    );
    assert!(read_only.bodies().is_empty());

    let no_contents = GitHub::with(json!({ "refuses": ["git/"], "limited": 1, "wait": 1 }));
    no_contents.own(&repo).exits(0).says("`contents: write`");
    assert!(no_contents.bodies()[0].contains("FAIL") && !no_contents.bodies()[0].contains("!["));
    GitHub::with(json!({ "limited": 1, "wait": 3000 })).own(&repo).exits(2).says("asks for 3000 s more");

    let moved_on = GitHub::with(json!({ "head": "def" }));
    moved_on.own(&repo).exits(0).says("a later commit");
    assert!(moved_on.bodies().is_empty());
}

#[test]
fn a_huge_report_fits_and_only_its_own_pictures_are_sent() {
    let repo = failed_run();
    let mut report = ground_gate_reports::load(&repo.out()).unwrap();
    let picture = repo.out().join(&report.views[0].close_ups[0].file);
    fs::rename(&picture, repo.beside("outside.png")).unwrap();
    std::os::unix::fs::symlink(repo.beside("outside.png"), picture).unwrap();
    let row = |at| ViewRow {
        name: format!("{at} {}", "é".repeat(200)),
        verdict: Verdict::Fail,
        ..ViewRow::default()
    };
    report.views.extend((0..3000).map(row));
    fs::write(repo.out().join("report.json"), serde_json::to_string(&report).unwrap()).unwrap();
    let github = GitHub::with(json!({}));
    github.own(&repo).exits(0);
    assert!(github.bodies()[0].contains("more in `report.html`") && github.state()["objects"] == json!({}));
}
