//! A WebGL2 nebula for Quartz sites, its reference site and the Rust twin of its maths.
