//! Fills a `LoadRecord` from a real browser.
//!
//! Each module is one job, done on a `Tab`, and uses only those before it: `watch` and `tab`; `probe` and `scopes`;
//! `screenshot`, `buffers` and `idle`; `clock`; `rest`, `looks` and `steps`; `pose`, `survey` and `measure`; `tasks`; `fleet`. All of them
//! see a browser through `driver`, which `chrome` and `firefox` implement.

mod animations;
mod buffers;
mod capture;
mod chrome;
mod clock;
mod driver;
mod element;
mod film;
mod firefox;
mod fleet;
mod fleets;
mod idle;
mod keys;
mod launch;
mod live;
mod looks;
mod measure;
mod navigate;
mod pose;
mod probe;
mod protocol;
mod renderer;
mod replies;
mod rest;
mod sample;
mod scopes;
mod screenshot;
mod steps;
mod stitch;
mod strips;
mod survey;
mod tab;
mod tab_pool;
mod tasks;
mod timeout;
mod watch;
mod wire;

pub use buffers::read_canvases;
pub use chrome::{FORCE_SOFTWARE, start_chrome};
pub use firefox::start_firefox;
pub use fleet::{DEFAULT_TIMEOUT_S, Fleet};
pub use fleets::Fleets;
pub use launch::Launch;
pub use renderer::{Graphics, WebGpu, names_software};
pub use replies::{Replies, host_of};
pub use steps::play;
