//! What can go wrong while a report is read or written.

use std::io;
use std::path::{Path, PathBuf};

use crate::SCHEMA;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another run is writing to {0}: wait for it, or choose another --out or --label")]
    Busy(PathBuf),
    #[error("{0} is in the report's way, and the gate did not write it: move it, or choose another --out")]
    Foreign(PathBuf),
    #[error("cannot write {path}: {cause}. Free some space, or choose another --out")]
    Full { path: PathBuf, cause: io::Error },
    #[error("cannot {action} {path}: {cause}")]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{path} is not a ground-gate report: {cause}")]
    Malformed { path: PathBuf, cause: serde_json::Error },
    #[error("{path} has schema {schema}, and this release reads up to {SCHEMA}: upgrade ground-gate")]
    Newer { path: PathBuf, schema: u32 },
    #[error("the report in {folder} names the file {name:?}, which is outside that folder")]
    Outside { folder: PathBuf, name: String },
}

impl Error {
    /// For `map_err`: says what was being done, and to which file.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        move |cause| match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::Full { path, cause },
            _ => Self::Io { action, path, cause },
        }
    }
}
