//! The report folder: whole or nothing, no stale verdict, and nobody else's file harmed.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use ground_gate_reports::{Error, Folder, load};
use tempfile::tempdir;

use crate::passing;

fn names(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = entries.collect();
    names.sort();
    names
}

fn write(dir: &Path, name: &str, text: &str) {
    fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
    fs::write(dir.join(name), text).unwrap();
}

fn read(dir: &Path, name: &str) -> String {
    fs::read_to_string(dir.join(name)).unwrap()
}

fn run(dir: &Path) -> Result<(), Error> {
    let folder = Folder::claim(dir)?;
    write(folder.staging(), "images/home/sheet.png", "sheet");
    folder.publish(&passing()).map(drop)
}

#[test]
fn a_published_folder_has_every_format_and_ignores_itself() {
    let root = tempdir().unwrap();
    let dir = root.path().join("new/été 1");
    run(&dir).unwrap();
    assert_eq!(
        names(&dir).join(" "),
        ".gitignore ground-gate-files.json images junit.xml report.html report.json report.md"
    );
    assert_eq!(read(&dir, ".gitignore"), "*\n");
    assert_eq!(read(&dir, "images/home/sheet.png"), "sheet");
    assert_eq!(load(&dir).unwrap(), passing());
}

#[test]
fn a_claim_removes_the_last_report_and_nothing_else() {
    let dir = tempdir().unwrap();
    write(dir.path(), "images/mine.png", "mine");
    run(dir.path()).unwrap();
    write(dir.path(), "notes.md", "mine");
    drop(Folder::claim(dir.path()).unwrap());
    assert_eq!(names(dir.path()), ["images", "notes.md"]);
    assert_eq!(names(&dir.path().join("images")), ["mine.png"]);

    // The name is free again, so a file that takes it is the user's.
    write(dir.path(), "report.md", "mine");
    assert!(matches!(run(dir.path()), Err(Error::Foreign(_))));
}

#[test]
fn a_users_file_in_the_way_is_refused_and_kept() {
    for name in ["report.md", "report.json", "ground-gate-files.json", "images/home/sheet.png", "images"] {
        let dir = tempdir().unwrap();
        write(dir.path(), name, "mine");
        let error = run(dir.path()).unwrap_err();
        assert!(matches!(&error, Error::Foreign(path) if *path == dir.path().join(name)), "{error}");
        assert_eq!(read(dir.path(), name), "mine");
        assert_eq!(names(dir.path()).len(), 1, "{name}");
    }
}

#[test]
fn neither_a_link_nor_the_list_of_files_reaches_outside() {
    let root = tempdir().unwrap();
    let dir = root.path().join("out");
    write(root.path(), "theirs/keep.png", "mine");
    write(&dir, "ground-gate-files.json", r#"["../theirs/keep.png", "images/keep.png"]"#);
    symlink(root.path().join("theirs"), dir.join("images")).unwrap();
    assert!(matches!(run(&dir), Err(Error::Foreign(_))));
    assert_eq!(names(&root.path().join("theirs")), ["keep.png"]);
}

#[test]
fn a_second_run_is_busy_and_leaves_the_first_alone() {
    let dir = tempdir().unwrap();
    let first = Folder::claim(dir.path()).unwrap();
    write(first.staging(), "logs/base.log", "built");
    assert!(matches!(Folder::claim(dir.path()), Err(Error::Busy(_))));
    first.publish(&passing()).unwrap();
    assert_eq!(read(dir.path(), "logs/base.log"), "built");
    drop(first);
    run(dir.path()).unwrap();
}

#[test]
fn a_failure_leaves_its_cause_and_logs_but_no_verdict() {
    let dir = tempdir().unwrap();
    run(dir.path()).unwrap();
    let folder = Folder::claim(dir.path()).unwrap();
    write(folder.staging(), "logs/base.log", "npm ERR!");
    write(folder.staging(), "images/half.png", "");
    folder.publish_failure("the build of `main` failed").unwrap();
    drop(folder);
    assert_eq!(names(dir.path()), [".gitignore", "ground-gate-files.json", "logs", "report.md"]);
    let page = read(dir.path(), "report.md");
    assert!(page.contains("could not run") && page.contains("the build of `main` failed"), "{page}");
    assert!(page.contains("(logs/base.log)") && !page.contains("PASS"), "{page}");
}

#[test]
fn another_commands_files_are_cleared_like_a_report() {
    let dir = tempdir().unwrap();
    Folder::claim(dir.path()).unwrap().publish_files(&[("audit.md", "caught")]).unwrap();
    assert_eq!(read(dir.path(), "audit.md"), "caught");
    run(dir.path()).unwrap();
    assert!(!dir.path().join("audit.md").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named_and_publishes_nothing() {
    let dir = tempdir().unwrap();
    let folder = Folder::claim(dir.path()).unwrap();
    write(folder.staging(), "images/sheet.png", "sheet");
    // Every write to this device fails as on a full disk.
    symlink("/dev/full", folder.staging().join("report.json")).unwrap();
    let error = folder.publish(&passing()).unwrap_err().to_string();
    assert!(error.contains("No space left") && error.contains("Free some space"), "{error}");
    drop(folder);
    assert_eq!(names(dir.path()), [".gitignore"]);
}
