//! All that knows Chrome and its DevTools protocol.

mod connection;
mod events;
mod input;
mod intercept;
mod launch;
mod page;
mod process;
mod scopes;
mod ways;
mod workers;

pub use launch::FORCE_SOFTWARE;
pub use ways::start_chrome;
