//! Finds Hugo and Jekyll sites, which need no `package.json`.

use std::path::Path;

use super::content;
use super::site::{Kind, Site};
use super::tree::Tree;

const HUGO_CONFIGS: [&str; 3] = ["hugo.toml", "hugo.yaml", "hugo.json"];
/// Other tools have files of these names too.
const OLDER_HUGO_CONFIGS: [&str; 2] = ["config.toml", "config.yaml"];

pub fn find(tree: &Tree) -> Vec<Site> {
    let configs = HUGO_CONFIGS.iter().chain(&OLDER_HUGO_CONFIGS).flat_map(|name| {
        tree.folders_with(name, &tree.start).filter_map(move |folder| hugo(tree, folder, name))
    });
    configs.chain(tree.folders_with("_config.yml", &tree.start).map(|folder| jekyll(tree, folder))).collect()
}

/// The text of a key at the top of a TOML, YAML or JSON file, in any case.
fn setting(config: &str, key: &str) -> Option<String> {
    let line = regex::Regex::new(&format!(r#"(?im)^\s*"?{key}"?\s*[:=][ \t]*["']?([^"'\s#,]+)"#))
        .expect("a plain key");
    Some(line.captures(config)?[1].into())
}

fn hugo(tree: &Tree, folder: &Path, name: &str) -> Option<Site> {
    let config = tree.text(folder.join(name))?;
    let url = setting(&config, "baseURL");
    if url.is_none() && OLDER_HUGO_CONFIGS.contains(&name) {
        return None;
    }
    let folder = folder
        .parent()
        .and_then(Path::parent)
        .filter(|_| folder.ends_with("config/_default"))
        .unwrap_or(folder);
    let named = |key, usual: &str| folder.join(setting(&config, key).unwrap_or(usual.into()));
    let site = Site::built(Kind::Hugo, folder, "hugo".into(), &named("publishDir", "public"));
    let path = url.and_then(|url| url::Url::parse(&url).ok()).map(|url| url.path().to_owned());
    Some(
        site.with_content(content::globs(tree, folder, &[named("contentDir", "content")]))
            .served_under(path.as_deref()),
    )
}

fn jekyll(tree: &Tree, folder: &Path) -> Site {
    let config = tree.text(folder.join("_config.yml")).unwrap_or_default();
    let jekyll = if tree.has(folder.join("Gemfile")) {
        "bundle install && JEKYLL_ENV=production bundle exec"
    } else {
        "JEKYLL_ENV=production"
    };
    let output = folder.join(setting(&config, "destination").unwrap_or("_site".into()));
    let site = Site::built(Kind::Jekyll, folder, format!("{jekyll} jekyll build"), &output);
    site.with_content(content::usual(tree, folder)).served_under(setting(&config, "baseurl").as_deref())
}
