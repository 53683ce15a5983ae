//! The numbers that are kept of one buffer under one seed.

use ground_gate_reports::Statistic;

use super::Light;

const SIDES: [usize; 4] = [1, 2, 4, FINEST];
const FINEST: usize = 8;

/// In the order of `Measured`.
pub(super) fn statistics() -> impl Iterator<Item = Statistic> {
    let cells =
        SIDES.into_iter().flat_map(|side| (0..side * side).map(move |at| (side, at % side, at / side)));
    cells
        .flat_map(|(side, column, row)| {
            (0..4).map(move |channel| Statistic::Light { channel, side, column, row })
        })
        .chain([Statistic::Grain, Statistic::NonFinite])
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
    let across = pixels.chunks_exact(*width).flat_map(|row| row.iter().zip(&row[1..]));
    let steps = across.chain(pixels.iter().zip(&pixels[*width..]));
    let squares: f64 =
        steps.map(|(a, b)| (0..3).map(|at| f64::from(a[at] - b[at]).powi(2)).sum::<f64>()).sum();
    measured.extend([[(squares / count).sqrt(); 2], [*non_finite as f64 / count; 2]]);
    measured
}

/// From the mean sizes. A dark cell or a faint colour is measured against the frame, as the eye does.
pub(super) fn scales(sizes: &[f64]) -> Vec<f64> {
    let (colour, alpha) = (sizes[..3].iter().sum::<f64>() / 3.0, sizes[3]);
    let scale = |(statistic, &own): (Statistic, &f64)| match statistic {
        Statistic::Light { channel: 3, .. } => own.max(alpha),
        Statistic::Light { .. } => own.max(colour),
        _ => own,
    };
    statistics().zip(sizes).map(scale).collect()
}
