//! Which loads each suite takes. They know a browser only as a `Loader`.

pub mod checks;
pub mod exact;
pub mod memory;
pub mod perf;
#[cfg(test)]
mod tests;
