//! Presets: built-in configs that a site's own config fills in and adds to.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};

use crate::{Config, unknown_name};

static PRESETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/presets");

/// Puts the config's preset, if it names one, under it.
pub(crate) fn apply(mut own: Config) -> Result<Config, String> {
    let Some(name) = &own.preset else { return Ok(own) };
    let Some(folder) = PRESETS.dirs().find(|folder| folder.path().as_os_str() == name.as_str()) else {
        return Err(unknown_name("preset", name, PRESETS.dirs().filter_map(|folder| folder.path().to_str())));
    };
    let broken =
        |error: toml::de::Error| format!("the preset `{name}` cannot be read with these [paths]: {error}");
    // Each of its files has keys of its own.
    let mut preset = toml::Table::new();
    for text in folder.files().filter_map(|file| file.contents_utf8()) {
        preset.extend(text.parse::<toml::Table>().map_err(broken)?);
    }
    let snippets = preset.remove("snippets").map_or(Ok([].into()), toml::Value::try_into).map_err(broken)?;
    let mut preset = toml::Value::Table(preset);
    fill(&mut preset, &snippets);

    let mut paths: BTreeMap<String, String> = preset["paths"].clone().try_into().map_err(broken)?;
    for (key, value) in &own.paths {
        if !paths.contains_key(key) {
            return Err(unknown_name("key of [paths]", key, paths.keys().map(String::as_str)));
        }
        paths.insert(key.clone(), value.clone());
    }
    fill(&mut preset, &paths);
    let preset: Config = preset.try_into().map_err(broken)?;

    underlay(&mut own.cases, preset.cases, |case| &case.name);
    underlay(&mut own.scenarios, preset.scenarios, |case| &case.name);
    underlay(&mut own.checks, preset.checks, |check| &check.name);
    underlay(&mut own.mutations, preset.mutations, |mutation| &mutation.name);
    underlay(&mut own.quantities, preset.quantities, |quantity| &quantity.name);
    underlay(&mut own.manual, preset.manual, |item| item);
    let software = &mut own.software;
    software.sizes = preset.software.sizes.into_iter().chain(software.sizes.clone()).collect();
    software.perf_frames = software.perf_frames.or(preset.software.perf_frames);
    software.perf_renders = software.perf_renders.or(preset.software.perf_renders);
    Ok(own)
}

/// Replaces each `${key}`. Doing it after parsing keeps a path from being read as TOML.
fn fill(value: &mut toml::Value, texts: &BTreeMap<String, String>) {
    match value {
        toml::Value::String(text) => {
            for (key, with) in texts {
                *text = text.replace(&format!("${{{key}}}"), with);
            }
        }
        toml::Value::Array(items) => items.iter_mut().for_each(|item| fill(item, texts)),
        toml::Value::Table(table) => table.iter_mut().for_each(|(_, item)| fill(item, texts)),
        _ => {}
    }
}

/// Puts first those of the preset's entries that the site has not replaced.
fn underlay<T>(own: &mut Vec<T>, mut preset: Vec<T>, name: impl Fn(&T) -> &String) {
    preset.retain(|entry| own.iter().all(|own| name(own) != name(entry)));
    own.splice(0..0, preset);
}
