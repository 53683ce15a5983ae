//! What a browser may be unable to do.

use ground_gate_scenes::{Backend, Browser, View};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lack {
    WebGpu,
    Phone,
    /// Styles for pseudo-elements such as `::-webkit-scrollbar`.
    WebkitParts,
    /// To say which functions ran.
    Coverage,
    /// To say where a script is stuck.
    Debugger,
}

impl Lack {
    pub fn rules_out(self, view: &View) -> bool {
        match self {
            Self::WebGpu => view.backend == Some(Backend::Webgpu),
            Self::Phone => view.case.emulate.phone,
            Self::WebkitParts | Self::Coverage | Self::Debugger => false,
        }
    }

    /// With what to do about it.
    pub fn in_words(self, browser: Browser) -> String {
        let (what, remedy) = match self {
            Self::WebGpu => (
                "draw with WebGPU",
                "Give the case `browsers = [\"chrome\"]`, or judge its fallback with `without = [\"webgpu\"]` in `emulate`",
            ),
            Self::Phone => {
                ("lay a page out as a phone does", "Run it in Chrome, with `browsers = [\"chrome\"]`")
            }
            Self::WebkitParts => {
                ("see a `-webkit-` pseudo-element", "Run Chrome beside it, with --browser all")
            }
            Self::Coverage => ("tell which functions ran", "Run Chrome beside it, with --browser all"),
            Self::Debugger => ("tell where a script is stuck", "Run it in Chrome"),
        };
        format!("in {} the gate cannot {what}. {remedy}", browser.title())
    }
}
