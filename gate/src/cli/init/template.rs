//! Fills the files of `templates/` to make a site's config.

use std::collections::BTreeSet;
use std::path::Path;

use super::site::Site;
use super::tree::spelled;

/// Replaces each `{{name}}` in one pass, so that a value is never taken for a placeholder.
pub fn fill(template: &str, values: &[(&str, String)]) -> String {
    let mut parts = template.split("{{");
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once("}}").expect("a placeholder is closed");
        filled += &values.iter().find(|(key, _)| *key == name).expect("a placeholder has a value").1;
        filled += rest;
    }
    filled
}

/// Text as a TOML string.
pub fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// The whole config. The ground's preset brings its own cases.
pub fn config(site: &Site, ground: bool) -> String {
    let (preset, cases) = if ground { (preset(site), String::new()) } else { (String::new(), cases(site)) };
    let values = [("preset", preset), ("build", site.tables.clone()), ("cases", cases)];
    fill(include_str!("../../../templates/config.toml"), &values).trim_end().to_owned() + "\n"
}

fn preset(site: &Site) -> String {
    let within = |name| string(&spelled(&site.folder.join(name)));
    let values = [("quartz", within("quartz")), ("layout", within("quartz.layout.ts"))];
    fill(include_str!("../../../templates/preset.toml"), &values)
}

fn cases(site: &Site) -> String {
    let mut names = BTreeSet::new();
    let cases: Vec<String> = std::iter::once(("home".into(), "/".into()))
        .chain(site.pages.iter().map(|page| name_and_path(page)))
        .filter(|(name, _)| names.insert(name.clone()))
        .map(|(name, path)| {
            fill(
                include_str!("../../../templates/case.toml"),
                &[("name", string(&name)), ("path", string(&path))],
            )
        })
        .collect();
    fill(include_str!("../../../templates/cases.toml"), &[("cases", cases.join("\n"))])
}

/// `Blog/first post.html` is the case `blog-first-post`, at `/Blog/first%20post.html`.
fn name_and_path(page: &Path) -> (String, String) {
    let index_of = page.parent().filter(|_| page.ends_with("index.html"));
    let stem = index_of.map_or(page.with_extension(""), Path::to_path_buf);
    let name = stem.to_string_lossy().to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-");
    let file = Path::new("/").join(index_of.unwrap_or(page));
    let url =
        if index_of.is_some() { url::Url::from_directory_path(file) } else { url::Url::from_file_path(file) };
    (name, url.expect("the path is absolute").path().into())
}
