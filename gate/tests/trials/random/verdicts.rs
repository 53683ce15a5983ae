//! Each verdict on a distribution.

use ground_gate_reports::{DistributionReason, Reason, Statistic, Verdict};

use super::{builds, config, findings, specks};

#[test]
fn new_samples_pass_and_a_bias_fails_until_it_is_intended() {
    let sandbox = specks(&[("same", ""), ("reordered", ""), ("greener", "")]);
    let run = sandbox.run_dists(&[]);
    run.exits(1).reports("identical under 3 seeds").reports("rule out a bias of").reports("its green by +3.");
    let [same, reordered, greener] = &run.report().views[..] else { panic!() };
    assert_eq!(
        [same, reordered, greener].map(|it| it.verdict),
        [Verdict::Pass, Verdict::Pass, Verdict::Fail]
    );
    let passed = reordered.distribution.as_ref().unwrap();
    assert!(!passed.identical && passed.seeds >= 12 && passed.bounds()[0] < 0.02, "{passed:?}");
    for view in [reordered, greener] {
        let pictures = view.buffers.iter().find_map(|buffer| buffer.pictures.as_ref()).unwrap();
        assert!(pictures.of_means && run.out.join(pictures.sheet.as_ref().unwrap()).is_file());
    }

    sandbox.gate(&["report", "../out", "--class", "ULP"]).exits(1);
    sandbox.gate(&["report", "../out", "--intended", "greener"]).exits(0);
    sandbox.gate(&["report", "../out", "--intended", ""]).exits(1);
}

#[test]
#[ignore = "make soak"]
fn a_page_may_seed_itself_or_have_noise_that_no_seed_governs() {
    specks(&[("own-seed", "seeds.query = 'seed'")]).run_dists(&[]).exits(0).reports("One distribution");
    // Real chance gives one such run in a hundred a FAIL.
    let sandbox = specks(&[("ungoverned", "")]);
    let run = (0..2).map(|_| sandbox.run_dists(&[])).find(|run| run.code != 1).unwrap();
    run.exits(0).reports("One distribution");
}

#[test]
#[ignore = "make soak"]
fn what_the_seeds_cannot_show_is_incomplete() {
    use DistributionReason::{Reshaped, Undecided, Unseeded};
    let run =
        specks(&["own-seed", "sparse", "reshaped"].map(|kind| (kind, "seeds.most = 12"))).run_dists(&[]);
    run.exits(3).reports("seeds.query").reports("About seeds.most = ");
    assert_eq!(findings(&run.view("own-seed")), [Unseeded]);
    assert!(matches!(findings(&run.view("sparse")), [Undecided { needed: 24.., .. }, ..]));
    assert!(findings(&run.view("reshaped")).iter().any(|finding| matches!(finding, Reshaped { .. })));
}

#[test]
#[ignore = "make soak"]
fn noise_hides_neither_a_typo_nor_a_legend_nor_an_error_under_one_seed() {
    let run = specks(&[("typo", ""), ("legend", ""), ("throws", "seeds.query = 'seed'")]).run_dists(&[]);
    run.exits(1).reports("Seven").reports("under seed 7");
    for view in ["typo", "legend"].map(|name| run.view(name)) {
        assert!(view.because.iter().any(|reason| matches!(reason, Reason::Differs { .. })), "{view:#?}");
    }
    assert_eq!(run.view("throws").verdict, Verdict::Fail);
}

#[test]
#[ignore = "make soak"]
fn a_path_tracer_passes_with_a_new_sample_order_and_fails_on_the_material_that_is_biased() {
    let sandbox = builds(include_str!("tracer.html"), &config(&[("reordered", ""), ("biased", "")], "32x32"));
    let run = sandbox.run_dists(&[]);
    let [reordered, biased] = ["reordered", "biased"].map(|name| run.view(name));
    assert_eq!([reordered.verdict, biased.verdict], [Verdict::Pass, Verdict::Fail], "{}", run.markdown());
    assert!(!reordered.distribution.unwrap().identical);

    let buffers = biased.distribution.unwrap().buffers;
    let moved = &buffers.iter().find(|buffer| buffer.name == "canvas/float").unwrap().moved;
    let cells = Vec::from_iter(moved.iter().filter_map(|shift| match shift.statistic {
        Statistic::Light { side: 8, column, row, .. } => Some((column, row, shift.change)),
        _ => None,
    }));
    // The red ball, and the floor that it lights.
    assert!(
        cells.len() >= 2 && cells.iter().all(|cell| matches!(cell, (0..=2, 2..=5, 0.0..0.04))),
        "{cells:?}"
    );
}
