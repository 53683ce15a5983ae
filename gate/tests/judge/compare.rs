//! `ground-gate compare`, on every kind of file that it reads and on those that it refuses.

mod perceptual;

use std::fs;
use std::path::Path;

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use half::f16;
use png::{BitDepth, ColorType, Encoder, Info};
use serde_json::{Value, json};

use crate::fixtures::gate;

/// Of the 2x2 picture that each kind of PNG holds.
const GREYS: [u8; 4] = [0, 85, 170, 255];

fn header(colour: ColorType, depth: BitDepth) -> Info<'static> {
    let mut info = Info::with_size(2, 2);
    (info.color_type, info.bit_depth) = (colour, depth);
    info
}

fn write_png(path: &Path, info: Info, data: &[u8]) {
    let encoder = Encoder::with_info(fs::File::create(path).unwrap(), info).unwrap();
    encoder.write_header().unwrap().write_image_data(data).unwrap();
}

fn write_grey(path: &Path, greys: [u8; 4]) {
    write_png(path, header(ColorType::Grayscale, BitDepth::Eight), &greys);
}

/// Writes `rows`, with their filter bytes, as one stored block: the encoder can neither interlace nor misstate a size.
fn write_unchecked(path: &Path, info: Info, rows: &[u8]) {
    let length = rows.len() as u16;
    let (low, high) = rows
        .iter()
        .fold((1_u16, 0_u16), |(low, high), &byte| (low + u16::from(byte), high + low + u16::from(byte)));
    let block = [
        [0x78, 1, 1].as_slice(),
        &length.to_le_bytes(),
        &(!length).to_le_bytes(),
        rows,
        &high.to_be_bytes(),
        &low.to_be_bytes(),
    ];
    let mut writer =
        Encoder::with_info(fs::File::create(path).unwrap(), info).unwrap().write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &block.concat()).unwrap();
}

fn write_exr(path: &Path, names: &[&str], half: bool, grey: f32) {
    let channels = names.iter().map(|&name| {
        let value = if name == "A" { 1.0 } else { grey };
        let samples = if half {
            FlatSamples::F16(vec![f16::from_f32(value); 30])
        } else {
            FlatSamples::F32(vec![value; 30])
        };
        AnyChannel::new(name, samples)
    });
    Image::from_channels((6, 5), AnyChannels::sort(channels.collect())).write().to_file(path).unwrap();
}

fn compare(dir: &Path, args: &[&str]) -> (i32, Value) {
    let outcome = gate(dir, &[&["compare", "--json"], args].concat());
    (outcome.code, serde_json::from_str(&outcome.stdout).expect(&outcome.stderr))
}

#[test]
fn every_kind_of_png_holds_the_same_picture() {
    let temp = tempfile::tempdir().unwrap();
    let dir = temp.path();
    write_grey(&dir.join("same.png"), GREYS);
    write_grey(&dir.join("other.png"), [0, 85, 171, 255]);
    let check = |kind: &str| {
        assert_eq!(compare(dir, &["kind.png", "same.png"]).0, 0, "{kind}");
        let (code, score) = compare(dir, &["other.png", "kind.png"]);
        assert_eq!((code, &score["drift"], &score["region"]["y"]), (1, &json!(1), &json!(1)), "{kind}");
    };
    let path = dir.join("kind.png");
    for colour in [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba] {
        for (depth, bytes) in [(BitDepth::Eight, 1), (BitDepth::Sixteen, 2)] {
            let channels = colour.samples();
            let pixel = |grey| {
                (1..=channels)
                    .map(move |channel| if channel == channels && channels % 2 == 0 { 255 } else { grey })
            };
            let data: Vec<u8> =
                GREYS.into_iter().flat_map(pixel).flat_map(|value| vec![value; bytes]).collect();
            write_png(&path, header(colour, depth), &data);
            check(&format!("{colour:?} {depth:?}"));
        }
    }
    let packed = [0b0001_0000, 0b1011_0000];
    write_png(&path, header(ColorType::Grayscale, BitDepth::Two), &packed);
    check("two bits");
    let mut indexed = header(ColorType::Indexed, BitDepth::Two);
    indexed.palette = Some(GREYS.map(|grey| [grey; 3]).concat().into());
    write_png(&path, indexed.clone(), &packed);
    check("palette");
    let mut interlaced = header(ColorType::Grayscale, BitDepth::Eight);
    interlaced.interlaced = true;
    write_unchecked(&path, interlaced, &[0, GREYS[0], 0, GREYS[1], 0, GREYS[2], GREYS[3]]);
    check("interlaced");

    indexed.trns = Some(vec![0].into());
    write_png(&path, indexed, &packed);
    assert_eq!(compare(dir, &["kind.png", "same.png"]).1["flips"], 1, "a transparent entry");
    write_png(&path, header(ColorType::Grayscale, BitDepth::Sixteen), &[0, 1, 85, 85, 170, 170, 255, 255]);
    assert_eq!(compare(dir, &["kind.png", "same.png"]).1["max_distance"], 1.0 / 257.0, "the lowest bit");
}

#[test]
fn exrs_are_compared_at_the_greater_precision() {
    let temp = tempfile::tempdir().unwrap();
    let dir = temp.path();
    write_exr(&dir.join("a.exr"), &["R", "G", "B", "A"], true, 0.5);
    for (names, half) in [
        (&["R", "G", "B"][..], true),
        (&["R", "G", "B"], false),
        (&["R", "G", "B", "A"], false),
        (&["Y"], true),
    ] {
        write_exr(&dir.join("b.exr"), names, half, 0.5);
        assert_eq!(compare(dir, &["a.exr", "b.exr"]).0, 0, "{names:?}");
    }
    write_exr(&dir.join("b.exr"), &["R", "G", "B"], false, 0.5_f32.next_up());
    let (code, score) = compare(dir, &["a.exr", "b.exr"]);
    let expected = json!({ "verdict": "FAIL", "pixels": 30, "differing": 30, "drift": 30, "flips": 0 });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&score[key], value));
    assert!(
        code == 1
            && ["energy_change", "tile_p999"]
                .iter()
                .all(|key| (1e-7..2e-7).contains(&score[key].as_f64().unwrap()))
    );
    assert_eq!(compare(dir, &["a.exr", "b.exr", "--class", "ulp"]).0, 0);

    write_exr(&dir.join("b.exr"), &["R", "G", "B"], false, 0.50005);
    let outcome = gate(dir, &["compare", "a.exr", "b.exr", "--class", "ULP", "--heatmap", "maps/heat.png"]);
    assert_eq!(
        outcome.stdout.lines().last(),
        Some("FAIL: energy changed by +1.0e-4, past the limit of 1e-5")
    );
    assert_eq!(
        ground_gate::internals::read(&dir.join("maps/heat.png")).unwrap().pixel(5, 4),
        [0.0, 0.0, 255.0, 255.0]
    );
}

#[test]
fn another_size_fails() {
    let dir = tempfile::tempdir().unwrap();
    write_grey(&dir.path().join("a.png"), GREYS);
    write_png(&dir.path().join("b.png"), Info::with_size(4, 1), &GREYS);
    let (code, score) = compare(dir.path(), &["a.png", "b.png", "--class", "ULP"]);
    assert_eq!((code, &score["reasons"]), (1, &json!(["the base is 2x2 and the candidate 4x1"])));
}

#[test]
fn what_cannot_be_compared_is_refused_with_its_cause() {
    let temp = tempfile::tempdir().unwrap();
    let dir = temp.path();
    write_grey(&dir.join("a.png"), GREYS);
    write_exr(&dir.join("a.exr"), &["R", "G", "B"], true, 0.5);
    write_exr(&dir.join("depth.exr"), &["R", "G", "B", "Z"], true, 0.5);
    write_unchecked(&dir.join("huge.png"), Info::with_size(100_000, 100_000), &[0]);
    let (png, mut exr) = (fs::read(dir.join("a.png")).unwrap(), fs::read(dir.join("a.exr")).unwrap());
    for (name, bytes) in
        [("cut.png", &png[..45]), ("cut.exr", &exr[..exr.len() - 9]), ("empty", &[]), ("text", b"hello")]
    {
        fs::write(dir.join(name), bytes).unwrap();
    }
    let mut restate = |attribute: &[u8], offset: usize, value: i32| {
        let at = exr.windows(attribute.len()).position(|bytes| bytes == attribute).unwrap() + attribute.len();
        exr[at + offset..][..4].copy_from_slice(&value.to_le_bytes());
    };
    restate(b"dataWindow\0box2i\0", 12, 99_999);
    restate(b"dataWindow\0box2i\0", 16, 99_999);
    // The file is written in tiles of 64x64.
    restate(b"chunkCount\0int\0", 4, 1563 * 1563);
    fs::write(dir.join("huge.exr"), exr).unwrap();
    let mut encoder = Encoder::new(fs::File::create(dir.join("film.png")).unwrap(), 2, 2);
    encoder.set_animated(1, 0).unwrap();
    encoder.write_header().unwrap().write_image_data(&GREYS).unwrap();

    for (args, cause) in [
        (&["missing.png"][..], "cannot read missing.png: No such file"),
        (&["empty"], "the file is empty"),
        (&["text"], "neither a PNG nor an EXR"),
        (&["cut.png"], "cut short"),
        (&["cut.exr"], "cut short"),
        (&["huge.png"], "100000x100000, past the limit"),
        (&["huge.exr"], "100000x100000, past the limit"),
        (&["film.png"], "animated"),
        (&["depth.exr"], "its channels are B, G, R, Z"),
        (&["a.exr"], "two of the same type"),
        (&["a.png", "--heatmap", "./a.png"], "would overwrite"),
        (&["a.png", "--class", "close"], "not a class"),
    ] {
        let outcome = gate(dir, &[&["compare", "a.png"], args].concat());
        assert!(outcome.code == 2 && outcome.stderr.contains(cause), "{args:?}: {}", outcome.stderr);
    }
}
