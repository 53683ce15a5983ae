//! The oracle of the flame example: its chaos game on the CPU, in doubles, sharing only `flame.json` with the page.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use serde::Deserialize;

use crate::load::{Buffer, Samples};
use crate::pictures;

const BINS: [u32; 2] = [80, 45];
const STEPS: usize = 4_000_000;
/// The steps that bring a point onto the flame.
const SETTLING: usize = 200;

type Point = [f64; 2];

#[derive(Deserialize)]
struct Flame {
    transforms: Vec<Transform>,
    views: BTreeMap<String, Frame>,
}

/// An affine map, and then a sum of the variations.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Transform {
    weight: f64,
    affine: [f64; 6],
    linear: f64,
    spherical: f64,
    bubble: f64,
}

#[derive(Deserialize)]
struct Frame {
    centre: Point,
    /// Half its height.
    radius: f64,
}

impl Transform {
    fn apply(&self, [x, y]: Point) -> Point {
        let [a, b, c, d, e, f] = self.affine;
        let (x, y) = (a * x + b * y + c, d * x + e * y + f);
        let squared = x * x + y * y;
        let scale = self.linear + self.spherical / (squared + 1e-6) + self.bubble * 4.0 / (squared + 4.0);
        [scale * x, scale * y]
    }
}

/// The endless path of one point, once it has settled.
fn orbit(transforms: &[Transform]) -> impl Iterator<Item = Point> {
    let (mut random, total) = (Pcg32::new(1, 1), transforms.iter().map(|it| it.weight).sum::<f64>());
    let step = move |&point: &Point| {
        let mut left = total * f64::from(random.next_u32()) / 2.0_f64.powi(32);
        let chosen = transforms.iter().find(|transform| {
            left -= transform.weight;
            left < 0.0
        });
        Some(chosen?.apply(point))
    };
    std::iter::successors(Some([0.5, 0.5]), step).skip(SETTLING)
}

impl Frame {
    fn bin(&self, [x, y]: Point) -> Option<usize> {
        let [width, height] = [BINS[0] as f64, BINS[1] as f64];
        let scale = height / (2.0 * self.radius);
        let (column, row) =
            (width / 2.0 + (x - self.centre[0]) * scale, height / 2.0 - (y - self.centre[1]) * scale);
        let is_inside = column >= 0.0 && column < width && row >= 0.0 && row < height;
        is_inside.then(|| row as usize * BINS[0] as usize + column as usize)
    }
}

/// Writes `oracle/VIEW.exr` for each view of the flame in `dir`: how often the point fell in each bin.
pub(super) fn write_oracle(dir: &Path) -> Result<()> {
    let flame: Flame = serde_json::from_str(&std::fs::read_to_string(dir.join("flame.json"))?)?;
    let [width, height] = BINS;
    let mut views =
        Vec::from_iter(flame.views.iter().map(|view| (view, vec![0.0_f32; (width * height) as usize])));
    for point in orbit(&flame.transforms).take(STEPS) {
        for ((_, frame), counts) in &mut views {
            frame.bin(point).into_iter().for_each(|bin| counts[bin] += 1.0);
        }
    }
    views.into_iter().try_for_each(|((name, _), counts)| {
        let samples = Samples::F32(counts.into_iter().flat_map(|count| [count, count, count, 1.0]).collect());
        pictures::write_exr(&dir.join(format!("oracle/{name}.exr")), &Buffer { width, height, samples })
    })
}

#[test]
fn the_sierpinski_triangle_has_its_known_moments() {
    const COUNT: usize = 200_000;
    let moments = |weights: [f64; 3]| {
        let towards = |([x, y], weight): (Point, f64)| Transform {
            weight,
            affine: [0.5, 0.0, x / 2.0, 0.0, 0.5, y / 2.0],
            linear: 1.0,
            ..Transform::default()
        };
        let corners =
            Vec::from_iter([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].into_iter().zip(weights).map(towards));
        let points = Vec::from_iter(orbit(&corners).take(COUNT));
        assert!(
            points.iter().all(|[x, y]| *x >= 0.5 || *y >= 0.5 || x + y <= 0.5 + 1e-9),
            "the middle is empty"
        );
        let mean = |of: fn(&Point) -> f64| points.iter().map(of).sum::<f64>() / COUNT as f64;
        [mean(|[x, _]| *x), mean(|[_, y]| *y), mean(|[x, _]| x * x), mean(|[x, y]| x * y)]
    };
    // With chances p and q of the two far corners, E[x] = p, E[x x] = (2 p p + p) / 3, and E[x y] = 2 p q / 3.
    let known = [
        ([1.0; 3], [1.0 / 3.0, 1.0 / 3.0, 5.0 / 27.0, 2.0 / 27.0]),
        ([1.0, 2.0, 1.0], [0.5, 0.25, 1.0 / 3.0, 1.0 / 12.0]),
    ];
    for (weights, wanted) in known {
        let found = moments(weights);
        assert!(found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 4e-3), "{found:?}");
    }
}

#[test]
fn the_variations_are_as_worked_out_by_hand() {
    let affine = [2.0, 0.0, 0.0, 0.0, 1.0, 1.0];
    let [x, y] = Transform { affine, spherical: 8.0, ..Transform::default() }.apply([1.0, 1.0]);
    assert!((x - 2.0).abs() < 1e-6 && x == y);
    assert_eq!(
        Transform { affine, bubble: 3.0, linear: 1.0, ..Transform::default() }.apply([1.0, 1.0]),
        [4.0, 4.0]
    );
}
