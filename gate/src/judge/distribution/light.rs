//! A buffer as linear light, which is what may be added up over pixels and seeds.

use std::sync::LazyLock;

use ground_gate_reports::Format;

use crate::load::{Buffer, Samples};

static OF_LEVEL: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| decoded(level as f32 / 255.0)));

fn decoded(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

fn encoded(light: f32) -> f32 {
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

#[derive(Debug, Clone)]
pub struct Light {
    pub width: usize,
    pub height: usize,
    /// With zero in place of each NaN and infinity.
    pub pixels: Vec<[f32; 4]>,
    /// How many pixels had one.
    pub non_finite: usize,
}

impl Light {
    /// 8-bit and 16-bit colours are taken as sRGB.
    pub fn of(buffer: &Buffer) -> Self {
        let mut light = Self::as_stored(buffer);
        match buffer.format() {
            Format::U8 => light.map(|level| OF_LEVEL[level as usize], 255.0),
            Format::U16 => light.map(|level| decoded(level / 65535.0), 65535.0),
            Format::F16 | Format::F32 | Format::U32 => {}
        }
        light
    }

    pub fn as_stored(buffer: &Buffer) -> Self {
        let mut non_finite = 0;
        let pixel = |index| match buffer.at(index) {
            [r, g, b, a] if (r + g + b + a).is_finite() => [r as f32, g as f32, b as f32, a as f32],
            broken => {
                non_finite += 1;
                broken.map(|value| if value.is_finite() { value as f32 } else { 0.0 })
            }
        };
        let pixels = (0..buffer.pixels()).map(pixel).collect();
        Self { width: buffer.width as usize, height: buffer.height as usize, pixels, non_finite }
    }

    fn map(&mut self, colour: impl Fn(f32) -> f32, opaque: f32) {
        for [r, g, b, a] in &mut self.pixels {
            (*r, *g, *b, *a) = (colour(*r), colour(*g), colour(*b), *a / opaque);
        }
    }

    /// As a picture: 8-bit if it came from such a buffer, and else floats.
    pub fn into_buffer(mut self, from: Format) -> Buffer {
        let samples = if from == Format::U8 {
            self.map(encoded, 1.0);
            Samples::U8(
                self.pixels.as_flattened().iter().map(|value| (value * 255.0).round() as u8).collect(),
            )
        } else {
            Samples::F32(self.pixels.into_flattened())
        };
        Buffer { width: self.width as u32, height: self.height as u32, samples }
    }
}

#[test]
fn every_level_comes_back_from_light() {
    let levels =
        Buffer { width: 256, height: 1, samples: Samples::U8((0..=255).flat_map(|it| [it; 4]).collect()) };
    assert!((Light::of(&levels).pixels[188][0] - 0.503).abs() < 1e-3);
    assert_eq!(Light::of(&levels).into_buffer(Format::U8), levels);
}
