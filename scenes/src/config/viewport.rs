//! Sizes as users write them: `640x360` and `1277x719@1.5`.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most device pixels on a side of a viewport.
pub(crate) const MAX_SIDE: u32 = 8192;

/// CSS pixels, as `WIDTHxHEIGHT`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

/// A size and a device scale factor, as `WIDTHxHEIGHT@SCALE`. The scale may be left out.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Viewport {
    pub size: Size,
    pub scale: f64,
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |side: &str| side.trim().parse::<u32>().ok().filter(|&side| side > 0);
        let (width, height) = text
            .split_once(['x', 'X', '×'])
            .and_then(|(width, height)| side(width).zip(side(height)))
            .ok_or_else(|| format!("`{text}` is not a size: write it as 1280x720"))?;
        if width.max(height) > MAX_SIDE {
            return Err(format!(
                "`{text}` is past the limit of {MAX_SIDE} pixels a side: use a smaller size"
            ));
        }
        Ok(Self { width, height })
    }
}

impl FromStr for Viewport {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (size, scale) = text.split_once('@').unwrap_or((text, "1"));
        let size: Size = size.parse()?;
        let scale = (scale.trim().parse().ok())
            .filter(|scale| (0.5..=4.0).contains(scale))
            .ok_or_else(|| format!("`{text}` needs a scale from 0.5 to 4 after the @, as in 1280x720@1.5"))?;
        if f64::from(size.width.max(size.height)) * scale > f64::from(MAX_SIDE) {
            return Err(format!(
                "`{text}` is past the limit of {MAX_SIDE} device pixels a side: use a smaller size or scale"
            ));
        }
        Ok(Self { size, scale })
    }
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl TryFrom<String> for Viewport {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl fmt::Display for Viewport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.size, self.scale)
    }
}

impl Serialize for Size {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
