//! `ground-gate accept`: declares the changes that a report failed, in a commit of their own.

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anstream::println;
use anyhow::{Context, Result, bail, ensure};
use ground_gate_reports::{Edit, Report, Side, Verdict, ViewRow, load, plain};
use ground_gate_scenes::{ViewName, unknown_name};

use super::flags;
use crate::build::{Cache, Repo, WORKTREE};
use crate::judge::{Allowance, view};
use crate::run::{is_edit_named, is_named};

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// Cases, views and pages, by name or glob [default: every change that failed, and every unseen edit]
    #[arg(value_delimiter = ',', value_name = "NAME")]
    names: Vec<String>,
    /// A report.json, or its folder [default: that of the last run in this repository]
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// The site's repository [default: the one that holds this folder]
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
}

/// The file that holds the path of a repository's last report.
fn pointer(root: &Path) -> Result<PathBuf> {
    let id = blake3::hash(root.as_os_str().as_bytes());
    Ok(Cache::locate()?.dir().with_file_name("last-reports").join(&id.to_hex()[..32]))
}

/// A cache that cannot be written only means that `accept` needs `--report`.
pub fn note_last_report(root: &Path, folder: &Path) {
    let _ = pointer(root).and_then(|file| {
        std::fs::create_dir_all(file.parent().unwrap_or(root))?;
        std::fs::write(file.with_file_name(".gitignore"), "*\n")?;
        Ok(std::fs::write(file, folder.canonicalize()?.as_os_str().as_bytes())?)
    });
}

fn last_report(root: &Path) -> Result<PathBuf> {
    let path =
        std::fs::read(pointer(root)?).ok().map(|bytes| PathBuf::from(std::ffi::OsStr::from_bytes(&bytes)));
    path.filter(|path| path.join("report.json").exists())
        .context("the last run here left no report: run `ground-gate run`, or name a report with --report")
}

/// A pull request is judged as a merge that only GitHub has, whose subject names the branch's last commit.
fn is_merge_of(judged: &Side, head: &Side) -> bool {
    let merge = |(subject, commit): (&String, &String)| subject.starts_with(&format!("Merge {commit} into "));
    judged.subject.as_ref().zip(head.commit.as_ref()).is_some_and(merge)
}

/// A declaration covers all that its commit draws, so that must be what the report shows.
fn ensure_judged(repo: &Repo, report: &Report) -> Result<()> {
    let (judged, head) = (&report.candidate, repo.resolve("HEAD")?.side());
    ensure!(
        judged.commit.is_some(),
        "that report is of a built folder, and a declaration is a commit's: pass --intended to `run`"
    );
    let is_judged = |commit: &str| repo.resolve(commit).is_ok_and(|source| source.side().tree == judged.tree);
    if is_judged("HEAD") || judged.content == head.content || is_merge_of(judged, &head) {
        return Ok(());
    }
    if is_judged(WORKTREE) {
        // What is left may be files that git does not track.
        let is_committed = head.commit != judged.commit && !repo.has_uncommitted_edits();
        ensure!(
            is_committed,
            "the change is not committed, and a declaration covers only what is: commit it, then run this again"
        );
        return Ok(());
    }
    bail!(
        "the report is of {}, and HEAD has other files: check that out, or run the gate on HEAD",
        judged.name
    )
}

/// A name as an item of a trailer, which is split at commas and trimmed. A glob's `?` stands for one byte.
fn as_item(name: &str) -> String {
    let is_unwritable = |c: char| c == ',' || c.is_control();
    if !name.contains(is_unwritable) && !name.contains('*') && name.trim() == name {
        return name.into();
    }
    let spell = |c: char| match c {
        '*' | '?' | '[' | '{' | '}' | '\\' => format!("[{c}]"),
        _ if is_unwritable(c) || c.is_whitespace() => "?".repeat(c.len_utf8()),
        _ => c.into(),
    };
    name.chars().map(spell).collect()
}

/// The fewest names: a case's stands for its rows, where all of them are accepted.
fn items(report: &Report, accepted: &[&ViewRow]) -> BTreeSet<String> {
    let is_whole_run = report.options.is_whole_run();
    let names = BTreeSet::from_iter(accepted.iter().map(|row| &row.name));
    let partly = BTreeSet::from_iter(
        report
            .views
            .iter()
            .filter(|row| !names.contains(&row.name) && (row.added.is_none() || row.verdict != Verdict::Pass))
            .map(|row| &row.case),
    );
    let name = |row: &&ViewRow| {
        as_item(if is_whole_run && !partly.contains(&row.case) { &row.case } else { &row.name })
    };
    accepted.iter().map(name).collect()
}

/// The user's own git makes it, with their hooks and signature. What is staged stays out of it.
fn commit(root: &Path, message: &str) -> Result<()> {
    let mut file = tempfile::tempfile()?;
    file.write_all(message.as_bytes()).and_then(|()| file.rewind())?;
    let mut git = std::process::Command::new("git");
    git.current_dir(root).args(["commit", "--quiet", "--allow-empty", "--only", "--file=-"]).stdin(file);
    ensure!(
        git.status().context("cannot run git")?.success(),
        "git could not make the commit: see what it said"
    );
    Ok(())
}

pub async fn run(args: Args) -> Result<Verdict> {
    let repo = Repo::open(&args.repo)?;
    let mut report = load(&args.report.map_or_else(|| last_report(repo.root()), Ok)?)?;
    report.views.iter_mut().for_each(view::read_stored_reasons);
    let failed = Vec::from_iter(report.views.iter().filter(|row| row.verdict == Verdict::Fail));
    let names = flags::names(&args.names);
    let wanted = Vec::from_iter(names.iter().map(|name| ViewName::new(name)));
    let is_wanted =
        |edit: &&Edit| wanted.is_empty() || wanted.iter().any(|name| is_edit_named(edit, name, &report));
    let unseen = Vec::from_iter(report.open_edits().filter(is_wanted));
    let names_nothing = |name: &ViewName| {
        !failed.iter().any(|row| is_named(row, name))
            && !unseen.iter().any(|edit| is_edit_named(edit, name, &report))
    };
    if let Some((name, _)) = names.iter().zip(&wanted).find(|(_, name)| names_nothing(name)) {
        bail!(
            "{}",
            unknown_name("failed view", name, BTreeSet::from_iter(failed.iter().map(|row| &*row.name)))
        );
    }
    let chosen =
        failed.into_iter().filter(|row| wanted.is_empty() || wanted.iter().any(|name| is_named(row, name)));
    let (accepted, broken): (Vec<_>, Vec<_>) =
        chosen.partition(|row| view::verdict_if(row, true, Allowance::of(&report.options)) != Verdict::Fail);
    for row in &broken {
        let why = row.reasons.first().map_or("", String::as_str);
        println!("{}", plain(&format!("No declaration excuses {}: {why}", row.name)));
    }
    ensure!(
        accepted.len() + unseen.len() > 0,
        "the report has no failed change that a declaration would excuse"
    );
    ensure_judged(&repo, &report)?;

    let items = items(&report, &accepted).into_iter().chain(unseen.iter().map(|edit| edit.name.clone()));
    let trailers = Vec::from_iter(items.map(|item| format!("Gate-Intended: {item}")));
    let counted = |count: usize, start: &str, noun: &str| {
        (count > 0).then(|| format!("{start}{count} {noun}{}", if count == 1 { "" } else { "s" }))
    };
    let parts = [counted(accepted.len(), "the change in ", "view"), counted(unseen.len(), "", "unseen edit")];
    let subject = format!("Accept {}", Vec::from_iter(parts.into_iter().flatten()).join(", and "));
    commit(repo.root(), &format!("{subject}\n\n{}\n", trailers.join("\n")))?;
    println!("Committed \"{subject}\":");
    trailers.iter().for_each(|trailer| println!("  {}", plain(trailer)));
    Ok(Verdict::Pass)
}

#[test]
fn an_item_names_its_own_view_and_no_other() {
    for (name, other) in [("site /[slug] 9x9@1", "site /s 9x9@1"), ("a* b", "all b"), ("a,[b]", "a,b")] {
        let item = as_item(name);
        let read = ViewName::new(&item);
        assert!(
            !item.contains(',') && read.is_any_of(&[name], None) && !read.is_any_of(&[other], None),
            "{item}"
        );
    }
}
