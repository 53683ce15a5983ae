//! Keeps one comment on a pull request up to date with a report.

mod client;
mod pictures;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use client::Client;
pub use client::Refused;
use ground_gate_reports::{Report, comment, pictures_of_comment};
use reqwest::Method;
use serde_json::{Value, json};

const NO_REPORT: &str = "# ground-gate could not run\n\nThere is no verdict, and nothing was verified.\n";

/// What a workflow's run knows of its pull request. None of it comes from the report.
pub struct PullRequest {
    number: u64,
    head: String,
    pub is_from_fork: bool,
    /// Tells this job's comment and pictures from another's.
    key: String,
    /// The repository's.
    url: String,
    run: String,
    client: Client,
}

fn variable(name: &str) -> Result<String> {
    let value = std::env::var(name).ok().filter(|value| !value.is_empty());
    value.with_context(|| {
        format!("{name} is not set: run this in a GitHub workflow, with a token in GITHUB_TOKEN")
    })
}

impl PullRequest {
    /// `None` if another event started the run.
    pub fn of_this_run() -> Result<Option<Self>> {
        let event = std::fs::read(variable("GITHUB_EVENT_PATH")?).context("cannot read GITHUB_EVENT_PATH")?;
        let event: Value = serde_json::from_slice(&event).context("cannot read GITHUB_EVENT_PATH")?;
        let pull = &event["pull_request"];
        let Some((number, head)) = pull["number"].as_u64().zip(pull["head"]["sha"].as_str()) else {
            return Ok(None);
        };
        let repository = variable("GITHUB_REPOSITORY")?;
        let job =
            blake3::hash(format!("{}\n{}", variable("GITHUB_WORKFLOW")?, variable("GITHUB_JOB")?).as_bytes());
        Ok(Some(Self {
            number,
            head: head.into(),
            is_from_fork: pull["head"]["repo"]["full_name"] != *repository,
            key: format!("{number}-{}", &job.to_hex()[..8]),
            url: format!("{}/{repository}", variable("GITHUB_SERVER_URL")?),
            run: variable("GITHUB_RUN_ID")?,
            client: Client::new(variable("GITHUB_API_URL")?, repository, variable("GITHUB_TOKEN")?)?,
        }))
    }

    /// Anyone can write a comment that begins as the gate's does, so it must be the token's own too.
    async fn own_comment(&self, marker: &str) -> Result<Option<u64>> {
        // A workflow's token is a bot's, and has no user.
        let user = self.client.get("/user").await.ok().flatten();
        let is_own =
            |author: &Value| user.as_ref().map_or(author["type"] == "Bot", |user| author["id"] == user["id"]);
        let is_it = |it: &Value| {
            it["body"].as_str().is_some_and(|body| body.starts_with(marker)) && is_own(&it["user"])
        };
        Ok(self
            .client
            .find(&format!("issues/{}/comments", self.number), is_it)
            .await?
            .and_then(|it| it["id"].as_u64()))
    }

    /// `report` is that of `folder`, if the gate left one. Gives what its user should know.
    pub async fn show(&self, report: Option<&Report>, folder: &Path) -> Result<Vec<String>> {
        let Self { client, number, key, url, .. } = self;
        let now = client.get(&format!("pulls/{number}")).await?.unwrap_or_default();
        if now["head"]["sha"].as_str().is_some_and(|head| head != self.head) {
            return Ok(vec![
                "The pull request has a later commit, so the comment is left to that run.".into(),
            ]);
        }
        let (names, mut notes) = (report.map(pictures_of_comment).unwrap_or_default(), Vec::new());
        // A comment with no pictures is better than the last commit's.
        let mut urls = pictures::replace(client, key, folder, &names).await.unwrap_or_else(|error| {
            let advice =
                if error.is::<Refused>() { ". Give the job the permission `contents: write`" } else { "" };
            notes.push(format!("The comment has no pictures: {error:#}{advice}."));
            BTreeMap::new()
        });
        urls.values_mut().for_each(|path| *path = format!("{url}/{path}"));

        let (marker, text) =
            (format!("<!-- ground-gate {key} -->"), report.map_or(NO_REPORT.into(), |it| comment(it, urls)));
        let run = format!("{url}/actions/runs/{}", self.run);
        let body = json!({ "body": format!("{marker}\n{text}\nOf {}. The whole report is an artifact of [its run]({run}).\n", self.head) });
        match self.own_comment(&marker).await? {
            Some(id) => client.send(Method::PATCH, &format!("issues/comments/{id}"), body).await?,
            None => client.send(Method::POST, &format!("issues/{number}/comments"), body).await?,
        };
        if notes.is_empty() {
            notes.extend(
                pictures::prune(client)
                    .await
                    .err()
                    .map(|error| format!("Old pictures were kept: {error:#}.")),
            );
        }
        Ok(notes)
    }
}
