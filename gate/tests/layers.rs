//! No module of the gate imports one that leads back to it.

use regex::Regex;

/// Each may use only those after it.
const LAYERS: &str = "lib main cli github trials run suites explore edits pages build browser explain pictures judge load events host jobs memory process secrets text";

#[test]
fn each_module_uses_only_those_below_it() {
    let root = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    let depth = |name: &str| LAYERS.split(' ').position(|own| own == name).expect(name);
    let used = Regex::new(r"\bcrate::(\w+)").unwrap();
    let files = walkdir::WalkDir::new(root).into_iter().flatten().map(walkdir::DirEntry::into_path);
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let own = file.strip_prefix(root).unwrap().with_extension("");
        let own = own.iter().next().unwrap().to_str().unwrap();
        for found in used.captures_iter(&std::fs::read_to_string(&file).unwrap()) {
            assert!(depth(&found[1]) >= depth(own), "{} uses {}", file.display(), &found[0]);
        }
    }
}
