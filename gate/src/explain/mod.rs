//! Why a view differs. Both builds are loaded once more for this, only after a difference, and it decides nothing.

mod aligned;
mod cells;
mod extent;
pub mod gpu;
pub mod page;
mod places;

pub use aligned::aligned;
pub use cells::Cells;
pub use extent::extent;
pub use places::Places;
