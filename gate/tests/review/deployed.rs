//! `since-deploy`, against a stand-in for GitHub's REST API.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::action::{clone_of, step};
use crate::changed_site;
use crate::support::{Outcome, Sandbox};

const DEPLOYMENTS: &str = "deployments?environment=github-pages&per_page=100&page=";
const RUNS: &str = "actions/workflows/gate.yml/runs?status=success&branch=main&per_page=100&page=";

/// Runs the action for a push. `answer` gets each path below the repository's, with its query.
fn push(repo: &Sandbox, answer: impl Fn(&str) -> Response + Send + Sync + 'static) -> Outcome {
    let answer = Arc::new(answer);
    let serve = async move |uri: Uri, headers: HeaderMap| {
        assert_eq!(headers["authorization"], "Bearer made-up");
        answer(uri.to_string().strip_prefix("/repos/owner/site/").unwrap())
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    runtime.spawn(axum::serve(listener, axum::Router::new().fallback(serve)).into_future());
    let event = [
        ("EVENT_BASE", &*repo.git(&["rev-list", "--max-count=1", "--skip=1", "HEAD"])),
        ("INPUT_SINCE_DEPLOY", "true"),
        ("INPUT_ENVIRONMENT", "github-pages"),
        ("INPUT_TOKEN", "made-up"),
        ("INPUT_ONLY", "tidy"),
        ("GITHUB_API_URL", &url),
        ("GITHUB_REPOSITORY", "owner/site"),
        ("GITHUB_REF_NAME", "main"),
        ("GITHUB_WORKFLOW_REF", "owner/site/.github/workflows/gate.yml@refs/heads/main"),
        ("no_proxy", "127.0.0.1"),
    ];
    step(repo, "gate", &event)
}

/// Answers these paths, and any other with an empty list.
fn having(replies: Vec<(String, Value)>) -> impl Fn(&str) -> Response {
    move |path| {
        let empty =
            if path.starts_with(RUNS) { json!({ "total_count": 0, "workflow_runs": [] }) } else { json!([]) };
        replies
            .iter()
            .find(|(own, _)| own == path)
            .map_or(&empty, |(_, reply)| reply)
            .to_string()
            .into_response()
    }
}

/// Deployment number `id`, alone on its page of the list.
fn deployment(page: u32, sha: &str, states: &[&str], created_at: &str) -> Vec<(String, Value)> {
    let id = 100 - page;
    let own = json!({ "id": id, "sha": sha, "ref": "main", "created_at": created_at });
    let statuses = Value::from_iter(states.iter().map(|state| json!({ "state": state })));
    vec![
        (format!("{DEPLOYMENTS}{page}"), json!([own])),
        (format!("deployments/{id}"), own),
        (format!("deployments/{id}/statuses?per_page=100"), statuses),
    ]
}

const LATELY: &str = "2999-01-01T00:00:00Z";

#[track_caller]
fn base_of(run: &Outcome) -> String {
    run.exits(0).report().base.commit.unwrap()
}

/// The commits before the gate, of a deploy, and of a push that was not deployed. One more follows.
fn history() -> (Sandbox, [String; 3]) {
    let repo = changed_site();
    let ungated = repo.git(&["rev-parse", "HEAD"]);
    let live = repo.write(".github/workflows/gate.yml", "# ground-gate").commit("Add the gate");
    let failed = repo.commit("Break a page");
    repo.commit("Change nothing");
    (repo, [ungated, live, failed])
}

#[test]
fn the_base_is_the_last_deployment_that_went_live_on_whatever_page() {
    let (repo, [ungated, live, failed]) = history();
    let pages = [
        deployment(1, &failed, &[], LATELY),
        deployment(2, &failed, &["failure", "in_progress"], LATELY),
        deployment(3, &live, &["inactive", "success"], LATELY),
        deployment(4, &ungated, &["success"], LATELY),
    ];
    assert_eq!(base_of(&push(&repo, having(pages.concat()))), live);
}

#[test]
fn a_deployment_counts_after_its_runs_and_statuses_have_expired() {
    let (repo, [_, live, _]) = history();
    assert_eq!(base_of(&push(&repo, having(deployment(1, &live, &[], "2020-01-01T00:00:00Z")))), live);
}

#[test]
fn with_no_deployment_a_run_counts_only_if_it_skipped_no_job() {
    let (repo, [ungated, live, failed]) = history();
    let run = |id, sha: &str, event| json!({ "id": id, "head_sha": sha, "event": event });
    let jobs = |id, deploy| {
        let jobs = json!({ "jobs": [{ "conclusion": "success" }, { "conclusion": deploy }] });
        (format!("actions/runs/{id}/jobs?per_page=100"), jobs)
    };
    let runs = json!({ "workflow_runs": [run(3, &failed, "pull_request"), run(2, &failed, "push"), run(1, &live, "push")] });
    let replies =
        vec![(format!("{RUNS}1"), runs), jobs(3, "success"), jobs(2, "skipped"), jobs(1, "success")];
    assert_eq!(base_of(&push(&repo, having(replies))), live);
    assert_eq!(base_of(&push(&repo, having(Vec::new()))), ungated);
}

#[test]
fn a_first_deploy_has_nothing_to_pass_against() {
    let repo = changed_site();
    push(&repo, having(Vec::new())).exits(3).says("first deploy");
    step(&repo, "gate", &[("EVENT_BASE", "0000000")]).exits(3).says("first deploy");
    assert_eq!(repo.read("../outputs"), "verdict=INCOMPLETE\n".repeat(2));
}

#[test]
fn a_short_rate_limit_is_waited_for_and_a_long_one_or_a_refusal_stops_the_run() {
    let (repo, [_, live, _]) = history();
    let (asked, answer) = (AtomicUsize::new(0), having(deployment(1, &live, &["success"], LATELY)));
    let at_first = move |path: &str| match asked.fetch_add(1, Ordering::Relaxed) {
        0 => (StatusCode::TOO_MANY_REQUESTS, [("Retry-After", "1")]).into_response(),
        _ => answer(path),
    };
    assert_eq!(base_of(&push(&repo, at_first)), live);

    let spent = [("X-RateLimit-Remaining", "0"), ("X-RateLimit-Reset", "32503680000")];
    let limited = push(&repo, move |_| (StatusCode::FORBIDDEN, spent).into_response());
    assert!(!limited.exits(2).says("rate limit").out.join("report.json").exists());
    assert!(repo.read("../summary").contains("rate limit"));
    push(&repo, |_| StatusCode::FORBIDDEN.into_response()).exits(2).says("deployments: read");
}

#[test]
fn a_push_that_was_overtaken_is_not_deployed_over_the_later_one() {
    let (origin, [_, _, overtaken]) = history();
    let (clone, later) = (clone_of(&origin), origin.git(&["rev-parse", "HEAD"]));
    clone.git(&["checkout", "-q", &overtaken]);
    let deployed = || having(deployment(1, &later, &["success"], LATELY));
    push(&clone, deployed()).exits(2).says("is deployed already");
    origin.git(&["reset", "-q", "--hard", &overtaken]);
    assert_eq!(base_of(&push(&clone, deployed())), later);
}
