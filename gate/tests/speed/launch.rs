//! Starting the browser: the choice of a renderer, and what goes wrong on the way.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use ground_gate::internals::Launch;

use crate::site;
use crate::support::Sandbox;

/// Has the gate try its ways for this back end, which a machine with no GPU would skip.
const ON_VULKAN: &str = "--chrome-args=--use-angle=vulkan";

/// A browser that logs its flags, runs `first`, and is then the real one on its software renderer.
fn browser(sandbox: &Sandbox, first: &str) -> String {
    let (real, path) =
        (Launch::default().find(ground_gate_scenes::Browser::Chrome).unwrap(), sandbox.beside("browser"));
    let software = "--use-angle=swiftshader --enable-unsafe-swiftshader --use-vulkan=swiftshader";
    let script = format!(
        "#!/bin/sh\necho \"$*\" >>\"$0.log\"\n{first}\nexec '{}' \"$@\" {software}\n",
        real.display()
    );
    fs::write(&path, script).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    format!("--chrome={}", path.display())
}

fn starts(sandbox: &Sandbox) -> Vec<String> {
    fs::read_to_string(sandbox.beside("browser.log")).unwrap().lines().map(Into::into).collect()
}

#[cfg(target_os = "linux")]
fn goes_on_after(trouble: &str, said: &str) {
    let sandbox = site("steady", "");
    let chrome = browser(&sandbox, &format!("case \"$*\" in *VulkanFromANGLE*) {trouble} ;; esac"));
    // With no Vulkan under the compositor, the next way draws WebGL, and has a WebGPU whose canvas does not work.
    sandbox
        .run_dists(&[&chrome, ON_VULKAN])
        .exits(0)
        .says(said)
        .reports("turned off, since it could not draw");
    assert!(starts(&sandbox).iter().all(|flags| !flags.contains("frame-rate-limit")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_way_of_starting_that_crashes_is_passed_over() {
    goes_on_after("exit 3", "passed over: the browser");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "make soak"]
fn a_way_of_starting_that_hangs_is_passed_over() {
    goes_on_after("sleep 600", "passed over: it hung");
}

#[test]
fn a_missing_sandbox_and_a_snaps_stub_get_advice() {
    let sandbox = Sandbox::new();
    let stub = "Command '/usr/bin/chromium-browser' requires the chromium snap to be installed.";
    for (said, advice) in [("FATAL: No usable sandbox!", "AppArmor"), (stub, "snap install")] {
        let chrome = browser(&sandbox, &format!("echo \"{said}\" >&2; exit 1"));
        sandbox.gate(&["doctor", &chrome, "--force-software"]).exits(2).says(advice);
    }
}

#[test]
fn doctor_reports_both_apis_under_a_long_tmpdir_and_requires_a_gpu_when_told() {
    let sandbox = Sandbox::new();
    let long = sandbox.beside(&"long".repeat(20));
    fs::create_dir(&long).unwrap();
    let mut command = sandbox.command();
    command.args(["doctor", "--require-gpu", "--chrome-args=--use-angle=swiftshader"]).env("TMPDIR", long);
    sandbox.outcome(command.output().unwrap()).exits(2).says("google swiftshader").says("needs hardware");
}

#[test]
#[ignore = "make soak"]
fn the_self_test_repeats_both_pictures_and_only_its_timing_has_no_frame_rate_limit() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.gate(&["doctor", "--self-test", "--force-software", &browser(&sandbox, "")]);
    assert_eq!(outcome.says("WebGPU gpuMs").stdout.matches("5 of 5 loads").count(), 2);
    assert_eq!(outcome.stdout.matches("the chart is right").count(), 2);
    assert_eq!(
        Vec::from_iter(starts(&sandbox).iter().map(|flags| flags.contains("frame-rate-limit"))),
        [false, true]
    );
}
