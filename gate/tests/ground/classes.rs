//! What each class makes of real changes to the ground.

use ground_gate_reports::{BufferRow, ViewRow};

use crate::support::Sandbox;
use crate::{ground, shipped};

fn buffer<'a>(view: &'a ViewRow, name: &str) -> &'a BufferRow {
    view.buffers.iter().find(|buffer| buffer.name == name).expect(name)
}

fn with_density_times(factor: &str) -> Sandbox {
    let repo = ground();
    repo.edit(&shipped("cloud.frag.glsl"), "density = K *", &format!("density = {factor} * K *"));
    repo
}

#[test]
#[ignore = "make soak"]
fn a_comment_in_a_shader_is_identical() {
    let repo = ground();
    repo.edit(&shipped("cloud.frag.glsl"), "void main()", "// Only words.\nvoid main()");
    repo.commit("Explain the march");
    let run = repo.run(&["--base", "HEAD~", "--cand", "HEAD", "--only", "home"]);
    let views = run.exits(0).reports("1920x1080 at 160x90").report().views;
    assert_eq!(views.len(), 3);
    for view in &views {
        assert!(!view.differs() && buffer(view, "canvas/float").judged, "{view:?}");
    }
}

#[test]
#[ignore = "make soak"]
fn rounding_fails_identical_and_passes_ulp() {
    let repo = with_density_times("1.0000005");
    repo.run(&["--only", "essay"]).exits(1);
    let view = repo.run(&["--only", "essay", "--class", "ULP"]).exits(0).view("essay");
    assert!(buffer(&view, "canvas/float").score.as_ref().unwrap().differing > 0);
}

#[test]
#[ignore = "make soak"]
fn a_tenth_of_a_percent_more_cloud_fails_ulp_unless_intended() {
    let repo = with_density_times("1.001");
    let run = repo.run(&["--only", "essay", "--class", "ULP"]);
    let view = run.exits(1).view("essay");
    let history = buffer(&view, "canvas/float");
    assert!(history.score.as_ref().unwrap().energy_change.unwrap() > 1e-4);
    let heatmap = history.pictures.as_ref().unwrap().heatmap.as_ref().unwrap();
    let heatmap = ground_gate::internals::read(&run.out.join(heatmap)).unwrap();
    assert!(heatmap.bytes().chunks(4).any(|pixel| pixel[..3] != [0; 3]));
    assert_eq!(view.first_diverged.as_deref(), Some("march"));

    let view = repo.run(&["--only", "essay", "--class", "ULP", "--intended", "essay"]).exits(0).view("essay");
    assert!(view.intended && view.differs());
}

#[test]
#[ignore = "make soak"]
fn a_change_of_css_alone_fails_identical() {
    let repo = ground();
    repo.edit("site/site.css", "#b7c7d9", "#b7c7e0");
    let view = repo.run(&["--only", "essay"]).exits(1).view("essay");
    assert!(buffer(&view, "page").differs() && !buffer(&view, "canvas").differs());
}

#[test]
fn a_change_to_the_seeds_shows_though_the_canvas_covers_them() {
    let repo = ground();
    repo.edit("quartz/styles/ground.scss", "--gamecult-light-0-a: 0.18", "--gamecult-light-0-a: 0.2");
    assert!(repo.run(&["--only", "seeds"]).exits(1).view("seeds").differs());
}
