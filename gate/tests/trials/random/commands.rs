//! Shards, `bisect` and `audit`, on a stochastic case.

use super::config;
use crate::support::Sandbox;

/// The second commit changes the samples, and the fourth their colour.
fn history() -> (Sandbox, Vec<String>) {
    let repo = Sandbox::new();
    let mutations = "[[mutation]]\nname = 'darker'\nfile = 'index.html'\nfind = '100 + 40'\nreplace = '98 + 40'\n\
        [[mutation]]\nname = 'mirrored'\nfile = 'index.html'\nfind = '100 + 40'\nreplace = '140 - 40'\nexpect = 'PASS'";
    repo.write("ground-gate.toml", config(&[("one", ""), ("two", mutations)], "64x48"));
    repo.write("index.html", include_str!("specks.html")).write("level.js", "globalThis.level = 0;");
    let commits = vec![
        repo.commit("Add the specks"),
        repo.write("level.js", "globalThis.level = 1;").commit("Reorder"),
        repo.commit("Rest"),
        repo.edit("index.html", r#"changes("greener")"#, r#"changes("two")"#).commit("Tint"),
        repo.commit("Rest again"),
    ];
    (repo, commits)
}

#[test]
#[ignore = "make soak"]
fn merged_shards_have_the_figures_and_pictures_of_one_run() {
    let (repo, commits) = history();
    let whole = repo.run(&["--base", &commits[0]]).exits(1).report();
    let shard = |part, out| repo.gate(&["run", "--base", &commits[0], "--shard", part, "--out", out]).code;
    assert_eq!([shard("1/2", "../one"), shard("2/2", "../two")], [0, 1]);
    std::fs::remove_dir_all(repo.out()).unwrap();
    let merged = repo.gate(&["merge", "--out", "../out", "../two", "../one"]).exits(1).report();
    assert_eq!(merged.views, whole.views);
    let pictures = merged.views[1].buffers.iter().find_map(|buffer| buffer.pictures.as_ref()).unwrap();
    assert!(repo.out().join(pictures.sheet.as_ref().unwrap()).is_file());
}

#[test]
#[ignore = "make soak"]
fn bisect_and_audit_tell_a_bias_from_new_samples() {
    let (repo, commits) = history();
    let search = repo.gate(&["bisect", "--base", &commits[0], "--only", "two"]);
    search.exits(0).says(&format!("The first bad commit:\n  {:.12} Tint", commits[3]));
    repo.gate(&["audit"]).exits(0).says("darker: caught").says("2 of 2");
}
