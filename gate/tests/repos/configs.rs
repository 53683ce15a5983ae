//! A commit that changes the config, or its fixtures, does not get to judge itself.

use crate::site;
use crate::support::{Outcome, Sandbox};

const CONFIG: &str = "ground-gate.toml";
const DECLARED: &str = "Judge less\n\nGate-Config-Change: true";

fn since(repo: &Sandbox, base: &str, flags: &[&str]) -> Outcome {
    repo.run(&[&["--base", base, "--cand", "HEAD"], flags].concat())
}

#[test]
fn a_case_that_is_dropped_is_still_judged_unless_that_is_declared() {
    let about = "[[case]]\nname = 'about'\npath = '/about'\nframes = 1\nviewports = ['128x96']";
    let repo = site(about);
    let base = repo.write("about.html", "About").commit("Add a page");
    repo.edit(CONFIG, about, "").write("about.html", "Other");
    repo.run(&[]).exits(0).says("the case about is removed");

    repo.commit("Tidy");
    assert!(
        since(&repo, &base, &[]).exits(1).reports("the case about is removed").view("about").by_base_config
    );
    since(&repo, &base, &["--config-change"]).exits(0);
    repo.commit(DECLARED);
    since(&repo, &base, &[]).exits(0).reports("the case about is removed");

    // The declaration does not cover the next change to the config.
    repo.edit(CONFIG, "frames = 1", "frames = 1\nignore_errors = ['oops']");
    repo.write("index.html", "Words<script>oops()</script>").commit("Tidy again");
    since(&repo, &base, &[]).exits(1).says("oops");
}

#[test]
fn a_check_that_is_loosened_still_holds() {
    let repo = site("");
    repo.edit(CONFIG, "Broken", "Ruined").write("other.html", "Broken").commit("Tidy");
    since(&repo, "HEAD~", &["--only", "words"]).exits(1).says("Gate-Config-Change: true");
}

#[test]
fn a_link_to_another_config_is_a_change_to_the_config() {
    let repo = site("");
    repo.git(&["mv", CONFIG, "other.toml"]);
    std::os::unix::fs::symlink("other.toml", repo.dir().join(CONFIG)).unwrap();
    repo.edit(CONFIG, "Broken", "Ruined").write("other.html", "Broken").commit("Tidy");
    since(&repo, "HEAD~", &["--only", "words"]).exits(1);
}

#[test]
fn a_fixture_that_hides_a_break_is_taken_from_the_base_too() {
    let repo = site("build.output = 'site'\n[[serve.route]]\nurl = '/name'\nfile = 'name.txt'");
    let page = |shown| {
        format!(
            "Hello <script>fetch('/name').then(r => r.text()).then(t => document.body.append({shown}))</script>"
        )
    };
    repo.write("site/index.html", page("t")).write("name.txt", "Ada Lovelace").commit("Greet");
    repo.write("site/index.html", page("t.slice(0, 3)")).write("name.txt", "Ada").commit("Tidy");
    since(&repo, "HEAD~", &[]).exits(1).reports("the fixture name.txt is changed");
}

#[test]
fn each_side_is_built_by_its_own_recipe() {
    let repo = site("build = { command = 'echo $WORDS > index.html', env.WORDS = 'Words' }");
    repo.edit(CONFIG, "'Words' }", "'Other' }").commit("Tidy");
    since(&repo, "HEAD~", &[]).exits(1).reports("build.env is changed");
    repo.edit(CONFIG, "'Other' }", "'Other', base.env.WORDS = 'Other' }").commit("Build the base alike");
    since(&repo, "HEAD~2", &[]).exits(1);
}

#[test]
fn a_recipe_that_no_longer_builds_can_be_repaired() {
    let repo = site("build.command = 'false'");
    repo.edit(CONFIG, "'false'", "'true'").commit("Repair the build");
    since(&repo, "HEAD~", &["--only", "words"]).exits(2).says("Gate-Config-Change: true");
    repo.commit(DECLARED);
    since(&repo, "HEAD~2", &["--only", "words"]).exits(0).says("built by the candidate's");
}
