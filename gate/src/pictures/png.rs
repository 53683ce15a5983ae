//! Reads every kind of still PNG as RGBA, and writes the report's PNGs.
//!
//! It uses `png` directly: `image` writes no palette, and would widen a frame to RGBA in a second pass.

use std::io::{BufRead, Cursor, Seek};

use anyhow::{Context, Result, ensure};
use png::{
    BitDepth, ColorType, Compression, Decoder, DeflateCompression, Encoder, Filter, Reader, Transformations,
};

use super::files::check_size;
use crate::load::{Buffer, Samples};

const DAMAGED: &str = "the PNG is damaged or cut short";

/// The stored values, 16-bit if the file is and else 8-bit. Gamma and colour profiles are not applied.
pub fn decode_png(bytes: &[u8]) -> Result<Buffer> {
    decode(Cursor::new(bytes))
}

pub(super) fn decode(file: impl BufRead + Seek) -> Result<Buffer> {
    let mut decoder = Decoder::new(file);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().context(DAMAGED)?.size();
    check_size(width.into(), height.into())?;
    let mut reader = decoder.read_info().context(DAMAGED)?;
    ensure!(reader.info().animation_control.is_none(), "it is animated; save each frame as a PNG of its own");
    let samples = if reader.output_color_type().1 == BitDepth::Sixteen {
        let pixels = rgba(&mut reader, [u8::MAX; 2]).context(DAMAGED)?;
        Samples::U16(pixels.into_iter().map(u16::from_be_bytes).collect())
    } else {
        Samples::U8(rgba(&mut reader, [u8::MAX]).context(DAMAGED)?.into_flattened())
    };
    Ok(Buffer { width, height, samples })
}

/// Four samples of `N` bytes for each pixel.
fn rgba<const N: usize>(reader: &mut Reader<impl BufRead + Seek>, opaque: [u8; N]) -> Result<Vec<[u8; N]>> {
    let (info, channels) = (reader.info(), reader.output_color_type().0.samples());
    let count = info.width as usize * info.height as usize;
    let mut pixels: Vec<[[u8; N]; 4]> = vec![[[0; N]; 4]; count];
    if channels == 4 {
        reader.next_frame(pixels.as_flattened_mut().as_flattened_mut())?;
        return Ok(pixels.into_flattened());
    }
    pixels.clear();
    let mut append = |bytes: &[u8]| {
        let samples = bytes.as_chunks::<N>().0;
        match channels {
            1 => pixels.extend(samples.iter().map(|&grey| [grey, grey, grey, opaque])),
            2 => pixels.extend(samples.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha])),
            _ => pixels.extend(samples.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, opaque])),
        }
    };
    if info.interlaced {
        let mut frame = vec![0; count * channels * N];
        reader.next_frame(&mut frame)?;
        append(&frame);
    } else {
        // Each row is widened to RGBA as it is decoded, while it is still in the processor's cache.
        while let Some(row) = reader.next_row()? {
            append(row.data());
        }
    }
    Ok(pixels.into_flattened())
}

pub fn encode_rgba(width: u32, height: u32, samples: &[u8]) -> Result<Vec<u8>> {
    encode(width, height, samples, |encoder| encoder.set_color(ColorType::Rgba))
}

pub(super) fn encode_rgb(
    width: u32,
    height: u32,
    pixels: &[[u8; 3]],
    compression: Compression,
) -> Result<Vec<u8>> {
    encode(width, height, pixels.as_flattened(), |encoder| {
        encoder.set_color(ColorType::Rgb);
        encoder.set_compression(compression);
    })
}

pub(super) fn encode_indexed(
    width: u32,
    height: u32,
    indices: Vec<u8>,
    palette: &[[u8; 3]],
) -> Result<Vec<u8>> {
    encode(width, height, &indices, |encoder| {
        encoder.set_color(ColorType::Indexed);
        encoder.set_palette(palette.as_flattened().to_vec());
        encoder.set_deflate_compression(DeflateCompression::Level(2));
        encoder.set_filter(Filter::NoFilter);
    })
}

fn encode(
    width: u32,
    height: u32,
    data: &[u8],
    kind: impl FnOnce(&mut Encoder<&mut Vec<u8>>),
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width, height);
    encoder.set_compression(Compression::Fast);
    kind(&mut encoder);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(data)?;
    writer.finish()?;
    Ok(bytes)
}
