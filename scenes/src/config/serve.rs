//! How a site is served.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// How the site's host behaves, where that is not as GitHub Pages does.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Serve {
    /// A shell command that starts a build's own server on `$PORT`, in `dir` of `[build]`, once that has been built.
    pub command: Option<String>,
    /// The site's origins in production, such as `https://example.com`. A URL of one is answered by the build.
    /// Default: what the base's `CNAME`, sitemap or home page says.
    pub origins: Option<Vec<String>>,
    /// The URL prefix that the site lives under, such as `/docs`. Cases' paths leave it out.
    pub base_path: Option<String>,
    /// Answer unknown page paths with `index.html`.
    #[serde(default)]
    pub spa: bool,
    /// Headers on every response.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// URL prefixes, each with a folder of the working tree that both builds get there.
    #[serde(default)]
    pub mounts: BTreeMap<String, String>,
    /// Other hosts that pages may reach, as `host` or `host:port`. Each URL is fetched once, and replayed to every load.
    #[serde(default)]
    pub allow_hosts: Vec<String>,
    /// Requests that are answered from a file. The first route that matches answers.
    #[serde(default, rename = "route")]
    pub routes: Vec<Route>,
    /// HAR files of the working tree, which answer the requests that they hold.
    #[serde(default)]
    pub har: Vec<String>,
}

/// A fixed answer to some requests, the same for both builds.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// A whole URL, or a path from the root of the site's host. `*` stands for any text. Without a `?`, any query matches.
    pub url: String,
    /// Default: any.
    pub method: Option<String>,
    /// The body, from the working tree. Its extension gives the content type. Default: no body.
    pub file: Option<String>,
    /// Default 200.
    pub status: Option<u16>,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
}
