//! Chooses the globs for `content` in `[build]`: writing and its pictures.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::tree::Tree;

const USUAL_FOLDERS: [&str; 6] = ["content", "posts", "_posts", "blog", "articles", "notes"];
const MARKDOWN: [&str; 3] = ["md", "mdx", "markdown"];

/// For `folders` that hold content. One that holds `code` too, the site's own folder, gives only its Markdown.
pub fn globs(tree: &Tree, code: &Path, folders: &[PathBuf]) -> Vec<String> {
    let is_within = |folder: &Path| folders.iter().any(|other| other != folder && folder.starts_with(other));
    let mut globs = Vec::new();
    for folder in BTreeSet::from_iter(folders).into_iter().filter(|folder| !is_within(folder)) {
        if code.starts_with(folder) {
            globs.extend(markdown(tree, folder));
        } else if tree.root.join(folder).is_dir() {
            globs.push(under(folder, "**"));
        }
    }
    globs
}

/// For the folders of Markdown that a site in `folder` has under a usual name.
pub fn usual(tree: &Tree, folder: &Path) -> Vec<String> {
    let named = [folder.into(), folder.join("src")]
        .map(|parent: PathBuf| USUAL_FOLDERS.map(|name| parent.join(name)));
    let folders = named.into_iter().flatten().filter(|folder| !markdown(tree, folder).is_empty());
    // An HTML file there is as likely to be a template as a post.
    let (mixed, plain): (Vec<_>, Vec<_>) =
        folders.partition(|it| extensions(tree, it).any(|own| own == "html"));
    globs(tree, folder, &plain).into_iter().chain(mixed.iter().flat_map(|it| markdown(tree, it))).collect()
}

/// The usual ones, and those for the other folders with Markdown that has become a page with one of these `names`.
pub fn with_pages(tree: &Tree, folder: &Path, names: &BTreeSet<&OsStr>) -> Vec<String> {
    let usual = usual(tree, folder);
    let is_taken =
        |file: &Path| usual.iter().any(|glob| file.starts_with(glob.split("/**").next().unwrap_or(glob)));
    let is_page = |file: &&Path| {
        let is_markdown = file.extension().is_some_and(|own| MARKDOWN.iter().any(|it| own == *it));
        is_markdown && !is_taken(file) && file.file_stem().is_some_and(|stem| names.contains(stem))
    };
    let folders =
        BTreeSet::from_iter(tree.under(folder).into_iter().filter(is_page).filter_map(Path::parent));
    let outermost =
        folders.iter().filter(|folder| !folder.ancestors().skip(1).any(|above| folders.contains(above)));
    usual.iter().cloned().chain(outermost.flat_map(|folder| markdown(tree, folder))).collect()
}

/// For the Markdown under `folder`.
fn markdown(tree: &Tree, folder: &Path) -> Vec<String> {
    let used = extensions(tree, folder).filter(|own| MARKDOWN.contains(own));
    used.map(|own| under(folder, &format!("**/*.{own}"))).collect()
}

fn extensions<'a>(tree: &'a Tree, folder: &Path) -> impl Iterator<Item = &'a str> + use<'a> {
    let all = tree.under(folder).into_iter().filter_map(|file| file.extension()?.to_str());
    BTreeSet::from_iter(all).into_iter()
}

fn under(folder: &Path, glob: &str) -> String {
    let folder = globset::escape(&folder.to_string_lossy());
    let folder = folder.strip_prefix('!').map_or(folder.clone(), |rest| format!("\\!{rest}"));
    Path::new(&folder).join(glob).display().to_string()
}
