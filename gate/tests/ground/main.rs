//! The gate on temporary repositories that hold the ground.

mod breaks;
mod classes;
mod parity;
mod refusals;
#[path = "../support/mod.rs"]
mod support;

use support::Sandbox;

/// A repository whose one commit is the ground and its reference site.
fn ground() -> Sandbox {
    let repo = Sandbox::new();
    static_ground::write_reference_repo(&repo.dir()).unwrap();
    repo.commit("Add the ground");
    repo
}

/// The path of one of the ground's scripts or shaders.
fn shipped(name: &str) -> String {
    format!("quartz/static/ground/{name}")
}
