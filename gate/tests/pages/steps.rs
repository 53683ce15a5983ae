//! Steps, poses, matrices and the area of a screenshot.

use ground_gate_reports::Verdict;

use crate::{case, fixtures};

#[test]
fn every_step_reaches_the_page() {
    let sandbox = fixtures(include_str!("steps.toml"));
    let run = sandbox.run_dists(&["--suite", "checks"]);
    assert_eq!(run.exits(0).report().checks.len(), 6);
}

#[test]
fn a_step_that_waits_in_vain_fails_by_number() {
    let run =
        fixtures("[[case]]\nname = 'a'\npath = '/steps'\nsteps = [{ click = '#absent' }]").run_dists(&[]);
    run.exits(1).says("step 1: waited 30 virtual seconds for #absent");
}

#[test]
#[ignore = "make soak"]
fn a_change_below_the_fold_shows_to_a_scroll_a_full_page_and_an_element() {
    let case =
        |name, more| format!("[[case]]\nname = '{name}'\npath = '/steps'\nviewports = ['200x120']\n{more}\n");
    let cases = [
        case("poses", "steps = [{ capture = 'top' }, { scroll = '#foot' }, { capture = 'foot' }]"),
        case("whole", "full_page = true"),
        case("element", "element = '#foot'"),
        case("masked", "full_page = true\nmasks = ['#foot']"),
    ];
    let views = fixtures(&cases.concat()).run_dists(&[]).exits(1).report().views;
    let seen: Vec<_> = (views.iter().filter(|view| view.added.is_none()))
        .map(|view| (&*view.name, view.verdict, view.buffers[0].base.as_ref().unwrap().height))
        .collect();
    let expected = [
        ("poses 200x120@1 top", Verdict::Pass, 120),
        ("poses 200x120@1 foot", Verdict::Fail, 120),
        ("whole 200x120@1", Verdict::Fail, 900),
        ("element 200x120@1", Verdict::Fail, 20),
        ("masked 200x120@1", Verdict::Pass, 900),
    ];
    assert_eq!(seen, expected);
}

#[test]
#[ignore = "make soak"]
fn backends_and_scale_factors_choose_among_the_variants() {
    let variants = "backends = { webgl = 'page=webgl2', webgpu = 'page=webgpu-canvas' }";
    let config =
        case("both", variants).replace("?page=both", "").replace("'128x96'", "'128x96', '127x95@1.5'");
    let views =
        fixtures(&config).run_dists(&["--backends", "webgpu", "--dsf", "1.5"]).exits(1).report().views;
    let [view] = &views[..] else { panic!("{views:?}") };
    assert_eq!((&*view.name, &*view.path), ("both 127x95@1.5 webgpu", "/?page=webgpu-canvas"));
    assert!(view.buffers[0].base.as_ref().unwrap().width >= 190);
    // The canvas reaches the screenshot too, which takes a compositor that WebGPU can share with.
    assert!(view.buffers[0].differs(), "{view:#?}");
}
