//! The page as a visitor sees it: the viewport, the whole page or one element, with its masks painted over.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::json;

use super::capture::MAX_PIXELS;
use super::{Fault, Tab};
use crate::judge::{Buffer, Samples};
use crate::pictures::decode_png;

const MASK_COLOUR: [u8; 4] = [255, 0, 255, 255];

/// In CSS pixels from the document's top left.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
struct Rect {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
struct Areas {
    area: Rect,
    viewport: Rect,
    masks: Vec<Rect>,
}

impl Rect {
    fn contains(&self, other: &Rect) -> bool {
        other.x >= self.x
            && other.y >= self.y
            && other.x + other.width <= self.x + self.width
            && other.y + other.height <= self.y + self.height
    }

    /// The whole CSS pixels that it touches.
    fn rounded_out(self) -> Rect {
        let (x, y) = (self.x.floor(), self.y.floor());
        Rect { x, y, width: (self.x + self.width).ceil() - x, height: (self.y + self.height).ceil() - y }
    }
}

impl Tab<'_> {
    pub(super) async fn screenshot(&self) -> Result<Buffer, Fault> {
        let case = &self.view.case;
        let scale = self.view.viewport.scale;
        self.ask::<()>("hideCarets", json!([])).await?;
        let Areas { mut area, viewport, masks } =
            self.ask("screenshotArea", json!([case.full_page, case.element])).await?;

        let mut params = json!({"format": "png", "optimizeForSpeed": true});
        if area != viewport {
            area = area.rounded_out();
            let Rect { x, y, width, height } = area;
            if width * height * scale * scale > MAX_PIXELS as f64 {
                return Err(Fault::Unseen(format!(
                    "a screenshot of {width}x{height} is past the limit of 67 million pixels: capture an element"
                )));
            }
            params["clip"] = json!({"x": x, "y": y, "width": width, "height": height, "scale": 1});
            params["captureBeyondViewport"] = (!viewport.contains(&area)).into();
        }
        let shot = self.call("Page.captureScreenshot", params).await?;
        let decode = move || decode_png(&STANDARD.decode(shot["data"].as_str().unwrap_or_default())?);
        let decoded = tokio::task::spawn_blocking(decode).await.map_err(anyhow::Error::from).flatten();
        let mut buffer =
            decoded.map_err(|error| Fault::Unseen(format!("the screenshot could not be read: {error:#}")))?;

        for mask in masks.iter().filter(|mask| mask.width > 0.0 && mask.height > 0.0) {
            let Rect { x, y, width, height } = mask.rounded_out();
            let (x, y) = ((x - area.x) * scale, (y - area.y) * scale);
            paint(&mut buffer, Rect { x, y, width: width * scale, height: height * scale }.rounded_out());
        }
        Ok(buffer)
    }
}

/// `mask` is in the buffer's own pixels.
fn paint(buffer: &mut Buffer, mask: Rect) {
    let Samples::U8(samples) = &mut buffer.samples else { return };
    let span = |start: f64, length: f64, end: u32| {
        (start as usize).min(end as usize)..((start + length) as usize).min(end as usize)
    };
    let pixels: &mut [[u8; 4]] = bytemuck::cast_slice_mut(samples);
    for y in span(mask.y, mask.height, buffer.height) {
        pixels[y * buffer.width as usize..][span(mask.x, mask.width, buffer.width)].fill(MASK_COLOUR);
    }
}
