//! Keeps the time of a checkout from making two builds differ, and tells the day.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};

use super::git::Call;
use super::site::walk;

/// Noon on 1 January 2000, UTC.
const FILE_TIME: i64 = 946_728_000;
/// Less than this rounds to no milliseconds.
const UNSEEN_NANOSECONDS: u32 = 400_000;
/// Cargo and make take an old source for one that they have compiled. With a build folder outside the checkout, the
/// candidate would get the base's code.
const COMPILED: [&str; 5] = ["rs", "c", "cc", "cpp", "cxx"];

/// Gives the files and folders of a checkout one time.
pub fn fix(checkout: &Path) -> Result<()> {
    for entry in walk(checkout) {
        let entry = entry?;
        let path = entry.path();
        if path.extension().is_some_and(|own| COMPILED.iter().any(|&compiled| own == compiled)) {
            continue;
        }
        // Caches know a file by its path and time, so other contents must not have quite the same time.
        let mut contents = blake3::Hasher::new();
        if entry.file_type().is_file() {
            contents.update_reader(File::open(path)?)?;
        }
        let [a, b, c, d, ..] = *contents.finalize().as_bytes();
        let tv_nsec = (u32::from_le_bytes([a, b, c, d]) % UNSEEN_NANOSECONDS).into();
        let time = Timespec { tv_sec: FILE_TIME, tv_nsec };
        let times = Timestamps { last_access: time, last_modification: time };
        utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)
            .with_context(|| format!("cannot set the time of {}", path.display()))?;
    }
    // Or `git diff-index` would call every file edited.
    Call::new(checkout, &["update-index", "-q", "--refresh"]).run_long()
}

/// In UTC, and on this machine's clock.
pub fn today() -> [Date; 2] {
    [TimeZone::UTC, TimeZone::system()].map(|zone| zone.to_datetime(Timestamp::now()).date())
}
