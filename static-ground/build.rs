//! Rebuilds the crate when an embedded folder changes.

fn main() {
    println!("cargo::rerun-if-changed=quartz");
    println!("cargo::rerun-if-changed=site");
}
