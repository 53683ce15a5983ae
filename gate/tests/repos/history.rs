//! Shallow clones, and what commits declare in their trailers.

use ground_gate_reports::Class;

use crate::site;
use crate::support::Sandbox;

#[test]
fn a_shallow_clone_gets_a_fetch_command_that_works() {
    let origin = site("");
    origin.commit("Go on");
    let clone = Sandbox::new();
    clone.git(&["clone", "-q", "--depth", "1", &format!("file://{}", origin.dir().display()), "."]);
    let args = ["--base", "HEAD~", "--only", "words"];
    let refused = clone.run(&args);
    let fetch = refused.exits(2).stderr.split_once("with: ").unwrap().1;
    assert!(clone.isolated("sh").args(["-c", fetch]).output().unwrap().status.success(), "{fetch}");
    clone.run(&args).exits(0);
}

#[test]
fn trailers_add_up_over_a_range_and_flags_override_them() {
    let repo = site("");
    let base = repo.commit("Before the range\n\nGate-Intended: forgotten");
    let loosened = repo.commit("Round differently\n\nGate-Class: ulp");
    let declared = repo.write("index.html", "Other words").commit("Reword\n\nGate-Intended: home, renamed");
    repo.commit("Tidy\n\nGate-Class: IDENTICAL");

    let run = repo.run(&["--base", &base]);
    let options = run.exits(0).reports(&loosened[..7]).reports(&declared[..7]).report().options;
    assert_eq!((options.class, options.class_from), (Class::Ulp, format!("the trailer of {loosened:.7}")));
    assert_eq!(options.intended.iter().map(|each| &*each.name).collect::<Vec<_>>(), ["home"]);
    assert!(run.says("no case renamed").view("home").differs() && !run.markdown().contains("forgotten"));

    let run = repo.run(&["--base", &base, "--class", "identical", "--intended", ""]);
    assert_eq!(run.exits(1).report().options.class_from, "--class");
}

#[test]
fn a_trailer_that_names_no_class_is_refused() {
    let repo = site("");
    let commit = repo.commit("Round differently\n\nGate-Class: roughly");
    repo.run(&["--base", "HEAD~", "--only", "words"]).exits(2).says("roughly").says(&commit[..7]);
}
