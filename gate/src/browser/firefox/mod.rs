//! All that knows Firefox and WebDriver BiDi.

mod connection;
mod events;
mod input;
mod intercept;
mod launch;
mod page;
mod process;
mod scopes;

pub use launch::start_firefox;
