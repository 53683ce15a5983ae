//! The archive and the npm package, where there is no Rust; and the action's use of a release.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::action::{ROOT, step};
use crate::support::Sandbox;

/// The files that `make package` would give, of the binary under test.
fn packed(sandbox: &Sandbox, binary: &str, folder: &str) -> Vec<PathBuf> {
    let mut pack = Command::new(format!("{ROOT}/scripts/package.sh"));
    sandbox.outcome(pack.arg(binary).arg(sandbox.beside(folder)).output().unwrap()).exits(0);
    fs::read_dir(sandbox.beside(folder)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
#[ignore = "make soak"]
fn the_archive_and_the_npm_package_each_gate_a_site_with_no_rust() {
    let home = Sandbox::new();
    packed(&home, env!("CARGO_BIN_EXE_ground-gate"), "package");
    let path = std::env::var_os("PATH").unwrap();
    let path =
        std::env::split_paths(&path).filter(|dir| !dir.join("cargo").exists() && !dir.join("rustc").exists());
    let path = std::env::join_paths(path).unwrap();
    let installs = [
        ("tar -xzf \"$0\"/*.tar.gz -C ..", "../ground-gate"),
        (
            "npm install --offline --no-audit --no-fund --prefix .. \"$0\"/*.tgz",
            "../node_modules/.bin/ground-gate",
        ),
    ];
    for (install, gate) in installs {
        let site = Sandbox::new();
        let shell = |line: &str| {
            let mut shell = site.isolated("sh");
            site.outcome(
                shell.env("PATH", &path).args(["-c", line]).arg(home.beside("package")).output().unwrap(),
            )
        };
        site.write("index.html", "Before").commit("Begin");
        shell(&format!("! command -v cargo && {install} && {gate} init && {gate} run --allow-software"))
            .exits(0)
            .says("PASS");
        site.write("index.html", "After");
        shell(&format!("{gate} run --allow-software")).exits(1);
    }
}

#[test]
fn the_action_takes_a_release_only_of_its_own_source_and_with_its_checksum() {
    let repo = Sandbox::new();
    repo.write("../ground-gate/bin/ground-gate", "").write("gate", "#!/bin/sh\necho released");
    let folder = format!("host/owner/gate/releases/download/v{}", env!("CARGO_PKG_VERSION"));
    let files = packed(&repo, repo.dir().join("gate").to_str().unwrap(), &folder);
    let file = |end: &str| files.iter().find(|file| file.to_str().unwrap().ends_with(end)).unwrap();
    let host = format!("file://{}", repo.beside("host").display());
    let fetch = |name| step(&repo, "fetch", &[("GITHUB_SERVER_URL", &host), ("ACTION_REPOSITORY", name)]);
    fetch("owner/other").exits(0).says("so it is built");
    assert!(!repo.beside("outputs").exists());
    fetch("owner/gate").exits(0).says("released");
    assert_eq!(repo.read("../outputs"), "found=true\n");

    fs::write(file(".tar.gz"), "Damaged").unwrap();
    fetch("owner/gate").exits(2).says("checksum");
    let sums = fs::read_to_string(file(".sha256")).unwrap();
    fs::write(file(".sha256"), sums.replace("  source", "0  source")).unwrap();
    fetch("owner/gate").exits(0).says("so it is built");
}
