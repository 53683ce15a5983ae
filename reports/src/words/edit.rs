//! Why an edit is unused or unseen, and what would let the gate see it.

use std::fmt::{Display, Formatter, Result};

use crate::{Fate, Why};

impl Display for Fate {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::Differs => "seen in a view that differs",
            Self::Same => "seen, no difference",
            Self::Unseen => "not seen",
            Self::Unrun => "never ran",
            Self::Unused => "unused",
        })
    }
}

impl Display for Why {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Metadata => f.write_str("no browser draws it"),
            Self::NoElement => f.write_str("no view has an element for it"),
            Self::NotRequested => f.write_str("no view asks for it"),
            Self::Hidden => f.write_str("it is hidden, and nothing was found that shows it"),
            Self::Masked => f.write_str("the case masks it, or captures another element"),
            Self::LeftOut => f.write_str("no case takes its page"),
            Self::NotExplored => f.write_str("its case has `explore = false`"),
            Self::Budget { views } => {
                write!(f, "the gate adds at most {views} views to a run. Add a [[case]] that shows it")
            }
            Self::Uncomparable { view } => write!(
                f,
                "the base has nothing steady to compare in `{view}`. To see why, give that name to --only"
            ),
            Self::Condition { condition } => write!(f, "no view can meet `{condition}`. Look at it yourself"),
            Self::RefusedHost { host } => write!(
                f,
                "the page was refused what it asked of {host}. Add `allow_hosts = [{host:?}]` under [serve], \
                 or answer it with a route"
            ),
            Self::NoGlyph { characters } => {
                write!(
                    f,
                    "this machine has no font for {characters}. Install one, or serve one with the site"
                )
            }
            Self::Browser { lack } => f.write_str(lack),
            Self::WideGamut => f.write_str(
                "it has a colour outside sRGB, which a screenshot clips. Look at it on a wide-gamut screen",
            ),
            Self::LaterFrames => f.write_str("the gate does not see every frame of it. Play it yourself"),
            Self::Embedded => f.write_str("the gate does not draw an embedded document. Open it yourself"),
            Self::HostRules => {
                f.write_str("only the host can apply one of the changed rules, or Netlify and Cloudflare differ on it. Gate a preview deploy with --cand-url")
            }
        }
    }
}
