//! Fills the files of `templates/` to make a site's config.

use super::jobs::fill;
use super::site::{Kind, Site};
use super::tree::spelled;

fn toml(value: impl Into<toml::Value>) -> String {
    value.into().to_string()
}

/// A key below its comment, or nothing.
fn key(comment: &str, name: &str, value: Option<impl Into<toml::Value>>) -> String {
    let comment = if comment.is_empty() { String::new() } else { format!("# {comment}\n") };
    value.map(|value| format!("{comment}{name} = {}\n", toml(value))).unwrap_or_default()
}

fn list<'a>(items: impl IntoIterator<Item = &'a String>) -> Option<Vec<String>> {
    Some(Vec::from_iter(items.into_iter().cloned())).filter(|items| !items.is_empty())
}

/// The whole config.
pub fn config(site: &Site, ground: bool) -> String {
    let within = |name| toml(spelled(&site.folder.join(name)));
    let paths = [("quartz", within("quartz")), ("layout", within("quartz.layout.ts"))];
    let preset =
        if ground { fill(include_str!("../../../templates/preset.toml"), &paths) } else { String::new() };
    let values =
        [("preset", preset), ("build", build(site)), ("serve", serve(site)), ("cases", cases(site, ground))];
    fill(include_str!("../../../templates/config.toml"), &values)
}

fn build(Site { build, serve, .. }: &Site) -> String {
    let unknown = (build.output.is_none() && serve.command.is_none()).then_some("FILL-IN");
    let content = "Both sides take these from the candidate, so a post is no regression. Styles, scripts and templates never count.";
    key("", "dir", build.dir.clone())
        + &key(
            "Each commit is built in a checkout outside your repository.",
            "command",
            build.command.clone(),
        )
        + &key("", "output", build.output.clone())
        + &key("The folder of the site's pages. Or give `command` in [serve].", "output", unknown)
        + &key(content, "content", list(&build.content))
}

fn serve(Site { serve, silent_hosts, .. }: &Site) -> String {
    let silent = |hosts| format!("# These did not answer. Where they do, allow them too: {}\n", toml(hosts));
    let keys = key("Starts each build's own server on $PORT.", "command", serve.command.clone())
        + &key("The path under which the site expects to be served.", "base_path", serve.base_path.clone())
        + &key("Where its fonts, styles and scripts come from.", "allow_hosts", list(&serve.allow_hosts))
        + &list(silent_hosts).map(silent).unwrap_or_default();
    if keys.is_empty() { keys } else { format!("\n[serve]\n{keys}") }
}

fn cases(site: &Site, ground: bool) -> String {
    if site.kind == Kind::Storybook {
        return include_str!("../../../templates/case-stories.toml").into();
    }
    let masks = key("These differ on each load.", "masks", list(&site.masks));
    let mut cases = include_str!("../../../templates/case-pages.toml").to_owned() + &masks;
    if ground {
        cases += include_str!("../../../templates/case-ground.toml");
    }
    if site.has_phone_layout {
        cases += &(include_str!("../../../templates/case-phone.toml").to_owned() + &masks);
    }
    cases
}
