//! The fonts that the browser can find on this machine.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use walkdir::WalkDir;

/// Where fonts and their settings are installed, on Linux and on macOS.
const FONT_FOLDERS: [&str; 5] =
    ["/usr/share/fonts", "/usr/local/share/fonts", "/etc/fonts", "/Library/Fonts", "/System/Library/Fonts"];
/// The same, each under the folder that a variable names.
const OWN_FONT_FOLDERS: [(&str, &str); 11] = [
    ("HOME", ".fonts"),
    ("HOME", ".fonts.conf"),
    ("HOME", ".fonts.conf.d"),
    ("HOME", ".local/share/fonts"),
    ("HOME", ".config/fontconfig"),
    ("HOME", "Library/Fonts"),
    ("XDG_DATA_HOME", "fonts"),
    ("XDG_DATA_DIRS", "fonts"),
    ("XDG_CONFIG_HOME", "fontconfig"),
    ("FONTCONFIG_PATH", ""),
    ("FONTCONFIG_FILE", ""),
];

/// Each font with its size, and each file of settings with its checksum and the fonts in the folders that it names.
/// Times are left out, since each CI machine has its own.
pub(super) fn installed() -> Vec<(PathBuf, String)> {
    let under = |(name, inner): (&str, &str)| {
        let folders =
            std::env::var_os(name).into_iter().flat_map(|list| Vec::from_iter(std::env::split_paths(&list)));
        Vec::from_iter(folders.map(|folder| if inner.is_empty() { folder } else { folder.join(inner) }))
    };
    let mut places = Vec::from_iter(
        FONT_FOLDERS.map(PathBuf::from).into_iter().chain(OWN_FONT_FOLDERS.into_iter().flat_map(under)),
    );
    let named_folder = regex::Regex::new("<dir[^>]*>(/[^<]+)</dir>").expect("a valid expression");
    let (mut found, mut walked) = (Vec::new(), BTreeSet::new());
    while let Some(place) = places.pop() {
        let files =
            walked.insert(place.clone()).then(|| WalkDir::new(place).follow_links(true).sort_by_file_name());
        for file in files.into_iter().flatten().flatten().filter(|entry| entry.file_type().is_file()) {
            let is_setting = file.depth() == 0 || file.path().extension().is_some_and(|it| it == "conf");
            let text = is_setting.then(|| fs::read_to_string(file.path()).ok()).flatten().unwrap_or_default();
            places.extend(named_folder.captures_iter(&text).map(|named| PathBuf::from(&named[1])));
            let size = file.metadata().map_or(0, |it| it.len());
            found.push((file.into_path(), format!("{size} {}", blake3::hash(text.as_bytes()))));
        }
    }
    found
}
