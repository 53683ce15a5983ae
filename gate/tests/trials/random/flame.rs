//! The flame example, with its oracle.

use ground_gate_reports::{CheckRow, Verdict};

use crate::support::Sandbox;

#[test]
#[ignore = "make soak"]
fn another_generator_passes_and_each_fault_fails() {
    let repo = Sandbox::new();
    let dir = repo.dir().display().to_string();
    repo.gate(&["demo", "--example", "flame", &dir]).exits(0).says("the distribution did not");
    repo.gate(&["audit"]).exits(0).says("5 of 5");

    // Half floats are coarser than the deepest view's pixels.
    repo.edit("flame.js", "target(gl.RGBA32F, width, rows", "target(gl.RGBA16F, width, rows");
    let report = repo.run(&[]).exits(1).reports("oracle-").report();
    let parity = |row: &CheckRow| {
        row.value.as_ref()?.split(", ").find_map(|it| it.strip_prefix("parity: ")?.parse::<f64>().ok())
    };
    let parities = Vec::from_iter(report.checks.iter().map(|row| parity(row).unwrap()));
    let [whole, .., deep] = parities[..] else { panic!() };
    assert!(whole > 0.95 && deep < 0.9, "{parities:?}");
    assert_eq!([0, 3].map(|at| report.checks[at].verdict), [Some(Verdict::Pass), Some(Verdict::Fail)]);
    assert_eq!(report.views[3].verdict, Verdict::Fail);
}
