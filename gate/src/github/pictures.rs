//! Keeps a comment's pictures in the repository itself, so that only those who can read it can see them.
//!
//! They are a commit with no parent, under a ref that no clone fetches and no list of branches shows.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::{Value, json};

use super::client::Client;

const REFS: &str = "ground-gate/";
/// GitHub lets a token make 80 things a minute.
const MOST_PICTURES: usize = 20;
const LARGEST_PICTURE: u64 = 5 << 20;
const KEPT_AFTER_CLOSING: jiff::SignedDuration = jiff::SignedDuration::from_hours(30 * 24);
const MOST_PRUNED: usize = 50;

/// The report came from a job that ran the site's build, so it may name any file.
fn read_png(folder: &Path, name: &str) -> Option<Vec<u8>> {
    let path = folder.join(name).canonicalize().ok()?;
    let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_PICTURE);
    let bytes = std::fs::read(
        Some(&path).filter(|_| is_small && folder.canonicalize().is_ok_and(|it| path.starts_with(it)))?,
    );
    bytes.ok().filter(|bytes| bytes.starts_with(b"\x89PNG\r\n\x1a\n"))
}

fn id_of(made: &Value) -> Result<&str> {
    made["sha"]
        .as_str()
        .filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .context("GitHub gave no id")
}

/// Puts these files of `folder` in the place of the last ones under `key`. Gives each one's URL below the repository's.
pub async fn replace(
    client: &Client,
    key: &str,
    folder: &Path,
    names: &[String],
) -> Result<BTreeMap<String, String>> {
    let (mut tree, mut paths) = (Vec::new(), BTreeMap::new());
    for (name, bytes) in
        names.iter().filter_map(|name| Some((name, read_png(folder, name)?))).take(MOST_PICTURES)
    {
        let blob = json!({ "content": BASE64_STANDARD.encode(bytes), "encoding": "base64" });
        let (blob, path) =
            (client.send(Method::POST, "git/blobs", blob).await?, format!("{}.png", tree.len() + 1));
        tree.push(json!({ "path": path, "mode": "100644", "type": "blob", "sha": id_of(&blob)? }));
        paths.insert(name.clone(), path);
    }
    let (exists, own) =
        (client.get(&format!("git/ref/{REFS}{key}")).await?.is_some(), format!("git/refs/{REFS}{key}"));
    if tree.is_empty() {
        if exists {
            client.call(Method::DELETE, &own, None).await?;
        }
        return Ok(paths);
    }
    let tree = client.send(Method::POST, "git/trees", json!({ "tree": tree })).await?;
    let commit =
        json!({ "message": "Pictures of a ground-gate report", "tree": id_of(&tree)?, "parents": [] });
    let commit = client.send(Method::POST, "git/commits", commit).await?;
    let id = id_of(&commit)?;
    match exists {
        true => client.send(Method::PATCH, &own, json!({ "sha": id, "force": true })).await?,
        false => {
            client
                .send(Method::POST, "git/refs", json!({ "ref": format!("refs/{REFS}{key}"), "sha": id }))
                .await?
        }
    };
    paths.values_mut().for_each(|path| *path = format!("blob/{id}/{path}?raw=true"));
    Ok(paths)
}

/// Lets go of the pictures of pull requests that were closed a while ago. A key begins with its pull request's number.
pub async fn prune(client: &Client) -> Result<()> {
    let refs = client.get(&format!("git/matching-refs/{REFS}")).await?.unwrap_or_default();
    let keys = refs
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|it| it["ref"].as_str()?.strip_prefix("refs/")?.strip_prefix(REFS));
    let is_own = |key: &&str| key.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let mut keys = Vec::from_iter(
        keys.filter(is_own).filter_map(|key| Some((key.split_once('-')?.0.parse::<u64>().ok()?, key))),
    );
    keys.sort();
    for (number, key) in keys.into_iter().take(MOST_PRUNED) {
        let pull = client.get(&format!("pulls/{number}")).await?.unwrap_or_default();
        let closed = pull["closed_at"].as_str().and_then(|time| time.parse::<jiff::Timestamp>().ok());
        if closed.is_some_and(|time| jiff::Timestamp::now().duration_since(time) > KEPT_AFTER_CLOSING) {
            client.call(Method::DELETE, &format!("git/refs/{REFS}{key}"), None).await?;
        }
    }
    Ok(())
}
