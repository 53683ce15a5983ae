//! `?ground=parity` on a library and a fixture like upstream's: any signature, and functions that are missing.

use serde_json::{Value, json};

use crate::{ground, shipped};

#[test]
#[ignore = "make soak"]
fn any_signature_is_evaluated_and_a_missing_function_does_not_pass() {
    let repo = ground();
    let (library, fixture) = (shipped("CultMath.glsl"), shipped("glsl-parity.json"));
    repo.write(&library, repo.read(&library) + include_str!("upstream.glsl"));
    let mut document: Value = serde_json::from_str(&repo.read(&fixture)).unwrap();
    let mut add = |glsl: &str, case: &str| {
        let function = json!({ "glsl": glsl, "tolerance": "exact", "cases": [case] });
        document["functions"].as_array_mut().unwrap().push(function);
        repo.write(&fixture, document.to_string());
    };

    add(
        "Hit cultmath_turn(in Hit hit, mat2 by, bool far, out uint count)",
        "3f800000 40000000 fffffffd 00000000 3f800000 bf800000 00000000 00000001 -> c0000000 3f800000 fffffffe 00000007",
    );
    repo.run(&["--only", "parity"]).exits(0);

    add("float cultmath_absent(float)", "00000000 -> 00000000");
    let run = repo.run(&["--only", "parity"]);
    assert_ne!(run.reports("cultmath_absent").code, 0);
}

#[test]
#[ignore = "make soak"]
fn in_firefox_the_ground_passes_through_its_flags_and_a_change_to_its_glow_fails() {
    let repo = ground();
    repo.run(&["--browser", "firefox", "--only", "home,flag-parity,flag-debug,flag-debug-mv"]).exits(0);
    repo.edit(&shipped("field.js"), "GLOW = 0.9;", "GLOW = 0.901;");
    let run = repo.run(&["--browser", "firefox", "--only", "home", "--suite", "exact"]);
    assert!(run.exits(1).view("home").is_excusable());
}
