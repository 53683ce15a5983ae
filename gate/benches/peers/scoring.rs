//! Scoring two half-float frames, beside only reading them and beside the same definitions in Node.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use ground_gate::internals::{Buffer, Samples, score};
use half::f16;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use serde_json::Value;

use crate::table::{Row, Target};
use crate::workshop::{Workshop, run};

pub fn measure(shop: &Workshop) -> Result<Vec<Row>> {
    let (width, height, mut random) = (shop.width, shop.height, Pcg32::new(1, 1));
    // Light over twelve octaves, then every channel of it moved by one to three steps.
    let base: Vec<_> =
        (0..width * height * 4).map(|_| 0x1000 + (random.next_u32() % 0x3000) as u16).collect();
    let cand: Vec<_> = base.iter().map(|bits| bits + 1 + (random.next_u32() % 9 / 4) as u16).collect();
    let [base, cand, copy] = [&base, &cand, &base].map(|bits| Buffer {
        width,
        height,
        samples: Samples::F16(bits.iter().copied().map(f16::from_bits).collect()),
    });

    let beside_reading = |other: &Buffer| {
        shop.race(
            101,
            [
                &mut || black_box(score(black_box(&base), other, None)).map(drop).context("no score"),
                &mut || {
                    black_box(read(black_box(&base), other));
                    Ok(())
                },
            ],
        )
    };
    let (differing, equal) = (beside_reading(&cand)?, beside_reading(&copy)?);
    let work = format!("Scoring two {} RGBA16F frames that differ everywhere", shop.size());
    let reading = "Reading both on one core";
    Ok(vec![
        Row::timed(&work, reading, differing, Target::AtMost(3.0)),
        Row::timed("Scoring two equal frames", reading, equal, Target::AtMost(1.2)),
        Row::timed(
            &work,
            "Scalar JavaScript in Node",
            [differing[0], in_node(shop, &base, &cand)?],
            Target::Faster(30.0),
        ),
    ])
}

fn read(base: &Buffer, cand: &Buffer) -> u64 {
    let [a, b] =
        [base, cand].map(|buffer| buffer.bytes().as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)));
    a.zip(b).fold(0, |sum, (a, b)| sum.wrapping_add(a ^ b))
}

/// The milliseconds that the script takes, once its answers are seen to be the gate's.
fn in_node(shop: &Workshop, base: &Buffer, cand: &Buffer) -> Result<f64> {
    let paths = [shop.file("base.f16"), shop.file("cand.f16")];
    std::fs::write(&paths[0], base.bytes())?;
    std::fs::write(&paths[1], cand.bytes())?;
    let numbers =
        [base.width as usize, base.height as usize, shop.rounds(7)].map(|number| number.to_string());
    let theirs: Value =
        serde_json::from_str(&run(shop.node().arg("score.js").args(paths).args(numbers), 0)?)?;
    let ours = serde_json::to_value(score(base, cand, None))?;
    for (key, value) in theirs["score"].as_object().context("the script gave no score")? {
        let agree =
            value.as_f64().zip(ours[key].as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-6 * a.abs());
        ensure!(agree, "{key} is {value} in Node and {} in the gate", ours[key]);
    }
    theirs["ms"].as_f64().context("the script gave no time")
}
