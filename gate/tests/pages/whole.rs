//! The whole of a page: what lies below the fold, behind a bar or in a scroller, and what masks take away.

use ground_gate_reports::Verdict::{Fail, Incomplete, Pass};
use ground_gate_reports::{Reason, ScrollChange};
use include_dir::{Dir, include_dir};

use crate::support::{Outcome, Sandbox, tile_png};

static LAYOUTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/pages/layouts");

/// The layouts as `base/` and `cand/`, one level apart, under one case with these keys.
pub fn layouts(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (level, side) in ["base", "cand"].into_iter().enumerate() {
        sandbox.write(&format!("{side}/level.css"), format!(":root {{ --level: {level} }}"));
        sandbox.write(&format!("{side}/tile.png"), tile_png(100 + level as u8));
        LAYOUTS.extract(sandbox.dir().join(side)).unwrap();
    }
    sandbox.write(
        "ground-gate.toml",
        format!("version = 1\nsoftware.allow = true\n[[case]]\nname = 'site'\n{keys}"),
    );
    sandbox
}

fn whole(pages: &[&str]) -> Outcome {
    let taken_away = "masks = ['.masked']\nhide = ['.hidden']\nremove = ['.removed']";
    layouts(&format!("pages = {pages:?}\nviewports = ['160x90']\nfull_page = true\n{taken_away}"))
        .run_dists(&[])
}

/// Each page fails by its pixels alone, and first in this buffer.
fn is_seen_in(expected: &[(&str, &str)]) {
    let run = whole(&Vec::from_iter(expected.iter().map(|(page, _)| *page)));
    for (page, buffer) in expected {
        let view = run.view(&format!("site /{page} 160x90@1"));
        let by_pixels = view.because.iter().all(|reason| matches!(reason, Reason::Differs { .. }));
        assert!(view.verdict == Fail && by_pixels, "{page}: {:?}", view.reasons);
        assert!(view.reasons[0].starts_with(&format!("{buffer}: ")), "{page}: {:?}", view.reasons);
    }
}

#[test]
fn a_full_page_has_what_only_scrolling_shows() {
    is_seen_in(&[
        ("seen/hides-again", "page"),
        ("seen/inner-scroller", "page scroller"),
        ("seen/late-entrance", "page"),
        ("seen/under-a-banner", "page uncovered"),
        ("seen/under-a-clear-mask", "page"),
    ]);
}

#[test]
#[ignore = "make soak"]
fn a_full_page_has_it_in_every_layout() {
    is_seen_in(&[
        ("seen/back-to-top", "page screen 3"),
        ("seen/content-visibility", "page"),
        ("seen/lazy-image", "page"),
        ("seen/leftwards", "page"),
        ("seen/light-on-a-backdrop", "page"),
        ("seen/masked-size", "page"),
        ("seen/reversed-scroller", "page scroller"),
        ("seen/under-a-header", "page"),
        ("seen/virtual-list", "page"),
    ]);
}

#[test]
fn a_full_page_is_never_resized_and_loses_what_is_masked_hidden_or_removed() {
    let run = whole(&["same/*"]);
    run.exits(0).reports("site masks").reports("site hides").reports("site removes");
    assert_eq!(run.view("site /same/masked 160x90@1").seen.unwrap().area.unwrap().height, 624);
}

#[test]
fn a_page_that_cannot_be_scrolled_to_its_end_is_incomplete() {
    let run = whole(&["unseen/held", "unseen/vast"]);
    run.exits(3)
        .says("would not stay scrolled to 89 px")
        .says("145x1000000 is past the limit of 2000 screens");
}

#[test]
#[ignore = "make soak"]
fn a_page_with_no_end_is_incomplete() {
    let view = whole(&["unseen/endless"]).view("site");
    assert!(view.verdict == Incomplete && view.reasons[0].contains("grows whenever"), "{:?}", view.reasons);
}

#[test]
fn new_overflow_and_lost_scrolling_are_differences_that_only_intended_excuses() {
    let sandbox = layouts("pages = ['scrolls/*']\nviewports = ['160x90']\nexplore = false");
    let run = sandbox.run_dists(&["--class", "ULP", "--intended", "/scrolls/st*"]);
    let found = Vec::from_iter(run.report().views.into_iter().map(|view| (view.verdict, view.scrolling)));
    let sideways = ScrollChange::Sideways { base: 0, candidate: 740 };
    assert_eq!(found, [(Pass, vec![]), (Fail, vec![sideways]), (Pass, vec![ScrollChange::Stopped])]);
    run.says("now scrolls sideways, by 740 px").reports("no longer scrolls down");
}

#[test]
fn an_element_is_whole_under_a_header_and_in_a_scroller() {
    let view = layouts("path = '/element'\nviewports = ['160x90']\nelement = '#element'")
        .run_dists(&[])
        .view("site");
    let (facts, score) = (view.buffers[0].base.clone().unwrap(), view.buffers[0].score.clone().unwrap());
    assert_eq!((facts.height, score.differing, score.region.unwrap().y), (306, 360, 0));
}

#[test]
#[ignore = "make soak"]
fn a_tall_page_is_joined_row_for_row_at_any_scale() {
    let run = layouts("path = '/ruler'\nviewports = ['400x701@1.5']\nfull_page = true").run_dists(&[]);
    let buffers = run.exits(1).view("site").buffers;
    let heights =
        Vec::from_iter(buffers.iter().map(|part| (&*part.name, part.base.as_ref().unwrap().height)));
    assert_eq!(heights, [("page", 9086), ("page part 2", 8923), ("page scrollbar", 1052)]);
    let last =
        ground_gate::internals::read(&run.out.join(buffers[1].pictures.clone().unwrap().base.unwrap()))
            .unwrap();
    // Each stripe begins 21 rows after the one before, from the top of the page.
    let is_black = |y: u32| last.pixel(300, y)[..3].iter().all(|&level| level < 128.0);
    assert!((0..8890).all(|y| is_black(y) == ((9086 + y) % 21 < 3)));
    assert_eq!(buffers[1].score.as_ref().unwrap().differing, 90 * 9);
}

#[test]
#[ignore = "make soak"]
fn a_phone_sees_the_end_of_a_page_that_is_too_wide_for_it() {
    let keys = "pages = ['phone-*']\nviewports = ['200x300']\nfull_page = true\nemulate.phone = true";
    for view in layouts(keys).run_dists(&[]).report().views {
        assert!(
            view.reasons.len() == 1 && view.reasons[0].starts_with("page: "),
            "{}: {:?}",
            view.name,
            view.reasons
        );
    }
}

#[test]
fn a_view_that_is_drawn_smaller_says_so_in_its_row() {
    let run = layouts("path = '/same/never-resized'\n[software.sizes]\n1280x720 = '160x90'").run_dists(&[]);
    assert!(run.exits(0).reports("Drawn at only 160x90").view("site 1280x720@1").drawn_smaller);
}
