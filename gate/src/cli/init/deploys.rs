//! Finds the jobs of a GitHub workflow that deploy a site, and how they build it.

use std::path::Path;
use std::sync::LazyLock;

use ground_gate_scenes::Build;
use marked_yaml::Node;
use regex::Regex;

use super::jobs::PAGES;
use super::tree::{Tree, joined};
use crate::text::pattern;

/// An action or a command that puts a site on a host.
pub static DEPLOYS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)deploy-pages|actions-gh-pages|github-pages-deploy|ghaction-github-pages|cloudflare/(pages|wrangler)-action",
        r"|actions-netlify|netlify/actions|vercel-action|action-hosting-deploy|static-web-apps-deploy|ftp-deploy",
        r"|\b(netlify|vercel|firebase|docusaurus|hugo|hexo|wrangler( pages)?|run|yarn|pnpm|make) deploy\b|vercel .*--prod",
        r"|gh-deploy|\bgh-pages -|push .*gh-pages|aws s3 sync|\brsync .*:|\bsurge "
    ))
});
static INSTALLS_TOOL: LazyLock<Regex> = LazyLock::new(|| pattern(r"/setup-|/action-setup|actions-hugo"));
static CHANGES_NOTHING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(chmod \+x [^;|]*|(npm|pnpm|yarn|bun|bundle) (ci|install)( --[\w-]+)*|corepack enable|#.*|)$")
});

pub fn get<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    node.as_mapping()?.get_node(key)
}

/// Empty, if there is no such text.
pub fn text<'a>(node: &'a Node, path: &[&str]) -> &'a str {
    path.iter()
        .try_fold(node, |node, key| get(node, key))
        .and_then(Node::as_scalar)
        .map_or("", |it| it.as_str())
}

/// A value that may be one name, a list of names, or a table by name.
pub fn names(node: Option<&Node>) -> Vec<&str> {
    match node {
        Some(Node::Sequence(list)) => list.iter().map(|item| text(item, &[])).collect(),
        Some(Node::Mapping(table)) => table.keys().map(|key| key.as_str()).collect(),
        one => one.iter().map(|one| text(one, &[])).collect(),
    }
}

pub fn jobs(workflow: &Node) -> Vec<(&str, &Node)> {
    let jobs = get(workflow, "jobs").and_then(Node::as_mapping);
    jobs.iter().flat_map(|jobs| jobs.iter()).map(|(id, job)| (id.as_str(), job)).collect()
}

pub fn steps(job: &Node) -> &[Node] {
    get(job, "steps").and_then(Node::as_sequence).map_or(&[], |steps| steps.as_slice())
}

pub fn uses(step: &Node, action: &str) -> bool {
    text(step, &["uses"]).contains(&format!("{action}@"))
}

pub fn installs_tool(step: &Node) -> bool {
    INSTALLS_TOOL.is_match(text(step, &["uses"])) && !format!("{step:?}").contains("${{")
}

/// A workflow of another repository cannot be read, so it deploys if it may, or is named for it.
pub fn deploys(tree: &Tree, workflow: &Node, job: &Node) -> bool {
    let called = text(job, &["uses"]);
    if let Some(own) = called.strip_prefix("./") {
        return tree.text(own).is_some_and(|own| DEPLOYS.is_match(&own));
    }
    let may = [job, workflow].iter().any(|it| text(it, &["permissions", "pages"]) == "write");
    let file = called.rsplit_once("/workflows/").map_or("", |(_, file)| file);
    !called.is_empty() && (may || ["deploy", "pages", "publish"].iter().any(|word| file.contains(word)))
        || steps(job)
            .iter()
            .any(|step| ["uses", "run"].iter().any(|key| DEPLOYS.is_match(text(step, &[key]))))
}

/// Where GitHub records the job's deploys. Empty if it does not.
pub fn environment(job: &Node) -> &str {
    match [text(job, &["environment"]), text(job, &["environment", "name"]), text(job, &["uses"])] {
        ["", "", ""] => "",
        ["", "", _] => PAGES,
        [name, "", _] | [_, name, _] => Some(name).filter(|name| !name.contains("${{")).unwrap_or_default(),
    }
}

/// Whether the steps of `job`, up to its upload to Pages, do no more than the gate does by `build`.
pub fn builds_as(job: &Node, build: &Build) -> bool {
    let is_at = |written: &str, path: &Option<String>| {
        joined(Path::new(""), written) == joined(Path::new(""), path.as_deref().unwrap_or("."))
    };
    let plain = |command: &str| {
        let command =
            command.trim().replace(" run ", " ").replace("node quartz/bootstrap-cli.mjs", "npx quartz");
        command.trim_end_matches(" -d content").to_owned()
    };
    let commands = |script: &str| {
        let all = script.lines().flat_map(|line| line.split("&&"));
        Vec::from_iter(all.filter(|command| !CHANGES_NOTHING.is_match(command.trim())).map(plain))
    };
    let has_only = |node: &Node, keys: &[&str]| names(Some(node)).iter().all(|key| keys.contains(key));
    let Some(upload) = steps(job).iter().position(|step| uses(step, "upload-pages-artifact")) else {
        return false;
    };
    let mut own = Vec::new();
    let is_understood = steps(job)[..upload].iter().all(|step| {
        let run = commands(text(step, &["run"]));
        let is_in_place = run.is_empty() || is_at(text(step, &["working-directory"]), &build.dir);
        own.extend(run);
        let with = |keys| get(step, "with").is_none_or(|with| has_only(with, keys));
        let is_known = text(step, &["uses"]).is_empty()
            || installs_tool(step)
            || uses(step, "actions/cache")
            || uses(step, "configure-pages") && with(&[])
            || uses(step, "checkout") && with(&["fetch-depth", "submodules", "lfs", "persist-credentials"]);
        is_known && is_in_place && has_only(step, &["name", "id", "uses", "with", "run", "working-directory"])
    });
    let upload = &steps(job)[upload];
    let path = Some(text(upload, &["with", "path"])).filter(|path| !path.is_empty()).unwrap_or("_site");
    is_understood
        && own == commands(build.command.as_deref().unwrap_or_default())
        && build.env.is_empty()
        && is_at(path, &build.output)
        && get(upload, "with")
            .is_none_or(|with| has_only(with, &["path", "include-hidden-files", "retention-days"]))
        && has_only(
            job,
            &["name", "runs-on", "steps", "permissions", "timeout-minutes", "environment", "concurrency"],
        )
}
