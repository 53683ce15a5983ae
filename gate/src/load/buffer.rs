//! A captured picture: four channels a pixel, top row first.

use ground_gate_reports::Format;
use half::f16;

/// `samples` holds `width * height` pixels of R, G, B and A.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub width: u32,
    pub height: u32,
    pub samples: Samples,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Samples {
    U8(Vec<u8>),
    U16(Vec<u16>),
    F16(Vec<f16>),
    F32(Vec<f32>),
    U32(Vec<u32>),
}

impl Buffer {
    pub fn format(&self) -> Format {
        match self.samples {
            Samples::U8(_) => Format::U8,
            Samples::U16(_) => Format::U16,
            Samples::F16(_) => Format::F16,
            Samples::F32(_) => Format::F32,
            Samples::U32(_) => Format::U32,
        }
    }

    /// The samples as they lie in memory.
    pub fn bytes(&self) -> &[u8] {
        match &self.samples {
            Samples::U8(samples) => samples,
            Samples::U16(samples) => bytemuck::cast_slice(samples),
            Samples::F16(samples) => bytemuck::cast_slice(samples),
            Samples::F32(samples) => bytemuck::cast_slice(samples),
            Samples::U32(samples) => bytemuck::cast_slice(samples),
        }
    }

    /// BLAKE3 of the samples, in hex.
    pub fn checksum(&self) -> String {
        blake3::hash(self.bytes()).to_string()
    }

    /// Whether every pixel has the same colour.
    pub fn is_flat(&self) -> bool {
        let (bytes, pixels) = (self.bytes(), self.pixels());
        let size = bytes.len().checked_div(pixels).unwrap_or(0);
        // Floats can agree in value though their bits differ.
        bytes[size..] == bytes[..bytes.len() - size]
            || self.is_float() && (1..pixels).all(|index| same_pixel(self.at(index), self.at(0)))
    }

    /// Whether every channel of every pixel is zero.
    pub fn is_zero(&self) -> bool {
        self.pixels() == 0 || self.at(0) == [0.0; 4] && self.is_flat()
    }

    /// The stored values: 0 to 255 in an 8-bit buffer.
    pub fn pixel(&self, x: u32, y: u32) -> [f64; 4] {
        self.at(y as usize * self.width as usize + x as usize)
    }

    pub fn at(&self, index: usize) -> [f64; 4] {
        fn widen<T: Copy + Into<f64>>(samples: &[T], at: usize) -> [f64; 4] {
            [samples[at].into(), samples[at + 1].into(), samples[at + 2].into(), samples[at + 3].into()]
        }
        match &self.samples {
            Samples::U8(samples) => widen(samples, index * 4),
            Samples::U16(samples) => widen(samples, index * 4),
            Samples::F16(samples) => widen(samples, index * 4),
            Samples::F32(samples) => widen(samples, index * 4),
            Samples::U32(samples) => widen(samples, index * 4),
        }
    }

    pub fn pixels(&self) -> usize {
        self.width as usize * self.height as usize
    }

    pub fn is_float(&self) -> bool {
        matches!(self.format(), Format::F16 | Format::F32)
    }

    /// Whether the two have one size and format.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.width, self.height, self.format()) == (other.width, other.height, other.format())
    }
}

/// `+0` equals `-0`, and two NaNs agree.
pub fn same(a: f64, b: f64) -> bool {
    a == b || a.is_nan() && b.is_nan()
}

pub fn same_pixel(a: [f64; 4], b: [f64; 4]) -> bool {
    same(a[0], b[0]) && same(a[1], b[1]) && same(a[2], b[2]) && same(a[3], b[3])
}
