//! Tells the files that make a theme from those that make a post.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::Regex;

use super::Listing;

const STYLES: &str = "css less pcss postcss sass scss styl";
const PROGRAMS: &str = "cjs coffee cts frag glsl js jsx mjs mts php py rb sh ts tsx vert wasm wgsl";
const TEMPLATES: &str = "astro ejs erb eta gohtml haml handlebars hbs j2 jade jinja jinja2 liquid marko mustache njk \
                         nunjucks pug slim svelte tera tmpl tpl twig vto vue webc xsl xslt";
/// Names of the files and folders in which generators keep templates, less a leading `_` and a final `s`.
const TEMPLATE_NAMES: &str =
    "baseof component footer head header include layout partial shortcode template theme";

static TEMPLATE_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{|\{%|<%|<!--#include|<slot\b").expect("a valid expression"));
static SAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)<(pre|code|script)\b.*?</(pre|code|script)>").expect("a valid expression")
});

fn is_in(words: &str, word: &str) -> bool {
    words.split(' ').any(|own| own.eq_ignore_ascii_case(word))
}

fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Which of `paths` are stylesheets, scripts or templates in `listing`. An HTML file is a template by its name or
/// folder, or if it has template tags and no front matter.
pub fn code_among(listing: &Listing, paths: &[&str]) -> Result<BTreeSet<String>> {
    let is_html = |path: &&str| is_in("html htm", extension(path));
    let is_for_templates =
        |name: &str| is_in(TEMPLATE_NAMES, name.trim_start_matches('_').trim_end_matches('s'));
    let is_named_so = |path: &&str| {
        [STYLES, PROGRAMS, TEMPLATES].iter().any(|kinds| is_in(kinds, extension(path)))
            || is_html(path) && path.split(['/', '.']).any(is_for_templates)
    };
    let (named, others): (Vec<&str>, Vec<&str>) = paths.iter().copied().partition(is_named_so);
    let mut code = BTreeSet::from_iter(named.into_iter().map(String::from));
    listing.read_each(&Vec::from_iter(others.into_iter().filter(is_html)), |path, bytes| {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let is_post = text.starts_with(b"---") || text.starts_with(b"+++");
        code.extend((!is_post && TEMPLATE_TAG.is_match(&SAMPLE.replace_all(text, b""))).then(|| path.into()));
    })?;
    Ok(code)
}
