//! `report.html`: one file that works from disk, and the sidecars that bring it raw samples.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::outline::Outline;
use crate::{Format, Report};

/// The samples of one buffer: RGBA, top row first, little-endian.
#[derive(Debug, Clone, Copy)]
pub struct RawBuffer<'a> {
    pub width: u32,
    pub height: u32,
    pub format: Format,
    pub bytes: &'a [u8],
}

/// A script that holds both builds' samples of a buffer. A page on `file://` may not fetch a file or read a
/// picture's pixels, but it may run a script.
pub fn raw_script(
    path_from_report_dir: &str,
    base: Option<RawBuffer>,
    candidate: Option<RawBuffer>,
) -> String {
    let packed = |buffer: Option<RawBuffer>| {
        buffer.map(|RawBuffer { width, height, format, bytes }| {
            let deflated = BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 1));
            json!({ "width": width, "height": height, "format": format, "deflated": deflated })
        })
    };
    let samples =
        json!({ "path": path_from_report_dir, "base": packed(base), "candidate": packed(candidate) });
    format!("document.currentScript.samples = {samples};\n")
}

/// The text of `report.html`.
pub fn html(report: &Report) -> String {
    let outline = serde_json::to_string(&Outline::of(report)).expect("an outline always serializes");
    let outline = outline.replace('<', "\\u003c");
    // The report's own text goes in last, so that nothing in it is taken for a placeholder.
    include_str!("../viewer/page.html")
        .replacen(
            "{{style}}",
            concat!(include_str!("../viewer/page.css"), include_str!("../viewer/viewer.css")),
            1,
        )
        .replacen("{{script}}", include_str!("../viewer/bundle.js"), 1)
        .replacen("{{outline}}", &outline, 1)
}
