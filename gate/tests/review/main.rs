//! What a reviewer and a CI job get: reports, shards, and the commands around a run.

mod action;
mod changes;
mod commands;
mod comment;
mod deployed;
mod endings;
mod init;
mod leaks;
mod package;
mod page;
mod page_sizes;
mod reviewer;
mod shards;
mod starters;
#[path = "../support/mod.rs"]
mod support;
mod text;
mod viewer;
mod watch;
mod workflow;

use support::Sandbox;

/// Four cases and two checks. The working tree changes the page of `b`, and breaks the check `short`.
fn changed_site() -> Sandbox {
    let repo = Sandbox::new();
    let mut config = String::from(
        "version = 1\nsoftware.allow = true\nmanual = ['Look at it.']\ncheck = [
            { name = 'short', case = 'b', value = 'document.body.innerText.length', max = 6 },
            { name = 'tidy', pattern = { regex = 'TODO', files = ['*.html'] } },
        ]\n",
    );
    for name in ["a", "b", "c", "d"] {
        config +=
            &format!("[[case]]\nname = '{name}'\npath = '/{name}'\nframes = 1\nviewports = ['128x96']\n");
        repo.write(&format!("{name}.html"), format!("Page {name}"));
    }
    repo.write("ground-gate.toml", config).commit("Add the site");
    repo.write("b.html", "Page b, changed");
    repo
}
