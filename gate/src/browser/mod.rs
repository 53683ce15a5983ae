//! Fills a `LoadRecord` from a real browser.
//!
//! Each module is one job, done on a `Tab`, and uses only those before it: `watch` and `tab`; `probe` and `scopes`;
//! `screenshot`, `buffers` and `idle`; `clock`; `rest`, `looks` and `steps`; `pose`, `survey` and `measure`; `tasks`; `fleet`. All of them
//! see a browser through `driver`, which `chrome` implements.

mod animations;
mod buffers;
mod capture;
mod chrome;
mod clock;
mod driver;
mod element;
mod film;
mod fleet;
mod idle;
mod keys;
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

pub use buffers::read_canvases;
pub use chrome::{FORCE_SOFTWARE, Launch, start_chrome};
pub use fleet::{DEFAULT_TIMEOUT_S, Fleet};
pub use renderer::{Graphics, WebGpu, names_software};
pub use replies::{Replies, host_of};
pub use steps::play;
