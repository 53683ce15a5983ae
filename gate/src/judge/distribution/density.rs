//! Where a picture has its light, and how far two pictures agree on that.

use super::Light;

/// The light in each bin, row by row.
#[derive(Debug, Clone)]
pub struct Density {
    pub width: usize,
    pub height: usize,
    pub bins: Vec<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Agreement {
    /// One less half the L1 distance, with each picture's light summed to 1.
    pub parity: f64,
    /// The share of the reference's filled bins that the other leaves empty.
    pub starved: f64,
    /// The share of the reference's light that is in those.
    pub missing: f64,
}

impl Density {
    pub fn of(light: &Light, channels: &[usize]) -> Self {
        let bins =
            light.pixels.iter().map(|pixel| channels.iter().map(|&at| pixel[at].abs()).sum()).collect();
        Self { width: light.width, height: light.height, bins }
    }

    pub fn total(&self) -> f64 {
        self.bins.iter().map(|&bin| f64::from(bin)).sum()
    }

    /// In as many bins or fewer. One that straddles a border is shared by its area on each side.
    pub fn reduced(&self, width: usize, height: usize) -> Self {
        let shares = |at: usize, from: usize, to: usize| {
            let first = at * to / from;
            let inside = ((first + 1) * from - at * to).min(to) as f32 / to as f32;
            [(first, inside), ((first + 1).min(to - 1), 1.0 - inside)]
        };
        let mut bins = vec![0.0; width * height];
        for (at, light) in self.bins.iter().enumerate() {
            for (y, down) in shares(at / self.width, self.height, height) {
                for (x, across) in shares(at % self.width, self.width, width) {
                    bins[y * width + x] += light * down * across;
                }
            }
        }
        Self { width, height, bins }
    }

    /// For two of one size. A picture with no light agrees only with another.
    pub fn against(&self, reference: &Self) -> Agreement {
        let [own_total, total] = [self, reference].map(|it| it.total().max(f64::MIN_POSITIVE));
        let (mut shared, mut filled, mut starved, mut missing) = (0.0, 0_u32, 0_u32, 0.0);
        for (&own, &wanted) in self.bins.iter().zip(&reference.bins).filter(|(_, wanted)| **wanted > 0.0) {
            let wanted = f64::from(wanted) / total;
            shared += wanted.min(f64::from(own) / own_total);
            filled += 1;
            if own == 0.0 {
                (starved, missing) = (starved + 1, missing + wanted);
            }
        }
        let parity = if filled == 0 && self.total() == 0.0 { 1.0 } else { shared.min(1.0) };
        Agreement { parity, starved: f64::from(starved) / f64::from(filled.max(1)), missing }
    }
}

#[test]
fn parity_starved_bins_and_missing_light_are_as_worked_out_by_hand() {
    let row = |bins: &[f32]| Density { width: bins.len(), height: 1, bins: bins.into() };
    let reference = row(&[4.0, 2.0, 1.0, 1.0, 0.0]);
    let agreement = row(&[8.0, 2.0, 0.0, 2.0, 4.0]).against(&reference);
    assert_eq!(agreement, Agreement { parity: 0.75, starved: 0.25, missing: 0.125 });
    assert_eq!(row(&[0.0; 5]).against(&reference), Agreement { parity: 0.0, starved: 1.0, missing: 1.0 });
    assert_eq!(row(&[1.0, 2.0, 4.0]).reduced(2, 1).bins, [2.0, 5.0]);
    assert_eq!(reference.reduced(5, 1).bins, reference.bins);
}
