//! What a build gets from its repository, and what a page gets from its host.

use crate::support::Sandbox;
use crate::{config, fingerprint, site};

/// A check that each of these expressions gives its text in the page.
fn expecting(pairs: &[(&str, &str)]) -> String {
    let check = |(at, (value, text)): (usize, &(&str, &str))| {
        format!("[[check]]\nname = 'c{at}'\ncase = 'home'\nvalue = {value:?}\nequals = {text:?}\n")
    };
    pairs.iter().enumerate().map(check).collect()
}

fn text_of(path: &str) -> String {
    format!("fetch('{path}').then((answer) => answer.text()).then((text) => text.trim())")
}

#[test]
#[ignore = "make soak"]
fn a_build_in_a_subfolder_gets_history_submodules_and_lfs_files() {
    let theme = Sandbox::new();
    theme.write("theme.txt", "first theme").commit("Add the theme");
    let repo = Sandbox::new();
    repo.write("mon été/index.html", "Words").commit("Begin");
    repo.git(&["tag", "v1"]);
    repo.git(&["lfs", "install", "--local"]);
    repo.git(&["lfs", "track", "*.bin"]);
    repo.write("mon été/très gros.bin", "large");
    let url = theme.dir().display().to_string();
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, "mon été/theme"]);
    let build = "[build]\ndir = 'mon été'\noutput = 'mon été/à voir'\n\
        command = 'mkdir \"à voir\" && cp index.html *.bin theme/theme.txt \"à voir\" && git describe --tags --abbrev=0 > \"à voir/tag.txt\"'";
    let checks = expecting(&[
        (&text_of("très gros.bin"), "large"),
        (&text_of("tag.txt"), "v1"),
        (&text_of("theme.txt"), "first theme"),
    ]);
    repo.write("ground-gate.toml", config(build) + &checks).commit("Add a theme and a large file");
    assert!(repo.git(&["show", "HEAD:mon été/très gros.bin"]).starts_with("version https://git-lfs"));
    let moved = repo.beside("l'été à part");
    std::fs::rename(repo.dir(), &moved).unwrap();
    std::fs::create_dir(repo.dir()).unwrap();
    let at = ["--repo", moved.to_str().unwrap()];
    assert_eq!(repo.run(&[&at[..], &["--cand", "HEAD"]].concat()).exits(0).report().checks.len(), 4);

    std::fs::write(moved.join("mon été/theme/theme.txt"), "edited theme").unwrap();
    let row = repo.run(&at).exits(1).check("c2");
    assert_eq!([row.base_value.unwrap(), row.value.unwrap()], ["first theme", "edited theme"]);
}

#[test]
fn the_working_tree_is_built_as_it_stands_and_left_as_it_was() {
    let repo = site("");
    repo.write(".gitignore", "ignored.html\n").write("ignored.html", "Broken").write("staged.html", "Words");
    repo.git(&["add", "staged.html"]);
    repo.run(&["--only", "words"]).exits(0);

    repo.write("untracked.html", "Broken");
    let before = fingerprint(&repo);
    repo.run(&["--only", "words"]).exits(1).reports("untracked.html");
    assert_eq!(fingerprint(&repo), before);
}

#[test]
fn a_base_with_no_config_may_need_another_recipe() {
    let repo = Sandbox::new();
    repo.write("old/index.html", "Words").commit("Begin");
    repo.git(&["mv", "old", "new"]);
    repo.write("ground-gate.toml", config("build.output = 'new'"));
    repo.run(&[]).exits(2).says("[build.base]");

    repo.write("ground-gate.toml", config("build = { output = 'new', base.output = 'old' }"));
    repo.run(&[]).exits(0);
}

#[test]
fn a_page_gets_its_base_path_fallback_ranges_mounts_and_headers() {
    let serve = "[serve]\nbase_path = '/docs'\nspa = true\nmounts.'/data' = 'big files'\n\
        headers = { Cross-Origin-Opener-Policy = 'same-origin', Cross-Origin-Embedder-Policy = 'require-corp' }";
    let checks = expecting(&[
        ("location.pathname + ' ' + document.body.innerText", "/docs/no/such/route Words"),
        ("String(crossOriginIsolated)", "true"),
        ("fetch('/data/a.txt', { headers: { range: 'bytes=2-4' } }).then((part) => part.text())", "234"),
        ("fetch('/docs/link.txt').then((answer) => String(answer.status))", "404"),
    ]);
    let sandbox = Sandbox::new();
    let cases = config(serve).replace("frames = 1", "path = '/no/such/route'");
    sandbox.write("ground-gate.toml", cases + &checks).write("big files/a.txt", "0123456789");
    sandbox.write("../private.txt", "Outside the project");
    for side in ["base", "cand"] {
        sandbox.write(&format!("{side}/index.html"), "Words");
        std::os::unix::fs::symlink("../../private.txt", sandbox.dir().join(side).join("link.txt")).unwrap();
    }
    assert_eq!(sandbox.run_dists(&[]).exits(0).report().checks.len(), 5);
}
