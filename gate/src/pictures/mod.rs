//! Picture files: reading PNG, EXR and PPM, and writing what a reviewer looks at when a buffer differs.

mod canvas;
pub mod close_up;
mod exr;
mod files;
mod label;
mod means;
pub mod oracle;
mod perceptual;
mod png;
mod ppm;
pub mod sheet;
mod signed;
mod tone;

use std::path::Path;

use anyhow::{Context, Result, bail};
use canvas::{Canvas, Scale};
use files::save;
use ground_gate_reports::{Pictures, RawBuffer, raw_script};
use rayon::prelude::*;
use tone::Tone;

pub use self::means::write_means;
pub use self::perceptual::perceptual_mean;
pub use self::png::decode_png;
pub use self::sheet::{Thumbnail, thumbnail, write_sweep};
use crate::judge::{self, Mark};
use crate::load::{Buffer, Samples};

/// Reads a PNG, an EXR or a PPM, whatever the file's name.
pub fn read(path: &Path) -> Result<Buffer> {
    let decode = || {
        let mut file = std::io::BufReader::with_capacity(1 << 16, std::fs::File::open(path)?);
        match std::io::BufRead::fill_buf(&mut file)? {
            [0x89, b'P', b'N', b'G', ..] => png::decode(file),
            [0x76, 0x2f, 0x31, 0x01, ..] => exr::decode(file),
            [b'P', b'2' | b'3' | b'5' | b'6', ..] => ppm::decode(file),
            [] => bail!("the file is empty"),
            _ => bail!("it is neither a PNG nor an EXR nor a PPM; convert it to one of them"),
        }
    };
    decode().with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a buffer of floats as an EXR.
pub fn write_exr(path: &Path, buffer: &Buffer) -> Result<()> {
    save(path, &exr::encode(buffer).context("an EXR needs floats")??)
}

/// Writes a pixel for each pixel of two buffers of one size and format: black, blue for drift, red for a flip.
pub fn write_heatmap(path: &Path, base: &Buffer, cand: &Buffer) -> Result<()> {
    let marks = judge::marks(base, cand, false).context("a heatmap needs pictures of one size and format")?;
    save(path, &heatmap(&marks, base)?)
}

fn heatmap(marks: &[Mark], buffer: &Buffer) -> Result<Vec<u8>> {
    png::encode_indexed(
        buffer.width,
        buffer.height,
        marks.iter().map(|&mark| mark as u8).collect(),
        &sheet::HEAT,
    )
}

/// Writes the pictures of a buffer that differs, as `<stem>-base.png` and so on under `report_dir`.
///
/// There is a heatmap only where both builds have the buffer, at one size and format. There is a signed
/// difference where there is a heatmap, unless the buffer holds identifiers.
pub fn write_difference(
    report_dir: &Path,
    stem: &str,
    base: Option<&Buffer>,
    cand: Option<&Buffer>,
    pick: bool,
) -> Result<Pictures> {
    write_files(report_dir, stem, [base, cand], if pick { Kind::Ids } else { Kind::Light })
}

/// The same with no contact sheet, since a screenshot has close-ups. Only a faint change needs more than the pictures
/// and the heatmap to be seen.
pub fn write_screenshots(
    report_dir: &Path,
    stem: &str,
    sides: [Option<&Buffer>; 2],
    is_faint: bool,
) -> Result<Pictures> {
    write_files(report_dir, stem, sides, Kind::Screenshot { is_faint })
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Light,
    Ids,
    Screenshot {
        is_faint: bool,
    },
    /// With what takes the place of the heatmap and the contact sheet.
    Means(&'a [Canvas; 2]),
}

fn write_files(
    report_dir: &Path,
    stem: &str,
    [base, cand]: [Option<&Buffer>; 2],
    kind: Kind,
) -> Result<Pictures> {
    type Encoder<'a> = &'a (dyn Fn(&str) -> Option<Result<Vec<u8>>> + Sync);
    let [base, cand] = [base, cand].map(|side| side.filter(|buffer| buffer.pixels() > 0));
    let (pick, has_samples) =
        (matches!(kind, Kind::Ids), !matches!(kind, Kind::Screenshot { is_faint: false }));
    let marks = base.zip(cand).and_then(|(base, cand)| judge::marks(base, cand, pick));
    let (tone, any) = (Tone::new(&[base, cand], pick), base.or(cand));
    let script = |path: &str| raw_script(path, base.map(raw), cand.map(raw)).into_bytes();
    let mut pictures = Pictures::default();
    let files: [(_, _, Encoder); 7] = [
        (&mut pictures.base, "base.png", &|_| Some(viewable(base?, tone, kind))),
        (&mut pictures.candidate, "candidate.png", &|_| Some(viewable(cand?, tone, kind))),
        (&mut pictures.heatmap, "heatmap.png", &|_| match kind {
            Kind::Means([map, _]) => Some(map.encode()),
            _ => Some(heatmap(marks.as_ref()?, base?)),
        }),
        (&mut pictures.sheet, "sheet.png", &|_| match kind {
            Kind::Means([_, sheet]) => Some(sheet.encode()),
            Kind::Screenshot { .. } => None,
            _ => any.map(|_| sheet::contact_sheet([base, cand], marks.as_deref(), tone).encode()),
        }),
        (&mut pictures.base_exr, "base.exr", &|_| exr::encode(base?)),
        (&mut pictures.candidate_exr, "candidate.exr", &|_| exr::encode(cand?)),
        (&mut pictures.raw, "raw.js", &|path| any.filter(|_| has_samples).map(|_| Ok(script(path)))),
    ];
    let write = |name: String, bytes: Result<Vec<u8>>| {
        save(&report_dir.join(&name), &bytes.with_context(|| format!("cannot encode {name}"))?)?;
        anyhow::Ok(name)
    };
    files.into_par_iter().try_for_each(|(slot, suffix, encode)| {
        let name = format!("{stem}-{suffix}");
        *slot = encode(&name).map(|bytes| write(name, bytes)).transpose()?;
        anyhow::Ok(())
    })?;
    // Last and alone, so that it adds nothing to the peak of memory.
    if let (Some(base), Some(cand), Some(marks), Tone::Light { .. }, true) =
        (base, cand, marks, tone, has_samples)
    {
        pictures.signed = Some(write(format!("{stem}-signed.png"), signed::encode(base, cand, marks))?);
    }
    Ok(pictures)
}

/// An 8-bit picture exactly as it is; any other as the contact sheet shows it.
fn viewable(buffer: &Buffer, tone: Tone, kind: Kind) -> Result<Vec<u8>> {
    match (&buffer.samples, tone) {
        _ if matches!(kind, Kind::Screenshot { .. }) => {
            Canvas::of(buffer, Tone::Light { gain: 1.0 }, Scale::ONE).encode_small()
        }
        (Samples::U8(samples), Tone::Light { .. }) => png::encode_rgba(buffer.width, buffer.height, samples),
        _ => Canvas::of(buffer, tone, Scale::ONE).encode(),
    }
}

fn raw(buffer: &Buffer) -> RawBuffer<'_> {
    RawBuffer { width: buffer.width, height: buffer.height, format: buffer.format(), bytes: buffer.bytes() }
}
