//! How far `Gate-Intended` reaches, and `accept`, which writes it.

use crate::site;
use crate::support::Sandbox;

const DECLARED: &str = "Reword the top\n\nGate-Intended: home";

/// The lines are far enough apart for git to merge a change to each.
fn page(top: &str, bottom: &str) -> String {
    format!("<p>{top}\n\n\n\n\n<p>{bottom}\n")
}

/// Main declares a change to the bottom of the page while a branch declares one to its top, and goes on with `file`.
/// Gives main's commit.
fn diverge(repo: &Sandbox, file: &str) -> String {
    repo.write("index.html", page("Top", "Bottom")).commit("Lay the page out");
    repo.git(&["checkout", "-qb", "topic"]);
    repo.write("index.html", page("New top", "Bottom")).commit(DECLARED);
    repo.write(file, page("Broken top", "Bottom")).commit("Tidy");
    repo.git(&["checkout", "-q", "main"]);
    repo.write("index.html", page("Top", "New bottom")).commit("Reword the bottom\n\nGate-Intended: home")
}

fn only_the_declared_change_passes(merge: fn(&Sandbox)) {
    for (file, code) in [("notes.txt", 0), ("index.html", 1)] {
        let repo = site("");
        let base = diverge(&repo, file);
        merge(&repo);
        let run = repo.run(&["--base", &base, "--cand", "HEAD", "--only", "home"]);
        assert_eq!(run.exits(code).view("home").declared_in.is_some(), code == 1);
    }
}

/// With the message that GitHub writes.
fn squash(repo: &Sandbox) {
    repo.git(&["merge", "--squash", "topic"]);
    repo.commit(&format!("Reword (#7)\n\n* {DECLARED}\n\n* Tidy"));
}

#[test]
fn a_break_after_a_declaration_fails_once_merged() {
    only_the_declared_change_passes(|repo| drop(repo.git(&["merge", "-q", "--no-ff", "--no-edit", "topic"])));
}

#[test]
fn a_break_after_a_declaration_fails_once_rebased() {
    only_the_declared_change_passes(|repo| drop(repo.git(&["cherry-pick", "main..topic"])));
}

#[test]
fn a_break_after_a_declaration_fails_once_squashed() {
    only_the_declared_change_passes(squash);
}

#[test]
fn a_squash_whose_commits_are_gone_says_how_to_fetch_them() {
    let repo = site("");
    diverge(&repo, "notes.txt");
    squash(&repo);
    repo.git(&["branch", "-qD", "topic"]);
    repo.git(&["reflog", "expire", "--expire=all", "--all"]);
    repo.run(&["--base", "HEAD~", "--only", "words"]).exits(0).says("git fetch origin pull/N/head");
}

#[test]
fn accept_declares_what_failed_and_nothing_that_follows() {
    let repo = Sandbox::new();
    let case = "[[case]]\nname = 'site'\npages = ['**']\nviewports = ['128x96']";
    repo.write("ground-gate.toml", format!("version = 1\nsoftware.allow = true\n{case}"));
    let base =
        repo.write("[slug].html", "Post").write("s.html", "S").write("Shout.HTML", "Hey").commit("Begin");
    let run = || repo.run(&["--base", &base]);
    repo.gate(&["accept"]).exits(2).says("left no report");

    repo.write("[slug].html", "Other post").write("s.html", "Other S").write("Shout.HTML", "Ho");
    run().exits(1).says("3 failed");
    repo.gate(&["accept"]).exits(2).says("not committed");
    repo.commit("Reword");
    repo.gate(&["accept", "/slug"]).exits(2).says("failed view");
    repo.gate(&["accept", "/[slug]"]).exits(0).says("Gate-Intended: site /[slug] 128x96@1");
    run().exits(1).says("2 failed");
    repo.gate(&["accept"]).exits(0);
    run().exits(0);

    repo.write("s.html", "Other S<script>oops()</script>").commit("Break a page");
    run().exits(1).says("1 failed");
    repo.gate(&["accept"]).exits(2).says("No declaration excuses site /s");
}

#[test]
fn a_line_that_is_no_trailer_gets_a_warning_and_a_flag_overrides_a_wrong_one() {
    let repo = site("");
    repo.commit("Reword\n\nIt is meant.\nGate-Intended: home\n\nGate-Intnded: home\nGate-Class: roughly");
    let run = repo.run(&["--base", "HEAD~", "--only", "words", "--class", "ulp"]);
    run.exits(0).says("`Gate-Intended: home` declares nothing").says("`Gate-Intnded: home` declares nothing");
}
