//! Gets a pose's buffers out of the page.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ground_gate_reports::{BufferFacts, Elements, Format};
use ground_gate_server::ORIGIN;
use half::slice::HalfFloatSliceExt;
use serde::Deserialize;
use serde_json::json;

use super::probe::PROBE;
use super::{Fault, Tab};
use crate::judge::{Buffer, Samples};

/// The most pixels in one captured buffer.
pub(super) const MAX_PIXELS: u64 = 8192 * 8192;

/// Why a buffer was captured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Page,
    Canvas,
    /// The last float target drawn before a canvas.
    Float,
    Named,
    Pick,
    /// Any render target. It only explains.
    Pass,
}

/// How much of a pose to capture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Keep<'a> {
    /// The pixels of judged buffers, and the checksums of passes.
    Everything,
    /// Only the checksums of judged buffers.
    Checksums,
    /// The pixels of these buffers.
    Named(&'a [&'a str]),
}

#[derive(Debug, Clone)]
pub struct Captured {
    pub name: String,
    pub role: Role,
    pub facts: BufferFacts,
    pub flat: bool,
    pub pixels: Option<Arc<Buffer>>,
}

/// One pose.
#[derive(Debug, Clone, Default)]
pub struct Capture {
    pub buffers: Vec<Captured>,
    /// How many render targets the page has drawn.
    pub passes: usize,
    /// The page has a canvas, and has drawn none.
    pub undrawn: bool,
    /// An unmasked frame is of another origin.
    pub foreign_frames: bool,
    pub timers_pending: bool,
    pub random_calls: u64,
}

impl Capture {
    pub fn judged(&self) -> impl Iterator<Item = &Captured> {
        self.buffers.iter().filter(|buffer| buffer.role != Role::Pass)
    }

    /// The judged buffer of this name.
    pub fn get(&self, name: &str) -> Option<&Captured> {
        self.judged().find(|buffer| buffer.name == name)
    }

    /// The name of a judged buffer that is not the same in `other`.
    pub fn first_difference<'a>(&'a self, other: &'a Capture) -> Option<&'a str> {
        let mut names = self.judged().chain(other.judged()).map(|buffer| buffer.name.as_str());
        names.find(|name| self.get(name).map(|own| &own.facts) != other.get(name).map(|other| &other.facts))
    }
}

#[derive(Deserialize)]
struct Listing {
    buffers: Vec<Listed>,
    passes: usize,
    undrawn: bool,
    foreign_frames: bool,
    timers_pending: bool,
    random_calls: u64,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    role: Role,
    width: u32,
    height: u32,
    format: Format,
    elements: Elements,
    /// Buffers that are one render target have the same number.
    target: usize,
}

#[derive(Deserialize)]
struct Held {
    wire: Format,
    bottom_up: bool,
    bytes: usize,
}

impl Tab<'_> {
    pub async fn capture(&self, keep: Keep<'_>) -> Result<Capture, Fault> {
        let wanted = |name: &str, role| match keep {
            Keep::Everything => true,
            Keep::Checksums => role != Role::Pass,
            Keep::Named(names) => role != Role::Pass && names.contains(&name),
        };
        let keeps = |role| keep != Keep::Checksums && role != Role::Pass;
        let listing: Listing = self.ask("listBuffers", json!([])).await?;
        let mut buffers: Vec<Captured> = Vec::new();
        let mut targets = Vec::new();
        for listed in listing.buffers.into_iter().filter(|listed| wanted(&listed.name, listed.role)) {
            let (name, role) = (listed.name.clone(), listed.role);
            let mut captured = match targets.iter().position(|&target| target == listed.target) {
                Some(earlier) => Captured { name, role, ..buffers[earlier].clone() },
                None => examine(name, role, listed.elements, self.fetch(&listed).await?),
            };
            captured.pixels.take_if(|_| !keeps(role));
            targets.push(listed.target);
            buffers.push(captured);
        }
        if wanted("page", Role::Page) {
            let mut page = examine("page".into(), Role::Page, Elements::default(), self.screenshot().await?);
            page.pixels.take_if(|_| !keeps(Role::Page));
            buffers.insert(0, page);
        }
        let Listing { passes, undrawn, foreign_frames, timers_pending, random_calls, .. } = listing;
        Ok(Capture { buffers, passes, undrawn, foreign_frames, timers_pending, random_calls })
    }

    async fn fetch(&self, listed: &Listed) -> Result<Buffer, Fault> {
        let Listed { name, width, height, .. } = listed;
        let unseen = |why: &str| Fault::Unseen(format!("the buffer {name} could not be read: {why}"));
        let pixels = u64::from(*width) * u64::from(*height);
        if pixels > MAX_PIXELS {
            return Err(unseen(&format!("{width}x{height} is past the limit of 8192x8192 pixels")));
        }
        let held: Held =
            self.ask("readBuffer", json!([listed.target])).await.map_err(|fault| match fault {
                Fault::Threw(message) => unseen(&message),
                other => other,
            })?;
        let sample_bytes = match held.wire {
            Format::U8 => 1,
            Format::U16 | Format::F16 => 2,
            Format::F32 | Format::U32 => 4,
        };
        let expected = pixels as usize * 4 * sample_bytes;
        let bytes = if held.bytes == expected { self.receive(expected).await? } else { Vec::new() };
        if bytes.len() != expected || expected == 0 {
            return Err(unseen("it did not arrive whole"));
        }
        let row = expected / *height as usize;
        let samples = match (held.wire, listed.format) {
            (Format::F32, Format::F16) => {
                let wide: Vec<f32> = top_down(&bytes, row, held.bottom_up);
                let mut narrow = vec![half::f16::ZERO; wide.len()];
                narrow.convert_from_f32_slice(&wide);
                Samples::F16(narrow)
            }
            (Format::U8, _) => Samples::U8(top_down(&bytes, row, held.bottom_up)),
            (Format::U16, _) => Samples::U16(top_down(&bytes, row, held.bottom_up)),
            (Format::F16, _) => Samples::F16(top_down(&bytes, row, held.bottom_up)),
            (Format::F32, _) => Samples::F32(top_down(&bytes, row, held.bottom_up)),
            (Format::U32, _) => Samples::U32(top_down(&bytes, row, held.bottom_up)),
        };
        Ok(Buffer { width: *width, height: *height, samples })
    }

    /// The bytes that the probe holds.
    async fn receive(&self, len: usize) -> Result<Vec<u8>, Fault> {
        let upload = self.served.server.expect(len);
        let url = format!("{ORIGIN}{}", upload.path());
        self.watch.send_modify(|watch| watch.upload = url.clone());
        self.ask::<bool>("sendBuffer", json!([url])).await?;
        if let Some(bytes) = upload.take() {
            return Ok(bytes);
        }

        // The page's content security policy forbids the post. Lifting it would hide what else it breaks.
        let blob = self.run("Runtime.evaluate", json!({"expression": format!("{PROBE}.heldBlob()")})).await?;
        let resolved = self.call("IO.resolveBlob", json!({"objectId": blob["objectId"]})).await?;
        let handle = format!("blob:{}", resolved["uuid"].as_str().unwrap_or_default());
        let read = self.call("IO.read", json!({"handle": handle, "size": len})).await?;
        self.page.send("IO.close", json!({"handle": handle}));
        Ok(STANDARD.decode(read["data"].as_str().unwrap_or_default()).unwrap_or_default())
    }
}

fn top_down<T: bytemuck::Pod>(bytes: &[u8], row: usize, bottom_up: bool) -> Vec<T> {
    let mut samples: Vec<T> = bytemuck::zeroed_vec(bytes.len() / size_of::<T>());
    let rows = bytemuck::cast_slice_mut::<T, u8>(&mut samples).chunks_exact_mut(row);
    for (y, to) in rows.enumerate() {
        let start = if bottom_up { bytes.len() - (y + 1) * row } else { y * row };
        to.copy_from_slice(&bytes[start..start + row]);
    }
    samples
}

fn examine(name: String, role: Role, elements: Elements, buffer: Buffer) -> Captured {
    let Buffer { width, height, .. } = buffer;
    let facts = BufferFacts { width, height, format: buffer.format(), checksum: buffer.checksum(), elements };
    Captured { name, role, facts, flat: buffer.is_flat(), pixels: Some(Arc::new(buffer)) }
}
