//! Opening a stored report, and writing it again.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use ground_gate_reports::{Error, Folder, Verdict, load};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::{SCHEMA_1, sample};

const SHEET: &str = "images/home-sheet.png";

fn stored(json: &str) -> TempDir {
    let dir = tempdir().unwrap();
    fs::write(dir.path().join("report.json"), json).unwrap();
    dir
}

fn publish_with_sheet(dir: &Path) {
    let folder = Folder::claim(dir).unwrap();
    fs::write(folder.staging().join(SHEET), "sheet").unwrap();
    folder.publish(&sample()).unwrap();
}

/// Later releases may add fields, but must keep each old one.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn schema_1_opens_whole_by_folder_or_file_even_with_a_bom() {
    let dir = stored(&format!("\u{feff}{}", SCHEMA_1.replace('\n', "\r\n")));
    let report = load(dir.path()).unwrap();
    assert!(holds(&serde_json::to_value(&report).unwrap(), &serde_json::from_str(SCHEMA_1).unwrap()));
    assert_eq!(load(&dir.path().join("report.json")).unwrap(), report);
}

#[test]
fn what_cannot_be_opened_says_why() {
    let error = |json: &str| load(stored(json).path()).unwrap_err().to_string();
    assert!(error(r#"{"schema": 2, "rows": []}"#).contains("has schema 2, and this release reads up to 1"));
    assert!(error(&SCHEMA_1[..500]).contains("is not a ground-gate report"));
    assert!(error(r#"{"name": "a package"}"#).contains("is not a ground-gate report"));
    assert!(load(tempdir().unwrap().path()).unwrap_err().to_string().contains("report.json: No such file"));
}

#[test]
fn rendering_again_keeps_the_pictures_in_place_and_elsewhere() {
    let (here, there) = (tempdir().unwrap(), tempdir().unwrap());
    publish_with_sheet(here.path());
    let mut report = load(here.path()).unwrap();
    report.verdict = Verdict::Incomplete;
    for out in [here.path(), there.path()] {
        let page = Folder::republish(&report, here.path(), out).unwrap();
        assert!(fs::read_to_string(page).unwrap().starts_with("# ground-gate: INCOMPLETE"));
        assert_eq!(fs::read_to_string(out.join(SHEET)).unwrap(), "sheet");
        assert_eq!(load(out).unwrap(), report);
    }
    drop(Folder::claim(here.path()).unwrap());
    assert!(!here.path().join(SHEET).exists(), "the picture is still known as the gate's");
}

#[test]
fn a_report_json_alone_renders_in_place_but_not_over_a_users_file() {
    let dir = stored(SCHEMA_1);
    let (json, page) = (dir.path().join("report.json"), dir.path().join("report.md"));
    fs::write(&page, "mine").unwrap();
    assert!(matches!(Folder::republish(&sample(), &json, dir.path()), Err(Error::Foreign(_))));
    assert_eq!(fs::read_to_string(&page).unwrap(), "mine");
    fs::remove_file(&page).unwrap();
    assert_eq!(Folder::republish(&sample(), &json, dir.path()).unwrap(), page);
}

#[test]
fn no_path_in_a_stored_report_leads_out_of_its_folder() {
    let outside = stored("private");
    let private = outside.path().join("report.json");
    for path in ["../private.txt", "images/../../private.txt", private.to_str().unwrap()] {
        let dir = stored(&SCHEMA_1.replace(SHEET, path));
        assert!(matches!(load(dir.path()), Err(Error::Outside { .. })), "{path}");
    }

    let (dir, out) = (stored(SCHEMA_1), tempdir().unwrap());
    fs::create_dir(dir.path().join("images")).unwrap();
    symlink(&private, dir.path().join(SHEET)).unwrap();
    assert!(matches!(Folder::republish(&sample(), dir.path(), out.path()), Err(Error::Outside { .. })));
    assert!(!out.path().join(SHEET).exists());
}

#[test]
fn two_imported_pictures_of_one_name_stay_apart() {
    let (from, out) = (tempdir().unwrap(), tempdir().unwrap());
    publish_with_sheet(from.path());
    let folder = Folder::claim(out.path()).unwrap();
    fs::write(folder.staging().join(SHEET), "another").unwrap();
    let mut report = sample();
    folder.import(&mut report, from.path()).unwrap();
    folder.publish(&report).unwrap();
    let renamed = report.views[1].buffers[1].pictures.as_ref().unwrap().sheet.as_ref().unwrap();
    assert_eq!(fs::read_to_string(out.path().join(renamed)).unwrap(), "sheet");
    assert_eq!(fs::read_to_string(out.path().join(SHEET)).unwrap(), "another");
}
