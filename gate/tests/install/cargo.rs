//! Installs the gate as a user would, from a copy of the checkout that is gone by the time it runs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

const LIBRARIES: [&str; 4] =
    ["ground-gate-reports", "ground-gate-scenes", "ground-gate-server", "static-ground"];

/// Runs a command that must succeed, and gives what it printed.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{command:?}\n{stdout}\n{}", String::from_utf8_lossy(&output.stderr));
    stdout.into()
}

/// Makes `dir` a repository with one commit.
pub fn commit_all(dir: &Path) {
    let identity =
        ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
    for args in
        [&["init", "--quiet"][..], &["add", "--all"], &["commit", "--quiet", "--message", "Everything"]]
    {
        succeed(Command::new("git").current_dir(dir).args(identity).args(args));
    }
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A copy of the checkout's files, removed when dropped. Its path is the same in every run, so that cargo
/// replaces what it compiled the last time and the target folder does not grow.
struct Source {
    dir: PathBuf,
    _lock: File,
}

impl Source {
    fn copy(purpose: &str) -> Self {
        let id = blake3::hash(checkout().as_os_str().as_encoded_bytes()).to_hex();
        let name = format!("ground-gate-{purpose}-{}", &id[..12]);
        let lock = File::create(Path::new(env!("CARGO_TARGET_TMPDIR")).join(&name)).unwrap();
        lock.lock().unwrap();
        let source = Self { dir: std::env::temp_dir().join(name), _lock: lock };
        source.remove();

        let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
        let files = succeed(Command::new("git").current_dir(checkout()).args(list));
        for file in files.split_terminator('\0').filter(|file| checkout().join(file).is_file()) {
            fs::create_dir_all(source.dir.join(file).parent().unwrap()).unwrap();
            fs::copy(checkout().join(file), source.dir.join(file)).unwrap();
        }
        source
    }

    /// Removes the copy, and cargo's clones of it.
    fn remove(&self) {
        let home = std::env::var_os("CARGO_HOME")
            .map_or(std::env::home_dir().unwrap().join(".cargo"), PathBuf::from);
        let prefix = format!("{}-", self.dir.file_name().unwrap().display());
        let clones = (["git/db", "git/checkouts"].into_iter())
            .flat_map(|folder| home.join(folder).read_dir().into_iter().flatten().flatten())
            .filter(|clone| clone.file_name().to_string_lossy().starts_with(&prefix));
        for folder in
            clones.map(|clone| clone.path()).chain([self.dir.clone()]).filter(|folder| folder.exists())
        {
            fs::remove_dir_all(folder).unwrap();
        }
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        self.remove();
    }
}

/// `cargo install` into `root`. Intermediate files go to the tests' own target folder, where the dependencies are
/// already compiled; the binary does not, since other tests run the one there.
fn install(root: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command
        .current_dir(root)
        .args(["install", "--debug", "--locked", "--root", ".", "--target-dir", "target"])
        .env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap())
        .env("CARGO_INCREMENTAL", "0");
    command
}

/// Installs into `root/bin` from a git URL.
pub fn install_from_git(root: &Path) {
    let source = Source::copy("git");
    commit_all(&source.dir);
    let url = url::Url::from_file_path(&source.dir).unwrap();
    // Offline, cargo will not clone even a local URL. This makes it clone, and stop before it asks any registry.
    let cloned = install(root).args(["--git", url.as_str(), "absent"]).output().unwrap();
    let complaint = String::from_utf8_lossy(&cloned.stderr);
    assert!(complaint.contains("could not find `absent`"), "{complaint}");
    succeed(install(root).args(["--offline", "--git", url.as_str(), "ground-gate"]));
}

/// Installs into `root/bin` from nothing but the five packages that `cargo package` makes.
pub fn install_from_packages(root: &Path) {
    let source = Source::copy("packaged");
    let package = ["package", "--workspace", "--no-verify", "--offline", "--locked", "--target-dir"];
    succeed(Command::new(env!("CARGO")).current_dir(&source.dir).args(package).arg(root.join("target")));

    // A packaged manifest has lost the workspace's profiles, without which every dependency would compile again.
    let manifest: toml::Table = fs::read_to_string(source.dir.join("Cargo.toml")).unwrap().parse().unwrap();
    let mut config = toml::Table::from_iter([("profile".into(), manifest["profile"].clone())]);
    source.remove();
    fs::create_dir(&source.dir).unwrap();

    let unpack = |name: &str| {
        let folder = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = root.join(format!("target/package/{folder}.crate"));
        // With `m` the files are new, so cargo cannot mistake them for those of the last run.
        succeed(Command::new("tar").current_dir(&source.dir).arg("-xzmf").arg(archive));
        source.dir.join(folder).display().to_string()
    };
    let patches = LIBRARIES.map(|name| (name, serde_json::json!({ "path": unpack(name) })));
    let patches = serde_json::json!({ "crates-io": serde_json::Value::from_iter(patches) });
    config.insert("patch".into(), toml::Value::try_from(patches).unwrap());
    fs::write(root.join("cargo.toml"), config.to_string()).unwrap();
    succeed(install(root).args(["--offline", "--config", "cargo.toml", "--path", &unpack("ground-gate")]));
}
