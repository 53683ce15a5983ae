//! Reads and writes OpenEXR, keeping half floats half and floats whole.
//!
//! It uses `exr` directly: `image` has no half floats.

use std::io::{BufRead, Cursor, Seek};

use anyhow::{Result, anyhow, bail, ensure};
use exr::meta::attribute::SampleType;
use exr::prelude::{
    AnyChannel, AnyChannels, Blocks, Compression, Encoding, FlatSamples, Image, IntegerBounds, LineOrder,
    ReadChannels, ReadLayers, WritableImage,
};
use half::f16;

use super::files::check_size;
use crate::load::{Buffer, Samples};

const UNREADABLE: &str = "the EXR is damaged or cut short";
const CHANNELS: [&str; 4] = ["R", "G", "B", "A"];

/// The pixels that an EXR stores, which need not fill its picture, and may reach beyond it.
struct Windowed {
    pixels: Buffer,
    data: IntegerBounds,
    display: IntegerBounds,
}

impl Windowed {
    /// The display window, with zeros where the data window does not reach.
    fn picture(self) -> Buffer {
        fn place<T: Copy + Default>(samples: &[T], data: IntegerBounds, display: IntegerBounds) -> Vec<T> {
            let mut picture = vec![T::default(); display.size.area() * 4];
            // Along one axis: where the overlap starts in the data and in the picture, and its length.
            let overlap = |axis: fn(&IntegerBounds) -> (i32, usize)| {
                let [(from, stored), (to, shown)] = [data, display].map(|window| axis(&window));
                let (from, to) = (i64::from(from), i64::from(to));
                let (start, end) = (from.max(to), (from + stored as i64).min(to + shown as i64));
                [start - from, start - to, end - start].map(|count| count.max(0) as usize)
            };
            let [from_x, to_x, width] = overlap(|window| (window.position.x(), window.size.width()));
            let [from_y, to_y, height] = overlap(|window| (window.position.y(), window.size.height()));
            for y in (0..height).filter(|_| width > 0) {
                let row = &samples[((from_y + y) * data.size.width() + from_x) * 4..][..width * 4];
                picture[((to_y + y) * display.size.width() + to_x) * 4..][..width * 4].copy_from_slice(row);
            }
            picture
        }
        let Self { pixels, data, display } = self;
        let samples = match pixels.samples {
            samples if data == display => samples,
            Samples::F16(samples) => Samples::F16(place(&samples, data, display)),
            Samples::F32(samples) => Samples::F32(place(&samples, data, display)),
            samples => samples,
        };
        Buffer { width: display.size.width() as u32, height: display.size.height() as u32, samples }
    }
}

/// Tells a valid file that uses a feature which cannot be read from a damaged one.
fn explain(error: exr::error::Error) -> anyhow::Error {
    match error {
        exr::error::Error::NotSupported(feature) => unsupported(
            feature.trim_start_matches("yet unimplemented ").trim_end_matches(" not supported yet"),
        ),
        error => anyhow::Error::from(error).context(UNREADABLE),
    }
}

fn unsupported(feature: &str) -> anyhow::Error {
    anyhow!(
        "the EXR uses a feature that is not supported: {feature}. Save it as a flat, full-resolution EXR with ZIP or PIZ"
    )
}

/// Half floats if every channel is. A missing colour is 0, a missing alpha 1, and `Y` is grey.
pub(super) fn decode(file: impl BufRead + Seek) -> Result<Buffer> {
    let blocks = exr::block::read(file, false).map_err(explain)?;
    let [header] = blocks.headers() else {
        bail!("it has {} parts; save each as an EXR of its own", blocks.headers().len());
    };
    ensure!(!header.deep, unsupported("deep data"));
    let (data, display) = (header.data_window(), header.shared_attributes.display_window);
    for window in [data, display] {
        check_size(window.size.width() as u64, window.size.height() as u64)?;
    }
    let (width, height) = (data.size.width(), data.size.height());
    let names: Vec<_> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let known = |allowed: &[&str]| names.iter().all(|name| allowed.contains(&name.as_str()));
    // Other channels are refused, since ignoring one would let a change in it pass.
    ensure!(
        known(&CHANNELS) || known(&["Y", "A"]),
        "its channels are {}; save it with only R, G, B and A, or Y and A",
        names.join(", ")
    );
    let has = |kind| header.channels.list.iter().any(|channel| channel.sample_type == kind);
    ensure!(!has(SampleType::U32), "it has a channel of integers; save it as half or float");
    let whole = has(SampleType::F32);
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let image =
        reader.first_valid_layer().all_attributes().non_parallel().from_chunks(blocks).map_err(explain)?;
    let planes = names
        .iter()
        .zip(&image.layer_data.channel_data.list)
        .map(|(name, channel)| (name, &channel.sample_data));
    let samples = if whole {
        Samples::F32(interleave(planes, [0.0, 0.0, 0.0, 1.0], width * height, |sample| sample.to_f32()))
    } else {
        let blank = [f16::ZERO, f16::ZERO, f16::ZERO, f16::ONE];
        Samples::F16(interleave(planes, blank, width * height, |sample| sample.to_f16()))
    };
    Ok(Windowed { pixels: Buffer { width: width as u32, height: height as u32, samples }, data, display }
        .picture())
}

fn interleave<'a, T: Copy>(
    planes: impl Iterator<Item = (&'a String, &'a FlatSamples)>,
    blank: [T; 4],
    count: usize,
    convert: impl Fn(exr::prelude::Sample) -> T,
) -> Vec<T> {
    let mut pixels = vec![blank; count];
    for (name, plane) in planes {
        let channels =
            CHANNELS.iter().position(|channel| channel == name).map_or(0..3, |index| index..index + 1);
        for (pixel, sample) in pixels.iter_mut().zip(plane.values()) {
            pixel[channels.clone()].fill(convert(sample));
        }
    }
    pixels.into_flattened()
}

/// `None` unless the buffer holds floats.
pub(super) fn encode(buffer: &Buffer) -> Option<Result<Vec<u8>>> {
    fn planes<T: Copy>(samples: &[T], plane: fn(Vec<T>) -> FlatSamples) -> [FlatSamples; 4] {
        [0, 1, 2, 3]
            .map(|channel| plane(samples.as_chunks::<4>().0.iter().map(|pixel| pixel[channel]).collect()))
    }
    let planes = match &buffer.samples {
        Samples::F16(samples) => planes(samples, FlatSamples::F16),
        Samples::F32(samples) => planes(samples, FlatSamples::F32),
        _ => return None,
    };
    let channels = CHANNELS.into_iter().zip(planes).map(|(name, plane)| AnyChannel::new(name, plane));
    let encoding = Encoding {
        compression: Compression::RLE,
        blocks: Blocks::ScanLines,
        line_order: LineOrder::Increasing,
    };
    let size = (buffer.width as usize, buffer.height as usize);
    let image = Image::from_encoded_channels(size, encoding, AnyChannels::sort(channels.collect()));
    let mut bytes = Vec::new();
    let written = image.write().non_parallel().to_buffered(Cursor::new(&mut bytes));
    Some(written.map(|()| bytes).map_err(Into::into))
}
