//! Writes the files of `init`, and never over one that is there.

use std::fs;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anstream::println;
use anyhow::{Context, Result};
use ground_gate_reports::plain;
use include_dir::{Dir, DirEntry};

pub const CONFIG: &str = "ground-gate.toml";

pub fn say(line: &str) {
    println!("{}", plain(line));
}

/// Writes a file unless something has its name, and says whether it did.
pub fn create(root: &Path, file: &Path, contents: &[u8]) -> Result<bool> {
    let path = root.join(file);
    let cannot = || format!("cannot write {}", path.display());
    fs::create_dir_all(path.parent().unwrap_or(root)).with_context(cannot)?;
    match File::create_new(&path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            say(&format!("Kept {}, which was already there", file.display()));
            Ok(false)
        }
        opened => {
            opened.and_then(|mut new| new.write_all(contents)).with_context(cannot)?;
            say(&format!("Wrote {}", file.display()));
            Ok(true)
        }
    }
}

pub fn copy(files: &Dir, root: &Path, into: &Path) -> Result<()> {
    files.entries().iter().try_for_each(|entry| match entry {
        DirEntry::Dir(folder) => copy(folder, root, into),
        DirEntry::File(file) => create(root, &into.join(file.path()), file.contents()).map(drop),
    })
}
