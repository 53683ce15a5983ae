//! Makes a package's own programs executable, as npm does when it first links them.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{fs, io};

use serde_json::Value;

/// `npx` keeps its link to the checkout's path, which all builds share, so it would do this for the first build only.
pub fn make_executable(package: &Path) -> io::Result<()> {
    let json: Value = fs::read(package.join("package.json"))
        .ok()
        .and_then(|it| serde_json::from_slice(&it).ok())
        .unwrap_or_default();
    let named = json["bin"].as_object().into_iter().flat_map(|programs| programs.values());
    let files =
        named.chain([&json["bin"]]).filter_map(|path| package.join(path.as_str()?).canonicalize().ok());
    files
        .filter(|file| file.starts_with(package))
        .try_for_each(|file| fs::set_permissions(file, fs::Permissions::from_mode(0o755)))
}
