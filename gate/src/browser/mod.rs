//! Drives system Chrome: starts it, loads a view under the probe, takes it through its steps, and captures it.

mod animations;
mod buffers;
mod capture;
mod chrome;
mod clock;
mod driver;
mod element;
mod film;
mod fleet;
mod keys;
mod live;
mod measure;
mod probe;
mod protocol;
mod released;
mod renderers;
mod replies;
mod rest;
mod room;
mod screenshot;
mod served;
mod spares;
mod steps;
mod strips;
mod tab;
mod timeout;
mod trace;
mod walk;
mod watch;

pub use capture::Keep;
pub use chrome::{Chrome, Graphics, Launch};
pub(crate) use film::Film;
pub use fleet::Fleet;
pub(crate) use live::Awaited;
pub use measure::FrameTiming;
pub use probe::{Knob, Purpose, Scaling};
pub use released::{Capture, Captured, Signs};
pub(crate) use renderers::{FORCE_SOFTWARE, WebGpu, names_software};
pub(crate) use replies::Replies;
pub(crate) use room::Room;
pub use served::Served;
pub(crate) use served::hosted;
pub(crate) use tab::Manner;
pub use tab::Tab;

pub use crate::judge::coverage::{Fault, Role};
