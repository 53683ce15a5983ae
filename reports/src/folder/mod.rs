//! The report folder: locked for one run, cleared of the last report, and filled whole or not at all.

mod manifest;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, Report, folder_of, html, junit, markdown};

const STAGING: &str = ".ground-gate-staging";
/// In the order of their arrival, so that a folder with a `report.md` is complete.
const DOCUMENTS: [&str; 4] = ["junit.xml", "report.html", "report.json", "report.md"];

/// A folder that this run alone writes to, until it is dropped.
#[derive(Debug)]
pub struct Folder {
    dir: PathBuf,
    staging: PathBuf,
    lock: File,
}

impl Folder {
    /// Creates and locks `dir`, and removes what the gate wrote there before, so that no stale verdict outlives
    /// the start of a run. Refuses a folder where someone else's file has the name of a report.
    pub fn claim(dir: &Path) -> Result<Self, Error> {
        let folder = Self::lock(dir)?;
        // In reverse, `report.md` goes before the pictures that it shows.
        for name in manifest::read(dir)?.iter().rev() {
            manifest::remove(dir, name)?;
        }
        if dir.join(manifest::NAME).exists() {
            manifest::remove(dir, manifest::NAME)?;
        }
        DOCUMENTS.iter().try_for_each(|name| folder.check_free(name))?;
        Ok(folder)
    }

    /// Writes `report`, which was loaded from `stored`, to the folder `out` with its pictures and logs. `out` may
    /// be the folder that it came from. Returns the path of `report.md`.
    pub fn republish(report: &Report, stored: &Path, out: &Path) -> Result<PathBuf, Error> {
        let from = folder_of(stored);
        if !Self::same(from, out) {
            let (folder, mut report) = (Self::claim(out)?, report.clone());
            folder.import(&mut report, from)?;
            return folder.publish(&report);
        }
        let folder = Self::lock(out)?;
        // A report.json that was copied here alone has just been read as the gate's own.
        if stored.is_dir() || stored.ends_with("report.json") {
            let mut owned = manifest::read(out)?;
            owned.insert("report.json".into());
            manifest::write(out, &folder.staging, &owned)?;
        }
        folder.publish(report)
    }

    /// Whether two paths name one existing folder.
    pub fn same(a: &Path, b: &Path) -> bool {
        matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
    }

    pub fn path(&self) -> &Path {
        &self.dir
    }

    /// Where the run writes `images/**` and `logs/**` until they are published. Both folders exist.
    pub fn staging(&self) -> &Path {
        &self.staging
    }

    /// Stages the files of a report stored in `from`. One whose name is taken is renamed in `report`, and one
    /// that is no longer there is left out.
    pub fn import(&self, report: &mut Report, from: &Path) -> Result<(), Error> {
        let root = from.canonicalize().map_err(Error::io("read", from))?;
        for name in report.files_mut() {
            let Ok(source) = root.join(&*name).canonicalize() else { continue };
            if !crate::stored::stays_inside(name) || !source.starts_with(&root) {
                return Err(Error::Outside { folder: from.to_owned(), name: name.clone() });
            }
            while self.staging.join(&*name).exists() {
                name.insert(name.rfind('/').map_or(0, |slash| slash + 1), '_');
            }
            let copy = self.staging.join(&*name);
            make_parent(&copy).and_then(|()| fs::copy(&source, &copy)).map_err(Error::io("copy", &source))?;
        }
        Ok(())
    }

    /// Writes the report in every format, with the staged files. Returns the path of `report.md`.
    pub fn publish(&self, report: &Report) -> Result<PathBuf, Error> {
        let (junit, html) = (junit(report), html(report));
        let json = serde_json::to_string_pretty(report).expect("a report always serializes") + "\n";
        let texts = [junit, html, json, markdown(report)];
        let files: Vec<_> = DOCUMENTS.into_iter().zip(texts.iter().map(String::as_str)).collect();
        self.publish_files(&files)?;
        Ok(self.dir.join("report.md"))
    }

    /// Leaves only the staged logs, and a `report.md` that says why the gate could not run. Returns its path.
    pub fn publish_failure(&self, message: &str) -> Result<PathBuf, Error> {
        let (logs, rest): (Vec<_>, Vec<_>) =
            self.staged()?.into_iter().partition(|name| name.starts_with("logs/"));
        // On a full disk, this also makes the room to say so.
        rest.iter().try_for_each(|name| manifest::remove(&self.staging, name))?;
        self.publish_files(&[("report.md", &markdown::could_not_run(message, &logs))])?;
        Ok(self.dir.join("report.md"))
    }

    /// Moves the staged files in, and after them `files`, each a name and its text: all of them or none.
    pub fn publish_files(&self, files: &[(&str, &str)]) -> Result<(), Error> {
        let mut names = self.staged()?;
        names.retain(|staged| files.iter().all(|(name, _)| name != staged));
        for (name, text) in files {
            let path = self.staging.join(name);
            make_parent(&path)
                .and_then(|()| fs::write(&path, text))
                .map_err(Error::io("write", &self.dir.join(name)))?;
            names.push((*name).to_owned());
        }

        let before = manifest::read(&self.dir)?;
        let new: Vec<_> = names.iter().filter(|name| !before.contains(*name)).collect();
        new.iter().try_for_each(|name| self.check_free(name))?;
        // Listed before they arrive, so that the next run can clear up after one that was killed here.
        manifest::write(&self.dir, &self.staging, &before.iter().chain(&names).cloned().collect())?;
        let moved = names.iter().try_for_each(|name| {
            let path = self.dir.join(name);
            make_parent(&path)
                .and_then(|()| fs::rename(self.staging.join(name), &path))
                .map_err(Error::io("write", &path))
        });
        if moved.is_err() {
            for name in new {
                // The later ones never arrived, and the first error is the one to tell.
                let _ = manifest::remove(&self.dir, name);
            }
        }
        moved
    }

    /// The lock is on the folder itself: it needs no file, and the system frees it when a run is killed.
    fn lock(dir: &Path) -> Result<Self, Error> {
        let lock =
            fs::create_dir_all(dir).and_then(|()| File::open(dir)).map_err(Error::io("create", dir))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Busy(dir.to_owned()),
            TryLockError::Error(cause) => Error::io("lock", dir)(cause),
        })?;
        let staging = std::path::absolute(dir.join(STAGING)).map_err(Error::io("find", dir))?;
        let folder = Self { dir: dir.to_owned(), staging, lock };
        folder.prepare().map_err(Error::io("write to", dir))?;
        Ok(folder)
    }

    fn prepare(&self) -> io::Result<()> {
        if self.staging.symlink_metadata().is_ok() {
            fs::remove_dir_all(&self.staging)?;
        }
        // In a folder that holds other files, this would hide those from git too.
        if fs::read_dir(&self.dir)?.next().is_none() {
            fs::write(self.dir.join(".gitignore"), "*\n")?;
        }
        ["images", "logs"].iter().try_for_each(|name| fs::create_dir_all(self.staging.join(name)))
    }

    fn check_free(&self, name: &str) -> Result<(), Error> {
        let taken = Some(self.dir.join(name)).filter(|path| path.symlink_metadata().is_ok());
        manifest::obstacle(&self.dir, name).or(taken).map_or(Ok(()), |path| Err(Error::Foreign(path)))
    }

    /// The names of the staged files, sorted.
    fn staged(&self) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        list_files(&self.staging, "", &mut names).map_err(Error::io("read", &self.staging))?;
        names.sort();
        Ok(names)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Whatever stays is removed by the next claim.
        let _ = fs::remove_dir_all(&self.staging);
        // Closing would not do: a child between its fork and its exec shares the lock.
        let _ = self.lock.unlock();
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn list_files(dir: &Path, prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            list_files(&entry.path(), &format!("{name}/"), names)?;
        } else {
            names.push(name);
        }
    }
    Ok(())
}
