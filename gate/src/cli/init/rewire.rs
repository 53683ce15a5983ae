//! Puts the gate in front of the deploy of a workflow, by editing its lines, so that its layout and comments stay.

use std::ops::Range;

use ground_gate_scenes::Build;
use marked_yaml::Node;

use super::deploys::{builds_as, environment, get, installs_tool, jobs, names, steps, text, uses};
use super::jobs::{GATE_JOB, comment_job, concurrency, gate_job};
use super::setup;
use super::tree::Tree;
use crate::text::pattern;

pub struct Rewired {
    /// `None` if it cannot be edited safely.
    pub text: Option<String>,
    /// The gate's job, as it is added.
    pub job: String,
    /// The steps in that which install tools.
    pub setup: String,
    pub deploys_what_was_judged: bool,
}

struct Lines<'a>(Vec<&'a str>);

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_code(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

fn moved(text: &str, from: usize, to: usize) -> String {
    let line = |line: &str| match line.trim() {
        "" => "\n".into(),
        _ => format!("{}{}\n", " ".repeat(to), &line[indent(line).min(from)..]),
    };
    text.lines().map(line).collect()
}

impl Lines<'_> {
    /// The line at `start` and all that is nested under it. A key's list may be no deeper than the key.
    fn block(&self, start: usize) -> Range<usize> {
        let (first, is_item) = (self.0[start], |line: &str| line.trim_start().starts_with('-'));
        let is_within = |line: &&&str| {
            !is_code(line)
                || indent(line) > indent(first)
                || indent(line) == indent(first) && is_item(line) && !is_item(first)
        };
        let within = self.0[start + 1..].iter().take_while(is_within).count();
        let is_own = |line: &&str| !line.trim().is_empty() && (is_code(line) || indent(line) > indent(first));
        start..start + 1 + self.0[start..=start + within].iter().rposition(is_own).unwrap_or(0)
    }

    fn entry(&self, table: &Node, key: &str) -> Option<Range<usize>> {
        let (key, _) = table.as_mapping()?.iter().find(|(own, _)| own.as_str() == key)?;
        Some(self.block(key.span().start()?.line() - 1))
    }

    fn step(&self, step: &Node) -> Option<Range<usize>> {
        let first_key = self.entry(step, names(Some(step)).first()?)?.start;
        Some(self.block(self.0[..=first_key].iter().rposition(|line| line.trim_start().starts_with('-'))?))
    }

    /// With the empty lines that follow.
    fn spaced(&self, lines: Range<usize>) -> Range<usize> {
        lines.start..lines.end + self.0[lines.end..].iter().take_while(|line| line.trim().is_empty()).count()
    }
}

/// `deploying` are the ids of the jobs that must wait for the gate. Lines are removed only if git `has_copy`.
pub fn rewire(
    (source, workflow): (&str, &Node),
    deploying: &[&str],
    (tree, build): (&Tree, &Build),
    has_copy: bool,
) -> Rewired {
    let (lines, all) = (Lines(source.lines().collect()), jobs(workflow));
    let copied = |step: &Node| {
        lines.step(step).map(|at| moved(&lines.0[at.clone()].join("\n"), indent(lines.0[at.start]), 6))
    };
    let own = all.iter().map(|(_, job)| {
        String::from_iter(steps(job).iter().filter(|it| installs_tool(it)).filter_map(copied))
    });
    // These releases run on Node 20, which GitHub is retiring. The current one takes the same inputs.
    let retired = pattern(r"(?m)actions/setup-node@v[34]$");
    let own = own.max_by_key(String::len).unwrap_or_default();
    let setup = setup::steps(tree, build, &retired.replace_all(&own, "actions/setup-node@v6"));

    let is_plain = has_copy && get(workflow, "defaults").is_none();
    let replaced = all.iter().find(|(_, job)| is_plain && builds_as(job, build)).filter(|(id, job)| {
        deploying.contains(id) || steps(job).last().is_some_and(|step| uses(step, "upload-pages-artifact"))
    });
    let place = all.iter().find(|(id, _)| deploying.contains(id)).map_or("", |(_, job)| environment(job));
    let comment = names(get(workflow, "on")).contains(&"pull_request").then(comment_job);
    let job = gate_job(setup.clone(), place, replaced.is_some()) + &comment.unwrap_or_default();
    let text =
        edited(&lines, workflow, (deploying, replaced.copied()), &job).filter(|text| waits(text, deploying));
    Rewired { deploys_what_was_judged: replaced.is_some() && text.is_some(), text, job, setup }
}

/// `replaced` is the job whose build the gate's takes the place of.
fn edited(
    lines: &Lines,
    workflow: &Node,
    (deploying, replaced): (&[&str], Option<(&str, &Node)>),
    gate: &str,
) -> Option<String> {
    let (table, all) = (get(workflow, "jobs")?, jobs(workflow));
    let (at_jobs, at_first) =
        (lines.entry(workflow, "jobs")?.start, lines.entry(table, all.first()?.0)?.start);
    let mut edits = vec![(at_jobs + 1..at_jobs + 1, moved(gate, 2, indent(lines.0[at_first])) + "\n")];
    if get(workflow, "concurrency").is_none() {
        edits.push((at_jobs..at_jobs, concurrency().into()));
    }
    let removed = replaced.map(|(id, _)| id).filter(|id| !deploying.contains(id));
    match (removed, replaced) {
        (Some(id), _) => edits.push((lines.spaced(lines.entry(table, id)?), String::new())),
        (None, Some((_, job))) => {
            let upload = steps(job).iter().position(|step| uses(step, "upload-pages-artifact"))?;
            // Later steps may need the checkout and the tools.
            let builds =
                |step: &&Node| !text(step, &["run"]).is_empty() || uses(step, "upload-pages-artifact");
            for step in steps(job)[..=upload].iter().filter(builds) {
                edits.push((lines.spaced(lines.step(step)?), String::new()));
            }
        }
        (None, None) => {}
    }
    for (id, job) in all {
        let mut needs = names(get(job, "needs"));
        if !deploying.contains(&id) && !needs.iter().any(|need| Some(*need) == removed) {
            continue;
        }
        needs.retain(|need| Some(*need) != removed);
        needs.push(GATE_JOB);
        let first = lines.entry(job, names(Some(job)).first()?)?.start;
        let list = if let [one] = needs[..] { one.into() } else { format!("[{}]", needs.join(", ")) };
        let line = format!("{}needs: {list}\n", " ".repeat(indent(lines.0[first])));
        edits.push((lines.entry(job, "needs").unwrap_or(first..first), line));
    }
    edits.sort_by_key(|(at, _)| std::cmp::Reverse((at.start, at.end)));
    let mut new = Vec::from_iter(lines.0.iter().map(|line| format!("{line}\n")));
    for (at, text) in edits {
        new.get(at.clone())?;
        new.splice(at, [text]);
    }
    Some(new.concat()).filter(|text| removed.is_none_or(|id| !text.contains(&format!("needs.{id}."))))
}

/// Whether each of the `deploying` jobs now runs only after the gate has passed.
fn waits(source: &str, deploying: &[&str]) -> bool {
    let waits = |job: &Node| {
        let runs_anyway =
            ["always()", "cancelled()", "failure()"].iter().any(|it| text(job, &["if"]).contains(it));
        names(get(job, "needs")).contains(&GATE_JOB) && !runs_anyway
    };
    marked_yaml::parse_yaml(0, source).is_ok_and(|workflow| {
        let job = |id| get(&workflow, "jobs").and_then(|jobs| get(jobs, id));
        job(GATE_JOB).is_some() && deploying.iter().all(|id| job(id).is_some_and(waits))
    })
}
