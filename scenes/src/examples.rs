//! The example sites, embedded. Each has its own `ground-gate.toml` and no build step.

use std::path::Path;
use std::{fs, io};

use include_dir::{Dir, include_dir};

static POINTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/points");
static GLASS: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/glass");
static GLASS_BASE: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/glass-base");
static FLAME: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/flame");

/// Writes the fractal flame into `dir`, without the pictures of its oracle. `Example` cannot gain a variant.
#[doc(hidden)]
pub fn write_flame(dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    FLAME.extract(dir)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Example {
    /// Seeded points, lines and splats, with a pick buffer, on WebGL2 and WebGPU.
    Points,
    /// A pane of glass with a sharp and a broad reflection.
    Glass,
    /// The same pane one commit earlier, with the sharp reflection alone.
    GlassBase,
}

impl Example {
    /// Writes the site into `dir`, over any files of the same names.
    pub fn write(self, dir: &Path) -> io::Result<()> {
        let layers: &[&Dir] = match self {
            Self::Points => &[&POINTS],
            Self::Glass => &[&GLASS],
            Self::GlassBase => &[&GLASS, &GLASS_BASE],
        };
        fs::create_dir_all(dir)?;
        layers.iter().try_for_each(|layer| layer.extract(dir))
    }
}
