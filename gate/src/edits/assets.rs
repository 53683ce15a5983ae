//! The edits of files that are neither pages, styles nor scripts.

use std::collections::{BTreeMap, HashSet};
use std::io::Cursor;

use ground_gate_reports::{EditKind, Why};
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, Frames};

use super::build::{Build, Format, extension, format_of};
use super::html::of_whole_page;
use super::model::Edit;
use super::spelling::{Spelling, Words};

const HOST_RULES: [&str; 2] = ["_headers", "_redirects"];
/// An animation with more is not compared frame by frame.
const MOST_PIXELS: u64 = 200_000_000;

/// `words` are those of the candidate's scripts.
pub fn edits(builds: [&Build; 2], spellings: [&Spelling; 2], words: &Words) -> Vec<Edit> {
    let [old, new] = builds.map(|build| &build.files);
    let contents = &[old, new].map(|files| HashSet::<_>::from_iter(files.values()));
    let apart = |side: usize| {
        let only_own = builds[side].files.iter().filter(move |(file, checksum)| {
            let other = builds[1 - side].files.get(*file);
            format_of(file) == Format::Other
                && other.map_or(!contents[1 - side].contains(checksum), |it| it != *checksum)
        });
        only_own.map(|(file, _)| file.as_str())
    };
    let mut pairs: BTreeMap<_, [Option<&str>; 2]> = BTreeMap::new();
    for side in [0, 1] {
        for file in apart(side) {
            let mut key = (spellings[side].apply(file), 0);
            while pairs.get(&key).is_some_and(|pair| pair[side].is_some()) {
                key.1 += 1;
            }
            pairs.entry(key).or_default()[side] = Some(file);
        }
    }
    let edit = |files: [Option<&str>; 2]| {
        let file = files[1].or(files[0])?;
        let bytes = |side: usize| builds[side].bytes(files[side]?);
        let is_text =
            |side| String::from_utf8(bytes(side)?).ok().map(|text| spellings[side].apply(&text).into_owned());
        if extension(file) == "json" && is_text(0).is_some_and(|old| is_text(1) == Some(old)) {
            return None;
        }
        if HOST_RULES.contains(&file) {
            return Some(of_rules(builds, file));
        }
        let mime = mime_guess::from_path(file).first_or_octet_stream();
        let (kind, noun) = match (mime.type_().as_str(), mime.subtype().as_str()) {
            ("image", _) => (EditKind::Picture, "picture"),
            ("video", _) => (EditKind::Media, "video"),
            ("audio", _) => (EditKind::Media, "sound"),
            (_, "pdf") => (EditKind::Document, "document"),
            _ if mime.essence_str().contains("font") => (EditKind::Font, "font"),
            _ => (EditKind::Data, "file"),
        };
        let what = match files {
            [None, _] => format!("a new {noun}"),
            [_, None] => format!("a {noun} that is gone"),
            _ => format!("a changed {noun}"),
        };
        let checksums = [0, 1].map(|side| files[side].map(|file| builds[side].files[file]));
        let is_changed = !files.contains(&None);
        let blind_spot = match noun {
            "document" => Some(Why::Embedded),
            "video" if is_changed => Some(Why::LaterFrames),
            "picture" if is_changed && later_frames(bytes(0), 0) != later_frames(bytes(1), 1) => {
                Some(Why::LaterFrames)
            }
            _ => None,
        };
        let name = file.rsplit('/').next().unwrap_or(file);
        let affects_controls = kind != EditKind::Document && files[0].is_some() && words.has(name);
        let edit = Edit::new(kind, &(spellings[1].apply(file), checksums), what, file.into());
        Some(Edit { file: Some(file.into()), blind_spot, affects_controls, ..edit })
    };
    pairs.into_values().filter_map(edit).collect()
}

/// A server's own code cannot be read, and may answer any control otherwise.
pub fn of_server() -> Edit {
    of_whole_page(Edit::new(
        EditKind::Data,
        &"server",
        "whatever else it answers".into(),
        "the server".into(),
    ))
}

/// A rule may block what any control of any page loads.
fn of_rules(builds: [&Build; 2], file: &str) -> Edit {
    let [old, new] = builds.map(|build| {
        let pages = build.of_format(Format::Page).into_iter().map(|page| build.url(page).path().to_owned());
        let pages = pages.flat_map(|path| {
            [path.trim_end_matches("index.html").trim_end_matches(".html").to_owned(), path]
        });
        build.routes.rules_in_doubt(&Vec::from_iter(pages))
    });
    let checksums = builds.map(|build| build.files.get(file));
    let edit = Edit::new(EditKind::Data, &(file, checksums), "the host's rules".into(), file.into());
    Edit { blind_spot: (old != new).then_some(Why::HostRules), ..of_whole_page(edit) }
}

/// A checksum of an animation's frames and their times, or `None` for a still picture. One that is too large to read, or
/// too long to compare, gives its `side`.
fn later_frames(bytes: Option<Vec<u8>>, side: u8) -> Option<blake3::Hash> {
    let Some(bytes) = bytes else { return Some(blake3::hash(&[side])) };
    let file = Cursor::new(&bytes[..]);
    let frames: Frames = match image::guess_format(&bytes).ok()? {
        image::ImageFormat::Gif => GifDecoder::new(file).ok()?.into_frames(),
        image::ImageFormat::Png => {
            PngDecoder::new(file).ok().filter(|it| it.is_apng().unwrap_or(false))?.apng().ok()?.into_frames()
        }
        image::ImageFormat::WebP => {
            WebPDecoder::new(file).ok().filter(WebPDecoder::has_animation)?.into_frames()
        }
        _ => return (bytes.get(8..12) == Some(b"avis")).then(|| blake3::hash(&bytes)),
    };
    let (mut all, mut count) = (blake3::Hasher::new(), 0);
    for frame in frames.map_while(Result::ok) {
        if all.count() > 4 * MOST_PIXELS {
            return Some(all.update(&[side]).finalize());
        }
        all.update(format!("{:?}", frame.delay()).as_bytes()).update(frame.buffer());
        count += 1;
    }
    (count > 1).then(|| all.finalize())
}
