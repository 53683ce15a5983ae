//! The list of files that the gate wrote in a folder: the only ones that it may replace or remove.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::stored::stays_inside;

/// Not hidden, because CI artifacts leave hidden files out.
pub const NAME: &str = "ground-gate-files.json";

pub fn read(dir: &Path) -> Result<BTreeSet<String>, Error> {
    let path = dir.join(NAME);
    let names: BTreeSet<String> = match fs::read(&path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| Error::Foreign(path))?,
        Err(cause) if cause.kind() == ErrorKind::NotFound => BTreeSet::new(),
        Err(cause) => return Err(Error::io("read", &path)(cause)),
    };
    let is_plain_file = |name: &String| {
        stays_inside(name)
            && obstacle(dir, name).is_none()
            && dir.join(name).symlink_metadata().is_ok_and(|file| file.is_file())
    };
    Ok(names.into_iter().filter(is_plain_file).collect())
}

/// Replaces the list in one step, by way of `scratch`.
pub fn write(dir: &Path, scratch: &Path, names: &BTreeSet<String>) -> Result<(), Error> {
    let (draft, path) = (scratch.join(NAME), dir.join(NAME));
    let json = serde_json::to_string_pretty(names).expect("strings always serialize");
    fs::write(&draft, json).and_then(|()| fs::rename(&draft, &path)).map_err(Error::io("write", &path))
}

/// A link or a file that stands where `name` needs a folder.
pub(crate) fn obstacle(dir: &Path, name: &str) -> Option<PathBuf> {
    parents(dir, name).find(|parent| parent.symlink_metadata().is_ok_and(|found| !found.is_dir()))
}

/// Removes a file, and the folders that this leaves empty.
pub fn remove(dir: &Path, name: &str) -> Result<(), Error> {
    let path = dir.join(name);
    fs::remove_file(&path).map_err(Error::io("remove", &path))?;
    for parent in parents(dir, name) {
        if fs::remove_dir(parent).is_err() {
            break;
        }
    }
    Ok(())
}

/// The folders between `dir` and its file `name`, deepest first.
fn parents(dir: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
    name.rmatch_indices('/').map(move |(end, _)| dir.join(&name[..end]))
}
