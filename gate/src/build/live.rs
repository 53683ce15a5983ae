//! A site that a server answers for: a build's own, which the gate starts and ends, or one at a URL.

use std::fs::File;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use ground_gate_scenes::Build;
use ground_gate_server::{ORIGIN, Upstream};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::{Checkout, git, log};
use crate::process::Group;
use crate::secrets::Secrets;

const POLL: Duration = Duration::from_millis(100);
/// A server may answer with an error while it warms up.
const WARMING_UP: Duration = Duration::from_secs(5);
const MOST_REDIRECTS: usize = 5;

/// The fields are dropped in order: the server ends before its files go.
#[derive(Debug)]
pub struct Live {
    pub upstream: Upstream,
    process: Option<Arc<(Group, PathBuf)>>,
    pub checkout: Option<Arc<Checkout>>,
}

/// What every server of a run is asked, and how long it has to answer.
#[derive(Clone, Copy)]
pub struct Asking<'a> {
    /// With no slash at its end.
    pub base_path: &'a str,
    pub timeout: Duration,
}

fn credentials(variable: &str) -> Result<HeaderMap> {
    let text = std::env::var(variable).unwrap_or_default();
    let header = |line: &str| {
        let (name, value) = line.split_once(':')?;
        let mut value = HeaderValue::from_str(value.trim()).ok()?;
        value.set_sensitive(true);
        Some((name.trim().parse::<HeaderName>().ok()?, value))
    };
    let headers = text.lines().filter(|line| !line.trim().is_empty()).map(header).collect::<Option<_>>();
    headers.with_context(|| format!("each line of {variable} must be a header, as `Cookie: name=value`"))
}

impl Live {
    /// Starts `command` in `dir`, and waits until it answers.
    pub async fn start(
        command: &str,
        (dir, recipe): (&Path, &Build),
        asking: Asking<'_>,
        (log, secrets): (&Path, Secrets),
    ) -> Result<Self> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let (mut pipe, _) = log::pipe_to(vec![File::create(log)?], secrets)?;
        writeln!(pipe, "$ {command}")?;
        let mut shell = git::isolated("/bin/sh");
        shell.arg("-c").arg(command).current_dir(dir).env("PWD", dir).stdout(pipe.try_clone()?).stderr(pipe);
        shell
            .envs([("HOST", "127.0.0.1"), ("HOSTNAME", "127.0.0.1")])
            .envs(&recipe.env)
            .env("PORT", port.to_string());
        let mut group =
            Group::spawn_with_daemons(shell.into()).context("cannot start `command` in [serve]")?;

        // A server that listens on `localhost` may have taken either address.
        let [four, six] = ["127.0.0.1", "[::1]"]
            .map(|host| Upstream::new(format!("http://{host}:{port}"), None, asking.timeout));
        let (upstreams, home) = ([four?, six?], format!("{}/", asking.base_path));
        let (began, mut first_error) = (Instant::now(), None);
        let problem = loop {
            let mut status = None;
            for upstream in &upstreams {
                match upstream.get(&home).await.map(|reply| reply.status) {
                    Ok(own) if own.is_server_error() => status = Some(own),
                    Ok(_) => {
                        return Ok(Self {
                            upstream: upstream.clone(),
                            process: Some(Arc::new((group, log.into()))),
                            checkout: None,
                        });
                    }
                    Err(_) => {}
                }
            }
            match (status, group.child.try_wait()?) {
                (Some(status), _) if first_error.get_or_insert(Instant::now()).elapsed() > WARMING_UP => {
                    break format!("it answers {home} with {status}");
                }
                // One that succeeded may have left a daemon to answer.
                (_, Some(ended)) if !ended.success() => break format!("it ended with {ended}"),
                _ if began.elapsed() > asking.timeout => {
                    let seconds = asking.timeout.as_secs();
                    break format!(
                        "it did not answer on $PORT, which was {port}, in {seconds} s. See that it listens there, or raise `timeout_s`"
                    );
                }
                _ => tokio::time::sleep(POLL).await,
            }
        };
        drop(group);
        tokio::time::sleep(POLL).await;
        Err(anyhow!("`command` in [serve] gave no server: {problem}. From its log:{}", log::excerpt(log)?))
    }

    /// `variable` may hold headers that it wants. They go to its host alone, with or without `www.`, and never lose TLS.
    pub async fn at(url: &Url, variable: &str, asking: Asking<'_>) -> Result<Self> {
        let (own, home) = (url.path().trim_end_matches('/'), format!("{}/", asking.base_path));
        ensure!(
            own.is_empty() || own == asking.base_path,
            "{url} has a path: if the site lives there, set `base_path = {own:?}` under [serve], and if not, leave it out"
        );
        let mut url = url.clone();
        for _ in 0..MOST_REDIRECTS {
            let upstream = Upstream::new(
                url.origin().ascii_serialization(),
                Some(credentials(variable)?),
                asking.timeout,
            )?;
            let reply = upstream.get(&home).await.map_err(|why| anyhow!("cannot reach {url}: {why}"))?;
            let advice = format!("If it is protected, put the header or cookie that it wants in {variable}");
            ensure!(
                ![401, 403].contains(&reply.status.as_u16()),
                "{url} answers with {}. {advice}",
                reply.status
            );
            ensure!(
                !reply.status.is_server_error(),
                "{url} answers with {}: try again once it is up",
                reply.status
            );
            let next = Url::parse(reply.header("location"))
                .ok()
                .filter(|next| next.origin().ascii_serialization() != ORIGIN);
            let Some(next) = next.filter(|_| reply.status.is_redirection()) else {
                return Ok(Self { upstream, process: None, checkout: None });
            };
            let host = |url: &Url| url.host_str().map(|host| host.trim_start_matches("www.").to_owned());
            let is_same = host(&next) == host(&url) && (next.scheme() == "https" || url.scheme() == "http");
            ensure!(
                is_same,
                "{url} sends its visitors to {}: give that address. {advice}",
                next.origin().ascii_serialization()
            );
            url = next;
        }
        bail!("{url} redirects round and round")
    }

    /// The same server, as another side.
    pub fn twin(&self) -> Self {
        let mut upstream = self.upstream.anew();
        upstream.found = Arc::default();
        Self { upstream, process: self.process.clone(), checkout: self.checkout.clone() }
    }

    pub fn is_own(&self) -> bool {
        self.process.is_some()
    }

    /// An error if a request has gone unanswered, since a page drawn without it proves nothing.
    pub fn ensure_sound(&self) -> Result<()> {
        let Some(why) = self.upstream.lost.get() else { return Ok(()) };
        match self.process.as_deref() {
            Some((_, log)) => bail!("{why}. From its log:{}", log::excerpt(log)?),
            None => bail!("{why}. Run the gate again once {} is steady", self.upstream.origin),
        }
    }
}
