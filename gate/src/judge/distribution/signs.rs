//! The largest t of many statistics, against what it is when whole seeds change sides at random. That assumes
//! nothing of their distributions, or of how they depend on each other.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

/// Up to so many seeds, every way of changing sides is tried.
const ALL_WAYS_UP_TO: usize = 12;
/// Once so many ways reach what was seen, it is plainly no rarity.
const ENOUGH: usize = 32;
/// Sparse scenes give many exact ties, and rounding must not break them towards a FAIL.
const TIE: f32 = 1.0 - 1e-4;

/// The candidate less the base under each seed, scaled to length 1. The size of its sum rises with its t.
pub(super) struct Differences(Vec<f32>);

impl Differences {
    pub fn new(differences: &[f64]) -> Self {
        let length = differences.iter().map(|it| it * it).sum::<f64>().sqrt();
        Self(differences.iter().filter(|_| length > 0.0).map(|it| (it / length) as f32).collect())
    }

    pub fn strength(&self) -> f32 {
        TIE * self.0.iter().sum::<f32>().abs()
    }
}

pub(super) struct Outcome {
    /// How often chance alone gives a strength of `seen` or more.
    pub chance: f64,
    /// A statistic with more strength than this is significant.
    pub threshold: f32,
}

pub(super) fn test<'a>(all: impl Iterator<Item = &'a Differences>, seen: f32, level: f64) -> Outcome {
    let all = Vec::from_iter(all.filter(|differences| !differences.0.is_empty()));
    let Some(seeds) = all.first().map(|differences| differences.0.len()).filter(|_| seen > 0.0) else {
        return Outcome { chance: 1.0, threshold: f32::INFINITY };
    };
    let by_seed = Vec::from_iter((0..seeds).map(|seed| Vec::from_iter(all.iter().map(|it| it.0[seed]))));
    let tries_all = seeds <= ALL_WAYS_UP_TO;
    // Changing every seed's side gives the same sizes, so half of the ways are enough.
    let ways = if tries_all { 1 << (seeds - 1) } else { (8.0 / level).max(2048.0) as usize };
    let (mut random, mut sums) = (Pcg32::new(1, 1), vec![0.0_f32; all.len()]);
    let (mut largest, mut reached) = (Vec::new(), 0);
    // The first way is the one that was seen, which counts too.
    for way in 0..ways {
        // An odd factor shuffles the ways, so that the first few are a fair sample.
        let shuffled = way * 1237 % ways;
        sums.fill(0.0);
        for (seed, differences) in by_seed.iter().enumerate() {
            let swaps =
                if tries_all { shuffled >> seed & 1 == 1 } else { way > 0 && random.next_u32() & 1 == 1 };
            let sign = if swaps { -1.0 } else { 1.0 };
            sums.iter_mut().zip(differences).for_each(|(sum, difference)| *sum += sign * difference);
        }
        largest.push(sums.iter().fold(0.0_f32, |most, sum| most.max(sum.abs())));
        reached += usize::from(largest[way] >= seen);
        if reached == ENOUGH {
            return Outcome { chance: ENOUGH as f64 / largest.len() as f64, threshold: f32::INFINITY };
        }
    }
    largest.sort_unstable_by(|a, b| b.total_cmp(a));
    Outcome { chance: reached as f64 / ways as f64, threshold: largest[(level * ways as f64) as usize] }
}

#[test]
fn the_chance_is_exact_and_ties_count_against_a_fail() {
    let outcome = |differences: &[f64], level| {
        let differences = Differences::new(differences);
        let Outcome { chance, threshold } = test([&differences].into_iter(), differences.strength(), level);
        (chance, differences.strength() > threshold)
    };
    assert_eq!(outcome(&[0.1; 12], 1e-3), (1.0 / 2048.0, true));
    assert_eq!(outcome(&[0.1; 12], 4e-4), (1.0 / 2048.0, false));
    // Three seeds agree, so each way of swapping those ties.
    let sparse = [0.1, 0.1, 0.0, 0.1, 0.1, 0.0, 0.1, 0.1, 0.1, 0.0, 0.1, 0.1];
    assert_eq!(outcome(&sparse, 0.01 / 3.0), (8.0 / 2048.0, false));
    assert!(outcome(&[0.1; 48], 1e-4).1);
}
