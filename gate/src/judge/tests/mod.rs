//! The verdict rules on records made by hand, with no browser.

mod certificates;
mod checks;
mod distributions;
mod local_limits;
mod new_problems;
pub mod scene;
mod views;

use ground_gate_reports::{Api, Elements};
use ground_gate_scenes::{Config, View};

use super::Loads;
use crate::load::{Buffer, Canvas, LoadRecord, Pose, Rect, Role, Samples, Shot};

fn view(keys: &str) -> View {
    Config::parse(&format!("version = 1\n[[case]]\nname = 'home'\n{keys}")).unwrap().cases[0]
        .views()
        .remove(0)
}

fn picture(side: u32, level: impl Fn(u32, u32) -> u8) -> Buffer {
    let pixels = (0..side * side).flat_map(|at| [level(at % side, at / side), 0, 0, 255]);
    Buffer { width: side, height: side, samples: Samples::U8(pixels.collect()) }
}

/// A load of a page with some text, and a visible WebGL canvas for each left edge and picture.
fn load(canvases: &[(f64, Buffer)]) -> LoadRecord {
    let mut pose = Pose { area: Some(Default::default()), ..Pose::default() };
    pose.shots.push(Shot::new("page", Role::Page, picture(8, |x, _| x as u8)));
    for (at, (x, buffer)) in canvases.iter().enumerate() {
        let name = if at == 0 { "canvas".into() } else { format!("canvas{}", at + 1) };
        pose.shots.push(Shot { canvas: Some(at), ..Shot::new(&name, Role::Canvas, buffer.clone()) });
        pose.canvases.push(Canvas {
            name,
            place: Some(Rect { x: *x, y: 0.0, width: 8.0, height: 8.0 }),
            api: Some(Api::Webgl2),
            visible: true,
            feeds: true,
            drawn: true,
            behind: Some(Elements { triangles: 2, ..Elements::default() }),
            ..Canvas::default()
        });
    }
    LoadRecord { poses: vec![pose], ..LoadRecord::default() }
}

fn ramp() -> Buffer {
    picture(8, |x, y| (x + 8 * y) as u8)
}

fn loads<'a>(base: &'a LoadRecord, candidate: &'a LoadRecord) -> Loads<'a> {
    Loads { base, control: Some(base), candidate, again: None }
}
