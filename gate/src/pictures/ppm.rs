//! Reads PPM and PGM, as text or binary.

use std::io::BufRead;

use anyhow::{Context, Result};
use image::codecs::pnm::PnmDecoder;
use image::{DynamicImage, ImageDecoder};

use super::files::check_size;
use crate::load::{Buffer, Samples};

const DAMAGED: &str = "the PPM is damaged or cut short";

/// As 16 bits, with the file's greatest value as white.
pub(super) fn decode(file: impl BufRead) -> Result<Buffer> {
    let decoder = PnmDecoder::new(file).context(DAMAGED)?;
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into())?;
    let samples = DynamicImage::from_decoder(decoder).context(DAMAGED)?.into_rgba16().into_raw();
    Ok(Buffer { width, height, samples: Samples::U16(samples) })
}
