//! Opens a stored `report.json`, and keeps the paths in it inside its folder.

use std::fs;
use std::path::{Component, Path};

use serde::Deserialize;

use crate::{Error, Report, SCHEMA};

/// Reads a `report.json`, given the file or its folder.
pub fn load(path: &Path) -> Result<Report, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        schema: u32,
    }

    let path = if path.is_dir() { path.join("report.json") } else { path.to_owned() };
    let text = fs::read_to_string(&path).map_err(Error::io("read", &path))?;
    let json = text.trim_start_matches('\u{feff}');
    let malformed = |cause| Error::Malformed { path: path.clone(), cause };
    let Versioned { schema } = serde_json::from_str(json).map_err(malformed)?;
    if schema > SCHEMA {
        return Err(Error::Newer { path, schema });
    }
    let mut report: Report = serde_json::from_str(json).map_err(malformed)?;
    if let Some(name) = report.files_mut().find(|name| !stays_inside(name)) {
        return Err(Error::Outside { folder: folder_of(&path).to_owned(), name: name.clone() });
    }
    Ok(report)
}

/// The folder of the report that [`load`] reads from `path`.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        _ if path.is_dir() => path,
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

/// Whether `name` only descends from a folder.
pub(crate) fn stays_inside(name: &str) -> bool {
    !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

impl Report {
    /// Every path in the report that names a file of its folder.
    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let (buffers, thumbnails, close_ups): (Vec<_>, Vec<_>, Vec<_>) = self
            .views
            .iter_mut()
            .map(|view| (&mut view.buffers, &mut view.thumbnail, &mut view.close_ups))
            .collect();
        let pictures =
            buffers.into_iter().flatten().filter_map(|buffer| buffer.pictures.as_mut()).flat_map(|files| {
                let crate::Pictures {
                    base,
                    candidate,
                    heatmap,
                    signed,
                    sheet,
                    base_exr,
                    candidate_exr,
                    raw,
                    of_means: _,
                } = files;
                [base, candidate, heatmap, signed, sheet, base_exr, candidate_exr, raw]
            });
        let sweeps = self.sweeps.iter_mut().map(|sweep| &mut sweep.sheet);
        pictures
            .chain(thumbnails)
            .chain(self.checks.iter_mut().map(|check| &mut check.sheet))
            .chain([&mut self.base.log, &mut self.candidate.log])
            .flatten()
            .chain(sweeps)
            .chain(close_ups.into_iter().flatten().map(|close_up| &mut close_up.file))
    }
}
