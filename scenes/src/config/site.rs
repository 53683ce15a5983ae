//! How a site is built and served.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Size;

/// How a commit becomes a folder of files.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Build {
    /// A shell command. With none, the output is committed as it is. `$GROUND_GATE_REPO` is the user's
    /// repository, for naming things outside the commit.
    pub command: Option<String>,
    /// Where the command runs, from the repository's root.
    pub dir: Option<String>,
    /// The built site, from the repository's root. Default: the root itself.
    pub output: Option<String>,
    /// Variables for the command.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// Seconds that the command may take. Default 1800.
    pub timeout_s: Option<u64>,
    /// Keys that differ for the base.
    pub base: Option<Box<Build>>,
}

impl Build {
    /// The recipe for the candidate.
    pub fn for_candidate(&self) -> Build {
        Build { base: None, ..self.clone() }
    }

    /// The recipe for the base: `[build.base]` over `[build]`.
    pub fn for_base(&self) -> Build {
        let own = self.for_candidate();
        let Some(base) = self.base.as_deref().cloned() else { return own };
        Build {
            command: base.command.or(own.command),
            dir: base.dir.or(own.dir),
            output: base.output.or(own.output),
            env: own.env.into_iter().chain(base.env).collect(),
            timeout_s: base.timeout_s.or(own.timeout_s),
            base: None,
        }
    }
}

/// How the site's host behaves, where that is not as GitHub Pages does.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Serve {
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
    /// Other hosts that pages may reach, as `host` or `host:port`.
    #[serde(default)]
    pub allow_hosts: Vec<String>,
}

/// What changes on a machine with no GPU.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Software {
    /// Run on a software renderer rather than refuse it.
    #[serde(default)]
    pub allow: bool,
    /// Viewport sizes, each with the smaller one that stands in for it: `"1280x720" = "320x180"`.
    #[serde(default)]
    pub sizes: BTreeMap<Size, Size>,
    /// At most this many frames of motion in a perf load.
    pub perf_frames: Option<u32>,
    /// At most this many renders in each repetition of `gpuMs`.
    pub perf_renders: Option<u32>,
}
