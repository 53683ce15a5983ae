//! `ground-gate compare` on two PNG files, as a whole process, beside odiff and pixelmatch.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::table::{Row, Target};
use crate::workshop::{Workshop, run};

/// odiff's exit code when pixels differ.
const ODIFF_DIFFERS: i32 = 22;

pub fn measure(shop: &Workshop) -> Result<Vec<Row>> {
    let files = [shop.file("base.png"), shop.file("cand.png")];
    write_frame(&files[0], shop, 0)?;
    write_frame(&files[1], shop, 9)?;
    // The native binary: its npm launcher would add the start of Node.
    let odiff =
        run(shop.node().args(["-p", "require('./node_modules/odiff-bin/binary.js').findBinary()"]), 0)?;
    let differing = (shop.width * (shop.height / 10)).to_string();
    let counts = |command: &mut Command, code: i32| {
        let printed = run(command, code)?;
        ensure!(printed.contains(&differing), "{command:?} did not count {differing} pixels: {printed}");
        Ok(())
    };
    let [gate, odiff, pixelmatch] = shop.race(
        21,
        [
            &mut || counts(shop.gate().arg("compare").args(&files), 1),
            &mut || {
                counts(
                    Command::new(odiff.trim()).args(&files).args(["--threshold", "0", "--parsable-stdout"]),
                    ODIFF_DIFFERS,
                )
            },
            &mut || counts(shop.node().arg("pixelmatch.js").args(&files), 0),
        ],
    )?;
    let work = format!("`compare` of two {} PNGs, whole process", shop.size());
    Ok(vec![
        Row::timed(&work, "odiff at threshold 0", [gate, odiff], Target::Faster(1.3)),
        Row::timed(&work, "pixelmatch", [gate, pixelmatch], Target::Faster(1.3)),
    ])
}

/// Smooth waves under one level of dither, as a shader draws them, with the top tenth brighter by `lift`.
fn write_frame(path: &Path, shop: &Workshop, lift: u8) -> Result<()> {
    let mut random = Pcg32::new(1, 1);
    let pixels = (0..shop.width * shop.height).flat_map(|index| {
        let (x, y) = (index % shop.width, index / shop.width);
        let offset = (random.next_u32() % 2) as u8 + if y < shop.height / 10 { lift } else { 0 };
        let wave = |period: f64| {
            (110.0 + 100.0 * (f64::from(x) / period).sin() * (f64::from(y) / 170.0).cos()) as u8
        };
        [wave(90.0) + offset, wave(210.0) + offset, wave(330.0) + offset, 255]
    });
    let mut encoder = png::Encoder::new(File::create(path)?, shop.width, shop.height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels.collect::<Vec<_>>())?;
    Ok(writer.finish()?)
}
