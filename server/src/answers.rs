//! What a build answers a path with, as a checksum. Two builds that give a load the same answers draw it alike.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::locked;
use crate::routes::{Route, Routes};

/// By the path that was asked for.
pub type Answers = BTreeMap<String, String>;

/// A file's identity, length and time of change.
type State = (u64, u64, i64, i64);

/// Of the files that were read, for as long as each stays as it was.
#[derive(Debug, Default)]
pub(crate) struct Checksums(Mutex<HashMap<PathBuf, (State, blake3::Hash)>>);

impl Checksums {
    fn of(&self, path: &Path) -> Option<blake3::Hash> {
        let (file, all) = (File::open(path).ok()?, || locked(&self.0));
        let state = file.metadata().ok().map(|it| (it.ino(), it.len(), it.ctime(), it.ctime_nsec()))?;
        if let Some(&(_, checksum)) = all().get(path).filter(|(known, _)| *known == state) {
            return Some(checksum);
        }
        let checksum = blake3::Hasher::new().update_reader(file).ok()?.finalize();
        all().insert(path.into(), (state, checksum));
        Some(checksum)
    }
}

impl Routes {
    /// Covers the status, the type, the bytes and the host's rules, whether a page or anything else is wanted.
    pub fn answer_to(&self, url_path: &str) -> String {
        let file = |path: &Path| format!("{:?} {:?}", path.extension(), self.checksums.of(path));
        let answers = [true, false].map(|navigation| match self.find(url_path, "", navigation) {
            Route::File(path) => file(&path),
            Route::AddSlash => "301".into(),
            Route::Redirect(status, to) => format!("{status} {to}"),
            Route::Error(status, page) => format!("{status} {:?}", page.as_deref().map(file)),
        });
        blake3::hash(format!("{answers:?} {:?}", self.rules.checksum).as_bytes()).to_hex()[..32].into()
    }
}
