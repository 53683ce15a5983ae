//! Calls GitHub's REST API, and waits out a short rate limit.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use reqwest::{Method, Response, StatusCode};
use serde_json::Value;

const TRIES: u64 = 3;
const LONGEST_WAIT_S: u64 = 120;
const PER_PAGE: usize = 100;
const MOST_PAGES: usize = 30;

/// The token may not do this.
#[derive(Debug, thiserror::Error)]
#[error("GitHub refused the token ({0})")]
pub struct Refused(StatusCode);

pub struct Client {
    http: reqwest::Client,
    api: String,
    /// As `owner/name`.
    repository: String,
    token: String,
}

/// The seconds that a reply asks to be left alone for, by its headers.
fn asked_wait(reply: &Response) -> Option<u64> {
    let header = |name: &str| reply.headers().get(name)?.to_str().ok()?.parse::<u64>().ok();
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let reset = header("x-ratelimit-reset").filter(|_| header("x-ratelimit-remaining") == Some(0));
    header("retry-after").or(reset.map(|at| at.saturating_sub(now) + 1))
}

impl Client {
    pub fn new(api: String, repository: String, token: String) -> Result<Self> {
        let http = ground_gate_server::http_client()
            .user_agent("ground-gate")
            .timeout(Duration::from_secs(60))
            .build()?;
        Ok(Self { http, api, repository, token })
    }

    /// `path` is below the repository's, unless it begins with a slash. `None` if there is no such thing.
    pub async fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Option<Value>> {
        let url = match path.starts_with('/') {
            true => format!("{}{path}", self.api),
            false => format!("{}/repos/{}/{path}", self.api, self.repository),
        };
        for attempt in 1.. {
            let request = self.http.request(method.clone(), &url).bearer_auth(&self.token);
            let request = request
                .header("accept", "application/vnd.github+json")
                .header("x-github-api-version", "2022-11-28");
            let request = body.into_iter().fold(request, |request, body| request.json(body));
            let reply = request.send().await.context("cannot reach GitHub's API")?;
            let (status, asked) = (reply.status(), asked_wait(&reply));
            let value: Value = reply.json().await.unwrap_or_default();
            let message = value["message"].as_str().unwrap_or_default();
            let wait = match status.as_u16() {
                200..300 => return Ok(Some(value)),
                404 if method == Method::GET => break,
                403 | 429 if asked.is_some() || message.contains("rate limit") => asked.unwrap_or(60),
                401 | 403 | 404 => return Err(Refused(status).into()),
                // A comment may have been made all the same.
                500.. if !path.ends_with("/comments") => attempt,
                _ => bail!("GitHub answered {method} {path} with {status}: {message}"),
            };
            if attempt == TRIES || wait > LONGEST_WAIT_S {
                bail!(
                    "GitHub answered {status} ({message}), and asks for {wait} s more: run the job again after that"
                );
            }
            tokio::time::sleep(Duration::from_secs(wait)).await;
        }
        Ok(None)
    }

    pub async fn get(&self, path: &str) -> Result<Option<Value>> {
        self.call(Method::GET, path, None).await
    }

    pub async fn send(&self, method: Method, path: &str, body: Value) -> Result<Value> {
        Ok(self.call(method, path, Some(&body)).await?.unwrap_or_default())
    }

    /// The first item of a paged list that passes `test`.
    pub async fn find(&self, path: &str, test: impl Fn(&Value) -> bool) -> Result<Option<Value>> {
        for page in 1..=MOST_PAGES {
            let list =
                self.get(&format!("{path}?per_page={PER_PAGE}&page={page}")).await?.unwrap_or_default();
            let items = list.as_array().map_or(&[][..], Vec::as_slice);
            let found = items.iter().find(|item| test(item));
            if found.is_some() || items.len() < PER_PAGE {
                return Ok(found.cloned());
            }
        }
        Ok(None)
    }
}
