//! The numbers that are kept of one buffer under one seed.

use ground_gate_reports::Statistic;

use super::Light;

const SIDES: [usize; 4] = [1, 2, 4, FINEST];
const FINEST: usize = 8;
/// The steps, across and down, that a texture is measured over. The first two make up the grain.
const STEPS: [(isize, usize); 8] = [(1, 0), (0, 1), (1, 1), (-1, 1), (4, 0), (0, 4), (16, 0), (0, 16)];

/// In the order of `Measured`.
pub(super) fn statistics() -> impl Iterator<Item = Statistic> {
    let cells =
        SIDES.into_iter().flat_map(|side| (0..side * side).map(move |at| (side, at % side, at / side)));
    cells
        .flat_map(|(side, column, row)| {
            (0..4).map(move |channel| Statistic::Light { channel, side, column, row })
        })
        .chain(STEPS.map(|(across, down)| Statistic::Texture { across, down }))
        .chain([Statistic::Grain, Statistic::ColourGrain, Statistic::NonFinite])
}

/// For each statistic its value, and the size that a change of it is measured against.
pub(super) type Measured = Vec<[f64; 2]>;

#[derive(Clone, Copy, Default)]
struct Cell {
    sum: [f64; 4],
    /// Of absolute values, since a buffer of positions may sum to nothing.
    size: [f64; 4],
    pixels: f64,
}

impl Cell {
    fn add(&mut self, other: &Self) {
        for channel in 0..4 {
            self.sum[channel] += other.sum[channel];
            self.size[channel] += other.size[channel];
        }
        self.pixels += other.pixels;
    }
}

pub(super) fn measure(light: &Light) -> Measured {
    let Light { width, height, pixels, non_finite } = light;
    let mut finest = [Cell::default(); FINEST * FINEST];
    for (y, row) in pixels.chunks_exact(*width).enumerate() {
        for (x, &[r, g, b, a]) in row.iter().enumerate() {
            let sum = [r as f64, g as f64, b as f64, a as f64];
            let size = [sum[0].abs(), sum[1].abs(), sum[2].abs(), sum[3].abs()];
            finest[y * FINEST / height * FINEST + x * FINEST / width].add(&Cell { sum, size, pixels: 1.0 });
        }
    }
    let mut measured = Measured::new();
    for side in SIDES {
        let (mut cells, span) = (vec![Cell::default(); side * side], FINEST / side);
        for (at, cell) in finest.iter().enumerate() {
            cells[at / FINEST / span * side + at % FINEST / span].add(cell);
        }
        for Cell { sum, size, pixels } in cells {
            measured.extend((0..4).map(|at| [sum[at] / pixels.max(1.0), size[at] / pixels.max(1.0)]));
        }
    }
    let count = pixels.len() as f64;
    let textures = STEPS.map(|step| squares(light, step, |[r, g, b]| r * r + g * g + b * b));
    let colour = squares(light, STEPS[0], |[r, g, b]| (r - g) * (r - g) + (g - b) * (g - b));
    let grains = textures.into_iter().chain([textures[0] + textures[1], colour]);
    measured.extend(grains.map(|squares| [(squares / count).sqrt(); 2]));
    measured.push([*non_finite as f64 / count; 2]);
    measured
}

/// The sum of `square` of the difference in colour, over all pairs of pixels that are one step apart.
fn squares(light: &Light, (across, down): (isize, usize), square: impl Fn([f64; 3]) -> f64) -> f64 {
    let rows = light.pixels.chunks_exact(light.width);
    let [left, right] = [-across, across].map(|skipped| (skipped.max(0) as usize).min(light.width));
    let pairs = rows.clone().zip(rows.skip(down)).flat_map(|(a, b)| a[left..].iter().zip(&b[right..]));
    pairs.map(|(a, b)| square([(a[0] - b[0]) as f64, (a[1] - b[1]) as f64, (a[2] - b[2]) as f64])).sum()
}

/// From the mean sizes. A dark cell or a faint colour is measured against the frame, as the eye does.
pub(super) fn scales(sizes: &[f64]) -> Vec<f64> {
    let (colour, alpha) = (sizes[..3].iter().sum::<f64>() / 3.0, sizes[3]);
    let grain =
        statistics().zip(sizes).find(|(it, _)| *it == Statistic::Grain).map_or(0.0, |(_, size)| *size);
    let scale = |(statistic, &own): (Statistic, &f64)| match statistic {
        Statistic::Light { channel: 3, .. } => own.max(alpha),
        Statistic::Light { .. } => own.max(colour),
        // Grey noise has only rounding here.
        Statistic::ColourGrain => own.max(grain),
        _ => own,
    };
    statistics().zip(sizes).map(scale).collect()
}
