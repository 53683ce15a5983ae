//! Reads every kind of still PNG as RGBA, and writes the report's PNGs.

use std::io::{BufRead, Cursor, Seek};

use anyhow::{Context, Result, ensure};
use png::{BitDepth, ColorType, Compression, Decoder, Encoder, Filter, Transformations};

use crate::judge::{Buffer, Samples};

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
    super::check_size(width.into(), height.into())?;
    let mut reader = decoder.read_info().context(DAMAGED)?;
    ensure!(reader.info().animation_control.is_none(), "it is animated; save each frame as a PNG of its own");
    let (colour, depth) = reader.output_color_type();
    let (pixels, channels) = (width as usize * height as usize, colour.samples());
    let samples = if depth == BitDepth::Sixteen {
        let mut samples = vec![0_u16; pixels * 4];
        reader.next_frame(bytemuck::cast_slice_mut(&mut samples)).context(DAMAGED)?;
        samples.iter_mut().for_each(|sample| *sample = u16::from_be(*sample));
        spread(&mut samples, channels, u16::MAX);
        Samples::U16(samples)
    } else {
        let mut samples = vec![0; pixels * 4];
        reader.next_frame(&mut samples).context(DAMAGED)?;
        spread(&mut samples, channels, u8::MAX);
        Samples::U8(samples)
    };
    Ok(Buffer { width, height, samples })
}

/// Turns pixels of fewer channels, packed at the start of `samples`, into RGBA that fills it.
fn spread<T: Copy>(samples: &mut [T], channels: usize, opaque: T) {
    fn backwards<T: Copy>(samples: &mut [T], channels: usize, rgba: impl Fn([T; 4]) -> [T; 4]) {
        for index in (0..samples.len() / 4).rev() {
            let packed = *samples[index * channels..].first_chunk().expect("there is room for RGBA");
            samples[index * 4..][..4].copy_from_slice(&rgba(packed));
        }
    }
    match channels {
        1 => backwards(samples, 1, |[grey, ..]| [grey, grey, grey, opaque]),
        2 => backwards(samples, 2, |[grey, alpha, ..]| [grey, grey, grey, alpha]),
        3 => backwards(samples, 3, |[r, g, b, _]| [r, g, b, opaque]),
        _ => {}
    }
}

pub(super) fn encode_rgba(width: u32, height: u32, samples: &[u8]) -> Result<Vec<u8>> {
    encode(width, height, samples, |encoder| encoder.set_color(ColorType::Rgba))
}

pub(super) fn encode_rgb(width: u32, height: u32, pixels: &[[u8; 3]]) -> Result<Vec<u8>> {
    encode(width, height, pixels.as_flattened(), |encoder| encoder.set_color(ColorType::Rgb))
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
