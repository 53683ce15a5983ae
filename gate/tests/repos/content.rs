//! `content` in `[build]`: posts are no regression, and code still is.

use std::fs;

use crate::support::{Outcome, Sandbox};
use crate::{config, fingerprint};

/// Makes a home page of the theme, then each post with its dates from git and from its file.
const GENERATOR: &str = r#"set -e
echo built >> "$GROUND_GATE_REPO/../builds"
mkdir public
for post in posts/*; do
  if grep -q shortcode "$post"; then grep -q shortcode theme.html; fi
  cat "$post"
  git log -1 --format=%ct -- "$post" | cut -c7-
  date -r "$post" +%s | cut -c7-
done > list
cat theme.html list > public/index.html"#;

fn blog(content: &str) -> Sandbox {
    let repo = Sandbox::new();
    let build = format!("build = {{ command = 'sh build.sh', output = 'public', content = {content} }}");
    repo.write("ground-gate.toml", config(&build).replace("128x96", "320x240")).write("build.sh", GENERATOR);
    repo.write("theme.html", "Theme ").write("posts/a.md", "A").write("posts/b.md", "B").commit("Begin");
    repo
}

fn commit_later(repo: &Sandbox) {
    repo.git(&["add", "-A"]);
    let mut git = repo.isolated("git");
    git.args(["commit", "-qm", "Post"]);
    assert!(git.env("GIT_COMMITTER_DATE", "2001-02-03T04:05:06Z").status().unwrap().success());
}

fn built_with_content(run: &Outcome) -> bool {
    run.out.join("logs/base-with-content.log").exists()
}

#[test]
fn posts_pass_beside_unseen_code_and_a_theme_change_beside_them_fails() {
    let repo = blog("['posts']");
    repo.write("posts/a.md", "Edited").write("posts/c.md", "New").write("notes.txt", "Not content");
    fs::remove_file(repo.dir().join("posts/b.md")).unwrap();
    commit_later(&repo);
    repo.write("posts/d.md", "Not committed");
    let before = fingerprint(&repo);
    assert!(built_with_content(repo.run(&["--base", "HEAD~"]).exits(0)));
    assert_eq!(fingerprint(&repo), before);

    repo.write("theme.html", "Other theme ").run(&["--base", "HEAD~"]).exits(1);
}

#[test]
#[ignore = "make soak"]
fn a_change_of_posts_alone_reuses_the_candidates_build() {
    let repo = blog("['posts/**', 'psots/**']");
    let run = repo.write("posts/c.md", "New").run(&[]);
    run.exits(0).says("\"psots/**\" of `content` matches no file");
    assert_eq!(repo.read("../builds").lines().count(), 2);
}

#[test]
fn content_that_needs_the_candidates_code_says_what_to_do() {
    let repo = blog("['posts/**']");
    repo.write("theme.html", "<!-- shortcode -->Theme ").write("posts/c.md", "shortcode");
    repo.run(&[]).exits(2).says("the base cannot build the candidate's content").says("land the code first");
}

#[test]
fn content_that_leaves_nothing_to_judge_is_refused() {
    blog("['**']").run(&[]).exits(2).says("takes in \"ground-gate.toml\"");
    blog("['.', '!*.toml']").run(&[]).exits(2).says("every file of the site");
}

#[test]
#[ignore = "make soak"]
fn a_path_that_is_left_out_is_judged() {
    let repo = blog("['posts', '!posts/b.md']");
    assert!(!built_with_content(repo.write("posts/b.md", "Edited").run(&[]).exits(1)));
}

#[test]
#[ignore = "make soak"]
fn a_build_that_reads_its_theme_from_git_gets_the_bases() {
    let repo = blog("['posts']");
    repo.edit("build.sh", "mkdir public", "mkdir public; git show HEAD:theme.html > theme.html")
        .commit("Use git");
    repo.write("theme.html", "Other theme ").write("posts/c.md", "New").commit("Change both");
    repo.run(&["--base", "HEAD~"]).exits(1);
}

#[test]
#[ignore = "make soak"]
fn a_post_may_be_the_first_file_in_lfs() {
    let repo = blog("['posts']");
    repo.git(&["lfs", "install", "--local"]);
    repo.git(&["lfs", "track", "*.bin"]);
    repo.write("posts/c.bin", "Large").run(&[]).exits(0);
    commit_later(&repo);
    assert!(built_with_content(repo.run(&["--base", "HEAD~"]).exits(0)));
}

#[test]
#[ignore = "make soak"]
fn content_may_be_part_of_a_submodule() {
    let notes = Sandbox::new();
    notes.write("a.md", "A").write("style.html", "Style").commit("Begin");
    let repo = blog("['posts/*.md']");
    repo.git(&["rm", "-rq", "posts"]);
    let url = notes.dir().display().to_string();
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, "posts"]);
    repo.commit("Keep the posts apart");

    repo.write("posts/b.md", "New").write("notes.txt", "Not content").run(&[]).exits(0);
    repo.git(&["-C", "posts", "add", "-A"]);
    repo.git(&["-C", "posts", "commit", "-qm", "Post"]);
    repo.run(&[]).exits(0);
    repo.write("posts/style.html", "Other style").run(&[]).exits(1);
}

#[test]
fn a_new_page_passes_unless_it_is_broken() {
    let repo = Sandbox::new();
    let build =
        "command = 'mkdir public && cp index.html posts/* public', output = 'public', content = ['posts']";
    let case = "[[case]]\nname = 'site'\npages = ['**']\nviewports = ['128x96']";
    repo.write(
        "ground-gate.toml",
        format!("version = 1\nsoftware.allow = true\nbuild = {{ {build} }}\n{case}"),
    );
    repo.write("index.html", "Home").write("posts/a.html", "A").commit("Begin");
    let run = repo.write("posts/fine.html", "New").write("posts/broken.html", "<img src=gone.png>").run(&[]);
    run.exits(1).says("1 failed, 1 added, 2 passed").says("/gone.png answered 404");
}

#[test]
fn a_post_that_overflows_or_links_to_nothing_fails() {
    let repo = blog("['posts']");
    repo.write("posts/c.md", "<div style='width: 3000px'>Wide</div>").run(&[]).exits(1).says("side");
    repo.write("posts/c.md", "<a href=/gone>Link</a>").run(&[]).exits(1).says("/gone");
    repo.commit("Link to nothing");
    repo.write("posts/d.md", "<a href=/gone>Again</a> <a href=/>Home</a>").run(&[]).exits(0);
}

#[test]
fn code_among_the_posts_is_judged() {
    for file in ["posts/style.css", "posts/_layout.html"] {
        let repo = blog("['posts']");
        repo.write(file, "Old").commit("Add code");
        repo.write(file, "New").run(&[]).exits(1);
    }
}

#[test]
fn equal_posts_with_other_dates_pass() {
    let repo = blog("['posts']");
    repo.write("posts/a.md", "Edited").commit("Edit");
    commit_later(repo.write("posts/a.md", "A"));
    repo.run(&["--base", "HEAD~2"]).exits(0);
}

#[test]
fn posts_may_lie_behind_a_link_and_a_new_link_makes_no_content_of_the_theme() {
    let repo = blog("['posts']");
    repo.git(&["mv", "posts", "notes"]);
    std::os::unix::fs::symlink("notes", repo.dir().join("posts")).unwrap();
    repo.commit("Keep the posts elsewhere");
    repo.write("notes/a.md", "Edited").run(&[]).exits(0);

    std::os::unix::fs::symlink("../theme.html", repo.dir().join("notes/theme.md")).unwrap();
    repo.write("theme.html", "Other theme ").run(&[]).exits(1);
}
