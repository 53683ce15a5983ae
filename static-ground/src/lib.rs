//! A WebGL2 nebula for Quartz sites, its reference site and the Rust twin of its maths.

pub mod fixture;
pub mod maths;
pub mod warp;

use std::path::Path;
use std::{fs, io};

use include_dir::{Dir, include_dir};

/// The files that a Quartz site drops into its `quartz` folder.
pub static QUARTZ: Dir = include_dir!("$CARGO_MANIFEST_DIR/quartz");

static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/site");

/// Writes the ground (`quartz/`), the reference site (`site/`) and a `ground-gate.toml` into `dir`, ready to be
/// committed and gated. `sh site/build.sh` builds it into `public/`.
pub fn write_reference_repo(dir: &Path) -> io::Result<()> {
    for (name, files) in [("quartz", &QUARTZ), ("site", &SITE)] {
        fs::create_dir_all(dir.join(name))?;
        files.extract(dir.join(name))?;
    }
    fs::write(dir.join(".gitignore"), "/public\n")?;
    fs::write(dir.join("ground-gate.toml"), include_str!("../reference.toml"))
}
