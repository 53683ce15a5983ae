//! The gate step of the composite action, as a runner would call it.

use std::fs;

use crate::changed_site;

#[test]
fn the_action_passes_its_inputs_on_and_gives_the_verdict_and_a_job_summary() {
    let repo = changed_site();
    repo.commit("Change a page");
    fs::create_dir_all(repo.beside("ground-gate/bin")).unwrap();
    let installed = repo.beside("ground-gate/bin/ground-gate");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_ground-gate"), installed).unwrap();
    let step = |inputs: &[(&str, &str)]| {
        let mut command = repo.isolated(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/action.sh"));
        command.env("RUNNER_TEMP", repo.beside("")).env("GITHUB_OUTPUT", repo.beside("outputs"));
        command.env("GITHUB_STEP_SUMMARY", repo.beside("summary")).env("INPUT_OUT", repo.out());
        repo.outcome(command.arg("gate").envs(inputs.iter().copied()).output().unwrap())
    };

    step(&[("INPUT_BASE", "0000000"), ("INPUT_ONLY", "b")]).exits(1);
    step(&[("INPUT_ONLY", "b"), ("INPUT_INTENDED", "b"), ("INPUT_ARGS", "--suite\nexact")]).exits(0);
    step(&[("INPUT_BASE", "$(touch ran)")]).exits(2).says("$(touch ran)");
    assert_eq!(repo.read("../outputs"), "verdict=FAIL\nverdict=PASS\nverdict=\n");
    assert!(repo.read("../summary").contains("b 128x96@1"));
}
