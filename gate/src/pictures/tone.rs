//! Turns stored values into colours that a person can read, however dark the frame.

use ground_gate_reports::Format;

use crate::load::Buffer;

/// The pixels of a buffer that the gain is chosen from.
const PROBES: usize = 4096;
/// A dark frame is doubled for as long as 95% of its lit pixels stay under this.
const BRIGHT: f64 = 0.7;
const NOT_FINITE: [u8; 3] = [255, 0, 255];

/// How both sides of a difference are shown.
#[derive(Clone, Copy)]
pub(super) enum Tone {
    /// Multiplied by a power of two. Alpha is left out.
    Light { gain: f64 },
    /// An arbitrary colour for each value, and black for zero.
    Ids,
}

impl Tone {
    pub fn new(sides: &[Option<&Buffer>], pick: bool) -> Self {
        let sides = sides.iter().flatten();
        if pick || sides.clone().any(|buffer| buffer.format() == Format::U32) {
            return Self::Ids;
        }
        let probes = sides.flat_map(|buffer| {
            // The stride is odd so that, in a picture of even width, the samples do not all fall in a few columns.
            let indices = (0..buffer.pixels()).step_by((buffer.pixels() / PROBES) | 1);
            indices.map(|index| shown(buffer, index).into_iter().fold(0.0, f64::max))
        });
        let mut lit: Vec<_> = probes.filter(|value| value.is_normal()).collect();
        lit.sort_unstable_by(f64::total_cmp);
        let bright = lit.get(lit.len() * 95 / 100).copied().unwrap_or(BRIGHT);
        let doublings =
            if bright > 1.0 { -bright.log2().ceil() } else { (BRIGHT / bright).log2().floor().max(0.0) };
        Self::Light { gain: doublings.exp2() }
    }

    /// What a label must add, if the picture is not as a display would show it.
    pub fn caveat(self) -> &'static str {
        match self {
            Self::Light { gain } if gain > 1.0 => ", brightened",
            Self::Light { gain } if gain < 1.0 => ", dimmed",
            Self::Light { .. } => "",
            Self::Ids => ", identifiers",
        }
    }

    pub fn colour(self, buffer: &Buffer, index: usize) -> [u8; 3] {
        match self {
            Self::Light { gain } => match shown(buffer, index) {
                [r, g, b] if !(r + g + b).is_finite() => NOT_FINITE,
                [r, g, b] => [level(r * gain), level(g * gain), level(b * gain)],
            },
            Self::Ids => match buffer.at(index) {
                [0.0, 0.0, 0.0, 0.0] => [0; 3],
                pixel => {
                    let mix = |hash: u64, value: &f64| {
                        let hash = hash ^ value.to_bits();
                        (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    };
                    let [r, g, b, ..] = pixel.iter().fold(0, mix).to_be_bytes();
                    [r | 0x40, g | 0x40, b | 0x40]
                }
            },
        }
    }
}

fn level(value: f64) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// R, G and B as a display takes them, where 1 is white. Floats are linear light, and get a gamma of 2.
fn shown(buffer: &Buffer, index: usize) -> [f64; 3] {
    let [r, g, b, _] = buffer.at(index);
    let white = match buffer.format() {
        Format::F16 | Format::F32 => return [r.abs().sqrt(), g.abs().sqrt(), b.abs().sqrt()],
        Format::U16 => 65535.0,
        Format::U8 | Format::U32 => 255.0,
    };
    [r / white, g / white, b / white]
}
