//! `init --workflow`: puts the gate in front of the deploy that a repository has, or writes one. It never adds a second.

use std::path::Path;

use anyhow::{Context, Result};
use ground_gate_scenes::{Build, Config};

use super::deploys::{DEPLOYS, deploys, get, jobs, names, steps, uses};
use super::files::{CONFIG, create, say};
use super::jobs::{GATE_JOB, PAGES, gate_and_deploy, gate_job, review};
use super::rewire::rewire;
use super::setup;
use super::site::Site;
use super::tree::Tree;

const OWN: &str = ".github/workflows/ground-gate.yml";
/// Configs of hosts that deploy each push by themselves.
const HOSTS: [&str; 4] = ["netlify.toml", "vercel.json", "wrangler.toml", "wrangler.jsonc"];

/// What the repository's workflows do, once they have been rewired.
#[derive(Default)]
struct Found {
    deploying: Vec<String>,
    gates_pull_requests: bool,
    /// The steps with which a deploy installs its tools.
    setup: Option<String>,
    next: Vec<String>,
}

/// Gives what is left for the user to do.
pub fn add(tree: &Tree, site: &Site) -> Result<Vec<String>> {
    let config = Config::load(&tree.root.join(CONFIG)).ok();
    let build = config.as_ref().map_or(&site.build, |(config, _)| &config.build);
    let mut found = Found::default();
    for path in tree.workflows() {
        found.take_in(tree, build, &path)?;
    }
    let Found { deploying, gates_pull_requests, setup, mut next } = found;
    let setup = setup.unwrap_or_else(|| setup::steps(tree, build, ""));
    let host = HOSTS
        .into_iter()
        .find(|name| tree.has(name) || tree.has(site.folder.join(name)))
        .filter(|_| deploying.is_empty());
    let own = match deploying.is_empty() && host.is_none() {
        true => Some(gate_and_deploy(&tree.default_branch(), setup)),
        false => (!gates_pull_requests).then(|| review(setup)),
    };
    if own.map_or(Ok(false), |text| create(&tree.root, OWN.as_ref(), text.as_bytes()))? {
        next.push(format!("In {OWN}, replace OWNER."));
        if deploying.is_empty() && host.is_none() {
            next.push("In the repository's settings, set the source of Pages to GitHub Actions, or a branch deploys too.".into());
        }
    }
    next.extend(host.map(|file| {
        format!("The host of {file} deploys each push by itself: protect the branch, and require the check \"Ground gate\".")
    }));
    if deploying.len() > 1 {
        next.push(format!("{} each deploy. If it is one site, keep one of them.", deploying.join(" and ")));
    }
    if config.is_none() {
        next.push(format!("{CONFIG} cannot be read: mend it."));
    }
    if build.command.as_ref().is_some_and(|command| command.contains("GROUND_GATE_REPO")) {
        next.push("Before the gate's step in each workflow, check out what `command` needs from outside the commit.".into());
    }
    Ok(next)
}

impl Found {
    fn take_in(&mut self, tree: &Tree, build: &Build, path: &Path) -> Result<()> {
        let (saved, name) = (tree.text(path).unwrap_or_default(), path.display().to_string());
        let source = saved.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let Ok(workflow) = marked_yaml::parse_yaml(0, &source) else {
            if DEPLOYS.is_match(&source) {
                self.leave_to_user(
                    &name,
                    "each job that deploys",
                    &gate_job(setup::steps(tree, build, ""), PAGES, false),
                );
                self.deploying.push(name);
            }
            return Ok(());
        };
        let (events, all) = (names(get(&workflow, "on")), jobs(&workflow));
        let is_for_review = |event: &&str| event.starts_with("pull_request") || *event == "merge_group";
        let mut deploying =
            Vec::from_iter(all.iter().filter(|(_, job)| deploys(tree, &workflow, job)).map(|(id, _)| *id));
        // A preview is no deploy, and a workflow that is only called is gated where it is called.
        deploying.retain(|_| events.iter().any(|event| !is_for_review(event) && *event != "workflow_call"));
        let has_gate = all.iter().any(|(_, job)| steps(job).iter().any(|step| uses(step, "/ground-gate")));
        self.gates_pull_requests |= events.iter().any(is_for_review) && (has_gate || !deploying.is_empty());
        self.deploying.extend((!deploying.is_empty()).then(|| name.clone()));
        if has_gate {
            say(&format!("Kept {name}, which runs the gate"));
        }
        if has_gate || deploying.is_empty() {
            return Ok(());
        }

        let rewired = rewire((&source, &workflow), &deploying, (tree, build), tree.is_committed(path));
        self.setup = Some(rewired.setup);
        let ids = deploying.join(" and ");
        let Some(text) = rewired.text else {
            self.leave_to_user(&name, &format!("the job {ids}"), &rewired.job);
            return Ok(());
        };
        let text = if saved.contains("\r\n") { text.replace('\n', "\r\n") } else { text };
        std::fs::write(tree.root.join(path), text).with_context(|| format!("cannot write {name}"))?;
        say(&format!("Put the gate in front of the job {ids} of {name}"));
        self.next.push(format!("In {name}, replace OWNER. `git diff` shows what changed."));
        self.next.extend((!rewired.deploys_what_was_judged).then(|| format!(
            "{name} builds the site in a way of its own, so it deploys a second build. To deploy the judged files, make \
             [build] do the same, add `save-site: judged-site` to the gate's step, and deploy that folder."
        )));
        Ok(())
    }

    fn leave_to_user(&mut self, name: &str, which: &str, job: &str) {
        self.next.push(format!(
            "{name} deploys with no gate, and cannot be edited safely. Add `{GATE_JOB}` to the `needs` of {which}, see \
             that no `if` runs it after a failure, and add these lines under `jobs:`, with OWNER replaced:\n\n{job}"
        ));
    }
}
