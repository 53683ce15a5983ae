//! The limit on a picture that is read, and the saving of one.

use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The most pixels in a picture that is read: 16384x8192, or 2 GiB as floats.
pub const MAX_PIXELS: u64 = 1 << 27;

pub fn check_size(width: u64, height: u64) -> Result<()> {
    ensure!(
        width * height <= MAX_PIXELS,
        "it is {width}x{height}, past the limit of {MAX_PIXELS} pixels (16384x8192); crop or split it"
    );
    Ok(())
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder
        .and_then(|()| std::fs::write(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}
