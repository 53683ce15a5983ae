//! Works out how Astro, Vite, VitePress and Storybook build a package.

use std::path::Path;

use regex::Regex;

use super::content;
use super::package::Package;
use super::site::{Kind, Site};
use super::tree::joined;

pub fn astro(package: &Package) -> Option<Site> {
    let config = package.config("astro.config");
    let has_pages = !package.tree.under(&package.path("src/pages")).is_empty();
    if config.is_none() && !(package.depends_on("astro") && has_pages) {
        return None;
    }
    let (config, script) = (config.unwrap_or_default(), package.build_script(&["astro"]));
    let setting = |key: &str| {
        let flag = script.as_ref().and_then(|script| script.flag_of(&["astro"], &[&format!("--{key}")]));
        flag.or_else(|| text_option(&config, key))
    };
    let source = setting("srcDir").unwrap_or("src");
    let collections = package.config(&format!("{source}/content.config")).unwrap_or_default();
    let mut folders = Vec::from_iter(options(&collections, "base").map(|(base, _)| package.path(base)));
    folders.push(package.path(source).join("content"));
    let mut content = content::globs(package.tree, &package.path(source), &folders);
    content.extend(content::markdown(package.tree, &package.path(source).join("pages")));

    let command = package.command(script.as_ref(), "astro build");
    let site =
        Site::built(Kind::Astro, package.folder, command, &package.path(setting("outDir").unwrap_or("dist")));
    let base = setting("base").map(|base| format!("/{}", base.trim_start_matches('/')));
    let caveat =
        "It has a server adapter, and the gate sees only built pages: point `output` at their folder.";
    let caveat = config.contains("adapter:").then(|| caveat.into());
    Some(Site { caveat, ..site.with_content(content).served_under(base.as_deref()) })
}

pub fn vite(package: &Package) -> Option<Site> {
    let config = package.config("vite.config");
    if config.is_none() && !package.depends_on("vite") {
        return None;
    }
    let (config, folder) = (config.unwrap_or_default(), package.folder);
    let root = text_option(&config, "root").map_or(folder.into(), |root| joined(folder, root));
    if !package.tree.has(root.join("index.html")) {
        return None;
    }
    let script = package.build_script(&["vite"]);
    let flag = |name| script.as_ref().and_then(|script| script.flag_of(&["vite"], &[name]));
    let out = flag("--outDir").map(|out| (out, false)).or_else(|| options(&config, "outDir").next());
    let (out, resolved) = out.unwrap_or(("dist", false));
    let output = joined(if resolved { folder } else { &root }, out);

    let site = Site::built(Kind::Vite, folder, package.command(script.as_ref(), "vite build"), &output);
    let base = flag("--base").or_else(|| text_option(&config, "base"));
    Some(site.with_content(content::usual(package.tree, folder)).served_under(base))
}

pub fn vitepress(package: &Package) -> Option<Site> {
    let script = package.script_building_with(&["vitepress"])?;
    let root =
        script.flag_of(&["vitepress"], &["build"]).filter(|word| !word.starts_with('-')).unwrap_or(".");
    let config = package.config(&format!("{root}/.vitepress/config")).unwrap_or_default();
    let root = package.path(root);
    let output = joined(&root, text_option(&config, "outDir").unwrap_or(".vitepress/dist"));
    let site = Site::built(Kind::VitePress, package.folder, package.command(Some(&script), ""), &output);
    Some(
        site.with_content(content::markdown(package.tree, &root).into_iter().collect())
            .served_under(text_option(&config, "base")),
    )
}

pub fn storybook(package: &Package) -> Option<Site> {
    let script = package.script_building_with(&["storybook"]).or_else(|| package.script("build-storybook"));
    if script.is_none() && package.config(".storybook/main").is_none() {
        return None;
    }
    let named = script.as_ref().and_then(|script| script.flag_of(&["storybook"], &["-o", "--output-dir"]));
    let output: &Path = &package.path(named.unwrap_or("storybook-static"));
    let command = package.command(script.as_ref(), "storybook build");
    Some(Site::built(Kind::Storybook, package.folder, command, output))
}

pub fn text_option<'a>(config: &'a str, key: &str) -> Option<&'a str> {
    options(config, key).next().map(|(text, _)| text)
}

/// Each option written as `key: "text"` or `key: resolve(__dirname, "text")`, and whether it was the second.
fn options<'a>(config: &'a str, key: &str) -> impl Iterator<Item = (&'a str, bool)> + use<'a> {
    let pattern = format!(r#"\b{key}\s*:\s*([\w.]+\([^'"`]*)?['"`]([^'"`$]*)['"`]"#);
    let pattern = Regex::new(&pattern).expect("the key is a plain word");
    let code = config.lines().filter(|line| !line.trim_start().starts_with("//"));
    let found = code.filter_map(move |line| pattern.captures(line));
    found.filter_map(|found| Some((found.get(2)?.as_str(), found.get(1).is_some())))
}
