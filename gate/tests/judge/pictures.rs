//! The files written for a buffer that differs.

use std::path::Path;

use ground_gate::internals::Buffer;
use ground_gate::internals::{read, thumbnail, write_difference, write_sweep};
use ground_gate_reports::Format;

use crate::fixtures::{buffer, edited, with_pixel};

const RED: [f64; 4] = [255.0, 0.0, 0.0, 255.0];
const BLUE: [f64; 4] = [0.0, 0.0, 255.0, 255.0];

fn open(dir: &Path, name: &Option<String>) -> Buffer {
    read(&dir.join(name.as_ref().unwrap())).unwrap()
}

fn count(picture: &Buffer, colour: [f64; 4]) -> usize {
    (0..picture.width * picture.height)
        .filter(|at| picture.pixel(at % picture.width, at / picture.width) == colour)
        .count()
}

#[test]
fn float_buffers_are_kept_exactly_beside_a_heatmap() {
    let dir = tempfile::tempdir().unwrap();
    for format in [Format::F16, Format::F32] {
        let base = buffer(format, 7, 5, |x, y| [1.0, 0.1 * f64::from(x), -1e-6 * f64::from(y), 0.3]);
        let cand = with_pixel(&with_pixel(&base, (0, 0), [1.001, 0.0, 0.0, 0.3]), (6, 4), [f64::INFINITY; 4]);
        let files = write_difference(dir.path(), "images/001-home", Some(&base), Some(&cand), false).unwrap();
        assert_eq!([open(dir.path(), &files.base_exr), open(dir.path(), &files.candidate_exr)], [base, cand]);
        let heatmap = open(dir.path(), &files.heatmap);
        assert_eq!((heatmap.pixel(0, 0), heatmap.pixel(6, 4)), (BLUE, RED));
        assert_eq!(count(&heatmap, [0.0, 0.0, 0.0, 255.0]), 33);
        assert_eq!(open(dir.path(), &files.candidate).pixel(6, 4), [255.0, 0.0, 255.0, 255.0]);
        let script = std::fs::read_to_string(dir.path().join(files.raw.unwrap())).unwrap();
        assert!(script.contains("images/001-home-raw.js"));
    }
}

#[test]
fn a_sheet_shows_a_dark_frame_at_one_gain_and_a_lone_pixel() {
    let dir = tempfile::tempdir().unwrap();
    for (format, dark) in [(Format::U8, 3.0), (Format::F16, 1e-4)] {
        let base = buffer(format, 1000, 40, |_, _| [dark; 4]);
        let cand = with_pixel(&base, (700, 20), [dark * 2.0; 4]);
        let files = write_difference(dir.path(), "lone", Some(&base), Some(&cand), false).unwrap();
        let sheet = open(dir.path(), &files.sheet);
        assert!(sheet.width < 1500 && count(&sheet, RED) >= 25);

        let cand = buffer(format, 1000, 40, |_, _| [dark / 3.0; 4]);
        let files = write_difference(dir.path(), "darker", Some(&base), Some(&cand), false).unwrap();
        let sheet = open(dir.path(), &files.sheet);
        let [left, middle] = [1, 3].map(|sixths| sheet.pixel(sheet.width * sixths / 6, 8)[0]);
        assert!(left > 88.0 && left < 200.0 && middle < 0.6 * left, "{left} {middle}");
    }
}

#[test]
fn a_missing_side_or_another_size_has_a_sheet_and_no_heatmap() {
    let dir = tempfile::tempdir().unwrap();
    let [small, large, empty] =
        [3, 5, 0].map(|side| buffer(Format::U8, side, side, |x, _| [f64::from(x); 4]));
    for (base, has_base) in [(None, false), (Some(&large), true), (Some(&empty), false)] {
        let files = write_difference(dir.path(), "a", base, Some(&small), false).unwrap();
        assert_eq!((files.base.is_some(), &files.heatmap, &files.candidate_exr), (has_base, &None, &None));
        assert_eq!(open(dir.path(), &files.candidate), small);
        assert!(open(dir.path(), &files.sheet).width > 1000);
    }
    assert_eq!(write_difference(dir.path(), "a", None, None, false).unwrap(), Default::default());
}

#[test]
fn picks_get_a_colour_each_and_never_drift() {
    let dir = tempfile::tempdir().unwrap();
    let base = buffer(Format::U8, 3, 1, |x, _| [f64::from(x), 0.0, 0.0, 0.0]);
    let cand = with_pixel(&base, (1, 0), [2.0, 0.0, 0.0, 0.0]);
    let files = write_difference(dir.path(), "pick", Some(&base), Some(&cand), true).unwrap();
    let shown = open(dir.path(), &files.base);
    assert!(
        shown.pixel(0, 0)[0] == 0.0 && shown.pixel(1, 0)[0] >= 64.0 && shown.pixel(1, 0) != shown.pixel(2, 0)
    );
    assert_eq!(open(dir.path(), &files.heatmap).pixel(1, 0), RED);
}

#[test]
fn the_signed_difference_is_readable_however_small_and_beside_a_huge_one() {
    let dir = tempfile::tempdir().unwrap();
    for (format, grey, step, huge) in [(Format::U8, 100.0, 1.0, 255.0), (Format::F32, 1e-3, 1e-8, 1e6)] {
        let base = buffer(format, 5, 200, |_, _| [grey; 4]);
        let cand = edited(&base, |x, y, same| match x {
            0 if y == 0 => [huge; 4],
            0 => [grey + 2.0 * step, grey, grey, grey],
            1 => [grey, grey + step, grey, grey],
            2 => [grey, grey, grey - 2.0 * step, grey],
            3 => [grey, grey, grey, grey - 2.0 * step],
            _ => same,
        });
        let files = write_difference(dir.path(), "a", Some(&base), Some(&cand), false).unwrap();
        let signed = open(dir.path(), &files.signed);
        let [more, half, less, clearer, same] = [0, 1, 2, 3, 4].map(|x| signed.pixel(x, 9));
        assert!(more[0] > 250.0 && more[2] < 50.0 && less[2] > 250.0 && less[0] < 50.0, "{more:?} {less:?}");
        assert!((130.0..160.0).contains(&half[0]), "{half:?}");
        assert_eq!((clearer, same), (less, [0.0, 0.0, 0.0, 255.0]));
    }

    let base = buffer(Format::F16, 2, 1, |_, _| [0.5; 4]);
    let cand = with_pixel(&base, (1, 0), [0.5, f64::NAN, 0.5, 0.5]);
    let written = |pick| write_difference(dir.path(), "a", Some(&base), Some(&cand), pick).unwrap().signed;
    assert_eq!(open(dir.path(), &written(false)).pixel(1, 0), [255.0, 0.0, 255.0, 255.0]);
    assert_eq!(written(true), None, "identifiers are not subtracted");
}

#[test]
fn each_panel_of_a_sheet_has_its_own_label_under_it() {
    let dir = tempfile::tempdir().unwrap();
    let base = buffer(Format::U8, 480, 40, |_, _| [255.0; 4]);
    let ink = |cand: Option<&Buffer>| {
        let sheet =
            open(dir.path(), &write_difference(dir.path(), "a", Some(&base), cand, false).unwrap().sheet);
        [0, 1, 2].map(|panel| {
            let under =
                buffer(Format::U8, 480, sheet.height - 44, |x, y| sheet.pixel(4 + 484 * panel + x, 44 + y));
            count(&under, [20.0, 20.0, 20.0, 255.0])
        })
    };
    let (both, alone) = (ink(Some(&base)), ink(None));
    assert!(0 < both[0] && both[0] < both[1] && both[1] < both[2], "{both:?}");
    assert!(alone[0] == both[0] && alone[1] != both[1] && alone[2] < both[2], "{alone:?}");
}

#[test]
fn a_sweep_is_a_grid_of_bounded_cells() {
    let dir = tempfile::tempdir().unwrap();
    let [wide, tall] =
        [(3000, 9), (9, 3000)].map(|(width, height)| buffer(Format::U8, width, height, |_, _| [50.0; 4]));
    let cells =
        [thumbnail(&wide, &wide), thumbnail(&wide, &tall), thumbnail(&tall, &with_pixel(&tall, (0, 0), RED))];
    let path = dir.path().join("images/sweep.png");
    write_sweep(&path, &cells, &[], 2).unwrap();
    let sweep = read(&path).unwrap();
    assert!(
        sweep.width <= 2 * 504 && (240..=2 * 136).contains(&sweep.height),
        "{}x{}",
        sweep.width,
        sweep.height
    );
    assert!(count(&sweep, RED) > 0);
}
